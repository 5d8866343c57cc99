"""Breakpoints in code that comes and goes, and in games that were built elsewhere."""

from contextlib import suppress

import pytest
from debugger.editor import Editor
from debugger.target import PROGRAMS, Target, compile_program, line_of

from playproof.agent_tools.debugger.mono.debuggee import Debuggee
from playproof.agent_tools.debugger.mono.names import method_name
from playproof.agent_tools.debugger.mono.protocol import EventKind
from playproof.agent_tools.debugger.paths import same_file

ENEMY, FRIEND = "Assets/Enemies/Brain.cs", "Assets/Friends/Brain.cs"


@pytest.fixture(scope="module")
def scripts():
    return compile_program(ENEMY, FRIEND, library=True, options=[f"-pathmap:{PROGRAMS}=C:\\Build\\Game"])


@pytest.fixture
def game():
    with Target(compile_program("Reloader.cs")) as target:
        yield target


def test_twenty_reloads_each_stop_in_their_first_frame(editor, game, scripts):
    [wanted] = editor.break_at(FRIEND, "think")
    assert wanted["reason"] == "pending"
    threads = set()
    for _ in range(20):
        game.tell(f"reload {scripts}")
        stop = editor.stopped()
        assert (stop["name"], stop["hitBreakpointIds"]) == ("Friends.Brain.Update", [wanted["id"]])
        threads.add(stop["threadId"])
        editor.go()
        game.expect("done")
    states = [each["breakpoint"]["verified"] for each in editor.events("breakpoint")]
    assert (states.count(True), states[-1], len(threads)) == (20, True, 1)


def test_breakpoints_may_change_in_the_middle_of_reloads(editor, game, scripts):
    for _ in range(5):
        game.tell(f"reload {scripts}")
    for _ in range(100):
        editor.break_at(FRIEND, ("think", {"hitCondition": "999"}))
        editor.break_at(FRIEND)
    for _ in range(5):
        game.expect("done")


def test_mono_announces_a_new_domain_without_holding_the_game(editor, game, scripts, monkeypatch):
    """The crash that this prevents is a race, which the test above meets only now and then."""
    events, handle = [], Debuggee.handle
    monkeypatch.setattr(Debuggee, "handle", lambda self, event: (events.append(event), handle(self, event)))
    editor.break_at(FRIEND, "think")
    game.tell(f"reload {scripts}")
    editor.stopped()

    created = [each for each in events if each.kind == EventKind.DOMAIN_CREATE]
    assert created
    assert not any(each.suspends for each in created)


@pytest.mark.parametrize(
    "path", [str(PROGRAMS / ENEMY), "enemies\\brain.cs", "D:\\Other\\Assets\\Enemies\\Brain.cs"]
)
def test_a_windows_build_loaded_from_bytes_binds_in_the_right_folder(editor, game, scripts, path):
    editor.break_at(ENEMY, "think", path=path)
    game.tell(f"load {scripts}")
    stop = editor.stopped()
    assert stop["name"] == "Enemies.Brain.Update"
    assert stop["source"]["path"] == (
        f"C:\\Build\\Game\\{ENEMY}".replace("/", "\\") if path[0] == "e" else path
    )
    editor.go()
    game.expect("done")


def test_a_name_that_two_files_share_is_refused(editor, game, scripts):
    game.tell(f"load {scripts}")
    game.expect("done")
    [result] = editor.break_at(ENEMY, "think", path="Brain.cs")
    assert result["reason"] == "failed"
    assert all(folder in result["message"] for folder in ("Enemies", "Friends"))


def pause_in_spin(editor):
    """A pause now and then catches a thread inside the runtime, where it has no frame to read."""
    for _ in range(20):
        editor.ask("pause")
        with suppress(AssertionError, IndexError):
            top = editor.stopped()
            assert top["name"] == "Guest.Spin"
            editor.ask("evaluate", expression="this", frameId=top["id"])
            return top["id"]
        editor.go()
    pytest.fail("No pause found Guest.Spin readable.")


def test_a_getter_may_load_a_watched_type_after_a_pause_in_another_domain():
    with Target(compile_program("Guest.cs")) as game, Editor() as editor:
        game.expect("spinning")
        editor.attach(game).break_at("Guest.cs", "answer")
        frame = pause_in_spin(editor)
        assert editor.ask("evaluate", expression="Unused.Answer", frameId=frame)["result"] == "42"


def test_a_game_that_waits_for_a_debugger_stops_on_its_first_line():
    with Target(compile_program("Flow.cs"), suspend=True) as game, Editor() as editor:
        editor.attach(game).break_at("Flow.cs", "start")
        editor.ask("configurationDone")
        assert editor.stopped()["line"] == line_of("Flow.cs", "start")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("./Assets/../Assets/Shop.cs", "/game/Assets/Shop.cs", True),
        ("/game/Packages/com.a.b/Shop.cs", ".\\Library\\PackageCache\\com.a.b@1f3\\Shop.cs", True),
        ("hop.cs", "/game/Shop.cs", False),
        ("/Shop.cs", "/game/Shop.cs", False),
        ("/one/src/Shop.cs", "/two/src/Shop.cs", False),
        ("/game/Assets/Shop.cs", "/game/Assets/Old/Assets/Shop.cs", False),
    ],
)
def test_paths_match(one, other, same):
    assert same_file(one, other) == same_file(other, one) == same


@pytest.mark.parametrize(
    ("owner", "method", "name"),
    [
        ("Game.Shop", ".ctor", "Game.Shop.Shop"),
        ("Shop+<>c__DisplayClass3_0", "<Buy>b__0", "Shop.Buy (lambda)"),
        ("Shop+<>c+<<Buy>b__1_0>d", "MoveNext", "Shop.Buy (lambda)"),
        ("Shop", "<Buy>g__Price|4_0", "Shop.Buy.Price"),
        ("Pool`1+Slot[[System.Int32, mscorlib]]", "set_Item", "Pool.Slot.Item.set"),
    ],
)
def test_methods_are_named_as_written(owner, method, name):
    assert method_name(owner, method) == name
