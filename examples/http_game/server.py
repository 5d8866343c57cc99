"""A turn-based game with no frames: dig for gold, then buy a sword. Run: python server.py [PORT]"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import unquote

SWORD_PRICE = 50


class Village:
    def __init__(self) -> None:
        self.place, self.turn, self.gold, self.swords = "Village", 0, 60, 0

    def moves(self) -> dict[str, bool]:
        """The moves on offer, and whether each is allowed now."""
        if self.place == "Shop":
            return {"Buy sword": self.gold >= SWORD_PRICE, "Leave": True}
        return {"Dig": True, "Shop": True, "Whistle": True}

    def play(self, move: str) -> None:
        self.turn += 1
        match move:
            case "Dig":
                self.gold += 10
            case "Buy sword":
                self.gold -= SWORD_PRICE
                self.swords += 1
            case "Shop":
                self.place = "Shop"
            case "Leave":
                self.place = "Village"

    def view(self) -> dict[str, Any]:
        stats = {"turn": self.turn, "gold": self.gold, "swords": self.swords}
        return {"place": self.place, "moves": self.moves(), "stats": stats}


def make_server(port: int, game: Village) -> HTTPServer:
    """GET /state shows the game; POST /moves/NAME plays a move. Port 0 takes any free one."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 5

        def do_GET(self) -> None:
            self.reply(200 if self.path == "/state" else 404)

        def do_POST(self) -> None:
            move = unquote(self.path.removeprefix("/moves/"))
            allowed = game.moves().get(move)
            if allowed:
                game.play(move)
            self.reply(200 if allowed else 409)

        def reply(self, status: int) -> None:
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(game.view()).encode())

        def log_message(self, format: str, *args: Any) -> None:
            """Stay quiet: the game is polled many times a second."""

    return HTTPServer(("127.0.0.1", port), Handler)


if __name__ == "__main__":
    with make_server(int(sys.argv[1]) if sys.argv[1:] else 8765, Village()) as server:
        print(f"Playing at http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()
