"""Buys a sword in a game that lives in a file, and is killed the moment the click has landed."""

import os
import signal
import sys
from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver

from playproof.agent_tools import connect
from playproof.agent_tools.adapters import Adapter, Capabilities, Control, Observation

folder, starting = Path(sys.argv[1]), sys.argv[2] == "start"
swords = folder / "swords"
swords.touch()


class FileGame(Adapter):
    capabilities = Capabilities(inputs={"click"}, ui=True, state=True)

    def observe(self, request):
        return Observation(controls=[Control(text="Buy")], values={"swords": len(swords.read_text().split())})

    def send(self, input):
        swords.write_text(swords.read_text() + "sword\n")
        if starting:
            os.kill(os.getpid(), signal.SIGKILL)


step = {"click": "Buy", "expect": {"value": "swords", "changes_by": 1}}
with connect(FileGame()) as game, SqliteSaver.from_conn_string(str(folder / "checkpoints.sqlite")) as saver:
    state = game.graph(saver).invoke(
        {"step": step} if starting else None, {"configurable": {"thread_id": "1"}}
    )
print(state["verdict"]["status"])
