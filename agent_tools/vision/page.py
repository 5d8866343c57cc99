"""What was read in an image: runs of text, and the labels that they form together."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from math import exp
from statistics import fmean, median
from typing import TYPE_CHECKING

from playproof.agent_tools.vision.layout import in_reading_order
from playproof.agent_tools.vision.transcript import Match, Slice, Transcript, fold
from playproof.graphs.model.geometry import Box, center
from playproof.graphs.model.observations import Candidate

if TYPE_CHECKING:
    from playproof.agent_tools.vision.rapid import Pixels
    from playproof.agent_tools.vision.strips import Strip

_MOST_JOINED = 3
_RESEMBLANCE = 0.8
"""Under one wrong letter in five. A short word resembles too many others to be read again."""
_LABEL_GAP = 2.5
"""A gap of this many character widths separates two labels. A space is at most two."""
_WORD_GAP = 0.6
"""Runs that are less than this many line heights apart are words of one label."""
_CLEAR = 0.85
"""The mean probability that lettering reaches, and scenery seldom does."""
_SAME_SIZE = 1.3
_MENU_ITEMS = 3
"""Fewer lines that start with a capital may be a title and the start of a sentence."""


@dataclass(frozen=True)
class TextRun:
    """A line, or one of several labels that the detector took for a line."""

    strip: "Strip"
    transcript: Transcript

    @cached_property
    def box(self) -> Box:
        return self.strip.box

    @cached_property
    def ink(self) -> Box:
        """The box without its margins."""
        inked = self.transcript.inked
        return self.box_of(inked[0].start, inked[-1].end)

    @cached_property
    def score(self) -> float:
        return fmean(self.transcript.certainties or [0])

    @property
    def weight(self) -> float:
        """Characters probably right less those probably wrong: a whole reading beats a part of it."""
        return sum(2 * certainty - 1 for certainty in self.transcript.certainties)

    def resembles(self, query: str) -> bool:
        """Whether it has most of the query's letters, and just its digits."""
        wanted, text = fold(query), fold(self.transcript.text)
        same_digits = [*filter(str.isdigit, wanted)] == [*filter(str.isdigit, text)]
        return same_digits and SequenceMatcher(None, wanted, text).ratio() > _RESEMBLANCE

    def may_be_part_of(self, query: str) -> bool:
        """Whether it shows the query, or could if it were not cut off, perhaps through a letter."""
        inner = fold(self.transcript.text)[1:-1]
        shared = SequenceMatcher(None, inner, fold(query)).find_longest_match().size
        return 2 * shared >= len(inner) or bool(self.transcript.find(query))

    def labels(self) -> Iterator["TextRun"]:
        slices = self.transcript.slices
        gap = max(_LABEL_GAP * min(self._pitch, self._slices_per_height), 1.25 * self._slices_per_height)
        room = int(gap / 3)
        cuts = [(a.end, b.start) for a, b in pairwise(self.transcript.inked) if b.start - a.end > gap]
        if not cuts:
            yield self
            return
        starts, ends = [0, *(b - room for _, b in cuts)], [*(a + room for a, _ in cuts), len(slices)]
        for start, end in zip(starts, ends, strict=True):
            yield TextRun(
                self.strip.part(start / len(slices), end / len(slices)), Transcript(slices[start:end])
            )

    def box_of(self, start: int, end: int) -> Box:
        """Slices mark the middle of a character, so half of one is added at each end."""
        pitch, count = self._pitch, len(self.transcript.slices)
        return self.strip.part(max(0, (start - pitch / 2) / count), min(1, (end + pitch / 2) / count)).box

    @cached_property
    def _pitch(self) -> float:
        """Slices from one character to the next."""
        steps = [b.start - a.start for a, b in pairwise(self.transcript.inked)]
        return median(steps or [self._slices_per_height / 2])

    @property
    def _slices_per_height(self) -> float:
        return len(self.transcript.slices) * self.strip.height / self.strip.length


