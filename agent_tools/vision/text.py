"""Find a label in an image."""

import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

from PIL import Image

from playproof.agent_tools.vision import ocr
from playproof.agent_tools.vision.images import ImageSource, load_opaque
from playproof.agent_tools.vision.layout import clip, in_reading_order, shifted
from playproof.agent_tools.vision.ocr import Line
from playproof.graphs.errors import PlayproofError
from playproof.graphs.geometry import Box, center, inside
from playproof.graphs.labels import MATCH_KINDS, MatchKind, match_kind, match_span
from playproof.graphs.sightings import Candidate, Located

_MARGIN = 32
_SEEN_LINES = 20
_SEEN_LENGTH = 80


def read_text(image: ImageSource, region: Box | None = None) -> list[Line]:
    """The lines of text in reading order. One that the region cuts through is read whole."""
    frame = load_opaque(image)
    area = clip(region, frame.size)
    return [
        line
        for line in _lines_touching(frame, area)
        if inside(center(line.box), area) or inside(center(area), line.box)
    ]


def locate_text(image: ImageSource, query: str, region: Box | None = None) -> Located:
    """Every place that shows `query`, best first. With a region, those whose centre is in it."""
    frame = load_opaque(image)
    area = clip(region, frame.size)
    _check_readable(query)
    lines = _lines_touching(frame, area)
    found = [
        (box, Candidate(center(box), box, line.score, kind, line.text))
        for line in lines
        for kind, box in _occurrences(query, line)
        if inside(center(box), area)
    ]
    if not found:
        return _miss(query, lines, whole_image=region is None)
    candidates = [candidate for _, candidate in in_reading_order(found, lambda each: each[0])]
    return Located([each for kind in MATCH_KINDS for each in candidates if each.match == kind])


def _check_readable(query: str) -> None:
    """Text that could never be found must not be reported as absent."""
    if match_kind(query, query) is None:
        raise PlayproofError("The text to look for is empty.")
    alphabet = ocr.alphabet()
    unknown = dict.fromkeys(
        char
        for char in unicodedata.normalize("NFKC", query)
        if not char.isspace() and alphabet.isdisjoint({char, char.lower(), char.upper()})
    )
    if unknown:
        raise PlayproofError(
            f"The OCR model cannot read {''.join(unknown)!r}, so it cannot tell whether {query!r} is on "
            "screen. Use a part of the label without these characters, a picture of it, or the UI list."
        )


def _lines_touching(frame: Image.Image, area: Box) -> list[Line]:
    """Read beyond the area's edges, so that "Gold: 100" is never cut down to "Gold: 10"."""
    left, top, right, bottom = area
    window = clip((left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN), frame.size)
    lines = _read(frame, window, area)
    if any(_may_be_cut(line.box, window, frame.width) for line in lines):
        lines = _read(frame, (0, window[1], frame.width, window[3]), area)
    return in_reading_order(lines, lambda line: line.box)


def _read(frame: Image.Image, window: Box, area: Box) -> list[Line]:
    lines = (replace(line, box=shifted(line.box, *window[:2])) for line in ocr.read_lines(frame.crop(window)))
    return [line for line in lines if _overlap(line.box, area)]


def _overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def _may_be_cut(box: Box, window: Box, frame_width: int) -> bool:
    gap = (box[3] - box[1]) / 2  # About one space.
    return (window[0] > 0 and box[0] - gap < window[0]) or (box[2] + gap > window[2] < frame_width)


def _occurrences(query: str, line: Line) -> Iterator[tuple[MatchKind, Box]]:
    """OCR merges neighbouring labels, so "Buy Buy" holds two equal matches, each with a box of its own."""
    left, top, right, bottom = line.box
    char_width = (right - left) / len(line.text)
    kind, end = None, 0
    while span := match_span(query, line.text[end:]):
        # The span's fractions do not count spaces.
        offsets = [at for at in range(end, len(line.text)) if not line.text[at].isspace()]
        first = min(round(span[1] * len(offsets)), len(offsets) - 1)
        last = max(round(span[2] * len(offsets)) - 1, first)
        kind, start, end = kind or span[0], offsets[first], offsets[last] + 1
        yield kind, (round(left + start * char_width, 1), top, round(left + end * char_width, 1), bottom)


def _miss(query: str, lines: list[Line], *, whole_image: bool) -> Located:
    texts = dict.fromkeys(line.text[:_SEEN_LENGTH] for line in lines)
    nearest = sorted(
        texts, key=lambda text: -SequenceMatcher(None, query.casefold(), text.casefold()).ratio()
    )
    if nearest:
        hint = f"The nearest text read is {nearest[0]!r}. Check the wording, or try one whole word of it."
    else:
        hint = "No text was read. The screen may still be loading."
    if not whole_image:
        hint += " Try a larger region, or none."
    return Located(seen=nearest[:_SEEN_LINES], hint=f"{hint} For stylised lettering, use a picture of it.")
