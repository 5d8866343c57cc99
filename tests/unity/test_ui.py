"""uGUI and TextMeshPro, listed and used through the real EventSystem."""

import pytest

from unity.fixtures import open_game

LAST = "Story.Diary.last"
COUNT = "Story.Diary.count"


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    with open_game(tmp_path_factory.mktemp("player")) as game:
        yield game


def load(game, scene):
    game.player.poke(f"load {scene}")
    # One frame to load it, and one to draw it: until then nothing can be hit.
    game.player.poke("frame")
    game.player.poke("frame")


def listed(game):
    return {control.name: control for control in game.controls()}


def read(game, path):
    return game.probe([path]).values[path]


def prove(game, step, expect):
    verdict = game.verify({**step, "expect": expect, "control_for": 1, "timeout": 5})
    # On a loaded machine the effect can outlast the control, which these tests are not about.
    assert verdict.status in ("verified", "observed"), str(verdict)
    return verdict.receipt


def heard(what):
    return {"value": LAST, "equals": what}


def fail(game, step):
    """The message of a step that must fail without the game hearing of it."""
    before = read(game, COUNT)
    verdict = game.verify(step)
    assert verdict.status == "action-failed", str(verdict)
    assert read(game, COUNT) == before
    return verdict.message


def test_a_click_on_a_chinese_caption_is_verified_by_the_scene_change(game):
    load(game, "Menu")
    verdict = game.verify({"click": "开始游戏", "expect": {"scene": "Castle"}, "control_for": 2})
    assert verdict.status == "verified", str(verdict)
    assert verdict.receipt.hit == "Canvas/Start/Text"
    assert verdict.receipt.extra["handled_by"] == "Canvas/Start"


def test_a_button_under_a_transparent_cover_is_refused_and_the_cover_named(game):
    load(game, "Menu")
    game.player.poke("cover")
    verdict = game.verify({"click": "开始游戏", "expect": {"scene": "Castle"}})
    assert (verdict.status, verdict.sent) == ("action-failed", False)
    assert "Overlay/Cover" in verdict.message
    assert game.player.poke("scene") == "Menu"


def test_a_button_without_a_handler_is_not_verified(game):
    load(game, "Shop")
    verdict = game.verify({"click": "Dead", "expect": {"text": "Gold: 50"}, "timeout": 0.5})
    assert verdict.status == "assertion-failed", str(verdict)


@pytest.mark.parametrize(
    "name", ["Corner", "Masked", "Stencilled", "Peeking", "Decorated", "Outer", "Inner", "Trigger"]
)
def test_a_click_finds_the_part_of_a_button_that_can_be_hit(game, name):
    load(game, "Obstacles")
    assert game.verify({"click": {"name": name}}).receipt.outcome == "delivered"
    assert (read(game, LAST), read(game, COUNT)) == (name, 1)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Buried", "covered by 'Canvas/Picture'"),
        ("Greyed", "disabled"),
        ("Untouchable", "Blocks Raycasts"),
        ("Ambushed", "the pointer was over Canvas/Popup"),
    ],
)
def test_a_button_that_a_player_cannot_click_is_not_clicked(game, name, cause):
    load(game, "Obstacles")
    assert cause in fail(game, {"click": {"name": name}})


@pytest.mark.parametrize(
    ("component", "cause"), [("EventSystem", "no EventSystem"), ("StandaloneInputModule", "input module")]
)
def test_a_click_is_refused_when_no_pointer_events_flow(game, component, cause):
    load(game, "Obstacles")
    game.player.poke(f"ui-disable {component}")
    assert cause in fail(game, {"click": "Corner"})


@pytest.mark.parametrize(("can_click", "status"), [(True, "sent-unverified"), (False, "action-failed")])
def test_a_click_needs_the_input_modules_click_action(unity_game, can_click, status):
    game = unity_game("Shop")
    game.player.poke(f"ui-actions {can_click}")
    assert (game.verify({"click": "Buy"}).status, game.player.poke("gold")) == (
        status,
        "50" if can_click else "100",
    )


def test_a_click_is_refused_while_the_cursor_is_locked(game):
    load(game, "Obstacles")
    game.player.poke("ui-lock-cursor Locked")
    try:
        assert "locked the cursor" in fail(game, {"click": "Corner"})
    finally:
        game.player.poke("ui-lock-cursor None")


