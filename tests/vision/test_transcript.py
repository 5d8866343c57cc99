"""The search in the recogniser's output, on slices written out here."""

import pytest

from playproof.agent_tools.vision.transcript import Transcript


def read(*parts):
    """A text is read for certain, and a dict is one doubtful slice. Empty slices part them all."""
    slices = [{"": 1.0}]
    for part in parts:
        for odds in [part] if isinstance(part, dict) else [{char: 1.0} for char in part]:
            slices += [odds, {"": 1.0}]
    return Transcript(slices)


def kinds(query, line):
    return [match.kind for match in line.find(query)]


@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("Cancel", read("Ca", {"h": 0.9, "n": 0.1}, "cel")),
        ("Back", read("B", {"": 0.7, "a": 0.3}, "ck")),
        ("Back", read("Back", {"v": 0.6, "": 0.4})),
        ("Start Game", read("STARTGAME")),
        ("<b>StartGame</b>", read("Start Game")),
        ("hp 10", read("ＨＰ１０")),
        ("Strasse...", read("Straße…")),
        ("AI Settings", read("Al Settings")),
        ("Gold: 10", read("Gold: 1", {"O": 0.7, "0": 0.3})),
        ("ロード", read("口一ド")),
        ("プレイ", read({"ブ": 0.6, "プ": 0.4}, "レイ")),
        ("OK", read({"Q": 0.7, "O": 0.15, "o": 0.15}, "K")),
    ],
)
def test_a_likely_reading_matches_though_it_is_not_the_best(query, line):
    assert kinds(query, line) == ["exact"]


@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("Revolution", read("Re", {"s": 0.99, "v": 0.01}, "olution")),
        ("OK", read("O", {"X": 0.9, "K": 0.1})),
        ("Fail", read("Fall")),
        ("Saved", read("Unsaved")),
        ("Level 2", read("Level ", {"1": 0.55, "2": 0.45})),
        ("Gold: 10", read("Gold: 10", {"0": 0.55, "": 0.45})),
        ("Gold: 100", read("Gold: 10", {"": 0.55, "0": 0.45})),
        ("Gold: 5", read("Gold: ", {"-": 0.55, "": 0.45}, "5")),
        ("Gold: -5", read("Gold: ", {"": 0.55, "-": 0.45}, "5")),
        ("5", read("-5")),
        ("Speed 15", read("Speed 1", {".": 0.55, "": 0.45}, "5")),
        ("Stage III", read("Stage II", {"": 0.55, "I": 0.45})),
        ("Stage II", read("Stage II", {"I": 0.55, "": 0.45})),
        ("Rank D", read("Rank ", {"B": 0.55, "D": 0.45})),
    ],
)
def test_another_word_or_number_does_not_match(query, line):
    assert kinds(query, line) == []


def test_chinese_needs_no_spaces_around_a_match():
    assert kinds("设置", read("游戏脚本设置")) == ["contains"]


def test_a_character_is_as_certain_as_all_its_cases_together():
    assert read({"S": 0.5, "s": 0.4, "5": 0.1}, "o").certainties == pytest.approx([0.9, 1])


def test_a_digit_that_was_nearly_read_makes_a_line_uncertain():
    assert read("12", {"": 0.6, "5": 0.4}).certainty == pytest.approx(0.6)
