"""The expectation must be false before the action, or its coming true would show nothing."""

from playproof.graphs.verify.context import Context
from playproof.graphs.verify.progress import StageName
from playproof.graphs.verify.stop import Stop
from playproof.graphs.verify.trace import Trace


def baseline(context: Context) -> StageName:
    step, attempt = context.step, context.attempt
    context.clear_view(context.reader)
    trace, frame = context.start_run()
    context.progress.note(before=trace.first)
    context.keep_frame("before", frame)
    if step.action is None:
        attempt.run = trace
        return "probe"
    if require_readable(context, trace, context.judge().truth(trace)):
        raise already_true(context)
    return "act" if context.progress.mode == "none" or attempt.controls else "control"


def require_readable(context: Context, trace: Trace, truth: bool | None) -> bool:
    if truth is None:
        raise Stop("probe-failed", trace.problem, f"Check the expectation ({context.step.expect}).")
    return truth


def already_true(context: Context) -> Stop:
    return Stop(
        "precondition-failed",
        f"The expectation ({context.step.expect}) is already true.",
        "Go on if that is the state you wanted, or expect something that the action changes.",
    )
