"""The sandbox through the adapter interface alone: its game, its faults, its ledger and its pixels."""

import subprocess
import sys

import pytest
from pydantic import validate_call

from playproof.agent_tools.adapters import Aim, Input, PlayproofError, Request
from playproof.agent_tools.adapters.sandbox import Sandbox
from playproof.graphs.actions import AnyAction
from playproof.graphs.geometry import center
from playproof.graphs.labels import match_kind


def controls(game):
    return game.observe(Request(ui=True)).controls


def find(game, label, nth=0):
    return [control for control in controls(game) if label in (control.text, control.name)][nth]


def texts(game):
    return [control.text for control in controls(game) if control.text]


def value(game, path):
    return game.observe(Request(values=(path,))).values[path]


def frame(game):
    return game.observe(Request()).frame


def logs(game):
    return [entry.message for entry in game.observe(Request(logs_after=0)).logs]


def pixels(game):
    return game.observe(Request(image=True)).image.tobytes()


def aimed(game, input_id="input", **step):
    def aim(target):
        if target.at:
            return Aim("point", target.at)
        control = find(game, target.text or target.name, target.nth or 0)
        return Aim("ui", center(control.box), control)

    action = AnyAction.model_validate(step).action
    return Input(input_id, action, tuple(map(aim, action.targets)))


def do(game, input_id="input", **step):
    return game.send(aimed(game, input_id, **step))


def spot(game, label):
    return {"at": center(find(game, label).box)}


def causes(game, what):
    return [change.cause for change in game.world.ledger.changes(what)]


class TestMenusAndShop:
    @pytest.mark.parametrize(
        ("button", "scene"), [("Start Game", "Castle"), ("Shop", "Shop"), ("Settings", "Settings")]
    )
    def test_a_menu_button_opens_its_scene_and_escape_returns(self, button, scene):
        game = Sandbox()
        receipt = do(game, click=button)
        assert (receipt.outcome, receipt.hit, value(game, "scene")) == ("delivered", button, scene)
        do(game, key="Escape")
        assert value(game, "scene") == "Menu"

    def test_buying_goes_on_while_gold_lasts(self):
        game = Sandbox(scene="Shop")
        do(game, click={"text": "Buy", "count": 2})
        assert {"Gold: 0", "Purchased"} <= set(texts(game))
        assert logs(game)[-1] == "Bought Sword"
        do(game, click="Buy")
        assert "Not enough gold" in texts(game)
        assert value(game, "player.inventory") == ["Sword", "Sword"]

    def test_a_toast_lasts_a_second_and_a_half(self):
        game = Sandbox(scene="Shop")
        do(game, click="Buy")
        game.wait(1.48)
        assert "Purchased" in texts(game)
        game.wait(0.01)
        assert "Purchased" not in texts(game)

    def test_scrolling_reaches_more_items(self):
        game = Sandbox(scene="Shop")
        assert "Amulet" not in texts(game)
        do(game, scroll=9)
        do(game, click="Amulet")
        do(game, click="Buy")
        assert (value(game, "player.inventory"), value(game, "player.gold")) == (["Amulet"], 20)

    def test_each_details_button_shows_its_own_text(self):
        game = Sandbox(scene="Shop")
        shown = set()
        for nth in range(4):
            do(game, click={"text": "Details", "nth": nth})
            shown.add(find(game, "Description").text)
        assert len(shown) == 4

    def test_only_the_left_button_released_on_a_control_uses_it(self):
        game = Sandbox()
        do(game, click={"text": "Shop", "button": "right"})
        do(game, drag={"from": "Shop", "to": "Settings"})
        assert value(game, "scene") == "Menu"

    @pytest.mark.parametrize(
        ("step", "path", "expected"),
        [
            ({"click": "Music"}, "settings.music", False),
            ({"set": {"text": "Music", "to": False}}, "settings.music", False),
            ({"click": {"at": [770, 348]}}, "settings.volume", 0.75),
            ({"drag": {"from": "Volume", "to": {"at": [1200, 348]}}}, "settings.volume", 1),
            ({"set": {"text": "Volume", "to": 0.2}}, "settings.volume", 0.2),
            ({"set": {"text": "Hero name", "to": "Ada"}}, "player.name", "Ada"),
            ({"type": {"text": "Ada", "into": "Hero name"}}, "player.name", "Ada"),
            ({"type": "unfocused"}, "player.name", ""),
        ],
    )
    def test_settings_take_clicks_drags_and_values(self, step, path, expected):
        game = Sandbox(scene="Settings")
        do(game, **step)
        assert value(game, path) == expected

    def test_the_name_field_takes_keys(self):
        game = Sandbox(scene="Settings")
        do(game, click="Hero name")
        for key in ("Shift+A", "l", "x", "Backspace", "Enter"):
            do(game, key=key)
        assert logs(game)[-1] == "Name set to Al"


