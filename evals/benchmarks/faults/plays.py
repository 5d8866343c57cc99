"""The steps that the bench plays, each with what the ledger must show for it to have worked."""

from dataclasses import dataclass
from math import inf
from typing import Any

from playproof.evals.benchmarks.faults.draws import Uniform
from playproof.evals.benchmarks.faults.truth import Becomes, Goal, Moves


@dataclass(frozen=True)
class Play:
    scene: str
    action: dict[str, Any]
    expect: dict[str, Any]
    goal: Goal
    control: str = ""
    """What a fault calls the control or key that it uses."""


def _click(scene: str, label: str, expect: dict[str, Any], goal: Goal) -> Play:
    return Play(scene, {"click": label}, expect, goal, label)


_HOLD = Uniform(0.1, 1)
_SOME = 0.01
_PAID, _JUMPED = Moves("player.gold", -50), Moves("player.jumps", 1)
_WALKED = Moves("player.y", _SOME, inf)
_GOLD, _Y = {"value": "player.gold"}, {"value": "player.y"}
_W = {"key": {"name": "W", "hold": _HOLD}}

OPEN_SHOP = _click("Menu", "Shop", {"scene": "Shop"}, Becomes("scene", "Shop"))
START = _click("Menu", "Start Game", {"scene": "Castle"}, Becomes("scene", "Castle"))
BACK = _click("Shop", "Back", {"no_text": "Merchant"}, Becomes("text:Merchant", False))
BUY = _click("Shop", "Buy", _GOLD | {"changes_by": -50}, _PAID)
BUY_FOR_LESS = _click("Shop", "Buy", _GOLD | {"decreases": True}, _PAID)
BUY_FOR_TOAST = _click("Shop", "Buy", {"text": "Purchased"}, Becomes("text:Purchased"))
BUY_FOR_LOG = _click("Shop", "Buy", {"log": "Bought Sword"}, _PAID)
MUTE = _click(
    "Settings", "Music", {"value": "settings.music", "equals": False}, Becomes("settings.music", False)
)
CLAIM = _click("Menu", "Claim", _GOLD | {"changes_by": 25}, Moves("player.gold", 25))
JUMP = Play("Castle", {"key": "Space"}, {"value": "player.jumps", "changes_by": 1}, _JUMPED, "space")
ESCAPE = Play("Shop", {"key": "Escape"}, {"scene": "Menu"}, Becomes("scene", "Menu"), "escape")
ENTER = Play("Menu", {"key": "Enter"}, {"scene": "Castle"}, Becomes("scene", "Castle"), "enter")
WALKS = (
    Play("Castle", _W, _Y | {"increases": True}, _WALKED, "w"),
    Play("Castle", {"key": {"name": "W", "hold": 1}}, _Y | {"changes_by": 3}, Moves("player.y", 3), "w"),
    Play("Castle", {"key": {"name": "W", "hold": 1}}, _Y | {"above": 2}, Moves("player.y", 2, inf), "w"),
)

# These expect what the action never does, and a fault may.
AWAIT_LABEL = _click("Settings", "Music", {"text": "Ready"}, Becomes("text:Ready"))
AWAIT_GOLD = (
    _click("Shop", "Shield", _GOLD | {"increases": True}, Moves("player.gold", _SOME, inf)),
    _click("Shop", "Shield", _GOLD | {"changes_by": 1}, Moves("player.gold", 1)),
    _click("Shop", "Shield", _GOLD | {"above": 104}, Moves("player.gold", _SOME, inf)),
)

CLICKS = (OPEN_SHOP, BACK, BUY, BUY_FOR_TOAST, BUY_FOR_LOG, MUTE)
CLICKS_AND_KEYS = (*CLICKS, JUMP, ESCAPE)

EVERY_KIND = (
    *CLICKS_AND_KEYS,
    *WALKS,
    START,
    BUY_FOR_LESS,
    _click("Shop", "Buy", {"value": "player.inventory", "contains": "Sword"}, _PAID),
    _click("Shop", "Buy", {"all": [{"text": "Purchased"}, _GOLD | {"equals": 50}]}, _PAID),
    _click("Shop", "Buy", {"any": [{"text": "Not enough gold"}, _GOLD | {"below": 100}]}, _PAID),
    Play("Shop", {"click": {"text": "Buy", "count": 2}}, _GOLD | {"equals": 0}, Moves("player.gold", -100)),
    Play(
        "Shop",
        {"click": {"text": "Details", "nth": 1}},
        {"text": "iron rim"},
        Becomes("shop.selected", "Shield"),
    ),
    Play("Menu", {"click": {"name": "Hint"}}, {"text": "key north"}, Becomes("text:Take the key north")),
    Play("Menu", {"click": {"path": "Menu/Settings"}}, {"text": "Options"}, Becomes("scene", "Settings")),
    Play("Menu", {"click": {"at": [Uniform(120, 450), 440]}}, OPEN_SHOP.expect, OPEN_SHOP.goal),
    Play("Menu", {"click": {"text": "Shop", "hold": _HOLD}}, OPEN_SHOP.expect, OPEN_SHOP.goal),
    Play(
        "Settings",
        {"drag": {"from": "Volume", "to": {"at": [Uniform(780, 890), 320]}, "seconds": _HOLD}},
        {"value": "settings.volume", "above": 0.7},
        Moves("settings.volume", 0.2, 0.5),
    ),
    Play(
        "Settings",
        {"set": {"text": "Volume", "to": 0.2}},
        {"value": "settings.volume", "equals": 0.2},
        Becomes("settings.volume", 0.2),
    ),
    Play(
        "Settings",
        {"type": {"text": "Ada", "into": "Hero name", "submit": True}},
        {"log": "Name set to Ada"},
        Becomes("player.name", "Ada"),
    ),
    Play("Shop", {"scroll": 2}, {"text": "Crown"}, Becomes("text:Crown")),
    Play(
        "Castle",
        {"look": {"by": [100, 0], "seconds": _HOLD}},
        {"value": "player.yaw", "changes_by": 20, "within": 0.1},
        Moves("player.yaw", 19.9, 20.1),
    ),
    Play("Castle", {"gamepad": "south"}, {"value": "player.jumps", "increases": True}, _JUMPED),
    Play("Castle", {"gamepad": {"left_stick": [0, 1], "hold": _HOLD}}, _Y | {"increases": True}, _WALKED),
    Play("Castle", {"sequence": [_W, {"wait": _HOLD}, {"key": "Space"}]}, JUMP.expect, _JUMPED),
    Play(
        "Shop",
        {"command": {"name": "give_gold", "args": {"amount": 7}}},
        _GOLD | {"changes_by": 7},
        Moves("player.gold", 7),
    ),
)
