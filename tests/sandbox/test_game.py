"""The sandbox's game: its menus, its shop and its castle."""

import pytest
from sandbox.playing import do, find, logs, pixels, texts, value

from playproof.agent_tools.adapters.sandbox import Sandbox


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
