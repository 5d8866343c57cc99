"""Follows a game, and keeps what a replay needs to know."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from playproof.agent_tools.core.events import Event
from playproof.agent_tools.game import Game
from playproof.evals.scenarios import mentions
from playproof.graphs.errors import PlayproofError
from playproof.graphs.steps import Step
from playproof.graphs.verdict import Verdict

_POLL = 0.5


@dataclass
class Played:
    """A step, and the circumstances in which it ran."""

    step: Step
    scale: float | None = 1
    """Frame pixels for each of the step's pixels. None if that is not known."""
    speed: float = 1
    """The game's time scale."""
    paired: bool = False
    """A restore undid its controls."""
    pictures: dict[str, bytes] = field(default_factory=dict)
    decoy_sent: bool = False


@dataclass(frozen=True)
class Pause:
    """Game time that passed outside any step."""

    seconds: float
    cause: str


Happening = tuple[Played, Verdict] | Pause


def read_pictures(step: Step) -> dict[str, bytes]:
    """Read at once, because they may be temporary files."""
    pictures = {}
    for _, path in mentions.images(step):
        with suppress(OSError, ValueError):
            pictures[path] = Path(path).expanduser().read_bytes()
    return pictures


class Follower:
    """Steps come from the game's events, read on a thread because a game keeps only the newest.

    Events do not tell of time control, nor which image coordinates refer to, so those methods are wrapped.
    """

    def __init__(self, game: Game) -> None:
        self.history: list[Happening] = []
        self.fell_behind = False
        self._game = game
        self._lock = threading.RLock()
        self._last = 0
        self._under_way: dict[str, Played] = {}
        self._scale: float | None = 1
        self._speed = 1.0
        self._wrappers: dict[str, Callable[..., Any]] = {}
        self._stopped = False
        self.catch_up()
        self._wrap("see", self._see)
        self._wrap("set_time_scale", self._set_time_scale)
        for name in ("step_frames", "step_until", "see_over_time"):
            self._wrap(name, self._pass_time)
        threading.Thread(target=self._follow, name="playproof-recorder", daemon=True).start()

    def catch_up(self) -> None:
        with self._lock:
            for event in [] if self._stopped else self._game.events(self._last):
                self.fell_behind |= event.number != self._last + 1
                self._last = event.number
                self._take(event)

    def stop(self) -> None:
        with self._lock:
            self.catch_up()
            self._stopped = True
        for name, wrapper in self._wrappers.items():
            if vars(self._game).get(name) is wrapper:  # Or another recorder has wrapped it since.
                setattr(self._game, name, wrapper.__wrapped__)

    def _follow(self) -> None:
        while not self._stopped:
            self._game.events(self._last, _POLL)
            self.catch_up()

    def _take(self, event: Event) -> None:
        data = event.data
        if event.kind == "step":
            self._under_way[data["id"]] = self._begin(Step.model_validate(data["step"]))
        elif event.kind == "input":
            step_id, is_decoy, _ = data["id"].partition(".decoy-")
            if is_decoy and step_id in self._under_way:
                self._under_way[step_id].decoy_sent = True
        elif event.kind == "verdict":
            verdict, played = Verdict.model_validate(data), self._under_way.pop(data["id"], None)
            with suppress(ValidationError):  # A step that is not valid did nothing.
                if not verdict.replayed:
                    self.history.append((played or self._begin(Step.model_validate(verdict.step)), verdict))
        elif event.kind == "frame" and not self._wrappers and data["size"] != data["frame_size"]:
            self._scale = None  # It may have been a shrunk frame, a contact sheet or the scene view.
        elif event.kind == "closed":
            self._stopped = True

    def _begin(self, step: Step) -> Played:
        can = self._game.capabilities
        by_default = can.restore == "exact" and can.harmless_restore
        paired = step.control == "paired" or (step.control == "auto" and by_default)
        return Played(step, self._scale, self._speed, paired, read_pictures(step))

    def _wrap(self, name: str, around: Callable[[Callable[..., Any], dict[str, Any]], Any]) -> None:
        method = getattr(self._game, name)

        @wraps(method)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            arguments = signature(method).bind(*args, **kwargs).arguments
            return method(**arguments) if self._stopped else around(method, arguments)

        self._wrappers[name] = wrapper
        setattr(self._game, name, wrapper)

    def _see(self, see: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        shot = see(**arguments)
        with self._lock:
            self.catch_up()
            if arguments.get("view", "game") == "game":
                self._scale = max(shot.frame_size) / max(shot.size)
        return shot

    def _set_time_scale(self, set_time_scale: Callable[..., Any], arguments: dict[str, Any]) -> None:
        set_time_scale(**arguments)
        with self._lock:
            self.catch_up()
            self._speed = arguments["scale"]

    def _pass_time(self, method: Callable[..., Any], arguments: dict[str, Any]) -> Any:
        began = self._game_time()
        try:
            return method(**arguments)
        finally:
            ended = self._game_time()
            with self._lock:
                self.catch_up()
                if began is not None and ended is not None and ended > began:
                    self.history.append(Pause((ended - began) * self._speed, method.__name__))

    def _game_time(self) -> float | None:
        with suppress(PlayproofError):
            return self._game.probe().time
        return None
