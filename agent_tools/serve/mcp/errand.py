"""One call on its thread, which its client may take back without harm to another client's step."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from threading import Lock, Thread
from typing import Any
from uuid import uuid4

from pydantic import ValidationError

from playproof.agent_tools.game import Game
from playproof.agent_tools.tools.debugger import WaitHit
from playproof.agent_tools.tools.expecting import Acting
from playproof.agent_tools.tools.order import Turn
from playproof.agent_tools.tools.replies import Reply, failure
from playproof.agent_tools.tools.tool import GameTool
from playproof.graphs.errors import PlayproofError
from playproof.graphs.verify.graph import _digest

ProgressWriter = Callable[[dict[str, Any]], None]

_SLICE = 0.1
_HOLD_BACK = 60
"""Seconds that an action waits here for another client's step. One that was abandoned never ends."""


class Traffic:
    """Whose step has the game, as its events tell."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.step: str | None = None
        self.paused = False
        self._last = 0
        self._lock = Lock()

    def catch_up(self, timeout: float = 0) -> None:
        events = self.game.events(self._last, timeout)
        with self._lock:
            for event in (each for each in events if each.number > self._last):
                self._last = event.number
                if event.kind == "step":
                    self.step = event.data["id"]
                elif event.kind in ("verdict", "closed"):
                    self.step = None
                elif event.kind == "pause":
                    self.paused = event.data["paused"]


class Errand:
    def __init__(self, traffic: Traffic, tool: GameTool, arguments: dict[str, Any], *, reads: bool) -> None:
        self._traffic, self._tool, self._arguments, self._reads = traffic, tool, arguments, reads
        self._id = uuid4().hex
        self._cancelled = False

    def run(self, write: ProgressWriter | None) -> Reply:
        if self._tool.call is WaitHit:
            return self._wait_for_hit()
        if issubclass(self._tool.call, Acting) and not self._reads:
            self._let_others_finish()
        if self._cancelled:
            return failure("cancelled", "Nothing was sent.")
        return self._tool._reply(self._arguments, Turn(step_id=self._id), write)

    def cancel(self, work: Future[Reply]) -> None:
        self._cancelled = True
        Thread(target=self._cancel_step, args=(work,), name="playproof-cancel", daemon=True).start()

    def _let_others_finish(self) -> None:
        """Here, because a step cannot be taken out of the game's own queue."""
        deadline = time.monotonic() + _HOLD_BACK
        with suppress(PlayproofError):  # The tool meets it too, and says it better.
            self._traffic.catch_up()
            while self._traffic.step and not self._cancelled and time.monotonic() < deadline:
                self._traffic.catch_up(_SLICE)

    def _cancel_step(self, work: Future[Reply]) -> None:
        traffic, timeout = self._traffic, 0.0
        with suppress(PlayproofError):
            while not work.done():
                traffic.catch_up(timeout)
                timeout = _SLICE
                is_held_up = traffic.paused and not traffic.step and not self._reads
                if traffic.step == _digest(self._id) or is_held_up:
                    traffic.game.cancel()

    def _wait_for_hit(self) -> Reply:
        """In slices, or a cancelled wait would take the next hit and tell nobody."""
        try:
            deadline = time.monotonic() + WaitHit.model_validate(self._arguments).timeout
        except ValidationError:
            return self._tool._reply(self._arguments, Turn(), None)
        while True:
            left = max(deadline - time.monotonic(), 0)
            reply = self._tool._reply({"timeout": min(left, _SLICE)}, Turn(), None)
            is_news = reply.facts["status"] != "no-hit" or "person" in reply.facts
            if is_news or self._cancelled or left <= _SLICE:
                return reply
