"""The negative controls: runs in which the expectation must stay false."""

from collections.abc import Callable
from uuid import uuid4

from playproof.graphs.actions import Action
from playproof.graphs.inputs import Input
from playproof.graphs.observations import Request
from playproof.graphs.verify.context import Context
from playproof.graphs.verify.judge import ROUNDING
from playproof.graphs.verify.progress import StageName
from playproof.graphs.verify.reader import READS_FOR_ABSENCE
from playproof.graphs.verify.stages.baseline import require_readable
from playproof.graphs.verify.stages.resolve import wait_for
from playproof.graphs.verify.stop import Stop
from playproof.graphs.verify.trace import Trace
from playproof.graphs.verify.watcher import Frame, interval

MARGIN = 0.5
"""A paired control runs this long past the end of the action's run."""
ROUNDS = 3
"""Runs with and without the action that must agree after an inexact restore."""

_PROMPT_EFFECT = 0.1
"""The first paired control allows this long for the effect; a slower one earns a longer control."""
_LONGEST_OVERRUN = 5

Truth = Callable[[Trace, int], bool | None]


def control(context: Context) -> StageName:
    step, mode = context.step, context.progress.mode
    if mode == "idle":
        _run_controls(context, context.control_for)
        require_false(context, until=float("inf"))
        return "act"
    # However fast the effect, a paired control must stay false for this long.
    least = step.duration + MARGIN
    usual = max(least + step.hold_for + _PROMPT_EFFECT, step.control_for or 0)
    try:
        _run_controls(context, usual if mode == "exact" else max(usual, _longest_run(context) + MARGIN))
    finally:
        context.restore(context.attempt.saved)
    context.attempt.ready_at = context.watcher.look(Request()).time
    require_false(context, until=least)
    # An inexact restore may have moved the target.
    return "act" if mode == "exact" else "resolve"


def longer_control(context: Context) -> StageName:
    """Run a paired control that the action's run outlasted again, then return to after the action."""
    progress, run = context.progress, context.attempt.run
    assert run is not None
    if progress.saved_after is None:
        progress.saved_after = context.save()
        context.commit("longer_control")
    try:
        # A step that was resumed hours later does not get hours of control.
        _run_controls(context, min(run.span, _longest_run(context) + _LONGEST_OVERRUN) + MARGIN)
    finally:
        context.restore(progress.saved_after)
    return "assert"


def rewind(context: Context) -> StageName:
    """Undo the action, to run it once more after an inexact restore."""
    context.commit("rewind")
    context.restore(context.attempt.saved)
    context.progress.sent = False
    context.progress.attempts = 0
    context.attempt.run = context.attempt.receipt = context.attempt.input_id = None
    return "resolve"


def require_false(context: Context, *, until: float) -> None:
    attempt, expect = context.attempt, context.step.expect
    judge = context.judge(attempt.controls)
    # Before a repeat, a change in the control may be the late effect of the attempt before: it is not drift.
    truth = context.judge().truth if context.progress.earlier else judge.truth_in_control
    for trace in attempt.controls:
        if (when := _first_true(context, trace, truth, until)) is not None:
            raise Stop(
                "control-failed",
                f"The expectation ({expect}) came true without the action, after {when:.2f} s.",
                "Expect something that only the action causes.",
            )
    if attempt.decoy and _first_true(context, attempt.decoy, judge.truth, until) is not None:
        raise Stop(
            "control-failed",
            f"The expectation ({expect}) also came true with the decoy, {_decoy(context)}.",
            "If any such input should do, say `decoy: false`; if not, the game has a bug.",
            control=attempt.decoy.last,
        )


def _first_true(context: Context, trace: Trace, truth: Truth, until: float) -> float | None:
    for at, time in enumerate(trace.times):
        # A sample speaks for the whole gap since the one before it.
        if (at == 0 or trace.times[at - 1] < until) and require_readable(context, trace, truth(trace, at)):
            return time
    return None


def _longest_run(context: Context) -> float:
    return context.step.duration + context.step.timeout + context.step.hold_for


def _decoy(context: Context) -> Action | None:
    return context.step.decoy_for(paired=context.paired)


def _run_controls(context: Context, seconds: float) -> None:
    attempt = context.attempt
    attempt.controls = [
        _run_idle(context, seconds) for _ in range(ROUNDS if context.progress.mode == "inexact" else 1)
    ]
    context.progress.note(control=attempt.controls[-1].last, watched=attempt.controls[-1].span)
    decoy = _decoy(context)
    stayed_false = context.judge().truth_in_control(attempt.controls[-1]) is False
    # An idle decoy cannot be undone, so it is sent at most once, and only if it can still matter.
    if decoy and (context.paired or (stayed_false and attempt.decoy is None)):
        attempt.decoy = _run_decoy(context, decoy, attempt.controls[-1].span if context.paired else seconds)


def _run_idle(context: Context, seconds: float) -> Trace:
    if context.paired:
        context.restore(context.attempt.saved)
    trace, frame = context.start_trace()
    truth = context.judge().truth_in_control
    frame = _watch(context, trace, frame, truth, seconds)
    if context.progress.mode == "exact" and context.judge([trace]).sees_drift:
        # The probe takes off the control's change at each moment, so it needs all of them.
        frame = _watch(context, trace, frame, truth, _longest_run(context) + MARGIN)
    context.keep_frame("control", frame)
    return trace


def _run_decoy(context: Context, decoy: Action, seconds: float) -> Trace:
    if context.paired:
        context.restore(context.attempt.saved)
    elif context.progress.decoy_sent:
        raise Stop(
            "inconclusive", "The step was interrupted while its decoy ran.", "Check the game, then repeat it."
        )
    trace, frame = context.start_trace()
    aims = wait_for(context, decoy.targets)
    if not context.paired:
        context.progress.decoy_sent = True
        context.commit("control")
    receipt = context.game.send(Input(f"{context.progress.id}.decoy-{uuid4().hex[:8]}", decoy, aims))
    if receipt.outcome not in ("delivered", "sent"):
        if (
            context.paired
            and receipt.outcome in ("dropped", "unknown")
            and context.progress.restarts < ROUNDS
        ):
            context.progress.restarts += 1
            return _run_decoy(context, decoy, seconds)
        message = f"The decoy, {decoy}, was not delivered: {receipt.detail or receipt.outcome}."
        raise Stop("inconclusive", message, "Repeat the step, or choose another decoy.")
    context.clear_view(context.reader)
    _watch(context, trace, frame, context.judge(context.attempt.controls).truth, seconds)
    return trace


def _watch(context: Context, trace: Trace, frame: Frame, truth: Truth, seconds: float) -> Frame:
    """Record until the time is up or the expectation is anything but false."""
    reader = context.reader
    least_reads = READS_FOR_ABSENCE if reader.by_pixels else 1
    # Slow reading delays the first sight of an effect, so it lengthens the control by as much.
    lag = 0.0
    while truth(trace, -1) is False and (
        trace.span < seconds + lag - ROUNDING or len(trace.times) < least_reads
    ):
        previous, request = frame, reader.request(trace.last_log)
        frame = context.watcher.next(previous, request)
        trace.record(frame, reader)
        lag = max(lag, min(frame.time - previous.time - interval(previous, request), context.step.timeout))
    return frame
