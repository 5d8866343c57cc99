"""Find a label in an image."""

from dataclasses import replace
from difflib import SequenceMatcher

from PIL import Image

from playproof.agent_tools.vision import ocr
from playproof.agent_tools.vision.images import ImageSource, load_opaque
from playproof.agent_tools.vision.layout import PixelBox, clip, in_reading_order, shifted
from playproof.agent_tools.vision.ocr import Line, ModelPath, Reading
from playproof.agent_tools.vision.page import Page
from playproof.agent_tools.vision.transcript import fold
from playproof.graphs.model.errors import (
    InvalidInputError,
    UnsupportedError,
)
from playproof.graphs.model.geometry import Box, center, inside
from playproof.graphs.model.observations import Candidate, Located

_MARGIN = 32
_PLAIN_HEIGHT = 10
"""A glance finds lines that are this many of its pixels high. Lower ones it finds only some of the time."""
_SEEN_LINES = 20
_SEEN_LENGTH = 80
LONGEST_QUERY = 1000


def read_text(image: ImageSource, region: Box | None = None, *, ocr_model: ModelPath = None) -> list[Line]:
    """The lines of text in reading order. One that the region cuts through is read whole.

    Args:
        image: A path, a file's bytes or a Pillow image.
        region: The left, top, right and bottom of the part to use, in pixels. By default, all of it.
        ocr_model: `cyrillic`, `korean` or a PaddleOCR recogniser in ONNX format, instead of the bundled one.
    """
    frame = load_opaque(image)
    area = clip(region, frame.size)
    with ocr.lock:
        _, page, window = _read(frame, area, ocr_model)
    lines = (
        Line(
            run.transcript.text,
            _placed(run.box, window),
            round(run.score, 3),
            round(run.transcript.certainty, 3),
        )
        for run in page.runs
    )
    return [line for line in lines if inside(center(line.box), area) or inside(center(area), line.box)]


def locate_text(
    image: ImageSource, query: str, region: Box | None = None, *, ocr_model: ModelPath = None
) -> Located:
    """Every place that shows `query`, best first. With a region, those whose centre is in it.

    Args:
        image: A path, a file's bytes or a Pillow image.
        query: The text to look for. Case and spaces are ignored.
        region: The left, top, right and bottom of the part to use, in pixels. By default, all of it.
        ocr_model: `cyrillic`, `korean` or a PaddleOCR recogniser in ONNX format, instead of the bundled one.
    """
    frame = load_opaque(image)
    area = clip(region, frame.size)
    with ocr.lock:
        _check_readable(query, ocr_model)
        reading, page, window = _read(frame, area, ocr_model, glance_for=query)
        found = _find([page], query, window, area)
        if not _glance_is_enough(found, query, reading):
            reading, page, window = _read(frame, area, ocr_model)
            found = _find([page], query, window, area)
            if all(each.fit != "exact" for each in found):
                found = _find([page, reading.reread_near_matches(query)], query, window, area)
    return Located(found) if found else _miss(query, page, whole_image=region is None)


def locate_new_text(
    image: Image.Image, query: str, earlier: Image.Image, *, ocr_model: ModelPath = None
) -> Located:
    """One place that shows `query` and did not in `earlier`. It is quick, and a miss proves no absence."""
    frame = load_opaque(image)
    if frame.size != earlier.size:
        return locate_text(frame, query, ocr_model=ocr_model)
    area = clip(None, frame.size)
    with ocr.lock:
        reading = ocr.reading_of(frame, area, ocr.recogniser(ocr_model))
        found = _find([reading.glance_at_news(query, load_opaque(earlier))], query, area, area)
    if not _glance_is_enough(found, query, reading):
        found = [it for it in found if locate_text(frame, query, it.box, ocr_model=ocr_model).candidates]
    return Located(found)


def _check_readable(query: str, model: ModelPath) -> None:
    """Text that could never be found must not be reported as absent."""
    if not fold(query):
        raise InvalidInputError("The text to look for is empty.")
    if len(query) > LONGEST_QUERY:
        raise InvalidInputError(
            f"The text to look for has over {LONGEST_QUERY:,} characters. Give a part of it."
        )
    if missing := set(fold(query)) - ocr.recogniser(model).alphabet:
        unknown = "".join(dict.fromkeys(char for char in query if missing & set(fold(char)))) or query
        raise UnsupportedError(
            f"The OCR model cannot read {unknown!r}, so it cannot tell whether {query!r} is on screen. "
            "Set PLAYPROOF_OCR_MODEL (`ocr_model`) to `cyrillic`, `korean` or a PaddleOCR recogniser for "
            "this script, or use a part of the label without these characters, a picture of it, or the "
            "UI list."
        )


def _glance_is_enough(found: list[Candidate], query: str, reading: Reading) -> bool:
    """Whether it found the exact label, large enough that it would not have missed a second one."""
    exact = [each.box for each in found if each.fit == "exact" and each.box]
    plain = all((box[3] - box[1]) * reading.glance_scale >= _PLAIN_HEIGHT for box in exact)
    return bool(exact) and plain and len(fold(query)) > 1


def _read(
    frame: Image.Image, area: PixelBox, model: ModelPath, *, glance_for: str | None = None
) -> tuple[Reading, Page, PixelBox]:
    """Read beyond the area's edges, so that "Gold: 100" is never cut down to "Gold: 10"."""
    left, top, right, bottom = area
    window = clip((left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN), frame.size)
    while True:
        view = frame if window == (0, 0, *frame.size) else frame.crop(window)
        reading = ocr.reading_of(view, shifted(area, -window[0], -window[1]), ocr.recogniser(model))
        page = reading.close if glance_for is None else reading.glance
        runs = [run for run in page.runs if glance_for is None or run.may_be_part_of(glance_for)]
        wider = clip(_widened(window, [_placed(run.box, window) for run in runs]), frame.size)
        if wider == window:
            return reading, page, window
        window = wider


def _widened(window: PixelBox, lines: list[Box]) -> Box:
    """The window, with half as much again on each side where it may cut a line."""
    left, top, right, bottom = window
    across, down = (right - left) / 2, (bottom - top) / 2
    spaced = [(box[0] - (box[3] - box[1]) / 2, box[2] + (box[3] - box[1]) / 2) for box in lines]
    return (
        left - across * any(start < left for start, _ in spaced),
        top - down * any(box[1] <= top for box in lines),
        right + across * any(end > right for _, end in spaced),
        bottom + down * any(box[3] >= bottom for box in lines),
    )


def _find(pages: list[Page], query: str, window: PixelBox, area: PixelBox) -> list[Candidate]:
    found = []
    for each in (candidate for page in pages for candidate in page.find(query)):
        assert each.box
        assert each.center
        box, point = _placed(each.box, window), _placed((*each.center, *each.center), window)[:2]
        if inside(point, area):
            found.append((box, replace(each, box=box, center=point)))
    ordered = [candidate for _, candidate in in_reading_order(found, lambda each: each[0])]
    return sorted(ordered, key=lambda each: each.rank)


def _placed(box: Box, window: PixelBox) -> Box:
    """A box of the window, kept within it, in pixels of the whole image."""
    left, top, right, bottom = (round(each, 1) for each in shifted(box, *window[:2]))
    return max(left, window[0]), max(top, window[1]), min(right, window[2]), min(bottom, window[3])


def _miss(query: str, page: Page, *, whole_image: bool) -> Located:
    texts = dict.fromkeys(run.transcript.text[:_SEEN_LENGTH] for run in page.runs)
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
