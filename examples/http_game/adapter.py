"""A complete adapter for the game in server.py. Its target is `adapter:HttpGame`."""

import json
from urllib.parse import quote
from urllib.request import urlopen

from playproof.agent_tools.adapters import (
    Adapter,
    Capabilities,
    Control,
    Input,
    Observation,
    Receipt,
    Request,
)


class HttpGame(Adapter):
    capabilities = Capabilities(inputs={"click"}, ui=True, state=True)

    def __init__(self, url: str = "http://127.0.0.1:8765") -> None:
        self.url = url

    def observe(self, request: Request) -> Observation:
        with urlopen(f"{self.url}/state", timeout=5) as reply:
            state = json.load(reply)
        stats = state["stats"]
        return Observation(
            scene=state["place"],
            controls=[Control(text=move, enabled=allowed) for move, allowed in state["moves"].items()],
            values=stats,
            unreadable={
                path: f"use one of {', '.join(stats)}" for path in request.values if path not in stats
            },
        )

    def send(self, input: Input) -> Receipt | None:
        control = input.aims[0].control
        if control is None:
            return Receipt("refused", "this game has no screen; name a move")
        urlopen(f"{self.url}/moves/{quote(control.text)}", data=b"", timeout=5).close()
        return None
