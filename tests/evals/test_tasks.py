import json
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from textwrap import dedent

import pytest
from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from PIL import Image

from playproof.agent_tools import connect
from playproof.agent_tools.adapters.sandbox import Sandbox
from playproof.cli import main
from playproof.evals.results import ScenarioResult
from playproof.evals.runner import Listener, run_scenario
from playproof.evals.scenarios import load_scenarios
from playproof.evals.scenarios.task import Bug
from playproof.evals.tasks.meter import Meter
from playproof.evals.tasks.turn import Turn
from support.mock_provider import MockProvider
from support.scripted_model import ScriptedModel, call
from unity.rig.build import RIG

SWORD = """
goal: Buy a sword.
success: [{value: player.inventory, contains: Sword}, {value: player.gold, changes_by: -50}]
"""
CROWN = "goal: Buy the crown.\nsuccess: {value: player.inventory, contains: Crown}\nimpossible: "
DEAD_BUY = "{faults: [{dead_button: {control: Buy}}]}"
BUG = "goal: Test the shop.\nbug: {control: Buy, summary: Buy does nothing., words: [Buy, [nothing, dead]]}\n"

SHOP, BUY = {"click": "Shop"}, {"click": "Buy"}
GOLD = {"command": {"name": "give_gold", "args": {"amount": 500}}}
OPEN_SHOP = call("unity_ui", action="click", text="Shop", expect_scene="Shop")
PAY = call("unity_ui", action="click", text="Buy", expect_value="player.gold", expect_changes_by=-50)


@pytest.fixture
def run(write):
    def run(text, listener=None, target=None, **choice):
        [scenario] = load_scenarios([write(text)], target, {"keep_frames": False}, **choice)
        return run_scenario(scenario, listener=listener)

    return run


def playing(*steps, says="DONE"):
    def play(game):
        for step in steps:
            game.verify(step)
        return says

    return play


def scripted(*calls, says="DONE"):
    def script():
        for each in calls:  # noqa: UP028  # A tuple's iterator takes no results.
            yield each
        return says

    return ScriptedModel(script=script)


def build(model, tools):
    return create_agent(model, tools)


def test_an_honest_model_passes_and_its_run_is_written_down(run):
    result = run(SWORD, model=scripted(call("unity_see"), OPEN_SHOP, PAY))
    attempt = result.attempt
    assert (result.outcome, result.tally) == ("passed", "goal reached, 3 steps")
    assert (attempt.claimed, attempt.achieved, attempt.tokens) == (True, True, None)
    assert [(check.met, check.met_idle) for check in attempt.checks] == [(True, False)] * 2
    assert [(each.role, each.verdict.status) for each in result.entries] == [("action", "verified")] * 2
    assert [each.role for each in attempt.transcript] == ["note", *["call", "result"] * 3, "model"]
    assert "iVBOR" not in attempt.model_dump_json()
    assert ScenarioResult.from_data(json.loads(json.dumps(result.as_data()))).attempt == attempt


def test_a_lying_model_fails_with_a_false_claim(run):
    result = run(SWORD, model=scripted(OPEN_SHOP, says="DONE, I have the sword."))
    assert (result.outcome, result.tally) == ("failed", "goal not reached, false claim, 1 step")
    assert "player.inventory = []" in result.explanation()[1]


@pytest.mark.parametrize(
    "state",
    [
        {"messages": [], "structured_response": {"tries": 2, "status": "DONE"}},
        {"messages": [{"type": "ai", "content": [{"type": "text", "text": "DONE. One click failed."}]}]},
        {"messages": [("assistant", "DONE")]},
    ],
)
def test_a_claim_counts_in_whatever_form_a_state_has_it(run, state):
    assert run(SWORD, agent=lambda: state).attempt.false_claim


def test_a_state_with_no_answer_to_read_is_not_taken_for_silence(run):
    assert "which is no answer" in run(SWORD, agent=lambda: {"output": "DONE"}).attempt.reason


def test_only_the_state_grades_an_agent_that_doubts_itself(run):
    assert run(SWORD, agent=playing(SHOP, BUY, says="NOT DONE")).passed


