"""From a person's inputs, and the looks between them, to steps. The clock here is the test's own."""

from dataclasses import replace
from io import BytesIO

import pytest
from PIL import Image

from playproof.agent_tools.adapters import Control, LogEntry, Observation, PersonInput
from playproof.agent_tools.vision import Line
from playproof.evals.recording.effects import Look
from playproof.evals.recording.play import Play
from playproof.evals.recording.transcript import Transcript
from playproof.evals.recording.typed import TypedSecrets
from playproof.graphs.model.holds import held_after
from playproof.graphs.model.steps import Step

BUY = Control(text="Buy", path="Shop/Buy", box=(0, 0, 100, 40))
NEXT = Control(text="Next", path="Shop/Next", box=(0, 0, 100, 40))
FIELD = Control(kind="field", name="Code", path="Shop/Code", box=(0, 50, 100, 90))
CANVAS = Control(kind="canvas", path="canvas", box=(0, 0, 640, 480))
ON_BUY, ON_FIELD = (10, 10), (10, 60)


def label(text, path="Shop/Sign"):
    return Control(kind="label", text=text, path=path, box=(200, 0, 400, 40))


class Person:
    """Each call is followed by a look, a tenth of a second later."""

    def __init__(self, *controls):
        self.now, self.controls, self.scene, self.image, self.lines = 0, controls, "Shop", None, 0
        self.play, self.secrets = Play(self._look()), TypedSecrets([])

    def _look(self, logs=()):
        seen = Observation(size=(640, 480), scene=self.scene, controls=self.controls, logs=logs)
        return Look(replace(seen, image=self.image, last_log=self.lines), self.now)

    def do(self, *inputs, logs=()):
        """An input is "+w" or "-w", which may be paired with a point, or a mapping."""
        told = []
        for each in inputs:
            if not isinstance(each, dict):
                name, point = (each, None) if isinstance(each, str) else each
                each = {"kind": "down" if name[0] == "+" else "up", "name": name[1:], "point": point}
            told.append(PersonInput(time=self.now, **each))
        entries = [LogEntry(self.lines + at, *each) for at, each in enumerate(logs, 1)]
        self.now, self.lines = self.now + 0.1, self.lines + len(logs)
        self.play.note(self._look(entries), told)
        return self

    def sees(self, *controls):
        self.controls = controls
        return self.do()

    def waits(self, seconds):
        for _ in range(round(seconds * 10)):
            self.do()
        return self

    def clicks(self, point):
        return self.do(("+left button", point), ("-left button", point))

    def taps(self, *keys):
        for key in keys:
            self.do(f"+{key}", f"-{key}")
        return self

    def types(self, text, **facts):
        for end in range(1, len(text) + 1):
            self.do({"kind": "edit", "path": FIELD.path, "text": text[:end], "was_empty": end == 1} | facts)
        return self

    def entries(self, read=lambda _: (), has_ended=False):
        self.play.end()
        return Transcript(self.play, self.secrets, read).entries(has_ended=has_ended)

    def steps(self, **options):
        steps = [each.step for each in self.entries(**options) if each.step]
        for step in steps:
            assert not held_after(Step.model_validate(step).action, ())
        return steps


def test_a_counter_is_expected_where_it_comes_to_rest():
    person = Person(BUY, label("Gold: 100")).clicks(ON_BUY).sees(BUY, label("Gold: 73"))
    [step] = person.sees(BUY, label("Gold: 50")).steps()
    assert (step["click"], step["expect"]) == ("Buy", {"text": "Gold: 50"})


def test_what_changes_by_itself_is_not_expected_of_a_dead_button():
    person = Person(BUY, label("Saved", "Toast")).clicks(ON_BUY).waits(1.5)
    for tip in ("Eat well", "Sleep well", "Run fast"):
        person.sees(BUY, label(tip, "Tip")).do(logs=[("info", "Ping")])
    [entry] = person.entries()
    assert (entry.step, entry.notes) == ({"click": "Buy"}, ["UNCHECKED: nothing was seen to change."])


def test_a_slow_effect_gets_the_time_that_it_needs_and_a_loading_scene_is_passed_over():
    person = Person(BUY).clicks(ON_BUY)
    person.scene = "Loading"
    person.waits(3.6).scene = "Castle"
    assert person.do().steps() == [
        {"click": "Buy", "expect": {"scene": "Castle"}, "control_for": 6, "timeout": 8}
    ]


def test_a_step_waits_for_a_control_that_was_slow_to_come_and_a_key_for_as_long_as_the_person_did():
    person = Person(label("Loading")).waits(7.8).sees(BUY).clicks(ON_BUY).waits(1.9).taps("e").do()
    assert person.steps() == [{"click": "Buy", "timeout": 12}, {"wait": 2}, {"key": "E"}]


def test_inputs_with_no_look_between_them_get_no_expectation_and_no_stale_label():
    person = Person(BUY).taps("escape")
    person.controls = (NEXT,)
    assert person.clicks(ON_BUY).sees(label("Done")).steps() == [
        {"key": "Escape"},
        {"click": {"at": [10, 10]}},
    ]


def test_twins_are_told_apart_and_a_disabled_control_is_left_out():
    twin = replace(BUY, path="Shop/Row/Buy", box=(0, 100, 100, 140))
    person = Person(BUY, twin, replace(NEXT, box=(0, 200, 100, 240), enabled=False))
    assert person.clicks((10, 110)).do().clicks((10, 210)).do().steps() == [
        {"click": {"path": "Shop/Row/Buy"}}
    ]


