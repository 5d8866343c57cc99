"""What the Unity bridge costs, on the rig at 60 frames a second. Exits 1 if a target is missed.

Run it with `python scripts/dev.py bench bridge`, on a quiet machine.
"""

import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from unity.fixtures import open_game

FRAME_MS = 1000 / 60
IDLE_FRAMES = 10_000


def milliseconds(work):
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def command_latency(game):
    """At p95, from a random moment in the frame."""
    rng, times = random.Random(1), []
    for _ in range(400):
        time.sleep(rng.uniform(0, FRAME_MS / 1000))
        times.append(milliseconds(game.probe))
    return statistics.quantiles(times, n=20)[-1]


def click_overhead(game):
    """Frames that a verified click takes beyond its control, its effect and its hold."""
    extra = []
    for label, scene in [("Shop", "Shop"), ("Back", "Menu")] * 15:
        began = time.perf_counter()
        verdict = game.verify({"click": label, "expect": {"scene": scene}})
        assert verdict.verified, verdict
        extra.append((time.perf_counter() - began - 0.5 - verdict.took - 0.1) * 60)
    return statistics.median(extra)


def listing(game):
    """From Python, so with the wait for a frame, JSON both ways and the socket."""
    assert len(game.controls()) >= 2000
    return statistics.median(milliseconds(game.controls) for _ in range(60))


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PLAYPROOF_HOME"] = os.environ["PLAYPROOF_BRIDGES"] = folder
        with open_game(Path(folder, "menu")) as game:
            rows = [
                ("A command, p95, ms", command_latency(game), FRAME_MS + 3),
                ("A verified click, extra frames", click_overhead(game), 10),
                (
                    "Idle, bytes a frame",
                    int(game.player.poke(f"bridge-allocations {IDLE_FRAMES}")) / IDLE_FRAMES,
                    0,
                ),
            ]
        with open_game(Path(folder, "crowd"), "ButtonCrowd") as game:
            rows.append(("Listing 2,000 controls, ms", listing(game), 30))
    for name, measured, target in rows:
        print(
            f"{name:34}{measured:8.1f}   target {target:5.1f}   {'met' if measured <= target else 'MISSED'}"
        )
    return int(any(measured > target for _, measured, target in rows))


if __name__ == "__main__":
    sys.exit(main())
