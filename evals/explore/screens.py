"""The map: which views are the same screen, and the moves that lead between screens."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from playproof.evals.explore import words
from playproof.evals.explore.views import Move, View, is_same_place, surest_first, without_scenery
from playproof.graphs.model.labels import squeezed
from playproof.graphs.model.observations import Control
from playproof.graphs.model.verdict import Changes

_MOST_MISSES = 2
_SAME_PIXELS = 0.75
"""The share of their lines that two readings of one screen have in common."""
_FEWEST_SCROLLED = 5
_SHORT_TITLE = re.compile(r"[^\s:.!,]+(?: [^\s:.!,]+){0,3}")
_LONGEST_NAME = 40


@dataclass(eq=False, slots=True)
class Edge:
    """A move, and where it led."""

    source: "Screen"
    move: Move
    target: "Screen"
    trail: "Trail"
    """Up to the first time that it was made."""
    seconds: float = 0
    """Until the target was ready."""
    presses: int = 1
    """As for a "Next" that leaves only on the last page."""
    changes: Changes | None = None
    """What it did, if it is known to have done anything."""
    thrown: set[str] = field(default_factory=set)
    """The signatures of the exceptions that followed it."""
    misses: int = 0
    """How often in a row it has since led elsewhere."""
    is_usual: bool = True
    """Its move did not lead to another screen first, so it is likelier to work in a fresh game."""

    @property
    def threw(self) -> bool:
        return bool(self.thrown)

    @property
    def stays(self) -> bool:
        return self.source is self.target


@dataclass(frozen=True, eq=False, slots=True)
class Trail:
    """All that was done since the game started. Trails share their beginnings."""

    earlier: "Trail | None" = field(default=None, repr=False)
    last: Edge | None = None

    def edges(self) -> list[Edge]:
        edges, trail = [], self
        while trail.earlier and trail.last:
            edges.append(trail.last)
            trail = trail.earlier
        return edges[::-1]

    def chores(self) -> list[Edge]:
        """The moves that may have changed the game, and did not only get about in it."""
        return [edge for edge in self.edges() if edge.stays and edge.move.control]


@dataclass(eq=False, repr=False)
class Screen:
    name: str
    view: View
    """The first."""
    depth: int
    marks: dict[str, bool]
    """The labels that it has always had, the most telling first, and whether each is a title."""
    steady: list[str]
    """The texts that it has always had, to the letter, but for the unreadable ones."""
    restless: set[str] = field(default_factory=set)
    """Texts that came or went with no input."""
    edges: dict[tuple[str, "Screen"], Edge] = field(default_factory=dict)
    frame: bytes | None = None
    """A JPEG."""

    @property
    def place(self) -> tuple[str | None, str | None]:
        """Its scene and title, which its tabs share."""
        titles = (label.text for label in self.view.labels if _is_title(label, self.view))
        return self.view.scene, next(titles, None)

    @property
    def heading(self) -> str | None:
        return next(iter(self.marks), None)

    @property
    def exits(self) -> list[Edge]:
        return [edge for edge in self.edges.values() if not edge.stays]

    @property
    def check(self) -> dict[str, Any] | None:
        """An expectation that holds on it."""
        texts = (text for text in self.steady if "\n" not in text and any(map(str.isalpha, text)))
        if text := next(texts, None):
            return {"text": text}
        return {"scene": self.view.scene} if self.view.scene else None

    def shows(self, view: View, *, stayed: bool) -> bool:
        """Whether a view with its layout is this screen. `stayed` says that it was, one move ago."""
        old, rows, heading = self.view, view.rows, self.heading
        has_heading = any(words.steady_part(label.text) == heading for label in view.labels)
        recaptioned = sum(caption != view.fixed[place] for place, caption in old.fixed.items())
        has_other_rows = bool(rows - old.rows and old.rows - rows) and _shared(rows, old.rows) <= 0.5
        if has_heading:
            return recaptioned <= 1 and not (has_other_rows and not old.fixed)
        if has_other_rows or recaptioned > (stayed and len(old.fixed) > 1):
            return False
        has_title = any(_is_title(label, view) for label in view.labels)
        return not has_title if heading is None else stayed and not (self.marks[heading] and has_title)

    def connect(self, move: Move, target: "Screen", trail: Trail) -> Edge:
        if (move.key, target) not in self.edges:
            is_usual = all(edge.move.key != move.key for edge in self.exits)
            self.edges[move.key, target] = Edge(self, move, target, trail, is_usual=is_usual)
        return self.edges[move.key, target]

    def note(self, view: View) -> None:
        labels, texts = {words.steady_part(label.text) for label in view.labels}, set(view.texts)
        self.marks = {mark: is_title for mark, is_title in self.marks.items() if mark in labels}
        self.steady = [text for text in self.steady if text in texts]


class Map:
    def __init__(self) -> None:
        self.screens: list[Screen] = []
        self._by_layout: dict[object, list[Screen]] = defaultdict(list)
        self._names: Counter[str] = Counter()
        self._scenes: set[str | None] = set()

    @property
    def start(self) -> Screen:
        return self.screens[0]

    def recognise(self, view: View, origin: Screen | None, move: Move | None = None) -> Screen | None:
        """The known screen that `view` shows, after `move` on `origin`."""
        alike = self._by_layout[view.layout]
        if view.by_pixels:
            best = max(alike, key=lambda each: _read_alike(view, each.view), default=None)
            if best and _read_alike(view, best.view) >= _SAME_PIXELS:
                return best
            return next((each for each in alike if _has_scrolled(view, each.view)), None)
        if origin and origin.view.layout == view.layout and origin.shows(view, stayed=True):
            return origin
        # A greeting or a tip may differ each time, while a move mostly leads where it led before.
        earlier = [edge.target for edge in origin.exits if edge.move == move] if origin else alike[:1]
        # Hundreds of levels may share a layout, and a heading is cheap to compare.
        headings = {None, *(words.steady_part(label.text) for label in view.labels)}
        headed = (each for each in alike if each.heading in headings)
        return next((each for each in headed if each.shows(view, stayed=False)), None) or next(
            (each for each in earlier if each.view.layout == view.layout and each.shows(view, stayed=True)),
            None,
        )

    def add(self, views: Sequence[View], origin: Screen | None, move: Move | None) -> Screen:
        """A new screen, from some looks at it with no input in between."""
        view = without_scenery(views)
        earlier = {words.steady_part(label.text) for label in origin.view.labels} if origin else set()
        always = set(view.texts).intersection(*(each.texts for each in views))

        def rank(label: Control) -> tuple[bool, bool, bool]:
            """A counter tells least, and then what the screen before had too."""
            mark, is_title = words.steady_part(label.text), _is_title(label, view)
            counts = ":" in mark or mark != squeezed(label.text)
            return counts and not is_title, mark in earlier, not is_title

        labels = [label for label in view.labels if any(map(str.isalpha, label.text))]
        labels = surest_first(labels) if view.by_pixels else sorted(labels, key=rank)
        marks = {words.steady_part(label.text): _is_title(label, view) for label in labels}
        plain = (it for it in labels if it.text in always and not any(rank(it)[:2]))
        titles = [it.text for it in plain if view.by_pixels or _is_title(it, view)]
        new_scene = None if view.scene in self._scenes else view.scene
        is_clicked = view.by_pixels and (not move or move.kind == "text")  # OCR cannot tell a title.
        names = [*titles[: not is_clicked], new_scene, move.name if move else None]
        faulty = {each.text for each in view.unreadable}
        screen = Screen(
            self._unused(next(filter(None, names), "Start")),
            view,
            origin.depth + 1 if origin else 0,
            marks,
            [
                text
                for text in dict.fromkeys([*(it.text for it in labels), *view.texts])
                if text not in faulty
            ],
            {text for each in views for text in each.texts} - always,
        )
        for each in views:
            screen.note(each)
        self.screens.append(screen)
        self._by_layout[view.layout].append(screen)
        self._scenes.add(view.scene)
        return screen

    def _unused(self, name: str) -> str:
        name = " ".join(name.split())[:_LONGEST_NAME]
        self._names[name.casefold()] += 1
        count = self._names[name.casefold()]
        return name if count == 1 else f"{name} ({count})"


def _is_reliable(edge: Edge) -> bool:
    return edge.misses < _MOST_MISSES


def _routes_from(start: Screen, may_take: Callable[[Edge], bool]) -> Iterator[tuple[Screen, Trail]]:
    """Each screen that can be reached with the shortest way to it, the nearest first."""
    queue, seen = deque([(start, Trail())]), {start}
    while queue:
        screen, trail = queue.popleft()
        yield screen, trail
        for edge in sorted(screen.exits, key=lambda edge: (edge.threw, edge.misses, edge.seconds > 1)):
            if edge.target not in seen and may_take(edge):
                seen.add(edge.target)
                queue.append((edge.target, Trail(trail, edge)))


def nearest(start: Screen, is_goal: Callable[[Screen], object]) -> Screen | None:
    return next((screen for screen, _ in _routes_from(start, _is_reliable) if is_goal(screen)), None)


def route(start: Screen, goal: Screen, may_take: Callable[[Edge], bool] = _is_reliable) -> list[Edge] | None:
    return next((way.edges() for screen, way in _routes_from(start, may_take) if screen is goal), None)


def joined(start: Screen, edges: Iterable[Edge], goal: Screen) -> list[Edge] | None:
    """A way from `start` to `goal` that takes these edges in order, by the shortest routes between them."""
    way: list[Edge] = []
    for edge in [*edges, None]:
        source = edge.source if edge else goal
        link = route(start, source, lambda it: it.is_usual) or route(start, source, lambda _: True)
        if link is None:
            return None
        way += [*link, edge] if edge else link
        start = edge.target if edge else goal
    return way


def _is_title(label: Control, view: View) -> bool:
    """By its name or, since many games name nothing, by being a few words above all other labels."""
    if words.TITLE.search(words.spaced(label.name or "")):
        return True
    first = next(
        (each for each in view.labels if words.steady_part(each.text) and ":" not in each.text), None
    )
    return label is first and bool(_SHORT_TITLE.fullmatch(label.text)) and not words.COUNTER.match(label.text)


def _shared(ours: set[str], theirs: set[str]) -> float:
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else 1


def _read_alike(view: View, known: View) -> float:
    """OCR spells a line differently now and then."""
    others = known.rows - view.rows
    respelled = {
        row if row in known.rows else next(iter(get_close_matches(row, others, 1, 0.8)), row)
        for row in view.rows
    }
    return _shared(respelled, known.rows)


def _has_scrolled(view: View, known: View) -> bool:
    """Half of its lines are known ones that have moved."""
    moved = [row for row in view.rows & known.rows if not is_same_place(view.boxes[row], known.boxes[row])]
    return len(moved) >= max(_FEWEST_SCROLLED, len(view.rows) / 2)
