"""However the built-in adapter ends, the game runs on and can be attached to again."""

import signal
import socket
import subprocess
import sys

import pytest
from debugger.editor import ADAPTER, Editor
from debugger.target import PATIENCE, line_of

from playproof.agent_tools.debugger.framing import read_message, write_message
from playproof.agent_tools.debugger.mono import watchdog
from support.processes import children_running
from support.sessions import eventually

FLOW = "Flow.cs"
CRASHING = """
from playproof.agent_tools.debugger.mono import server, threads
def crash(_):
    raise RuntimeError("Nothing in the adapter catches this.")
threads.Threads.names = crash
server.serve()
"""


def stop(editor, game):
    editor.attach(game).break_at(FLOW, "count")
    game.tell("count")
    assert editor.stopped()["reason"] == "breakpoint"


def assert_unharmed(game):
    game.expect("done")
    with Editor() as editor:
        stop(editor, game)


ENDINGS = {
    "disconnect": lambda editor: editor.ask("disconnect"),
    "end of input": lambda editor: editor.process.stdin.close(),
    "nonsense": lambda editor: editor.process.stdin.raw.write(b"Content-Length: 1\r\n\r\n?"),
    "SIGTERM": lambda editor: editor.process.terminate(),
    "Ctrl-C": lambda editor: editor.process.send_signal(signal.SIGINT),
    "killed": lambda editor: editor.process.kill(),
}


def test_fifty_attachments_in_a_row(game):
    for _ in range(50):
        with Editor() as editor:
            stop(editor, game)
            editor.ask("disconnect")
        game.expect("done")


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("invoking", [False, True], ids=["stopped", "invoking"])
def test_every_ending_frees_the_game(game, ending, invoking):
    with Editor(ADAPTER) as editor:
        stop(editor, game)
        if invoking:
            editor.send("evaluate", expression="Hang()", context="repl", timeout=3600)
            game.expect("hanging")
        ENDINGS[ending](editor)
        editor.process.wait(PATIENCE)
    assert_unharmed(game)


def test_a_crash_frees_the_game(game):
    with Editor([sys.executable, "-c", CRASHING]) as editor:
        stop(editor, game)
        editor.send("threads")
        assert editor.process.wait(PATIENCE) == 1
    assert_unharmed(game)


def test_giving_up_behind_another_debugger_does_not_lock_the_port(game):
    with Editor() as first:
        stop(first, game)
        with Editor(ADAPTER) as second:
            assert "another debugger" in second.refusal("attach", port=game.port, timeout=0.2)
    assert_unharmed(game)


def test_giving_up_on_a_frozen_game_does_not_lock_the_port(game):
    game.process.send_signal(signal.SIGSTOP)
    with Editor(ADAPTER) as editor:
        assert "frozen" in editor.refusal("attach", port=game.port, timeout=0.2)
    game.process.send_signal(signal.SIGCONT)
    game.tell("count")
    assert_unharmed(game)


def test_a_silent_listener_is_diagnosed_and_the_adapter_can_try_again(game):
    with socket.create_server(("127.0.0.1", 0)) as silent, Editor() as editor:
        message = editor.refusal("attach", port=silent.getsockname()[1], timeout=0.2)
        assert "no debugger agent greets" in message
        assert "restarts" in message
        stop(editor, game)


def test_a_closed_port_and_another_service_are_named():
    with socket.socket() as own, Editor() as editor:
        own.bind(("127.0.0.1", 0))
        port = own.getsockname()[1]
        assert "Nothing accepts" in editor.refusal("attach", port=port)
        assert "not a port" in editor.refusal("attach", port=70000)
        own.listen()
        own.settimeout(PATIENCE)
        editor.send("attach", port=port, timeout=PATIENCE)
        with own.accept()[0] as peer:
            peer.sendall(b"220 mail")
            assert "No game is attached" in editor.refusal("threads")
        assert "not a Mono debugger agent" in editor.unread[-1]["message"]


def test_an_adapter_that_lives_on_reaps_its_watchdog(game):
    earlier = children_running(watchdog.__file__)
    with Editor() as editor:
        editor.attach(game)
        [started] = set(children_running(watchdog.__file__)) - set(earlier)
        editor.ask("disconnect")
        eventually(lambda: not started.is_running())  # A zombie would count as running.


def test_a_game_that_ends_terminates_the_session(game):
    with Editor() as editor:
        stop(editor, game)
        game.process.kill()
        editor.event("terminated")
        editor.ask("disconnect")


def test_the_command_imports_nothing_heavy_and_prints_only_messages():
    command = [sys.executable, "-X", "importtime", "-m", "playproof.cli", "dap"]
    result = subprocess.run(command, input="", capture_output=True, text=True, timeout=PATIENCE)
    assert (result.returncode, result.stdout) == (0, "")
    assert "mono.server" in result.stderr
    assert not [name for name in ("langgraph", "pydantic", "playproof.graphs") if name in result.stderr]


@pytest.mark.parametrize("ending", ["disconnect", "killed"])
def test_leaving_amid_a_stream_of_hits_frees_the_game(game, ending):
    game.tell("busy")
    for _ in range(5):
        with Editor(ADAPTER if ending == "killed" else None) as editor:
            editor.attach(game).break_at(FLOW, ("count", {"logMessage": "{Doubled}"}))
            editor.event("output")
            ENDINGS[ending](editor)
    game.tell("enough")
    assert_unharmed(game)


def test_sigterm_frees_the_game_though_the_client_has_stopped_reading(game):
    with subprocess.Popen(ADAPTER, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as adapter:
        line = line_of(FLOW, "count")
        flood = [{"line": line, "logMessage": f"{number:4000}"} for number in range(300)]  # No pipe holds it.
        for command, arguments in [
            ("attach", {"port": game.port, "timeout": PATIENCE}),
            ("setBreakpoints", {"source": {"path": FLOW}, "breakpoints": [*flood, {"line": line}]}),
        ]:
            write_message(adapter.stdin, {"type": "request", "command": command, "arguments": arguments})
        while (reply := read_message(adapter.stdout)).get("command") != "setBreakpoints":
            pass
        assert reply["success"], reply
        game.tell("count")
        adapter.stdout.peek(1)
        adapter.terminate()
        assert adapter.wait(PATIENCE) == 128 + signal.SIGTERM
    assert_unharmed(game)
