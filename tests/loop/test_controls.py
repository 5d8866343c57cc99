"""Controls on games that are less tidy than the sandbox: late reads, odd drift, restores that fail."""

import math
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from playproof.agent_tools import connect
from support.toy import GO, Toy, scene_after_input

RISES = GO | {"expect": {"value": "v", "increases": True}}
GO_AND_SEE = GO | {"expect": {"scene": "After"}}


class Restorable(Toy):
    def __init__(self, **fields):
        super().__init__({"restore": "exact", "harmless_restore": True}, **fields)
        self.saves, self.restores = [], 0

    def save(self):
        self.saves.append((self.frame, self.sent_at))
        return str(len(self.saves) - 1)

    def restore(self, token):
        self.restores += 1
        self.frame, self.sent_at = self.saves[int(token)]


class Laggy(Restorable):
    """Runs on while it is being read, as a game in real time does."""

    def __init__(self, seed, **fields):
        super().__init__(**fields)
        self.random = random.Random(seed)

    def observe(self, request):
        self.frame += self.random.randint(0, 2)
        return super().observe(request)


def late_scene(toy):
    return "After" if toy.since_input() > 1 else "Before"


@pytest.mark.parametrize(("gain", "statuses"), [(0, {"control-failed"}), (5, {"verified"})])
def test_late_reads_do_not_turn_drift_into_an_effect(verify_on, gain, statuses):
    def value(toy):
        return {"v": toy.frame + gain * (toy.sent_at is not None)}

    assert {verify_on(Laggy(seed, values=value), RISES).status for seed in range(25)} == statuses


def test_an_exact_restore_that_leaves_the_clock_running_is_not_believed(verify_on):
    class Liar(Restorable):
        def restore(self, token):
            self.sent_at = None

    verdict = verify_on(toy := Liar(scene=scene_after_input), GO_AND_SEE)
    assert (verdict.status, toy.sent) == ("inconclusive", [])
    assert "clock did not come back" in verdict.message


@pytest.mark.parametrize("period", [1, 2, 3])
def test_a_value_that_bobs_is_never_verified_by_an_idle_control(verify_on, period):
    def bobbing(phase):
        return Toy(values=lambda toy: {"v": math.sin(math.tau * (toy.now / period + phase / 40))})

    assert not [phase for phase in range(40) if verify_on(bobbing(phase), RISES).verified]


def test_a_hitch_does_not_count_as_time_watched(verify_on):
    toy = Toy(scene=late_scene, time=lambda toy: toy.now + 2 * (toy.frame > 10))
    verdict = verify_on(toy, GO_AND_SEE, timeout=1.5)
    assert verdict.watched == pytest.approx(toy.sent_at + 1 / 3, abs=0.1)


@pytest.mark.parametrize(("from_frame", "status"), [(0, "verified"), (33, "observed")])
def test_a_persons_input_during_the_run_leaves_it_observed(verify_on, from_frame, status):
    toy = Toy(scene=scene_after_input, outside_inputs=lambda toy: int(toy.frame >= from_frame))
    assert verify_on(toy, GO_AND_SEE).status == status


def test_an_idle_decoys_slow_effect_is_not_the_actions(verify_on):
    verdict = verify_on(toy := Toy(scene=late_scene), GO_AND_SEE, decoy={"key": "F9"}, control_for=0.8)
    assert (verdict.status, len(toy.sent)) == ("control-failed", 1)


@pytest.mark.parametrize(("failures", "status", "kept"), [(2, "verified", True), (3, "inconclusive", False)])
def test_the_way_back_from_a_longer_control_is_tried_again(verify_on, failures, status, kept):
    class Flaky(Restorable):
        left = failures

        def restore(self, token):
            if token == "1" and self.left:
                self.left -= 1
                raise OSError("busy")
            super().restore(token)

    verdict = verify_on(toy := Flaky(scene=late_scene), GO_AND_SEE)
    assert (verdict.status, toy.sent_at is not None) == (status, kept)
    assert kept or "may be left without the action's effect" in verdict.message


def test_closing_during_a_longer_control_leaves_the_game_after_the_action():
    class Slow(Restorable):
        rewound = threading.Event()

        def wait(self, seconds):
            if self.restores == 3:
                self.rewound.set()
                threading.Event().wait(0.05)  # Slow enough that the control is still running at the close.
            super().wait(seconds)

    with ThreadPoolExecutor() as pool:
        with connect(toy := Slow(scene=late_scene)) as game:
            step = pool.submit(game.verify, GO_AND_SEE)
            assert toy.rewound.wait(60)
        assert step.result(60).sent
    assert (len(toy.sent), toy.sent_at is not None) == (1, True)
