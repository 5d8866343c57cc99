"""A sandbox with faults, a session on it, and what its ledger says."""

from playproof.agent_tools import connect
from playproof.agent_tools.adapters.sandbox import Sandbox

OPEN_SHOP = {"click": "Shop", "expect": {"scene": "Shop"}}
START = {"click": "Start Game", "expect": {"scene": "Castle"}}
BUY = {"click": "Buy", "expect": {"value": "player.gold", "changes_by": -50}}
WALK = {"key": {"name": "W", "hold": 1}, "expect": {"value": "player.y", "increases": True}}


class Rigged:
    def __init__(self, *faults, sandbox=None, **settings):
        self.sandbox = sandbox or Sandbox(faults=faults, **settings)
        self.ledger = self.sandbox.world.ledger
        self.game = connect(self.sandbox, keep_frames=False)

    def verify(self, step, **options):
        return self.game.verify(step | options)

    def value(self, path):
        return self.game.probe([path]).values[path]

    def inputs(self):
        """The kinds of input that truly arrived and were not undone, less moves of the pointer."""
        return [entry.action for entry in self.ledger.deliveries() if entry.action != "move"]

    def causes(self, what):
        return {entry.cause for entry in self.ledger.changes(what)}