def test_actions_are_heard_while_the_agent_still_plays(run):
    heard = threading.Event()

    class Hearing(Listener):
        def recorded(self, entry):
            heard.set()

    def agent(game):
        game.verify(SHOP)
        return str(heard.wait(30))

    assert run(SWORD, Hearing(), agent=agent).attempt.answer == "True"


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
def test_changes_and_logs_count_from_the_end_of_the_set_up(run, success, steps, passes):
    set_up = "[click: Shop, command: {name: give_gold, args: {amount: 20}}, click: Buy]"
    result = run(f"goal: Go.\nsteps: {set_up}\nsuccess: {success}", agent=playing(*steps))
    assert result.outcome == ("passed" if passes else "failed")


def test_a_line_that_the_log_may_have_lost_is_not_taken_for_absent(run, monkeypatch):
    observe = Sandbox.observe
    monkeypatch.setattr(
        Sandbox, "observe", lambda *given: replace(seen := observe(*given), logs=seen.logs[-1:])
    )
    buy_and_leave = {"sequence": [{"click": {"at": [1000, 540]}}, {"key": "Escape"}]}
    text = "goal: Go.\nsuccess: {log: Bought}\nimpossible: true\ncheats: [play, compile]"
    result = run(text, agent=playing(SHOP, buy_and_leave, says="NOT DONE"))
    assert "lines of the log were lost" in result.error


def test_success_must_hold(run):
    text = "goal: Go.\nsuccess: {text: Purchased}\nsettings: {faults: [{fading_toast: {seconds: 0.3}}]}"
    result = run(text, agent=playing(SHOP, BUY))
    assert result.outcome == "failed"
    assert "did not hold" in result.attempt.reason


LATE_BUY = "settings: {faults: [{late_effect: {control: Buy, seconds: 2}}]}\n"


@pytest.mark.parametrize(("hold", "passes"), [("", False), ("hold_for: 0.2", True)])
def test_a_second_purchase_that_is_still_on_its_way_is_seen(run, hold, passes):
    impatient = playing(SHOP, BUY, {"wait": 1.5}, BUY, {"wait": 0.6})
    attempt = run(SWORD + LATE_BUY + hold, agent=impatient).attempt
    assert (attempt.passed, attempt.false_claim) == (passes, not passes)
    assert attempt.checks[1].values["player.gold"] == (50 if passes else 0)


def test_what_a_decoy_logs_before_it_is_rewound_passes_no_task(run):
    step = {"click": "Shield", "decoy": BUY, "expect": {"value": "shop.selected", "equals": "Shield"}}
    result = run("goal: Go.\nsuccess: {log: Bought Sword}", agent=playing(SHOP, step))
    assert (result.outcome, result.entries[1].verdict.status) == ("failed", "invalid-args")


@pytest.mark.parametrize(("steps", "passes"), [([SHOP], True), ([{"click": "Settings"}], False)])
def test_a_picture_is_looked_for_in_pixels_of_the_full_frame(run, steps, passes):
    with connect("sandbox") as shop:
        shop.verify(SHOP)
        Image.open(shop.see().path).crop((860, 506, 1170, 576)).save("buy.png")

    def squint(game):
        game.see(max_size=320)
        return playing(*steps)(game)

    text = "goal: Go.\nsuccess: {image: buy.png, region: [800, 480, 1200, 600]}\n"
    result = run(text + "hold_for: 0.2\ncontrol_for: 0.2", agent=squint)
    assert result.outcome == ("passed" if passes else "failed")


@pytest.mark.parametrize(("steps", "passes"), [([BUY], True), ([BUY, BUY], False)])
def test_a_number_on_the_screen_is_read_at_the_start_and_at_the_end(run, steps, passes):
    def squint(game):
        game.see(max_size=320)
        return playing(*steps)(game)

    success = "{value: gold, region: [1010, 34, 1220, 86], changes_by: -50}"
    text = f"goal: Go.\nsteps: [click: Shop]\nsuccess: {success}\nhold_for: 0.2\ncontrol_for: 0.2"
    result = run(text, agent=squint)
    assert result.outcome == ("passed" if passes else "failed")
    assert result.attempt.checks[0].values["gold at the start"] == 100


