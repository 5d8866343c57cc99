"""The explorer's hands and eyes: one game at a time, where on the map it is, and what has gone wrong."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from typing import Any, Literal
from urllib.parse import urlsplit
from uuid import uuid4

from PIL import Image

from playproof.agent_tools.game.game import Game
from playproof.agent_tools.util.deadlines import Deadline
from playproof.evals.explore import words
from playproof.evals.explore.screens import Edge, Map, Screen, Trail, route
from playproof.evals.explore.views import (
    Move,
    View,
    is_all_canvas,
    perhaps_misread,
    view_of_list,
    view_of_pixels,
    wait_move,
    without_scenery,
)
from playproof.evals.recording.inference import ANY_CHANGE, has_number, suggest_expectations
from playproof.graphs.model.errors import NotConnectedError, PlayproofError
from playproof.graphs.model.observations import LogEntry
from playproof.graphs.model.steps import TIMEOUT
from playproof.graphs.model.verdict import Changes, Verdict
from playproof.graphs.verify.trace import kind_of_exception

Data = dict[str, Any]
"""A step or an expectation, as in a scenario."""

PATIENCE = 12
"""Seconds that a transition may take."""
WATCH = 3
"""Seconds for which a screen is watched to learn what it does by itself."""

_GLANCE = 0.25
_MARGIN = 40
"""By pixels the pointer waits this far from a corner, since a game's own cursor would hide letters."""
_FRAME_SIZE = (960, 960)
_FULL_SIZE = 8192
"""A smaller picture would change the meaning of coordinates."""


class OutOfTimeError(Exception):
    pass


@dataclass(frozen=True)
class Incident:
    """Trouble that followed a move, and may or may not be its fault."""

    kind: Literal["exception", "crash", "hang"]
    message: str
    screen: Screen
    move: Move
    trail: Trail
    """Up to the move."""
    seconds: float
    signature: str = ""
    """The same for each throw of one exception."""


