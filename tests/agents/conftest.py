from contextlib import ExitStack

import pytest

from playproof.agent_tools import connect
from playproof.agent_tools.adapters.sandbox import Sandbox


@pytest.fixture
def open_game():
    """Opens a sandbox with the given settings, or any adapter."""
    with ExitStack() as games:
        yield lambda adapter=None, **settings: games.enter_context(
            connect(adapter or Sandbox(**settings), keep_frames=False)
        )


@pytest.fixture(params=["sync", "async"])
def run(request):
    """Runs an agent on a request, in both ways."""

    async def run(agent, text="Play.", config=None):
        asked = {"messages": [("user", text)]}
        return agent.invoke(asked, config) if request.param == "sync" else await agent.ainvoke(asked, config)

    return run
