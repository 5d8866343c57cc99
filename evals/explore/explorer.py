"""What the explorer knows, and the work of each node of its graph."""

import math
import random
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from playproof.evals.explore import findings, words
from playproof.evals.explore.findings import Suspect
from playproof.evals.explore.player import PATIENCE, WATCH, Data, Player
from playproof.evals.explore.screens import Edge, Screen, Trail, joined, nearest, route
from playproof.evals.explore.views import Move, View, key_move, wait_move
from playproof.evals.recording.inference import ANY_CHANGE, has_number
from playproof.graphs.model.verdict import Changes, Verdict
from playproof.graphs.verify.aspects import shape_of

_MOST_ROWS = 30
"""Of one list, on one screen."""
_MOST_PRESSES, _MOST_PAGES, _MOST_COUNTS = 30, 12, 3
"""Presses in a row of a button that runs a count out, that brings new words, or only new numbers."""
_GRIND = 10
"""Presses of a button that counts something up, while some control is still disabled."""
_MOST_HOPS = 100
_TRIES_IN_VAIN = 6
_LAST_KEYS = ("Enter", "Space", "Escape", "Backspace", "Tab", "P", "W", "Right")
_ESCAPE = key_move("Escape")


@dataclass(eq=False)
class Goal:
    screen: Screen
    move: Move
    trail: Trail
    """How the game came to offer the move."""
    failures: int = 0
    is_errand: bool = False
    """It was tried before, and is done again for what it may enable."""
    presses: int = 1


