"""The explorer by OCR, on a drawn game that runs on virtual time."""

from dataclasses import replace

import pytest

from playproof.agent_tools.adapters import Adapter, Capabilities, Control, Observation
from playproof.agent_tools.vision import Line
from playproof.evals import load_scenarios, run_scenarios
from playproof.evals.explore import explore
from playproof.evals.explore.screens import Map
from playproof.evals.explore.views import perhaps_misread, view_of_pixels
from support.screens import screen

SIZE, ROW = (320, 240), 40
MENUS = {
    "Start": ["Extras", "Help"],
    "Extras": ["Nothing here yet", "Check online", "Back"],
    "Help": ["Use the arrows", "Back"],
}
ITEMS = {"Extras", "Help", "Check online", "Back"}


class Drawn(Adapter):
    """Hovering selects an item, and a click anywhere runs the selected one. A balloon drifts by."""

    own_game = True
    capabilities = Capabilities(inputs={"click", "move"}, capture=True)
    ran = []  # noqa: RUF012 (of all games, for a test to read)

    def __init__(self):
        self.now, self.menu, self.selected = 0.0, "Start", None

    def wait(self, seconds):
        self.now += seconds

    def observe(self, request):
        lines = [(text, 160, ROW * (at + 0.5)) for at, text in enumerate(MENUS[self.menu])]
        balloon = "Balloon", 50 + int(self.now) * 70 % 210, 180
        image = screen(*lines, balloon, size=SIZE, font_size=20) if request.image else None
        return Observation(time=self.now, size=SIZE, image=image)

    def send(self, input):
        lines, row = MENUS[self.menu], int(input.aims[0].point[1] // ROW)
        self.selected = next((each for each in lines[row : row + 1] if each in ITEMS), self.selected)
        if input.action.kind == "click":
            self.ran.append(item := self.selected or next(each for each in lines if each in ITEMS))
            self.menu, self.selected = {"Back": "Start", "Check online": self.menu}.get(item, item), None


def test_it_maps_menus_and_no_click_on_a_label_runs_what_is_left_alone(tmp_path):
    Drawn.ran.clear()
    found = explore(f"{__name__}:Drawn", tmp_path, minutes=3)
    assert ({each.name for each in found.screens}, found.findings) == (set(MENUS), [])
    assert not any("Balloon" in each.controls for each in found.screens)
    assert {result.passed for result in run_scenarios(load_scenarios(found.scenarios))} == {True}
    assert set(Drawn.ran) == ITEMS - {"Check online"}


class Canvas(Drawn):
    """A page with nothing but the game. Its help is on another site, and has no way back."""

    capabilities = Capabilities(inputs={"click", "move"}, capture=True, ui=True, canvas=True)

    def observe(self, request):
        return replace(super().observe(request), controls=[Control(kind="canvas", box=(0, 0, *SIZE))])

    def describe(self):
        return {"url": "https://help.invalid/" if self.menu == "Help" else "https://game.invalid/"}


def test_a_canvas_is_explored_by_pixels_but_not_the_site_that_it_opens(tmp_path):
    found = explore(f"{__name__}:Canvas", tmp_path, minutes=3)
    assert ({each.name for each in found.screens}, found.findings) == ({"Start", "Extras"}, [])


def column(texts, top=0):
    lines = [
        Line(text, (0, top + 20 * at, 9 * len(text), top + 20 * at + 16), 1) for at, text in enumerate(texts)
    ]
    return view_of_pixels(None, lines, ())


def test_a_menu_that_has_scrolled_is_the_same_screen_and_one_with_a_dialog_is_not():
    items = [
        "Sound",
        "Music",
        "Speed",
        "Hints",
        "Profile",
        "Keys",
        "Joystick",
        "Cheats",
        "Subtitles",
        "Blood",
    ]
    screens = Map()
    options = screens.add([column(items[:7])], None, None)
    assert screens.recognise(column(items[2:]), options) is options
    assert screens.recognise(column([*items[:7], "Really reset", "Yes", "Never"]), options) is None


@pytest.mark.parametrize(
    ("texts", "tried"),
    [
        (["English", "Deutsch", "Suomi", "Español", "Back"], ["Back"]),
        (["Fullscreen", "Music", "(Parent directory)"], ["Music"]),
    ],
)
def test_what_changes_the_lettering_or_leads_to_other_folders_is_left_alone(texts, tried):
    assert [move.name for move in column(texts).moves.values()] == tried


def test_a_line_with_the_same_outline_on_both_screens_is_no_sign_of_either():
    assert perhaps_misread(column(["Tux", "Start Game"]), column(["Tir", "Back"])) == ["Tux"]


def test_a_screen_is_known_by_a_plain_line_and_not_by_its_logo():
    lines = [
        Line("Super", (0, 0, 200, 70), 1),
        *(Line(it, (0, y, 90, y + 16), 1) for it, y in (("B∂ck", 80), ("Options", 100))),
    ]
    assert Map().add([view_of_pixels(None, lines, ())], None, None).check == {"text": "Options"}


def test_a_price_that_is_hardly_legible_still_protects_its_screen():
    assert view_of_pixels(None, [Line("Buy now $4.99", (0, 0, 90, 16), 0.6)], ()).left_alone
