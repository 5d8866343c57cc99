"""`playproof panel`."""

import os
import sys
import threading
import webbrowser
from argparse import Namespace
from typing import TextIO

from playproof.agent_tools.connection import connect, session_owner
from playproof.agent_tools.core.settings import ENV_PREFIX
from playproof.agent_tools.serve.directory import SessionInfo, find_sessions, pick_session
from playproof.agent_tools.serve.extra import require_extra
from playproof.agent_tools.serve.server import share
from playproof.evals.text import printable
from playproof.graphs.errors import PlayproofError


def execute(arguments: Namespace, stdout: TextIO) -> int:
    settings = dict(arguments.settings)
    for name, flag in [("target", "--target"), ("panel", "--port")]:
        if name in settings:
            raise PlayproofError(f"There is no setting {name!r}. Give it as {flag}.")
    if running := _running(arguments.target, settings.get("home")):
        if arguments.port or settings.keys() - {"home"}:
            raise PlayproofError(
                f"Process {running.pid} already shares {running.target}, so --port and --set cannot apply. "
                "Leave them out to see it, or end that session first."
            )
        _show(running.url, f"Process {running.pid} shares {running.target}.", arguments, stdout)
        return 0
    require_extra()
    with connect(arguments.target, **settings) as game:
        session = share(game, arguments.port, home=settings.get("home"))
        try:
            _show(session.url, f"Sharing {game.target}. Ctrl-C ends the session.", arguments, stdout)
            session.wait()
        finally:
            session.shut_down()
    return 0


def _running(target: str | None, home: str | None) -> SessionInfo | None:
    """A target that no session has is a new game."""
    target = target or os.environ.get(f"{ENV_PREFIX}TARGET")
    if target and target.partition(":")[0] == "session":
        return pick_session(session_owner(target), home)
    live = [each for each in find_sessions(home) if target in (None, "", each.target)]
    return pick_session(live[0].pid if len(live) == 1 else None, home) if live else None


def _show(url: str, note: str, arguments: Namespace, stdout: TextIO) -> None:
    print(printable(note), file=sys.stderr)
    print(url, file=stdout, flush=True)
    if not arguments.no_browser:
        # On a thread, because a browser in the terminal keeps `open` waiting.
        opening = threading.Thread(target=webbrowser.open, args=(url,), daemon=True)
        opening.start()
        opening.join(5)
