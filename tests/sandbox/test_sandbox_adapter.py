"""The sandbox as an adapter: its time, saves, receipts, ledger and settings."""

import subprocess
import sys

import pytest
from pydantic import validate_call
from sandbox.playing import aimed, controls, do, frame, logs, pixels, texts, value

from playproof.agent_tools.adapters import PlayproofError, Request
from playproof.agent_tools.adapters.sandbox import Sandbox


class TestTimeAndSaves:
    def test_only_waits_and_inputs_take_frames(self):
        game = Sandbox()
        assert frame(game) == frame(game) == 0
        game.wait(0.001)
        game.wait(1)
        do(game, click="Shop")
        assert (frame(game), game.observe(Request()).time) == (63, 1.05)

    def test_a_frozen_game_moves_only_by_steps(self):
        game = Sandbox()
        game.freeze(True)
        game.wait(1)
        game.step_frames(3)
        game.wait(1)
        assert frame(game) == 3

    @pytest.mark.parametrize(("scale", "gold"), [(0, 100), (0.5, 105), (20, 300)])
    def test_the_time_scale_drives_timers_but_not_observed_time(self, scale, gold):
        game = Sandbox(faults=["passive_income"])
        game.set_time_scale(scale)
        game.wait(1)
        assert (value(game, "player.gold"), game.observe(Request()).time) == (gold, 1)

    def test_an_exact_restore_replays_clock_timers_and_randomness(self):
        game = Sandbox(faults=["passive_income", "blinking", {"popup": {"every": 1}}])
        token = game.save()

        def play():
            game.restore(token)
            game.wait(6)
            return frame(game), pixels(game), game.world.ledger.changes(), game.world.state.timers[-1].due

        assert play() == play()

    def test_logs_and_receipts_outlive_a_restore(self):
        game = Sandbox(scene="Shop")
        token = game.save()
        do(game, "buy", click="Buy")
        game.restore(token)
        assert value(game, "player.gold") == 100
        assert (logs(game)[-1], game.receipt("buy").outcome) == ("Bought Sword", "delivered")

    def test_a_discarded_save_is_unknown(self):
        game = Sandbox()
        token = game.save()
        game.discard(token)
        with pytest.raises(PlayproofError, match="No saved state"):
            game.restore(token)

    def test_a_restore_switches_no_fault_on_or_off(self):
        game = Sandbox(faults=["passive_income"])
        token = game.save()
        game.heal()
        game.inject("blinking")
        game.restore(token)
        game.wait(0.3)
        assert ("Ready" in texts(game), value(game, "player.gold")) == (True, 100)


class TestReceipts:
    def test_a_control_that_left_the_screen_is_refused(self):
        game = Sandbox()
        stale = aimed(game, click="Settings")
        do(game, click="Shop")
        assert game.send(stale).detail == "'Settings' is no longer on screen."

    def test_a_control_that_moved_is_found_again(self):
        game = Sandbox(scene="Shop")
        stale = aimed(game, click="Potion")
        do(game, scroll=1)
        assert game.send(stale).hit == value(game, "shop.selected") == "Potion"

    def test_a_popup_between_press_and_release_makes_a_miss(self):
        game = Sandbox(faults=[{"popup": {"after": 0.01}}])
        receipt = do(game, click="Shop")
        assert (receipt.outcome, receipt.hit, value(game, "scene")) == ("missed", "Daily Reward", "Menu")

    def test_an_id_sent_twice_arrives_twice_and_is_never_called_dropped(self):
        game = Sandbox(scene="Shop")
        assert game.receipt("buy").outcome == "dropped"
        do(game, "buy", click="Buy")
        do(game, "buy", click="Buy")
        game.inject("dropped_input")
        do(game, "buy", click="Buy")
        assert [entry.input_id for entry in game.world.ledger.deliveries("click")] == ["buy", "buy"]
        assert game.receipt("buy").outcome == "delivered"

    def test_without_receipts_only_commands_and_refusals_answer(self):
        game = Sandbox(receipts=False)
        assert do(game, "click", click="Shop") is None
        assert game.receipt("click").outcome == "unknown"
        assert do(game, command={"name": "give_gold", "args": {"amount": 5}}).result == 105
        assert do(game, set={"text": "Buy", "to": 1}).outcome == "refused"

    @pytest.mark.parametrize(
        ("step", "reason"),
        [
            ({"set": {"text": "Volume", "to": 2}}, "a number from 0 to 1"),
            ({"set": {"text": "Volume", "to": True}}, "a number from 0 to 1"),
            ({"set": {"text": "Music", "to": "off"}}, "true or false"),
            ({"click": {"at": [1280, 5]}}, "outside the 1280x720 frame"),
            ({"command": "give_gld"}, "Did you mean 'give_gold'?"),
            ({"command": {"name": "give_gold", "args": {"amount": -101}}}, "only 100 gold"),
            ({"command": {"name": "teleport", "args": {"x": 1, "y": 1}}}, "not in the castle"),
            ({"command": {"name": "load_scene", "args": {"name": "Shp"}}}, "Did you mean 'Shop'?"),
            ({"play": True}, "takes no `play` input"),
        ],
    )
    def test_bad_input_is_refused_with_its_reason_and_changes_nothing(self, step, reason):
        game = Sandbox(scene="Settings")
        receipt = do(game, **step)
        assert (receipt.outcome, game.world.ledger.entries) == ("refused", [])
        assert reason in receipt.detail


