"""Makes a task of a file that has a `goal`."""

from playproof.evals.scenarios.model import Agent, InvalidScenarios, Problem, Task
from playproof.evals.scenarios.script import Script
from playproof.evals.scenarios.task import Budget
from playproof.graphs.actions import Command

_NEED_A_GOAL = ("budget", "success", "impossible", "bug", "cheats", "solution", "control_for")
_NO_AGENT = (
    "This is a task, so it needs an agent. "
    "Give --model PROVIDER:NAME, --agent module:factory, or --agent reference to play its `solution`."
)


def read_task(script: Script, agent: Agent | None, *, faultless: bool) -> Task | None:
    """`faultless` says that it is known to run on a game with no planted bug."""
    header, root = script.header, script.root
    problems = []

    def wrong(key: str, message: str) -> None:
        problems.append(Problem(root.nearest([key]).place, message))

    if header.goal is None:
        # With a `goal` in the file, the header was refused, and its mistakes are known.
        for key in () if root.get("goal") else filter(root.get, _NEED_A_GOAL):
            wrong(key, f"`{key}` belongs to a task. Add a `goal` that tells the agent what to do.")
        if problems:
            raise InvalidScenarios(problems)
        return None

    if not (root.get("success") or header.bug):
        wrong("goal", "A task needs `success`: what is true of the game once the goal is reached.")
    if header.bug and header.impossible:
        wrong("bug", "A task is either `impossible` or has a `bug`. Remove one.")
    if header.bug and faultless:
        wrong("bug", "No bug is planted. List one under `settings`, as in faults: [dead_button].")
    if header.bug and not header.bug.missing_from(header.goal):
        wrong("bug", "The goal has all of the bug's `words`, so repeating it would pass. Add another.")
    if agent is None:
        wrong("goal", _NO_AGENT)
    elif agent.factory == "reference" and not root.get("solution"):
        wrong("goal", "--agent reference plays a task's `solution`, but this task has none.")
    task = Task(
        goal=header.goal,
        place=root.nearest(["goal"]).place,
        agent=agent or Agent(),
        budget=header.budget or Budget(),
        success=script.success,
        impossible=header.impossible,
        bug=header.bug,
        cheats=header.cheats,
        solution=script.solution,
        control_for=header.control_for,
    )
    for placed in task.solution:
        if (action := placed.step.input) and not task.allows(action):
            name = action.name if isinstance(action, Command) else action.kind
            message = f"An agent may not use {name}. Move it to `steps`, or add `cheats: [{name}]`."
            problems.append(Problem(placed.place, message))
    if len(task.solution) > task.budget.steps:
        wrong("solution", f"The solution has more steps than the budget's {task.budget.steps}. Raise that.")
    if problems:
        raise InvalidScenarios(problems)
    return task
