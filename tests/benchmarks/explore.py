"""The explorer beside random clicking, and on ever more screens. Exits 1 if a target is missed.

Run it with `python scripts/dev.py bench explore`. The script takes any of: engine, scaling.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from engine.player import HERE, fetch, is_offline, target
from playproof.agent_tools import connect
from playproof.evals import load_scenarios, run_scenarios
from playproof.evals.explore import explore

FAST = {"fast_forward": True}
MOST_SECONDS = 120
SCREENS = {
    "Arcade": {
        *("Lobby", "Games", "Pinball", "High scores", "Racing", "Garage", "Maze", "Prizes", "Back room"),
        *("Options", "Help", "Credits", "Leave the arcade?", "Reset everything?"),
    },
    "Inn": {
        *("The Wayward Inn", "Daily reward", "The common room", "Mailbox", "Your heroes", "Hero"),
        *("Equipment", "Market square", "Quest board", "A wolf appears", "Victory", "Among the tombs"),
        *("Settings", "About us"),
    },
}
PLANTED = {
    "Arcade": {
        ("exception", "Pinball"),
        ("dead-control", "High scores"),
        ("crash", "Racing"),
        ("hang", "Garage"),
        ("dead-end", "Maze"),
        ("covered-control", "Prizes"),
        ("unreadable-text", "Back room"),
        ("unreadable-text", "Help"),
    },
    "Inn": {
        ("exception", "Equipment"),
        ("dead-control", "Market square"),
        ("crash", "Settings"),
        ("hang", "A wolf appears"),
        ("dead-end", "Among the tombs"),
        ("covered-control", "Mailbox"),
        ("unreadable-text", "Victory"),
        ("unreadable-text", "About us"),
    },
}
THROWERS = ("Tilt", "Inspect")


def heading(controls):
    named = {each.name: each.text for each in controls if not each.covered_by}
    return named.get("Question") or named.get("Title") or named.get("Header")


def usable(game):
    """The controls that can be used, now or after a load."""
    for _ in range(3):
        if found := [it for it in game.controls() if it.kind != "label" and it.enabled and not it.covered_by]:
            return found
        game.verify({"wait": 5})
    return []


def click_at_random(name, actions, seed):
    """A monkey that knows the usable controls, and reports any exception, end or hang after a click."""
    draw, screens, reports = random.Random(seed), set(), set()
    while actions:
        with connect(target(name), **FAST) as game:
            while actions:
                controls = usable(game)
                screens.add(screen := heading(game.controls()))
                if not controls:
                    break
                control, actions = draw.choice(controls), actions - 1
                verdicts = [game.verify({"click": {"path": control.path}, "timeout": 1})]
                if verdicts[0].status != "not-playing":
                    verdicts.append(game.verify({"wait": 5}))
                if any(each.errors for each in verdicts):
                    reports.add(("exception", screen if control.text in THROWERS else "anyway"))
                if verdicts[-1].status == "not-playing":
                    has_ended = game.status().state == "stopped"
                    if not (has_ended and control.text == "Yes"):
                        reports.add(("crash" if has_ended else "hang", screen))
                    break
    return screens, reports


def row(name, who, screens, reports):
    known, planted = SCREENS[name], PLANTED[name]
    reached, found, false = len(screens & known), len(reports & planted), len(reports - planted)
    print(f"{name}, {who}: {reached} of {len(known)} screens, {found} of {len(planted)} bugs, {false} false")


def compare(name, folder):
    began, latest = time.monotonic(), {}

    def progress(line):
        latest[line.split()[0]] = time.monotonic() - began
        print(line)

    broken = explore(target(name), folder / "broken", settings=FAST, progress=progress)
    print(
        f"The last screen came after {latest['Screen']:.0f} s, and the last bug after {latest['Found']:.0f} s"
    )
    screens, reports = {it.name for it in broken.screens}, {(it.kind, it.screen) for it in broken.findings}
    effort = f"{broken.actions} actions, {broken.starts} starts, {broken.seconds:.0f} s"
    row(name, f"the explorer, {effort}", screens, reports)
    row(name, "random clicking, as many actions", *click_at_random(name, broken.actions, seed=0))
    repaired = explore(target(name, "-repaired"), folder / "repaired", settings=FAST)
    print(f"Repaired: {len(repaired.screens)} screens, {len(repaired.findings)} findings")
    suite = [each.passed for each in run_scenarios(load_scenarios(broken.scenarios))]
    print(f"{sum(suite)} of its {len(suite)} scenarios pass when they are run again")
    is_right = (screens, reports, repaired.findings) == (SCREENS[name], PLANTED[name], []) and all(suite)
    return is_right and max(latest["Screen"], latest["Found"]) <= MOST_SECONDS


def engine(folder):
    met = [compare(name, folder / name) for name in SCREENS]
    return all(met)


def scaling(folder):
    def cost(size):
        tracemalloc.start()
        began = time.process_time()
        found = explore("support.menus:Tree", folder / str(size), settings={"size": size})
        seconds, peak = time.process_time() - began, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        controls = sum(len(each.controls) for each in found.screens)
        print(f"{len(found.screens)} screens, {controls} controls: {found.actions} actions, ", end="")
        print(f"{seconds:.1f} s of CPU, {peak / 1e6:.1f} MB")
        assert len(found.screens) == size
        return seconds / controls, peak / controls

    explore("support.menus:Tree", folder / "warm", settings={"size": 2})
    small, large = cost(12), cost(120)
    growth = [after / before for before, after in zip(small, large, strict=True)]
    print(f"For each control, time grows by {growth[0]:.2f} and memory by {growth[1]:.2f}")
    return max(growth) <= 1.1


def main():
    if not is_offline():
        return subprocess.call([sys.executable, HERE / "offline.py", "python", __file__, *sys.argv[1:]])
    parts = [part for part in (engine, scaling) if part.__name__ in (sys.argv[1:] or [part.__name__])]
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(fetch(), PLAYPROOF_HOME=folder)
        met = [part(Path(folder)) for part in parts]
    print("The targets are met." if all(met) else "A target was MISSED.")
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
