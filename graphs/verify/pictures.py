"""What a step keeps of its pictures: those not yet read, and where it found things on the others."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from PIL import ImageChops, ImageFilter, ImageStat
from PIL.Image import Image

from playproof.graphs.model.geometry import Box, common, grown
from playproof.graphs.model.observations import Candidate, Observation

if TYPE_CHECKING:
    from playproof.graphs.verify.trace import Frame

_MOST_PIXELS = 50_000_000
_ROOM = 8
"""Pixels round an image that was found, since a search must hold all of it."""


@dataclass(frozen=True)
class Place:
    """Where something was found, and how that looked."""

    box: Box
    region: Box
    """What to search, to find it there again."""
    edges: Image

    @classmethod
    def of(cls, found: Candidate, seen: Observation, within: Box | None) -> "Place":
        assert found.box is not None
        region = grown(found.box, _ROOM if found.match == "template" else 0)
        return cls(found.box, common(region, within or region), _edges(seen, found.box))

    def difference(self, seen: Observation) -> float:
        """By edges, in which lettering outweighs the scenery behind it."""
        return ImageStat.Stat(ImageChops.difference(self.edges, _edges(seen, self.box))).mean[0]


@dataclass
class Pictures:
    places: dict[Hashable, list[Place]] = field(default_factory=dict)
    """By what was searched for."""
    without: dict[Hashable, Image] = field(default_factory=dict)
    """For each expected text, the last picture all of which was searched for it in vain."""
    glance_failed: bool = False
    """Only a full search found a text, so the control's quick reads could have missed it too."""
    aimed_on: "Frame | None" = None
    """The first on which the targets stood where they now do, if it can serve as the baseline."""
    unread: list["Frame"] = field(default_factory=list)
    """Of the present run, since its last sample."""
    controls: list["Frame"] = field(default_factory=list)
    """Each has its time within its control."""


def keep(pictures: list["Frame"], new: "Frame") -> None:
    """When they grow too many, every other one goes."""
    if image := new.seen.image:
        if len(pictures) * image.width * image.height > _MOST_PIXELS:
            del pictures[1::2]
        pictures.append(new)


def _edges(seen: Observation, box: Box) -> Image:
    assert seen.image is not None
    return seen.image.crop(box).convert("L").filter(ImageFilter.FIND_EDGES)