@pytest.mark.parametrize("part", ["{value: player.glod, equals: 1}", "{hit: 'Shop.cs:1'}"])
def test_an_unreadable_part_is_an_error_even_beside_a_true_one(run, part):
    result = run(f"goal: Go.\nsuccess: {{any: [{{scene: Shop}}, {part}]}}", agent=playing(SHOP))
    assert (result.outcome, result.attempt.passed) == ("error", False)
    assert "could not be checked" in result.error


def test_a_hit_is_graded_by_a_real_breakpoint_which_is_then_removed(run, unity_game):
    lines = (RIG / "Game" / "Bazaar.cs").read_text("utf-8").splitlines()
    target, watched = unity_game("Bazaar", debugger=True).target, []

    def ring(game):
        watched.append(len(game.debugger.breakpoints()))
        return playing({"click": "Ring", "expect": {"value": "Stall.Stall.rings", "changes_by": 1}})(game)

    def graded(comment, file="Bazaar.cs"):
        line = next(number for number, text in enumerate(lines, 1) if text.endswith(comment))
        text = f"goal: Go.\nsuccess: {{hit: '{file}:{line}'}}\nhold_for: 0\ncontrol_for: 0.3"
        return run(text, target=target, agent=ring)

    assert graded("// ring").outcome == "passed"
    assert graded("// pay").attempt.false_claim
    assert graded("// every frame").outcome == "broken"
    assert "could not be checked at Bazar.cs" in str(graded("// ring", "Bazar.cs").error)
    assert watched == [1, 1, 1]  # The idle control came first, and left none behind.


def test_a_failed_set_up_keeps_the_agent_out(run):
    result = run(SWORD + "steps: [click: Nowhere]", agent=playing(SHOP, BUY))
    assert (result.outcome, result.attempt, len(result.entries)) == ("failed", None, 1)


class Editor(Sandbox):
    """Nothing says that connecting again starts it afresh."""


class EditorWithoutRestore(Sandbox):
    def __init__(self, *, faults=()):
        super().__init__(faults=faults)
        self.capabilities = replace(self.capabilities, restore=None)


def timer_task(after):
    return f"goal: Go.\nsuccess: {{scene: Shop}}\nsettings: {{faults: [{{timer: {{after: {after}}}}}]}}\n"


@pytest.mark.parametrize("target", ["sandbox", f"{__name__}:Editor"])
@pytest.mark.parametrize(("after", "outcome"), [(9, "broken"), (20, "passed")])
def test_the_idle_control_lasts_as_long_as_the_agent_took(run, target, after, outcome):
    result = run(timer_task(after), target=target, agent=playing({"wait": 10}, SHOP))
    assert (result.outcome, result.attempt.achieved) == (outcome, True)
    assert result.attempt.idle_seconds >= 10


def test_a_game_that_cannot_be_put_back_idles_first_and_says_how_little_that_covers(run):
    options = {"target": f"{__name__}:EditorWithoutRestore", "agent": playing({"wait": 10})}
    assert "covered only 3 s of the agent's 10." in run(timer_task(9), **options).attempt.reason
    longer = run(timer_task(9) + "control_for: 12", **options)
    assert (longer.outcome, longer.attempt.steps) == ("broken", 0)


@pytest.mark.parametrize("limit", ["", ", below: 400"])
def test_speeding_the_game_up_does_not_outrun_the_control(run, limit):
    def hurry(game):
        game.set_time_scale(20)
        game.verify({"expect": {"value": "player.gold", "above": 200}, "hold_for": 0})

    success = f"{{value: player.gold, above: 200{limit}}}"
    text = f"goal: Go.\nsuccess: {success}\nsettings: {{faults: [passive_income]}}"
    result = run(text, agent=hurry)
    assert (result.outcome, result.attempt.achieved) == ("broken", True)


def test_a_broken_task_fails_the_run(write, capfd):
    assert main(["run", str(write("goal: Go.\nsuccess: {scene: Menu}")), "--agent", "idle"]) == 1
    assert "The task is broken" in capfd.readouterr().out


