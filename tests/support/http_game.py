"""Serve the example HTTP game on a free loopback port."""

import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "http_game"


def _load(name):
    spec = spec_from_file_location(f"http_game_{name}", EXAMPLE / f"{name}.py")
    sys.modules[spec.name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


_server = _load("server")
HttpGame = _load("adapter").HttpGame
TARGET = "support.http_game:HttpGame"
"""For `connect(TARGET, url=served.url)`."""


@dataclass(frozen=True)
class Served:
    url: str
    game: _server.Village
    """The truth: place, turn, gold and swords."""


@contextmanager
def serve_http_game():
    game = _server.Village()
    with _server.make_server(0, game) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True)
        thread.start()
        try:
            yield Served(f"http://127.0.0.1:{server.server_port}", game)
        finally:
            server.shutdown()
            thread.join(5)
