"""Reading an expectation off one frame."""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from playproof.graphs.model.anchors import distance
from playproof.graphs.model.errors import PlayproofError
from playproof.graphs.model.expectations import Expectation
from playproof.graphs.model.geometry import Box, scaled
from playproof.graphs.model.labels import Fit, fits, in_line, least_fit, match, misreads, squeezed
from playproof.graphs.model.observations import Candidate, Capabilities, Located, Observation, Request
from playproof.graphs.model.plain import plain
from playproof.graphs.verify import listed
from playproof.graphs.verify.aspects import Aspects, aspects_of
from playproof.graphs.verify.comparisons import NotANumberError, as_number, number_or_none, state_holds
from playproof.graphs.verify.pictures import Place
from playproof.graphs.verify.port import GamePort
from playproof.graphs.verify.search import (
    AnchorError,
    Query,
    anchor_box,
    locate,
    locate_again,
    locate_new,
    remember,
)

if TYPE_CHECKING:
    from playproof.graphs.verify.trace import Frame

READS_FOR_ABSENCE = 4
"""OCR misses text that is there, and digits too, so one read proves neither an absence nor a number."""

_MAX_SHOWN = 300

Fact = bool | float | None
"""What one leaf of an expectation read: true or false, the number whose change it is about, or unreadable."""


@dataclass(slots=True)
class Reading:
    facts: list[Fact] = field(default_factory=list)
    shown: dict[str, Any] = field(default_factory=dict)
    """The same for people, by what was read."""
    problem: str = ""
    """Why a fact is unreadable."""
    labels: list[str] = field(default_factory=list)
    """What OCR read instead of a text."""
    aspects: Aspects | None = None
    """For `changes`, whose fact the trace fills in."""


