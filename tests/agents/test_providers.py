"""The real OpenAI and Anthropic clients, against a mock of their APIs."""

import json
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name

import pytest
from langchain.agents import create_agent
from langchain_core.messages import HumanMessage, ToolMessage

from agents.playing import BUY, LOGS, SEE, SHOP, tools
from playproof.agent_tools import GameToolkit, entry_graphs
from playproof.evals.scenarios.agent_choice import load_model
from playproof.graphs import PlayproofError
from playproof.graphs.agents import PlaceImages, bug_hunter, playtester
from support.mock_provider import APIS, MockProvider
from support.scripted_model import ai_message, call
from support.tasks import PAY

REPORT = call("report_finding", title="Buy is dead", expected="A sword", actual="Nothing", cause=None)


def image_places(data, place=None):
    """For each image in a request, whether it is in a tool's result or with the user."""
    if isinstance(data, list):
        return [found for each in data for found in image_places(each, place)]
    if not isinstance(data, dict):
        return []
    if data.get("type") in ("image", "image_url", "input_image"):
        return [place]
    is_result = data.get("type") in ("tool_result", "function_call_output")
    place = "tool" if is_result else data.get("role", place)
    return image_places([value for key, value in data.items() if key != "tools"], place)


@pytest.mark.parametrize(("api", "place"), [("chat", "user"), ("responses", "tool"), ("anthropic", "tool")])
async def test_the_playtester_plays_through_each_api(open_game, run, api, place):
    game = open_game()
    with MockProvider([[SEE, SEE], "DONE", [SEE, SHOP], [SEE, BUY], "DONE"], usage=(70, 3)) as provider:
        state = await run(playtester(provider.model(api), GameToolkit(game=game).get_tools(), game=game))

    assert game.probe(["player.gold"]).values == {"player.gold": 50}
    assert [image_places(body) for body in provider.requests] == [[place] * n for n in (0, 2, 2, 3, 4)]
    assert "claims success" in json.dumps(provider.requests[2])
    assert sum(each.usage_metadata["total_tokens"] for each in state["messages"] if each.type == "ai") == 365


def cuts(requests):
    """The numbers of the requests that do not merely add to the one before."""
    sent = [body.get("messages") or body["input"] for body in requests]
    return [at for at, (old, new) in enumerate(pairwise(sent), 1) if new[: len(old)] != old]


@pytest.mark.parametrize(("build", "version"), [(playtester, "v0"), (bug_hunter, "v1")])
def test_claude_takes_a_long_conversation_and_is_asked_to_cache_it(open_game, build, version):
    with MockProvider([[SEE] * 4] * 8 + ["NOT DONE"]) as provider:
        model = provider.model("anthropic", "claude-mock", output_version=version)
        build(model, tools(open_game())).invoke({"messages": ["Look."]})

    assert [len(image_places(body)) for body in provider.requests] == [0, 4, 8, 12, 16, 20, 3, 7, 11]
    assert cuts(provider.requests) == [6]
    assert [json.dumps(body).count('"signature"') for body in provider.requests[5:]] == [5, 0, 1, 2]
    assert all("cache_control" in body for body in provider.requests)
    assert all("cache_control" in body["system"][-1] for body in provider.requests)


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_most_requests_only_add_to_the_last_one(open_game, api):
    with MockProvider([*[SEE] * 9, "NOT DONE"]) as provider:
        playtester(provider.model(api), tools(open_game())).invoke({"messages": ["Look."]})

    assert [len(image_places(body)) for body in provider.requests] == [0, 1, 2, 3, 4, 5, 3, 4, 5, 3]
    assert cuts(provider.requests) == [6, 9]
    assert "cache_control" not in json.dumps(provider.requests)


@pytest.mark.parametrize(("name", "cut"), [("gpt-6.1-sol", [2, 3, 4, 5, 6]), ("gpt-6.2-sol", [6])])
def test_a_gpt_that_loses_its_reasoning_at_a_cut_has_few(open_game, name, cut):
    with MockProvider([[SEE] * 4] * 6 + ["NOT DONE"]) as provider:
        playtester(provider.model("chat", name), tools(open_game())).invoke({"messages": ["Look."]})
    assert cuts(provider.requests) == cut


