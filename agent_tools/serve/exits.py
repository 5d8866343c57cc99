"""Closes shared games before their process ends, so that none is left frozen or at a breakpoint."""

import atexit
import os
import signal
import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]

_closers: dict[Callable[[], None], int] = {}
_signalled = threading.Event()


def register(close: Callable[[], None]) -> None:
    """A signal that the program handles is left to it. Ctrl-C is one: if it ends the program, we close."""
    _closers[close] = os.getpid()
    _hook_exit()
    if threading.current_thread() is threading.main_thread():
        for number in _SIGNALS:
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, _on_signal)


def unregister(close: Callable[[], None]) -> None:
    _closers.pop(close, None)


@cache
def _hook_exit() -> None:
    # `atexit` comes only after Python has waited for the step under way, which closing would cut short.
    getattr(threading, "_register_atexit", atexit.register)(_close_all)


def _ours() -> list[Callable[[], None]]:
    """A forked child must leave its parent's games alone."""
    return [close for close, pid in _closers.copy().items() if pid == os.getpid()]


def _close_all() -> None:
    with ExitStack() as cleanup:
        for close in _ours():
            cleanup.callback(close)


def _on_signal(number: int, _: object) -> None:
    if _signalled.is_set():  # A second signal must not cut the closing short.
        return
    if not _ours():
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        return
    _signalled.set()
    # On a thread, because the code that the signal interrupted may hold a lock that closing needs.
    threading.Thread(target=_close_and_exit, args=(128 + number,), name="playproof-exit").start()
    raise SystemExit(128 + number)


def _close_and_exit(code: int) -> None:
    try:
        _close_all()
    finally:
        os._exit(code)
