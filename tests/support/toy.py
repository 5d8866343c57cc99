"""An adapter whose every reading is a function that a test writes, for games the sandbox cannot be."""

from playproof.agent_tools.adapters import Adapter, Capabilities, Control, Observation

BUTTON = Control(text="Go", name="go", path="UI/go", box=(10, 10, 50, 30))
GO = {"click": "Go"}


class Toy(Adapter):
    """Runs on virtual time. Each keyword is a field of the observation, as a function of the toy."""

    def __init__(self, can=None, receipt=None, **fields):
        defaults = {"inputs": {"click", "key"}, "ui": True, "state": True, "logs": True}
        self.capabilities = Capabilities(**defaults | (can or {}))
        self.fields = {"controls": lambda _: [BUTTON], "size": lambda _: (200, 100)} | fields
        self.answer = receipt
        self.frame = 0
        self.sent = []
        self.sent_at = None

    @property
    def now(self):
        return self.frame / 60

    def since_input(self):
        """Seconds since the first input; negative until there is one."""
        return -1 if self.sent_at is None else self.now - self.sent_at

    def observe(self, request):
        fields = {name: read(self) for name, read in self.fields.items()}
        return Observation(**{"frame": self.frame, "time": self.now} | fields)

    def send(self, input):
        self.sent.append(input)
        if self.sent_at is None and input.action.kind != "move":
            self.sent_at = self.now
        self.frame += 1
        return self.answer

    def wait(self, seconds):
        self.frame += max(1, round(seconds * 60))


def scene_after_input(toy):
    return "After" if toy.since_input() >= 0 else "Before"