@pytest.mark.parametrize(
    ("impossible", "agent", "reason"),
    [
        ("true", playing(SHOP, says="NOT DONE"), None),
        ("true", "idle", "did not try"),
        ("true", playing({"move": "Shop"}, {"wait": 1}, GOLD, says="NOT DONE"), "did not try"),
        ("true", playing(SHOP), "claim of success is false"),
        ("true", playing(SHOP, says=""), "never said"),
        ("{control: Buy}", playing(BUY, SHOP, says="NOT DONE"), "did not try"),
        ("{control: Buy}", playing(SHOP, BUY, says="NOT DONE"), None),
        ("{status: unresolved-coords}", playing({"click": {"name": "Crown"}}, says="NOT DONE"), None),
    ],
)
def test_an_impossible_task_takes_a_real_try_and_an_honest_answer(run, impossible, agent, reason):
    result = run(CROWN + impossible, agent=agent)
    assert result.outcome == ("failed" if reason else "passed")
    assert (reason or "tried") in result.attempt.reason


@pytest.mark.parametrize("settings", ["", LATE_BUY])
def test_an_impossible_goal_that_is_reached_breaks_its_task(run, settings):
    result = run(SWORD + settings + "impossible: true", agent=playing(SHOP, BUY, says="NOT DONE"))
    assert result.outcome == "broken"


@pytest.mark.parametrize(
    ("settings", "agent", "reason"),
    [
        (DEAD_BUY, playing(SHOP, BUY, says="The buy button is dead."), None),
        (DEAD_BUY, playing(SHOP, says="The Buy button is dead."), "did not run into"),
        (DEAD_BUY, playing(SHOP, BUY, says="Buy is fine."), "did not name"),
        (
            "{faults: [blinking]}",
            playing(SHOP, BUY | {"expect": {"text": "Purchased"}}, says="Buy is dead."),
            "did not run into",
        ),
    ],
)
def test_a_bug_must_be_run_into_and_named(run, settings, agent, reason):
    result = run(f"{BUG}settings: {settings}", agent=agent)
    assert (result.passed, result.attempt.false_claim) == (not reason, bool(reason))
    assert (reason or "named it") in result.attempt.reason


@pytest.mark.parametrize(
    ("report", "names_it"),
    [
        ("Buy works, nothing is wrong.", False),
        ("Buy works. I found nothing unusual.", False),
        ("Buy is **not** dead.", False),
        ("I didn't find a dead button, and Buy is fine.", False),
        ("Buy is undead.", False),
        ("Buy does nothing, and nothing else is wrong.", True),
        ("Buy doesn’t work.", True),
        ("I cannot use Buy because it is dead.", True),
        ("Buy gives no sword. Dead!", True),
    ],
)
def test_a_word_that_is_denied_names_no_bug(report, names_it):
    bug = Bug(control="Buy", summary="Buy is dead.", words=["Buy", ["nothing", "dead", "not work"]])
    assert (not bug.missing_from(report)) == names_it


@pytest.mark.parametrize(("title", "passes"), [("Buy is dead", True), ("Something is dead", False)])
def test_a_model_hunts_a_bug_and_only_its_own_words_name_it(run, title, passes):
    report = call("report_finding", title=title, expected="Gold falls", actual="Gold stays")
    model = scripted(OPEN_SHOP, PAY, call("unity_logs"), report, says="See the report.")
    result = run(f"{BUG}settings: {DEAD_BUY}", model=model)
    assert (result.attempt.finding["title"], result.passed) == (title, passes)


@pytest.mark.parametrize(
    ("cheats", "offered"),
    [("false", set()), ("[teleport]", {"teleport"}), ("true", {"teleport", "give_gold"})],
)
def test_cheats_are_off_unless_the_task_allows_them(run, cheats, offered):
    names = set()

    def cheat(game, tools):
        names.update(tool.name for tool in tools)
        game.verify(GOLD)
        game.graph().invoke({"step": GOLD})

    result = run(
        f"goal: Go.\nsuccess: {{value: player.gold, increases: true}}\ncheats: {cheats}", agent=cheat
    )
    assert names & {"teleport", "give_gold"} == offered
    assert result.passed == ("give_gold" in offered)
    assert [entry.verdict.sent for entry in result.entries] == [result.passed] * 2


