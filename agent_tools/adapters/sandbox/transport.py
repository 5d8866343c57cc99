"""The faults between the caller and the game: lost inputs, lost replies and stopped frames."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field

from playproof.agent_tools.adapters.sandbox.faults import DroppedInput, Fault, Freeze, LostReply, SilentPause
from playproof.agent_tools.adapters.sandbox.state import frames


@dataclass
class _Drop:
    control: str | None
    left: int


@dataclass
class Transport:
    """No part of a save: a restore rewinds none of its counters."""

    repairable_pause: bool = False
    repaired: bool = False
    _paused: bool = False
    _drops: list[_Drop] = field(default_factory=list)
    _replies_to_lose: int = 0
    _freezes: list[Freeze] = field(default_factory=list)
    _frames_until_freeze: int = 0
    _frames_frozen: float = 0

    def inject(self, fault: Fault) -> None:
        match fault:
            case SilentPause(repairable=True):
                self.repairable_pause, self.repaired = True, False
            case SilentPause():
                self._paused = True
            case DroppedInput():
                self._drops.append(_Drop(fault.control, fault.times))
            case LostReply():
                self._replies_to_lose += fault.times
            case Freeze():
                self._freezes.append(fault)

    @property
    def trapped(self) -> bool:
        return self.repairable_pause and not self.repaired

    @property
    def stopped(self) -> bool:
        return self._paused or self.trapped or (self._frames_frozen > 0 and not self._frames_until_freeze)

    def lets_frame_run(self) -> bool:
        """Spend one frame's worth of time, and say whether the game gets it."""
        running = not self.stopped
        if self._frames_until_freeze:
            self._frames_until_freeze -= running
        elif self._frames_frozen:
            self._frames_frozen -= 1
        return running

    def drops(self, names: Collection[str | None]) -> bool:
        """Whether an input to these controls or keys vanishes."""
        for drop in self._drops:
            if drop.left and (drop.control is None or drop.control in names):
                drop.left -= 1
                return True
        return False

    def input_arrived(self) -> None:
        if self._freezes and not self._frames_frozen:
            freeze = self._freezes.pop(0)
            self._frames_until_freeze = frames(freeze.after_input)
            self._frames_frozen = frames(freeze.seconds) if freeze.seconds else math.inf

    def loses_reply(self) -> bool:
        lost = self._replies_to_lose > 0
        self._replies_to_lose -= lost
        return lost
