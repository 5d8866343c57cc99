"""What users may rely on. Adding a name here is a promise; removing one breaks their code."""

import ast
import re
from argparse import _SubParsersAction
from importlib import import_module

import pytest

from manual.pages import PAGES, ROOT, examples, prose
from playproof.agent_tools import Game
from playproof.agent_tools.tools.toolkit import CALLS
from playproof.cli.arguments import build_parser

MODULES = {
    "playproof.agent_tools": "Game GameToolkit acting_as connect under_ticket",
    "playproof.agent_tools.adapters": """
        Adapter Aim Capabilities Control GameCommand Input LogEntry Observation PlayproofError Receipt Request
        Running Trap command run_command""",
    "playproof.agent_tools.adapters.sandbox": "Sandbox",
    "playproof.agent_tools.entry_graphs": "bug_hunter playtester verify",
    "playproof.agent_tools.serve": "SessionInfo SharedSession find_sessions share",
    "playproof.agent_tools.testing": "AdapterConformance Example",
    "playproof.agent_tools.vision": """
        ImageSource Line contact_sheet load_image locate_image locate_text read_number read_text""",
    "playproof.cli": "main",
    "playproof.evals": """
        BatchListener InvalidScenarios Recorder Scenario ScenarioResult load_scenarios run_batch run_scenarios
        write_reports""",
    "playproof.evals.compare": "Change Comparison compare",
    "playproof.graphs": "Expectation PlayproofError Status Step Verdict",
    "playproof.graphs.actions": """
        Action Click Command Compile Drag Gamepad Key Look Move Play Scroll Sequence Set Target Type Wait""",
    "playproof.graphs.agents": """
        ANSWER_FORMAT Finding Freezable FreezeWhileThinking KeepLastScreenshots PlaceImages RequireProof
        TextOnly bug_hunter claims_success playtester""",
}
GAME = """
    averify cancel capabilities close commands controls describe discard events freeze graph hold_still
    locate_image locate_text logs pause_agents peek preview_status probe repair restore save see see_over_time
    set_time_scale show_cursor start_preview status step_frames step_until stop_preview traps undo_repairs
    verify"""
TOOLS = {
    "eyes": "unity_vision_status unity_see unity_watch unity_probe unity_logs unity_wait",
    "hands": """
        unity_ui unity_mouse unity_key unity_sequence unity_time unity_env unity_overlay unity_play
        unity_compile""",
    "pixels": "vision_locate vision_tap vision_locate_image",
    "game": "unity_command",
    "debugger": """
        unity_attach unity_detach unity_diagnose unity_set_breakpoint unity_continue unity_wait_hit unity_hits
        unity_snapshot unity_step unity_step_in unity_step_out unity_pause unity_stack unity_scopes
        unity_variables unity_evaluate""",
}
COMMANDS = """
    bench call compare dap demo doctor install-unity locate mcp mcp-config panel run tasks uninstall-unity"""

PUBLIC = {*MODULES, *(f"{module}.{name}" for module, names in MODULES.items() for name in names.split())}


def as_sets(names_by_key):
    return {key: set(names.split()) for key, names in names_by_key.items()}


@pytest.mark.parametrize("name", MODULES)
def test_a_public_module_has_exactly_its_names(name):
    module = import_module(name)
    assert {each for each in module.__all__ if hasattr(module, each)} == set(module.__all__)
    assert set(module.__all__) == set(MODULES[name].split())


def test_the_methods_of_a_game():
    assert {name for name in dir(Game) if not name.startswith("_")} == set(GAME.split())


def test_the_tools_of_each_group():
    assert {group: {call.tool for call in calls} for group, calls in CALLS.items()} == as_sets(TOOLS)


def test_the_commands():
    (commands,) = (each for each in build_parser()._actions if isinstance(each, _SubParsersAction))
    assert set(commands.choices) == set(COMMANDS.split())


def test_the_manual_lists_the_public_names():
    rows = re.findall(r"^\| `(playproof\.[\w.]+)` \|(.*)", prose(ROOT / "docs/python.md"), re.MULTILINE)
    assert {module: set(re.findall(r"`(\w+)`", names)) for module, names in rows} == as_sets(MODULES)


def test_the_manual_and_the_examples_use_no_other_name():
    sources = [each.text for each in examples("python")]
    sources += [path.read_text("utf-8") for path in (ROOT / "examples").rglob("*.py")]
    used = {name for source in sources for name in _imports(source) if name.startswith("playproof.")}
    for page in PAGES:
        used |= set(re.findall(r"\bplayproof\.(?:agent_tools|cli|evals|graphs)(?:\.\w+)*", prose(page)))
    assert "playproof.agent_tools.connect" in used
    assert used - PUBLIC == set()


def _imports(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{each.name}" for each in node.names)