class TestCastle:
    @pytest.mark.parametrize(
        ("step", "path", "expected"),
        [
            ({"key": {"name": "W", "hold": 4}}, "player.y", 12),
            ({"key": {"name": "S", "hold": 4}}, "player.y", -1),
            ({"key": {"name": "Right", "hold": 1}}, "player.x", 3),
            ({"gamepad": {"left_stick": [-0.5, 0], "hold": 1}}, "player.x", -1.5),
            ({"gamepad": {"right_stick": [1, 0], "hold": 0.5}}, "player.yaw", 60),
            ({"look": {"by": [-100, 0], "seconds": 0.3}}, "player.yaw", -20),
            ({"key": "Space"}, "player.jumps", 1),
            ({"gamepad": "south"}, "player.jumps", 1),
            ({"sequence": [{"look": [450, 0]}, {"key": {"name": "W", "hold": 1}}]}, "player.x", 3),
        ],
    )
    def test_an_input_moves_the_player_and_leaves_nothing_held(self, step, path, expected):
        game = Sandbox(scene="Castle")
        do(game, **step)
        game.wait(1)
        assert value(game, path) == expected

    def test_the_key_opens_the_door_to_the_results(self):
        game = Sandbox(scene="Castle")
        do(game, key={"name": "W", "hold": 5})
        do(game, key="E")
        assert "The door is locked" in texts(game)
        for key, seconds in (("S", 2.2), ("D", 2), ("A", 2), ("W", 3), ("E", 0), ("W", 0.1)):
            do(game, key={"name": key, "hold": seconds})
        assert value(game, "scene") == "Results"
        assert value(game, "score") >= 100

    def test_the_seed_places_the_coins(self):
        first, again, other = (pixels(Sandbox(scene="Castle", seed=seed)) for seed in (1, 1, 2))
        assert first == again != other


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


