"""Where a game's debugger listens."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Endpoint:
    address: str
    port: int
    pid: int | None = None
    project: str = ""
    """An editor's project, or the folder of a player's program."""
    editor: bool = False
    source: str = ""
    """How the port was found."""

    @property
    def source_roots(self) -> list[Path]:
        """A player does not know its project."""
        return [Path(self.project)] if self.editor and self.project else []

    def __str__(self) -> str:
        return f"[{self.address}]:{self.port}" if ":" in self.address else f"{self.address}:{self.port}"
