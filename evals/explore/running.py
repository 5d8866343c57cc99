"""Exploring a target from start to end."""

import json
import math
import os
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from playproof.agent_tools.connection import prepare
from playproof.agent_tools.game.game import Game
from playproof.agent_tools.game.secrets import Secrets
from playproof.agent_tools.game.settings import Settings
from playproof.agent_tools.util.deadlines import Deadline
from playproof.evals.explore.explorer import Explorer
from playproof.evals.explore.graph import build_explore_graph
from playproof.evals.explore.output import Output
from playproof.evals.explore.player import OutOfTimeError, Player
from playproof.evals.explore.results import Exploration
from playproof.evals.explore.tours import Tour
from playproof.evals.reports import make_folder
from playproof.evals.run.shared_games import has_own_game, keeps_its_saves
from playproof.graphs.model.errors import InvalidInputError, PlayproofError, UnsupportedError

_EXPLORING = 0.8
"""The share of the time in which new moves are tried. The rest is for confirming, and for scenarios."""
_NO_CONTROLS = (
    "No control was found, so nothing was tested. The explorer needs listed controls, or text that OCR reads."
)
_QUICKER = {"keep_frames": False, "journal": False}
"""Nobody looks at the frames of these steps, or resumes one."""


def explore(
    target: str,
    out: str | Path,
    *,
    minutes: float = 10,
    seed: int = 0,
    avoid: Sequence[str] = (),
    use_my_saves: bool = False,
    settings: Mapping[str, Any] | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> Exploration:
    """Try every control of a game, and write its map, findings and scenarios. Ctrl-C keeps what was found.

    Args:
        target: As for `connect`. The game is started many times.
        out: The folder to write to.
        minutes: The most time to take.
        seed: Decides the order in which controls are tried.
        avoid: Controls to leave alone: words of a caption, name or path, or a pattern with `*`.
        use_my_saves: Explore a game that has no throwaway saves.
        settings: Those of `connect`. The scenarios get them too.
        progress: Is given a line for each new screen, finding and scenario.
    """
    settings, avoid, began = (
        dict(settings or {}),
        [avoid] if isinstance(avoid, str) else avoid,
        time.monotonic(),
    )
    if not isinstance(target, str):
        raise InvalidInputError(
            "The explorer restarts its game, so give the target as text, such as module:factory."
        )
    if not 0 < minutes < math.inf:
        raise InvalidInputError(f"`minutes` must be a number above 0, not {minutes}.")
    connect = _connector(target, settings, use_my_saves)
    output = Output(Path(out), target, settings, _secrets(settings))
    make_folder(Path(out))
    player = Player(connect, avoid, Deadline(minutes * 60))
    explorer, exploring = Explorer(player, seed, progress), Deadline(minutes * 60 * _EXPLORING)
    tours: list[Tour] = []
    ended, error = "finished", None
    try:
        try:
            build_explore_graph(explorer, exploring, tours).invoke({}, {"recursion_limit": sys.maxsize})
            ended = "out-of-time" if explorer.pending else ended
        except OutOfTimeError:
            ended = "out-of-time"
        except KeyboardInterrupt:
            ended = "stopped"
        except PlayproofError as problem:
            if not player.map.screens:
                raise
            ended, error = "error", str(problem)
        views = (screen.view for screen in player.map.screens)
        if ended == "finished" and not any(view.moves or view.left_alone or view.covered for view in views):
            ended, error = "error", _NO_CONTROLS
        explorer.review()
        return output.write(
            explorer, tours, ended=ended, error=error, seconds=round(time.monotonic() - began, 1)
        )
    finally:
        player.close()


def _connector(target: str, settings: dict[str, Any], use_my_saves: bool) -> Callable[[], Game]:
    start = prepare(target, **_QUICKER | settings)
    is_started = target.partition(":")[0] in ("launch", "inject")  # Only once it runs are its saves known.
    if not (use_my_saves or (_may_get_own_saves(settings) if is_started else has_own_game(target, settings))):
        raise _needs_consent()

    def connect() -> Game:
        game = start()
        can = game.capabilities
        try:
            if is_started and not (use_my_saves or can.restart or game.describe().get("own_saves")):
                raise _needs_consent()
            if can.refuses_input or not (can.ui or can.capture):
                why = can.refuses_input or "It gives neither a UI list nor pictures."
                raise UnsupportedError(f"This game cannot be explored. {why}")
        except BaseException:
            game.close()
            raise
        return game

    return connect


def _may_get_own_saves(settings: Mapping[str, Any]) -> bool:
    env = settings.get("env", os.environ.get("PLAYPROOF_ENV")) or {}
    names_saves = "PLAYPROOF_SAVES" in ((json.loads(env) or {}) if isinstance(env, str) else env)
    return not (names_saves or keeps_its_saves(settings))


def _needs_consent() -> InvalidInputError:
    return InvalidInputError(
        "The explorer presses everything, also what deletes a save, and this game would use your real saves. "
        "Let Playproof start it with throwaway ones (inject:PATH, or launch:COMMAND on Linux, with no home "
        "or saves in `env`), or give --use-my-saves."
    )


def _secrets(settings: Mapping[str, Any]) -> Secrets:
    secrets = Secrets()
    for name in Settings(**{key: settings[key] for key in settings.keys() & {"secrets"}}).secrets:
        secrets.learn(name)
    return secrets
