"""The progress of each step that acts, written before it does, so that no later process acts again."""

import json
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playproof.graphs.errors import PlayproofError

_KEEP_FINISHED = 30 * 24 * 3600
_LOCK_TIMEOUT = 30


class Journal:
    def __init__(self, home: Path | None) -> None:
        """With no home, it lasts only as long as this object."""
        # The format's version is in the name, so that releases can share a home.
        self._path = home / "journal-1.sqlite" if home else None
        self._lock = threading.Lock()
        with self._errors():
            if home:
                home.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(
                self._path or ":memory:", timeout=_LOCK_TIMEOUT, isolation_level=None, check_same_thread=False
            )
            self._use_write_ahead_log()
            self._db.execute(
                "CREATE TABLE IF NOT EXISTS steps (id TEXT PRIMARY KEY, progress TEXT, finished REAL)"
            )
            self._db.execute("CREATE INDEX IF NOT EXISTS by_age ON steps (finished)")
            self._db.execute("DELETE FROM steps WHERE finished < ?", (time.time() - _KEEP_FINISHED,))

    def write(self, step_id: str, progress: dict[str, Any]) -> None:
        finished = time.time() if progress["next"] == "verdict" else None
        with self._errors():
            self._db.execute("REPLACE INTO steps VALUES (?, ?, ?)", (step_id, json.dumps(progress), finished))

    def read(self, step_id: str) -> dict[str, Any] | None:
        with self._errors():
            row = self._db.execute("SELECT progress FROM steps WHERE id = ?", (step_id,)).fetchone()
        return dict(json.loads(row[0])) if row else None

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _use_write_ahead_log(self) -> None:
        """Such a write outlives a killed process without waiting for the disk."""
        deadline = time.monotonic() + _LOCK_TIMEOUT
        while True:
            try:
                self._db.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:
                # SQLite does not wait for its lock here, so two processes that start together collide.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
        self._db.execute("PRAGMA synchronous = NORMAL")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (OSError, sqlite3.Error) as error:
            raise PlayproofError(
                f"The journal {self._path} cannot be used: {error}. "
                "Free some disk space, or set PLAYPROOF_HOME to a folder that you can write to."
            ) from error
