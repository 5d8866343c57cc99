"""The `assert` stage: weigh the runs, and decide between a verdict, a longer control and a retry."""

import math

from playproof.graphs.verify.context import Context
from playproof.graphs.verify.judge import ROUNDING, Streak
from playproof.graphs.verify.progress import StageName
from playproof.graphs.verify.runs import MARGIN, ROUNDS
from playproof.graphs.verify.stages.control import require_false
from playproof.graphs.verify.stop import Stop
from playproof.graphs.verify.trace import Trace

_CHECK_FIRST = "Check the game's state before you repeat the step."


def assess(context: Context) -> StageName:
    step, attempt = context.step, context.attempt
    run, outcome = attempt.run, attempt.receipt and attempt.receipt["outcome"]
    assert run is not None
    if outcome == "dropped" and context.progress.attempts < step.attempts:
        return _retry(context)
    _require_clean_delivery(context, run)
    if step.expect is None:
        raise _unchecked(context, outcome)
    if _outlasted_its_control(context, run):
        return "longer_control"

    judge = context.judge(attempt.controls)
    streak = judge.streak(run)
    context.progress.note(drift=judge.drifts(run))
    if context.paired and streak.held and not attempt.late:
        require_false(context, until=run.span + MARGIN)
    if not streak.held and _may_repeat(context, run):
        context.progress.earlier = attempt
        return _retry(context)
    if outcome == "unknown":
        raise _unknown_delivery(
            context, f"The expectation ({step.expect}) {'is' if streak.held else 'is not'} true"
        )
    if not streak.held:
        raise _failure(context, run, streak)
    return _success(context, streak)


def _require_clean_delivery(context: Context, run: Trace) -> None:
    receipt, action = context.attempt.receipt or {}, context.step.action
    outcome, detail = receipt.get("outcome"), receipt.get("detail", "")
    because = f": {detail}" + "." * detail[-1].isalnum() if detail else "."
    if outcome == "dropped":
        message = f"The input ({action}) did not arrive in {context.progress.attempts} attempts{because}"
        raise Stop("action-failed", message, "Check that the game takes input, then repeat the step.")
    if outcome == "refused":
        raise Stop(
            "action-failed", f"The input ({action}) was refused{because}", "Remove the cause, then repeat it."
        )
    if outcome == "missed":
        message = f"The input ({action}) landed on {receipt['hit'] or 'something else'!r} instead{because}"
        raise Stop("action-failed", message, _CHECK_FIRST)
    if run.exception is not None and not context.step.allow_errors:
        raise Stop(
            "assertion-failed",
            f"The game logged an exception: {run.exception}",
            "Read its stack in `errors`; set `allow_errors` if it does not matter.",
        )


def _unchecked(context: Context, outcome: object) -> Stop:
    if outcome == "unknown":
        return _unknown_delivery(context, "Nothing was expected")
    return Stop(
        "sent-unverified", f"Done with no expectation: {context.step}.", "Add `expect` to learn its effect."
    )


def _unknown_delivery(context: Context, finding: str) -> Stop:
    why = (context.attempt.receipt or {}).get("detail", "")
    message = f"{finding}, but it is unknown whether the input ({context.step.action}) arrived. {why}".strip()
    return Stop("inconclusive", message, _CHECK_FIRST)


def _outlasted_its_control(context: Context, run: Trace) -> bool:
    progress, attempt = context.progress, context.attempt
    if progress.mode != "exact" or progress.saved_after or attempt.late:
        return False
    # A number that moved may yet fit, once a longer control shows what to take off.
    moved = any(run.facts[-1][leaf] != run.facts[0][leaf] for leaf in context.reader.changes)
    in_question = moved or context.judge(attempt.controls).streak(run).held
    return in_question and _watched(context) < run.span + MARGIN - ROUNDING


def _may_repeat(context: Context, run: Trace) -> bool:
    progress, step = context.progress, context.step
    if not (step.repeatable and step.input) or context.attempt.late or progress.rounds:
        return False
    # An attempt that changed what is read did have an effect, and a repeat would bury the evidence of it.
    return progress.attempts < step.attempts and run.first == run.last and context.judge().truth(run) is False


def _retry(context: Context) -> StageName:
    progress = context.progress
    progress.sent = progress.sent or context.attempt.may_have_arrived
    context.discard(progress.saved_after)
    progress.saved_after = None
    if progress.rounds:
        # Later rounds keep the saved state and the controls of the first.
        context.attempt.forget_run()
    else:
        context.new_attempt()
    return "resolve"


