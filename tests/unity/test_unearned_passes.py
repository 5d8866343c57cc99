"""Steps whose expectation comes true, and that must still not be `verified`."""

import time
from threading import Thread

import pytest

from playproof.agent_tools import connect
from unity.rig.player import PATIENCE

JUMPS = {"value": "Hero.Hero.state.jumps", "increases": True}


def test_time_that_passes_in_a_hitch_must_be_covered_by_the_control(reused_game):
    game = reused_game("Hitch")
    verdict = game.verify(
        {"click": "Hang", "expect": {"value": "Gate.Door.isOpen", "equals": True}, "timeout": 9}
    )
    assert verdict.status == "observed"
    assert "a timer could have done it" in verdict.message


@pytest.mark.parametrize("action", [{"key": "Space"}, {"sequence": [{"key": "Space"}, {"key": "Space"}]}])
def test_a_keyboard_that_the_game_disabled_shuts_a_player_out(reused_game, action):
    game = reused_game("Walk")
    game.player.poke("disable-device Keyboard")
    verdict = game.verify(action | {"expect": JUMPS})
    assert verdict.status == "observed"
    assert "the game has disabled the keyboard" in verdict.message


def test_a_pause_menu_that_takes_input_in_fixed_update_shuts_a_player_out(reused_game):
    game = reused_game("Shop")
    game.player.poke("input-mode ProcessEventsInFixedUpdate")
    game.player.poke("pause-menu")
    verdict = game.verify({"click": "Back", "expect": {"scene": "Menu"}})
    assert verdict.status == "observed"
    assert "does not run at time scale 0" in verdict.message


def once_sent(game, then):
    """Runs `then` in a thread as soon as the game has been sent an input."""

    def wait():
        seen = 0
        while events := game.events(seen, timeout=PATIENCE):
            if any(event.kind == "input" for event in events):
                then()
                return
            seen = events[-1].number

    thread = Thread(target=wait)
    thread.start()
    return thread


def test_another_clients_click_is_not_taken_for_ours(reused_game):
    game = reused_game("Shop")
    expect = {"value": "Player.Wallet.gold", "changes_by": -50}
    with connect(game.target, keep_frames=False) as other:
        buying = once_sent(game, lambda: other.verify({"click": "Buy"}))
        verdict = game.verify({"click": "Dead", "expect": expect, "timeout": PATIENCE})
        buying.join()
    assert verdict.status == "observed"
    assert "another client" in verdict.message


def test_a_persons_key_in_a_game_that_polls_is_not_taken_for_ours(reused_game):
    game = reused_game("Walk")
    game.player.poke("unbind Move")
    pressing = once_sent(game, lambda: (time.sleep(1), game.player.poke("person-holds W")))
    expect = {"value": "Hero.Hero.polledFrames", "increases": True}
    verdict = game.verify({"key": "Q", "control": "idle", "expect": expect, "timeout": PATIENCE})
    pressing.join()
    assert verdict.status == "observed"
    assert "from a person" in verdict.message


def test_a_number_that_the_restore_forgets_gives_no_paired_evidence(reused_game):
    game = reused_game("Walk")
    expect = {"value": "Time.time", "above": 1e6}
    verdict = game.verify({"move": {"at": [5, 5]}, "expect": expect, "control_for": 3})
    assert (verdict.status, verdict.sent) == ("inconclusive", False)
    assert "did not bring Time.time back" in verdict.message