class Page:
    def __init__(self, runs: Sequence[TextRun], pixels: "Pixels") -> None:
        self.runs = in_reading_order(runs, lambda run: run.box)
        self._pixels = pixels

    def find(self, query: str) -> list[Candidate]:
        wanted = set(fold(query))
        found = [
            _candidate([run], match, self._around(run, run))
            for run in self.runs
            if wanted <= run.transcript.letters
            for match in run.transcript.find(query, self._around(run, run))
        ]
        for chain in self._chains:
            if all(wanted & run.transcript.letters for run in chain) and not wanted.difference(
                *(run.transcript.letters for run in chain)
            ):
                found += _across(chain, query, self._around(chain[0], chain[-1]))
        return found

    def _around(self, first: TextRun, last: TextRun) -> tuple[str, str]:
        """What the same label says before one run and after another: "saved" may stand under "Not"."""
        before = "".join(f"{one.transcript.text} " for one, other in self._read_on if other is first)
        return before, "".join(f" {other.transcript.text}" for one, other in self._read_on if one is last)

    @cached_property
    def _read_on(self) -> list[tuple[TextRun, TextRun]]:
        """Pairs of runs that are one label: only a space apart, or a sentence that wraps."""
        from playproof.agent_tools.vision.panels import on_different_panels

        pairs: list[tuple[TextRun, TextRun]] = []
        for one, other in (chain for chain in self._chains if len(chain) == 2):
            if _joins(one, other, _beside):
                near = other.ink[0] - one.ink[2] < _WORD_GAP * max(one.strip.height, other.strip.height)
                is_apart = _is_by_scenery(one, other) or on_different_panels(self._pixels, one.ink, other.ink)
                joined = near and not is_apart
            else:  # A menu may be all in small letters, but a sentence starts with a capital.
                begun = not one.transcript.text[0].islower() or any(one is later for _, later in pairs)
                is_item = _is_title_case(one, other) or self._is_menu_item(other)
                joined = begun and other.transcript.text[0].islower() and not is_item
            if joined:
                pairs.append((one, other))
        return pairs

    def _is_menu_item(self, run: TextRun) -> bool:
        """Whether it may start with a capital, like all of its column. Some fonts draw C and c alike."""
        if not run.transcript.may_start_with_capital:
            return False
        column = [run]
        for one in column:
            column += [
                other
                for other in self.runs
                if other not in column and (_joins(one, other, _beneath) or _joins(other, one, _beneath))
            ]
        capitals = sum(each.transcript.text[0].isupper() for each in column)
        return capitals >= _MENU_ITEMS and all(each.transcript.may_start_with_capital for each in column)

    @cached_property
    def _chains(self) -> list[tuple[TextRun, ...]]:
        """Runs that may be one label, side by side or stacked."""
        chains = []
        for follows in (_beside, _beneath):
            nexts = {run: [each for each in self.runs if _joins(run, each, follows)] for run in self.runs}
            growing: list[tuple[TextRun, ...]] = [(run,) for run in self.runs]
            for _ in range(_MOST_JOINED - 1):
                growing = [(*chain, run) for chain in growing for run in nexts[chain[-1]]]
                chains += growing
        return chains


def _is_by_scenery(one: TextRun, other: TextRun) -> bool:
    """Whether one of them is hardly legible and of another size, as a row of crates or windows is."""
    low, high = sorted((one.strip.height, other.strip.height))
    return min(one.score, other.score) < _CLEAR and high > _SAME_SIZE * low


def _is_title_case(upper: TextRun, lower: TextRun) -> bool:
    """Whether the lower line may start with a capital, as all the other words of the two do."""
    others = [*upper.transcript.text.split(), *lower.transcript.text.split()[1:]]
    return lower.transcript.may_start_with_capital and len(others) > 1 and all(map(str.istitle, others))


def _across(chain: Sequence[TextRun], query: str, around: tuple[str, str]) -> Iterator[Candidate]:
    """Runs count only whole unless they read on, or "New Game" over "Options" would show "Game Options"."""
    texts = [run.transcript.text for run in chain]
    reads_on = all(one[-1] in ":,：，、" or other[0].islower() for one, other in pairwise(texts))
    slices = [each for run in chain for each in (*_hyphen_optional(run.transcript), {" ": 1.0})]
    first_end = len(chain[0].transcript.slices)
    last_start = len(slices) - len(chain[-1].transcript.slices) - 1
    for match in Transcript(slices).find(query, around):
        if match.start < first_end and match.end > last_start and (match.kind == "exact" or reads_on):
            yield _candidate(chain, match, around)


def _hyphen_optional(line: Transcript) -> list[Slice]:
    """A hyphen that ends a line may belong to the word, or only mark its break."""
    slices, last = list(line.slices), line.inked[-1]
    if last.char == "-" and line.text[-2:-1].isalpha():
        slices[last.start : last.end] = [{"-": 0.5, "": 0.5}] * (last.end - last.start)
    return slices


def _candidate(chain: Sequence[TextRun], match: Match, around: tuple[str, str]) -> Candidate:
    boxes, offset = [], 0
    for run in chain:
        inked = run.transcript.inked
        start = match.start - offset if run is chain[0] else inked[0].start
        boxes.append(run.box_of(start, match.end - offset if run is chain[-1] else inked[-1].end))
        offset += len(run.transcript.slices) + 1
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Candidate(
        center(max(boxes, key=lambda box: box[2] - box[0])),  # The middle of them all may be in a gap.
        (min(lefts), min(tops), max(rights), max(bottoms)),
        round(min(run.score for run in chain) * exp(-match.doubt / (match.end - match.start)), 3),
        match.kind,
        around[0] + " ".join(run.transcript.text for run in chain) + around[1],
        fit=match.fit,
    )


def _joins(one: TextRun, other: TextRun, follows: Callable[[Box, Box, float], bool]) -> bool:
    low, high = sorted((one.strip.height, other.strip.height))
    if high > 2 * low or not follows(one.box, other.box, (low + high) / 2):
        return False
    return not (one.transcript.text[-1].isdigit() and other.transcript.text[0].isdigit())  # 1, 2 is not 12.


def _beside(one: Box, other: Box, height: float) -> bool:
    gap = other[0] - one[2]
    return -height < gap < 2 * height and one[0] < other[0] and abs(_drop(one, other)) < height / 3


def _beneath(one: Box, other: Box, height: float) -> bool:
    """At a paragraph's spacing, and flush left, flush right or centred."""
    left, right = other[0] - one[0], other[2] - one[2]
    aligned = min(abs(left), abs(right), abs(left + right) / 2) < height / 2
    return aligned and height / 2 < _drop(one, other) < height * 1.4


def _drop(one: Box, other: Box) -> float:
    return (other[1] + other[3] - one[1] - one[3]) / 2