class Player:
    def __init__(self, connect: Callable[[], Game], avoid: Sequence[str], deadline: Deadline) -> None:
        self.map = Map()
        self.here: Screen | None = None
        """None while no game runs."""
        self.view = View()
        self.trail = Trail()
        self.incidents: list[Incident] = []
        self.ambient: dict[str, str] = {}
        """The exceptions that the game throws anyway, by their signature."""
        self.on_view: Callable[[Screen, View], None] = lambda *_: None
        self.size: tuple[int, int] | None = None
        self.sees_inside = False
        """The game tells what handled an input."""
        self.revised = False
        """A step has failed after its verdict."""
        self.actions = self.starts = 0
        self._connect, self._avoid, self.deadline = connect, avoid, deadline
        self._game: Game | None = None
        self._log_cursor = 0
        self._now = self._sent_at = self._ready_at = self._start_takes = 0.0
        self._failure, self._has_stalled = "", False
        self._site = ""
        self._is_pointing = False
        """The pointer may hide some text."""

    @property
    def game(self) -> Game:
        assert self._game is not None
        return self._game

    def restart(self) -> None:
        if self.here and not self.trail.last and self.here is self.map.start:
            return
        self.close()
        self._require_time()
        self._game, self._log_cursor, self._failure, self._site = self._connect(), 0, "", ""
        self.trail, self.starts, self._is_pointing = Trail(), self.starts + 1, True
        self.sees_inside, began = self.game.capabilities.handling, self._clock()
        self._settle(None, least=WATCH, expected=next(iter(self.map.screens), None))
        self._start_takes = max(self._start_takes, self._ready_at - began)
        self.ambient |= self._thrown()
        if not self.here:
            raise NotConnectedError(f"The game stopped before anything was pressed. {self._failure}".strip())
        if self.here is not self.map.start:  # A game that Playproof only joins runs on where it was.
            self.walk(route(self.here, self.map.start) or ())

    def close(self) -> None:
        game, self._game, self.here = self._game, None, None
        if game:
            game.close()

    def verify(self, step: Data) -> Verdict:
        self._require_time()
        patience = Deadline(PATIENCE)
        verdict = self.game.verify(step, id=uuid4().hex)
        self.revised |= any(each.id and not each.errors for each in verdict.late)
        if verdict.status == "not-playing" and not self._failure:
            self._has_stalled = not patience.passed and self._recovers(patience)
            self._failure = "" if self._has_stalled else verdict.message
        return verdict

    def send(self, move: Move, checks: Data, *, as_written: bool = True) -> Verdict:
        """Make a move. `arrive` must follow. Unless `as_written`, OCR first looks where its line just was."""
        self._sent_at, self._has_stalled = self._clock(), False
        *hover, step = move.steps(checks)
        if hover and not (verdict := self.verify(hover[0] | {"allow_errors": True})).sent:
            return verdict
        tries, seen = [step], self.view.moves.get(move.key)
        if seen and seen.box and not as_written:
            tries.insert(0, step | {"click": {"text": seen.name, "region": seen.box}, "timeout": 0})
        for each in tries:
            if (verdict := self.verify(each)).status != "unresolved-coords":
                break
        self.actions += move.is_input and verdict.sent
        self._is_pointing |= move.kind == "text"
        return verdict

    def arrive(self, move: Move, *, least: float = 0, expected: Screen | None = None) -> Edge | None:
        """Wait for what a move leads to, for `least` seconds if that seems to be nowhere. None if it ends."""
        origin, trail = self.here, self.trail
        assert origin is not None
        self._settle(move, least=least, expected=expected)
        seconds = self._now - self._sent_at
        if not move.is_input:
            self.ambient |= self._thrown()
        thrown = {key: message for key, message in self._thrown().items() if key not in self.ambient}
        if not self.here:
            if kind := self._ending(origin, move):
                self.incidents.append(Incident(kind, self._failure, origin, move, trail, seconds))
            return None
        edge = origin.connect(move, self.here, trail)
        if not (expected and edge.threw):  # A way through a known bug is no news.
            self.incidents += [
                Incident("exception", message, origin, move, trail, seconds, key)
                for key, message in thrown.items()
            ]
        edge.thrown |= thrown.keys()
        edge.seconds = edge.seconds or (0 if edge.stays else self._ready_at - self._sent_at)
        if self._has_stalled:  # The game's clock may leave that time out.
            edge.seconds = PATIENCE
        self.trail = Trail(trail, edge)
        self.on_view(self.here, self.view)
        return edge

    def wait(self, seconds: float) -> Edge | None:
        self.send(move := wait_move(seconds), {})
        return self.arrive(move)

    def catch_up(self) -> None:
        """A screen may have given way to another by itself."""
        view = self._look()
        if view and self.map.recognise(view, self.here) is self.here:
            self.view = view
        else:
            self.wait(WATCH)

    def walk(self, way: Sequence[Edge], *, proves: bool = True) -> list[Data] | None:
        """The steps that took the game along the way, or None if it went elsewhere.

        Unless it `proves` them, only slow ones get an expectation. The screens are recognised all the same.
        """
        steps: list[Data] = []
        for edge in way:
            is_slow = edge.seconds > 1 and not self.view.by_pixels
            checks = not edge.stays and (proves or is_slow)
            if (crossing := self.cross(edge, checks=checks, as_written=proves)) is None:
                return None
            steps += crossing
        return steps

    def cross(self, edge: Edge, *, checks: bool, as_written: bool = True) -> list[Data] | None:
        """Take an edge again, and give steps that pass as it went. None if it led elsewhere."""
        if self.here is not edge.source:
            return None
        steps: list[Data] = []
        for left in reversed(range(edge.presses)):
            if self.here is not edge.source:
                break
            options = self._options(edge, self.trail.last)
            if checks and not left and (expect := self._expectation(edge, self.view)):
                options = {"expect": expect} | options
            verdict = self.send(edge.move, options, as_written=as_written)
            if edge.move.is_input and not verdict.sent and not self._failure:
                break
            self.arrive(edge.move, expected=None if left or edge.stays else edge.target)
            steps += _as_it_passes(edge, options, verdict)
        if steps and self.here is edge.target:
            edge.misses = 0
            return steps
        edge.misses += 1
        return None

    def directions(self, edge: Edge) -> list[Data]:
        """The steps that take an edge, for somebody else to run."""
        expect = self._expectation(edge, edge.source.view)
        options = ({"expect": expect} if expect else {}) | self._options(edge, None)
        return edge.move.steps({}) * (edge.presses - 1) + edge.move.steps(options)

    def opening(self) -> list[Data]:
        """The first step of a scenario, which waits for the game to be ready."""
        check = self.map.start.check
        timeout = math.ceil(self._start_takes + PATIENCE)
        return [{"expect": check, "timeout": timeout} | self.tolerance] if check else []

    @property
    def tolerance(self) -> Data:
        return {"allow_errors": True} if self.ambient else {}

    def _options(self, edge: Edge, last: Edge | None) -> Data:
        """The target may still be fading in after the last move."""
        slowest = max(edge.seconds, last.seconds if last else 0)
        patience = {"timeout": math.ceil(slowest + TIMEOUT)} if slowest > TIMEOUT / 2 else {}
        return patience | ({"allow_errors": True} if edge.threw else self.tolerance)

    def _expectation(self, edge: Edge, view: View) -> Data | None:
        # A row that is scrolled into view on the way to its button is no effect of that button.
        now = [*view.texts, *(move.name for move in view.moves.values())]
        source, target = edge.source, edge.target
        if edge.stays:
            changes, after = edge.changes or Changes(), source.steady
            after = [*after, *changes.appeared]
        else:
            scene = target.view.scene if target.view.scene != source.view.scene else None
            changes = Changes(scene=scene, appeared=target.steady, went=source.steady)
            now += perhaps_misread(target.view, source.view)
            after = [*target.view.texts, *perhaps_misread(source.view, target.view)]
        # A counter will show the same again only if it starts from the same.
        as_before = not edge.stays or set(changes.went) <= set(now)
        # From outside, whether any change is proven depends on how soon it happens to come.
        any_change = ANY_CHANGE if edge.move.is_input and self.sees_inside else None
        for each in suggest_expectations(changes, now, after, source.restless | target.restless):
            if "no_text" in each and each["no_text"] not in view.texts:
                continue
            if as_before or not has_number(each.get("text", "")):
                return any_change if each == ANY_CHANGE else each
        return any_change

    def _settle(self, move: Move | None, *, least: float, expected: Screen | None) -> None:
        origin = self.here
        views: list[View] = []
        waited = quiet = 0.0
        if least and self.view.by_pixels:  # Reading a transition would take longer than waiting for its end.
            self.verify({"wait": min(least, 1)})
        while view := self._look():
            if not (views and view.is_like(views[-1])):
                views, quiet, self._ready_at = [], 0, self._now
            views.append(view)
            screen = self.map.recognise(view, origin, move) or self.map.recognise(
                without_scenery(views), origin, move
            )
            if quiet >= _time_to_watch(view, screen, origin, expected, least) or waited >= 2 * PATIENCE:
                # What showed only at first was the end of the transition.
                self.here = screen or self._add(views[len(views) // 3 :], origin, move)
                self.here.note(view)
                self.view = view if screen else self.here.view
                if not origin:
                    self.on_view(self.here, self.view)
                return
            pause = 1 if view.by_pixels else min(max(_GLANCE, quiet), 1)
            self.verify({"wait": pause})
            waited, quiet = waited + pause, quiet + pause
        self.here = None

    def _add(self, views: Sequence[View], origin: Screen | None, move: Move | None) -> Screen:
        screen = self.map.add(views, origin, move)
        if self.game.capabilities.capture:
            with suppress(PlayproofError):  # As without graphics.
                screen.frame = _as_jpeg(self.game.see(max_size=_FULL_SIZE).path)
        return screen

    def _look(self) -> View | None:
        """None if the game has ended or hangs."""
        game, can = self.game, self.game.capabilities
        while not self._failure:
            try:
                probe = game.probe()
                if probe.state == "playing":
                    self._now = time.monotonic() if probe.time is None else probe.time
                    self.size = probe.size
                    if can.canvas and self._has_left_its_site():
                        return None
                    if can.ui and not is_all_canvas(controls := game.controls()):
                        return view_of_list(probe.scene, controls, can.inputs, self._avoid)
                    self._move_pointer_away()
                    return view_of_pixels(probe.scene, game.read_text(), self._avoid)
            except PlayproofError:
                if game.status().state == "playing" and self.verify({"wait": _GLANCE}).ok:
                    raise
            # The loop sits out a load, and says why a game has stopped.
            verdict = self.verify({"wait": _GLANCE})
            if verdict.status in ("probe-failed", "stopped-at-breakpoint"):
                raise PlayproofError(str(verdict))
        return None

    def _has_left_its_site(self) -> bool:
        site = urlsplit(str(self.game.describe().get("url", ""))).netloc
        self._site = self._site or site
        return site != self._site

    def _move_pointer_away(self) -> None:
        if self._is_pointing and self.size and "move" in self.game.capabilities.inputs:
            self.verify({"move": {"at": [side - _MARGIN for side in self.size]}, "allow_errors": True})
        self._is_pointing = False

    def _recovers(self, patience: Deadline) -> bool:
        """A long load is no hang."""
        states = (self.game.status().state for _ in patience.polls(_GLANCE))
        return next((state for state in states if state in ("playing", "stopped")), None) == "playing"

    def _clock(self) -> float:
        with suppress(PlayproofError):
            now = self.game.probe().time
            self._now = time.monotonic() if now is None else now
        return self._now

    def _thrown(self) -> dict[str, str]:
        entries = []
        if self.game.capabilities.logs and not self._failure:
            with suppress(PlayproofError):
                entries = self.game.logs(self._log_cursor)
        self._log_cursor = entries[-1].number if entries else self._log_cursor
        return {_signature(it): it.message for it in entries if it.level == "exception"}

    def _ending(self, screen: Screen, move: Move) -> Literal["crash", "hang"] | None:
        """None if the game only quit."""
        if not self._failure:  # A script led to another site.
            return None
        if self.game.status().state != "stopped":
            return "hang"
        code = None
        for _ in Deadline(1).polls(0.05):  # Its connection ends just before its process does.
            if (code := self.game.describe().get("exit_code", "none")) is not None:
                break
        if isinstance(code, int):
            return "crash" if code else None
        question = [screen.name, *(label.text for label in screen.view.labels)]
        is_quit = move.name == "Escape" or any(map(words.QUIT.search, [move.name, *question]))
        return None if is_quit else "crash"

    def _require_time(self) -> None:
        if self.deadline.passed:
            raise OutOfTimeError


def _time_to_watch(
    view: View, screen: Screen | None, origin: Screen | None, expected: Screen | None, least: float
) -> float:
    """The seconds for which a view must last to count as where a move has led."""
    if screen and screen is expected:
        return 0 if view.moves or not screen.view.moves else PATIENCE
    if view.by_pixels:  # Reading is slow, and watches for long enough by itself.
        is_late = screen is origin and expected is not None
        return WATCH if is_late or not (origin and view.moves) else 0 if screen else 1
    if not view.moves and not (screen and not screen.view.moves):
        return PATIENCE  # A fade, or a loading screen.
    if screen and screen is origin:
        return WATCH if expected else least
    return 0 if screen and view.moves else WATCH


def _as_it_passes(edge: Edge, checks: Data, verdict: Verdict) -> list[Data]:
    if verdict.ok or "expect" not in checks:
        return edge.move.steps(checks)
    if verdict.status == "observed" and not edge.stays:
        return edge.move.steps(checks | {"control": "none"})
    options = {key: value for key, value in checks.items() if key != "expect"}
    return [*edge.move.steps(options), {"wait": math.ceil(edge.seconds) or 1}]


def _as_jpeg(path: str) -> bytes:
    with Image.open(path) as image:
        image.thumbnail(_FRAME_SIZE)
        image.convert("RGB").save(content := BytesIO(), "JPEG", quality=85)
    return content.getvalue()


def _signature(entry: LogEntry) -> str:
    """Every NullReferenceException has the same words, so where it was thrown counts too."""
    return kind_of_exception(entry.message + entry.stack.strip().partition("\n")[0])
