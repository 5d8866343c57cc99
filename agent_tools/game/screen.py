"""Capturing frames and finding things in them. Secrets are blacked out of those that are shown."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from uuid import uuid4

from PIL import ImageDraw
from PIL.Image import Image

from playproof.agent_tools import vision
from playproof.agent_tools.game.adapter_link import AdapterLink
from playproof.agent_tools.game.frames import Folder
from playproof.agent_tools.game.scheduling import ACTORS, current_caller
from playproof.agent_tools.game.settings import Settings
from playproof.agent_tools.vision.numbers import number_by
from playproof.agent_tools.vision.text import locate_new_text
from playproof.graphs.model.actions import Move
from playproof.graphs.model.anchors import Anchor
from playproof.graphs.model.errors import PlayproofError, UnsupportedError
from playproof.graphs.model.geometry import Box, Point
from playproof.graphs.model.holds import BUTTONS
from playproof.graphs.model.inputs import Aim, Input
from playproof.graphs.model.labels import misreads
from playproof.graphs.model.observations import Located, Observation, Request, View
from playproof.graphs.verify.listed import canvases

_PARKING_INSET = 3
"""A cursor is drawn below and to the right of its point, so in that corner it is all but off screen."""


class Screen:
    """Implements `graphs.verify.port.Screen`."""

    def __init__(self, link: AdapterLink, folder: Folder, settings: Settings) -> None:
        self._link, self._folder = link, folder
        self._ocr_model, self._keeps_frames = settings.ocr_model, settings.keep_frames
        # One each, since what a person is shown must not move an agent's coordinates.
        self._scales = dict.fromkeys(ACTORS, 1.0)
        self.pointer: Point | None = None
        self._parked_at_restore: int | None = None
        """The game's count of restores when the pointer was parked, since a restore may move it."""
        self._hovering = False

    @property
    def scale(self) -> float:
        caller = current_caller()
        return caller.guest_scale or self._scales[caller.actor]

    @scale.setter
    def scale(self, scale: float) -> None:
        if (caller := current_caller()).guest_scale is None:
            self._scales[caller.actor] = scale

    def capture(self, view: View = "game") -> Observation:
        capabilities = self._link.adapter.capabilities
        if not capabilities.capture:
            why = self._link.adapter.describe().get(
                "warning", "This game's adapter cannot capture the screen."
            )
            raise UnsupportedError(f"{why} Read its controls or state.")
        if view == "scene" and not capabilities.scene_view:
            raise UnsupportedError("Only an editor has a scene view. Capture the game view.")
        return self._link.observe(Request(image=True, view=view, ui=capabilities.ui and view == "game"))

    def showable(self, frame: Observation) -> Image:
        """The frame's image with any secret blacked out."""
        image = _pixels(frame)
        boxes = self._secret_boxes(frame) if self._link.secrets else []
        if boxes:
            image = image.copy()
            for box in boxes:
                ImageDraw.Draw(image).rectangle(box, fill="black")
        return image

    def find_text(self, frame: Observation, text: str, region: Box | None) -> Located:
        return self._masked(vision.locate_text(_pixels(frame), text, region, ocr_model=self._ocr_model), text)

    def find_new_text(self, frame: Observation, text: str, earlier: Image) -> Located:
        return self._masked(locate_new_text(_pixels(frame), text, earlier, ocr_model=self._ocr_model), text)

    def _masked(self, found: Located, text: str) -> Located:
        secrets = self._link.secrets
        if not secrets:
            return found
        # Only here is it known that these may be misread. No verdict rests on the ones that are masked.
        return replace(
            found,
            candidates=[replace(each, text=secrets.mask_reading(each.text)) for each in found.candidates],
            seen=[line if misreads(text, line) else secrets.mask_reading(line) for line in found.seen],
            hint="",  # It may quote a line.
        )

    def find_image(
        self, frame: Observation, template: str | bytes, region: Box | None, threshold: float | None
    ) -> Located:
        picture = vision.load_image(template)
        if threshold is None:
            return vision.locate_image(_pixels(frame), picture, region)
        return vision.locate_image(_pixels(frame), picture, region, threshold)

    def read_text(self, frame: Observation, region: Box | None) -> list[vision.Line]:
        lines = vision.read_text(_pixels(frame), region, ocr_model=self._ocr_model)
        return [replace(line, text=self._link.secrets.mask_reading(line.text)) for line in lines]

    def read_number(self, frame: Observation, region: Box, nth: int | None) -> float:
        return vision.read_number(_pixels(frame), region, nth, ocr_model=self._ocr_model)

    def read_number_by(self, frame: Observation, anchor: Anchor, box: Box, nth: int | None) -> float:
        read = partial(vision.read_text, _pixels(frame), ocr_model=self._ocr_model)
        return number_by(read, anchor, box, nth)

    def save(self, name: str, frame: Observation) -> str:
        return str(self._folder.save(name, self.showable(frame)))

    def keep_frame(self, name: str, frame: Observation) -> str | None:
        if self._keeps_frames and self._link.capabilities.capture:
            with suppress(PlayproofError):
                image = self.showable(frame if frame.image else self.capture())
                return str(self._folder.begin_saving(name, image))
        return None

    def has_kept(self, path: str) -> bool:
        return self._folder.has_saved(path)

    def follow_pointer(self, input: Input) -> None:
        for part in input.parts():
            if part.aims:
                self._parked_at_restore, self._hovering = None, isinstance(part.action, Move)
                self.pointer = part.aims[-1].point

    def park_pointer(self, *, even_if_hovering: bool) -> None:
        link = self._link
        stays = self._parked_at_restore == link.restores or (self._hovering and not even_if_hovering)
        if stays or "move" not in link.capabilities.inputs:
            return
        seen = link.observe(Request())
        if not (size := seen.size) or BUTTONS.keys() & seen.held:  # With a button down, it would be a drag.
            return
        corner = size[0] - _PARKING_INSET, size[1] - _PARKING_INSET
        receipt = link.send(Input(uuid4().hex, Move(at=corner), (Aim("point", corner),)))
        self._hovering = False
        if receipt is None or receipt.outcome in ("sent", "delivered"):
            self._parked_at_restore, self.pointer = link.restores, corner

    def _secret_boxes(self, frame: Observation) -> list[Box]:
        shown = ((each.box, [each.text, each.value]) for each in frame.controls or ())
        boxes = [box for box, content in shown if box and self._link.secrets.mask_value(content) != content]
        if frame.controls is not None and not canvases(frame.controls):
            return boxes
        mask = self._link.secrets.mask_reading
        lines = vision.read_text(_pixels(frame), ocr_model=self._ocr_model)
        return boxes + [line.box for line in lines if mask(line.text) != line.text]


def _pixels(frame: Observation) -> Image:
    if frame.image is None:
        raise PlayproofError(f"The game gave no picture. {frame.reason}".strip())
    return frame.image
