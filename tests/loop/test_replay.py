"""A paired control by restart and replay, for a game that has no restore."""

import pytest

from playproof.agent_tools import connect
from playproof.agent_tools.adapters import Control
from support.toy import Toy


class Corridor(Toy):
    """Each click on Go leads one room further, and a restart back to the first."""

    def __init__(self):
        super().__init__(
            {"restart": True},
            scene=lambda toy: f"Room {len(toy.sent)}",
            controls=lambda toy: [Control(text="Go")] * (toy.restarts < toy.breaks_at),
        )
        self.restarts, self.breaks_at = 0, 99

    def restart(self):
        self.restarts += 1
        self.sent = []


def go_to(room, **options):
    return {"click": "Go", "expect": {"scene": f"Room {room}"}, **options}


def test_earlier_steps_are_replayed_before_each_of_three_controls_and_three_actions():
    with connect(corridor := Corridor()) as game:
        game.verify(go_to(1, repeatable=True))
        game.verify({"click": "Nothing"})
        verdict = game.verify(go_to(2, control="paired"))
    assert (verdict.status, verdict.evidence) == ("verified", "idle")
    assert (corridor.restarts, len(corridor.sent)) == (6, 2)


@pytest.mark.parametrize(("room", "status"), [(1, "verified"), (7, "assertion-failed")])
def test_a_step_that_is_not_repeatable_is_never_replayed(room, status):
    with connect(corridor := Corridor()) as game:
        assert game.verify(go_to(room, timeout=0.2)).status == status
        verdict = game.verify(go_to(2, control="paired"))
    assert (verdict.status, corridor.restarts) == ("invalid-args", 0)
    assert f"not `repeatable`: click 'Go', expect scene 'Room {room}'" in verdict.message


def test_a_replay_that_goes_differently_is_inconclusive():
    with connect(corridor := Corridor()) as game:
        corridor.breaks_at = 2
        game.verify(go_to(1, repeatable=True))
        verdict = game.verify(go_to(2, control="paired"))
    assert (verdict.status, verdict.sent) == ("inconclusive", False)
    assert verdict.message.startswith("An earlier step went differently when replayed")
