"""Whole agents, judged by the sandbox's ledger."""

import pytest
from langchain.agents import create_agent
from langchain_core.messages import ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver

from playproof.agent_tools.adapters.sandbox import Sandbox
from support.scripted_model import ScriptedModel, call, read

REQUEST = {"messages": [("user", "Buy the sword and enter the castle.")]}
THREAD = {"configurable": {"thread_id": "1"}}


def shopper():
    status = yield call("unity_vision_status")

    def click(text, **expect):
        if "ui" in status["can"]:
            return call("unity_ui", action="click", text=text, **expect)
        return call("vision_tap", text=text, **expect)

    gold = next(path for path in status["details"]["values"] if "gold" in path)
    plan = [
        click("Store", expect_scene="Shop"),
        click("Buy", expect_value=gold, expect_changes_by=-50, expect_log="Bought Sword"),
        click("Back", expect_scene="Menu"),
        click("Start Game", expect_scene="Castle"),
    ]
    for step in plan:
        result = yield step | {"args": step["args"] | {"timeout": 0.2}}
        if result["status"] == "unresolved-coords":  # The first label is a guess.
            label = next(seen for seen in result["seen"] if seen.startswith("Sho"))
            result = yield step | {"args": step["args"] | {"text": label}}
        if result["status"] != "verified":
            return f"Stuck: {result['status']}"
    return "Done."


@pytest.mark.parametrize(("ui_list", "via"), [(True, "ui"), (False, "ocr")])
def test_an_agent_buys_the_sword_and_enters_the_castle(rig, ui_list, via):
    game = rig(ui_list=ui_list)
    messages = create_agent(ScriptedModel(script=shopper), game.tools).invoke(REQUEST)["messages"]

    assert messages[-1].text == "Done."
    assert [entry.hit for entry in game.ledger.deliveries("click")] == ["Shop", "Buy", "Back", "Start Game"]
    assert [(list(e.after), e.cause) for e in game.ledger.changes("player.inventory")] == [
        (["Sword"], "input")
    ]
    assert game.ledger.changes("scene")[-1].after == "Castle"
    assert {m.artifact["via"] for m in messages if isinstance(m, ToolMessage) and m.artifact.get("sent")} == {
        via
    }


def test_an_agent_learns_that_a_dead_button_did_nothing(rig):
    game = rig(faults=[{"dead_button": {"control": "Buy"}}])
    messages = create_agent(ScriptedModel(script=shopper), game.tools).invoke(REQUEST)["messages"]

    assert messages[-1].text == "Stuck: assertion-failed"
    assert game.ledger.changes("player.inventory") == []


class Killed(BaseException):
    pass


class Mortal(Sandbox):
    """The agent dies just after its first input has arrived."""

    alive = False

    def send(self, input):
        receipt = super().send(input)
        if not self.alive:
            self.alive = True
            raise Killed
        return receipt


BUY = call(
    "unity_ui", action="click", text="Buy", expect_value="player.gold", expect_decreases=True, control="idle"
)


def test_an_agent_killed_inside_a_tool_buys_once_and_in_order_when_resumed(rig, tmp_path):
    def script():
        yield [BUY, call("unity_ui", action="click", text="Back", expect_scene="Menu")]

    sandbox = Mortal(scene="Shop")

    def run(request):
        # A new game, toolkit and checkpointer, as in a new process.
        with SqliteSaver.from_conn_string(str(tmp_path / "agent.db")) as saver:
            agent = create_agent(ScriptedModel(script=script), rig(sandbox).tools, checkpointer=saver)
            return agent.invoke(request, THREAD, durability="sync")["messages"]

    with pytest.raises(Killed):
        run(REQUEST)
    assert [entry.hit for entry in sandbox.world.ledger.deliveries("click")] == ["Buy"]

    results = [read(message)["status"] for message in run(None) if isinstance(message, ToolMessage)]
    assert [entry.hit for entry in sandbox.world.ledger.deliveries("click")] == ["Buy", "Back"]
    assert results == ["observed", "verified"], "nobody watched the first while the process was dead"


@pytest.mark.parametrize("checkpointer", [None, InMemorySaver()], ids=["plain", "checkpointed"])
def test_a_reused_call_id_acts_again_in_each_turn_and_run(rig, checkpointer):
    def script():
        for _ in range(2):
            yield call("give_gold", amount=1, expect_value="player.gold", expect_increases=True)

    game = rig()
    agent = create_agent(ScriptedModel(script=script), game.tools, checkpointer=checkpointer)
    for _ in range(2):
        agent.invoke(REQUEST, THREAD)

    assert [entry.after for entry in game.ledger.changes("player.gold")] == [101, 102, 103, 104]