class TestFaults:
    def test_a_dead_button_takes_the_click_while_a_timer_does_its_job(self):
        game = Sandbox(faults=[{"dead_button": {"control": "Shop"}}, "timer"])
        assert (do(game, click="Shop").outcome, value(game, "scene")) == ("delivered", "Menu")
        game.wait(0.3)
        assert (value(game, "scene"), causes(game, "scene")) == ("Shop", ["timer"])

    def test_a_dead_key_leaves_only_the_drift(self):
        game = Sandbox(faults=[{"dead_button": "W"}, "drift"])
        do(game, click="Start Game")
        do(game, key={"name": "W", "hold": 6})
        assert (value(game, "player.y"), causes(game, "player.y")) == (3, ["drift"])

    def test_an_invisible_cover_changes_no_pixel_but_takes_the_click(self):
        game = Sandbox(faults=[{"invisible_cover": "Shop"}])
        assert pixels(game) == pixels(Sandbox())
        assert do(game, click="Shop").detail == "'Shop' is covered by 'Invisible Cover'."
        assert (do(game, click=spot(game, "Shop")).hit, value(game, "scene")) == ("Invisible Cover", "Menu")

    def test_a_disabled_button_is_grey_and_does_nothing(self):
        game = Sandbox(faults=[{"disabled": "Shop"}])
        assert pixels(game) != pixels(Sandbox())
        assert do(game, click="Shop").detail == "'Shop' is disabled."
        do(game, click=spot(game, "Shop"))
        assert value(game, "scene") == "Menu"

    def test_a_silent_pause_stops_frames_and_input_but_claims_to_play(self):
        game = Sandbox(faults=["silent_pause"])
        assert game.repair() == []
        game.wait(1)
        assert do(game, click="Shop").outcome == "dropped"
        assert (frame(game), game.observe(Request()).state) == (0, "playing")

    def test_a_repairable_pause_is_a_trap(self):
        game = Sandbox(faults=[{"silent_pause": {"repairable": True}}])
        (trap,) = game.traps()
        assert (game.repair(), game.repair(), game.traps()) == ([trap], [], [])
        game.wait(1)
        assert game.undo_repairs() == [trap]
        game.wait(1)
        assert frame(game) == 60

    def test_dropped_inputs_skip_moves_and_are_not_rewound(self):
        game = Sandbox(faults=[{"dropped_input": {"times": 2}}])
        token = game.save()
        outcomes = [do(game, move="Shop").outcome]
        for _ in range(3):
            game.restore(token)
            outcomes.append(do(game, click="Shop").outcome)
        assert outcomes == ["delivered", "dropped", "dropped", "delivered"]

    def test_one_key_can_be_dropped(self):
        game = Sandbox(scene="Castle", faults=[{"dropped_input": {"control": "Space"}}])
        assert [do(game, key=key).outcome for key in ("W", "Space")] == ["delivered", "dropped"]

    def test_a_late_effect_is_still_caused_by_its_input(self):
        game = Sandbox(faults=["late_effect"])
        do(game, "late", click="Shop")
        game.wait(0.98)
        assert value(game, "scene") == "Menu"
        game.wait(0.01)
        assert [(c.cause, c.input_id) for c in game.world.ledger.changes("scene")] == [("input", "late")]

    def test_a_lost_reply_raises_after_delivery(self):
        game = Sandbox(scene="Shop", faults=["lost_reply"])
        with pytest.raises(ConnectionError):
            do(game, "buy", click="Buy")
        assert (game.receipt("buy").outcome, value(game, "player.gold")) == ("delivered", 50)
        assert do(game, click="Buy").outcome == "delivered"

    def test_a_label_blinks_off_first(self):
        game = Sandbox(faults=["blinking"])
        seen = []
        for _ in range(4):
            seen.append("Ready" in texts(game))
            game.wait(0.3)
        assert seen == [False, True, False, True]

    def test_any_key_starts_the_game(self):
        game = Sandbox(faults=["any_key"])
        assert "Press any key" in texts(game)
        do(game, key="F9")
        assert value(game, "scene") == "Castle"

    def test_a_wrong_handler_runs_in_place_of_the_right_one(self):
        game = Sandbox(faults=["wrong_handler"])
        assert (do(game, click="Shop").hit, value(game, "scene")) == ("Shop", "Settings")

    @pytest.mark.parametrize(("after_effect", "gold"), [(False, 100), (True, 50)])
    def test_an_exception_is_logged_with_its_stack(self, after_effect, gold):
        game = Sandbox(scene="Shop", faults=[{"exception": {"control": "Buy", "after_effect": after_effect}}])
        do(game, click="Buy")
        entry = game.observe(Request(logs_after=0)).logs[-1]
        assert (entry.level, "OnBuy" in entry.stack, value(game, "player.gold")) == ("exception", True, gold)

    def test_a_fading_toast_is_soon_gone(self):
        game = Sandbox(scene="Shop", faults=["fading_toast"])
        do(game, click="Buy")
        assert "Purchased" in texts(game)
        game.wait(0.05)
        assert "Purchased" not in texts(game)

    @pytest.mark.parametrize(("delay", "gold"), [(0.3, 125), (0.4, 100)])
    def test_a_prompt_pays_until_it_expires(self, delay, gold):
        game = Sandbox(faults=["expiring_prompt"])
        claim = aimed(game, click="Claim")
        game.wait(delay)
        game.send(claim)
        assert value(game, "player.gold") == gold

    def test_a_slow_load_runs_frames_and_credits_the_click(self):
        game = Sandbox(faults=["slow_load"])
        do(game, click="Start Game")
        game.wait(7.9)
        assert value(game, "scene") == "Loading"
        game.wait(0.1)
        assert (value(game, "scene"), causes(game, "scene")) == ("Castle", ["input", "input"])

    def test_a_popup_covers_everything_until_dismissed(self):
        game = Sandbox(scene="Castle", faults=[{"popup": {"after": 1}}])
        game.wait(1)
        assert find(game, "Score").covered_by == do(game, key="Space").hit == "Daily Reward"
        do(game, click="Dismiss")
        game.wait(60)
        do(game, key="Space")
        assert value(game, "player.jumps") == 1

    def test_random_popups_follow_the_seed(self):
        def first_popup(seed):
            game = Sandbox(seed=seed, faults=["popup"])
            game.wait(60)
            return game.world.ledger.changes("text:Daily Reward")[0].frame

        assert first_popup(1) == first_popup(1) != first_popup(2)

    def test_a_freeze_holds_back_the_effect_of_a_delivered_input(self):
        game = Sandbox(faults=[{"freeze": {"seconds": 2}}])
        assert do(game, click="Shop").outcome == "delivered"
        game.wait(2)
        assert (frame(game), value(game, "scene")) == (0, "Menu")
        game.wait(0.1)
        assert (frame(game), value(game, "scene")) == (6, "Shop")

    def test_an_endless_freeze_outlasts_a_restore_but_not_healing(self):
        game = Sandbox(faults=[{"freeze": {"after_input": 0.1}}])
        token = game.save()
        do(game, click="Shop")
        game.wait(9)
        assert frame(game) == 6
        game.restore(token)
        game.wait(9)
        game.heal()
        game.wait(1)
        assert frame(game) == 60

    def test_an_inexact_restore_leaves_clock_and_timers_running(self):
        game = Sandbox(faults=["inexact_restore", "timer"])
        token = game.save()
        game.wait(1)
        game.restore(token)
        game.wait(1)
        assert (game.capabilities.restore, frame(game), value(game, "scene")) == ("inexact", 120, "Menu")

    def test_an_injected_timer_counts_from_then(self):
        game = Sandbox()
        game.wait(5)
        game.inject("timer")
        game.wait(1)
        assert game.world.ledger.changes("scene")[0].time == 5.3

    def test_healing_ends_every_fault(self):
        game = Sandbox(faults=["dead_button", "disabled", "passive_income", "dropped_input", "silent_pause"])
        game.heal()
        do(game, click="Shop")
        game.wait(1)
        assert "Gold: 100" in texts(game)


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


