"""Judges verdicts and captures by the game's own books, which it reads without the bridge."""

from collections import Counter

from PIL import Image

from soaking.plays import HEIGHT, WIDTH

SWATCH = (148, 10)
"""Far enough from its edges for shrinking not to blur it."""
SHOWN_ON_SWATCH = ("button", "key", "pad")


class Referee:
    def __init__(self, player):
        self._player = player
        self.statuses = Counter()
        """Of honest steps."""
        self.rigged = self.captures = self.gestures = 0
        self.mistakes = Counter()
        self.drift = 0.0
        """The furthest that any coordinate was from its aim, in pixels."""
        self.open_books()

    def open_books(self):
        """Again after the scene has been loaded, which starts its counts anew."""
        self._counts, _ = self._read()

    def judge_step(self, play, verdict):
        before, (self._counts, seen) = self._counts, self._read()
        changes = {name: count - before[name] for name, count in self._counts.items() if name != "ticks"}
        effect = play.effect if verdict.sent else None
        wanted = {name: int(name == effect) for name in changes}
        if play.is_rigged:
            self.rigged += 1
        else:
            self.statuses[verdict.status] += 1

        if verdict.ok and (play.is_rigged or changes[play.expected] != 1):
            self._note("False passes", play, verdict)
        elif not (verdict.ok or play.is_rigged):
            self._note("False rejections", play, verdict)
        if changes != wanted or [name for name, _ in seen] != ([effect] if effect else []):
            self._note("Lost, doubled or stray inputs", play, seen, changes)
        elif effect and play.points:
            self.gestures += 1
            places = map(float, seen[0][1].split())
            off = max(abs(place - aim) for place, aim in zip(places, play.points, strict=True))
            self.drift = max(self.drift, off)
        elif effect and play.text and seen[0][1] != play.text:
            self._note("Lost, doubled or stray inputs", play, seen)

    def judge_capture(self, shot, scale):
        """The swatch's colour holds three counts, so an old or upturned picture shows."""
        self.captures += 1
        with Image.open(shot.path) as image:
            found = image.size, image.getpixel((SWATCH[0] // scale, SWATCH[1] // scale))
        colour = tuple(self._counts[name] % 256 for name in SHOWN_ON_SWATCH)
        if found != ((WIDTH // scale, HEIGHT // scale), colour):
            self._note("Wrong captures", found, colour)

    def rows(self):
        """Name, figure, and whether it is met."""
        kinds = ("False passes", "False rejections", "Lost, doubled or stray inputs", "Wrong captures")
        rows = [(kind, str(self.mistakes[kind]), not self.mistakes[kind]) for kind in kinds]
        return [*rows, (f"Drift over {self.gestures} gestures, pixels", f"{self.drift:g}", self.drift == 0)]

    def _read(self):
        counts, seen = self._player.poke("soak-ledger").split("\n")
        return (
            {name: int(count) for name, count in map(str.split, counts.split(";"))},
            [entry.partition(" ")[::2] for entry in seen.split(";") if entry],
        )

    def _note(self, kind, *facts):
        self.mistakes[kind] += 1
        print(f"{kind}:", *facts, flush=True)
