import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event
from unittest.mock import patch

import pytest
from langchain.agents import create_agent

from agents.playing import SHOP, Replies, tools
from playproof.agent_tools.adapters.sandbox import Sandbox
from playproof.graphs.agents import FreezeWhileThinking
from support.scripted_model import call, read
from support.toy import Toy


def agent(game, *replies):
    return create_agent(Replies(*replies), tools(game), middleware=[FreezeWhileThinking(game)])


async def test_the_game_stands_still_for_the_model_and_runs_for_the_tools(open_game, run):
    game = open_game()
    state = await run(agent(game, call("unity_vision_status"), lambda: game.status().state))
    for_the_tool, for_the_model = read(state["messages"][2])["status"], state["messages"][-1].text
    assert (for_the_tool, for_the_model, game.status().state) == ("playing", "frozen", "playing")


async def test_a_model_that_fails_leaves_the_game_running(open_game, run):
    def fail():
        raise ConnectionError(game.status().state)

    game = open_game()
    with pytest.raises(ConnectionError, match="frozen"):
        await run(agent(game, fail))
    assert game.status().state == "playing"


@pytest.mark.parametrize("by", ["user", "agent"])
async def test_a_game_that_someone_else_froze_stays_frozen(open_game, run, by):
    game = open_game()
    game.freeze(by == "user")
    await run(agent(game, SHOP if by == "user" else call("unity_time", action="freeze"), "DONE"))
    assert game.status().state == "frozen"


@pytest.mark.parametrize("method", ["freeze", "step_frames"])
async def test_a_freeze_while_the_model_thinks_outlasts_its_call(open_game, run, method):
    game = open_game()
    await run(agent(game, lambda: getattr(game, method)() or "DONE"))
    assert game.status().state == "frozen"
    assert [event.data for event in game.events() if event.data.get("frozen") is False] == []


def test_a_frozen_game_that_another_threads_step_is_running_stays_frozen(open_game):
    stepping, looked = Event(), Event()

    class Busy(Sandbox):
        def send(self, *args):
            stepping.set()
            looked.wait(60)
            return super().send(*args)

    def status():
        looked.set()
        return mid_step

    game = open_game(Busy())
    game.freeze()
    with ThreadPoolExecutor(1) as thread:
        thread.submit(game.verify, {"click": "Shop"})
        assert stepping.wait(60)
        mid_step = replace(game.status(), state="playing")  # As a game that answers during a step says.
        with patch.object(game, "status", status):
            agent(game, "DONE").invoke({"messages": ["Play."]})
    assert game.status().state == "frozen"


async def test_a_game_that_cannot_freeze_is_played_all_the_same(open_game, run):
    game = open_game(Toy())
    assert not game.capabilities.time
    assert (await run(agent(game, "DONE")))["messages"][-1].text == "DONE"


def test_a_game_that_could_not_be_thawed_is_thawed_after_the_next_call(open_game):
    class Stubborn(Sandbox):
        refusals = 1

        def freeze(self, frozen):
            if not frozen and self.refusals:
                self.refusals -= 1
                raise ConnectionError
            super().freeze(frozen)

    game = open_game(Stubborn())
    state = agent(game, call("unity_vision_status"), "DONE").invoke({"messages": ["Play."]})
    assert (read(state["messages"][2])["status"], game.status().state) == ("frozen", "playing")


async def test_a_run_that_is_cancelled_while_it_freezes_leaves_the_game_running(open_game):
    freezing, cancelled, thawed = Event(), Event(), Event()

    class Slow(Sandbox):
        def freeze(self, frozen):
            freezing.set()
            cancelled.wait(60)
            super().freeze(frozen)
            if not frozen:
                thawed.set()

    task = asyncio.create_task(agent(open_game(Slow()), "DONE").ainvoke({"messages": ["Play."]}))
    assert await asyncio.to_thread(freezing.wait, 60)
    task.cancel()
    await asyncio.sleep(0.05)
    cancelled.set()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert await asyncio.to_thread(thawed.wait, 20)
