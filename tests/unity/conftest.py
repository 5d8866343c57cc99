from contextlib import ExitStack

import pytest

from unity.rig.player import start_rig


@pytest.fixture
def player(tmp_path_factory):
    """Starts the game on the rig: `player("Shop", args=["-nographics"])`. Each is killed after the test."""
    with ExitStack() as players:

        def start(*arguments, **options):
            return players.enter_context(start_rig(tmp_path_factory.mktemp("player"), *arguments, **options))

        yield start
