"""One look at a game: what can be read, and the moves that it offers."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from statistics import median
from typing import Any

from playproof.agent_tools.vision import Line
from playproof.evals.explore import words
from playproof.evals.recording.targets import caption_on, shortened, target_of
from playproof.graphs.model.geometry import Box, center
from playproof.graphs.model.labels import squeezed
from playproof.graphs.model.observations import UNLISTED, Control
from playproof.graphs.verify.listed import canvases

_USABLE = ("field", "toggle", "slider", "dropdown", "button")
"""In the order in which a form is filled in."""
_PARTS = ("label", "scroll", "scrollbar")
_INDEX = re.compile(r"\[\d+\]| ?\(\d+\)|[ _-]?\d+(?=/|$)")
_TYPED = "Tester1"
"""A field that takes only letters, or only digits, keeps a part of it."""
_SURE = 0.9
_LEGIBLE = 0.7
_WORD = re.compile(r"[^\W\d_]{2}")
_PLAIN = re.compile(r"[\w -]{4,30}")
_LOGO = 1.7
"""Times the usual height of a line."""
_MOST_WORDS = 4


@dataclass(frozen=True, slots=True)
class Move:
    """One thing to try."""

    key: str
    """The same whenever the screen offers it."""
    name: str
    kind: str
    """A control's kind, "text" for a line that OCR read, or "key", "point" or "wait"."""
    action: dict[str, Any] = field(compare=False)
    family: str = ""
    """Shared by the rows of a list."""
    control: Control | None = field(default=None, compare=False)
    box: Box | None = field(default=None, compare=False)
    """Where OCR read it."""
    hover: dict[str, Any] | None = field(default=None, compare=False)
    """A step that must come before it."""

    def steps(self, options: dict[str, Any]) -> list[dict[str, Any]]:
        return [*filter(None, [self.hover]), self.action | options]

    @property
    def is_input(self) -> bool:
        return self.kind != "wait"


def key_move(key: str) -> Move:
    return Move(f"key {key}", key, "key", {"key": key})


def wait_move(seconds: float) -> Move:
    return Move("wait", "waiting", "wait", {"wait": seconds})


@dataclass(slots=True)
class View:
    scene: str | None = None
    by_pixels: bool = False
    texts: list[str] = field(default_factory=list)
    """All that can be read."""
    labels: list[Control] = field(default_factory=list)
    """The texts that are on no control and under no dialog, in reading order."""
    fixed: dict[str, str] = field(default_factory=dict)
    """The caption of each uncovered control that is no row of a list, by its place."""
    rows: set[str] = field(default_factory=set)
    boxes: dict[str, Box] = field(default_factory=dict)
    """Of the rows that OCR read."""
    moves: dict[str, Move] = field(default_factory=dict)
    """Those that can be made now."""
    disabled: list[Move] = field(default_factory=list)
    covered: list[Move] = field(default_factory=list)
    left_alone: dict[str, str] = field(default_factory=dict)
    """Why, by name."""
    unreadable: list[Control] = field(default_factory=list)
    has_world: bool = False
    """It has things to drag, or objects, which may be how a player goes on."""

    @property
    def layout(self) -> tuple[str | None, frozenset[str]]:
        return self.scene, frozenset(self.fixed)

    def is_like(self, other: "View") -> bool:
        """Nothing has come or gone between the two but texts."""
        if self.by_pixels and 2 * len(self.rows & other.rows) < len(self.rows | other.rows):
            return False
        return self.layout == other.layout and bool(self.moves) == bool(other.moves)


def is_all_canvas(controls: Sequence[Control]) -> bool:
    """The page round a game may have an icon or two, as for full screen."""
    return bool(canvases(controls)) and not any(each.kind in _USABLE and each.text for each in controls)


