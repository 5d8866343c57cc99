"""What a stage works with: the game, the step, its progress, and the tools made from them."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from pydantic import ValidationError

from playproof.graphs.model.actions import Action, Target
from playproof.graphs.model.errors import PlayproofError
from playproof.graphs.model.inputs import Aim
from playproof.graphs.model.observations import Observation, Request
from playproof.graphs.model.steps import CONTROL_FOR, Step
from playproof.graphs.model.verdict import Verdict
from playproof.graphs.verify.aiming import Aimer
from playproof.graphs.verify.judge import Judge, Outcome, Truth, plain_truth
from playproof.graphs.verify.listed import canvases
from playproof.graphs.verify.port import CHECK_FIRST, GamePort, Stop
from playproof.graphs.verify.progress import Attempt, Progress, StageName
from playproof.graphs.verify.reader import Reader
from playproof.graphs.verify.trace import Frame, Trace
from playproof.graphs.verify.watcher import Watcher

_NOT_SENT = "Nothing is sent unless it is journaled first."
_NOT_REWOUND = f"The action was sent, but cannot be rewound for its control. {CHECK_FIRST}"


def lacked_journal(verdict: Verdict) -> bool:
    """The step ended because its progress could not be written, which is no fault of the game."""
    return verdict.advice in (_NOT_SENT, _NOT_REWOUND)


@lru_cache(maxsize=16)
def _parse(step: str) -> Step:
    """Every stage needs the step, and its state holds only the JSON."""
    return Step.model_validate(json.loads(step))


class Context:
    def __init__(self, game: GamePort, progress: Progress) -> None:
        self.game = game
        self.progress = progress
        self.aimer = Aimer(game, progress.scale)

    @cached_property
    def step(self) -> Step:
        return _parse(json.dumps(self.progress.step))

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.game, self.step.expect, self.progress.scale)

    @cached_property
    def watcher(self) -> Watcher:
        step = self.step
        return Watcher(
            self.game,
            patience=step.timeout,
            # Up to three controls and a decoy run in one stage.
            budget=4 * (self.control_for + step.timeout + step.hold_for),
            needs_running_game=step.action is None or self.game.needs_running_game(step.action),
        )

    @property
    def attempt(self) -> Attempt:
        return self.progress.attempt

    @property
    def paired(self) -> bool:
        return self.progress.mode in ("exact", "inexact")

    @property
    def is_filmed(self) -> bool:
        """The pictures that are taken while the first ones are read serve as the control."""
        return self.reader.searches and self.progress.mode == "idle"

    @property
    def control_for(self) -> float:
        return self.step.control_for or CONTROL_FOR + self.step.duration

    @property
    def longest_run(self) -> float:
        return self.step.duration + self.step.timeout + self.step.hold_for

    @cached_property
    def decoy(self) -> Action | None:
        return self.step.decoy_for(paired=self.paired)

    def is_same_step(self, other: Any) -> bool:
        try:
            return self.step == _parse(json.dumps(other))
        except ValidationError:
            return False

    def judge(self, attempt: Attempt | None = None) -> Outcome:
        attempt = attempt or self.attempt
        return Judge(self.step, self.reader, attempt, self.game.memory, self.progress.mode).outcome()

    def is_true(self, trace: Trace, at: int = -1, *, with_changes: bool = False) -> Truth:
        """On one sample, with nothing taken off. A control's own changes do not count."""
        return plain_truth(self.reader, trace.facts[at], trace.facts[0] if with_changes else None)

    def bracketed(self, logs_after: int) -> Request | None:
        """What the adapter is to read round the input's handlers. Pixels and hits come too late for that."""
        reader = self.reader
        can = self.game.capabilities.handling and not (reader.by_pixels or reader.hits)
        return reader.request(logs_after) if can else None

    def commit(self, resume_at: StageName) -> None:
        """Journal the progress before doing what a resumed run must not do again, or must undo."""
        try:
            self._remember(resume_at, durable=True)
        except PlayproofError as error:
            if resume_at in ("longer_control", "rewind"):
                raise Stop("inconclusive", str(error), _NOT_REWOUND) from error
            raise Stop("action-failed", str(error), _NOT_SENT) from error

    def commit_if_possible(self, resume_at: StageName) -> None:
        """For what only saves a resumed run some work. A full disk is no reason to lose a verdict."""
        with suppress(PlayproofError):
            self._remember(resume_at)

    def _remember(self, resume_at: StageName, *, durable: bool = False) -> None:
        serial, self.progress.game_run = self.progress.serial + 1, self.game.run
        self.game.journal.write(
            self.progress.id, self.progress.dump() | {"serial": serial, "next": resume_at}, durable=durable
        )
        self.progress.serial = serial

    def note_who_watches(self) -> None:
        """Another session has missed a part of the action's run, and may run the game at another speed."""
        if self.attempt.session != self.game.session:
            self.attempt.session = None

    def start_run(self, frame: Frame | None = None, reader: Reader | None = None) -> tuple[Trace, Frame]:
        reader, self.game.memory.pictures.unread = reader or self.reader, []
        frame = frame or self.watcher.look(reader.request())
        if self.attempt.start is None:
            return Trace.start(frame, reader.read(frame.seen, None)), frame
        trace = self.attempt.start.copy()
        trace.count_from(frame)
        trace.first = trace.record(frame, reader).shown
        return trace, frame

    def look_for(self, targets: Sequence[Target], request: Request, previous: Frame | None = None) -> Frame:
        """A frame to aim at the targets on. Pixels are captured only if the list has no match."""
        request = replace(request, ui=self.game.capabilities.ui)
        frame = self.watcher.next(previous, request) if previous else self.watcher.look(request)
        if frame.seen.image is None and self.aimer.needs_pixels(targets, frame.seen):
            return self.watcher.look(replace(request, image=True))
        return frame

    def aim(self, targets: Sequence[Target], frame: Frame) -> tuple[Aim, ...]:
        return tuple(self.aimer.aim(target, frame.seen) for target in targets)

    def clear_view(self, reader: Reader) -> None:
        """A pointer hides and highlights what is under it, which pixels would take for a change."""
        if reader.by_pixels and (
            not reader.pixels_only_for_canvases or canvases(self.watcher.look(Request(ui=True)).seen.controls)
        ):
            self.game.screen.park_pointer(even_if_hovering=reader.fallible)

    def picture_for_changes(self, frame: Frame | None = None) -> Observation | None:
        """A frame with pixels, if only they can say what changed and that is wanted. Never fails."""
        can, step = self.game.capabilities, self.step
        if not (step.input and can.capture and (step.read_changes or step.expects_changes)):
            return None
        with suppress(PlayproofError):
            if can.canvas:
                seen = self.game.observe(Request(image=True, ui=True))
                return seen if canvases(seen.controls) else None
            if not can.ui:
                return frame.seen if frame and frame.seen.image else self.game.observe(Request(image=True))
        return None

    def keep_frame(self, name: str, frame: Frame) -> None:
        if path := self.game.screen.keep_frame(f"{self.progress.id}-{name}", frame.seen):
            self.progress.note(files=self.progress.report.get("files", {}) | {name: path})

    def save(self) -> str:
        try:
            return self.game.saves.save()
        except PlayproofError as error:
            advice = "If the game is still up, mend the adapter's `save`, or use `control: idle`."
            raise Stop("inconclusive", str(error), advice) from error

    def restore(self, token: str | None) -> None:
        assert token is not None
        try:
            self.game.saves.restore(token)
        except PlayproofError as error:
            raise Stop(
                "inconclusive", str(error), "Check the game's state; `control: idle` needs no restore."
            ) from error

    @contextmanager
    def reserved(self, return_to: str | None) -> Iterator[None]:
        """Around restores of the attempt's save, which must end with a restore of `return_to`."""
        assert self.attempt.saved is not None
        assert return_to is not None
        try:
            try:
                self.game.saves.reserve(self.attempt.saved, return_to)
            except PlayproofError as error:
                advice = CHECK_FIRST if self.progress.sent else "Repeat the step."
                raise Stop("inconclusive", str(error), advice) from error
            yield
        finally:
            with suppress(PlayproofError):  # The adapter tries again before the next step.
                self.game.saves.release()

    def discard(self, token: str | None) -> None:
        if token is not None:
            with suppress(PlayproofError):  # A leaked save is no reason to lose a verdict.
                self.game.saves.discard(token)

    def new_attempt(self) -> None:
        """Forget the controls, which no longer speak for the game as it is."""
        self.discard(self.attempt.saved)
        # An idle decoy really happened, and must not happen twice.
        self.progress.attempt = Attempt(decoy=None if self.paired else self.attempt.decoy)
