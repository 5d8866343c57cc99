"""Small pictures, each drawn on a square of 100 units."""

import math
from collections.abc import Callable

from playproof.agent_tools.adapters.sandbox.canvas import AMBER, CREAM, GOLD, INK, TEAL, Canvas

_STEEL, _DARK_STEEL, _LEATHER, _RUBY = "#e6edfb", "#9fadd0", "#8a5636", "#f2587a"


def icon(name: str, size: float) -> Canvas:
    canvas = Canvas((0, 0, 100, 100), zoom=size / 100)
    _ICONS[name](canvas)
    return canvas


def _sword(canvas: Canvas) -> None:
    canvas.polygon([(90, 10), (73, 14), (31, 57), (37, 63)], _STEEL)
    canvas.polygon([(90, 10), (86, 27), (43, 69), (37, 63)], _DARK_STEEL)
    canvas.line([(35, 65), (19, 81)], _LEATHER, 8)
    canvas.line([(23, 52), (48, 77)], GOLD, 8)
    canvas.disc(16, 84, 7, GOLD)


def _shield(canvas: Canvas) -> None:
    half = [(0, -42), (16, -35), (34, -32), (34, 0), (30, 15), (19, 30), (0, 44)]
    for size, left, right in ((1.0, _STEEL, _DARK_STEEL), (0.82, "#4f8cf0", "#3868c8")):
        canvas.polygon([(50 - x * size, 50 + y * size) for x, y in half], left)
        canvas.polygon([(50 + x * size, 50 + y * size) for x, y in half], right)
    canvas.polygon([(50, 32), (62, 48), (50, 66), (38, 48)], GOLD)


def _potion(canvas: Canvas) -> None:
    canvas.rect((42, 8, 58, 24), _LEATHER, 3)
    canvas.rect((40, 22, 60, 44), _STEEL)
    canvas.rect((36, 19, 64, 27), _STEEL, 3)
    canvas.disc(50, 63, 29, _STEEL)
    canvas.disc(50, 63, 24, _RUBY)
    canvas.disc(41, 55, 6, "#ffc2d0")
    canvas.disc(59, 71, 3, "#ffc2d0")


def _lantern(canvas: Canvas) -> None:
    canvas.line([(41, 24), (43, 11), (57, 11), (59, 24)], _DARK_STEEL, 4)
    canvas.polygon([(28, 36), (72, 36), (67, 82), (33, 82)], GOLD)
    canvas.polygon([(50, 44), (59, 65), (41, 65)], CREAM)
    canvas.disc(50, 67, 9, CREAM)
    canvas.polygon([(40, 21), (60, 21), (77, 37), (23, 37)], _DARK_STEEL)
    canvas.rect((28, 81, 72, 91), _DARK_STEEL, 3)


def _amulet(canvas: Canvas) -> None:
    canvas.line([(22, 12), (29, 29), (50, 45), (71, 29), (78, 12)], AMBER, 4)
    canvas.polygon([(50, 36), (76, 63), (50, 94), (24, 63)], GOLD)
    canvas.polygon([(50, 46), (50, 83), (33, 63)], TEAL)
    canvas.polygon([(50, 46), (50, 83), (67, 63)], "#2fae9b")


def _crown(canvas: Canvas) -> None:
    canvas.polygon([(12, 32), (33, 50), (50, 22), (67, 50), (88, 32), (80, 74), (20, 74)], GOLD)
    canvas.rect((18, 70, 82, 82), AMBER, 4)
    for x, y in ((12, 31), (50, 21), (88, 31)):
        canvas.disc(x, y, 6, CREAM)
    canvas.polygon([(50, 46), (58, 56), (50, 66), (42, 56)], _RUBY)


def _star(canvas: Canvas) -> None:
    tips = [(44 if tip % 2 == 0 else 20, tip * math.pi / 5) for tip in range(10)]
    canvas.polygon([(50 + far * math.sin(angle), 53 - far * math.cos(angle)) for far, angle in tips], GOLD)


def _key(canvas: Canvas) -> None:
    for stroke in ([(36, 50), (90, 50)], [(86, 50), (86, 68)], [(70, 50), (70, 64)]):
        canvas.line(stroke, TEAL, 10)
    canvas.disc(26, 50, 22, TEAL)
    canvas.disc(26, 50, 9, (0, 0, 0, 0))


def _coin(canvas: Canvas) -> None:
    canvas.disc(50, 55, 42, AMBER)
    canvas.disc(50, 47, 42, GOLD)
    canvas.polygon([(50, 22), (68, 47), (50, 72), (32, 47)], CREAM)


def _hero(canvas: Canvas) -> None:
    canvas.polygon([(26, 52), (74, 52), (80, 84), (50, 92), (20, 84)], _RUBY)
    canvas.line([(80, 48), (80, 10)], _STEEL, 6)
    canvas.line([(71, 40), (89, 40)], GOLD, 5)
    canvas.rect((14, 40, 86, 66), "#4f8cf0", 13)
    canvas.disc(50, 50, 22, INK)
    canvas.disc(50, 50, 20, _STEEL)
    canvas.line([(50, 42), (50, 68)], GOLD, 8)


def _cursor(canvas: Canvas) -> None:
    outline = [(5, 5), (5, 80), (24, 63), (37, 93), (50, 87), (37, 58), (62, 58), (5, 5)]
    canvas.polygon(outline, "white")
    canvas.line(outline, INK, 6)


_ICONS: dict[str, Callable[[Canvas], None]] = {
    "Sword": _sword,
    "Shield": _shield,
    "Potion": _potion,
    "Lantern": _lantern,
    "Amulet": _amulet,
    "Crown": _crown,
    "star": _star,
    "key": _key,
    "coin": _coin,
    "hero": _hero,
    "cursor": _cursor,
}
