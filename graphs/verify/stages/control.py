"""The negative controls: without the action, or with a decoy, the expectation must stay false."""

import math
from bisect import bisect_left
from contextlib import suppress
from dataclasses import replace
from uuid import uuid4

from playproof.graphs.model.actions import Action
from playproof.graphs.model.errors import PlayproofError
from playproof.graphs.model.inputs import Input
from playproof.graphs.model.observations import Request
from playproof.graphs.verify.context import Context
from playproof.graphs.verify.film import true_in_control, unfilmed, watch_control
from playproof.graphs.verify.motion import jumps_of
from playproof.graphs.verify.port import CHECK_FIRST, Stop
from playproof.graphs.verify.progress import StageName
from playproof.graphs.verify.reader import READS_FOR_ABSENCE
from playproof.graphs.verify.stages.resolve import require_readable, wait_for
from playproof.graphs.verify.trace import ROUNDING, Frame, Trace
from playproof.graphs.verify.watcher import interval

MARGIN = 0.5
"""A paired control must stay false for this long past the moment of the action's effect."""
ROUNDS = 3
"""Runs with and without the action that must agree after an inexact restore."""

_QUICK_EFFECT = 0.1
"""The first paired control allows this long for the effect; a slower one earns a longer control."""
_LONGEST_OVERRUN = 5
_TRIES_TO_RETURN = 3
_SPARE_SAMPLES = 3


def control(context: Context) -> StageName:
    progress, attempt = context.progress, context.attempt
    if context.paired and attempt.saved is None:
        _save(context)
    if progress.acts_first and (attempt.start or not context.paired):
        attempt.controls = [attempt.calm] if attempt.calm and not context.paired else []
        attempt.ready_at = context.watcher.look(Request()).time
        return "act"
    if context.paired:
        return _paired_control(context)
    _run_controls(context, context.control_for)
    require_false(context, until=math.inf)
    attempt.ready_at = context.watcher.look(Request()).time
    return "act"


def _paired_control(context: Context) -> StageName:
    step, attempt, exact = context.step, context.attempt, context.progress.mode == "exact"
    if not attempt.start and (last := context.game.memory.last_action):
        last.reader = None  # With no clock to go by, a restore would look like the undoing of its effect.
    least = step.duration + MARGIN
    usual = max(least + _QUICK_EFFECT, step.control_for or 0)
    with context.reserved(return_to=attempt.saved):
        try:
            _run_controls(context, usual if exact else max(usual, context.longest_run + MARGIN))
        finally:
            context.restore(attempt.saved)
    attempt.ready_at = context.watcher.look(Request()).time
    require_false(context, until=least)
    if attempt.start and attempt.ready_at >= attempt.start.origin + attempt.controls[0].span:
        raise _clock_ran_on()
    return "act" if exact else "resolve"  # An inexact restore may have moved the target.


def _clock_ran_on() -> Stop:
    return Stop(
        "inconclusive",
        "The adapter calls its restore exact, but the game's clock did not come back.",
        "Run the conformance suite on the adapter, or use `control: idle`.",
    )


def _save(context: Context) -> None:
    frame = context.watcher.look(context.reader.request())
    context.attempt.saved = context.save()
    if context.progress.mode == "exact" and frame.seen.time is not None:
        context.attempt.start, _ = context.start_run(frame)
    context.commit("control")


def longer_control(context: Context, *, with_decoy: bool = True) -> StageName:
    """Run a paired control for as long as the action's run has lasted, then return to after the action."""
    progress, attempt, run = context.progress, context.attempt, context.attempt.run
    assert run is not None
    context.note_who_watches()
    if progress.saved_after is None:
        progress.saved_after = context.save()
        context.commit("longer_control")
    attempt.longer_controls += 1
    with context.reserved(return_to=progress.saved_after):
        try:
            # A step that was resumed hours later does not get hours of control.
            length = min(run.length, context.longest_run + _LONGEST_OVERRUN) + MARGIN
            _run_controls(context, length, with_decoy)
        finally:
            _return_to(context, progress.saved_after)
    saved_after, progress.saved_after = progress.saved_after, None
    context.commit_if_possible("assert")
    context.discard(saved_after)
    run.last_log = context.watcher.look(Request()).seen.last_log  # The lines meanwhile were the control's.
    if attempt.start and attempt.controls[0].times[1] > max(run.span, MARGIN):
        raise _clock_ran_on()
    return "assert"


