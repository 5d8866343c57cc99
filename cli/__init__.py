"""The `playproof` command. It parses, calls and prints."""

from playproof.cli.entry import main

__all__ = ["main"]