class Reader:
    def __init__(self, game: GamePort, expectation: Expectation | None, scale: float) -> None:
        """With no expectation it reads nothing, but still asks for the log."""
        self._game = game
        self._scale = scale
        self._expectation = expectation
        self.leaves = expectation.leaves if expectation else []
        self._needs = [capability_for(leaf, game.capabilities) for leaf in self.leaves]
        self._names = [name_of(leaf) for leaf in self.leaves]
        self._paths = tuple(
            dict.fromkeys(leaf.value for leaf in self.leaves if leaf.value and not leaf.is_on_screen)
        )
        self.any_change = [at for at, leaf in enumerate(self.leaves) if leaf.changes]
        self._listed_values = game.listed_values() if self.any_change else []
        self._paths = tuple(dict.fromkeys((*self._paths, *self._listed_values)))
        self.hits = [leaf.hit for leaf in self.leaves if leaf.hit]
        self.changes = [at for at, leaf in enumerate(self.leaves) if leaf.is_change]
        self._states = [at for at, leaf in enumerate(self.leaves) if leaf.value and not leaf.is_change]
        self.numbers = {at: at for at in self.changes} | {
            at: slot for slot, at in enumerate(self._states, len(self.leaves))
        }
        """For each leaf about a value, which fact is its number. Those of states follow all the leaves."""
        self.by_pixels = "capture" in self._needs
        self.pixels_only_for_canvases = all(
            need != "capture" or self._reads_both(leaf)
            for leaf, need in zip(self.leaves, self._needs, strict=True)
        )
        lists = "ui" in self._needs or any(map(self._reads_both, self.leaves))
        self._request = Request(ui=lists, image=self.by_pixels, values=self._paths)
        self.on_screen = [at for at, leaf in enumerate(self.leaves) if leaf.is_on_screen]
        self.searches = any(
            need == "capture" and not leaf.is_on_screen
            for leaf, need in zip(self.leaves, self._needs, strict=True)
        )
        """It has a text or an image to find in the pixels, which is slow."""
        self._scope: Literal["found", "new", "all"] = "all"
        self.fallible = bool(self.on_screen) or any(
            leaf.no_text and need == "capture" for leaf, need in zip(self.leaves, self._needs, strict=True)
        )
        """A slip of OCR, or the pointer in the way, could make it true."""
        self._misses: dict[int, str] = {}
        """By leaf, how it first nearly came true in this run. It is empty once the leaf has been true."""

    @property
    def narrowed(self) -> "Reader":
        """One that looks for texts and images only where this step has found them."""
        narrowed = copy(self)
        narrowed._scope = "found"
        return narrowed

    @property
    def quick(self) -> "Reader":
        """One that seeks an absent text only in new lines, at a glance. It may miss a small one."""
        quick = copy(self)
        quick._scope = "new"
        return quick

    @property
    def effect_box(self) -> Box | None:
        places = (place for leaf in self.leaves if not leaf.no_text for place in self._places(leaf))
        return next((scaled(place.box, 1 / self._scale) for place in places), None)

    def likeliest_first(self, frames: list["Frame"]) -> Iterator[list["Frame"]]:
        """For each place in which a part was found, the frames by how much they look as if it were true."""
        for leaf in self.leaves:
            for place in self._places(leaf):
                yield sorted(frames, key=lambda it: place.difference(it.seen), reverse=bool(leaf.no_text))

    def request(self, logs_after: int | None = None) -> Request:
        if self._request.logs_after != logs_after:
            self._request = replace(self._request, logs_after=logs_after)
        return self._request

    def read(self, seen: Observation, earlier: list[Fact] | None) -> Reading:
        """`earlier` is the same run's last reading, since an event stays true. A run's first has none."""
        reading, values = Reading(), []
        if earlier is None:
            self._misses.clear()
        for at, leaf in enumerate(self.leaves):
            try:
                if leaf.changes:
                    reading.aspects, fact, shown = self._aspects(self._needs[at], seen), False, False
                elif leaf.is_event:
                    fact = shown = earlier is not None and (bool(earlier[at]) or _logged(leaf, seen))
                    if leaf.log and earlier is not None and not fact and (miss := _log_miss(leaf.log, seen)):
                        self._misses.setdefault(at, miss)
                else:
                    fact, shown = self._state(at, seen, reading)
            except NotANumberError as error:
                fact, shown, reading.problem = None, _brief(error.value), str(error)
            except PlayproofError as error:
                fact, shown, reading.problem = None, None, str(error)
            if fact:
                self._misses[at] = ""
            reading.facts.append(fact)
            reading.shown[self._names[at]] = shown
            values.append(shown)
        reading.facts += [number_or_none(values[at]) for at in self._states]
        return reading

    def combine(self, truths: list[bool | None]) -> bool | None:
        """The truth of the whole, from that of its leaves. None is unknown."""
        return _combine(self._expectation, iter(truths)) if self._expectation else False

    def nearest_labels(self, seen: Observation, reading: Reading) -> list[str]:
        query = next((leaf.text for leaf in self.leaves if leaf.text), None)
        labels = reading.labels + [control.text for control in seen.controls or ()]
        return listed.sample(query, labels) if query else []

    def near_miss(self, seen: Observation) -> str:
        """How a part that is false nearly came true, and what to do about it; or nothing.

        Texts and log lines come and go, so theirs are from every frame that this run has read.
        """
        misses = (self._misses.get(at) or _state_miss(leaf, seen) for at, leaf in enumerate(self.leaves))
        return next(filter(None, misses), "")

    def _aspects(self, need: str, seen: Observation) -> Aspects | None:
        if need == "ui" and seen.controls is None:
            return None
        controls, has_canvases = seen.controls or (), self._game.capabilities.canvas
        reads = listed.canvases(controls) if has_canvases else need == "capture"
        lines = self._game.screen.read_text(seen, None) if reads else ()
        if has_canvases:
            lines = [line for line in lines if listed.is_unlisted(line.box, controls)]
        return aspects_of(seen, self._listed_values, lines, self._game.memory.spellings)

    def _state(self, at: int, seen: Observation, reading: Reading) -> tuple[Any, Any]:
        leaf, need = self.leaves[at], self._needs[at]
        if leaf.scene is not None:
            if seen.scene is None:
                raise PlayproofError("The game did not say which scene it is in.")
            return seen.scene == leaf.scene, plain(seen.scene)
        if leaf.value is not None:
            try:
                value = self._value(leaf.value, leaf, seen)
            except PlayproofError as error:
                raise PlayproofError(f"{leaf.value} could not be read. {error}") from error
            if leaf.is_change:
                return as_number(leaf.value, value), _brief(value)
            is_about_text = isinstance(leaf.equals, str) or isinstance(leaf.contains, str)
            compared = self._game.secrets.as_typed(value) if is_about_text else value
            return state_holds(leaf, compared), _brief(value)
        try:
            if self._reads_both(leaf):
                matches = self._listed_or_drawn(leaf, seen, reading)
            else:
                matches = self._listed(leaf, seen) if need == "ui" else self._drawn(leaf, seen, reading)
        except AnchorError as error:
            if leaf.no_text or error.is_ambiguous:
                raise
            matches = []
        present = any(fits(fit, _least_fit(leaf)) for fit, _ in matches)
        if leaf.text and matches and not present:
            self._misses.setdefault(at, _text_miss(leaf, matches[0][1]))
        return present != (leaf.no_text is not None), present

    def _value(self, path: str, leaf: Expectation, seen: Observation) -> Any:
        if leaf.region is not None:
            return self._game.screen.read_number(seen, scaled(leaf.region, self._scale), leaf.nth)
        if anchor := leaf.anchor:
            box = anchor_box(self._game, seen, anchor, in_list=False)
            return self._game.screen.read_number_by(seen, anchor, box, leaf.nth)
        if path not in seen.values:
            raise PlayproofError(seen.unreadable.get(path, "The game has no such value."))
        return plain(seen.values[path])

    def _reads_both(self, leaf: Expectation) -> bool:
        is_about_texts = leaf.text or leaf.no_text or leaf.changes
        return bool(self._game.capabilities.canvas and is_about_texts and leaf.via != "ocr")

    def _listed_or_drawn(
        self, leaf: Expectation, seen: Observation, reading: Reading
    ) -> list[tuple[Fit, str]]:
        if not listed.canvases(seen.controls):
            return self._listed(leaf, seen)
        matches = []
        with suppress(AnchorError):  # It may be on the canvas.
            matches = self._listed(leaf, seen)
        if any(fits(fit, _least_fit(leaf)) for fit, _ in matches):
            return matches
        return matches + self._drawn(leaf, seen, reading)

    def _listed(self, leaf: Expectation, seen: Observation) -> list[tuple[Fit, str]]:
        if seen.controls is None:
            # A game that is yet to start shows no text. One that has crashed must not pass a `no_text`.
            if leaf.text and seen.state == "stopped":
                return []
            raise PlayproofError("The game gave no UI list.")
        text = leaf.text or leaf.no_text or ""
        if not squeezed(text):
            raise PlayproofError(f"{text!r} has nothing that could be seen. Give the words on screen.")
        controls = seen.controls
        if anchor := leaf.anchor:
            box = anchor_box(self._game, replace(seen, image=None), anchor)
            own = controls if leaf.no_text else listed.of_the_same_item(controls, box)
            controls = [each for each in own if distance(anchor.side, box, each.box) is not None]
        controls = listed.within(controls, leaf.region and scaled(leaf.region, self._scale))
        matches = [
            Candidate(None, each.box, 1, found.kind, each.text, fit=found.fit)
            for each in controls
            if (found := match(text, each.text))
        ]
        if self._reads_both(leaf) and seen.image:  # A control's pictures are looked back at by these places.
            query = self._query(leaf)
            remember(self._game, seen, query, [each for each in matches if fits(each.fit, query.fit)])
        return [(each.fit, each.text) for each in matches]

    def _drawn(self, leaf: Expectation, seen: Observation, reading: Reading) -> list[tuple[Fit, str]]:
        query, anchor = self._query(leaf), leaf.anchor
        box = anchor and anchor_box(self._game, seen, anchor, in_list=False)
        for found, is_new_place in self._searches(leaf, seen):
            matches = [
                each
                for each in found.candidates
                if not (anchor and box) or distance(anchor.side, box, each.box) is not None
            ]
            if leaf.text and self._reads_both(leaf):  # OCR may read "saved" off the page's own "Not saved".
                matches = [it for it in matches if it.box and listed.is_unlisted(it.box, seen.controls or ())]
            if whole := [each for each in matches if fits(each.fit, query.fit)]:
                if is_new_place:
                    remember(self._game, seen, query, whole)
                break
        reading.labels += [each.text for each in found.candidates if each.text] + found.seen
        for line in found.seen:
            if leaf.no_text and misreads(leaf.no_text, line):
                raise PlayproofError(f"OCR read {line!r}, which may be {leaf.no_text!r}. Add a `region`.")
        return [(each.fit, each.text) for each in matches]

    def _searches(self, leaf: Expectation, seen: Observation) -> Iterator[tuple[Located, bool]]:
        """The cheapest first, each with whether it looked in new places."""
        game, query, pictures = self._game, self._query(leaf), self._game.memory.pictures
        yield locate_again(game, seen, query), False
        if self._scope == "found":
            return
        if could_glance := query in pictures.without:
            yield (found := locate_new(game, seen, query)), True
            if self._scope == "new" and not found.candidates:
                return
        found = locate(game, seen, query)
        pictures.glance_failed |= could_glance and bool(found.candidates)
        if found.candidates:  # A line that shows it in part may come to fit with no change of its own.
            pictures.without.pop(query, None)
        elif leaf.text and seen.image and not leaf.region:
            pictures.without[query] = seen.image
        yield found, True

    def _query(self, leaf: Expectation) -> Query:
        text, region = leaf.text or leaf.no_text, leaf.region and scaled(leaf.region, self._scale)
        return Query(text, _least_fit(leaf), region, leaf.image, leaf.threshold, anchor=leaf.anchor)

    def _places(self, leaf: Expectation) -> list[Place]:
        return self._game.memory.pictures.places.get(self._query(leaf), [])


