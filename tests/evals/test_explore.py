"""The explorer, on games of menus that run on virtual time."""

import json
from itertools import count

import pytest

from playproof.agent_tools import connect
from playproof.agent_tools.adapters import Control
from playproof.agent_tools.util.deadlines import Deadline
from playproof.cli import main
from playproof.evals import load_scenarios, run_scenarios
from playproof.evals.explore import Exploration, explore
from playproof.evals.explore.player import Player
from playproof.evals.explore.screens import Map
from playproof.evals.explore.views import view_of_list
from playproof.evals.explore.words import is_raw_key, why_left_alone
from support.menus import Menus, button, label

TOWN = "support.menus:Town"
PLANTED = {
    ("exception", "Heat", "Lab"),
    ("crash", "Explode", "Lab"),
    ("hang", "Ponder", "Lab"),
    ("dead-control", "Sell", "Shop"),
    ("covered-control", "Sign in", "Account"),
    ("dead-end", None, "Cellar"),
    ("unreadable-text", "armoury.greeting", "Armoury"),
    ("unreadable-text", "Thank you for", "Epilogue"),
}
SCREENS = {"Start", "Mine", "Shop", "Armoury", "Options", "Story", "Epilogue", "Lab", "Cellar", "Island"}


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    Menus.pressed.clear()
    out = tmp_path_factory.mktemp("town")
    return explore(TOWN, out), out, set(Menus.pressed)


def passed(folder, **settings):
    return [result.passed for result in run_scenarios(load_scenarios([folder], None, settings))]


def test_it_reaches_every_screen_once_and_finds_every_bug_and_nothing_else(town):
    found, _, _ = town
    assert {(each.kind, each.control, each.screen) for each in found.findings} == PLANTED
    assert {each.name for each in found.screens} == SCREENS | {"Account", "Really quit?"}
    assert (found.ended, found.ambient_exceptions) == ("finished", ["WebException: no network"])


def test_a_finding_fails_until_it_is_repaired_and_the_suite_passes(town):
    _, out, _ = town
    assert passed(out / "findings") == [False] * len(PLANTED)
    assert passed(out / "findings", repaired=True) == [True] * len(PLANTED)
    assert set(passed(out / "scenarios")) == {True}


def test_a_finding_keeps_only_the_moves_that_it_needs(town):
    [finding] = (each for each in town[0].findings if each.kind == "exception")
    [scenario] = load_scenarios([finding.scenario])
    clicks = [each.step.click.text for each in scenario.steps if each.step.click]
    assert clicks == ["Mine", "Take lamp", "Back", "Lab", "Heat"]


def test_what_may_cost_money_or_leave_the_game_is_not_pressed_and_the_report_says_so(town):
    found, out, pressed = town
    harmful = {"Gem pack $4.99", "Delete account", "Join our Discord"}
    assert not pressed & harmful
    assert {name for each in found.screens for name in each.never_tried} == harmful | {"Multiplayer"}
    assert all(name in (out / "report.html").read_text() for name in harmful)


def test_the_map_gives_the_way_to_a_screen(town):
    tool = Exploration.load(town[1]).as_tool()
    with connect(TOWN) as game:
        for step in tool.invoke({"screen": "island"})["steps"]:
            assert game.verify(step).status in ("verified", "observed")
        assert "Island" in [each.text for each in game.controls()]
    assert "Island" in tool.invoke({"screen": "Iceland"})["screens"]


def test_an_ordinary_game_has_no_findings_even_if_it_tells_nothing_from_inside(tmp_path):
    found = explore(TOWN, tmp_path, seed=1, settings={"repaired": True, "inside": False})
    assert (found.findings, found.ended) == ([], "finished")
    assert {each.name for each in found.screens} >= SCREENS


class Reluctant(Menus):
    def on_start(self):
        return [button("Credits", self.go("Credits"))]

    def on_credits(self):
        return []

    def key_escape(self):
        if self.toast:
            self.screen = "Start"
        self.show("Press again to leave.")


def test_a_screen_that_answers_escape_is_no_dead_end(tmp_path):
    assert explore(f"{__name__}:Reluctant", tmp_path).findings == []


class Thrower(Menus):
    def on_start(self):
        return [button("Sort", lambda: self.throw("No items"))]


def test_from_outside_a_control_that_throws_is_not_also_dead(tmp_path):
    found = explore(f"{__name__}:Thrower", tmp_path, settings={"inside": False})
    assert [each.kind for each in found.findings] == ["exception"]


class Empty(Menus):
    def on_start(self):
        return []


def test_a_game_with_no_control_is_not_reported_as_clean(tmp_path):
    assert main(["explore", f"{__name__}:Empty", "--out", str(tmp_path)]) == 2


class Kiosk(Menus):
    def on_start(self):
        return [
            button("<b>Dead</b> & gone", None),
            button("Wipe", None),
            button("Hello", lambda: self.show("Hi")),
        ]