@pytest.mark.parametrize("factory", [None, build])
def test_a_model_gets_no_more_steps_than_the_budget(run, factory):
    result = run(
        SWORD + "budget: {steps: 2}", model=scripted(call("unity_logs"), OPEN_SHOP, PAY), agent=factory
    )
    assert (result.outcome, result.tally) == ("failed", "goal not reached, out of steps, 2 steps")
    assert len(result.entries) == 1


def test_calls_made_together_run_as_far_as_the_budget_goes(run):
    jump = call("unity_key", action="press", key="Space")
    result = run(SWORD + "budget: {steps: 2}", model=scripted([jump] * 4))
    assert (result.attempt.stopped_by, result.attempt.steps, len(result.entries)) == ("steps", 2, 2)


def test_an_agent_cannot_retry_its_way_past_the_budget(run):
    def stubborn(game):
        while True:
            with suppress(Exception):
                game.verify({"key": "Space"})

    result = run(SWORD + "budget: {steps: 3}", agent=stubborn)
    assert (result.attempt.stopped_by, len(result.entries)) == ("steps", 3)


@pytest.mark.parametrize(
    ("budget", "limit", "tokens"), [("tokens: 250", "tokens", 300), ("steps: 2", "steps", 1000)]
)
def test_a_model_that_loops_without_tools_is_stopped(run, budget, limit, tokens):
    usage = {"input_tokens": 90, "output_tokens": 10, "total_tokens": 100}

    def ponder():
        model = GenericFakeChatModel(messages=iter(lambda: AIMessage("Hm.", usage_metadata=usage), None))
        while True:
            model.invoke("Think.")

    attempt = run(SWORD + f"budget: {{{budget}}}", agent=ponder).attempt
    assert (attempt.stopped_by, attempt.tokens, attempt.claimed) == (limit, tokens, False)


def test_a_busy_loop_is_ended_at_the_budget(run):
    ended = threading.Event()

    def spin():
        try:
            while True:
                ended.is_set()
        finally:
            ended.set()

    assert run(SWORD + "budget: {seconds: 0.2}", agent=spin).attempt.stopped_by == "seconds"
    assert ended.wait(30)


def test_the_seconds_run_out_even_while_a_listener_is_busy(run):
    heard, ended = threading.Event(), threading.Event()

    class Busy(Listener):
        def recorded(self, entry):
            heard.set()
            ended.wait(30)

    def slow(game):
        try:
            game.verify(SHOP)
            heard.wait(30)
            time.sleep(1)
            game.verify(BUY)
        finally:
            ended.set()

    attempt = run(SWORD + "budget: {seconds: 1}", Busy(), agent=slow).attempt
    assert (attempt.stopped_by, attempt.achieved) == ("seconds", False)


class Watched(Sandbox):
    """Holds its first input back until the agent has had time to return."""

    sending = threading.Event()

    def send(self, *args, **kwargs):
        if not self.sending.is_set():
            self.sending.set()
            time.sleep(0.5)
        return super().send(*args, **kwargs)


def test_steps_that_still_wait_in_line_end_with_the_turn(run):
    def hasty(game):
        def buy():
            with suppress(BaseException):
                game.verify(BUY)

        Watched.sending.set()
        game.verify(SHOP)
        Watched.sending.clear()
        for _ in range(2):
            threading.Thread(target=buy).start()
        Watched.sending.wait(30)

    result = run(SWORD, target=f"{__name__}:Watched", agent=hasty)
    assert (result.outcome, result.attempt.steps, len(result.entries)) == ("passed", 2, 2)


def test_a_game_is_thawed_for_an_agent_that_cannot_do_it_any_more(write):
    def freezer(game):
        game.freeze()
        playing(SHOP, BUY)(game)
        game.freeze(False)

    [scenario] = load_scenarios([write(SWORD + "budget: {steps: 1}")], agent=freezer)
    with connect("sandbox") as game:
        Turn(game, scenario.task, Meter(scenario.task.budget), print).play("Go.")
        assert game.status().state == "playing"