def view_of_list(
    scene: str | None, controls: Sequence[Control], inputs: Collection[str], avoid: Sequence[str]
) -> View:
    listed = sorted((each for each in controls if each.path != UNLISTED), key=_reading_order)
    view = View(scene, texts=[each.text for each in listed if each.text])
    view.has_world = len(listed) < len(controls) or any(each.kind not in _USABLE + _PARTS for each in listed)
    view.labels = [each for each in listed if each.kind == "label" and each.text and not each.covered_by]
    fields = tuple(f"{each.path}/" for each in listed if each.kind == "field")
    view.unreadable = [
        each
        for each in listed
        if each.kind != "field" and not each.covered_by and not each.path.startswith(fields)
        if is_cut_off(each) or words.is_raw_key(each.text, _place(scene, each))
    ]
    usable = [each for each in listed if each.kind in _USABLE]
    in_front = [each.text for each in view.labels]
    captions = Counter(words.caption_of(caption_on(each)) for each in usable)
    namesakes: Counter[str] = Counter()
    for control in usable:
        caption = words.caption_of(caption_on(control))
        place = "/".join(map(words.caption_of, control.path.split("/"))) if control.path else caption
        family = _INDEX.sub("", control.path or place)
        key = f"{family}|{caption or control.name}"
        namesakes[key] += 1
        key += f"|{namesakes[key]}"
        if not control.covered_by:
            if family != (control.path or place) or words.ROW.search(words.spaced(control.path)):
                view.rows.add(key)
            else:
                view.fixed[place] = caption
        label = control.hidden_text.partition("\n")[0] if control.hidden_text != control.value else ""
        name = " ".join((caption_on(control) or control.name or label or control.path).split())
        if why := _why_left_alone(control, view.labels, in_front, avoid):
            view.left_alone |= {} if control.covered_by else {name: why}
        elif target := _target(control, controls, is_unique=captions[caption] == 1):
            for variant, action in _actions(control, target, inputs):
                _offer(view, Move(key + variant, name, control.kind, action, family, control), control)
    return view


def view_of_pixels(scene: str | None, lines: Sequence[Line], avoid: Sequence[str]) -> View:
    """Any short line may be a button."""
    labels = [Control(text=line.text, kind="label", box=line.box) for line in lines]
    view = View(scene, by_pixels=True, texts=[line.text for line in lines], labels=labels)
    namesakes: Counter[str] = Counter()
    totals, has_languages = Counter(map(squeezed, view.texts)), words.lists_languages(view.texts)
    for line, label in zip(lines, labels, strict=True):
        text = line.text
        if line.certainty >= _SURE and words.is_raw_key(text):
            view.unreadable.append(label)
        nth = namesakes[squeezed(text)]
        namesakes[squeezed(text)] += 1
        if why := _why_left_alone(label, labels, view.texts, avoid):
            view.left_alone[text] = why
        if line.score < _LEGIBLE or not _WORD.search(text):
            continue
        view.rows.add(caption := words.caption_of(text))
        view.boxes[caption] = line.box
        is_setting = has_languages or any(map(words.DISPLAY.search, _in_row(label, labels)))
        if is_setting and not words.BACK.search(text):
            view.left_alone.setdefault(text, "it may change how every screen reads")
        elif not why and len(text.split()) <= _MOST_WORDS:
            target = text if totals[squeezed(text)] == 1 else {"text": text, "nth": nth}
            move = Move(f"{caption}|{nth}", text, "text", {"click": target}, caption, box=line.box)
            view.moves[move.key] = move
    # In some menus, a click beside the items runs the selected one. Hovering selects a harmless one.
    by_name = {move.name: move for move in view.moves.values()}
    if view.left_alone and (name := words.likeliest_way_back(by_name)):
        hover = {"move": by_name[name].action["click"]}
        view.moves |= {key: replace(it, hover=hover) for key, it in view.moves.items() if it.name != name}
    return view


def without_scenery(views: Sequence[View]) -> View:
    """The last of some readings of one screen, with only the lines that stood still."""
    *earlier, view = views
    if not (view.by_pixels and earlier):
        return view

    def stood_still(box: Box | None) -> bool:
        return any(box and is_same_place(box, each.box) for each in earlier[-1].labels if each.box)

    boxes = {row: box for row, box in view.boxes.items() if stood_still(box)}
    moves = {key: move for key, move in view.moves.items() if stood_still(move.box)}
    labels = [each for each in view.labels if stood_still(each.box)]
    texts = [each.text for each in labels]
    return replace(view, rows=set(boxes), boxes=boxes, moves=moves, labels=labels, texts=texts)


