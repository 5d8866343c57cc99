"""Finds each scenario of one run in another, which may have been made in another folder or system."""

import re
from collections import defaultdict

from playproof.evals.compare.reading import Record


def match(old: list[Record], new: list[Record]) -> dict[int, int]:
    """For each place in `new` that has a partner, its place in `old`.

    Partners have the same name. Among namesakes, those whose paths end alike for longest go together.
    """
    sides = [
        {n: (each.name, re.split(r"[\\/]", each.file)) for n, each in enumerate(run)} for run in (old, new)
    ]
    deepest = max((len(parts) for side in sides for _, parts in side.values()), default=0)
    partners = {}
    for depth in range(deepest, -1, -1):
        alike = defaultdict[tuple[str, ...], tuple[list[int], list[int]]](lambda: ([], []))
        for which, side in enumerate(sides):
            for number, (name, parts) in side.items():
                alike[(name, *parts[::-1][:depth])][which].append(number)
        for olds, news in alike.values():
            if len(olds) == len(news) == 1:
                partners[news[0]] = olds[0]
                del sides[0][olds[0]], sides[1][news[0]]
    return partners
