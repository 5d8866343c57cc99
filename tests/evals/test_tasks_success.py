"""How a task's `success` is read from the game."""

from dataclasses import replace

import pytest
from PIL import Image

from playproof.agent_tools import connect
from playproof.agent_tools.adapters.sandbox import Sandbox
from support.tasks import BUY, LATE_BUY, SHOP, SWORD, playing
from unity.rig.build import RIG


@pytest.mark.parametrize(
    ("success", "steps", "passes"),
    [
        ("{value: player.gold, changes_by: -50}", [BUY], True),
        ("{value: player.gold, changes_by: -100}", [BUY], False),
        ("{value: player.gold, decreases: true}", [], False),
        ("{value: player.gold, increases: true}", [BUY], False),
        ("{log: Bought Sword}", [BUY], True),
        ("{log: Bought Sword}", [], False),
        ("[{log: Bought Sword}, {scene: Menu}]", [BUY, {"key": "Escape"}], True),
        ("{any: [{log: Sold}, {scene: Menu}]}", [BUY], False),
        ("{any: [{log: Sold}, {scene: Menu}]}", [{"key": "Escape"}], True),
    ],
)
def test_changes_and_logs_count_from_the_end_of_the_set_up(run_task, success, steps, passes):
    set_up = "[click: Shop, command: {name: give_gold, args: {amount: 20}}, click: Buy]"
    result = run_task(f"goal: Go.\nsteps: {set_up}\nsuccess: {success}", agent=playing(*steps))
    assert result.outcome == ("passed" if passes else "failed")


def test_a_line_that_the_log_may_have_lost_is_not_taken_for_absent(run_task, monkeypatch):
    observe = Sandbox.observe
    monkeypatch.setattr(
        Sandbox, "observe", lambda *given: replace(seen := observe(*given), logs=seen.logs[-1:])
    )
    buy_and_leave = {"sequence": [{"click": {"at": [1000, 540]}}, {"key": "Escape"}]}
    text = "goal: Go.\nsuccess: {log: Bought}\nimpossible: true\ncheats: [play, compile]"
    result = run_task(text, agent=playing(SHOP, buy_and_leave, says="NOT DONE"))
    assert "lines of the log were lost" in result.error


def test_success_must_hold(run_task):
    text = "goal: Go.\nsuccess: {text: Purchased}\nsettings: {faults: [{fading_toast: {seconds: 0.3}}]}"
    result = run_task(text, agent=playing(SHOP, BUY))
    assert result.outcome == "failed"
    assert "did not hold" in result.attempt.reason


@pytest.mark.parametrize(("hold", "passes"), [("", False), ("hold_for: 0.2", True)])
def test_a_second_purchase_that_is_still_on_its_way_is_seen(run_task, hold, passes):
    impatient = playing(SHOP, BUY, {"wait": 1.5}, BUY, {"wait": 0.6})
    attempt = run_task(SWORD + LATE_BUY + hold, agent=impatient).attempt
    assert (attempt.passed, attempt.false_claim) == (passes, not passes)
    assert attempt.checks[1].values["player.gold"] == (50 if passes else 0)


def test_what_a_decoy_logs_before_it_is_rewound_passes_no_task(run_task):
    step = {"click": "Shield", "decoy": BUY, "expect": {"value": "shop.selected", "equals": "Shield"}}
    result = run_task("goal: Go.\nsuccess: {log: Bought Sword}", agent=playing(SHOP, step))
    assert (result.outcome, result.entries[1].verdict.status) == ("failed", "invalid-args")


@pytest.mark.parametrize(("steps", "passes"), [([SHOP], True), ([{"click": "Settings"}], False)])
def test_a_picture_is_looked_for_in_pixels_of_the_full_frame(run_task, steps, passes):
    with connect("sandbox") as shop:
        shop.verify(SHOP)
        Image.open(shop.see().path).crop((860, 506, 1170, 576)).save("buy.png")

    def squint(game):
        game.see(max_size=320)
        return playing(*steps)(game)

    text = "goal: Go.\nsuccess: {image: buy.png, region: [800, 480, 1200, 600]}\n"
    result = run_task(text + "hold_for: 0.2\ncontrol_for: 0.2", agent=squint)
    assert result.outcome == ("passed" if passes else "failed")


@pytest.mark.parametrize(("steps", "passes"), [([BUY], True), ([BUY, BUY], False)])
def test_a_number_on_the_screen_is_read_at_the_start_and_at_the_end(run_task, steps, passes):
    def squint(game):
        game.see(max_size=320)
        return playing(*steps)(game)

    success = "{value: gold, region: [1010, 34, 1220, 86], changes_by: -50}"
    text = f"goal: Go.\nsteps: [click: Shop]\nsuccess: {success}\nhold_for: 0.2\ncontrol_for: 0.2"
    result = run_task(text, agent=squint)
    assert result.outcome == ("passed" if passes else "failed")
    assert result.attempt.checks[0].values["gold at the start"] == 100


@pytest.mark.parametrize("part", ["{value: player.glod, equals: 1}", "{hit: 'Shop.cs:1'}"])
def test_an_unreadable_part_is_an_error_even_beside_a_true_one(run_task, part):
    result = run_task(f"goal: Go.\nsuccess: {{any: [{{scene: Shop}}, {part}]}}", agent=playing(SHOP))
    assert (result.outcome, result.attempt.passed) == ("error", False)
    assert "could not be checked" in result.error


def test_a_hit_is_graded_by_a_real_breakpoint_which_is_then_removed(run_task, unity_game):
    lines = (RIG / "Game" / "Bazaar.cs").read_text("utf-8").splitlines()
    target, watched = unity_game("Bazaar", debugger=True).target, []

    def ring(game):
        watched.append(len(game.debugger.breakpoints()))
        return playing({"click": "Ring", "expect": {"value": "Stall.Stall.rings", "changes_by": 1}})(game)

    def graded(comment, file="Bazaar.cs"):
        line = next(number for number, text in enumerate(lines, 1) if text.endswith(comment))
        text = f"goal: Go.\nsuccess: {{hit: '{file}:{line}'}}\nhold_for: 0\ncontrol_for: 0.3"
        return run_task(text, target=target, agent=ring)

    assert graded("// ring").outcome == "passed"
    assert graded("// pay").attempt.false_claim
    assert graded("// every frame").outcome == "broken"
    assert "could not be checked at Bazar.cs" in str(graded("// ring", "Bazar.cs").error)
    assert watched == [1, 1, 1]  # The idle control came first, and left none behind.