def surest_first(lines: Sequence[Control]) -> list[Control]:
    """OCR reads a logo, a very short line or one with odd signs in it differently each time."""
    heights = [each.box[3] - each.box[1] if each.box else 0 for each in lines]
    tallest = _LOGO * median(heights or [0])
    doubts = [
        height > tallest or not _PLAIN.fullmatch(it.text) for it, height in zip(lines, heights, strict=True)
    ]
    return [line for _, line in sorted(zip(doubts, lines, strict=True), key=itemgetter(0))]


def perhaps_misread(view: View, other: View) -> list[str]:
    """Its lines that the other view may show too, since it has a line with just the same outline."""
    boxes = [each.box for each in other.labels if each.box and other.by_pixels]
    return [
        label.text
        for label in view.labels
        if (box := label.box) and any(math.dist(box, each) <= (box[3] - box[1]) / 3 for each in boxes)
    ]


def is_same_place(one: Box, other: Box) -> bool:
    """One end may differ, since OCR joins a line to its neighbour only some of the time."""
    across = min(abs(one[0] - other[0]), abs(one[2] - other[2]))
    return max(across, abs(center(one)[1] - center(other)[1])) <= (one[3] - one[1]) / 2


def is_cut_off(control: Control) -> bool:
    """An ellipsis is no part of the whole text, so a label that ends in one was shortened on purpose."""
    shown, whole = squeezed(control.text), squeezed(control.whole_text)
    return bool(shown) and shown != whole and whole.startswith(shown)


def _offer(view: View, move: Move, control: Control) -> None:
    if control.covered_by:
        view.covered += [move] * control.enabled
    elif control.enabled:
        view.moves[move.key] = move
    else:
        view.disabled.append(move)


def _place(scene: str | None, control: Control) -> str:
    """Without the objects that may be named after its own text."""
    parents = (part for part in control.path.split("/")[:-1] if control.text not in part)
    return " ".join([scene or "", *parents])


def _reading_order(control: Control) -> tuple[float, float]:
    return (control.box[1], control.box[0]) if control.box else (0, 0)


def _why_left_alone(
    control: Control, labels: Sequence[Control], texts: Sequence[str], avoid: Sequence[str]
) -> str | None:
    caption = caption_on(control)
    if words.is_named(avoid, filter(None, (caption, control.name, control.path))):
        return "you asked to avoid it"
    if control.kind == "button" and isinstance(control.value, str) and ":" in control.value:
        return "it is a link out of the game"
    return words.why_left_alone(caption, control.name, _in_row(control, labels), texts)


def _in_row(control: Control, labels: Sequence[Control]) -> list[str]:
    box = control.box
    return [each.text for each in labels if box and each.box and box[1] <= center(each.box)[1] <= box[3]]


def _target(control: Control, controls: Sequence[Control], *, is_unique: bool) -> dict[str, Any] | None:
    caption = caption_on(control)
    return target_of(
        control, controls, is_steady=is_unique and words.caption_of(caption) == squeezed(caption)
    )


def _actions(
    control: Control, target: dict[str, Any], inputs: Collection[str]
) -> Iterator[tuple[str, dict[str, Any]]]:
    short = shortened(target)
    if control.kind == "field" and "type" in inputs:
        yield "", {"type": {"text": _TYPED, "into": short, "submit": True}}
    elif control.kind == "field" and "set" in inputs:
        yield "", {"set": target | {"to": _TYPED}}
    elif control.kind == "dropdown" and "set" in inputs:
        yield "", {"set": target | {"to": 1}}
    elif "click" in inputs:
        yield "", {"click": short}
    if control.kind == "slider" and "set" in inputs:  # The list has no range, and most are from 0 to 1.
        yield from ((f" {end}", {"set": target | {"to": end}}) for end in (0, 1))
