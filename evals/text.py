"""Text from users and games, made safe to show."""

import re
from contextlib import suppress

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey or XML would refuse."""
    with suppress(UnicodeError):  # Outside a UTF-8 locale, a file's name arrives as undecoded bytes.
        text = text.encode(errors="surrogateescape").decode()
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