class TestLedger:
    def test_the_timeline_follows_restores_back_and_forward(self):
        game = Sandbox(scene="Shop")
        ledger, start = game.world.ledger, game.save()
        do(game, "first", click="Buy")
        later = game.save()
        game.restore(start)
        do(game, "second", click="Buy")
        assert [entry.input_id for entry in ledger.deliveries()] == ["second"]
        game.restore(later)
        assert [(c.input_id, c.before, c.after) for c in ledger.changes("player.gold")] == [
            ("first", 100, 50)
        ]
        kinds = [entry.kind for entry in ledger.entries if entry.kind != "change"]
        assert kinds == ["delivery", "restore", "delivery", "restore"]

    def test_two_causes_of_one_movement_get_one_entry_each(self):
        game = Sandbox(scene="Castle", faults=["drift"])
        do(game, key={"name": "W", "hold": 59 / 60})
        shares = [(change.cause, change.amount) for change in game.world.ledger.changes()]
        assert shares == [("input", 2.95), ("drift", 0.6)]

    def test_a_restore_takes_back_the_rest_of_a_continuous_change(self):
        game = Sandbox(faults=["passive_income"])
        game.wait(1)
        token = game.save()
        game.wait(1)
        game.restore(token)
        assert [change.after for change in game.world.ledger.changes()] == [110]


class TestSettings:
    @pytest.mark.parametrize(
        ("settings", "message"),
        [
            ({"faults": ["ded_button"]}, "Did you mean 'dead_button'?"),
            ({"faults": [{"timer": {"aftr": 1}}]}, "Did you mean 'after'?"),
            ({"faults": [{"dead_button": "Buyy"}]}, "Did you mean 'Buy'?"),
            ({"faults": [{"disabled": "W"}]}, "no control is called 'W'"),
            ({"faults": [{"blinking": {"period": 0}}]}, "period: Input should be greater than 0"),
            ({"faults": [{"drift": None, "popup": None}]}, "A fault is a name or"),
            ({"faults": "drift"}, "`faults` is a list"),
            ({"scene": "Castel"}, "Did you mean 'Castle'?"),
        ],
    )
    def test_a_bad_setting_names_the_fix(self, settings, message):
        with pytest.raises(PlayproofError) as error:
            Sandbox(**settings)
        assert message in str(error.value)

    def test_pydantic_can_validate_settings_given_as_text(self):
        game = Sandbox.__new__(Sandbox)
        validate_call(Sandbox.__init__)(game, seed="3", ui_list="false", faults=["drift", {"timer": None}])
        assert (game.describe()["seed"], controls(game)) == (3, None)

    def test_every_described_value_reads_and_a_typo_names_the_nearest(self):
        game = Sandbox()
        paths = game.describe()["values"]
        seen = game.observe(Request(values=(*paths, "player.glod")))
        assert list(seen.values) == paths
        assert "Did you mean 'player.gold'?" in seen.unreadable["player.glod"]

    def test_importing_it_loads_no_vision_library(self):
        code = (
            "import sys, playproof.agent_tools.adapters.sandbox; print({'cv2', 'numpy'} & set(sys.modules))"
        )
        assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
