"""Scenarios that cover what worked. Each is played from a fresh start, and kept as far as it passed."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from playproof.evals.explore.player import Data, OutOfTimeError, Player
from playproof.evals.explore.screens import Edge, Screen, joined, nearest

_LONGEST = 30
"""Steps after which a scenario goes to no further screen."""


@dataclass
class Tour:
    steps: list[Data] = field(default_factory=list)
    screens: list[Screen] = field(default_factory=list)
    """Those whose controls it is there for, and where these lead."""


Edges = dict[Screen, deque[Edge]]


def tours(player: Player) -> Iterator[Tour]:
    """A move that needs more than going there is left for a scenario that first does what led up to it."""
    left = {screen: edges for screen in player.map.screens if (edges := deque(_worth_covering(screen)))}
    for prepares in (False, True):
        later: Edges = {}
        while left and (prepares or nearest(player.map.start, left.get)):
            player.restart()
            tour = _play(player, left, later, prepares=prepares)
            if tour.screens and any("expect" in step for step in tour.steps[1:]):
                yield tour
        left = {
            screen: exits
            for screen, edges in (left | later).items()
            if (exits := deque(edge for edge in edges if not edge.stays))
        }


def _worth_covering(screen: Screen) -> list[Edge]:
    edges = [edge for edge in screen.edges.values() if not edge.threw and (edge.changes or not edge.stays)]
    return sorted(edges, key=lambda edge: not edge.stays)


def _play(player: Player, left: Edges, later: Edges, *, prepares: bool) -> Tour:
    tour, passed = Tour(player.opening()), 0
    start = player.map.start
    screen = next(iter(left)) if prepares else nearest(start, left.get)
    while screen:
        edge = left[screen].popleft()
        if not left[screen]:
            del left[screen]
        chores = edge.trail.chores() if prepares and not tour.screens else []
        try:
            steps = _cover(player, edge, chores)
        except OutOfTimeError:  # The next restart ends the exploration.
            left.setdefault(screen, deque()).appendleft(edge)
            return Tour(tour.steps[:passed], tour.screens)
        if not steps:
            later.setdefault(screen, deque()).append(edge)
        if steps is None:
            # A step that went wrong after its verdict is among the last ones.
            return Tour(tour.steps[:passed], tour.screens) if player.revised else tour
        passed = len(tour.steps)
        tour.steps += steps
        tour.screens = list(dict.fromkeys([*tour.screens, screen, edge.target if steps else screen]))
        screen = nearest(player.here, left.get) if player.here and len(tour.steps) < _LONGEST else None
    return Tour(tour.steps[:passed], tour.screens) if player.game.late_verdicts() else tour


def _cover(player: Player, edge: Edge, chores: list[Edge]) -> list[Data] | None:
    """The steps up to an edge and over it. None if the game has gone another way."""
    player.incidents.clear()
    player.revised = False
    way = joined(player.here, chores, edge.source) if player.here else None
    if way is None or (steps := player.walk(way)) is None:
        return None
    if not steps and edge.move.control and edge.move.key not in player.view.moves:
        return []
    last = player.cross(edge, checks=True)
    return None if last is None or player.revised or player.incidents else steps + last
