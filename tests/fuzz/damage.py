"""Ways to spoil a good message: one wrong part in its JSON, or wrong bytes."""

import copy

from hypothesis import strategies as st

MISSING = object()


def nested(depth):
    return [nested(depth - 1)] if depth else 0


AWKWARD = [
    None, True, 0, -1, 0.5, 2**31, 2**63, 1e39, -1e308, 10**400, float("inf"), float("nan"),
    "", "1", "\0", "\ud800", "金貨\n", "x" * 5000, [], [None], ["a"] * 1001, {}, {"": {}}, nested(50),
]  # fmt: skip
TEXT = st.text(st.sampled_from("aZ09 .,/\\[]{}()<>\"'`+*&?\0\n\ud800金"), max_size=12)
JUNK = st.sampled_from(AWKWARD) | st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=4,
)


def places_in(value):
    """The keys and indexes that lead to each of its parts."""
    parts = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [(key, *rest) for key, part in parts for rest in [(), *places_in(part)]]


def replaced(value, place, junk):
    holder = value = copy.deepcopy(value)
    for key in place[:-1]:
        holder = holder[key]
    if junk is MISSING:
        del holder[place[-1]]
    else:
        holder[place[-1]] = junk
    return value


def spoiled(*messages):
    """One of them, with one part left out or replaced."""
    places = [(message, place) for message in messages for place in places_in(message)]
    return st.builds(
        lambda where, junk: replaced(*where, junk), st.sampled_from(places), st.just(MISSING) | JUNK
    )


def _edit(data, at, length, patch):
    at %= len(data) + 1
    return data[:at] + patch + data[at + (len(patch) if length is None else length) :]


EDITS = st.builds(
    lambda *edit: lambda data: _edit(data, *edit),
    st.integers(0, 10_000),
    st.sampled_from([None, None, None, 0, 1, 1 << 30]),  # Overwrite, insert, drop a byte, cut short.
    st.binary(max_size=4)
    | st.sampled_from([b"\0\0\0\0", b"\xff\xff\xff\xff", b"\x7f", b"\x01", b'"', b"\\"]),
)
"""Functions from bytes to damaged bytes."""
