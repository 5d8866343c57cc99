"""Hands jobs to workers on this machine."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

from playproof.evals.batch.jobs import Job
from playproof.evals.batch.worker import Worker

_TICK = 0.05


def run_in_pool(
    shared: Sequence[Job],
    own: Sequence[Job],
    workers: Sequence[Worker],
    run: Callable[[Worker, Job], None],
) -> None:
    """Only the first worker takes the `shared` jobs, so they never overlap. Closes the workers.

    Each has a thread for its calls of `run`, where Ctrl-C cannot come between a result and its commit.
    """
    in_turn, for_any = deque(shared), deque(own)
    failures: list[BaseException] = []

    def stop(reason: BaseException) -> None:
        failures.append(reason)
        for worker in workers:
            worker.stop()

    def work(worker: Worker, *queues: deque[Job]) -> None:
        try:
            with worker:
                while not failures and (job := _take(queues)):
                    run(worker, job)
        except BaseException as error:
            stop(error)

    threads = [threading.Thread(target=work, args=(workers[0], in_turn, for_any))]
    threads += [threading.Thread(target=work, args=(worker, for_any)) for worker in workers[1:]]
    try:
        for thread in threads:
            thread.start()
        _join(threads)
    except BaseException as error:
        stop(error)
        _join(threads)
    if failures:
        raise failures[0]


def _take(queues: Sequence[deque[Job]]) -> Job | None:
    for queue in queues:
        with suppress(IndexError):
            return queue.popleft()
    return None


def _join(threads: Sequence[threading.Thread]) -> None:
    """By sleeping, which Ctrl-C interrupts on every system. Each wait of a worker has its own deadline."""
    while any(thread.is_alive() for thread in threads):
        time.sleep(_TICK)
