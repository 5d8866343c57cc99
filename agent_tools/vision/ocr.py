"""One shared OCR engine, loaded on first use, that never reads the same pixels twice in a row."""

import threading
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Protocol

from PIL import Image

from playproof.graphs.geometry import Box


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    box: Box
    score: float
    certainty: float = 1
    """The probability of its least certain character."""


class Engine(Protocol):
    alphabet: frozenset[str]
    """Every character that it can return."""

    def read(self, image: Image.Image) -> list[Line]:
        """The lines in an RGB image, in that image's pixels."""


_lock = threading.Lock()


def read_lines(image: Image.Image) -> tuple[Line, ...]:
    pixels = image.tobytes()
    with _lock:
        return _read_pixels(image.size, pixels)


def alphabet() -> frozenset[str]:
    with _lock:
        return _engine().alphabet


@lru_cache(maxsize=6)
def _read_pixels(size: tuple[int, int], pixels: bytes) -> tuple[Line, ...]:
    # The key is the pixels themselves, not a name or a digest, so a hit cannot be stale.
    return tuple(_engine().read(Image.frombytes("RGB", size, pixels)))


@cache
def _engine() -> Engine:
    from playproof.agent_tools.vision.rapid import RapidEngine

    return RapidEngine()
