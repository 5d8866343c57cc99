"""The secrets of a play: what went into password fields, and text that went into no field at all."""

import re
from collections.abc import Iterable, Sequence
from itertools import count

from playproof.agent_tools.game.secrets import Secrets
from playproof.agent_tools.util.masking import SHORTEST
from playproof.evals.recording.play import ENTERS, Gesture
from playproof.graphs.verify.listed import canvases

_SHIFTED = dict(zip("`1234567890-=[]\\;',./", '~!@#$%^&*()_+{}|:"<>?', strict=True))
_SHIFTS = ("shift", "rightshift")
_CHARACTERS = {"space": " ", "backspace": "\b", "tab": "\t"} | dict.fromkeys(ENTERS, "\n")
_CHARACTERS |= {f"numpad{digit}": str(digit) for digit in range(10)}
_STEERING = set("wasd ")
_FEWEST_KINDS = 3
_HELD = 0.4
"""Seconds. Nobody types like that, since the key would start to repeat."""
_STARS = re.compile(r"[*•●]{2}")


class TypedSecrets:
    def __init__(self, known: Iterable[str]) -> None:
        """`known` are the environment variables that the setting `secrets` names."""
        self.masks = Secrets()
        self.values = {name: self.masks.learn(name) for name in known}

    def name_for(self, value: str, field: str) -> str:
        """The variable that is to hold the value, such as GAME_PASSWORD for the field "Password"."""
        if known := next((name for name, each in self.values.items() if each == value), None):
            return known
        stem = "_".join(["GAME", *(re.findall("[A-Z0-9]+", field.upper()) or ["PASSWORD"])])
        names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
        name = next(each for each in names if each not in self.values)
        self.values[name] = value
        if len(value) >= SHORTEST:
            self.masks.add(name, value)
        return name


def characters_of(gesture: Gesture) -> str:
    """What its keys would type, as on a US keyboard unless the game says. Empty if any key would not."""
    typed, shifts = "", 0
    for each in gesture.inputs:
        if each.name in _SHIFTS:
            shifts += 1 if each.kind == "down" else -1
        elif len(each.name) != 1 and each.name not in _CHARACTERS:
            return ""
        elif each.kind == "down":
            plain = _SHIFTED.get(each.name, each.name.upper()) if shifts else each.name
            typed += each.text or _CHARACTERS.get(each.name, plain)
    return typed


def possible_password(run: Sequence[Gesture]) -> str | None:
    """The text of keys that may have gone into a field that is not listed, so that nothing says its kind."""
    text = ""
    for character in "".join(map(characters_of, run)):
        text = text[:-1] if character == "\b" else text + character
    before, after = run[0].effects.before, run[-1].effects.last
    if any(_STARS.search(each) for each in after.texts if each not in before.texts):
        return text.strip("\n") and text
    kinds = set(text.strip().lower())
    is_tapped = len(kinds) > 1 and not kinds <= _STEERING and not any(map(_holds_a_key, run))
    is_text = text.strip().isdigit() or is_tapped or len(kinds - _STEERING) >= _FEWEST_KINDS
    may_be_field = canvases(before.controls) or any(it.is_secret for each in run for it in each.inputs)
    return text if may_be_field and len(text) >= SHORTEST and is_text else None


def _holds_a_key(gesture: Gesture) -> bool:
    down: dict[str, float] = {}
    for each in gesture.inputs:
        if each.kind == "down":
            down[each.name] = each.time
        elif each.name not in _SHIFTS and each.time - down.get(each.name, each.time) >= _HELD:
            return True
    return False
