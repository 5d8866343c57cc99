"""All that the verify loop needs from a game, and `Stop`, by which either ends a step.

A method that fails raises `PlayproofError`.
"""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from PIL.Image import Image

from playproof.graphs.model.actions import Action
from playproof.graphs.model.anchors import Anchor
from playproof.graphs.model.errors import PlayproofError
from playproof.graphs.model.geometry import Box
from playproof.graphs.model.inputs import Handling, Input, Receipt
from playproof.graphs.model.observations import Capabilities, Located, Observation, Request
from playproof.graphs.model.steps import Step
from playproof.graphs.model.verdict import Status, Verdict

if TYPE_CHECKING:
    from playproof.graphs.verify.memory import Memory


class Journal(Protocol):
    """Keeps each step's progress, so that it outlives this process."""

    def write(self, step_id: str, progress: dict[str, Any], *, durable: bool = False) -> None:
        """A `durable` write waits for the disk, and so outlives a power cut too."""

    def read(self, step_id: str, after: int) -> dict[str, Any] | None:
        """The step's progress, if its `serial` is higher."""


class TextLine(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def box(self) -> Box: ...
    @property
    def certainty(self) -> float: ...


class Screen(Protocol):
    @property
    def scale(self) -> float:
        """Frame pixels for each pixel of the image last shown."""

    def find_text(self, frame: Observation, text: str, region: Box | None) -> Located: ...

    def find_new_text(self, frame: Observation, text: str, earlier: Image) -> Located:
        """One place that shows the text, among the lines that the earlier picture lacks."""

    def find_image(
        self, frame: Observation, template: str, region: Box | None, threshold: float | None
    ) -> Located: ...

    def read_text(self, frame: Observation, region: Box | None) -> Sequence[TextLine]: ...

    def read_number(self, frame: Observation, region: Box, nth: int | None) -> float: ...

    def read_number_by(self, frame: Observation, anchor: Anchor, box: Box, nth: int | None) -> float:
        """The nearest number on that side of the anchor's text, which stands in `box`."""

    def keep_frame(self, name: str, frame: Observation) -> str | None:
        """Begin to save the frame's image, or else a new capture, and give the path. Never fails."""

    def has_kept(self, path: str) -> bool:
        """Wait for that file, and say whether it could be written."""

    def park_pointer(self, *, even_if_hovering: bool) -> None:
        """Move the pointer to where it hides nothing, unless a `move` step put it where it is."""


class Saves(Protocol):
    def why_unavailable(self) -> str | None: ...

    def save(self) -> str: ...

    def restore(self, token: str) -> None: ...

    def discard(self, token: str) -> None: ...

    def reserve(self, token: str, return_to: str) -> None:
        """Keep other clients out until `release`. If this process ends first, `return_to` is restored."""

    def release(self) -> None: ...


class Hits(Protocol):
    def watch(self, places: list[str]) -> None:
        """Until the step ends, log each of these, such as "File.cs:42", that has run since the last look."""

    def problem(self) -> str | None:
        """Why one of them could have run unseen."""

    def snapshot(self) -> dict[str, Any] | None:
        """The debugger's present stop, or else the step's last hit, whose "resumed" is true."""


class Secrets(Protocol):
    """The loop works with real values. Whatever it stores or hands out passes through here."""

    def mask(self, data: Verdict) -> Verdict: ...

    def mask_step(self, step: Any) -> Any: ...

    def reveal(self, data: Any) -> Any:
        """A step, with what each mask stands for in its place."""

    def seal(self, progress: dict[str, Any]) -> dict[str, Any]: ...

    def unseal(self, sealed: dict[str, Any]) -> dict[str, Any]:
        """All that was sealed. Raises if this process lacks one of its secrets."""

    def as_typed(self, value: Any) -> Any:
        """A value of the game's, with any secret that it holds as a number turned into text."""


class Turn(NamedTuple):
    disturbed: bool
    """Others have sent inputs since this step's last stage."""
    refusal: "Stop | None"
    was_left: bool
    """The step has not had the game all along, so the game may have been started again."""


class GamePort(Protocol):
    @property
    def capabilities(self) -> Capabilities: ...
    @property
    def journal(self) -> Journal: ...
    @property
    def screen(self) -> Screen: ...
    @property
    def saves(self) -> Saves: ...
    @property
    def hits(self) -> Hits: ...
    @property
    def secrets(self) -> Secrets: ...
    @property
    def memory(self) -> "Memory": ...
    @property
    def session(self) -> str:
        """Differs for each connection to a game."""

    @property
    def run(self) -> str:
        """Differs for each run of a game. If the adapter names none, each session counts as another."""

    @property
    def is_closing(self) -> bool:
        """The session is ending under the step, as after Ctrl-C."""

    def turn(self, step_id: str) -> AbstractContextManager[Turn]:
        """Keep the game to this step, and running, for one stage."""

    def learn_secrets(self, step: Any) -> None:
        """Mask, from now on, those that the step types. Never fails, even if it is not valid."""

    def admit(self, step_id: str, step: Step) -> None:
        """Raise if the step names a secret or a command that does not exist."""

    def needs_running_game(self, action: Action) -> bool:
        """False for what an editor can do outside play mode. Its step has been admitted."""

    def listed_values(self) -> list[str]:
        """The paths of the values that the game says it has."""

    def repair(self) -> list[str]: ...

    def prepare(self, action: Action) -> None:
        """Do now whatever sending the action would first have to, so that the control covers it."""

    def observe(self, request: Request) -> Observation: ...

    def wait(self, seconds: float) -> None: ...

    def send(self, input: Input) -> Receipt:
        """Never fails: after a lost reply it gives `receipt`'s answer."""

    def receipt(self, input_id: str) -> Receipt: ...

    def handling(self, input_id: str, watch: Request | None) -> Handling | None:
        """Never fails. `watch` is what the input was sent with."""

    def finish(self, verdict: Verdict, scale: float) -> None:
        """End the step's turn."""


CHECK_FIRST = "Check the game's state before you repeat the step."


class Stop(Exception):  # noqa: N818 - a signal, like StopIteration
    """Carries the status, its two sentences, and any other fields of the verdict as JSON-like values."""

    def __init__(self, status: Status, message: str, advice: str, **fields: Any) -> None:
        super().__init__(message)
        self.status = status
        self.outcome = {"status": status, "message": message, "advice": advice, **fields}


def place_of(hit: Mapping[str, Any]) -> str:
    method = f" in {hit['method']}" if hit.get("method") else ""
    place = f" at {hit['file']}:{hit['line']}" if hit["file"] else method
    return f"It stopped{place} ({hit['reason']})."


def at_breakpoint(where: str) -> Stop:
    return Stop(
        "stopped-at-breakpoint",
        f"The game is stopped in the debugger. {where}".strip(),
        "Let it continue, then check its state.",
    )


def unreadable(error: PlayproofError) -> Stop:
    return Stop("probe-failed", str(error), "Check that the game and its adapter are still up.")
