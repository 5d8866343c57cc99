"""What each key and gamepad button does."""

from playproof.agent_tools.adapters.sandbox import castle, rules
from playproof.agent_tools.adapters.sandbox.state import Effect
from playproof.agent_tools.adapters.sandbox.world import World

_WALKS = {
    **dict.fromkeys(("w", "up"), (0, 1)),
    **dict.fromkeys(("s", "down"), (0, -1)),
    **dict.fromkeys(("a", "left"), (-1, 0)),
    **dict.fromkeys(("d", "right"), (1, 0)),
}
_PRESSES: dict[str, Effect] = {
    **dict.fromkeys(("space", "south"), castle.jump),
    **dict.fromkeys(("e", "west"), castle.open_door),
    **dict.fromkeys(("escape", "east"), rules.go_back),
    "enter": rules.submit,
    "backspace": rules.erase,
}


def press(world: World, key: str, frames: int, chord: tuple[str, ...] = ()) -> None:
    character = " " if key == "space" else key
    if world.state.typing and len(character) == 1:
        if not {"ctrl", "alt", "meta"}.intersection(chord):
            rules.write(world, character.upper() if "shift" in chord else character)
    elif key in _WALKS:
        castle.steer(world, frames, *_WALKS[key])
    elif key in _PRESSES:
        _PRESSES[key](world)
