"""The scenarios that ship with Playproof."""

from pathlib import Path

DEMO = Path(__file__).parent / "demo"
TASKS = Path(__file__).parent / "tasks"
