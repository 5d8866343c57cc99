"""Finding a text or an image on one frame: beside its anchor, and in pixels first where it stood before."""

from dataclasses import dataclass, replace

from playproof.graphs.model.anchors import Anchor
from playproof.graphs.model.errors import PlayproofError
from playproof.graphs.model.geometry import Box
from playproof.graphs.model.labels import Fit, fits, match
from playproof.graphs.model.observations import Candidate, Located, Observation
from playproof.graphs.verify.pictures import Place
from playproof.graphs.verify.port import GamePort

_MOST_PLACES = 4


class AnchorError(PlayproofError):
    def __init__(self, anchor: Anchor, count: int) -> None:
        times = f"shows {count} times" if count else "is not on screen"
        super().__init__(f"The text {anchor.text!r}, which `{anchor.side}` names, {times}.")
        self.is_ambiguous = count > 1


@dataclass(frozen=True)
class Query:
    """A text, or else an image, to find in the pixels."""

    text: str | None
    fit: Fit
    region: Box | None = None
    image: str | None = None
    threshold: float | None = None
    is_target: bool = False
    anchor: Anchor | None = None
    """The last two only keep the places of different searches apart."""


def locate(game: GamePort, seen: Observation, query: Query) -> Located:
    if query.image is not None:
        return game.screen.find_image(seen, query.image, query.region, query.threshold)
    return game.screen.find_text(seen, query.text or "", query.region)


def locate_again(game: GamePort, seen: Observation, query: Query) -> Located:
    """Only where this step has found it before, which takes a tenth of the time."""
    found = Located()
    for place in game.memory.pictures.places.get(query, ()):
        found = locate(game, seen, replace(query, region=place.region))
        if any(fits(each.fit, query.fit) for each in found.candidates):
            break
    return found


def locate_new(game: GamePort, seen: Observation, query: Query) -> Located:
    """Only in what has changed since a picture that lacked it."""
    return game.screen.find_new_text(seen, query.text or "", game.memory.pictures.without[query])


def remember(game: GamePort, seen: Observation, query: Query, found: list[Candidate]) -> None:
    if found:
        places = [Place.of(each, seen, query.region) for each in found[:_MOST_PLACES]]
        game.memory.pictures.places[query] = places


def anchor_box(game: GamePort, seen: Observation, anchor: Anchor, *, in_list: bool = True) -> Box:
    """Where the anchor's text stands. Raises `AnchorError` unless there is just one."""
    found = [
        Candidate(None, each.box, 1, matched.kind, each.text, fit=matched.fit)
        for each in (seen.controls or () if in_list else ())
        if each.box and not each.out_of_view and (matched := match(anchor.text, each.text))
    ]
    if not (best := _best(found)) and seen.image is not None:
        query = Query(anchor.text, "phrase")
        if not (best := _best(locate_again(game, seen, query).candidates)):
            best = _best(locate(game, seen, query).candidates)
            remember(game, seen, query, best if len(best) == 1 else [])
    if len(best) != 1 or best[0].box is None:
        raise AnchorError(anchor, len(best))
    return best[0].box


def _best(found: list[Candidate]) -> list[Candidate]:
    phrases = [each for each in found if fits(each.fit, "phrase")]
    return Located(sorted(phrases, key=lambda each: each.rank)).equals
