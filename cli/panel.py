"""`playproof panel`."""

import os
import sys
import threading
import webbrowser
from argparse import Namespace
from pathlib import Path
from typing import TextIO

from playproof.agent_tools.connection import connect
from playproof.agent_tools.core.settings import ENV_PREFIX, Settings
from playproof.agent_tools.serve.choosing import session_for
from playproof.agent_tools.serve.extra import require_extra
from playproof.agent_tools.serve.server import share
from playproof.evals.text import printable
from playproof.graphs.errors import PlayproofError


def execute(arguments: Namespace, stdout: TextIO) -> int:
    settings = dict(arguments.settings)
    for name, flag in [("target", "--target"), ("panel", "--port")]:
        if name in settings:
            raise PlayproofError(f"There is no setting {name!r}. Give it as {flag}.")
    target = arguments.target or os.environ.get(f"{ENV_PREFIX}TARGET")
    if running := session_for(target, Path(settings.get("home") or Settings().home)):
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


def _show(url: str, note: str, arguments: Namespace, stdout: TextIO) -> None:
    print(printable(note), file=sys.stderr)
    print(url, file=stdout, flush=True)
    if not arguments.no_browser:
        # On a thread, because a browser in the terminal keeps `open` waiting.
        opening = threading.Thread(target=webbrowser.open, args=(url,), daemon=True)
        opening.start()
        opening.join(5)
