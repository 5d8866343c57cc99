"""The calls of one message, with the later ones arriving first."""

import asyncio
import os
import threading
import time

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

from playproof.agent_tools import GameToolkit
from playproof.agent_tools.tools import order
from support.scripted_model import ScriptedModel, ai_message, call, read

pytestmark = pytest.mark.timeout(60)


class Reversing(AgentMiddleware):
    """Holds the earlier calls up the longest, and answers those with the id "rejected" itself."""

    def __init__(self):
        self._one_has_run = threading.Event()

    def wrap_tool_call(self, request, handler):
        self._hold_up(request)
        result = self._rejection(request) or handler(request)
        self._one_has_run.set()
        return result

    async def awrap_tool_call(self, request, handler):
        await asyncio.to_thread(self._hold_up, request)
        result = self._rejection(request) or await handler(request)
        self._one_has_run.set()
        return result

    def _hold_up(self, request):
        if request.tool_call["id"] == "late":
            self._one_has_run.wait(30)
        time.sleep({"call-0": 0.15, "call-1": 0.1, "call-2": 0.05}.get(request.tool_call["id"], 0))

    def _rejection(self, request):
        if request.tool_call["id"] == "rejected":
            return ToolMessage('{"status": "rejected"}', tool_call_id="rejected")
        return None


def _agent(tools, calls):
    def script():
        yield calls

    return create_agent(ScriptedModel(script=script), tools, middleware=[Reversing()]), [("user", "Go.")]


def _node(tools, calls):
    wrapper = Reversing()
    node = ToolNode(tools, wrap_tool_call=wrapper.wrap_tool_call, awrap_tool_call=wrapper.awrap_tool_call)
    graph = StateGraph(MessagesState).add_node("tools", node).add_edge(START, "tools")
    return graph.compile(), [ai_message(*calls)]


@pytest.fixture(params=["agent sync", "agent async", "node sync", "node async"])
def run(request, monkeypatch):
    # So that waiting for a call that is not coming hangs the test, unless it asks for that.
    monkeypatch.setattr(order, "ARRIVES_WITHIN", 600)

    def run(tools, *calls):
        graph, messages = (_agent if "agent" in request.param else _node)(tools, list(calls))
        state = {"messages": messages}
        state = asyncio.run(graph.ainvoke(state)) if "async" in request.param else graph.invoke(state)
        return [read(message) for message in state["messages"] if isinstance(message, ToolMessage)]

    return run


def give(amount):
    return call("give_gold", amount=amount)


def gifts(game):
    return [entry.after - entry.before for entry in game.ledger.changes("player.gold")]


def test_actions_and_reads_run_in_the_order_written(rig, run):
    probe = call("unity_probe", values=["player.gold"])
    results = run(rig().tools, give(1), probe, give(10), probe)
    assert [result["values"]["player.gold"] for result in results[1::2]] == [101, 111]


def test_more_calls_than_threads_keep_their_order(rig, run):
    game = rig()
    threads = min(32, os.cpu_count() + 4)  # The size of a pool by default.
    amounts = list(range(1, threads + 7))
    run(game.tools, *map(give, amounts))
    assert gifts(game) == amounts


def test_calls_that_share_an_id_each_act_in_order(rig, run):
    game = rig()
    run(game.tools, *(give(amount) | {"id": "same"} for amount in (1, 2, 2, 3)))
    assert gifts(game) == [1, 2, 2, 3]


def test_two_toolkits_share_one_order(rig, run):
    game = rig()
    tools = [*GameToolkit(game=game.game, groups=["game"]).get_tools(), game.by_name["unity_probe"]]
    results = run(tools, give(1), call("unity_probe", values=["player.gold"]))
    assert results[1]["values"] == {"player.gold": 101}


def test_invalid_and_foreign_calls_hold_nothing_up(rig, run):
    @tool
    def foreign():
        """Not a game's tool."""
        return "{}"

    game = rig()
    results = run([*game.tools, foreign], call("give_gold", amuont=1), call("foreign"), give(2), give(3))
    assert results[0]["status"] == "invalid-args"
    assert gifts(game) == [2, 3]


def test_a_call_that_never_arrives_is_given_up_on(rig, run, monkeypatch):
    monkeypatch.setattr(order, "ARRIVES_WITHIN", 0.1)
    game = rig()
    run(game.tools, give(1) | {"id": "rejected"}, give(2))
    assert gifts(game) == [2]


def test_a_call_that_arrives_after_a_later_one_ran_is_refused(rig, run, monkeypatch):
    monkeypatch.setattr(order, "ARRIVES_WITHIN", 0)
    game = rig()
    results = run(game.tools, give(1) | {"id": "late"}, give(2) | {"id": "prompt"})
    assert results[0]["status"] == "out-of-turn"
    assert gifts(game) == [2]


def test_a_call_that_was_answered_already_is_not_waited_for(rig, monkeypatch):
    class Answering(AgentMiddleware):
        def after_model(self, state, runtime):
            asks = state["messages"][-1].tool_calls
            return {"messages": [ToolMessage("{}", tool_call_id="call-0")]} if asks else None

    def script():
        yield [give(1), give(2)]

    monkeypatch.setattr(order, "ARRIVES_WITHIN", 600)
    game = rig()
    create_agent(ScriptedModel(script=script), game.tools, middleware=[Answering()]).invoke(
        {"messages": ["Go."]}
    )
    assert gifts(game) == [2]
