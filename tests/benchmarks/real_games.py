"""Steps by pixels on OpenTTD and SuperTux, with no regions and no options. Exits 1 if a target is missed.

Run it with `python scripts/dev.py bench real_games`. The script takes any of: speed, repeat, date.
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from statistics import median

from playproof.agent_tools import connect, vision

RELEASE = "7fb86a7"
SOFTWARE = {"SDL_RENDER_DRIVER": "software", "SDL_FRAMEBUFFER_ACCELERATION": "0"}
OPENTTD = "launch:openttd -r 1280x720 -v sdl -s null -m null"
SUPERTUX = "launch:supertux2 --geometry 1280x720 --renderer sdl --disable-sound --disable-music"


def click(target, text):
    return {"click": target, "expect": {"text": text}}


def dead_key(text):
    return {"key": "F9", "expect": {"text": text}, "timeout": 1, "want": "assertion-failed"}


GAMES = {
    OPENTTD: (
        "New Game",
        [
            dead_key("World Generation"),
            click("New Game", "World Generation"),
            click("Manual", "Random"),
            {"click": {"at": [408, 213]}, "expect": {"no_text": "World Generation"}},  # Its close box.
            click("AI Settings", "Human player"),
            click({"at": [484, 248]}, "Highscore Table"),
            click("Game Options", "Currency units"),
            dead_key("Highscore Table"),
            {"click": {"at": [413, 122]}, "expect": {"no_text": "Currency units"}},
            click("New Game", "Generate"),
        ],
    ),
    SUPERTUX: (
        "Start Game",
        [
            dead_key("Story Mode"),
            click("Start Game", "Story Mode"),
            click("Back", "Level Editor"),
            click("Options", "Select Language"),
            {"key": "Escape", "expect": {"no_text": "Select Language"}},
            dead_key("Select Language"),
            click("Start Game", "Contrib Levels"),
            {"key": "Escape", "expect": {"text": "Credits"}},
            click("Add-ons", "Check Online"),
            {"key": "Escape", "expect": {"text": "Start Game"}},
        ],
    ),
}


@contextmanager
def started(target, first_text):
    with connect(target, env=SOFTWARE) as game:
        assert game.verify({"expect": {"text": first_text}, "timeout": 60}).ok
        yield game


def play(target):
    """Each step's status, and its cost. This also runs on the release, so it uses only documented names."""
    first_text, steps = GAMES[target]
    played, reads = [], []
    with started(target, first_text) as game:
        for step in steps:
            wall, cpu = time.monotonic(), time.process_time()
            verdict = game.verify(step)
            cost = {"wall": time.monotonic() - wall, "cpu": time.process_time() - cpu}
            is_right = verdict.status == step.get("want", "verified")
            played.append({"status": verdict.status, "right": is_right, "works": "want" not in step, **cost})
            if not is_right:
                print(f"  {step}: {verdict}", file=sys.stderr)
            reads.append(verdict.files["before"])
        return played, median(map(whole_read, reads))


def whole_read(picture):
    image = vision.load_image(picture)
    vision.ocr.forget()
    began = time.process_time()
    vision.read_text(image)
    return time.process_time() - began


def play_release(target):
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", "--prefix=playproof/", RELEASE])
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        Path(folder, "playproof", "__init__.py").touch()
        command = [sys.executable, __file__, "--play", target]
        return json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": folder}))


def report(what, met):
    print(f"{what}   {'met' if met else 'MISSED'}", flush=True)
    return met


def speed(rounds=3):
    for target in GAMES:
        # They take turns, since a shared machine's speed drifts.
        turns = [(play_release(target)[0], *play(target)) for _ in range(rounds)]
        before, now = ([step for turn in turns for step in turn[side]] for side in (0, 1))
        read = median(turn[2] for turn in turns)
        wall_before, wall, cpu = (
            median(step[cost] for step in steps if step["works"])
            for steps, cost in ((before, "wall"), (now, "wall"), (now, "cpu"))
        )
        wrong_before, wrong = (sum(not step["right"] for step in steps) for steps in (before, now))
        print(target.split()[0])
        yield report(
            f"  {cpu:.2f} s of CPU a step: {cpu / read:.1f} whole reads (at most 4)", cpu <= 4 * read
        )
        faster = wall_before / wall
        yield report(f"  {wall:.1f} s a step, {wall_before:.1f} s before: {faster:.1f}× (3×)", faster >= 3)
        yield report(f"  {wrong} wrong statuses of {len(now)}, {wrong_before} before", wrong <= wrong_before)


def repeat(runs=10):
    for target in GAMES:
        same = 0
        for run in range(runs):
            busy = subprocess.Popen([sys.executable, "-c", f"while {run % 2}: pass"])
            try:
                same += all(step["right"] for step in play(target)[0])
            finally:
                busy.kill()
                busy.wait()
        what = f"{target.split()[0]}: every status right in {same} of {runs} runs, half with a busy core"
        yield report(what, same == runs)


def date(tries=20):
    """The day rises by itself about every two seconds."""
    day = {"value": "day", "region": [290, 707, 420, 720], "nth": 0, "increases": True}
    with started(f"{OPENTTD} -g -G 1", "Unnamed") as game:
        dead = [game.verify({"key": "Insert", "expect": day}) for _ in range(tries)]
        yield report(f"A dead key passed {sum(each.ok for each in dead)} times in {tries}", not any(dead))
        print("  ", [each.status for each in dead])
        assert game.verify(click({"at": [486, 11]}, "Bank Balance")).sent
        clicks = [
            game.verify({"click": button, "expect": {"value": "loan", "right_of": "Loan", "changes_by": by}})
            for button, by in [("Borrow", 10_000), ("Repay", -10_000)] * (tries // 2)
        ]
        print("  ", [str(each) for each in clicks if not each.verified])
    verified = sum(each.verified for each in clicks)
    yield report(f"A working click was verified {verified} times in {tries}", verified >= tries - 1)


def main(*parts):
    if parts[:1] == ("--play",):
        return print(json.dumps(play(parts[1])))
    chosen = [part for part in (speed, repeat, date) if part.__name__ in parts or not parts]
    return min(sum(not met for part in chosen for met in part()), 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
