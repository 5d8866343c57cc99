"""Before the control: the action's targets must be present, hittable and still, and the expectation false."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from playproof.graphs.model.actions import Target
from playproof.graphs.model.geometry import Point
from playproof.graphs.model.inputs import Aim
from playproof.graphs.model.observations import Request
from playproof.graphs.verify.context import Context
from playproof.graphs.verify.film import filming, start_control
from playproof.graphs.verify.motion import Habit, jumps_of
from playproof.graphs.verify.pictures import Pictures
from playproof.graphs.verify.port import Stop
from playproof.graphs.verify.progress import StageName
from playproof.graphs.verify.reader import READS_FOR_ABSENCE
from playproof.graphs.verify.trace import ROUNDING, Frame, Trace
from playproof.graphs.verify.watcher import POLL_PIXELS

_SIGHTINGS_TO_MOVE = 3
"""Two places may be the end of a slide and its rest; three are movement."""
_QUIET, _AT_REST = 0.2, 0.5
"""Seconds for which a number must stand still after another action, and after it has been seen to move."""


def resolve(context: Context) -> StageName:
    action, memory = context.step.input, context.game.memory
    memory.pictures = Pictures(controls=memory.pictures.controls if context.attempt.controls else [])
    # These two need a later baseline: once a hovering pointer has gone, or the last action has played out.
    may_film = context.is_filmed and not (context.reader.fallible or context.reader.any_change)
    try:
        aims = wait_for(context, action.targets if action else (), may_film=may_film)
    except Stop as stop:
        if context.progress.restarts and stop.status == "unresolved-coords":
            stop.outcome["message"] += " It was there at first, and went away during the control."
            stop.outcome["advice"] = (
                "Shorten `control_for`, or use a paired control, which gives the time back."
            )
        raise
    context.progress.points = [aim.point for aim in aims]
    return "baseline"


def wait_for(context: Context, targets: Sequence[Target], *, may_film: bool = False) -> tuple[Aim, ...]:
    """With `may_film`, a search by pixels also gives the baseline its picture, and begins the control."""
    if not targets:
        return ()
    frame = context.watcher.look(Request(ui=context.game.capabilities.ui))
    by_pixels, pictures = context.aimer.needs_pixels(targets, frame.seen), context.game.memory.pictures
    films = may_film and by_pixels
    request = context.reader.request() if films else Request()
    if by_pixels:
        context.game.screen.park_pointer(even_if_hovering=False)
        frame = context.look_for(targets, request)
    deadline, first_log = frame.time + context.step.timeout - ROUNDING, frame.seen.last_log
    points: list[Point | None] = [None] * len(targets)
    sightings = misses = 0
    while True:
        aim = partial(context.aim, targets, frame)
        try:
            aims = filming(context, aim, first_log) if films else aim()
        except Stop as stop:
            misses, pictures.aimed_on = misses + 1, None
            # OCR is slow and loses a label now and then, so the time may be up before it has had its reads.
            enough = frame.seen.image is None or misses >= READS_FOR_ABSENCE
            if stop.status in ("ambiguous", "invalid-args") or (frame.time >= deadline and enough):
                context.keep_frame("before", frame)
                raise
        else:
            if all(map(context.aimer.stands_still, aims, points)):
                return aims
            points, sightings = [aim.point for aim in aims], sightings + 1
            pictures.aimed_on = frame if films else None
            if frame.time >= deadline and sightings >= _SIGHTINGS_TO_MOVE:
                context.keep_frame("before", frame)
                message = f"{targets[0].label} keeps moving."
                raise Stop("action-failed", message, "Wait for it to rest, or raise `timeout`.")
        has_waited = films and any(each.time >= frame.time + POLL_PIXELS for each in pictures.unread)
        request = replace(request, image=frame.seen.image is not None)
        frame = context.look_for(targets, request, None if has_waited else frame)


def baseline(context: Context) -> StageName:
    step, progress, attempt = context.step, context.progress, context.attempt
    context.clear_view(context.reader)
    if context.reader.any_change and step.input and not (context.paired or progress.acts_first):
        _wait_out_the_last_action(context)
    trace, frame = start_control(context) if context.is_filmed else context.start_run()
    if step.input and step.expect and not (progress.earlier or attempt.controls):
        attempt.follows_action = context.game.memory.acted_recently(frame.time)
        if attempt.follows_action:
            trace, frame = _wait_until_quiet(context, trace, frame)
        attempt.calm = _since_the_last_step(context, trace, frame) or trace
    progress.note(before=trace.last)
    context.keep_frame("before", frame)
    if step.action is None:
        attempt.run = trace
        return "probe"
    if require_readable(context, trace, context.is_true(trace)):
        raise already_true(context)
    return "act" if progress.mode == "none" or attempt.controls else "control"


def _wait_out_the_last_action(context: Context) -> None:
    """From outside, whatever that still has to do would count as this one's change."""
    frame = context.watcher.look(Request())
    until = min(context.game.memory.following_until, frame.time + context.step.timeout)
    while frame.time < until:
        frame = context.watcher.next(frame, Request())


def _wait_until_quiet(context: Context, trace: Trace, frame: Frame) -> tuple[Trace, Frame]:
    """The last action's toast may still make the expectation true, or its tween still move a number."""
    reader, memory = context.reader, context.game.memory
    paths = {slot: str(reader.leaves[at].value) for at, slot in reader.numbers.items()}
    last = memory.last_action
    has_settled = last and last.reader and set(paths.values()) <= set(last.reader.request().values)
    rest = _QUIET if paths and not has_settled and not reader.by_pixels else 0
    whole, deadline = trace.copy(), frame.time + context.step.timeout
    while (context.is_true(trace) or trace.span < rest - ROUNDING) and frame.time < deadline:
        was_true, frame = context.is_true(trace), context.watcher.next(frame, reader.request(trace.last_log))
        reading = trace.record(frame, reader)
        whole.times.append(frame.time - whole.origin)
        whole.facts.append(reading.facts)
        if is_moving := any(
            not memory.habits.get(path, Habit()).explains(jump)
            for slot, path in paths.items()
            for jump in jumps_of(trace, slot)
        ):
            rest = _AT_REST
        if was_true or is_moving:
            trace = Trace.start(frame, reader.read(frame.seen, None))
    if trace.span < rest - ROUNDING:  # It never came to rest, so this is how it moves by itself.
        memory.habits |= {
            path: Habit.of(moves) for slot, path in paths.items() if (moves := jumps_of(whole, slot))
        }
    return trace, frame


def _since_the_last_step(context: Context, trace: Trace, frame: Frame) -> Trace | None:
    """A game that is as it was long enough ago, as while a model thought, has had its idle control."""
    step, reader, then = context.step, context.reader, context.game.memory.last_look
    if not then or reader.by_pixels or any(leaf.is_event or leaf.changes for leaf in reader.leaves):
        return None
    if step.control != "auto" or step.control_for or trace.origin - then.time < context.control_for:
        return None
    since = Trace.start(then, reader.read(then.seen, None))
    since.count_from(frame)
    since.record(frame, reader)
    if since.facts[0] == since.facts[-1] and then.seen.resets == frame.seen.resets:
        return since
    for at, slot in reader.numbers.items():
        if jumps_of(since, slot):
            context.game.memory.habits.setdefault(str(reader.leaves[at].value), Habit())
    return None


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
