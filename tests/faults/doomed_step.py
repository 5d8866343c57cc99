"""Runs a step in a game whose time it has changed. Names each stage, and goes on when it is sent a line."""

import json
import sys

from faults.steps import run_by_stages

from playproof.agent_tools import connect

target, step, step_id = sys.argv[1:]
with connect(target, keep_frames=False) as game:
    game.set_time_scale(2)
    run_by_stages(game, json.loads(step), step_id, lambda stage: input(f"{stage}\n"))
