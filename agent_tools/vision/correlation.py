"""Score a template at every position of an image, with OpenCV. Importing this is slow."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from playproof.graphs.errors import PlayproofError
from playproof.graphs.geometry import Box

Floats = NDArray[np.float32]

_FLAT_VARIANCE = 4.0
"""Pixels that vary less than this, summed over the channels, hold noise and no shape."""
_MOST_PEAKS = 1000


def correlate(image: Image.Image, template: Image.Image) -> Floats:
    """Normalised correlation from 0 to 1, by the template's top left. Only its opaque pixels count."""
    rgba = np.asarray(template.convert("RGBA"))
    colours, opaque = np.ascontiguousarray(rgba[:, :, :3]), rgba[:, :, 3] >= 128
    if not opaque.any() or colours[opaque].var(axis=0).sum() < _FLAT_VARIANCE:
        raise PlayproofError(
            "The template is flat: its visible pixels are all one colour, so it would match any plain area. "
            "Crop it from a screenshot, with an edge or some of its background."
        )
    if opaque.all():
        scores = cv2.matchTemplate(np.asarray(image), colours, cv2.TM_CCOEFF_NORMED)
    else:
        scores = _masked(np.asarray(image, np.float32) - 128, colours.astype(np.float32), opaque)
    return np.asarray(scores, np.float32).clip(0, 1).round(3)


def peaks(scores: Floats, size: tuple[int, int], threshold: float) -> list[tuple[Box, float]]:
    """The best boxes, leaving out each that overlaps a better one by more than a quarter of each side."""
    width, height = size
    reach_x, reach_y = width * 3 // 4, height * 3 // 4
    is_summit = scores == cv2.dilate(scores, np.ones((3, 3), np.uint8))
    rows, columns = np.nonzero(is_summit & (scores >= np.float32(threshold)))
    taken = np.zeros(scores.shape, bool)
    found: list[tuple[Box, float]] = []
    for index in np.argsort(-scores[rows, columns], kind="stable"):
        x, y = int(columns[index]), int(rows[index])
        if taken[y, x]:
            continue
        taken[max(0, y - reach_y) : y + reach_y + 1, max(0, x - reach_x) : x + reach_x + 1] = True
        found.append(((x, y, x + width, y + height), round(float(scores[y, x]), 3)))
        if len(found) == _MOST_PEAKS:
            break
    return found


def _masked(image: Floats, colours: Floats, opaque: NDArray[np.bool_]) -> Floats:
    """OpenCV's own masked score divides by zero over plain areas, and finds perfect matches there."""
    mask, count = opaque.astype(np.float32), int(opaque.sum())
    pattern = (colours - colours[opaque].mean(axis=0)) * mask[:, :, None]
    spread = _slide((image**2).sum(axis=2), mask)
    for channel in range(3):
        spread -= _slide(image[:, :, channel], mask) ** 2 / count
    norms = np.sqrt(np.maximum(spread, _FLAT_VARIANCE * count) * (pattern**2).sum())
    return np.asarray(_slide(image, pattern) / norms, np.float32)


def _slide(image: Floats, kernel: Floats) -> Floats:
    return np.asarray(cv2.matchTemplate(np.ascontiguousarray(image), kernel, cv2.TM_CCORR), np.float32)