def _failure(context: Context, run: Trace, streak: Streak) -> Stop:
    step, unaided = context.step, context.judge()
    if unaided.truth(run) is None:
        return Stop("probe-failed", run.problem, _CHECK_FIRST)
    if rounds := context.progress.rounds:
        message = f"The expectation ({step.expect}) came true in {rounds} of {rounds + 1} runs."
        return Stop(
            "inconclusive", message, "The effect is not reliable: look for what differs between runs."
        )
    if unaided.streak(run).held:
        return Stop(
            "control-failed",
            f"Expected {step.expect}, but the control's own change can account for that: {_changes(run)}.",
            "Wait until the value rests, or use a paired control or a larger change.",
        )
    if streak.was_true:
        return Stop(
            "assertion-failed",
            f"The expectation ({step.expect}) came true but did not hold for {step.hold_for:g} s.",
            "Expect something that lasts, such as a value or a log line, or lower `hold_for`.",
        )
    arrived = (
        "The input arrived and had no such effect" if _delivered(context) else "It did not happen in time"
    )
    return Stop(
        "assertion-failed",
        f"Expected {step.expect} within {step.timeout:g} s, but {_changes(run)}.",
        f"{arrived}: look at the screen and the log, or raise `timeout` if the game is slow.",
    )


def _delivered(context: Context) -> bool:
    return context.attempt.receipt is not None and context.attempt.receipt["outcome"] == "delivered"


def _scrolled(context: Context) -> bool:
    return context.attempt.receipt is not None and bool(
        context.attempt.receipt["extra"].get("scrolled_into_view")
    )


def _changes(run: Trace) -> str:
    def change(name: str) -> str:
        before, after = run.first[name], run.last[name]
        return f"{name} stayed {after!r}" if before == after else f"{name} went from {before!r} to {after!r}"

    return " and ".join(map(change, run.last))


def _watched(context: Context) -> float:
    attempt = context.attempt
    return min((trace.watched for trace in (*attempt.controls, attempt.decoy) if trace), default=0)


def _success(context: Context, streak: Streak) -> StageName:
    progress, step = context.progress, context.step
    assert streak.began is not None
    progress.note(took=streak.began, seen=[])
    doubt = _doubt(context, streak, streak.began)
    if doubt is None and progress.mode == "inexact":
        progress.rounds += 1
        if progress.rounds < ROUNDS:
            return "rewind"
    came_true = f"The expectation ({step.expect}) came true after {streak.began:.2f} s"
    if doubt is None:
        evidence = "paired" if progress.mode == "exact" else "idle"
        message = f"{came_true}, and not in the {_watched(context):.2f} s of the {evidence} control."
        raise Stop("verified", message, "Go on to the next step.", evidence=evidence)
    reason, advice = doubt
    if step.require:
        raise Stop("inconclusive", f"{came_true}, but {reason}, and the step requires evidence.", advice)
    raise Stop("observed", f"{came_true}, but {reason}.", advice)


def _doubt(context: Context, streak: Streak, took: float) -> tuple[str, str] | None:
    """Why the controls do not show that the action caused it, and what would."""
    step, run, watched = context.step, context.attempt.run, _watched(context)
    assert run is not None
    enough = math.ceil(took * 1.25 * 10) / 10
    if step.input is None:
        return "no input was sent to cause it", "Go on to the next step."
    if context.progress.mode == "none":
        return (
            "no control ran",
            f"Remove `control: none`; `control_for: {max(enough, 0.5):g}` would cover it.",
        )
    if context.attempt.session is None:
        return (
            "the step was resumed after it had acted, and nobody watched in between",
            "Go on to the next step.",
        )
    if _scrolled(context) and any(leaf.text or leaf.no_text or leaf.image for leaf in context.reader.leaves):
        reason = "the target was scrolled into view first, which may be all that changed the screen"
        return reason, "Expect a scene, a value or a log line, or scroll in a step of its own."
    if run.interfered:
        return "a person's own input reached the game meanwhile", "Leave the game alone, and repeat the step."
    if context.attempt.late:
        return "only after the timeout", f"Set `timeout: {enough:g}` and `control_for: {enough:g}`."
    if watched < (run.span + MARGIN if context.progress.mode == "exact" else took) - ROUNDING:
        reason = f"the control watched for only {watched:.2f} s, so a timer could have done it"
        return reason, f"`control_for: {enough:g}` would settle it."
    if not streak.precise:
        reason = "the value also moves by itself, which blurs the change"
        return reason, "Use a paired control or a longer `control_for`, or give `changes_by` a `within`."
    return None
