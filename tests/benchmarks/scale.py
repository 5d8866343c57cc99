"""How `playproof run` scales with scenarios and with workers. Exits 1 if a target is missed.

Run it with `python scripts/dev.py bench scale`, on a quiet machine with two cores and 2 GB of free disk.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

LEAST_SPEED_UP, MOST_TIME_GROWTH, MOST_MEMORY_GROWTH = 1.7, 1.15, 1.15
SAMPLE_SECONDS = 0.25
MB = 2**20

PLAYS = [
    [
        {"click": "Shop", "expect": {"text": "Sword"}},
        {"click": "Buy", "expect": {"value": "player.gold", "changes_by": -50}},
        {"key": "Escape", "expect": {"scene": "Menu"}},
    ],
    [
        {"click": "Settings", "expect": {"scene": "Settings"}},
        {"click": "Music", "expect": {"value": "settings.music", "equals": False}},
        {"type": {"text": "Ada", "into": "Hero name", "submit": True}, "expect": {"log": "Name set to Ada"}},
    ],
    [
        {"click": "Start Game", "expect": {"scene": "Castle"}},
        {"key": {"name": "W", "hold": 1}, "expect": {"value": "player.y", "increases": True}},
        {"key": "Space", "expect": {"value": "player.jumps", "increases": True}},
    ],
]


@dataclass
class Run:
    scenarios: int
    workers: int
    seconds: float
    parent_cpu: float
    workers_cpu: float
    parent_mb: float
    worker_mb: float
    """Of the largest."""


def write_suite(folder, size):
    folder.mkdir()
    for seed in range(size):
        scenario = {"target": "sandbox", "settings": {"seed": seed}, "steps": PLAYS[seed % len(PLAYS)]}
        (folder / f"{seed:05}.yaml").write_text(json.dumps(scenario, indent=2))


def peak_memory(process):
    """The system's own high-water mark where it keeps one, so that no peak falls between two samples."""
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
    memory = process.memory_info()
    return getattr(memory, "peak_wset", memory.rss)


def watch(runner):
    """The peak memory and the CPU time of each process, by pid, until the runner ends."""
    memory, cpu, parent = Counter(), Counter(), psutil.Process(runner.pid)
    while runner.returncode is None:
        with suppress(psutil.Error):
            for process in [parent, *parent.children(recursive=True)]:
                memory[process.pid] = max(memory[process.pid], peak_memory(process))
                cpu[process.pid] = sum(process.cpu_times()[:2])
        with suppress(subprocess.TimeoutExpired):
            runner.wait(SAMPLE_SECONDS)
    return memory, cpu


def measure(size, workers):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_suite(folder / "suite", size)
        env = {key: value for key, value in os.environ.items() if not key.startswith("PLAYPROOF_")}
        env["PLAYPROOF_HOME"] = str(folder / "home")
        arguments = ["run", folder / "suite", "--out", folder / "out", "--workers", str(workers)]
        with (folder / "log").open("w") as log:
            began = time.perf_counter()
            command = [sys.executable, "-m", "playproof.cli", *arguments]
            with subprocess.Popen(command, env=env, stdout=log, stderr=log) as runner:
                memory, cpu = watch(runner)
            seconds = time.perf_counter() - began
        if runner.returncode:
            sys.exit(f"The run exited with {runner.returncode}:\n{(folder / 'log').read_text()[-3000:]}")
        results = json.loads((folder / "out" / "results.json").read_text())["scenarios"]
        if (passed := sum(each["passed"] for each in results)) != size:
            sys.exit(f"{passed} of {size} scenarios passed.")
    parent_memory, parent_cpu = memory.pop(runner.pid), cpu.pop(runner.pid)
    return Run(size, workers, seconds, parent_cpu, cpu.total(), parent_memory / MB, max(memory.values()) / MB)


def judge(runs, small, large):
    """Each target's name, figure and bound, and whether it is met."""
    speed_up = runs[large, 1].seconds / runs[large, 2].seconds
    yield f"Speed-up on two workers, at {large}", speed_up, f"≥ {LEAST_SPEED_UP}", speed_up >= LEAST_SPEED_UP
    for workers in (1, 2):
        few, many = runs[small, workers], runs[large, workers]
        for name, growth, most in [
            ("Time per scenario", (many.seconds / large) / (few.seconds / small), MOST_TIME_GROWTH),
            ("Parent's peak memory", many.parent_mb / few.parent_mb, MOST_MEMORY_GROWTH),
            ("Worker's peak memory", many.worker_mb / few.worker_mb, MOST_MEMORY_GROWTH),
        ]:
            yield f"{name}, {large} over {small}, on {workers}", growth, f"≤ {most}", growth <= most


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=int, default=100, help="scenarios in the small suite (100)")
    parser.add_argument("--large", type=int, default=1000, help="scenarios in the large suite (1000)")
    options = parser.parse_args()
    if not 0 < options.small < options.large:
        parser.error("--small must be above 0 and below --large")

    measure(1, 1)  # Fills the disk's cache, and compiles the modules.
    print("scenarios  workers  seconds  parent CPU s  workers' CPU s  parent MB  worker MB")
    runs = {}
    for size in (options.small, options.large):
        for workers in (1, 2):
            run = runs[size, workers] = measure(size, workers)
            times = f"{run.seconds:9.1f}{run.parent_cpu:14.1f}{run.workers_cpu:16.1f}"
            print(f"{size:9}{workers:9}{times}{run.parent_mb:11.0f}{run.worker_mb:11.0f}", flush=True)
    print()
    targets = list(judge(runs, options.small, options.large))
    for name, figure, bound, met in targets:
        print(f"{name:48}{figure:6.2f} ×  {bound:7}{'met' if met else 'MISSED'}")
    return int(not all(met for *_, met in targets))


if __name__ == "__main__":
    sys.exit(main())
