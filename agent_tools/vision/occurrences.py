"""Seek an icon's shape, judge each place, and keep one of those that overlap. Importing this is slow."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from playproof.agent_tools.vision.correlation import copies, places
from playproof.agent_tools.vision.icon import Bytes, Floats, Icon, Size
from playproof.agent_tools.vision.likeness import STRICTNESS, Difference, judge
from playproof.graphs.geometry import Box

_MOST = 1000


@dataclass(frozen=True, slots=True)
class Occurrence:
    box: Box
    score: float
    shape: float
    """The correlation alone, which a greyed or recoloured twin also passes."""
    difference: Difference


def occurrences(rgb: bytes, size: Size, ways: list[Icon], threshold: float) -> list[Occurrence]:
    """Those that reach the threshold, and the nearest misses."""
    pixels, limits = np.frombuffer(rgb, np.uint8).reshape(size[1], size[0], 3), size * 2
    taken = np.empty((0, 4), np.float32)
    found = []
    for icon, box, shape in _proposals(pixels, size, ways, threshold):
        sides = np.tile(box[2:] - box[:2], 2)
        visible = box + icon.inset * sides
        is_cut_off = (np.abs(visible - visible.clip(0, limits)) > 1 + sides / 10).any()
        if is_cut_off or _overlaps(visible, taken):
            continue
        score, difference = judge(pixels, icon, box, shape)
        left, top, right, bottom = (round(each) for each in (visible + icon.outset * sides).clip(0, limits))
        found.append(Occurrence((left, top, right, bottom), round(score, 2), shape, difference))
        if found[-1].score >= threshold:
            taken = np.vstack([taken, visible])
            if len(taken) == _MOST:
                break
    return found


def _proposals(
    pixels: Bytes, size: Size, ways: list[Icon], threshold: float
) -> Iterator[tuple[Icon, Floats, float]]:
    """Boxes with their correlations, the surest first."""
    for icon in ways:
        guide = icon.guide_of(pixels)
        yield from ((icon, box, 1.0) for box in copies(guide, icon))
        boxes, shapes = places(guide, icon, icon.scales(size), min(threshold, 0.95) ** (1 / STRICTNESS))
        yield from ((icon, box, shape) for box, shape in zip(boxes, shapes.tolist(), strict=True))


def _overlaps(box: Floats, others: Floats) -> bool:
    """Whether it shares more than a quarter of each side with another, measured on the smaller."""
    shared = np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2])
    return bool((shared > np.minimum(box[2:] - box[:2], others[:, 2:] - others[:, :2]) / 4).all(axis=1).any())
