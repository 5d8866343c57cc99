"""The verify loop as a LangGraph state machine."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Protocol

from langgraph.channels import EphemeralValue
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Checkpointer, Command
from typing_extensions import TypedDict  # Before Python 3.12, pydantic makes no schema of `typing`'s.

from playproof.graphs.model.errors import PlayproofError
from playproof.graphs.model.holds import left_by, uses_holds
from playproof.graphs.model.plain import plain
from playproof.graphs.model.verdict import Verdict
from playproof.graphs.verify.checkpoints import for_checkpoint, from_checkpoint, with_decimals
from playproof.graphs.verify.context import Context
from playproof.graphs.verify.identity import identify
from playproof.graphs.verify.late import follow, review, review_ending, start_following
from playproof.graphs.verify.pictures import Pictures
from playproof.graphs.verify.port import CHECK_FIRST, GamePort, Stop, at_breakpoint, place_of, unreadable
from playproof.graphs.verify.progress import Progress, StageName
from playproof.graphs.verify.resuming import ended_elsewhere, is_on_this_run, taken_up
from playproof.graphs.verify.stages.act import act, start_over
from playproof.graphs.verify.stages.assess import assess
from playproof.graphs.verify.stages.control import control, longer_control, rewind
from playproof.graphs.verify.stages.preflight import preflight, ready_again
from playproof.graphs.verify.stages.probe import probe
from playproof.graphs.verify.stages.resolve import baseline, resolve
from playproof.graphs.verify.trace import MAX_ERRORS

_STAGES: dict[StageName, Callable[[Context], StageName]] = {
    "preflight": preflight,
    "resolve": resolve,
    "baseline": baseline,
    "control": control,
    "act": act,
    "probe": probe,
    "assert": assess,
    "longer_control": longer_control,
    "rewind": rewind,
}
ROUTES: dict[StageName, tuple[StageName, ...]] = {
    "preflight": ("resolve",),
    "resolve": ("baseline",),
    "baseline": ("control", "act", "probe"),
    "control": ("act", "resolve"),
    "act": ("probe", "resolve", "control"),
    "probe": ("assert",),
    "assert": ("resolve", "probe", "longer_control", "rewind"),
    "longer_control": ("assert",),
    "rewind": ("resolve",),
}
"""The usual ways on, for drawing the graph. Any stage may also stop, or catch up with the journal."""

_BEFORE_SENDING = ("resolve", "baseline", "control", "act")
_WHAT_A_STOP_CAUSES = (
    "probe-failed",
    "inconclusive",
    "not-playing",
    "action-failed",
    "stopped-at-breakpoint",
)


def advance(game: GamePort, progress: Progress, stage: StageName) -> Progress:
    """Run a stage. The result's `next` names the one to run after it."""
    context = Context(game, progress)
    with game.turn(progress.id) as (disturbed, refusal, was_left):
        try:
            if refusal:
                raise refusal
            if resumed := taken_up(context, was_left=was_left):
                context, stage = Context(game, resumed), resumed.next
                if stage == "verdict" or not (disturbed or stage == "preflight"):
                    return resumed
            if stage != "preflight":
                game.admit(progress.id, context.step)  # A resumed step must learn its secrets again.
                game.hits.watch(context.reader.hits)
            context.progress.next = _run(context, stage, disturbed)
        except Stop as stop:
            _stop(context, stage, stop)
        except PlayproofError as error:
            _stop(context, stage, unreadable(error))
        if context.progress.next == "verdict" and not refusal:
            review(game)
        context.progress.game_run = game.run  # The stage itself may have started another.
    return context.progress


def conclude(game: GamePort, progress: Progress) -> Verdict:
    context, attempt = Context(game, progress), progress.attempt
    if not progress.report.get("replayed"):
        _add_news(game, progress)
        files = progress.report.get("files", {})
        progress.note(files={name: path for name, path in files.items() if game.screen.has_kept(path)})
    verdict = progress.verdict()
    if verdict.sent and verdict.receipt and (action := context.step.input) and uses_holds(action):
        left = left_by(action, game.memory.left_down)
        has_arrived = verdict.receipt.outcome in ("delivered", "sent")
        game.memory.left_down = left if has_arrived else left.intersection(verdict.held)
    # A step that the session's end cut short is left as a kill would leave it, for a resume to carry on.
    if verdict.ok or not (game.is_closing and progress.has_acted):
        saves = None if start_following(game, progress, verdict) else attempt.saved, progress.saved_after
        attempt.saved = progress.saved_after = None
        if progress.serial or (progress.may_recur and verdict.ok):
            context.commit_if_possible("verdict")
        for token in saves:
            context.discard(token)
    game.memory.pictures = Pictures(game.memory.pictures.places)
    game.finish(verdict, progress.scale)
    return game.secrets.mask(verdict)


def late_verdicts(game: GamePort) -> list[Verdict]:
    """Watch for as long as the last step's effect must last, and give what has gone wrong since."""
    if game.memory.last_action:
        with suppress(Stop, PlayproofError):
            follow(game, math.inf)
        review(game)
        with suppress(PlayproofError):
            review_ending(game)
    late, game.memory.late = game.memory.late, []
    return late


def _add_news(game: GamePort, progress: Progress) -> None:
    """What came between the steps goes out with the next verdict."""
    memory, report = game.memory, progress.report
    errors = {each["number"]: each for each in (*report.get("errors", ()), *memory.errors)}
    news = (f"{'An earlier step has gone wrong' if it.id else 'Also'}: {it.message}" for it in memory.late)
    progress.note(
        message=" ".join([report["message"], *news]),
        errors=list(errors.values())[:MAX_ERRORS],
        log=memory.log,
        late=[each.model_dump(mode="json") for each in memory.late],
        held=sorted(memory.held),
    )
    memory.late, memory.errors, memory.log = [], [], []


