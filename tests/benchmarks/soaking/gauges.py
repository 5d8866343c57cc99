"""What both processes hold, and whether it stays flat."""

import gc
import statistics
import sys
from dataclasses import dataclass

import psutil

MB = 1e6
SETTLED = 1100
"""Steps after which the session's events and frames have reached their limits."""
BRIDGE_SETTLED = 4500
"""And the receipts and log lines of one bridge theirs."""


@dataclass(frozen=True)
class Check:
    gauge: str
    most: float
    """The late window's median over the early one's."""
    span: tuple[float, float] = (0, 1)
    """The share of the run that it is about."""
    settled: int = SETTLED
    note: str = ""


def checks(reloads_from):
    """A reload frees what a bridge holds, which would hide a leak, so the game's memory is judged twice."""
    one_bridge = {"span": (0, reloads_from), "settled": BRIDGE_SETTLED, "note": ", one bridge"}
    reloading = {"span": (reloads_from, 1), "settled": 0, "note": ", reloading"}
    return [
        Check("Python resident MB", 1.05),
        Check("Python heap blocks", 1.01),
        Check("Python threads", 1, settled=0),
        Check("Python handles", 1, settled=0),
        Check("Game resident MB", 1.05, **one_bridge),
        Check("Game resident MB", 1.05, **reloading),
        Check("Game heap MB", 1.02, **one_bridge),
        Check("Game heap MB", 1.02, **reloading),
        Check("Game threads", 1, settled=0),
        Check("Game handles", 1, settled=0),
        Check("Home MB, less the journal", 1.05),
        # It is meant to grow: a step's id must never act twice, so each is kept for 30 days.
        Check("Journal kB a step", 1.05),
    ]


def read_gauges(player, home, steps):
    gc.collect()
    gauges = {"Python heap blocks": sys.getallocatedblocks(), "Game heap MB": int(player.poke("heap")) / MB}
    for side, process in ("Python", psutil.Process()), ("Game", psutil.Process(player.process.pid)):
        gauges[f"{side} resident MB"] = process.memory_info().rss / MB
        gauges[f"{side} threads"] = process.num_threads()
        gauges[f"{side} handles"] = process.num_handles() if psutil.WINDOWS else process.num_fds()
    sizes = {path: path.stat().st_size for path in home.rglob("*") if path.is_file()}
    journal = sum(size for path, size in sizes.items() if path.name.startswith("journal"))
    gauges["Home MB, less the journal"] = (sum(sizes.values()) - journal) / MB
    gauges["Journal kB a step"] = journal / 1000 / steps
    return gauges


def compare(check, samples, steps):
    """Name, figures, and whether it is met: None if the run is too short to tell.

    The windows are the first and the last quarter of the samples taken after it has settled.
    """
    start, end = max(check.span[0] * steps, check.settled), check.span[1] * steps
    series = zip(samples["steps"], samples[check.gauge], strict=True)
    values = [value for count, value in series if start < count <= end]
    name, quarter = check.gauge + check.note, len(values) // 4
    if not quarter:
        return name, "too few steps", None
    early, late = statistics.median(values[:quarter]), statistics.median(values[-quarter:])
    figures = f"{early:.6g} to {late:.6g}: {late / early:.3f}, at most {check.most:g}"
    return name, figures, late / early <= check.most
