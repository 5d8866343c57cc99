"""Suspected bugs, and confirming them: each must show again from a fresh start, by the shortest way."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from playproof.agent_tools.util.deadlines import Deadline
from playproof.evals.explore import words
from playproof.evals.explore.player import PATIENCE, WATCH, Data, Incident, Player
from playproof.evals.explore.screens import Edge, Screen, Trail, joined
from playproof.evals.explore.views import Move, View, is_cut_off
from playproof.evals.recording.inference import ANY_CHANGE
from playproof.graphs.model.labels import match
from playproof.graphs.model.observations import Control
from playproof.graphs.model.verdict import Verdict
from playproof.graphs.verify.aspects import shape_of

Kind = Literal["exception", "crash", "hang", "dead-control", "covered-control", "dead-end", "unreadable-text"]

_MOST_CUTS = 20
"""Failed tries at shortening one way."""
_LONGEST_TIMER = 30
_WAYS_OUT = ("Back", "Close", "Continue", "Menu", "Main Menu", "Return", "OK")


@dataclass(eq=False)
class Suspect:
    kind: Kind
    screen: Screen
    control: str | None
    message: str
    trail: Trail
    """How the game came to the screen when it was first seen."""
    test: Callable[[Player], list[Data] | None]
    """Looks for it on the screen. If it is there, gives the steps that fail because of it."""
    identity: object
    """Suspects of a kind that share this are one bug."""
    incident: Incident | None = None
    preparation: list[Edge] = field(default_factory=list)
    """The moves of its way that do more than get to the screen."""
    way: list[Edge] = field(default_factory=list)
    steps: list[Data] = field(default_factory=list)
    """Its whole scenario, once it is confirmed."""


def from_incident(incident: Incident) -> Suspect:
    kind, move, screen = incident.kind, incident.move, incident.screen
    seconds = math.ceil(min(max(incident.seconds, WATCH), 2 * PATIENCE)) if kind != "hang" else WATCH

    def test(player: Player) -> list[Data] | None:
        steps = [*move.steps({"timeout": PATIENCE}), {"wait": seconds}]
        player.incidents.clear()
        verdicts = [player.send(move, {})]
        if verdicts[0].status != "not-playing":
            verdicts.append(player.verify(steps[-1]))
        player.arrive(move)
        fails = not all(each.ok and not each.late for each in verdicts)
        return steps if fails and _recurred(player, incident) else None

    what = {"exception": "throws an exception", "crash": "crashes the game", "hang": "hangs the game"}[kind]
    message = f"{_quoted(move)} {what}: {incident.message.strip()}"
    identity = (incident.signature, screen.place, move.key)
    control = move.name if move.is_input else None
    return Suspect(kind, screen, control, message, incident.trail, test, identity, incident)


def dead_control(screen: Screen, move: Move, trail: Trail, verdict: Verdict) -> Suspect:
    def test(player: Player) -> list[Data] | None:
        checks = {"expect": ANY_CHANGE, "timeout": WATCH if is_unheard(verdict) else PATIENCE}
        checks |= player.tolerance
        before, again = player.view, player.send(move, checks)
        edge = player.arrive(move)
        is_dead = edge and edge.stays and did_nothing(again, screen, before, player.view)
        return [move.action | checks] if is_dead else None

    why = " It has no listener, or only empty ones." * is_unheard(verdict)
    message = f"Nothing happens when {move.name!r} is clicked.{why}"
    return Suspect("dead-control", screen, move.name, message, trail, test, (screen.place, move.key))


def covered_control(screen: Screen, move: Move, trail: Trail) -> Suspect:
    def test(player: Player) -> list[Data] | None:
        if player.view.moves.get(move.key):
            return None
        player.wait(PATIENCE)
        is_covered = player.here is screen and move in player.view.covered
        step = move.action | player.tolerance
        return [step | {"timeout": PATIENCE}] if is_covered and not player.verify(step).sent else None

    cover = move.control and move.control.covered_by
    message = f"{move.name!r} looks usable, but it is covered by {cover!r}, which takes the click."
    return Suspect("covered-control", screen, move.name, message, trail, test, (screen.place, cover))


def dead_end(screen: Screen, trail: Trail, check: Data, tried: Sequence[Move]) -> Suspect:
    def test(player: Player) -> list[Data] | None:
        for move in tried:
            player.send(move, {})
            if not (player.arrive(move) and player.here is screen):
                return None
        # Whatever way out the game is given later, it is likely to be one of these.
        ways_out: list[Data] = [{"if": [check, {"text": each}], "click": each} for each in _WAYS_OUT]
        if "key" in player.game.capabilities.inputs:
            ways_out += [{"wait": 1}, {"if": check, "key": "Escape"}]
        # The screen before may have a button with this one's title.
        earlier = trail.last.source.steady if trail.last else []
        signs = [{"text": text} for text in earlier if not any(match(text, it) for it in player.view.texts)]
        return [*ways_out, {"expect": {"any": [{"no_text": check["text"]}, *signs[:1]]}}]

    message = (
        f"There is no way on or back from {screen.name!r}: no control or usual key leaves it, nor does time."
    )
    return Suspect("dead-end", screen, None, message, trail, test, screen)


def unreadable_text(screen: Screen, label: Control, trail: Trail) -> Suspect:
    if is_cut_off(label):
        message = f"The text {label.whole_text!r} is cut off, and reads {label.text!r}."
        expect = {"text": label.whole_text}
    else:
        message = f"The text {label.text!r} looks like a localisation key."
        expect = {"no_text": label.text}

    def test(player: Player) -> list[Data] | None:
        player.wait(WATCH)  # Translations may still be loading.
        step = {"expect": expect} | player.tolerance
        is_there = player.here is screen and any(each.text == label.text for each in player.view.unreadable)
        return (
            [step]
            if is_there and player.verify(step | {"timeout": 0.2}).status == "assertion-failed"
            else None
        )

    identity = shape_of(label.whole_text or label.text)
    return Suspect("unreadable-text", screen, label.text, message, trail, test, identity)


def is_unheard(verdict: Verdict) -> bool:
    """The game says that none of its code ran."""
    return verdict.listeners == [] or verdict.inert


def did_nothing(verdict: Verdict, screen: Screen, before: View, after: View) -> bool:
    """A handler that ran may have played a sound, or changed what no list shows, so it did something."""
    if not verdict.sent or verdict.status == "not-playing" or (verdict.listeners and not verdict.inert):
        return False
    if not is_unheard(verdict):
        return verdict.status == "assertion-failed"
    # A game may also poll the mouse. Anything else that changed is its own doing.
    was_prompt = verdict.status == "control-failed" and not _is_still(verdict, screen)
    return verdict.status != "action-failed" and before.moves.keys() == after.moves.keys() and not was_prompt


def may_be_dead(move: Move, verdict: Verdict) -> bool:
    """Not if doing nothing that shows is its purpose."""
    control = move.control
    if control is None or not (control.kind == "button" or (control.kind == "toggle" and not control.value)):
        return False
    if not (control.text or control.hidden_text) and words.BACKDROP.search(words.spaced(control.name or "")):
        return False
    return is_unheard(verdict) or not words.SOUND.search(f"{move.name} {words.spaced(control.name or '')}")


def confirm(player: Player, suspect: Suspect) -> bool:
    """Fills in `steps` if the suspect is a bug."""
    incident, tried = suspect.incident, []
    for edges in ([], suspect.trail.chores(), suspect.trail.edges()):
        way = joined(player.map.start, edges, suspect.screen)
        if way is None or way in tried:
            continue
        tried.append(way)
        steps = _reproduce(player, suspect, way)
        may_be_a_timer = incident and incident.kind == "exception" and len(tried) == 1
        if (
            incident
            and (steps or may_be_a_timer)
            and _happens_anyway(player, incident, way, is_rare=not steps)
        ):
            return False
        if steps:
            suspect.preparation, suspect.way, suspect.steps = edges, way, steps
            return True
    return False


def shorten(player: Player, suspect: Suspect, deadline: Deadline) -> None:
    """Take any shortcut that the map has gained. Then leave out whole kinds of move, and then single ones."""
    failed: list[list[Edge]] = []

    def works_with(edges: list[Edge]) -> bool:
        way = joined(player.map.start, edges, suspect.screen)
        if way is None or way in failed or len(way) >= len(suspect.way):
            return False
        if deadline.passed or len(failed) >= _MOST_CUTS:
            return False
        if steps := _reproduce(player, suspect, way):
            suspect.preparation, suspect.way, suspect.steps = edges, way, steps
        else:
            failed.append(way)
        return bool(steps)

    works_with(suspect.preparation)
    edges = suspect.preparation
    _cut(list(dict.fromkeys(edges)), lambda kept: works_with([each for each in edges if each in kept]))
    _cut(suspect.preparation, works_with)


def _cut(edges: list[Edge], works_with: Callable[[list[Edge]], bool]) -> None:
    """Leave out halves, then quarters, and so on. Leaving out all was tried when the bug was confirmed."""
    size = len(edges) // 2
    while size:
        at = 0
        while at < len(edges):
            if (rest := edges[:at] + edges[at + size :]) and works_with(rest):
                edges = rest
            else:
                at += size
        size = min(size // 2, len(edges) // 2)


def _reproduce(player: Player, suspect: Suspect, way: list[Edge]) -> list[Data] | None:
    player.restart()
    try:
        steps = player.walk(way)
        ending = suspect.test(player) if steps is not None and player.here is suspect.screen else None
    finally:
        player.incidents.clear()
    return ending and [*player.opening(), *(steps or ()), *ending]


def _happens_anyway(player: Player, incident: Incident, way: list[Edge], *, is_rare: bool) -> bool:
    """The control run: the same way, and then a longer wait in place of the move."""
    if not incident.move.is_input:
        return False
    player.restart()
    has_arrived = player.walk(way) is not None
    player.incidents.clear()
    if has_arrived:
        player.wait(_LONGEST_TIMER if is_rare else min(incident.seconds, PATIENCE) + PATIENCE)
    return incident.signature in player.ambient or _recurred(player, incident)


def _recurred(player: Player, incident: Incident) -> bool:
    return any(
        (each.kind, each.signature) == (incident.kind, incident.signature) for each in player.incidents
    )


def _is_still(verdict: Verdict, screen: Screen) -> bool:
    changes, own = verdict.changes, set(map(shape_of, screen.restless))
    if changes is None:
        return True
    is_own = all(shape_of(text) in own for text in changes.appeared)
    return is_own and not (changes.altered or changes.new_controls)


def _quoted(move: Move) -> str:
    return {"wait": "Waiting", "key": f"The key {move.name}"}.get(move.kind, f"Using {move.name!r}")