def _run(context: Context, stage: StageName, disturbed: bool) -> StageName:
    progress = context.progress
    if stage in _BEFORE_SENDING and (disturbed or progress.session != context.game.session):
        ready_again(context)
        if progress.attempt.controls and not disturbed:  # They ran with the other session's speed.
            progress.rounds = 0
            context.new_attempt()
            return "resolve"
    if not disturbed or (
        stage in ("preflight", "resolve") and not (progress.attempt.saved or progress.earlier)
    ):
        return _STAGES[stage](context)
    # Another step acted while this one was interrupted. Its effects must not count, nor be undone.
    if stage in _BEFORE_SENDING and not (progress.rounds or progress.earlier):
        context.new_attempt()
        return start_over(context)
    progress.earlier = None
    raise Stop(
        "inconclusive",
        "Another step used the game while this one was interrupted.",
        CHECK_FIRST,
    )


def _stop(context: Context, stage: StageName, stop: Stop) -> None:
    progress = context.progress
    if snapshot := context.game.hits.snapshot():
        progress.note(snapshot=snapshot)
    if snapshot and not snapshot["resumed"] and stop.status in _WHAT_A_STOP_CAUSES:
        stop = at_breakpoint(place_of(snapshot))
        progress.earlier = None
    if progress.earlier and stage in _BEFORE_SENDING:
        # What stops the repeat may be the late effect of the attempt before it. Look at that once more.
        context.discard(progress.attempt.saved)
        progress.attempt, progress.earlier = progress.earlier, None
        progress.attempt.late = True
        progress.next = "probe"
    else:
        progress.note(**stop.outcome)
        progress.next = "verdict"


class VerifyInput(TypedDict):
    step: dict[str, Any]


class VerifyOutput(TypedDict):
    verdict: dict[str, Any]


class VerifyState(VerifyInput, VerifyOutput):
    verify_progress: dict[str, Any]


class _Node(Protocol):
    def __call__(self, state: VerifyState) -> Command[str]: ...


VerifyGraph = CompiledStateGraph[VerifyState, "VerifyContext", VerifyInput, VerifyOutput]


class VerifyContext(TypedDict, total=False):
    playproof_step_id: str
    """The same step under the same id carries on, or repeats its verdict. It never acts again."""


def build_verify_graph(game: GamePort, checkpointer: Checkpointer = None) -> VerifyGraph:
    """A graph from `{"step": …}` to `{"verdict": …}`, both JSON-like."""

    def load(state: VerifyState) -> Progress:
        stored = from_checkpoint(state["verify_progress"])
        game.learn_secrets(stored.get("step"))
        return Progress.load(game.secrets.unseal(stored))

    def go(progress: Progress) -> Command[str]:
        stored = for_checkpoint(game.secrets.seal(progress.dump()))
        return Command(update={"verify_progress": stored}, goto=progress.next)

    def preflight(state: VerifyState, runtime: Runtime[VerifyContext]) -> Command[str]:
        game.learn_secrets(step := plain(state["step"]))
        step = game.secrets.reveal(step)
        given = runtime.context.get("playproof_step_id") if isinstance(runtime.context, dict) else None
        step_id, former_id, may_recur, follows_restore = identify(step, given, runtime.execution_info)
        with suppress(PlayproofError):  # The stage reports a journal that cannot be read.
            step_id = former_id if former_id and game.journal.read(former_id, 0) else step_id
        progress = Progress(
            step_id, step, game.screen.scale, may_recur=may_recur, follows_restore=follows_restore
        )
        return go(advance(game, progress, "preflight"))

    def stage(name: StageName) -> _Node:
        def node(state: VerifyState) -> Command[str]:
            return go(advance(game, load(state), name))

        return node

    def verdict(state: VerifyState) -> VerifyOutput:
        progress = load(state)
        if progress.session not in (None, game.session) and not is_on_this_run(game, progress):
            progress = ended_elsewhere(progress)
        return {"verdict": for_checkpoint(conclude(game, progress).model_dump(mode="json"))}

    graph = StateGraph(VerifyState, VerifyContext, input_schema=VerifyInput, output_schema=VerifyOutput)
    for name, destinations in ROUTES.items():
        node: Callable[..., Command[str]] = preflight if name == "preflight" else stage(name)
        graph.add_node(name, node, input_schema=VerifyState, destinations=(*destinations, "verdict"))
    graph.add_node("verdict", verdict)
    graph.add_edge(START, "preflight")
    graph.add_edge("verdict", END)
    compiled = graph.compile(checkpointer, name="verify")
    compiled.channels[START] = _masking_input(game)
    return compiled


def _masking_input(game: GamePort) -> EphemeralValue[Any]:
    """LangGraph checkpoints a graph's input before any node runs, and a step may spell a secret out."""

    def masked(given: Any) -> Any:
        if not (isinstance(given, dict) and "step" in given):
            return given
        game.learn_secrets(plain(given["step"]))
        return given | {"step": with_decimals(game.secrets.mask_step(plain(given["step"])))}

    class MaskingInput(EphemeralValue[Any]):
        def update(self, values: Sequence[Any]) -> bool:
            return super().update(list(map(masked, values)))

    return MaskingInput(VerifyInput)
