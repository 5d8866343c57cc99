"""The strips of an image that hold lines of text, cut out for the recogniser. Importing this is slow."""

import math
from dataclasses import dataclass, replace
from typing import Protocol

import cv2
import numpy as np

from playproof.agent_tools.vision.layout import overlap
from playproof.agent_tools.vision.rapid import GRID, LINE_HEIGHT, Pixels
from playproof.graphs.model.geometry import Box

CORE = 0.2
"""Heat from which a pixel is part of a line. It is generous, since the recogniser rejects what is no text."""
_GROWTH = 1.6
"""The detector marks a shrunken core of each line. This is PaddleOCR's own factor for growing it back."""
_END_ROOM = 0.25
"""Heights to add at each end, for a minus sign or a full stop that the detector left out."""
_TILT = 4
"""Degrees below which a slope is noise in the outline."""
_STEEP = 70
"""Degrees above which a slope may be a lone italic character."""
_TALL = 1.5
_SPECK = 5
"""Pixels that hold no character. Enlarged for the recogniser, such a speck can pass for a 1."""
_NEIGHBOURHOOD = 49, 49
"""Wider than any stroke, so that a letter is compared with its background."""
_MOST_GAIN = 4
"""More would turn the noise of a plain background into shapes."""
_LOOSE = 1.5
_LONGEST = 4000


class _Detector(Protocol):
    def heat(self, pixels: Pixels) -> Pixels: ...


