"""Reading an image at a glance or closely, and never the same pixels twice. Models load on first use."""

import math
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import east_asian_width

from PIL import Image

from playproof.agent_tools.vision.layout import overlap
from playproof.agent_tools.vision.page import Page, TextRun
from playproof.agent_tools.vision.transcript import Transcript
from playproof.graphs.model.geometry import Box, grown

if TYPE_CHECKING:
    from playproof.agent_tools.vision.changes import ChangeDetector
    from playproof.agent_tools.vision.rapid import Pixels, Recogniser
    from playproof.agent_tools.vision.strips import Strip

ModelPath = str | os.PathLike[str] | None

_GLANCE_PIXELS = 960 * 540
_CLOSE_PIXELS = 1280 * 720, 1920 * 1080
"""A close look enlarges a smaller image towards the first, and shrinks a larger one to the second."""
_LEGIBLE = 0.5
"""Below this mean probability a line is more likely scenery than text."""
_SURE = 0.9
"""A line whose every character is this probable is not read again by a close look."""
_KEPT_IMAGES = 24
_COMPARED_IMAGES = 4
_KEPT_BYTES = 64_000_000
_KEPT_LINES = 512


@dataclass(frozen=True, slots=True)
class Line:
    """A line of text that OCR read.

    Args:
        text: What it says.
        box: Its left, top, right and bottom, in pixels of the image.
        score: The mean probability of its characters.
        certainty: The probability of its least certain character, which may be one that was left out.
    """

    text: str
    box: Box
    score: float
    certainty: float = 1.0


class Reading:
    """The lines that touch one area of an image. Each look is taken when first needed, and then kept."""

    def __init__(self, pixels: bytes, size: tuple[int, int], area: Box, reader: "Recogniser") -> None:
        self.key = size, area, reader, pixels
        self._pixels, self._size, self._area, self._reader = pixels, size, area, reader
        self.glance_scale = min(1, self._scale_to(_GLANCE_PIXELS))
        self._found: dict[bool, list[Strip]] = {}
        """The strips of each look that was taken, by whether it raised the contrast."""

    @cached_property
    def glance(self) -> Page:
        return Page(self._read(self._glance_strips), self._array)

    def glance_at_news(self, query: str, earlier: Image.Image) -> Page:
        """The first line that shows the query and is not in the earlier image, with those round it."""
        from playproof.agent_tools.vision.strips import has_changed

        before, runs = _as_array(earlier.tobytes(), earlier.size), []
        new = [strip for strip in self._glance_strips if has_changed(strip, before, self._array)]
        new.sort(key=lambda strip: abs(math.log(strip.length / strip.height / _slenderness(query))))
        with ThreadPoolExecutor(2) as pool:
            for line in pool.map(self._line, new):
                runs += _legible(line)
                if line.transcript.find(query):
                    pool.shutdown(cancel_futures=True)
                    break
        boxes = [each.box for each in Page(_best_of(runs), self._array).find(query) if each.box]
        return self._with_neighbours([run for run in runs if any(overlap(run.box, it) for it in boxes)])

    def _with_neighbours(self, runs: list[TextRun]) -> Page:
        """A label may begin or go on in another line, and a line in small letters is not where it begins."""
        unread, unfinished, runs = set(self._glance_strips), runs, []
        while unfinished:
            around = [grown(run.box, run.strip.height) for run in unfinished]
            near = [strip for strip in unread if any(overlap(strip.box, box) for box in around)]
            unread.difference_update(near)
            runs += (added := self._read(near))
            unfinished = [run for run in added if run.transcript.text[0].islower()]
        return Page(_best_of(runs), self._array)

    @cached_property
    def _glance_strips(self) -> list["Strip"]:
        return self._strips(self.glance_scale)

    @cached_property
    def close(self) -> Page:
        """The glance and a finer look together. Where both read one place, the better text is kept."""
        least, most = map(self._scale_to, _CLOSE_PIXELS)
        sure = [run for run in self.glance.runs if run.transcript.certainty >= _SURE]
        strips = self._strips(min(2, most, max(1, least)), enhanced=True)
        unread = [strip for strip in strips if not any(_same_place(strip.box, run.box) for run in sure)]
        return Page(_best_of([*self.glance.runs, *self._read(unread)]), self._array)

    def reread_near_matches(self, query: str) -> Page:
        """The lines that nearly spell the query, read at another size. Odd lettering reads differently."""
        near = [run for run in self.close.runs if run.resembles(query) and not run.transcript.find(query)]
        return Page(self._read([run.strip.loosened() for run in near]), self._array)

    def _scale_to(self, pixels: int) -> float:
        return math.sqrt(pixels / math.prod(self._size))

    @cached_property
    def _array(self) -> "Pixels":
        return _as_array(self._pixels, self._size)

    def _strips(self, scale: float, *, enhanced: bool = False) -> list["Strip"]:
        from playproof.agent_tools.vision import strips

        pixels = strips.with_more_contrast(self._array) if enhanced else self._array
        found = strips.find_strips(_detector(), pixels, scale)
        self._found[enhanced] = [
            self._as_before(strip, enhanced) for strip in found if overlap(strip.box, self._area)
        ]
        return self._found[enhanced]

    def _as_before(self, strip: "Strip", enhanced: bool) -> "Strip":
        """Distant scenery moves a line's outline. An unchanged line keeps its own, and so its reading."""
        alike = [each for each in _readings if each._size == self._size and enhanced in each._found]
        for earlier in alike[:_COMPARED_IMAGES]:
            for old in (each for each in earlier._found[enhanced] if abs(each.y - strip.y) < strip.height):
                if _same_place(strip.box, old.box) and self._shows_the_same(earlier, strip.box, old.box):
                    return old
        return strip

    def _shows_the_same(self, other: "Reading", *boxes: Box) -> bool:
        lefts, tops, rights, bottoms = (
            [max(0, round(at)) for at in side] for side in zip(*boxes, strict=True)
        )
        part = slice(min(tops), max(bottoms)), slice(min(lefts), max(rights))
        return bool((self._array[part] == other._array[part]).all())

    def _read(self, strips: list["Strip"]) -> list[TextRun]:
        with ThreadPoolExecutor(2) as pool:
            lines = list(pool.map(self._line, sorted(strips, key=lambda each: -each.length / each.height)))
        return _best_of([run for line in lines for run in _legible(line)])

    def _line(self, strip: "Strip") -> TextRun:
        """A tall strip is a lone narrow character, or a line that runs downwards or upwards."""
        turned = [run for run in map(self._run, strip.turned()) if run.weight > 2]  # Sideways, 8 is "00".
        return max([self._run(strip), *turned], key=lambda run: run.weight)

    def _run(self, strip: "Strip") -> TextRun:
        return TextRun(strip, _transcribe(self._reader, strip.cut_from(self._array).tobytes()))