KIOSK = f"{__name__}:Kiosk"


def test_the_command_prints_json_and_a_second_run_replaces_only_its_own_files(tmp_path, capsys):
    command = ["explore", KIOSK, "--out", str(tmp_path), "--json"]
    assert main(command) == 1
    findings = json.loads(capsys.readouterr().out)["findings"]
    assert [each["kind"] for each in findings] == ["dead-control"] * 2
    assert "<b>" not in (tmp_path / "report.html").read_text()
    edited = sorted((tmp_path / "findings").iterdir())[0]
    edited.write_text("mine")
    assert main([*command, "--avoid", "wipe", "*dead*"]) == 0
    assert list((tmp_path / "findings").iterdir()) == [edited]


def test_a_scenario_that_the_time_cuts_short_is_kept_as_far_as_it_passed(tmp_path, monkeypatch):
    cross, crossed = Player.cross, count()

    def until_the_third(player, edge, *, checks, **options):
        if checks and next(crossed) == 3:
            player.deadline = Deadline(0)
        return cross(player, edge, checks=checks, **options)

    monkeypatch.setattr(Player, "cross", until_the_third)
    found = explore("support.menus:Tree", tmp_path, settings={"size": 4})
    assert (found.ended, passed(tmp_path / "scenarios")) == ("out-of-time", [True])


def test_ctrl_c_keeps_what_was_found(tmp_path):
    def interrupt(line):
        if line.startswith("Found"):
            raise KeyboardInterrupt

    explore(KIOSK, tmp_path, progress=interrupt)
    kept = Exploration.load(tmp_path)
    assert (kept.ended, len(kept.findings), passed(tmp_path / "findings")) == ("stopped", 1, [False])


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["unity"], "--use-my-saves"),
        (["support.toy:Toy"], "--use-my-saves"),
        (["inject:Game", "--set", 'env={"PLAYPROOF_SAVES": ""}'], "--use-my-saves"),
        (["sandbox", "--minutes", "0"], "minutes"),
        (["sandbx"], "sandbox"),
    ],
)
def test_bad_input_and_real_saves_are_refused_before_anything_starts(arguments, named, tmp_path, capsys):
    assert main(["explore", *arguments, "--out", str(tmp_path / "out")]) == 2
    assert named in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_screens_with_the_same_controls_differ_by_their_titles_and_not_by_a_counter():
    def view(title, coins, caption="Back"):
        labels = [Control(text=text, kind="label") for text in (f"Coins: {coins}", title)]
        return view_of_list(None, [*labels, Control(text=caption)], {"click"}, ())

    screens = Map()
    lobby = screens.add([view("Lobby", 0, "Credits")], None, None)
    credits = screens.add([view("Credits", 30)], lobby, None)
    assert screens.recognise(view("Credits", 60), lobby) is credits
    assert screens.recognise(view("Vault", 30), lobby) is None


def test_only_keys_are_taken_for_keys():
    keys = ["menu.start", "SHOP_TITLE", "ui.options.musicVolume", "#PLAY_NOW", "level_one_intro"]
    others = [
        "v1.2.3",
        "example.com",
        "save_01.dat",
        "DARK_LORD",
        "xX_Slayer_Xx",
        "PLAYER_1",
        "U.S.A",
        "Loading...",
    ]
    assert [text for text in keys + others if is_raw_key(text)] == keys


def test_a_price_beside_a_button_or_in_its_question_protects_it():
    assert why_left_alone("Buy", "", ["4,99 €"], [])
    assert why_left_alone("Yes", "", [], ["Delete your account?"])
    assert not why_left_alone("No", "", [], ["Pay $4.99?"])
    assert not why_left_alone("Buy", "", ["50 gold"], ["Gold: 100"])


class Duel(Menus):
    def __init__(self, *, caption: str = ""):
        super().__init__()
        self.caption, self.hits = caption, 0

    def on_start(self):
        def hit():
            self.hits += 1
            if self.hits == 15:
                self.after(2, self.go("Victory"))

        return [label(self.caption.format(done=self.hits, left=105 - 7 * self.hits)), button("Hit", hit)]

    def on_victory(self):
        return [button("Quit", lambda: self.end(0))]


@pytest.mark.parametrize(
    ("caption", "is_won"),
    [
        ("Wolf HP {left}", True),
        ("Wolf {left}/105", True),
        ("Logs: {done} of 15", True),
        ("Gold: {left}", False),
        ("Hits: {done}", False),
    ],
)
def test_a_button_is_pressed_until_its_count_runs_out_unless_it_is_money(tmp_path, caption, is_won):
    found = explore(f"{__name__}:Duel", tmp_path, settings={"caption": caption})
    assert ("Victory" in [each.name for each in found.screens]) == is_won
    if is_won:
        assert [step.get("click") for step in found.way_to("Victory")] == ["Hit"] * 15
    assert set(passed(tmp_path / "scenarios")) == {True}
