"""What a model is told about a Unity game."""

import json

from playproof.agent_tools import GameToolkit

Z = "Hero.Transform.position.z"


def call(game, tool, **args):
    tools = {each.name: each for each in GameToolkit(game=game, images=False).get_tools()}
    return json.loads(tools[tool].invoke(args))


def test_until_stops_on_the_first_frame_on_which_it_holds(reused_game):
    game = reused_game("Walk")
    game.freeze()
    game.player.poke("drift 6")
    reply = call(game, "unity_time", action="until", expect_value=Z, expect_above=0.95)
    assert (reply["status"], reply["frames"]) == ("ok", 10)
    assert game.probe([Z]).values == reply["after"]


def test_a_key_that_fails_comes_with_its_receipt(reused_game):
    game = reused_game("Walk")
    game.player.poke("unbind Jump")
    jumps = {"expect_value": "Hero.Hero.state.jumps", "expect_increases": True, "timeout": 0.2}
    reply = call(game, "unity_key", action="press", key="Space", **jumps)
    assert "no action fired" in reply["message"]
    assert "space" in reply["receipt"]["controls"]


def test_the_samples_of_a_long_sequence_keep_their_end(reused_game):
    game = reused_game("Walk")
    reply = call(game, "unity_sequence", inputs=[{"action": "press", "key": "W", "seconds": 2}], sample=[Z])
    assert reply["result"][-1]["values"] == game.probe([Z]).values


def test_a_sequence_that_fails_says_how_far_it_got(reused_game):
    verdict = reused_game("Shop").verify({"sequence": [{"key": "A"}, {"wait": 0.1}, {"type": "Ada"}]})
    assert "Input 3 of 3 failed" in verdict.message


def test_rows_out_of_view_get_no_point_and_no_mark(reused_game):
    game = reused_game("Rows")
    last = call(game, "unity_ui", action="list", filter="button", offset=40)["controls"][-1]
    assert last["out_of_view"]
    assert "at" not in last
    assert len(game.see(marks=True).marks) < 10


def test_typing_with_no_field_says_so(reused_game):
    assert "No text field" in reused_game("Shop").verify({"type": "Ada"}).message