@dataclass(frozen=True, slots=True)
class Strip:
    x: float
    y: float
    """Its centre."""
    length: float
    height: float
    angle: float = 0
    """Clockwise, in radians."""
    stretch: float = 1
    """How much its cut is widened."""
    room: int = 0
    """What was added to each end of its length."""

    @property
    def box(self) -> Box:
        cos, sin = abs(math.cos(self.angle)), abs(math.sin(self.angle))
        across = (self.length * cos + self.height * sin) / 2
        down = (self.length * sin + self.height * cos) / 2
        return self.x - across, self.y - down, self.x + across, self.y + down

    def is_same_line(self, other: "Strip") -> bool:
        """Whether they cover the same text. The margin of a large caption can hold a whole small line."""
        small, large = sorted((self, other), key=lambda each: each.height)
        drop = (small.y - large.y) * math.cos(large.angle) - (small.x - large.x) * math.sin(large.angle)
        in_margin = small.height < large.height * 2 / 3 and abs(drop) > large.height / 3
        return not in_margin and self._overlap(other) >= 0.5

    def _overlap(self, other: "Strip") -> float:
        """The share of the smaller strip that the other covers. The boxes of tilted ones overstate it."""
        boxes = overlap(self.box, other.box)
        if not (boxes and (self.angle or other.angle)):
            return boxes
        shared, _ = cv2.intersectConvexConvex(self._corners, other._corners)
        return shared / min(self.length * self.height, other.length * other.height)

    @property
    def _corners(self) -> Pixels:
        return cv2.boxPoints(((self.x, self.y), (self.length, self.height), math.degrees(self.angle)))

    def part(self, start: float, end: float) -> "Strip":
        """The stretch between two fractions of its length."""
        along = (start + end - 1) / 2 * self.length
        x, y = self.x + along * math.cos(self.angle), self.y + along * math.sin(self.angle)
        return replace(self, x=x, y=y, length=(end - start) * self.length, room=0)

    def turned(self) -> list["Strip"]:
        """If it is tall, the same line read downwards and upwards, with its room moved to those ends."""
        width = self.length - 2 * self.room
        if self.height <= _TALL * width:
            return []
        return [
            _with_room(replace(self, length=self.height, height=width, angle=self.angle + turn))
            for turn in (math.pi / 2, -math.pi / 2)
        ]

    def loosened(self) -> "Strip":
        """With more room above and below, which makes the letters smaller to the recogniser."""
        return replace(self, height=self.height * _LOOSE, stretch=_LOOSE)

    def cut_from(self, pixels: Pixels) -> Pixels:
        length, height = max(1, round(self.length)), max(1, round(self.height))
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        across, down = (length - 1) / 2, (height - 1) / 2
        left, top = self.x - 0.5 - across * cos + down * sin, self.y - 0.5 - across * sin - down * cos
        cut = cv2.warpAffine(
            pixels,
            np.array([[cos, -sin, left], [sin, cos, top]]),
            (length, height),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        width = min(max(16, 8 * round(self.stretch * length * LINE_HEIGHT / height / 8)), _LONGEST)
        return cv2.resize(cut, (width, LINE_HEIGHT))


def find_strips(detector: _Detector, pixels: Pixels, scale: float) -> list[Strip]:
    """The lines that the detector sees in a copy of the image at `scale`, in the image's own pixels."""
    height, width = pixels.shape[:2]
    if _is_plain(pixels, (0, 0, width, height)):
        return []
    size = max(1, round(width * scale)), max(1, round(height * scale))
    copy = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale <= 0.5 else cv2.INTER_LINEAR)
    padded = cv2.copyMakeBorder(copy, 0, -size[1] % GRID, 0, -size[0] % GRID, cv2.BORDER_REPLICATE)
    cores = (detector.heat(padded)[: size[1], : size[0]] > CORE).astype(np.uint8)
    outlines, _ = cv2.findContours(cores, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    strips = [_grown(outline, scale) for outline in outlines if min(cv2.boundingRect(outline)[2:]) > 1]
    lines = [_with_room(strip) for strip in _merged(strips) if max(strip.length, strip.height) > _SPECK]
    return [line for line in lines if not _is_plain(pixels, line.box)]


def with_more_contrast(pixels: Pixels) -> Pixels:
    """Each neighbourhood's range of colour is stretched, so that faint text shows."""
    around = cv2.blur(pixels, _NEIGHBOURHOOD)
    grey = cv2.cvtColor(cv2.absdiff(pixels, around), cv2.COLOR_RGB2GRAY)
    reach = cv2.blur(cv2.dilate(grey, np.ones(_NEIGHBOURHOOD, np.uint8)), _NEIGHBOURHOOD)
    gain = cv2.LUT(reach, np.clip(128 / np.arange(1, 257, dtype=np.float32), 1, _MOST_GAIN))
    return cv2.blendLinear(pixels, around, gain, 1 - gain)


def has_changed(strip: Strip, before: Pixels, after: Pixels) -> bool:
    """By a good part of its own contrast, which scenery that moves behind a translucent panel does not."""
    old, new = _part(before, strip.box), _part(after, strip.box)
    contrast = int(np.ptp(new, axis=(0, 1)).max())
    return cv2.norm(old, new, cv2.NORM_INF) > contrast / 4


def _is_plain(pixels: Pixels, box: Box) -> bool:
    """Whether it is all one colour. On an empty screen the detector imagines hundreds of lines."""
    part = _part(pixels, box)
    return bool((part == part[:1]).all() and (part[:1] == part[:1, :1]).all())


def _part(pixels: Pixels, box: Box) -> Pixels:
    left, top, right, bottom = (max(0, round(each)) for each in box)
    return pixels[top : bottom + 1, left : right + 1]


def _with_room(strip: Strip) -> Strip:
    room = round(_END_ROOM * min(strip.height, 2 * strip.length))
    return replace(strip, length=strip.length + 2 * room, room=room)


def _grown(outline: Pixels, scale: float) -> Strip:
    (x, y), (length, height), degrees = cv2.minAreaRect(outline)
    if length < height:
        length, height, degrees = height, length, degrees + 90
    degrees = (degrees + 90) % 180 - 90
    tilted = _TILT < abs(degrees) < _STEEP and length > 2 * height
    if tilted:
        x, y, length, height = x + 0.5, y + 0.5, length + 1, height + 1
    else:
        left, top, length, height = cv2.boundingRect(outline)
        x, y = left + length / 2, top + height / 2
    growth = _GROWTH * length * height / (length + height)
    strip = Strip(x / scale, y / scale, (length + growth) / scale, (height + growth) / scale)
    return replace(strip, angle=math.radians(degrees)) if tilted else _upright(strip.box)


def _upright(box: Box) -> Strip:
    """On whole pixels, so that the same text gives the same cut."""
    left, top, right, bottom = map(round, box)
    return Strip((left + right) / 2, (top + bottom) / 2, max(1, right - left), max(1, bottom - top))


def _merged(strips: list[Strip]) -> list[Strip]:
    """Strips that run into each other are one line. Apart, each would read half a letter of the other."""
    merged: list[Strip] = []
    for strip in sorted(strips, key=lambda each: each.box[0]):
        at = next((at for at, earlier in enumerate(merged) if _runs_into(earlier, strip)), None)
        if at is None:
            merged.append(strip)
        else:
            lefts, tops, rights, bottoms = zip(merged[at].box, strip.box, strict=True)
            merged[at] = _upright((min(lefts), min(tops), max(rights), max(bottoms)))
    return merged


def _runs_into(left: Strip, right: Strip) -> bool:
    level = abs(left.y - right.y) + abs(left.height - right.height) / 2 < max(left.height, right.height) / 3
    return level and not (left.angle or right.angle) and left.box[2] > right.box[0]
