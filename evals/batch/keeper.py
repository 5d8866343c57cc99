"""A process that ends a worker and all that it started, even if the runner is killed and the worker hangs.

Its arguments are the worker's pid and its seconds of grace. A line on stdin says `kill` or `leave`; the end
of input means that the runner has died. It is run by path and imports nothing of Playproof, to stay small.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

import psutil

_CENSUS_SECONDS = 1.0
_TERMINATE_SECONDS = 5.0
"""Enough for a launched game's supervisor to clear away its display and home."""


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def wait_for(processes: Iterable[psutil.Process], seconds: float) -> bool:
    """Whether all have ended in time."""
    deadline, left = time.monotonic() + seconds, list(processes)
    while (left := list(filter(is_alive, left))) and time.monotonic() < deadline:
        time.sleep(0.02)
    return not left


def _census(known: set[psutil.Process]) -> set[psutil.Process]:
    """Those that were seen before are kept, since an orphan can no longer be traced to the worker."""
    family: set[psutil.Process] = set()
    for process in filter(is_alive, known):
        if process not in family:
            with suppress(psutil.Error):
                family |= {process, *process.children(recursive=True)}
    return family


def _each(act: Callable[[psutil.Process], None], processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            act(process)


def _keep(worker: psutil.Process, grace: float) -> None:
    orders: list[str] = []
    reader = threading.Thread(target=lambda: orders.append(sys.stdin.readline().strip()))
    reader.start()
    family = {worker}
    while reader.is_alive():
        reader.join(_CENSUS_SECONDS)
        family = _census(family)
    if orders == ["leave"]:
        return
    if orders != ["kill"]:
        wait_for([worker], grace)  # It has noticed too, and is closing its game.
        family = _census(family)
    _each(psutil.Process.kill, [worker])
    _each(psutil.Process.terminate, family)
    wait_for(family, _TERMINATE_SECONDS)
    _each(psutil.Process.kill, family := _census(family))
    if sys.platform != "win32":  # Its group holds those that were orphaned between two censuses.
        with suppress(OSError):
            os.killpg(worker.pid, signal.SIGKILL)
    wait_for(family, _TERMINATE_SECONDS)


if __name__ == "__main__":
    with suppress(psutil.NoSuchProcess):
        _keep(psutil.Process(int(sys.argv[1])), float(sys.argv[2]))