def test_canvases_in_the_world_are_seen_through_their_camera(game):
    load(game, "Cameras")
    covers = {control.name: control.covered_by for control in game.controls()}
    assert covers == {"Shaded": "Canvas/Hud", "Floating": None, "Ahead": None}
    for name in ("Floating", "Ahead"):
        game.verify({"click": name})
        assert read(game, LAST) == name


def test_a_bare_point_clicks_whatever_is_on_top(game):
    load(game, "Obstacles")
    assert "Canvas/Picture" in fail(game, {"click": {"at": [490, 30]}})
    assert "disabled" in fail(game, {"click": {"at": [180, 150]}})
    prove(game, {"click": {"at": [60, 150]}}, heard("Decorated"))


def test_a_double_click_is_two_clicks_and_a_right_click_none(game):
    load(game, "Obstacles")
    game.verify({"click": {"name": "Decorated", "count": 2}})
    game.verify({"click": {"name": "Decorated", "button": "right"}})
    assert read(game, COUNT) == 2


def test_hovering_lasts_until_the_pointer_moves_on(game):
    load(game, "Obstacles")
    prove(game, {"move": "Hint"}, {"text": "Costs nothing"})
    prove(game, {"move": "Decorated"}, {"no_text": "Costs nothing"})


def test_a_box_is_clipped_to_its_mask(game):
    load(game, "Obstacles")
    assert listed(game)["Masked"].box == (200, 10, 230, 50)


def test_only_what_a_player_can_read_is_listed(game):
    load(game, "Signs")
    assert [(control.kind, control.text) for control in game.controls()] == [
        ("label", "Welcome"),
        ("label", "Gold: 7 <empty>"),
        ("label", "Once"),
        ("button", "Buy"),
        ("label", "5 gold"),
    ]


def test_text_is_listed_unless_it_is_sure_to_be_hidden(game):
    load(game, "Screens")
    seen = "Pane Rounded Frame Gauge Diamond Viewport Porthole Unmasked Alpha Colour Ticker Crowded"
    texts = {control.name: control.text for control in game.controls()}
    assert texts == dict.fromkeys(seen.split(), "seen") | {"Walled": ""}


def test_text_shows_once_the_sprite_over_it_gets_a_hole(game):
    load(game, "Screens")
    assert "Picture" not in listed(game)
    game.player.poke("ui-pierce Picture")
    assert "Picture" in listed(game)


def test_a_cover_reaches_as_far_as_its_raycast_padding(game):
    load(game, "Screens")
    assert listed(game)["Crowded"].covered_by == "Canvas/Greedy"


def test_rows_out_of_view_have_a_path_but_no_text(game):
    load(game, "Rows")
    rows = [control for control in game.controls() if control.name == "Row"]
    assert [row.path for row in rows] == [f"Canvas/List/Viewport/Content/Row[{i}]" for i in range(50)]
    assert [row.text for row in rows if row.text] == [f"Level {i}" for i in range(5)]


def test_a_row_keeps_its_path_when_another_is_destroyed(game):
    load(game, "Rows")
    game.controls()
    game.player.poke("destroy Row")
    paths = {control.text: control.path for control in game.controls()}
    assert "Level 0" not in paths
    assert paths["Level 1"].endswith("Row[1]")


def test_a_row_is_scrolled_into_view_and_clicked(game):
    load(game, "Rows")
    receipt = prove(game, {"click": {"path": "Row[40]"}}, heard("Level 40"))
    assert receipt.extra["scrolled_into_view"]
    prove(game, {"click": {"name": "Row", "nth": 2}}, heard("Level 2"))


def test_a_caption_that_cannot_be_seen_can_still_be_aimed_at(game):
    load(game, "Rows")
    assert prove(game, {"click": "Level 30"}, heard("Level 30")).extra["scrolled_into_view"]
    load(game, "Screens")
    assert (
        "is covered by" in game.verify({"click": listed(game)["Walled"].hidden_text, "timeout": 0.1}).message
    )


def test_a_text_that_the_scroll_alone_would_show_is_not_verified(game):
    load(game, "Rows")
    assert (
        game.verify({"click": {"path": "Row[40]"}, "expect": {"text": "Level 40"}, "control_for": 2}).status
        == "observed"
    )


def test_a_covered_list_is_not_scrolled(game):
    load(game, "Rows")
    game.player.poke("cover")
    assert "Overlay/Cover" in fail(game, {"click": {"path": "Row[40]"}})
    assert read(game, "Content.RectTransform.anchoredPosition.y") == -1000