class Explorer:
    def __init__(self, player: Player, seed: int, say: Callable[[str], None]) -> None:
        self.player, self.say = player, say
        self.pending: dict[Screen, deque[Goal]] = {}
        self.suspects: deque[Suspect] = deque()
        self.confirmed: list[Suspect] = []
        self.unconfirmed: list[Suspect] = []
        self.untried: dict[Screen, dict[str, str]] = defaultdict(dict)
        """Why, by the control's name."""
        self.silent: dict[Screen, dict[str, Move]] = defaultdict(dict)
        """Controls that were used, and changed nothing that can be seen."""
        self._random = random.Random(seed)
        self._offered: dict[Screen, set[str]] = {}
        self._rows: Counter[tuple[Screen, str]] = Counter()
        self._ever_usable: set[tuple[str | None, str]] = set()
        self._titles: set[tuple[str | None, str]] = set()
        self._locked: dict[Screen, dict[str, Move]] = defaultdict(dict)
        self._first_trails: dict[Screen, Trail] = {}
        self._mixes: set[Screen] = set()
        self._may_go_on: set[Screen] = set()
        self._searched: set[Screen] = set()
        self._errands: deque[Goal] = deque()
        self._rounds = 0
        self._in_vain: Counter[Screen] = Counter()
        """The moves that were tried on it since one last led to a new screen."""
        self._suspected: set[object] = set()
        self._doubts: dict[object, tuple[Suspect, Callable[[], bool]]] = {}
        """Suspects that the rest of the map may explain, each with a test of whether it does."""
        player.on_view = self._note

    @property
    def _inputs(self) -> Collection[str]:
        return self.player.game.capabilities.inputs

    def choose(self) -> Goal | None:
        """The next move to try, the nearest first. None if there is none."""
        player = self.player
        if not (self.pending or self._errands or self._plan_errands()):
            return None
        if not self.pending:
            return self._errands.popleft()
        if player.view.by_pixels:  # Too slow for every line, so stay with the menus that lead somewhere new.
            fresh = player.here in self.pending and self.pending[player.here][0].move == _ESCAPE
            screen = player.here if fresh else min(self.pending, key=self._promise)
        else:
            screen = player.here and nearest(player.here, self.pending.get)
        screen = screen or nearest(player.map.start, self.pending.get) or next(iter(self.pending))
        return self.pending[screen][0]

    def _promise(self, screen: Screen) -> tuple[int, int, bool]:
        return (
            self._in_vain[screen] // _TRIES_IN_VAIN + screen.depth,
            screen.depth,
            screen is not self.player.here,
        )

    def travel(self, goal: Goal) -> bool:
        """By the map if it can, and else by doing again what once led there."""
        player = self.player
        if goal.failures == 0:
            self._go_to(goal.screen)
        else:
            edges = goal.trail.edges() if goal.failures > 1 else goal.trail.chores()
            player.restart()
            player.walk(joined(player.map.start, edges, goal.screen) or (), proves=False)
        if player.here is goal.screen and (goal.move.control or goal.move.kind == "text"):
            if goal.move.key in player.view.moves:
                goal.move = player.view.moves[goal.move.key]
                return True
        elif player.here is goal.screen:
            return True
        if player.view.by_pixels and goal.failures:  # Doing all of it again would take minutes.
            goal.failures = 2
            self._in_vain[goal.screen] += _TRIES_IN_VAIN
        self._fail(goal, "it could not be reached again")
        return False

    def attempt(self, goal: Goal) -> None:
        if goal.is_errand:
            self._run_errand(goal)
            return
        known = len(self.player.map.screens)
        self._try(goal)
        self._in_vain[goal.screen] += 1
        if len(self.player.map.screens) > known:
            del self._in_vain[goal.screen]

    def gather(self) -> None:
        """Turn what has gone wrong into suspects."""
        for incident in self.player.incidents:
            self._suspect(findings.from_incident(incident))
        self.player.incidents.clear()

    def confirm(self, suspect: Suspect) -> None:
        incident, ambient = suspect.incident, self.player.ambient
        self.unconfirmed.append(suspect)
        if not (incident and incident.signature in ambient) and findings.confirm(self.player, suspect):
            self.confirmed.append(self.unconfirmed.pop())
            self.say(f"Found {suspect.kind} on {suspect.screen.name}: {suspect.message}")
        if incident and incident.signature in ambient and not suspect.steps:
            self.unconfirmed.pop()
            for edge in incident.screen.edges.values():
                edge.thrown.discard(incident.signature)

    def review(self) -> None:
        """Suspect what the map has not explained. Where it is too incomplete for that, only say so."""
        for suspect, is_explained in self._doubts.values():
            around = [suspect.screen, *(edge.target for edge in suspect.screen.exits)]
            left = (goal.move for screen in around for goal in self.pending.get(screen, ()))
            if is_explained():
                continue
            if any(move != _ESCAPE or suspect.kind == "dead-end" for move in left):
                self.unconfirmed.append(suspect)
            else:
                self._suspect(suspect)
        self._doubts.clear()

    def never_tried(self, screen: Screen) -> dict[str, str]:
        left = {
            goal.move.name: "the time ran out"
            for goal in self.pending.get(screen, ())
            if goal.move.control or goal.move.box
        }
        locked = {move.name: "it was never enabled" for move in self._still_locked(screen)}
        return left | locked | self.untried[screen]

    def _go_to(self, goal: Screen) -> None:
        player, may_restart = self.player, True
        if player.here and not player.view.by_pixels:
            player.catch_up()
        for _ in range(_MOST_HOPS):
            if player.here is goal:
                return
            if way := player.here and route(player.here, goal):
                player.walk(way, proves=False)
            elif may_restart:
                player.restart()
                may_restart = False
            else:
                return

    def _try(self, goal: Goal) -> None:
        player, screen, move = self.player, goal.screen, goal.move
        read: set[str] = set()
        left = math.inf
        # From outside a proof takes a dozen seconds, so it is kept for a control that seems to do nothing.
        proves = player.sees_inside or player.view.by_pixels or not move.is_input
        for press in range(1, _MOST_PRESSES + 1):
            before, trail = player.view, player.trail
            verdict = player.send(move, self._checks(move) if proves else {}, as_written=False)
            if move.is_input and not verdict.sent and verdict.status != "not-playing":
                return self._refused(goal, verdict) if press == 1 else None
            least = WATCH if left <= 1 else self._time_for_an_effect(move, verdict, press)
            edge = player.arrive(move, least=least)
            if edge and edge.stays and press == 1:
                edge = (
                    self._judge(edge, verdict, before, trail)
                    if proves
                    else self._prove(edge, verdict, before)
                )
            if press == 1:
                self._finish(goal, edge)
            if edge is None:
                break
            if not edge.stays:
                edge.presses = press
                break
            news = _news(screen, verdict, before, player.view) - read
            read |= news | set(before.texts)
            has_words = not all(map(has_number, news))
            if move.kind != "button" or move.key not in player.view.moves or not news:
                break
            left = words.presses_left(before.texts, news)
            if press >= (_MOST_PAGES if has_words else _MOST_COUNTS) and press + left > _MOST_PRESSES:
                if has_words:  # It has more pages than were read.
                    self._may_go_on.add(screen)
                break
        return self._look_for_a_way_out(screen)

    def _checks(self, move: Move) -> Data:
        only_leaves = move == _ESCAPE and self.player.here not in self._searched  # A key is slow to prove.
        if not move.is_input or only_leaves or self.player.view.by_pixels:
            return {}
        # An exception would end the step before its effect is known. The log has it anyway.
        return {"expect": ANY_CHANGE, "timeout": 1, "allow_errors": True}

    def _time_for_an_effect(self, move: Move, verdict: Verdict, press: int) -> float:
        if move == _ESCAPE or move.kind == "text":
            return WATCH
        if move.kind != "button" or press > 1 or findings.is_unheard(verdict):
            return 0
        appeared = verdict.changes.appeared if verdict.changes else []
        is_under_way = any(text.endswith(("…", "...", "%")) or "load" in text.lower() for text in appeared)
        is_unproven = verdict.status == "sent-unverified"  # If nothing comes of it, a proof follows.
        return WATCH if (verdict.verified or is_unproven) and not is_under_way else PATIENCE

    def _prove(self, edge: Edge, unproven: Verdict, before: View) -> Edge | None:
        """For a move that stayed on its screen. If it showed nothing, it is made again with a proof."""
        player, move = self.player, edge.move
        edge.changes = _own_changes(edge.source, unproven, before, player.view)
        if edge.changes or edge.threw or move.key not in player.view.moves:
            return edge
        before, trail, verdict = player.view, player.trail, player.send(move, self._checks(move))
        again = player.arrive(move, least=self._time_for_an_effect(move, verdict, 1))
        return self._judge(again, verdict, before, trail) if again and again.stays else again

    def _judge(self, edge: Edge, verdict: Verdict, before: View, trail: Trail) -> Edge:
        """For a move that stayed on its screen, with a proof."""
        screen, move, after = edge.source, edge.move, self.player.view
        if verdict.verified:
            edge.changes = verdict.changes
        elif move.control:
            self.silent[screen][move.key] = move
        if not (findings.did_nothing(verdict, screen, before, after) and findings.may_be_dead(move, verdict)):
            return edge
        suspect = findings.dead_control(screen, move, trail, verdict)
        if findings.is_unheard(verdict):
            self._suspect(suspect)
            return edge
        # From outside, the chosen tab and a "Reset" with nothing to reset look dead as well.
        if (screen, move) not in self._doubts:
            self._errands.append(Goal(screen, move, trail, is_errand=True))
        self._doubts[screen, move] = (
            suspect,
            lambda: self._leads_to(screen, move) or self._works(screen, move),
        )
        return edge

    def _leads_to(self, screen: Screen, move: Move) -> bool:
        others = (each for each in self.player.map.screens if each is not screen)
        return not words.BACK.search(move.name) and any((move.key, screen) in each.edges for each in others)

    def _works(self, screen: Screen, move: Move) -> bool:
        return any(it.move == move and (it.changes or not it.stays) for it in screen.edges.values())

    def _refused(self, goal: Goal, verdict: Verdict) -> None:
        if goal.move.kind != "button":
            goal.failures = 2
        self._fail(goal, None if goal.move.kind in ("slider", "key", "point") else verdict.message)

    def _fail(self, goal: Goal, why: str | None) -> None:
        goal.failures += 1
        if not goal.is_errand and (goal.failures > 2 or goal.move.kind == "text"):
            self._finish(goal, None)
            self.untried[goal.screen] |= {goal.move.name: why} if why else {}
            self._look_for_a_way_out(goal.screen)

    def _finish(self, goal: Goal, edge: Edge | None) -> None:
        queue = self.pending[goal.screen]
        queue.remove(goal)
        if edge and not edge.stays and goal.screen in self._searched:
            queue = self.pending[goal.screen] = deque(each for each in queue if each.move.control)
        if not queue:
            del self.pending[goal.screen]
        if edge is None and self.player.here is None:  # It quit, or has a finding of its own.
            self._may_go_on.add(goal.screen)

    def _note(self, screen: Screen, view: View) -> None:
        """Take in a look at a screen."""
        trail = self.player.trail
        is_new = screen not in self._offered
        if is_new:
            self._note_new(screen, view)
        if screen in self._mixes or (view.by_pixels and not is_new):  # A line that is new there is misread.
            return
        moves = [move for move in view.moves.values() if move.key not in self._offered[screen]]
        self._offered[screen] |= view.moves.keys()
        if view.by_pixels:  # Most lines are no buttons, so each is tried on one screen only.
            moves = [
                it
                for it in moves
                if (view.scene, it.key) not in self._ever_usable or words.BACK.search(it.name)
            ]
        self._random.shuffle(moves)
        if is_new and "key" in self._inputs:
            moves.append(_ESCAPE)
        self._queue(screen, moves)
        self._ever_usable |= {(view.scene, key) for key in view.moves}
        self._locked[screen] |= {move.key: move for move in view.disabled}
        self.untried[screen] |= view.left_alone
        for label in view.unreadable:
            self._suspect(findings.unreadable_text(screen, label, trail))
        for move in view.covered:
            self._note_cover(screen, view, move)
        if is_new:
            self._look_for_a_way_out(screen)

    def _note_new(self, screen: Screen, view: View) -> None:
        self.say(f"Screen {len(self.player.map.screens)}: {screen.name}")
        self._offered[screen], self._first_trails[screen] = set(), self.player.trail
        last = self.player.trail.last
        titles = {(view.scene, mark) for mark in screen.marks}
        is_known = titles <= self._titles and all((view.scene, it) in self._ever_usable for it in view.moves)
        # Panels that open side by side would otherwise be tried in every combination.
        if last and is_known and view.moves.keys() > last.source.view.moves.keys():
            self._mixes.add(screen)
        self._titles |= titles

    def _queue(self, screen: Screen, moves: list[Move]) -> None:
        goals = list(self.pending.get(screen, ()))
        for move in moves:
            self._rows[screen, move.family] += 1
            if move.family and self._rows[screen, move.family] > _MOST_ROWS:
                self.untried[screen].setdefault(move.name, f"{_MOST_ROWS} rows of its list were enough")
            else:
                goals.append(Goal(screen, move, self.player.trail))
        if goals:
            self.pending[screen] = deque(sorted(goals, key=lambda goal: _turn(goal.move, screen)))

    def _note_cover(self, screen: Screen, view: View, move: Move) -> None:
        control = move.control
        assert control is not None
        if control.cover_is_unseen is False or control.hidden_text or control.out_of_view:
            return
        suspect = findings.covered_control(screen, move, self.player.trail)
        if control.cover_is_unseen:
            self._suspect(suspect)
            return
        # A dialog covers a whole group of controls, which can be used once it has closed.
        group = control.path.rpartition("/")[0]
        siblings = [
            it for it in view.moves.values() if it.control and it.control.path.rpartition("/")[0] == group
        ]
        is_alone = not (view.moves or view.left_alone or view.disabled)

        def is_explained() -> bool:
            if is_alone:
                return bool(screen.exits)
            return not siblings or (view.scene, move.key) in self._ever_usable

        self._doubts.setdefault((screen, move), (suspect, is_explained))

    def _look_for_a_way_out(self, screen: Screen) -> None:
        """Once every control of a screen has been tried, and none has led anywhere."""
        if (
            screen in self.pending
            or screen.exits
            or screen in self._mixes | self._may_go_on
            or self.untried[screen]
        ):
            return
        if screen not in self._searched:
            self._searched.add(screen)
            self._queue(screen, list(self._last_resorts(screen)))
            return
        view, check = screen.view, screen.check
        may_go_on = view.has_world or view.disabled or view.covered or view.by_pixels
        takes_input = any(
            (edge.changes and edge.move.kind in ("key", "point", "field")) or _net_change(edge)
            for edge in screen.edges.values()
        )
        has_had_keys = (_ESCAPE.key, screen) in screen.edges or "key" not in self._inputs
        if (
            screen is self.player.map.start
            or not has_had_keys
            or may_go_on
            or takes_input
            or not (check and "text" in check)
        ):
            return
        tried = [
            edge.move for edge in screen.edges.values() if edge.move == _ESCAPE or not edge.move.is_input
        ]
        suspect = findings.dead_end(screen, self._first_trails[screen], check, tried)
        # A way out that is broken is one bug, and not two.
        causes = ("dead-control", "exception")
        self._doubts[screen] = (
            suspect,
            lambda: (
                bool(screen.exits) or any(it.screen is screen and it.kind in causes for it in self.confirmed)
            ),
        )

    def _last_resorts(self, screen: Screen) -> Iterator[Move]:
        view = screen.view
        yield wait_move(WATCH if view.by_pixels else 2 * PATIENCE)  # Pixels never prove a dead end.
        if "key" in self._inputs:
            keys = [*words.hinted_keys(view.texts), *(_LAST_KEYS[:2] if view.by_pixels else _LAST_KEYS)]
            yield from map(key_move, dict.fromkeys(keys))
        if self.player.size and "click" in self._inputs:
            middle = [side // 2 for side in self.player.size]
            yield Move("middle", "the middle of the screen", "point", {"click": {"at": middle}})

    def _still_locked(self, screen: Screen) -> list[Move]:
        return [move for key, move in self._locked[screen].items() if key not in self._offered[screen]]

    def _plan_errands(self) -> bool:
        """Do all that changes the game in one run, and then look again at the disabled controls."""
        screens = self.player.map.screens
        locked = [screen for screen in screens if self._still_locked(screen)]
        if not locked or self._rounds == 2:
            return False
        self._rounds += 1
        chores = [
            Goal(screen, edge.move, Trail(), is_errand=True, presses=_GRIND if _counts_up(edge) else 1)
            for screen in screens
            for edge in screen.edges.values()
            if screen.exits or screen in locked
            if edge.stays and edge.move.control and not edge.threw and not _counts_down(edge)
        ]
        # A later one may undo an earlier one.
        self._errands += chores if self._rounds == 1 else reversed(chores)
        self._errands += [Goal(screen, wait_move(PATIENCE), Trail(), is_errand=True) for screen in locked]
        return True

    def _run_errand(self, goal: Goal) -> None:
        player, move = self.player, goal.move
        is_doubted = (goal.screen, move) in self._doubts
        if move.kind == "toggle" and move.control and move.control.value and self._rounds < 2:
            return
        for _ in range(goal.presses):
            verdict = player.send(move, self._checks(move) if is_doubted else {})
            edge = player.arrive(move)
            if edge and is_doubted and verdict.verified:
                edge.changes = verdict.changes
            if not (edge and edge.stays and move.key in player.view.moves):
                return

    def _suspect(self, suspect: Suspect) -> None:
        if (suspect.kind, suspect.identity) not in self._suspected:
            self._suspected.add((suspect.kind, suspect.identity))
            self.suspects.append(suspect)


def _turn(move: Move, screen: Screen) -> int:
    """Fill a form in before its buttons, and leave a screen last."""
    if move == _ESCAPE:
        return -1 if screen.view.by_pixels and screen.depth else 2
    if move.kind not in ("button", "text"):
        return 0
    if move.kind == "text" and (has_number(move.name) or ":" in move.name):  # Likely a count or a caption.
        return 2
    return 4 if words.QUIT.search(move.name) else 3 if words.BACK.search(move.name) else 1


def _news(screen: Screen, verdict: Verdict, before: View, after: View) -> set[str]:
    """The texts that a move may have brought, proven or not."""
    own = set(map(shape_of, screen.restless))
    brief = verdict.changes.appeared if verdict.verified and verdict.changes else []
    return {text for text in (*after.texts, *brief) if shape_of(text) not in own} - set(before.texts)


def _own_changes(screen: Screen, verdict: Verdict, before: View, after: View) -> Changes | None:
    """What followed an unproven move, less what the screen does by itself."""
    changes, own = verdict.changes or Changes(), set(map(shape_of, screen.restless))
    texts = [*after.texts, *changes.appeared]
    came = [text for text in dict.fromkeys(texts) if text not in before.texts and shape_of(text) not in own]
    went = [text for text in before.texts if text not in after.texts and shape_of(text) not in own]
    if came or went or changes.altered or before.moves.keys() != after.moves.keys():
        return Changes(appeared=came, went=went, altered=changes.altered)
    return None


def _net_change(edge: Edge) -> float:
    if edge.changes is None or edge.move.kind != "button":
        return 0
    own = set(map(words.steady_part, edge.source.restless))
    went = (text for text in edge.changes.went if words.steady_part(text) not in own)
    return sum(words.count_changes(went, edge.changes.appeared).values())


def _counts_up(edge: Edge) -> bool:
    return _net_change(edge) > 0


def _counts_down(edge: Edge) -> bool:
    return _net_change(edge) < 0