def _return_to(context: Context, saved_after: str) -> None:
    """This save is all that is left of the action, so one failure must not lose it."""
    for _ in range(_TRIES_TO_RETURN - 1):
        with suppress(PlayproofError):
            return context.game.saves.restore(saved_after)
    try:
        return context.game.saves.restore(saved_after)
    except PlayproofError as error:
        context.progress.saved_after = None  # So that it is not discarded.
        raise Stop(
            "inconclusive",
            f"The game was rewound for a control, and may be left without the action's effect. {error}",
            f"{CHECK_FIRST} Unless the game has lost it, the save {saved_after!r} holds that effect.",
        ) from error


def rewind(context: Context) -> StageName:
    """Undo the action, to run it once more after an inexact restore."""
    context.commit("rewind")
    with context.reserved(return_to=context.attempt.saved):
        context.restore(context.attempt.saved)
    context.progress.sent = False
    context.progress.attempts = 0
    context.attempt.forget_run()
    return "resolve"


def require_rewound(context: Context, run: Trace) -> None:
    """After an exact restore, each number must be about where the control had it at that moment."""
    control = context.attempt.controls[0]
    early = control.facts[: bisect_left(control.times, run.span) + _SPARE_SAMPLES]
    for leaf, slot in context.reader.numbers.items():
        now, then = run.facts[-1][slot], [fact for facts in early if (fact := facts[slot]) is not None]
        if now is None or not then:
            continue
        # The two runs need not have been read on the same frames.
        slack = max(then) - min(then) + ROUNDING
        if min(then) - now > slack or now - max(then) > slack:
            raise Stop(
                "inconclusive",
                f"The restore did not bring {context.reader.leaves[leaf].value} back: "
                f"it is {now:g}, and was {then[0]:g} when the game was saved.",
                "Make the game save and restore that value, or use `control: idle`.",
            )


def require_false(context: Context, *, until: float) -> None:
    attempt, expect = context.attempt, context.step.expect
    times = (_first_true(context, it, _truths(context, it), until) for it in attempt.controls)
    when = next((each for each in times if each is not None), None)
    if when is not None or (when := true_in_control(context, until)) is not None:
        context.game.memory.came_true |= {str(leaf) for leaf in context.reader.leaves}
        raise Stop(
            "control-failed",
            f"The expectation ({expect}) came true without the action, after {when:.2f} s.",
            "Expect something that only the action causes.",
        )
    if decoy := attempt.decoy:
        truths = context.judge(replace(attempt, run=decoy, work=[])).truths
        if _first_true(context, decoy, truths, until) is not None:
            raise Stop(
                "control-failed",
                f"The expectation ({expect}) also came true with the decoy, {context.decoy}.",
                "If any such input should do, say `decoy: false`; if not, the game has a bug.",
                control=decoy.last,
            )


def _truths(context: Context, control: Trace) -> list[bool | None]:
    # Before a repeat, a change in the control may be the late effect of the attempt before: it is not drift.
    with_changes = context.progress.earlier is not None
    return [context.is_true(control, at, with_changes=with_changes) for at in range(len(control.times))]


def _first_true(context: Context, trace: Trace, truths: list[bool | None], until: float) -> float | None:
    for at, (time, truth) in enumerate(zip(trace.times, truths, strict=True)):
        # A sample speaks for the whole gap since the one before it.
        if (at == 0 or trace.times[at - 1] < until) and require_readable(context, trace, truth):
            return time
    return None