def capability_for(leaf: Expectation, capabilities: Capabilities) -> str:
    """The field of `Capabilities` by which a leaf is read."""
    if leaf.text or leaf.no_text:
        return "ui" if capabilities.ui and not capabilities.canvas and leaf.via != "ocr" else "capture"
    if leaf.is_on_screen:
        return "capture"
    if leaf.changes and capabilities.canvas:
        return "capture"
    if leaf.changes:
        return next((each for each in ("ui", "capture", "state") if getattr(capabilities, each)), "logs")
    return {"scene": "state", "value": "state", "image": "capture", "log": "logs", "hit": "hits"}[leaf.kind]


def _combine(expectation: Expectation, truths: Iterator[bool | None]) -> bool | None:
    parts = expectation.all or expectation.any
    if not parts:
        return next(truths)
    results = [_combine(part, truths) for part in parts]
    decisive = expectation.all is None
    if decisive in results:
        return decisive
    return None if None in results else not decisive


def _least_fit(leaf: Expectation) -> Fit:
    """Both err towards failing: a text must be a whole phrase to be there, and any part is not absent."""
    return least_fit("phrase" if leaf.text else "part", exact=leaf.exact, partial=leaf.partial)


def _text_miss(leaf: Expectation, label: str) -> str:
    option = "replace `exact` with" if leaf.exact else "add"
    return (
        f"{leaf.text!r} is only part of {_brief(label)!r}. "
        f"If that is what you mean, expect all of it, or {option} `partial: true` beside `text`."
    )