@pytest.fixture(scope="module")
def ocr():
    from rapidocr import RapidOCR

    return RapidOCR()


class TestPixels:
    def test_an_idle_menu_is_byte_identical_whatever_was_done_to_an_earlier_frame(self):
        game = Sandbox()
        before = pixels(game)
        game.observe(Request(image=True)).image.paste("red", (0, 0, 50, 50))
        game.wait(1)
        assert pixels(game) == before

    def test_the_cursor_follows_the_pointer_and_leaves_earlier_frames_alone(self):
        game = Sandbox()
        earlier = game.observe(Request(image=True)).image
        before = earlier.tobytes()
        do(game, move={"at": [600, 400]})
        assert pixels(game) != before == earlier.tobytes()

    @pytest.mark.parametrize(
        ("settings", "steps"),
        [
            ({"faults": ["any_key", "expiring_prompt"]}, [{"click": {"name": "Hint"}}]),
            ({"scene": "Settings"}, [{"type": {"text": "Ada", "into": "Hero name"}}]),
            ({"scene": "Shop"}, [{"click": "Details"}, {"click": "Buy"}]),
            ({"scene": "Shop"}, [{"scroll": 2}, {"click": {"text": "Details", "nth": 3}}, {"click": "Buy"}]),
            (
                {"scene": "Castle", "faults": [{"blinking": {"period": 0.2}}]},
                [{"key": {"name": "W", "hold": 0.1}}],
            ),
            ({"scene": "Results"}, []),
            ({"faults": ["slow_load"]}, [{"click": "Start Game"}]),
            ({"faults": [{"popup": {"after": 0}}]}, []),
        ],
    )
    def test_plain_ocr_reads_every_label(self, ocr, settings, steps):
        game = Sandbox(**settings)
        for step in steps:
            do(game, **step)
        do(game, move={"at": [1270, 710]})  # The cursor hides what it rests on.
        seen = game.observe(Request(ui=True, image=True))
        read = ocr(seen.image).txts
        labels = [control.text for control in seen.controls if control.text and not control.covered_by]
        unread = [label for label in labels if not any(match_kind(label, line) == "exact" for line in read)]
        assert labels
        assert unread == []
