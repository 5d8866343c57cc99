"""An editor's side of the Debug Adapter Protocol, as plain as can be, for testing the built-in adapter."""

import itertools
import os
import queue
import subprocess
import sys
import threading
from contextlib import suppress

from debugger.target import PATIENCE, PROGRAMS, line_of

from playproof.agent_tools.debugger.framing import read_message, write_message
from playproof.agent_tools.debugger.mono.server import Server

ADAPTER = [sys.executable, "-m", "playproof.agent_tools.debugger.mono"]


class AdapterThread:
    """The adapter in this process, with as much of `Popen` as an editor needs."""

    def __init__(self):
        (self._incoming, self.stdin), (self.stdout, outgoing) = _pipe(), _pipe()
        self._server = Server(self._incoming, outgoing)
        self._thread = threading.Thread(target=self._serve, args=[outgoing], daemon=True)
        self._thread.start()

    def wait(self, timeout):
        self._thread.join(timeout)
        assert not self._thread.is_alive(), "The adapter did not end."
        self._incoming.close()

    def kill(self):
        self._server.leave(1)

    def _serve(self, outgoing):
        with outgoing:
            self._server.run()


def _pipe():
    reader, writer = os.pipe()
    return os.fdopen(reader, "rb"), os.fdopen(writer, "wb")


class Editor:
    """Give a command where the adapter's process matters. A thread starts much sooner."""

    def __init__(self, command=None):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(command, **pipes) if command else AdapterThread()
        self.unread = []
        self.thread = None
        self._messages = queue.SimpleQueue()
        self._sequence = itertools.count(1)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self._reader.join(PATIENCE)
            self.process.stdout.close()

    def attach(self, target, **arguments):
        self.ask("initialize")
        self.ask("attach", address=target.address, port=target.port, **{"timeout": PATIENCE, **arguments})
        self.event("initialized")
        return self

    def send(self, command, **arguments):
        request = {"seq": next(self._sequence), "type": "request", "command": command, "arguments": arguments}
        write_message(self.process.stdin, request)
        return request["seq"]

    def ask(self, command, **arguments):
        response = self._response(command, arguments)
        assert response["success"], response["message"]
        return response["body"]

    def refusal(self, command, **arguments):
        response = self._response(command, arguments)
        assert not response["success"], response
        return response["message"]

    def event(self, name):
        return self._take(lambda message: message.get("event") == name)["body"]

    def events(self, name):
        """All that have come so far."""
        self.ask("threads")
        return [message["body"] for message in self.unread if message.get("event") == name]

    def break_at(self, source, *places, path=None):
        """A place is a marker, or a marker and the rest of a DAP breakpoint."""
        places = [(place, {}) if isinstance(place, str) else place for place in places]
        wanted = [{"line": line_of(source, marker), **rest} for marker, rest in places]
        path = path or str(PROGRAMS / source)
        return self.ask("setBreakpoints", source={"path": path}, breakpoints=wanted)["breakpoints"]

    def stopped(self):
        """The next stop's event, with the top frame's name, line and source."""
        stop = self.event("stopped")
        self.thread = stop["threadId"]
        return stop | self.ask("stackTrace", threadId=self.thread, levels=1)["stackFrames"][0]

    def go(self, command="continue"):
        self.ask(command, threadId=self.thread)

    def step(self, command):
        self.go(command)
        return self.stopped()

    def value(self, expression):
        return self.ask("evaluate", expression=expression)["result"]

    def _response(self, command, arguments):
        sequence = self.send(command, **arguments)
        return self._take(lambda message: message.get("request_seq") == sequence)

    def _take(self, wanted):
        while not (found := next(filter(wanted, self.unread), None)):
            message = self._messages.get(timeout=PATIENCE)
            assert message, f"The adapter ended after {self.unread}"
            self.unread.append(message)
        self.unread.remove(found)
        return found

    def _read(self):
        try:
            while message := read_message(self.process.stdout):
                self._messages.put(message)
        finally:
            self._messages.put(None)
