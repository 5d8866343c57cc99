"""A game on the rig, and a session with it."""

from contextlib import ExitStack, contextmanager

import pytest

from playproof.agent_tools import connect
from unity.rig.player import start_rig


@contextmanager
def open_game(folder, scene="Menu", **options):
    """A connected `Game`. Its `player` is the process, for pokes."""
    with (
        start_rig(folder, scene, **options) as player,
        connect(f"unity:{player.process.pid}", keep_frames=False) as game,
    ):
        game.player = player
        yield game


@pytest.fixture
def unity_game(tmp_path_factory):
    """Opens games, as in `unity_game("Shop")`, and closes them after the test."""
    with ExitStack() as games:
        yield lambda *scene, **options: games.enter_context(
            open_game(tmp_path_factory.mktemp("player"), *scene, **options)
        )