@pytest.mark.parametrize(("load", "model"), [(str, "gpt-5.6-luna"), (load_model, "gpt-6")])
def test_a_gpt_that_needs_the_responses_api_is_told_to_store_nothing(open_game, monkeypatch, load, model):
    with MockProvider([SEE, "NOT DONE"]) as provider:
        for name, value in provider.environment.items():
            monkeypatch.setenv(name, value)
        playtester(load(f"openai:{model}"), tools(open_game())).invoke({"messages": ["Look."]})
    assert [body["store"] for body in provider.requests] == [False, False]


def test_the_users_own_caching_is_left_alone():
    from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware

    with MockProvider(["NOT DONE"]) as provider:
        caching = AnthropicPromptCachingMiddleware(ttl="1h")
        playtester(provider.model("anthropic"), [], middleware=[caching]).invoke({"messages": ["Look."]})
    assert '"1h"' in json.dumps(provider.requests)
    assert '"5m"' not in json.dumps(provider.requests)


@pytest.mark.parametrize("api", APIS)
def test_the_hunter_reports_through_each_api_without_images(open_game, api):
    game = open_game(faults=[{"dead_button": {"control": "Buy"}}])
    with MockProvider([SEE, SHOP, BUY, LOGS, REPORT, "NOT DONE"]) as provider:
        state = bug_hunter(provider.model(api), tools(game), images=False).invoke({"messages": ["Shop."]})

    assert state["structured_response"].verdict.status == "assertion-failed"
    assert image_places(provider.requests) == []


@pytest.mark.parametrize(
    ("api", "status", "refusal"),
    [("chat", "success", "only allowed for messages with role 'user'"), ("anthropic", "error", "is_error")],
)
def test_an_image_that_would_be_refused_is_moved(api, status, refusal):
    image = {"type": "image", "base64": "AAAA", "mime_type": "image/png"}
    result = ToolMessage([{"type": "text", "text": "Look."}, image], tool_call_id="call-0", status=status)
    asked = {"messages": [HumanMessage("Look."), ai_message(SEE), result]}
    with MockProvider(["DONE"]) as provider:
        with pytest.raises(Exception, match=refusal):
            create_agent(provider.model(api)).invoke(asked)
        create_agent(provider.model(api), middleware=[PlaceImages()]).invoke(asked)
    assert image_places(provider.requests) == ["user"]


@pytest.mark.parametrize("api", APIS)
def test_the_mock_refuses_a_call_without_its_result(api):
    messages = [HumanMessage("Look."), ai_message(SEE, LOGS), ToolMessage("Seen.", tool_call_id="call-0")]
    with MockProvider(["DONE"]) as provider, pytest.raises(Exception, match="400"):
        provider.model(api).invoke(messages)
    assert "tool" in provider.refusals[0]


@pytest.fixture
def served():
    """The factories that langgraph.json names."""
    config = json.loads((Path(__file__).parents[2] / "langgraph.json").read_text(encoding="utf-8"))
    yield {name: resolve_name(path) for name, path in config["graphs"].items()}
    entry_graphs._game().close()
    for kept in (entry_graphs._connect, entry_graphs._agent, entry_graphs._verify):
        kept.cache_clear()


async def test_the_served_graphs_share_one_game(served, monkeypatch):
    with MockProvider([PAY, "DONE", BUY, BUY, LOGS, REPORT, "NOT DONE"]) as provider:
        for name, value in {**provider.environment, "PLAYPROOF_MODEL": "openai:mock"}.items():
            monkeypatch.setenv(name, value)
        await (await served["verify"]()).ainvoke({"step": {"click": "Shop", "expect": {"scene": "Shop"}}})
        played = await (await served["playtester"]()).ainvoke({"messages": ["Buy a sword."]})
        hunted = await (await served["bug_hunter"]()).ainvoke({"messages": ["Buy two more."]})

    assert played["messages"][2].artifact["after"] == {"player.gold": 50}
    assert hunted["structured_response"].verdict.before == {"player.gold": 0}


@pytest.mark.parametrize(("model", "says"), [("", "Set PLAYPROOF_MODEL"), ("nobody:x", "is 'nobody:x'")])
async def test_a_served_agent_names_what_is_wrong_with_its_model(served, monkeypatch, model, says):
    monkeypatch.setenv("PLAYPROOF_MODEL", model)
    with pytest.raises(PlayproofError, match=says):
        await served["playtester"]()
