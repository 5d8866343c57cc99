"""The verify loop as a LangGraph state machine."""

import json
from collections.abc import Callable
from hashlib import sha256
from typing import Any, Protocol, TypedDict
from uuid import uuid4

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import ExecutionInfo, Runtime
from langgraph.types import Checkpointer, Command
from pydantic_core import to_jsonable_python

from playproof.graphs.port import GamePort
from playproof.graphs.steps import Step
from playproof.graphs.verify.progress import Progress, StageName
from playproof.graphs.verify.runner import ROUTES, advance, conclude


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

    def preflight(state: VerifyState, runtime: Runtime[VerifyContext]) -> Command[str]:
        given = state["step"]
        step = given.as_data() if isinstance(given, Step) else to_jsonable_python(given, fallback=repr)
        return _go(advance(game, Progress(_step_id(step, runtime), step, game.scale), "preflight"))

    def stage(name: StageName) -> _Node:
        def node(state: VerifyState) -> Command[str]:
            return _go(advance(game, Progress.load(state["verify_progress"]), name))

        return node

    def verdict(state: VerifyState) -> VerifyOutput:
        return {"verdict": conclude(game, Progress.load(state["verify_progress"])).model_dump(mode="json")}

    graph = StateGraph(VerifyState, VerifyContext, input_schema=VerifyInput, output_schema=VerifyOutput)
    for name, destinations in ROUTES.items():
        node: Callable[..., Command[str]] = preflight if name == "preflight" else stage(name)
        graph.add_node(name, node, input_schema=VerifyState, destinations=(*destinations, "verdict"))
    graph.add_node("verdict", verdict)
    graph.add_edge(START, "preflight")
    graph.add_edge("verdict", END)
    return graph.compile(checkpointer, name="verify")


def _go(progress: Progress) -> Command[str]:
    return Command(update={"verify_progress": progress.dump()}, goto=progress.next)


def _step_id(step: Any, runtime: Runtime[VerifyContext]) -> str:
    """The same when LangGraph runs this step again after a crash, and different for every other step."""
    context = runtime.context if isinstance(runtime.context, dict) else {}
    source = context.get("playproof_step_id") or _place_in_run(runtime.execution_info)
    if source is None:
        return uuid4().hex[:20]
    return sha256(json.dumps([source, step], sort_keys=True).encode()).hexdigest()[:20]


def _place_in_run(info: ExecutionInfo | None) -> str | None:
    if info is None or info.thread_id is None:
        return None
    # A parent's task is already on disk, while this graph's first checkpoint may not be. A parent that
    # keeps one subgraph state for all its calls leaves the task out of the namespace.
    parent = info.checkpoint_ns.rpartition("|")[0]
    return f"{info.thread_id}/{parent if ':' in parent else info.task_id}"
