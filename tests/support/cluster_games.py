"""A game for cluster tests. It is copied into each working folder, as a user's adapter would be."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from playproof.agent_tools.adapters.sandbox import Sandbox


class Game(Sandbox):
    """Leaves a mark with its pids in `marks`, and then does what `does` says."""

    own_game = True

    def __init__(self, *, marks: Path, name: str, does: str = "", folder: Path | None = None):
        folder.mkdir(parents=True, exist_ok=True)
        self._log = folder / "game.log"
        self._log.write_text(f"{name} in {Path.cwd().name}, knowing {os.environ.get('WORD')}\n")
        pids = {"dask": os.getppid(), "ours": os.getpid()}
        if hangs := does == "hang" and (marks / "hold").exists():
            pids["game"] = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"]).pid
        (draft := marks / f"draft-{os.getpid()}").write_text(json.dumps(pids))
        draft.rename(marks / f"{name}.{time.time_ns()}")
        if does == "crash":
            os._exit(3)
        elif does.startswith("remove "):
            Path(does.removeprefix("remove ")).unlink()
        deadline = time.monotonic() + 120
        while hangs and (marks / "hold").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        super().__init__()

    def describe(self):
        return super().describe() | {"log": str(self._log)}
