"""Wait until the action's targets are present, hittable and still."""

from collections.abc import Sequence

from playproof.graphs.actions import Target
from playproof.graphs.inputs import Aim
from playproof.graphs.observations import Request
from playproof.graphs.verify.context import Context
from playproof.graphs.verify.judge import ROUNDING
from playproof.graphs.verify.progress import StageName
from playproof.graphs.verify.stop import Stop


def resolve(context: Context) -> StageName:
    action = context.step.input
    try:
        aims = wait_for(context, action.targets if action else ())
    except Stop as stop:
        if context.progress.restarts and stop.status == "unresolved-coords":
            stop.outcome["message"] += " It was there at first, and went away during the control."
            stop.outcome["advice"] = (
                "Shorten `control_for`, or use a paired control, which gives the time back."
            )
        raise
    context.progress.points = [aim.point for aim in aims]
    return "baseline"


def wait_for(context: Context, targets: Sequence[Target]) -> tuple[Aim, ...]:
    if not targets:
        return ()
    frame = context.watcher.look(Request(ui=context.game.capabilities.ui))
    if context.aimer.needs_pixels(targets, frame.seen):
        context.game.park_pointer(even_if_hovering=False)
        frame = context.look_for(targets, Request())
    deadline = frame.time + context.step.timeout - ROUNDING
    earlier: tuple[Aim, ...] = ()
    while True:
        try:
            aims = context.aim(targets, frame)
        except Stop as stop:
            if stop.status in ("ambiguous", "invalid-args") or frame.time >= deadline:
                context.keep_frame("before", frame)
                raise
            aims = ()
        points = [aim.point for aim in earlier] or [None] * len(aims)
        if aims and all(map(context.aimer.stands_still, aims, points)):
            return aims
        # A target first seen on the last frame gets one more, to show that it is still.
        if earlier and frame.time >= deadline:
            raise Stop(
                "action-failed",
                f"{targets[0].label} keeps moving.",
                "Wait for it to rest, or raise `timeout`.",
            )
        earlier = aims
        frame = context.look_for(targets, Request(image=frame.seen.image is not None), frame)
