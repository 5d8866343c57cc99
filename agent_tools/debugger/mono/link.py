"""The socket to a game's debugger agent, which is never dropped without a farewell."""

import select
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

from playproof.agent_tools.debugger.mono import watchdog
from playproof.agent_tools.debugger.mono.errors import RequestError


class Link:
    """The watchdog holds the socket from before it connects, so there is no moment at which dying harms."""

    def __init__(self, address: str, port: int) -> None:
        self._where = f"{address}:{port}"
        self._peer = (address, port)
        self.channel = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
        self.channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._watchdog = self._start_watchdog()
        # It may outlast this link by hours, and would then be a zombie for as long as the adapter runs.
        threading.Thread(target=self._watchdog.wait, name="watchdog reaper", daemon=True).start()
        if sys.platform != "win32":
            self._tell("socket", self.channel.fileno())

    def connect(self, timeout: float, cancelled: threading.Event) -> None:
        deadline = time.monotonic() + timeout
        try:
            self.channel.settimeout(timeout)
            self.channel.connect(self._peer)
        except (OSError, UnicodeError, TypeError) as error:
            self.close(detached=True)
            raise RequestError(
                f"Nothing accepts a debugger at {self._where} ({error}). Check the port. A player must be a "
                "development build with Script Debugging on."
            ) from error
        self.channel.settimeout(None)
        if sys.platform == "win32":
            self._tell("share", self.channel.share(self._watchdog.pid).hex())
        # The agent speaks first. Answering in advance completes the handshake however late it gets to us.
        self.channel.sendall(watchdog.HANDSHAKE)
        self._tell("greeted")
        self._await_greeting(deadline, cancelled)

    def report_invokes(self, invokes: dict[int, int]) -> None:
        self._tell("invokes", *(number for invoke in invokes.items() for number in invoke))

    def close(self, *, detached: bool) -> None:
        """Unless the agent is known to be rid of us, the watchdog stays to see to that."""
        if detached:
            self._tell("done")
            with suppress(OSError):
                self.channel.shutdown(socket.SHUT_RDWR)
        if self._watchdog.stdin:
            self._watchdog.stdin.close()
        self.channel.close()

    def _await_greeting(self, deadline: float, cancelled: threading.Event) -> None:
        greeting = b""
        while greeting != watchdog.HANDSHAKE:
            if cancelled.is_set() or time.monotonic() > deadline:
                raise RequestError(
                    f"{self._where} accepts connections, but no debugger agent greets. Either another "
                    "debugger is attached (detach it), the game is frozen, or something connected to the "
                    "port and left, which disables the agent until the editor or player restarts."
                )
            if select.select([self.channel], [], [], 0.05)[0]:
                chunk = self.channel.recv(len(watchdog.HANDSHAKE) - len(greeting))
                greeting += chunk
                if not chunk or not watchdog.HANDSHAKE.startswith(greeting):
                    self.close(detached=True)
                    said = f"said {greeting!r}" if greeting else "hung up"
                    raise RequestError(
                        f"{self._where} is not a Mono debugger agent: it {said}. Check the port."
                    )

    def _start_watchdog(self) -> subprocess.Popen[bytes]:
        """In a process group of its own, and without our output, for whose end a client may wait."""
        if sys.platform == "win32":
            # A virtual environment's python.exe is a launcher, and a socket is shared with one exact process.
            python = getattr(sys, "_base_executable", sys.executable)
            flags, inherited = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP, list[int]()
        else:
            python, flags, inherited = sys.executable, 0, [self.channel.fileno()]
        return subprocess.Popen(
            [python, "-I", "-S", watchdog.__file__],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=inherited,
            start_new_session=True,
            creationflags=flags,
        )

    def _tell(self, *words: object) -> None:
        with suppress(OSError, ValueError):  # Debugging goes on without a watchdog that was killed.
            if self._watchdog.stdin:
                self._watchdog.stdin.write(f"{' '.join(map(str, words))}\n".encode())
