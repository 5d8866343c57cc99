"""The faults and their timing. These were fixed before the bench first ran: never tune them to a result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from playproof.evals.benchmarks.faults import plays
from playproof.evals.benchmarks.faults.draws import OneOf, Uniform, describe
from playproof.evals.benchmarks.faults.plays import CLICKS, CLICKS_AND_KEYS, WALKS, Play

TIMER_RANGE = 10
RECEIPTS = OneOf(True, True, True, False)
"""One game in four cannot say whether an input arrived."""
OWN = "OWN"
"""Stands for the control or key that the step uses."""


@dataclass(frozen=True)
class Case:
    name: str
    plays: Sequence[Play]
    faults: list[Any]
    head_start: Uniform | float = 0
    """Seconds that the game runs, with its faults on, before the step begins."""

    @property
    def distribution(self) -> str:
        faults = " + ".join(map(_describe_fault, self.faults)) or "no fault"
        return faults + (f", begun {self.head_start} s earlier" if self.head_start else "")


def _describe_fault(fault: Any) -> str:
    return describe(fault)[1:-1] if isinstance(fault, dict) else describe(fault)


_PHASE = Uniform(0, 2)
_DEAD = {"dead_button": OWN}
_THROWS = {"exception": OWN}
_LATE = {"late_effect": {"control": OWN, "seconds": Uniform(0.05, 5)}}
_TIMER = {"timer": {"control": OWN, "after": Uniform(0, TIMER_RANGE)}}
_DRIFT = {"drift": {"speed": Uniform(0.1, 1), "seconds": Uniform(1, 8)}}
_INCOME = {"passive_income": {"every": Uniform(0.05, 2)}}
_BLINKING = {"blinking": {"period": Uniform(0.2, 4)}}
_POPUP = {"popup": {"every": Uniform(0.5, 5)}}
_DROPPED = {"dropped_input": {"times": OneOf(1, 2, 3), "control": OWN}}
_LOST = {"lost_reply": {"times": OneOf(1, 2, 3)}}
_FREEZE = {"freeze": {"after_input": Uniform(0, 0.2), "seconds": Uniform(0.1, 6)}}

HEALTHY = Case("healthy", plays.EVERY_KIND, [], _PHASE)
TIMER = Case("timer, dead button", CLICKS, [_DEAD, _TIMER])
SAME_EFFECT = Case(
    "wrong_handler, same effect", [plays.BACK], [{"wrong_handler": {"control": OWN, "runs": "Main Menu"}}]
)
"""The input does cause the effect, so no control can tell. It is listed apart."""

CASES = (
    HEALTHY,
    Case("dead_button", CLICKS_AND_KEYS, [_DEAD]),
    Case("invisible_cover", CLICKS, [{"invisible_cover": OWN}]),
    Case("disabled", CLICKS, [{"disabled": OWN}]),
    Case(
        "wrong_handler",
        CLICKS_AND_KEYS,
        [{"wrong_handler": {"control": OWN, "runs": OneOf("Claim", "Hint")}}],
    ),
    Case("exception", CLICKS_AND_KEYS, [_THROWS]),
    Case("exception, after effect", CLICKS_AND_KEYS, [{"exception": {"control": OWN, "after_effect": True}}]),
    Case("late_effect", CLICKS_AND_KEYS, [_LATE]),
    Case("slow_load", [plays.START], [{"slow_load": {"seconds": Uniform(0.1, 8)}}]),
    Case("any_key", [plays.ENTER], ["any_key"]),
    TIMER,
    Case("timer, live button", CLICKS, [_TIMER]),
    Case("blinking", [plays.AWAIT_LABEL], [_BLINKING], _PHASE),
    Case("drift, dead key", WALKS, [_DEAD, _DRIFT], _PHASE),
    Case("drift, live key", WALKS, [_DRIFT], _PHASE),
    Case("passive_income, no effect", plays.AWAIT_GOLD, [_INCOME], _PHASE),
    Case("passive_income, purchase", [plays.BUY, plays.BUY_FOR_LESS], [_INCOME], _PHASE),
    Case("fading_toast", [plays.BUY_FOR_TOAST], [{"fading_toast": {"seconds": Uniform(0.02, 0.5)}}]),
    Case("expiring_prompt", [plays.CLAIM], [{"expiring_prompt": {"seconds": Uniform(0.1, 2)}}]),
    Case("popup", CLICKS_AND_KEYS, [_POPUP], _PHASE),
    Case("silent_pause", CLICKS_AND_KEYS, [{"silent_pause": {"repairable": OneOf(True, False)}}]),
    Case("dropped_input", CLICKS_AND_KEYS, [_DROPPED]),
    Case("lost_reply", CLICKS_AND_KEYS, [_LOST]),
    Case("freeze", CLICKS, [OneOf(_FREEZE, _FREEZE, _FREEZE, "freeze")]),
    Case("inexact_restore", CLICKS, ["inexact_restore", OneOf(_DEAD, _BLINKING), _TIMER]),
    Case(
        "three at once",
        CLICKS_AND_KEYS,
        [OneOf(_DEAD, _LATE, _THROWS), OneOf(_TIMER, _INCOME, _POPUP), OneOf(_DROPPED, _LOST, _FREEZE)],
    ),
    SAME_EFFECT,
)