def test_the_wheel_scrolls_a_list(game):
    load(game, "Rows")
    prove(game, {"scroll": {"down": 10, "over": {"name": "List"}}}, {"text": "Level 14"})
    prove(game, {"scroll": -10}, {"text": "Level 0"})


def test_dragging_a_list_by_a_row_does_not_click_the_row(game):
    load(game, "Rows")
    prove(game, {"drag": {"from": "Level 4", "to": "Level 0"}}, {"text": "Level 6"})
    assert read(game, COUNT) == 0


@pytest.mark.parametrize(
    ("name", "to", "note", "value"),
    [
        ("Music", True, "Music True", True),
        ("Volume", 7, "Volume 7", 7),
        ("Page", 0.25, "Page 1", 0.25),
        ("Difficulty", "Hard", "Difficulty 1", "Hard"),
        ("Language", 1, "Language 1", "中文"),
    ],
)
def test_set_gives_a_control_its_value_and_tells_the_game(game, name, to, note, value):
    load(game, "Form")
    game.verify({"set": {"name": name, "to": to}})
    assert (read(game, LAST), listed(game)[name].value) == (note, value)


@pytest.mark.parametrize(
    ("name", "to", "cause"),
    [
        ("Music", "loud", "true or false"),
        ("Volume", 11, "from 0 to 10"),
        ("Volume", 2.5, "whole number"),
        ("Difficulty", "Insane", "Easy, Hard"),
        ("Serial", "x", "read-only"),
    ],
)
def test_set_refuses_what_a_player_could_not_enter(game, name, to, cause):
    load(game, "Form")
    assert cause in fail(game, {"set": {"name": name, "to": to}})


@pytest.mark.parametrize("name", ["Name", "Motto"])
def test_typing_appends_and_submits_and_set_replaces(game, name):
    load(game, "Form")
    game.verify({"type": {"text": "勇者", "into": {"name": name}}})
    game.verify({"type": {"text": " Ann", "submit": True}})
    assert (read(game, LAST), read(game, COUNT)) == ("Hello 勇者 Ann", 1)
    game.verify({"type": {"text": "e", "into": {"name": name}}})
    assert listed(game)[name].value == "勇者 Anne"
    game.verify({"set": {"name": name, "to": "Bob"}})
    assert (listed(game)[name].value, listed(game)[name].text) == ("Bob", "Bob")
    game.verify({"set": {"name": name, "to": 1.1, "written": "1.10"}})
    assert listed(game)[name].value == "1.10"


@pytest.mark.parametrize("name", ["Name", "Motto"])
def test_backspace_and_enter_reach_the_field_that_has_the_focus(game, name):
    load(game, "Form")
    game.verify({"type": {"text": "Anne", "into": {"name": name}}})
    game.verify({"sequence": [{"key": "Backspace"}, {"key": "Enter"}]})
    assert read(game, LAST) == "Hello Ann"


@pytest.mark.parametrize("name", ["Age", "Year"])
def test_a_field_validates_and_limits_what_is_set(game, name):
    load(game, "Form")
    verdict = game.verify({"set": {"name": name, "to": "1x2345"}})
    assert listed(game)[name].value == "123"
    assert "took 3 of 6" in verdict.receipt.detail


@pytest.mark.parametrize("name", ["Password", "Passphrase"])
def test_a_password_is_listed_as_stars(game, name):
    load(game, "Form")
    game.verify({"type": {"text": "hunter2", "into": {"name": name}}})
    assert listed(game)[name].value == "*******"
    assert "hunter2" not in repr(game.controls())


def test_an_item_is_dragged_onto_a_slot(game):
    load(game, "Inventory")
    receipt = prove(
        game, {"drag": {"from": {"name": "Sword"}, "to": {"name": "Hand"}}}, heard("Sword in Hand")
    )
    assert receipt.extra == {"handled_by": "Canvas/Sword", "dropped_on": "Canvas/Hand"}


def test_an_item_that_blocks_its_own_drop_is_named(game):
    load(game, "Inventory")
    message = fail(game, {"drag": {"from": {"name": "Anvil"}, "to": {"name": "Hand"}}})
    assert "got no drop: the pointer was over Canvas/Anvil" in message


def test_one_of_two_thousand_buttons_is_clicked(game):
    load(game, "ButtonCrowd")
    controls = game.controls()
    assert len({control.path for control in controls if not control.covered_by}) == 2000
    game.verify({"click": "Item 1234"})
    assert read(game, LAST) == "Item 1234"