lock = threading.RLock()
"""Hold it while using anything here. Readings side by side would only share the same two cores."""
_readings: list[Reading] = []


def recogniser(model: ModelPath) -> "Recogniser":
    from playproof.agent_tools.vision import rapid, scripts

    named = model or os.environ.get("PLAYPROOF_OCR_MODEL")
    if (script := str(named).lower()) in scripts.RELEASES:
        named = scripts.model_for(script)
    return rapid.recogniser(Path(named).expanduser().absolute() if named else None)


def reading_of(image: Image.Image, area: Box, reader: "Recogniser") -> Reading:
    # The key is the pixels themselves, not a name or a digest, so a hit cannot be stale.
    new = Reading(image.tobytes(), image.size, area, reader)
    reading = next((each for each in _readings if each.key == new.key), new)
    _readings[:] = [reading, *(each for each in _readings if each is not reading)][:_KEPT_IMAGES]
    while len(_readings) > 1 and sum(len(each.key[-1]) for each in _readings) > _KEPT_BYTES:
        _readings.pop()
    return reading


def forget() -> None:
    """Drop every reading. The models stay loaded."""
    with lock:
        _readings.clear()
        _detector.cache_clear()
        _transcribe.cache_clear()


@cache
def _detector() -> "ChangeDetector":
    from playproof.agent_tools.vision import changes, rapid

    return changes.ChangeDetector(rapid.detector())


@lru_cache(maxsize=_KEPT_LINES)
def _transcribe(reader: "Recogniser", strip: bytes) -> Transcript:
    return Transcript(reader.read(strip))


def _as_array(pixels: bytes, size: tuple[int, int]) -> "Pixels":
    import numpy as np

    return np.frombuffer(pixels, np.uint8).reshape(*size[::-1], 3)


def _slenderness(text: str) -> float:
    """About how many times longer than high its strip is."""
    return 1 + sum(0.7 if east_asian_width(char) == "W" else 0.35 for char in text)


def _legible(line: TextRun) -> list[TextRun]:
    return [run for run in line.labels() if run.score >= _LEGIBLE]


def _best_of(runs: list[TextRun]) -> list[TextRun]:
    kept: list[TextRun] = []
    for run in sorted(runs, key=lambda run: -run.weight):
        if not any(run.strip.is_same_line(other.strip) for other in kept):
            kept.append(run)
    return kept


def _same_place(strip: Box, read: Box) -> bool:
    """Whether no character could hide in the difference."""
    return all(abs(one - other) <= (read[3] - read[1]) / 4 for one, other in zip(strip, read, strict=True))