def _run_controls(context: Context, seconds: float, with_decoy: bool = True) -> None:
    attempt, rounds = context.attempt, ROUNDS if context.progress.mode == "inexact" else 1
    context.game.memory.pictures.controls = []
    attempt.controls = [_run_idle(context, seconds) for _ in range(rounds)]
    last = attempt.controls[-1]
    context.progress.note(control=last.last, watched=last.watched)
    if not with_decoy:
        return
    if context.decoy and context.paired:
        attempt.decoy = _run_decoy(context, context.decoy, last.watched)
    # An idle decoy cannot be undone. It is sent at most once, only if it can still matter, and watched for
    # as long as the action will be, so that a slow effect of its own does not pass for the action's.
    elif context.decoy and attempt.decoy is None and context.is_true(last) is False:
        attempt.decoy = _run_decoy(context, context.decoy, max(seconds, context.longest_run))


def _run_idle(context: Context, seconds: float) -> Trace:
    attempt, reader = context.attempt, context.reader
    if context.paired:
        context.restore(attempt.saved)
    if attempt.calm and not context.paired and not reader.on_screen:
        trace, frame = attempt.calm.copy(), context.watcher.look(reader.request(attempt.calm.last_log))
        if reader.searches:
            seconds += unfilmed(context, trace.origin, frame.time)
        else:
            trace.record(frame, reader)
        frame = _watch(context, trace, frame, seconds)
    else:
        trace, frame = context.start_run()
        frame = _watch(context, trace, frame, trace.span + seconds)
    if attempt.start and not attempt.run and any(jumps_of(trace, slot) for slot in reader.numbers.values()):
        # The probe takes off the control's change at each moment, so it needs all of them.
        frame = _watch(context, trace, frame, context.longest_run + MARGIN)
    context.keep_frame("control", frame)
    return trace


def _run_decoy(context: Context, decoy: Action, seconds: float) -> Trace:
    progress, memory = context.progress, context.game.memory
    if context.paired:
        context.restore(context.attempt.saved)
    elif progress.decoy_sent:
        message = "The step was interrupted while its decoy ran."
        raise Stop("inconclusive", message, "Check the game's state, then repeat the step.")
    trace, frame = context.start_run()
    aims = wait_for(context, decoy.targets)
    if not context.paired:
        progress.decoy_sent = True
        context.commit("control")
    receipt = context.game.send(Input(f"{progress.id}.decoy-{uuid4().hex[:8]}", decoy, aims, is_decoy=True))
    if receipt.outcome in ("dropped", "unknown") and context.paired and progress.restarts < ROUNDS:
        progress.restarts += 1
        return _run_decoy(context, decoy, seconds)
    if receipt.outcome not in ("delivered", "sent"):
        message = f"The decoy, {decoy}, was not delivered: {receipt.detail or receipt.outcome}"
        raise Stop("inconclusive", message, "Repeat the step, or choose another decoy.")
    if memory.last_action:
        memory.last_action.reader = None  # The decoy could undo its effect.
    context.clear_view(context.reader)
    _watch(context, trace, frame, seconds)
    return trace


def _watch(context: Context, trace: Trace, frame: Frame, until: float) -> Frame:
    """Record until the time is up or the expectation is anything but false."""
    reader = context.reader
    if reader.searches:
        return watch_control(context, trace, frame, until)
    least_reads = READS_FOR_ABSENCE if reader.by_pixels else 1
    # Slow reading delays the first sight of an effect, so it lengthens the control by as much.
    lag, judged, is_false = 0.0, trace.facts[-1], context.is_true(trace) is False
    while is_false and (trace.watched < until + lag - ROUNDING or len(trace.times) < least_reads):
        previous, request = frame, reader.request(trace.last_log)
        frame = context.watcher.next(previous, request)
        if trace.record(frame, reader).facts != judged:
            judged, is_false = trace.facts[-1], context.is_true(trace) is False
        lag = max(lag, min(frame.time - previous.time - interval(previous, request), context.step.timeout))
    return frame
