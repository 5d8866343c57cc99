"""What an action truly did. This reads the ledger, and knows neither verdicts nor expectations."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from playproof.agent_tools.adapters.sandbox.ledger import Entry, Ledger

_ROUNDING = 1e-3


@dataclass(frozen=True)
class Becomes:
    what: str
    value: Any = True

    def met_by(self, changes: Sequence[Entry]) -> bool:
        return any(change.what == self.what and change.after == self.value for change in changes)


@dataclass(frozen=True)
class Moves:
    """By `least`, or by anything from there to `most`."""

    what: str
    least: float
    most: float | None = None

    def met_by(self, changes: Sequence[Entry]) -> bool:
        amount = sum(change.amount or 0 for change in changes if change.what == self.what)
        most = self.least if self.most is None else self.most
        return self.least - _ROUNDING <= amount <= most + _ROUNDING


Goal = Becomes | Moves


@dataclass(frozen=True)
class Truth:
    worked: bool
    """The changes that one input caused meet the goal."""
    arrivals: int
    effects: int
    """How many inputs changed anything."""


def read_truth(ledger: Ledger, goal: Goal) -> Truth:
    caused: dict[str | None, list[Entry]] = defaultdict(list)
    for change in ledger.changes():
        if change.cause == "input":
            caused[change.input_id].append(change)
    return Truth(any(map(goal.met_by, caused.values())), len(ledger.deliveries()), len(caused))
