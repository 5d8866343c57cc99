"""The `log` and `hit` expectations that have come true since a task began."""

from playproof.agent_tools.game import Game
from playproof.graphs.errors import PlayproofError
from playproof.graphs.expectations import Expectation


class Occurrences:
    def __init__(self, game: Game, leaves: list[Expectation]) -> None:
        self._game, self._awaited = game, list(leaves)
        self._breakpoints: dict[str, int] = {}
        can = game.capabilities
        for leaf in leaves:
            if not (can.hits if leaf.hit else can.logs):
                raise PlayproofError(f"`success` could not be checked. The adapter cannot read {leaf}.")
            if leaf.hit and can.debuggable and leaf.hit not in self._breakpoints:
                file, _, line = leaf.hit.rpartition(":")
                self._breakpoints[leaf.hit] = game.debugger.set_breakpoint(file, int(line), resume=True).id
        self._read = max((entry.number for entry in game.logs()), default=0) if leaves else 0

    def has(self, leaf: Expectation) -> bool:
        return leaf not in self._awaited

    def look(self) -> None:
        """Call it often, since an adapter keeps only so much of the log."""
        if not self._awaited:
            return
        entries = self._game.logs(self._read)
        self._read = max((entry.number for entry in entries), default=self._read)
        lines = [entry.message for entry in entries if entry.level != "hit"]
        hits = [entry.message for entry in entries if entry.level == "hit"]
        self._awaited = [
            leaf
            for leaf in self._awaited
            if not (any(leaf.log in line for line in lines) if leaf.log else leaf.hit in hits)
        ]
        for place in list(self._breakpoints):
            if self._was_hit(place):
                self._awaited = [leaf for leaf in self._awaited if leaf.hit != place]
                # A line in a loop would stop the game on every pass.
                self._game.debugger.remove_breakpoint(self._breakpoints.pop(place))

    def _was_hit(self, place: str) -> bool:
        line = int(place.rpartition(":")[2])
        for each in self._game.debugger.breakpoints():
            # After a new attachment, the id may be that of another breakpoint.
            if (each.id, each.line) != (self._breakpoints[place], line):
                continue
            if (each.bound or each.pending) and not each.stale and each.bound_line in (None, line):
                return each.hits > 0
            raise PlayproofError(f"`success` could not be checked at {place}. {each.reason}".strip())
        raise PlayproofError(f"`success` could not be checked. The breakpoint at {place} was removed.")
