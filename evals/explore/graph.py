"""The explorer as a graph. Every input and every wait in it is a step of the verify loop.

start → choose → travel → attempt → choose …, with confirm after whatever looks like a bug.
When nothing is left to try, or its share of the time is over: review → confirm → shorten → cover.
"""

from dataclasses import dataclass
from typing import Literal, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from playproof.agent_tools.util.deadlines import Deadline
from playproof.evals.explore.explorer import Explorer, Goal
from playproof.evals.explore.findings import shorten
from playproof.evals.explore.tours import Tour, tours


class State(TypedDict, total=False):
    goal: Goal | None
    is_reviewed: bool


@dataclass
class _Nodes:
    explorer: Explorer
    exploring: Deadline
    covered: list[Tour]

    def start(self, state: State) -> None:
        self.explorer.player.restart()

    def choose(self, state: State) -> State:
        return {"goal": None if self.exploring.passed else self.explorer.choose()}

    def travel(self, state: State) -> State:
        goal = state["goal"]
        return {"goal": goal if goal and self.explorer.travel(goal) else None}

    def attempt(self, state: State) -> None:
        if goal := state["goal"]:
            self.explorer.attempt(goal)
        self.explorer.gather()

    def confirm(self, state: State) -> None:
        self.explorer.confirm(self.explorer.suspects.popleft())
        self.explorer.gather()

    def review(self, state: State) -> State:
        self.explorer.review()
        return {"is_reviewed": True}

    def shorten(self, state: State) -> None:
        half = Deadline(self.explorer.player.deadline.left / 2)  # The other is for the scenarios.
        for suspect in self.explorer.confirmed:
            shorten(self.explorer.player, suspect, half)

    def cover(self, state: State) -> None:
        for tour in tours(self.explorer.player):
            self.covered.append(tour)
            self.explorer.say(f"Scenario {len(self.covered)}: {len(tour.steps)} steps")

    def go_on(self, state: State) -> Literal["confirm", "choose", "shorten"]:
        return "confirm" if self.explorer.suspects else "shorten" if state.get("is_reviewed") else "choose"


def build_explore_graph(
    explorer: Explorer, exploring: Deadline, covered: list[Tour]
) -> CompiledStateGraph[State, None, State, State]:
    """It tries new moves until `exploring` has passed, and adds each finished scenario to `covered`."""
    nodes, graph = _Nodes(explorer, exploring, covered), StateGraph(State)
    for name in ("start", "choose", "travel", "attempt", "confirm", "review", "shorten", "cover"):
        graph.add_node(name, getattr(nodes, name))
    for source, target in ((START, "start"), ("travel", "attempt"), ("shorten", "cover"), ("cover", END)):
        graph.add_edge(source, target)
    graph.add_conditional_edges(
        "choose", lambda state: "travel" if state["goal"] else "review", ["travel", "review"]
    )
    for name in ("start", "attempt", "confirm", "review"):
        graph.add_conditional_edges(name, nodes.go_on)
    # A game's state cannot be stored, so a parent graph's checkpointer is not used.
    return graph.compile(checkpointer=False, name="explore")
