"""Calls to one Unity process, across the reloads that replace its socket."""

import socket
import threading
import time
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import psutil

from playproof.agent_tools.unity.bridge.protocol import (
    BridgeError,
    BridgeTimedOutError,
    BridgeUnreachableError,
    Message,
    flaw_in,
    framed,
    receive,
    result_of,
)
from playproof.agent_tools.unity.local.discovery import Descriptor, has_ended, read_descriptor
from playproof.agent_tools.util.deadlines import Deadline
from playproof.graphs.model.inputs import Running

PROTOCOL = 1
_DEBUGGER_STOPPED = "A debugger has stopped the game."

_HANDSHAKE_TIMEOUT = 3
_SEND_TIMEOUT = 10
_CANCEL_WITHIN = 5
_CHECK_EVERY = 0.5
_POLL = 0.05


@dataclass(frozen=True)
class Reply:
    result: dict[str, Any]
    body: bytearray
    instance: str = ""
    """Which run of the bridge answered. A domain reload starts a new one."""


class _PendingReply(Future[Message]):
    def __init__(self) -> None:
        super().__init__()
        self.progress: deque[dict[str, Any]] = deque()

    def relay_progress(self, running: Running) -> None:
        """On the caller's thread, so that a slow listener holds up no other reply."""
        while self.progress:
            progress = self.progress.popleft()
            running.report(progress["fraction"], progress["message"])


class Connection:
    """One socket to a bridge: the handshake, and replies matched to requests."""

    def __init__(self, descriptor: Descriptor) -> None:
        self.descriptor = descriptor
        self.is_open = True
        self._held = False
        self._waiting: dict[str, _PendingReply] = {}
        self._sending = threading.Lock()
        try:
            self._socket = socket.create_connection((descriptor.host, descriptor.port), _HANDSHAKE_TIMEOUT)
        except OSError as error:
            raise BridgeUnreachableError(f"{descriptor} does not accept a connection: {error}.") from error
        try:
            self.greeting = self._handshake()
        except BaseException:
            self._socket.close()
            raise
        # Measured after the answer arrived, so the deadlines that we send can be early but never late.
        self._clock_offset = self.greeting["clock"] / 1000 - time.monotonic()
        self._socket.settimeout(_SEND_TIMEOUT)
        threading.Thread(target=self._read_all, name="unity bridge", daemon=True).start()

    def call(
        self,
        request_id: str,
        command: str,
        args: dict[str, Any],
        timeout: float,
        lasts: float,
        running: Running | None = None,
        patience: float | None = None,
    ) -> Reply:
        """It must start within `timeout` and may then take `lasts`. The bridge enforces both.

        With `patience`, it is withdrawn once the game's main thread has stood still for that long.
        """
        start_by = (time.monotonic() + self._clock_offset + timeout) * 1000
        request = {"id": request_id, "command": command, "args": args}
        answer = self._waiting[request_id] = _PendingReply()
        try:
            if not self.is_open:
                raise BridgeUnreachableError(f"The connection to {self.descriptor} has closed.")
            self._send(request | {"start_by": start_by, "end_by": start_by + lasts * 1000})
            header, body = self._await(answer, request_id, timeout + lasts, running or Running(), patience)
        except TimeoutError:
            raise BridgeTimedOutError(
                "lost", f"Unity did not answer `{command}` within {timeout + lasts:g} s."
            ) from None
        except OSError as error:
            self.close()
            raise BridgeError(
                "lost", f"The connection to Unity broke during `{command}`: {error}."
            ) from error
        finally:
            self._waiting.pop(request_id, None)
        return Reply(result_of(command, header), body, self.greeting["instance"])

    def hold(self, held: bool) -> None:
        """While a debugger has stopped the game, new calls fail at once and pending ones are withdrawn."""
        with self._sending:
            self._held = held
            if held:
                self._withdraw_all()
        if held:
            self._fail_all(BridgeError("held", _DEBUGGER_STOPPED))

    def close(self) -> None:
        self.is_open = False
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # Wakes the reading thread, which closes the socket.

    def _withdraw_all(self) -> None:
        with suppress(OSError):  # A closed connection withdraws them too.
            self._write(framed({"id": "halt", "command": "halt"}))

    def _require_responsive(
        self, answer: _PendingReply, request_id: str, running: Running, patience: float
    ) -> None:
        """Tells a hung game from a slow one, which answers `describe` in its next frame."""
        try:
            self.call(f"{request_id}.awake", "describe", {}, patience, 0, running)
        except BridgeError as error:
            if error.code == "lost" and self.is_open and not answer.done():
                with self._sending:  # Otherwise the game would finish the input after the verdict.
                    self._withdraw_all()
                raise BridgeTimedOutError("lost", "Unity's main thread has stopped answering.") from None

    def _await(
        self, answer: _PendingReply, request_id: str, timeout: float, running: Running, patience: float | None
    ) -> Message:
        deadline, next_check = Deadline(timeout), Deadline(_CHECK_EVERY)
        while not answer.done() and not running.cancelled and not deadline.passed:
            with suppress(TimeoutError):
                answer.exception(_POLL)
            answer.relay_progress(running)
            if patience and not answer.done() and next_check.passed:
                self._require_responsive(answer, request_id, running, patience)
                next_check = Deadline(_CHECK_EVERY)
        if running.cancelled and not answer.done():
            with suppress(BridgeError):  # The answer to the request itself says how it ended.
                self.call(f"{request_id}.cancel", "cancel", {"id": request_id}, _CANCEL_WITHIN, 0)
        answer.relay_progress(running)
        return answer.result(0)

    def _handshake(self) -> dict[str, Any]:
        try:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._send({"protocol": PROTOCOL, "token": self.descriptor.token})
            header = receive(self._socket, Deadline(_HANDSHAKE_TIMEOUT))[0]
        except (OSError, ValueError) as error:
            raise BridgeUnreachableError(f"{self.descriptor} failed the handshake: {error}.") from error
        greeting = result_of("", header)
        if greeting.get("protocol") != PROTOCOL or flaw_in("handshake", greeting):
            raise BridgeError(
                "refused", f"{self.descriptor} does not speak protocol {PROTOCOL}. Update its package."
            )
        return greeting

    def _send(self, header: dict[str, Any]) -> None:
        message = framed(header)
        with self._sending:
            if self._held:
                raise BridgeError("held", _DEBUGGER_STOPPED)
            self._write(message)

    def _write(self, message: bytes) -> None:
        try:
            self._socket.sendall(message)
        except BaseException:
            self.close()  # The bridge would read the next message as the rest of this one.
            raise

    def _fail_all(self, error: Exception) -> None:
        while self._waiting:
            with suppress(KeyError):  # Its caller has just given up.
                self._waiting.popitem()[1].set_exception(error)

    def _read_all(self) -> None:
        try:
            while True:
                header, body = receive(self._socket)  # No deadline: each caller has one of its own.
                if "id" not in header and "error" in header:  # Why the bridge is about to hang up.
                    result_of("", header)
                request_id = header["id"] if isinstance(header.get("id"), str) else ""
                if "progress" in header:
                    answer = self._waiting.get(request_id)
                    if answer and not flaw_in("progress", header["progress"]):
                        answer.progress.append(header["progress"])
                elif answer := self._waiting.pop(request_id, None):
                    answer.set_result((header, body))
        except (OSError, ValueError, BridgeError) as error:
            self.is_open = False
            self._socket.close()
            self._fail_all(ConnectionError(error))


