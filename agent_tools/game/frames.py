"""Frames as files: resized, marked, and saved in the session's folder."""

import shutil
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from uuid import uuid4

from PIL import Image, ImageDraw, ImageFont

from playproof.agent_tools.game.settings import Settings
from playproof.agent_tools.util.files import atomic_write
from playproof.graphs.model.errors import PlayproofError
from playproof.graphs.model.geometry import scaled
from playproof.graphs.model.observations import Control

_KEEP_SESSIONS = 7 * 24 * 3600
_KEEP_FRAMES = 1000
_KEEP_BYTES = 500_000_000


def new_session_path(home: Path) -> Path:
    """A path for a session's folder, which is made on first use. Clears out old ones."""
    sessions = home / "sessions"
    for old in sessions.glob("????????-??????-*"):
        with suppress(OSError):  # Another process may be clearing it out too.
            if time.time() - old.stat().st_mtime > _KEEP_SESSIONS:
                shutil.rmtree(old)
    return sessions / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid4().hex[:8]}"


class Folder:
    def __init__(self, settings: Settings) -> None:
        """A folder that the user named keeps every frame; our own keeps the newest."""
        self.path = (settings.folder or new_session_path(settings.home)).expanduser().absolute()
        self._sessions = (settings.home / "sessions").expanduser().absolute()
        self._keeps_all = settings.folder is not None
        self._sizes: dict[Path, int] = {}
        """Of each frame's file, oldest first."""
        self._lock = threading.Lock()
        self._last: tuple[Image.Image, bytes] | None = None
        self._saving: threading.Thread | None = None

    def keep_private(self) -> None:
        """A folder outside the Playproof home is the user's to share."""
        if self.path.is_relative_to(self._sessions):
            with suppress(OSError):  # Whatever first writes there reports it.
                self._sessions.mkdir(parents=True, exist_ok=True)
                self._sessions.chmod(0o700)

    def save(self, name: str, image: Image.Image) -> Path:
        path = self.path / f"{name}.png"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(path) as draft:
                size = draft.write_bytes(self._encode(image))
        except OSError as error:
            raise PlayproofError(
                f"A frame cannot be saved in {self.path}: {error}. Free some space, or set PLAYPROOF_FOLDER."
            ) from error
        if not self._keeps_all:
            self._make_room(path, size)
        return path

    def begin_saving(self, name: str, image: Image.Image) -> Path:
        """Encoding is slow, and a step need not wait for it. `has_saved` says whether it worked."""

        def save(image: Image.Image) -> None:
            with suppress(PlayproofError):
                self.save(name, image)

        self._finish_saving()
        self._saving = threading.Thread(target=save, args=[image.copy()], name="playproof-frame")
        self._saving.start()
        return self.path / f"{name}.png"

    def has_saved(self, path: str) -> bool:
        self._finish_saving()
        return Path(path).is_file()

    def _finish_saving(self) -> None:
        if saving := self._saving:
            saving.join()

    def _make_room(self, newest: Path, size: int) -> None:
        with self._lock:
            sizes = self._sizes
            sizes.pop(newest, None)
            while sizes and (len(sizes) >= _KEEP_FRAMES or sum(sizes.values()) + size > _KEEP_BYTES):
                del sizes[oldest := next(iter(sizes))]
                with suppress(OSError):  # On Windows, a viewer may have it open.
                    oldest.unlink()
            sizes[newest] = size

    def _encode(self, image: Image.Image) -> bytes:
        """A still screen gives the same frame again and again, and comparing is ten times cheaper."""
        image, last = image.copy(), self._last
        if last is None or last[0] != image:
            image.save(png := BytesIO(), "PNG", compress_level=1)
            self._last = last = image, png.getvalue()
        return last[1]


_MAX_MARKS = 100
_USABLE, _BLOCKED = "#d6007e", "#55595f"
_TAG = 18


@dataclass(frozen=True)
class Shot:
    """A picture of the game that was saved."""

    path: str
    """A PNG file."""
    sha256: str
    size: tuple[int, int]
    """Of this image, which coordinates refer to until the next is shown."""
    frame_size: tuple[int, int]
    frame: int | None
    scene: str | None
    marks: list[Control]
    """The marked controls. The mark numbered 1 is the first."""


def shrink(image: Image.Image, max_size: int) -> Image.Image:
    """An RGB copy whose longer side is at most `max_size`."""
    copy = image.convert("RGB")
    copy.thumbnail((max_size, max_size), Image.Resampling.LANCZOS)
    return copy


def scale_control(control: Control, factor: float) -> Control:
    if factor == 1:
        return control
    return replace(
        control,
        box=control.box and scaled(control.box, factor),
        point=control.point and scaled(control.point, factor),
    )


def draw_marks(image: Image.Image, controls: Sequence[Control]) -> list[Control]:
    """Outline and number the controls that can be used, and return them. Blocked ones are grey."""
    in_view = (control for control in controls if control.box and not control.out_of_view)
    marks = [control for control in in_view if control.kind != "label"][:_MAX_MARKS]
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(_TAG - 4)
    for number, control in enumerate(marks, 1):
        assert control.box is not None
        colour = _USABLE if control.enabled and not control.covered_by else _BLOCKED
        draw.rectangle(control.box, outline=colour, width=2)
        # Above the box, so that it hides none of a small control.
        left, top = max(control.box[0], 0), max(control.box[1] - _TAG, 0)
        draw.rectangle((left, top, left + font.getlength(str(number)) + 8, top + _TAG), fill=colour)
        draw.text((left + 4, top + _TAG / 2), str(number), fill="white", font=font, anchor="lm")
    return marks