@pytest.mark.parametrize(
    ("rounds", "action"),
    [
        ([["+w"], [], [], ["-w"]], {"key": {"name": "W", "hold": 0.3}}),
        ([["+ctrl", "+s"], ["-ctrl", "-s"]], {"key": "Ctrl+S"}),
        ([[("+left button", ON_BUY), ("-left button", ON_BUY)]] * 2, {"click": {"text": "Buy", "count": 2}}),
        ([[("+left button", ON_BUY), ("-left button", (60, 30))]], {"click": "Buy"}),
        (
            [["+shift", ("+right button", ON_BUY), ("-right button", ON_BUY), "-shift"]],
            {"click": {"text": "Buy", "with": "Shift", "button": "right"}},
        ),
        (
            [[("+left button", ON_BUY)], [], [], [("-left button", (900, 99))]],
            {"drag": {"from": "Buy", "to": {"at": [639, 99]}, "seconds": 0.3}},
        ),
        (
            [[{"kind": "wheel", "notches": 1.2, "point": ON_BUY}]] * 2,
            {"scroll": {"down": 2, "over": {"at": [10, 10]}}},
        ),
        (
            [["+w"], ["+space", "-space"]],
            {
                "sequence": [
                    {"key": {"name": "W", "release": False}},
                    {"wait": 0.1},
                    {"key": {"name": "Space", "release": False}},
                    {"release": "Space"},
                    {"wait": 0.2},
                    {"release": "W"},
                ]
            },
        ),
        ([["+alt", "+tab", "-tab", "-alt"]], None),
        ([[("+left button", (700, 10)), ("-left button", (700, 10))]], None),
    ],
)
def test_presses_become_one_action(rounds, action):
    person = Person(BUY)
    for inputs in rounds:
        person.do(*inputs)
    assert person.do().steps() == [action] * bool(action)


def test_typing_takes_in_the_click_on_its_field_and_the_enter_and_replaces_what_was_there():
    person = Person(FIELD).clicks(ON_FIELD).types("Ada", was_empty=False)
    person.taps("enter").sees(replace(FIELD, text="Ada"), label("Hello"))
    assert person.steps() == [
        {"set": {"path": "Shop/Code", "to": ""}},
        {"type": {"text": "Ada", "into": {"path": "Shop/Code"}, "submit": True}, "expect": {"text": "Hello"}},
    ]


def test_an_enter_that_begins_a_line_is_part_of_the_text():
    edit = {"kind": "edit", "path": FIELD.path, "was_empty": False}
    person = Person(FIELD).types("a").do("+enter", edit | {"text": "a\n"}, "-enter", edit | {"text": "a\nb"})
    assert [step["type"]["text"] for step in person.do().steps()] == ["a\nb"]


@pytest.mark.parametrize("password", ["hunter-two", "zq"])
def test_no_expectation_quotes_a_password(password):
    person = Person(BUY, FIELD).clicks(ON_BUY).sees(BUY, FIELD, label(f"Hint: {password}"))
    person.types(password, is_secret=True).do().taps("enter").do(logs=[("info", f"Sent {password}")])
    entries = person.entries()
    assert entries[1].step["type"]["secret"] == "GAME_CODE"
    assert (person.secrets.values, password in str(entries)) == ({"GAME_CODE": password}, False)


@pytest.mark.parametrize(
    ("before", "keys", "after", "secret"),
    [
        ([CANVAS], ["h", "u", "x", "backspace", "n", "t"], [CANVAS], "hunt"),
        ([CANVAS], "pass", [CANVAS], "pass"),
        ([CANVAS], "wasdw", [CANVAS], None),
        ([CANVAS], "jjjj", [CANVAS], None),
        ([BUY], "1234", [BUY, label("****")], "1234"),
        ([BUY], "1234", [BUY], None),
    ],
)
def test_keys_that_may_spell_a_password_in_no_listed_field_are_a_secret(before, keys, after, secret):
    person = Person(*before).taps(*keys).sees(*after)
    keys_as_steps = [{"key": key.title()} for key in keys]
    assert person.steps() == ([{"type": {"secret": "GAME_TEXT"}}] if secret else keys_as_steps)
    assert person.secrets.values.get("GAME_TEXT") == secret


def test_walking_and_using_things_on_a_canvas_is_no_password():
    person = Person(CANVAS).do("+w").waits(0.5).do("-w").taps(*"edew")
    assert (len(person.steps()), person.secrets.values) == (5, {})


def test_text_that_went_to_a_field_which_the_game_does_not_list_is_a_secret():
    person = Person(BUY)
    for key in "hunt":
        person.do({"kind": "down", "name": key, "is_secret": True}, f"-{key}")
    assert person.do().steps() == [{"type": {"secret": "GAME_TEXT"}}]


def test_a_canvas_is_read_for_the_label_and_the_expectation():
    def read(picture):
        is_after = Image.open(BytesIO(picture)).getpixel((0, 0)) != (0, 0, 0)
        lines = [("Play", (0, 0, 50, 20)), *[("Castle gate", (0, 100, 90, 120))] * is_after]
        return [Line(text=text, box=box, score=1) for text, box in lines]

    person = Person(CANVAS)
    person.image = Image.new("RGB", (8, 8), "black")
    person.do().clicks(ON_BUY).image = Image.new("RGB", (8, 8), "white")
    [step] = person.do().steps(read=read)
    assert (step["click"], step["expect"]) == ("Play", {"text": "Castle gate"})


def test_an_exception_is_noted_and_the_click_that_ended_the_game_is_left_out():
    person = Person(BUY).clicks(ON_BUY).do(logs=[("exception", "No sword")]).waits(0.5).clicks(ON_BUY)
    first, last = person.entries(has_ended=True)
    assert (first.step, first.notes[-1], last.step) == (
        {"click": "Buy"},
        "The game threw after this: No sword",
        None,
    )