class Client:
    def __init__(self, descriptor: Descriptor) -> None:
        self._first = descriptor
        self._lock = threading.Lock()
        self._closed = self._held = False
        self._name = uuid4().hex
        self.reconnections = 0
        self._checked: bytes | None = None
        """The descriptor's file when its process was last checked, which costs as much as a call."""
        self._connection = self._connect(descriptor, descriptor)
        self._process = psutil.Process(descriptor.pid) if descriptor.pid else None

    @property
    def identity(self) -> dict[str, Any]:
        return self._connection.greeting

    @property
    def has_ended(self) -> bool:
        """Always false for a game on another machine, whose process cannot be seen."""
        return self._process is not None and has_ended(self._process)

    def call(
        self,
        command: str,
        args: dict[str, Any] | None = None,
        *,
        id: str | None = None,
        timeout: float = 10,
        lasts: float = 0,
        running: Running | None = None,
        patience: float | None = None,
    ) -> Reply:
        """Sends at most once. `timeout` is for the bridge to be back, and again for the command to start."""
        args = (args or {}) | {"client": self._name}
        connection = self.wait_for_bridge(timeout)
        return connection.call(id or uuid4().hex, command, args, timeout, lasts, running, patience)

    def wait_for_bridge(self, timeout: float) -> Connection:
        deadline = Deadline(timeout)
        while True:
            try:
                return self._current()
            except BridgeUnreachableError:
                if self._closed or self.has_ended or deadline.passed:
                    raise
            time.sleep(_POLL)

    def hold(self, held: bool) -> None:
        self._held = held
        self._connection.hold(held)

    def move_to(self, successor: Descriptor) -> None:
        """Call another process from now on."""
        process, connection = psutil.Process(successor.pid), self._connect(successor, successor)
        with self._lock:
            self._connection.close()
            self._first, self._connection, self._process, self._held = successor, connection, process, False
            self.reconnections += 1
        if self._closed:
            connection.close()

    def close(self) -> None:
        self._closed = True
        self._connection.close()

    def _current(self) -> Connection:
        if self._held:
            raise BridgeError("held", _DEBUGGER_STOPPED)
        with self._lock:
            if self._closed:
                raise BridgeUnreachableError("The connection to Unity has been closed.")
            # Read each time, because a socket from before a reload can stay open and never answer.
            content = _content_of(self._first.path)
            if content == self._checked and self._connection.is_open:
                return self._connection
            descriptor = read_descriptor(self._first.path) if self._first.path else self._first
            if descriptor is None and not self._connection.is_open:
                why = "has ended" if self.has_ended else "is not listening; it may be reloading its scripts"
                raise BridgeUnreachableError(f"{self._first} {why}.")
            if descriptor is not None and (
                descriptor != self._connection.descriptor or not self._connection.is_open
            ):
                self._connection.close()
                self._connection = self._connect(descriptor, self._first)
                self.reconnections += 1
            self._checked = content if descriptor else None
            return self._connection

    @property
    def port(self) -> int:
        return self._connection.descriptor.port

    def _connect(self, descriptor: Descriptor, first: Descriptor) -> Connection:
        connection = Connection(descriptor)
        found = connection.greeting.get("pid"), connection.greeting.get("project")
        if first.pid is not None and found != (first.pid, first.project):
            connection.close()
            raise BridgeError("refused", f"{first} was expected, but pid {found[0]} of {found[1]} answered.")
        return connection


def _content_of(path: Path | None) -> bytes:
    with suppress(OSError):
        return path.read_bytes() if path else b""
    return b""
