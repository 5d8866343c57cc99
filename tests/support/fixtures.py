"""Fixtures for tests of the loop and of `Game`."""

import pytest

from playproof.agent_tools import connect
from support.rigged import Rigged


@pytest.fixture
def rig():
    """Makes sandboxes with the given faults, and closes them afterwards."""
    made = []

    def make(*faults, **settings):
        made.append(Rigged(*faults, **settings))
        return made[-1]

    yield make
    for rigged in made:
        rigged.game.close()


@pytest.fixture
def verify_on():
    """Runs one step on an adapter."""

    def verify(adapter, step, **options):
        with connect(adapter, keep_frames=False) as game:
            return game.verify(step | options)

    return verify
