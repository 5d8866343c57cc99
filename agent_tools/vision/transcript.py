"""All that the recogniser made of one line, and the search for a query in it.

The recogniser (a CTC network) gives each thin slice of a line a probability for every character, and for none.
Its best string is one path through those. A query matches where its own path is nearly as likely.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby

from playproof.graphs.labels import MATCH_KINDS, MatchKind, kind_between, squeezed

Slice = dict[str, float]
"""Probabilities by character. The empty string stands for none."""

_DOUBT = math.log(20)
"""A query may be this much less likely than the best string."""
_DOUBT_PER_CHARACTER = math.log(2)
"""A short query gets less: it has few other characters to vouch for a doubtful one."""
_SAME_SHAPE = str.maketrans("一—–−―口力工二卜夕八へ‘’“”×", "ー----ロカエニトタハヘ''\"\"x")
_NUMBER = re.compile(r"[-−–]?\d+(?:[-.,:/]\d+)*")
_CAPITAL_I = re.compile(r"\b(?=l*[A-Z])[A-Zl]+\b")
"""Many fonts draw I and l alike, and the recogniser prefers "Al" to "AI"."""


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Text without what pixels cannot tell or a query does not mean: case, width, spaces and twin shapes."""
    return squeezed(text).translate(_SAME_SHAPE)


@dataclass(frozen=True, slots=True)
class Glyph:
    char: str
    start: int
    end: int
    """The slices that show it."""


@dataclass(frozen=True, slots=True)
class Match:
    kind: MatchKind
    start: int
    end: int
    """The slices from its first character to its last."""
    doubt: float
    """The log of how much likelier the best string is."""


class Transcript:
    def __init__(self, slices: Sequence[Slice]) -> None:
        self.slices = slices
        self.glyphs = list(_best_path(slices))
        """The best string, spaces included."""
        self.inked = [glyph for glyph in self.glyphs if not glyph.char.isspace()]
        self.text = "".join(glyph.char for glyph in self.glyphs).strip()

    @cached_property
    def certainties(self) -> list[float]:
        """For each character, the probability that it is this one in some case or width."""
        return [
            min(1, max(_folded(each)[fold(glyph.char)] for each in self.slices[glyph.start : glyph.end]))
            for glyph in self.inked
        ]

    @cached_property
    def letters(self) -> frozenset[str]:
        """Every folded character that a match could use."""
        return frozenset("".join(symbol for options in self._doubts for symbol in options))

    def find(self, query: str) -> list[Match]:
        """Matches that do not overlap. OCR merges neighbouring labels, so "Buy Buy" holds two equal ones."""
        wanted = fold(query)
        if not self.letters.issuperset(wanted):
            return []
        kept: list[Match] = []
        for match in sorted(
            self._matches(wanted), key=lambda each: (MATCH_KINDS.index(each.kind), each.doubt)
        ):
            if all(match.end <= other.start or other.end <= match.start for other in kept):
                kept.append(match)
        return [Match(kept[0].kind, each.start, each.end, each.doubt) for each in kept]

    def _matches(self, wanted: str) -> Iterator[Match]:
        """Follow every likely path that spells `wanted`, with the best string on either side of it."""
        limit = min(_DOUBT, _DOUBT_PER_CHARACTER * len(wanted))
        within = {at for glyph in self.glyphs for at in range(glyph.start + 1, glyph.end)}
        starts = {glyph.start for glyph in self.glyphs}
        # By where a path left the best string, how much it has spelt and its last symbol: doubt, first, last.
        paths: dict[tuple[int, int, str], tuple[float, int, int]] = {}
        for at, options in enumerate(self._doubts):
            if at not in within and (at in starts or any(map(wanted.startswith, filter(None, options)))):
                paths[at, 0, ""] = 0, at, at
            earlier, paths = paths, {}
            for (entry, spelt, previous), (doubt, first, last) in earlier.items():
                for symbol, cost in options.items():
                    if doubt + cost > limit:
                        continue
                    steps = []
                    if not symbol:
                        steps.append((spelt, first, last))
                    elif symbol == previous and not (at in starts and symbol.isdigit()):
                        steps.append((spelt, first, at))
                    if symbol and (symbol != previous or at in starts) and wanted.startswith(symbol, spelt):
                        steps.append((spelt + len(symbol), first if spelt else at, at))
                    for count, *span in steps:
                        if doubt + cost < paths.get((entry, count, symbol), (math.inf,))[0]:
                            paths[entry, count, symbol] = doubt + cost, span[0], span[1]
            for (entry, spelt, _), (doubt, first, last) in paths.items():
                if spelt == len(wanted) and at + 1 not in within:
                    if kind := self._kind(wanted, entry, first, last + 1, at + 1):
                        yield Match(kind, first, last + 1, doubt)

    def _kind(self, wanted: str, entry: int, start: int, end: int, leaving: int) -> MatchKind | None:
        """What the path dropped between `entry` and `start`, or `end` and `leaving`, is gone but for spaces."""
        before = "".join(g.char for g in self.glyphs if g.end <= (start if g.char.isspace() else entry))
        after = "".join(g.char for g in self.glyphs if g.start >= (end if g.char.isspace() else leaving))
        read = "".join(g.char for g in self.glyphs if g.end > start and g.start < end)
        if fold(read) != wanted:  # Case tells where a word ends, so take it from what was read.
            read = wanted.upper() if read.isupper() else wanted.capitalize() if read[:1].isupper() else wanted
        return kind_between(before, read, after)

    @cached_property
    def _doubts(self) -> list[dict[str, float]]:
        """For each slice, what it may show, and the log of how much likelier its best character is."""
        odds = [_folded(each) for each in self.slices]
        owners = [glyph for glyph in self.glyphs for _ in glyph.char]
        text = "".join(glyph.char for glyph in self.glyphs)

        def slices_of(pattern: re.Pattern[str]) -> set[int]:
            glyphs = (glyph for found in pattern.finditer(text) for glyph in owners[slice(*found.span())])
            return {at for glyph in glyphs for at in range(glyph.start, glyph.end)}

        for at in slices_of(_CAPITAL_I):
            odds[at]["i"] = max(odds[at].get("i", 0), self.slices[at].get("l", 0))
        numeric, doubts = slices_of(_NUMBER), []
        for at, options in enumerate(odds):
            best = fold(max(self.slices[at], key=self.slices[at].__getitem__))
            top = options[best]
            doubts.append(
                {
                    symbol: max(0, math.log(top / odd))
                    for symbol, odd in options.items()
                    if odd > top * math.exp(-_DOUBT) and _may_replace(best, symbol, in_number=at in numeric)
                }
            )
        return doubts


def _may_replace(best: str, other: str, *, in_number: bool) -> bool:
    """Any number is as plausible as the next, so none is ever turned into another: only O for 0 and such."""
    if other == best:
        return True
    if in_number:
        return other.isalpha() if best.isdigit() else bool(other) and not other.isalnum() and best != "-"
    return best.isalpha() or not (other.isdigit() or other == "-")


def _folded(odds: Slice) -> Slice:
    summed: Slice = {}
    for char, odd in odds.items():
        summed[fold(char)] = summed.get(fold(char), 0) + odd
    return summed


def _best_path(slices: Sequence[Slice]) -> Iterator[Glyph]:
    start = 0
    for char, run in groupby(slices, key=lambda odds: max(odds, key=odds.__getitem__)):
        end = start + len(list(run))
        if char:
            yield Glyph(char, start, end)
        start = end