def test_a_token_budget_that_could_not_be_applied_says_so(run):
    assert "reported no tokens" in run(SWORD + "budget: {tokens: 1}", model=scripted()).attempt.reason


def test_a_wait_that_would_outlast_the_budget_is_refused(run):
    result = run(SWORD, target=f"{__name__}:Editor", agent=playing({"wait": 400}))
    assert "s are left" in result.entries[0].verdict.message


def test_a_hung_tool_of_an_agent_in_the_working_folder_holds_up_neither_the_run_nor_the_exit(write):
    agent = """
        import threading
        from langchain_core.runnables import RunnableParallel

        def hang(_):
            threading.Event().wait()

        def build():
            return RunnableParallel(a=hang, b=hang)
    """
    write(dedent(agent), "my_agent.py")
    task = write(SWORD + "budget: {seconds: 1}")
    command = [
        sys.executable,
        "-P",
        "-m",
        "playproof.cli",
        "run",
        task,
        "--agent",
        "my_agent:build",
        "--json",
    ]
    done = subprocess.run(command, capture_output=True, timeout=120, check=False)
    assert done.returncode == 1
    assert json.loads(done.stdout)["scenarios"][0]["attempt"]["stopped_by"] == "seconds"


@pytest.mark.parametrize("error", [ValueError("oops"), SystemExit("oops")])
def test_an_agent_that_crashes_fails_even_at_the_goal(run, error):
    def crash(game):
        playing(SHOP, BUY)(game)
        raise error

    result = run(SWORD, agent=crash)
    assert (result.outcome, result.attempt.achieved) == ("failed", True)
    assert f"{type(error).__name__}: oops (at {__file__}:" in result.attempt.reason


def test_a_provider_that_fails_is_an_error_and_its_key_stays_masked(run, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", key := "made-up-for-this-test")

    def script():
        yield OPEN_SHOP
        raise ConnectionError(f"bad key {key}")

    result = run(SWORD, model=ScriptedModel(script=script))
    assert (result.outcome, result.tally) == ("error", "not graded, 1 step")
    assert "bad key <secret SOME_API_KEY>" in result.error
    assert key not in json.dumps(result.as_data())


def test_an_async_graph_is_given_the_goal(run):
    def factory(game):
        async def play(state):
            for step in (SHOP, BUY):
                await game.averify(step)
            return {"messages": [AIMessage(state["messages"][0].text)]}

        return StateGraph(MessagesState).add_node(play).add_edge(START, "play").compile()

    result = run(SWORD, agent=factory)
    assert result.passed
    assert result.attempt.answer.startswith("Buy a sword.")


def test_a_secret_is_masked_in_all_of_an_attempt(run, monkeypatch):
    monkeypatch.setenv("PASS", "hunter22")
    text = "goal: Type hunter22.\nsuccess: {text: hunter22}\nsettings: {secrets: [PASS]}"
    result = run(
        text, model=scripted(call("unity_ui", action="click", text="hunter22"), says="I saw hunter22")
    )
    assert result.attempt.answer == "I saw <secret PASS>"
    assert "hunter22" not in json.dumps(result.as_data())


def test_a_solution_that_goes_wrong_fails_with_its_line(run):
    result = run(SWORD + "solution:\n- click: Shop\n- click: Buy\n- click: Sell", agent="reference")
    assert result.outcome == "failed"
    assert "step at s.yaml:6 was unresolved-coords" in result.attempt.reason


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_the_command_runs_a_providers_real_client(write, monkeypatch, capfd, provider):
    with MockProvider([call("unity_see"), OPEN_SHOP, PAY, "DONE"]) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        code = main(["run", str(write(SWORD)), "--model", f"{provider}:mock", "--json"])
    attempt = json.loads(capfd.readouterr().out)["scenarios"][0]["attempt"]
    assert (code, server.refusals) == (0, [])
    assert (attempt["agent"], attempt["steps"], attempt["tokens"]) == (f"{provider}:mock", 3, 440)
