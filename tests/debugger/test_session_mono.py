"""The session with the built-in adapter, on real Mono."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from debugger.listening import PATIENCE, Listener, values
from debugger.target import PROGRAMS, Target, compile_program, line_of

from playproof.agent_tools.debugger.endpoint import Endpoint
from playproof.agent_tools.debugger.session import DebugSession
from playproof.graphs import PlayproofError
from support.processes import is_gone

HOLDER = """
import os, signal, sys
from playproof.agent_tools.debugger.endpoint import Endpoint
from playproof.agent_tools.debugger.session import DebugSession

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits "ignore".
session = DebugSession(Endpoint("127.0.0.1", int(sys.argv[1])))
session.set_breakpoint("Stall.cs", int(sys.argv[2]))
print("set", flush=True)
session.wait_hit(60)
if sys.argv[3] == "kill, with a forked child":
    if os.fork() == 0:
        os.read(0, 1)
        os._exit(0)
print("held" if session.stop else "missed", flush=True)
sys.stdin.read()
"""


def line(marker):
    return line_of("Stall.cs", marker)


def attach(game, **options):
    return DebugSession(Endpoint(game.address, game.port), source_roots=[PROGRAMS], **options)


@pytest.fixture
def game(monkeypatch):
    monkeypatch.delenv("UNITY_DAP_ADAPTER", raising=False)
    with Target(compile_program("Stall.cs")) as game:
        game.expect("open")
        yield game


@pytest.fixture
def heard():
    return Listener()


@pytest.fixture
def session(game, heard):
    with attach(game, on_event=heard) as session:
        yield session


def test_stop_read_step_and_play_on(game, session):
    stop = session.set_breakpoint("Stall.cs", line("comment"), condition="price == 3")
    assert (stop.bound, stop.bound_line) == (True, line("pay"))
    game.tell(5)

    hit = session.wait_hit(PATIENCE)
    assert (hit.line, hit.breakpoints, hit.snapshot.missing) == (line("pay"), [stop.id], "")
    assert values(hit.snapshot.locals).items() >= {"price": "3", "item": '"Sword"'}.items()
    assert values(hit.snapshot.this)["gold"] == "1003"
    assert any(text.startswith("→") and "Pay(price);" in text for text in hit.snapshot.source)
    assert session.evaluate("sales * 2", session.stack()[1].id).value == "10"

    passing = session.set_breakpoint("programs\\Stall.cs", line("gold"), resume=True)
    assert session.step("over", PATIENCE).line == line("paid")
    assert session.wait_hit(0).breakpoints == [passing.id]
    session.resume()
    game.expect("sold 5")


def test_breakpoints_on_one_line_keep_their_own_meanings(game, session, heard):
    def add(**meaning):
        return session.set_breakpoint("Stall.cs", line("pay"), **meaning)

    always, fourth = add(resume=True), add(hit_count=2, condition="price % 2 == 1")
    add(log="{item} for {price}")
    broken = add(condition="price ==")
    game.tell(4)

    taken = [session.wait_hit(PATIENCE) for _ in range(4)]
    assert [hit.breakpoints for hit in taken] == [[always.id]] * 3 + [[always.id, fourth.id]]
    assert [hit.resumed for hit in taken] == [True, True, True, False]
    assert heard.of("output") == [f"Sword for {price}\n" for price in range(4)]
    assert (broken.bound, broken.pending) == (False, False)
    assert "condition" in broken.reason


def test_a_pending_breakpoint_binds_when_its_code_loads(game, session, heard):
    waiting = session.set_breakpoint("Stall.cs", line("receipt"))
    assert (waiting.bound, waiting.pending) == (False, True)
    game.tell(1)

    assert session.wait_hit(PATIENCE).breakpoints == [waiting.id]
    assert [each.bound for each in heard.of("breakpoint")] == [False, True]


def test_a_hit_on_another_thread_does_not_spoil_a_step(game, session):
    session.set_breakpoint("Stall.cs", line("delegate"))
    passing = session.set_breakpoint("Stall.cs", line("receipt"), resume=True)
    game.tell("delegate")
    start = session.wait_hit(PATIENCE)

    end = session.step("over", PATIENCE)
    assert (end.reason, end.line, end.snapshot.thread) == ("step", line("delegated"), start.snapshot.thread)
    assert session.wait_hit(0).breakpoints == [passing.id]


def test_a_breakpoint_that_comes_and_goes_never_holds_a_busy_game(game, session, heard):
    game.tell(2_000_000_000)
    for _ in range(30):
        number = session.set_breakpoint("Stall.cs", line("gold"), resume=True).id
        assert heard.of("hit", len(heard.of("hit")) + 1)
        session.remove_breakpoint(number)

    assert session.pause().reason == "pause"
    assert len(heard.of("held")) == 1


def test_a_stop_inside_a_library_shows_the_games_own_frame(game, session):
    for name in ("FormatExeption", "formatexception", "System.String", "List<int>"):
        assert f"No exception type {name} was" in session.break_on_exceptions("all", ["IOException", name])
    assert session.break_on_exceptions("all", ["System.FormatException"]) is None
    game.tell("many")

    hit = session.wait_hit(PATIENCE)
    assert (hit.reason, hit.line, values(hit.snapshot.locals)["order"]) == (
        "exception",
        line("parse"),
        '"many"',
    )
    assert hit.snapshot.exception.startswith("System.FormatException: ")
    assert session.evaluate("order.Length").value == "4"


def test_a_call_needs_permission_and_one_that_hangs_holds_nothing_up(game, session):
    session.set_breakpoint("Stall.cs", line("pay"))
    game.tell(1)
    session.wait_hit(PATIENCE)
    with pytest.raises(PlayproofError, match=r"(?i)call"):
        session.evaluate("Pay(5)")
    with pytest.raises(PlayproofError, match="abort"):
        session.evaluate("Hang()", call_methods=True, timeout=0.2)
    session.evaluate("Pay(5)", call_methods=True)
    assert values(session.snapshot().this)["gold"] == "1005"

    with ThreadPoolExecutor() as pool:
        hung = pool.submit(session.evaluate, "Hang()", call_methods=True, timeout=PATIENCE)
        assert session.wait_hit(0.2) is None
        session.detach()
        assert isinstance(hung.exception(), PlayproofError)
    game.expect("sold 1")


def test_the_end_of_the_game_ends_the_session(game, session, heard):
    session.pause()
    game.process.kill()

    with pytest.raises(PlayproofError, match="the game ended"):
        session.wait_hit(PATIENCE)
    assert heard.kinds() == ["hit", "held", "released", "detached"]


def await_end(orphan):
    deadline = time.monotonic() + PATIENCE
    while not is_gone(orphan.pid):
        assert time.monotonic() < deadline, f"{orphan} outlived the process that started it."
        time.sleep(0.01)


def interrupt(holder):
    os.killpg(holder.pid, signal.SIGINT)  # As a terminal does: to the whole group.


ENDINGS = {
    "exit": lambda holder: holder.stdin.close(),
    "terminate": subprocess.Popen.terminate,
    "kill": subprocess.Popen.kill,
}
if os.name != "nt":
    ENDINGS |= {
        "Ctrl-C": interrupt,
        "kill the group": lambda holder: os.killpg(holder.pid, signal.SIGKILL),
        "kill, with a forked child": subprocess.Popen.kill,
    }


@pytest.mark.parametrize("ending", ENDINGS)
def test_however_python_ends_the_game_plays_on_and_can_be_attached_again(game, ending):
    command = [sys.executable, "-c", HOLDER, str(game.port), str(line("pay")), ending]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as holder:
        assert holder.stdout.readline() == "set\n"
        game.tell(2)
        assert holder.stdout.readline() == "held\n"
        helpers = [each for each in psutil.Process(holder.pid).children(True) if "-c" not in each.cmdline()]
        ENDINGS[ending](holder)
        game.expect("sold 2")
    assert helpers
    for helper in helpers:
        await_end(helper)

    with attach(game) as session:
        session.set_breakpoint("Stall.cs", line("pay"))
        game.tell(1)
        assert session.wait_hit(PATIENCE).line == line("pay")
    game.expect("sold 1")
