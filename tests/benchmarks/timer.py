"""How often a one-off timer makes a dead button look verified. Exits 1 if it ever fools a paired control.

Run it with `python scripts/dev.py bench`.
"""

import random
import sys
from collections import Counter

from playproof.agent_tools import connect
from playproof.agent_tools.adapters.sandbox import Sandbox

STEPS, SEED, TIMER_RANGE = 1000, 1, 10


def status(control, after):
    sandbox = Sandbox(faults=["dead_button", {"timer": {"control": "Shop", "after": after}}])
    with connect(sandbox, journal=False, keep_frames=False) as game:
        return game.verify({"click": "Shop", "expect": {"scene": "Shop"}, "control": control}).status


def main():
    rng = random.Random(SEED)
    timers = [rng.uniform(0, TIMER_RANGE) for _ in range(STEPS)]
    print(f"A dead button, and a timer that does its work 0 to {TIMER_RANGE} s later; {STEPS} steps each\n")
    print(f"{'control':9}{'verified':>10}{'observed':>10}{'not ok':>10}")
    counts = {control: Counter(status(control, after) for after in timers) for control in ("idle", "paired")}
    for control, count in counts.items():
        verified, observed = count["verified"] / STEPS, count["observed"] / STEPS
        print(f"{control:9}{verified:10.1%}{observed:10.1%}{1 - verified - observed:10.1%}")
    return int(counts["paired"]["verified"] > 0)


if __name__ == "__main__":
    sys.exit(main())
