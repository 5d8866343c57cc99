"""Waits that Ctrl-C can end. On Windows it cannot break into a wait for a lock, so they come in slices."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Condition
from typing import TypeVar

_T = TypeVar("_T")

_SLICE = 0.2


def result_of(future: Future[_T]) -> _T:
    """For work that has a deadline of its own."""
    while not future.done():
        wait([future], _SLICE)
    return future.result()


def wait_for(changed: Condition, holds: Callable[[], object], timeout: float) -> None:
    """As `changed.wait_for`, and so with its lock held."""
    deadline = time.monotonic() + timeout
    while not holds() and (left := deadline - time.monotonic()) > 0:
        changed.wait(min(left, _SLICE))
