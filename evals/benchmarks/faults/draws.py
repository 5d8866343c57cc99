"""Distributions that can be written into a step or a fault, and stratified draws from them."""

from dataclasses import dataclass
from random import Random
from typing import Any


@dataclass(frozen=True)
class Uniform:
    low: float
    high: float

    def at(self, share: float) -> float:
        return self.low + share * (self.high - self.low)

    def __repr__(self) -> str:
        return f"U({self.low:g}, {self.high:g})"


class OneOf:
    def __init__(self, *options: Any) -> None:
        self.options = options

    def at(self, share: float) -> Any:
        return self.options[int(share * len(self.options))]

    def __repr__(self) -> str:
        return f"({' | '.join(map(describe, self.options))})"


class Draws:
    """Each distribution gets `count` evenly spaced quantiles, from a random offset and in a random order.

    One draw is as random as any. Together they cover the range exactly, so a rate has no sampling noise
    to excuse a miss or to cause one.
    """

    def __init__(self, seed: str, count: int) -> None:
        self._seed, self._count = seed, count
        self._shares: dict[str, list[float]] = {}

    def fill(self, template: Any, number: int, place: str) -> Any:
        """The template with its draw of that number in place of each distribution."""
        match template:
            case Uniform() | OneOf():
                return self.fill(template.at(self._shares_for(place)[number]), number, f"{place}/")
            case dict():
                return {key: self.fill(part, number, f"{place}.{key}") for key, part in template.items()}
            case list():
                return [self.fill(part, number, f"{place}.{at}") for at, part in enumerate(template)]
        return template

    def _shares_for(self, place: str) -> list[float]:
        if place not in self._shares:
            random = Random(f"{self._seed}/{place}")
            offset = random.random()
            self._shares[place] = [(at + offset) / self._count for at in range(self._count)]
            random.shuffle(self._shares[place])
        return self._shares[place]


def describe(template: Any) -> str:
    """A template on one line, much as it would be written in YAML."""
    match template:
        case dict():
            return "{" + ", ".join(f"{key}: {describe(part)}" for key, part in template.items()) + "}"
        case list():
            return f"[{', '.join(map(describe, template))}]"
        case bool():
            return str(template).lower()
    return str(template)
