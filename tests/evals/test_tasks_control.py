"""The idle control, which finds tasks that pass by themselves."""

from dataclasses import replace

import pytest

from playproof.agent_tools.adapters.sandbox import Sandbox
from playproof.cli import main
from support.tasks import EDITOR, QUICKLY, playing


class EditorWithoutRestore(Sandbox):
    def __init__(self, *, faults=()):
        super().__init__(faults=faults)
        self.capabilities = replace(self.capabilities, restore=None)


def timer_task(after):
    return f"goal: Go.\nsuccess: {{scene: Shop}}\nsettings: {{faults: [{{timer: {{after: {after}}}}}]}}\n"


@pytest.mark.parametrize("target", ["sandbox", EDITOR])
@pytest.mark.parametrize(("after", "outcome"), [(9, "broken"), (20, "passed")])
def test_the_idle_control_lasts_as_long_as_the_agent_took(run_task, target, after, outcome):
    result = run_task(
        timer_task(after), target=target, agent=playing({"wait": 10}, {"click": {"name": "Shop"}})
    )
    assert (result.outcome, result.attempt.achieved) == (outcome, True)
    assert result.attempt.idle_seconds >= 10


def test_a_game_that_cannot_be_put_back_idles_first_and_says_how_little_that_covers(run_task):
    options = {"target": f"{__name__}:EditorWithoutRestore", "agent": playing({"wait": 10})}
    assert "covered only 3 s of the agent's 10." in run_task(timer_task(9), **options).attempt.reason
    longer = run_task(timer_task(9) + "control_for: 12", **options)
    assert (longer.outcome, longer.attempt.steps) == ("broken", 0)


@pytest.mark.parametrize("limit", ["", ", below: 400"])
def test_speeding_the_game_up_does_not_outrun_the_control(run_task, limit):
    def hurry(game):
        game.set_time_scale(20)
        game.verify({"expect": {"value": "player.gold", "above": 200}, "hold_for": 0})

    success = f"{{value: player.gold, above: 200{limit}}}"
    text = f"goal: Go.\nsuccess: {success}\nsettings: {{faults: [passive_income]}}"
    result = run_task(text, agent=hurry)
    assert (result.outcome, result.attempt.achieved) == ("broken", True)


def test_a_broken_task_fails_the_run(write, capfd):
    assert main(["run", str(write("goal: Go.\nsuccess: {scene: Menu}")), "--agent", "idle", *QUICKLY]) == 1
    assert "The task is broken" in capfd.readouterr().out
