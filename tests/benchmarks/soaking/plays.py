"""Random steps for the rig's scene Soak, each with what the game should see of it."""

from dataclasses import dataclass
from typing import Any

WIDTH, HEIGHT = 160, 90
PAD_ROWS, OPEN_ROWS = (26, 44), (48, 88)
"""Where the EventSystem takes a pointer, and where only a device does."""


@dataclass(frozen=True)
class Play:
    name: str
    action: dict[str, Any]
    expected: str
    """The count that the step says will rise."""
    effect: str | None = None
    """The count that really does."""
    points: tuple[float, ...] = ()
    """Where the game should see the press and the release, in its own pixels."""
    text: str = ""

    @property
    def is_rigged(self):
        return self.effect != self.expected

    @property
    def step(self):
        # Ticks come by themselves, so any rise would do for a check with no control.
        change = {"increases": True} if self.expected == "ticks" else {"changes_by": 1}
        expect = {"value": f'Soak.Soak.counts["{self.expected}"]', **change}
        # A rigged step waits all of it. An honest one needs it only when the machine stalls the game.
        return self.action | {"expect": expect, "timeout": 1 if self.is_rigged else 30}


def honest(rng, scale):
    """`scale` is the game's pixels to one of the image last shown."""

    def pointing(name, effect, rows, *, drags=False, **options):
        start, end = (
            [rng.randrange(1, WIDTH // scale), rng.randrange(rows[0] // scale, rows[1] // scale)]
            for _ in range(2)
        )
        end = end if drags else start
        action = {"drag": {"from": {"at": start}, "to": {"at": end}, "seconds": 0.1}}
        if not drags:
            action = {"click": {"at": start, **options}}
        points = tuple(each for x, y in (start, end) for each in (x * scale, HEIGHT - y * scale))
        return Play(name, action, effect, effect, points)

    text = "".join(rng.choices("abcXYZ019é剑", k=rng.randint(1, 6)))
    typing = {"type": {"text": text, "into": {"name": "Name"}, "submit": True}}
    return rng.choice(
        [
            Play("UI click by text", {"click": "Add"}, "button", "button", (0, 0, 0, 0)),
            Play("UI typing", typing, "field", "field", text=text),
            pointing("UI click at a point", "pad", PAD_ROWS),
            pointing("UI drag", "pad", PAD_ROWS, drags=True),
            pointing("mouse click", "mouse", OPEN_ROWS),
            pointing("mouse drag", "mouse", OPEN_ROWS, drags=True),
            pointing("touch", "touch", OPEN_ROWS, touch=True),
            Play("key", {"key": "Space"}, "key", "key"),
            Play("gamepad", {"gamepad": "south"}, "gamepad", "gamepad"),
        ]
    )


RIGGED = [
    Play("dead button", {"click": "Dead"}, "button"),
    Play("covered button", {"click": "Locked"}, "locked"),
    Play("unbound key", {"key": "F9"}, "key"),
    Play("wrong handler", {"key": "Space"}, "gamepad", "key"),
    Play("dead button, rising count", {"click": "Dead"}, "ticks"),
]
