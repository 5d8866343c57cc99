"""Runs an agent on a thread that can be walked away from."""

import concurrent.futures.thread
import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from playproof.evals.tasks.meter import Stopped

_T = TypeVar("_T")


class AgentThread(Generic[_T]):
    def __init__(self, work: Callable[[], _T]) -> None:
        self.outcome: Future[_T] = Future()
        self._others = set(threading.enumerate())
        self._thread = threading.Thread(target=self._run, args=(work,), name="agent", daemon=True)
        self._thread.start()

    def abandon(self) -> None:
        """End a busy loop, and keep a call that hangs from holding up the program's exit."""
        self._thread.join(0.2)
        if self._thread.is_alive() and not self.outcome.done():
            stop = ctypes.pythonapi.PyThreadState_SetAsyncExc
            stop(ctypes.c_ulong(self._thread.ident or 0), ctypes.py_object(Stopped))
        # LangGraph runs tools in pools, and Python waits at exit for each thread of a pool, daemon or not.
        awaited = getattr(concurrent.futures.thread, "_threads_queues", {})
        for thread in set(threading.enumerate()) - self._others:
            if thread.daemon:
                awaited.pop(thread, None)

    def _run(self, work: Callable[[], _T]) -> None:
        try:
            self.outcome.set_result(work())
        except BaseException as error:  # Even `sys.exit` in an agent ends only its own task.
            if not self.outcome.done():
                self.outcome.set_exception(error)
