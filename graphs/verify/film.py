"""Capturing is cheap and OCR is not. So pictures are taken often, and read only where that can tell."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from playproof.graphs.model.observations import Request
from playproof.graphs.verify.context import Context
from playproof.graphs.verify.judge import PROMPT, plain_truth
from playproof.graphs.verify.pictures import keep
from playproof.graphs.verify.reader import Fact, Reader
from playproof.graphs.verify.trace import ROUNDING, Frame, Trace
from playproof.graphs.verify.watcher import POLL_PIXELS

_EVERY = 0.05
"""Seconds between pictures. An effect is timed that exactly."""
_BRIEFEST = 3
"""An effect that shows on this many pictures after the input is found, although it has gone by the last."""
_READ_EVERY = 1.0
"""Seconds between whole reads in a control. What came and went between them is found by looking back."""
_LOOKS_BACK = 2

_Result = TypeVar("_Result")


def filming(context: Context, work: Callable[[], _Result], logs_after: int) -> _Result:
    """Go on taking pictures while slow work is done. A game on virtual time waits for us."""
    unread = context.game.memory.pictures.unread
    latest = unread[-1].time if unread else -math.inf
    with ThreadPoolExecutor(1) as aside:
        result = aside.submit(copy_context().run, work)
        while not wait([result], _EVERY).done:
            frame = context.watcher.look(context.reader.request(logs_after))
            if frame.time <= latest:
                break
            keep(unread, frame)
            latest = frame.time
    return result.result()


def start_control(context: Context) -> tuple[Trace, Frame]:
    """The baseline, on the picture that was aimed on if there is one, since most of that has been read."""
    reader, pictures = context.reader, context.game.memory.pictures
    frame, pictures.aimed_on = pictures.aimed_on or context.watcher.look(reader.request()), None
    reading = filming(context, lambda: reader.read(frame.seen, None), frame.seen.last_log)
    return Trace.start(frame, reading), frame


def unfilmed(context: Context, since: float, until: float) -> float:
    """The seconds between two times in which the pictures are too far apart to serve as a control."""
    times = (each.time for each in context.game.memory.pictures.unread if since < each.time < until)
    gaps = (later - earlier for earlier, later in pairwise([since, *times, until]))
    return sum(max(0, gap - POLL_PIXELS) for gap in gaps)


def record_input(context: Context, run: Trace, before: Frame) -> None:
    """Just after an input, with the picture from just before it."""
    reader, watcher, pictures = context.reader, context.watcher, context.game.memory.pictures
    context.clear_view(reader)
    ended = watcher.look(Request())
    last = telling = watcher.next(ended, reader.request(run.last_log), pause=_EVERY)
    pictures.unread = [last]
    # A fallible reader does not start early, since a slip would count as one of its reads.
    if reader.fallible or not plain_truth(reader, _facts(context, reader.quick, run, last)):
        last = pictures.unread[-1]
        while last.time < ended.time + PROMPT - ROUNDING:
            last = watcher.next(last, reader.request(run.last_log), pause=_EVERY)
            keep(pictures.unread, last)
        in_turn = [last, *pictures.unread[_BRIEFEST - 1 : -2 : _BRIEFEST]]
        telling = next((it for it in in_turn if _facts(context, reader, run, it) != run.facts[-1]), last)
    _facts(context, reader, run, telling)  # It finds the places at which the picture from before is read.
    run.record(before, reader.narrowed)
    run.last_before_input, run.input_ended = len(run.times) - 1, ended.time - run.origin
    for frame in [last] if telling is last else [telling, last]:
        catch_up(context, reader, run, frame)
        run.record(frame, reader)


def watch_control(context: Context, trace: Trace, frame: Frame, until: float) -> Frame:
    """Record until the time is up or the expectation is anything but false, and keep every picture."""
    # One that is paired or was asked for vouches for more than promptness does, so it is read in full.
    is_brief = context.is_filmed and not (context.step.control_for or context.decoy)
    reader, pictures = context.reader.quick if is_brief else context.reader, context.game.memory.pictures
    keep(pictures.unread, frame)
    while context.is_true(trace) is False and trace.watched < until - ROUNDING:
        due = min(frame.time + _READ_EVERY, trace.origin + trace.stalled + until)
        while frame.time < due - ROUNDING / 2:  # Stricter than the outer test, so that the loop ends.
            pause = min(max(due - frame.time, _EVERY / 2), POLL_PIXELS)
            frame = context.watcher.next(frame, reader.request(trace.last_log), pause=pause)
            keep(pictures.unread, frame)
        taken = [each for each in pictures.unread if each.time >= trace.origin]
        catch_up(context, reader, trace, frame)
        trace.record(frame, reader)
        for each in (*taken, *pictures.unread):
            keep(pictures.controls, replace(each, time=each.time - trace.origin))
    return frame


def catch_up(context: Context, reader: Reader, trace: Trace, frame: Frame) -> None:
    """If this picture shows a change, record the unread ones between which that change came."""
    pictures, narrowed = context.game.memory.pictures, reader.narrowed
    skipped = [each for each in pictures.unread if trace.origin + trace.span < each.time < frame.time]
    pictures.unread = [each for each in pictures.unread if each.time > frame.time]
    known = {-1: trace.facts[-1], len(skipped): _facts(context, reader, trace, frame)}
    for at in sorted(set(_turning_points(narrowed, skipped, known, -1, len(skipped))) - {-1, len(skipped)}):
        trace.record(skipped[at], narrowed)


def _turning_points(
    reader: Reader, frames: Sequence[Frame], known: dict[int, list[Fact]], low: int, high: int
) -> Iterator[int]:
    if known[low] == known[high]:
        return
    if high - low == 1:
        yield from (low, high)
        return
    middle = (low + high) // 2
    known[middle] = reader.read(frames[middle].seen, known[low]).facts
    yield from _turning_points(reader, frames, known, low, middle)
    yield from _turning_points(reader, frames, known, middle, high)


def _facts(context: Context, reader: Reader, trace: Trace, frame: Frame) -> list[Fact]:
    return filming(context, lambda: reader.read(frame.seen, trace.facts[-1]), trace.last_log).facts


def true_in_control(context: Context, until: float) -> float | None:
    """Now that it is known where the expectation shows: the time of a control's picture that shows it too."""
    reader, pictures = context.reader, context.game.memory.pictures
    kept = [each for each in pictures.controls if each.time <= until]

    def is_true(frame: Frame, way: Reader) -> bool | None:
        return plain_truth(way, way.read(frame.seen, context.attempt.controls[-1].facts[-1]).facts)

    for ranked in reader.likeliest_first(kept):
        for frame in ranked[:_LOOKS_BACK]:
            if is_true(frame, reader.narrowed) and is_true(frame, reader):
                return frame.time
    return kept[-1].time if kept and pictures.glance_failed and is_true(kept[-1], reader) else None
