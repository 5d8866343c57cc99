"""Poll fresh frames until the runs settle the expectation, or more watching would not."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from playproof.graphs.model.errors import PlayproofError
from playproof.graphs.model.plain import plain
from playproof.graphs.verify.context import Context
from playproof.graphs.verify.exceptions import weigh_exceptions
from playproof.graphs.verify.film import catch_up
from playproof.graphs.verify.progress import StageName
from playproof.graphs.verify.trace import ROUNDING, Frame, Trace
from playproof.graphs.verify.watcher import POLL_PIXELS

_JUDGE_EVERY = 0.25
"""Seconds between judgements while nothing changes, and between looks at the UI list for what changed."""
_LONG_RUN, _THROTTLE = 60, 0.1
"""A run of more samples than this is judged at most once in that many seconds."""


def probe(context: Context) -> StageName:
    progress, attempt, step = context.progress, context.attempt, context.step
    run, memory = attempt.run, context.game.memory
    assert run is not None
    if attempt.input_id and attempt.receipt is None:
        # The process died while sending. Ask, and never send again.
        attempt.receipt = plain(context.game.receipt(attempt.input_id))
    context.note_who_watches()
    progress.note(receipt=attempt.receipt)
    if step.input and not attempt.may_have_arrived:
        return "assert"

    context.clear_view(context.reader)
    _ask_what_was_handled(context, run)
    if attempt.late:
        run.input_ended = None  # It gets its timeout once more.
    missed = attempt.receipt is not None and attempt.receipt["outcome"] in ("missed", "failed")
    try:
        frame = watch(context, run, once=missed)
        if step.input and context.game.capabilities.ui and frame.seen.controls is None:
            frame = context.watcher.look(replace(context.reader.request(run.last_log), ui=True, image=False))
            run.note_log(frame.seen, run.span)
            if memory.changes:
                memory.changes.note(frame.seen)
        _read_changes(context, frame)
    finally:
        progress.note(after=run.last, errors=run.errors, listeners=attempt.listeners, inert=attempt.inert)
        progress.note(effect_box=context.reader.effect_box)
        if step.input and memory.changes:
            progress.note(changes=memory.changes.summary().model_dump())
    memory.last_look = frame
    context.keep_frame("after", frame)
    return "assert"


def _read_changes(context: Context, frame: Frame) -> None:
    changes, screen = context.game.memory.changes, context.game.screen
    if changes and (after := context.picture_for_changes(frame)) and after.image != changes.before.image:
        with suppress(PlayproofError):  # As without OCR. No verdict rests on this.
            changes.note_readings(
                *([line.text for line in screen.read_text(each, None)] for each in (changes.before, after))
            )


def watch(context: Context, run: Trace, *, once: bool = False) -> Frame:
    """Record the action's run until it has been watched for long enough."""
    changes = context.game.memory.changes if context.step.input else None
    judged_at, until, is_coming, judged = -_JUDGE_EVERY, 0.0, False, None
    frames = _frames(context, run)
    while True:
        frame = next(frames)
        reading = run.record(frame, context.reader)
        if changes:
            changes.note(frame.seen)
        if run.input_ended is None:
            run.input_ended = run.span
        since, now = run.span - judged_at, (reading.facts, run.thrown)
        has_news = (is_coming or now != judged) and (len(run.times) < _LONG_RUN or since >= _THROTTLE)
        if not (has_news or since >= _JUDGE_EVERY or run.span >= until - ROUNDING):
            continue
        if context.attempt.listeners:  # Some work, such as what follows an `await`, shows only once it runs.
            _ask_what_was_handled(context, run)
        outcome, (thrown, wait_until) = context.judge(), weigh_exceptions(context, run)
        judged_at, judged, until = run.span, (reading.facts, list(run.thrown)), max(outcome.until, wait_until)
        is_coming = bool(outcome.truths[-1]) and not outcome.held
        if once or thrown or run.span >= until - ROUNDING:
            if not outcome.held:
                context.attempt.near_miss = context.reader.near_miss(frame.seen)
                context.progress.note(seen=context.reader.nearest_labels(frame.seen, reading))
            return frame


def _ask_what_was_handled(context: Context, run: Trace) -> None:
    attempt = context.attempt
    if not (attempt.input_id and attempt.session and context.game.capabilities.handling):
        return
    watched = None if run.input_ended is not None else context.bracketed(run.last_log)
    if handling := context.game.handling(attempt.input_id, watched):
        attempt.listeners, attempt.inert = plain(handling.listeners), handling.inert
        attempt.work = plain(handling.work)
        for before, after in handling.brackets if watched else ():
            run.record_bracket(before, after, context.reader)


def _frames(context: Context, run: Trace) -> Iterator[Frame]:
    reader, watcher = context.reader, context.watcher
    lists_texts, listed_at = context.step.input and context.game.capabilities.ui, run.span
    frame = watcher.look(request := reader.request(run.last_log))
    if reader.by_pixels and frame.time < run.origin + run.span + POLL_PIXELS:
        frame = watcher.next(frame, request)  # The same picture again would count as another read.
    while True:
        if reader.by_pixels:
            catch_up(context, reader, run, frame)
        yield frame
        request = reader.request(run.last_log)
        if lists_texts and run.span >= listed_at + _JUDGE_EVERY:
            request, listed_at = replace(request, ui=True), run.span
        frame = watcher.next(frame, request)
