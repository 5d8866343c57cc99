import pickle
import sys

import pytest

from playproof.cli import main
from playproof.evals.scenarios import InvalidScenarios, load_scenarios

TASK = "goal: Open the shop.\nsuccess: {scene: Shop}\n"
BUG = "bug: {control: Buy, summary: Buy is dead, words: [Buy, dead]}\n"
PLANTED = "settings: {faults: [dead_button]}\n"


def problems(path, **choice):
    with pytest.raises(InvalidScenarios) as raised:
        load_scenarios([path], **choice)
    return [str(each) for each in raised.value.problems]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("name: x\ngoal: Win.\n", "s.yaml:2: A task needs `success`"),
        ("goal: Win.\nsuccess:\n", "s.yaml:2: `success` is empty"),
        ("goal: Win.\nsuccess:\n  - scene: Shop\n  - scen: Shop\n", "s.yaml:4: scen: unknown key"),
        ("goal: Win.\nsuccess: {image: gone.png}\n", "s.yaml:2: There is no file gone.png"),
        (TASK + "budget:\n  steps: 0\n", "s.yaml:4: budget.steps"),
        (TASK + "impossible: maybe\n", "s.yaml:3: impossible: should be true"),
        (TASK + "cheats: 3\n", "s.yaml:3: cheats: should be true, false or a list"),
        (TASK + "solution:\n  - clik: Shop\n", "s.yaml:4: clik: unknown key"),
        (TASK + "solution:\n  - command: teleport\n", "s.yaml:4: An agent may not use teleport"),
        (TASK + "budget: {steps: 1}\nsolution: [key: E, key: E]\n", "s.yaml:4: The solution has more steps"),
        ("steps: [click: Shop]\nsuccess: {scene: Shop}\n", "s.yaml:2: `success` belongs to a task"),
        (TASK + BUG, "s.yaml:3: No bug is planted"),
        (TASK + BUG + PLANTED + "impossible: true\n", "s.yaml:3: A task is either"),
        ("goal: Is Buy dead?\n" + BUG + PLANTED, "s.yaml:2: The goal has all of the bug's `words`"),
        (TASK + "bug: {summary: dead, words: dead}\n", "s.yaml:3: bug: say how an agent runs into"),
        (TASK + "bug: {control: Buy, summary: odd, words: dead}\n", "s.yaml:3: bug: `summary` must"),
    ],
)
def test_a_mistake_in_a_task_is_named_once_with_its_line(write, text, expected):
    [problem] = problems(write(text), agent="idle")
    assert problem.startswith(expected)


def needs_more(tools, temperature): ...
def needs_model(model): ...


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ({}, "s.yaml:1: This is a task, so it needs an agent. Give --model"),
        ({"agent": "reference"}, "s.yaml:1: --agent reference plays a task's `solution`"),
        ({"model": "gpt"}, "--model takes PROVIDER:NAME"),
        ({"model": "opnai:x"}, "There is no model provider 'opnai'. Did you mean 'openai'?"),
        ({"model": "groq:x"}, "The provider groq is not installed. Run: pip install langchain-groq"),
        ({"agent": "my_agent.py"}, "--agent takes module:factory"),
        ({"agent": "nowhere:build"}, "The agent nowhere:build cannot be loaded: ModuleNotFoundError"),
        ({"agent": "math:pi"}, "The agent math:pi is not a function"),
        ({"agent": needs_more}, "The agent needs_more needs 'temperature'"),
        ({"agent": needs_model}, "The agent needs_model takes a `model`. Give --model"),
        ({"agent": "idle", "model": "openai:x"}, "The agent idle takes no `model`"),
    ],
)
def test_an_agent_that_could_not_start_is_refused_beforehand(write, monkeypatch, choice, expected):
    monkeypatch.setitem(sys.modules, "langchain_groq", None)
    monkeypatch.setattr(sys, "path", list(sys.path))
    [problem] = problems(write(TASK), **choice)
    assert problem.startswith(expected)


def test_a_task_without_an_agent_stops_the_whole_run(write, capfd):
    assert main(["run", str(write("steps: [click: Shop]", "a.yaml")), str(write(TASK))]) == 2
    out, err = capfd.readouterr()
    assert "Nothing was run" in err
    assert not out


def test_a_task_can_be_sent_to_another_process_with_its_solution_spliced_in(write):
    write("steps: [click: Shop, click: Buy]", "_buy.yaml")
    path = write(TASK + BUG + PLANTED + "solution: [include: _buy.yaml]")
    [scenario] = load_scenarios([path], agent="reference")
    assert pickle.loads(pickle.dumps(scenario)) == scenario
    assert (len(scenario.task.solution), scenario.steps) == (2, [])