def _log_miss(wanted: str, seen: Observation) -> str:
    for line in (entry.message for entry in seen.logs if entry.level != "hit"):
        if wanted in line:
            return (
                f"The log line {_brief(line)!r} holds {wanted!r} only as part of a longer word or number. "
                "If that is what you mean, write the word or number out."
            )
        if in_line(wanted.casefold(), line.casefold()):
            return f"The log line {_brief(line)!r} differs from {wanted!r} only by case."
    return ""


def _state_miss(leaf: Expectation, seen: Observation) -> str:
    if leaf.value is None or leaf.value not in seen.values:
        return _value_miss("The scene", leaf.scene, seen.scene)
    value, part = plain(seen.values[leaf.value]), leaf.contains
    if isinstance(value, list) and part not in value:
        return next(filter(None, (_value_miss(f"An item of {leaf.value}", part, each) for each in value)), "")
    is_text = isinstance(value, str) and isinstance(part, str)
    if is_text and part not in value and str(part).casefold() in value.casefold():
        return f"{leaf.value} holds a text that differs from {part!r} only by case."
    return _value_miss(leaf.value, leaf.equals, value)


def _value_miss(name: str, wanted: object, actual: object) -> str:
    if not isinstance(wanted, str) or not isinstance(actual, str) or wanted == actual:
        return ""
    if wanted.casefold() == actual.casefold():
        difference = "case"
    elif (found := match(wanted, actual)) and found.fit == "exact":
        difference = "spacing, markup or the style of its characters"
    else:
        return ""
    return f"{name} is {_brief(actual)!r}, which differs from {wanted!r} only by {difference}."


def _logged(leaf: Expectation, seen: Observation) -> bool:
    if leaf.log is not None:
        return any(in_line(leaf.log, entry.message) for entry in seen.logs if entry.level != "hit")
    return any(entry.message == leaf.hit for entry in seen.logs if entry.level == "hit")


def name_of(leaf: Expectation) -> str:
    if leaf.scene is not None:
        return "scene"
    if leaf.changes:
        return "changes"
    return leaf.value or str(leaf).removeprefix("no ")


def _brief(value: Any) -> Any:
    if value is None or isinstance(value, bool | int | float):
        return value
    text = value if isinstance(value, str) else repr(value)
    return value if len(text) <= _MAX_SHOWN else text[:_MAX_SHOWN] + "…"
