"""The session against debugpy: a real adapter that we did not write."""

import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from debugger.listening import PATIENCE, Listener, values

from playproof.agent_tools.debugger.endpoint import Endpoint
from playproof.agent_tools.debugger.session import DebugSession
from playproof.graphs import PlayproofError
from support.processes import children_running

PROGRAM = """\
import sys

class Shop:
    gold = 1000

    def buy(self, price):
        self.gold -= price
        return self.gold

shop = Shop()
print("open", flush=True)
for line in sys.stdin:
    for price in range(int(line)):
        shop.buy(price)
    try:
        shop.buy(None)
    except TypeError:
        print("sold", flush=True)
"""


def start_when_awaited(program, port):
    """debugpy's adapter listens for the program, and starts to only once it is asked to attach."""
    deadline = time.monotonic() + PATIENCE
    while not any(
        each.status == "LISTEN" and each.laddr.port == port
        for child in children_running("debugpy.adapter")
        for each in child.net_connections("tcp4")
    ):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    command = [
        sys.executable,
        "-m",
        "debugpy",
        "--connect",
        f"127.0.0.1:{port}",
        "--wait-for-client",
        program,
    ]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "game").mkdir()
    (tmp_path / "game" / "shop.py").write_text(PROGRAM)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    heard = Listener()
    with ThreadPoolExecutor() as pool:
        starting = pool.submit(start_when_awaited, tmp_path / "game" / "shop.py", port)
        try:
            with DebugSession(
                Endpoint("127.0.0.1", port),
                adapter=[sys.executable, "-m", "debugpy.adapter"],
                attach_arguments={
                    "address": None,
                    "port": None,
                    "listen": {"host": "127.0.0.1", "port": port},
                },
                source_roots=[tmp_path],
                on_event=heard,
            ) as session:
                assert starting.result().stdout.readline() == "open\n"
                yield session, starting.result(), heard
        finally:
            with starting.result() as program:
                program.kill()


def test_stop_read_step_and_let_go(shop):
    session, program, _ = shop
    stop = session.set_breakpoint("shop.py", 7, condition="price == 3")
    assert (stop.bound, stop.bound_line) == (True, 7)
    print(5, file=program.stdin)

    hit = session.wait_hit(PATIENCE)
    assert (hit.line, hit.breakpoints, [frame.name for frame in hit.snapshot.stack]) == (
        7,
        [1],
        ["buy", "<module>"],
    )
    assert (values(hit.snapshot.locals)["price"], values(hit.snapshot.this)["gold"]) == ("3", "997")
    assert "→    7          self.gold -= price" in hit.snapshot.source
    assert session.evaluate("line", session.stack()[1].id).value == r"'5\n'"
    numbers = session.evaluate("list(range(9))", call_methods=True)
    assert len(session.variables(numbers.reference, start=3, count=2)) == 2
    with pytest.raises(PlayproofError, match="typo"):
        session.evaluate("typo")
    assert session.step("over", PATIENCE).line == 8
    assert session.step("out", PATIENCE).snapshot.stack[0].name == "<module>"

    session.detach()
    assert program.stdout.readline() == "sold\n"


def test_shared_lines_exceptions_and_the_end_of_the_program(shop):
    session, program, heard = shop
    session.set_breakpoint("game/shop.py", 8, log="paid {price}")
    session.set_breakpoint("game\\shop.py", 8, hit_count=3, resume=True)
    session.break_on_exceptions("all")
    with pytest.raises(PlayproofError, match="cannot choose exceptions by type"):
        session.break_on_exceptions("all", ["TypeError"])
    print(4, file=program.stdin)

    *passes, thrown = [session.wait_hit(PATIENCE) for _ in range(3)]
    assert [(values(hit.snapshot.locals)["price"], hit.resumed) for hit in passes] == [
        ("2", True),
        ("3", True),
    ]
    assert [text for text in heard.of("output") if "paid" in text] == [f"paid {n}\n" for n in range(4)]
    assert (thrown.reason, thrown.line) == ("exception", 7)
    assert thrown.snapshot.exception.startswith("TypeError: unsupported operand")

    session.break_on_exceptions("none")
    session.resume()
    assert program.stdout.readline() == "sold\n"
    program.stdin.close()
    with pytest.raises(PlayproofError, match="the game ended"):
        session.wait_hit(PATIENCE)
