"""Read a counter. A wrong number could pass for a change, so any doubt is an error."""

import re
import unicodedata
from decimal import Decimal

from playproof.agent_tools.vision.images import ImageSource
from playproof.agent_tools.vision.ocr import Line, ModelPath
from playproof.agent_tools.vision.text import read_text
from playproof.graphs.errors import PlayproofError
from playproof.graphs.geometry import Box

_SURE = 0.7
"""The least probability of each character. Well above a half, so that no other reading comes close."""
_UNITS = {"k": 10**3, "K": 10**3, "M": 10**6, "B": 10**9, "万": 10**4, "億": 10**8, "亿": 10**8}
_NUMBER = re.compile(
    rf"""
    (?P<minus>(?<![\w)])[-−–][$€£¥]?)?
    (?: (?P<clock>[0-9]+(?::[0-5][0-9]){{1,2}})
      | (?P<grouped>[1-9][0-9]{{0,2}}(?:(?:[.,'’]\ ?|\ )[0-9]{{3}})+)
      | (?P<plain>[0-9]+|(?<![\w.])(?=\.[0-9]))
    )(?![0-9])
    (?:[.,](?P<fraction>[0-9]+))?
    (?:\ ?(?P<unit>[{"".join(_UNITS)}])(?![A-Za-z]))?
    """,
    re.VERBOSE,
)
_ZEROS = re.compile(r"(?<![^\W\d])[0-9Oo]+(?![^\W\d])")
"""In a word of nothing but digits and Os, an O is a zero."""
_DIGIT_OR_LETTER = re.compile(r"(?<![^\W\d])[Il|SZ]+[0-9]|[0-9][Il|SZ]+(?![^\W\d])")


def read_number(
    image: ImageSource, region: Box | None = None, nth: int | None = None, *, ocr_model: ModelPath = None
) -> float:
    """The one number that the region shows, or the `nth` of several in reading order."""
    lines = read_text(image, region, ocr_model=ocr_model)
    numbers = [(number, line) for line in lines for number in numbers_in(line.text)]
    read = f"OCR read {' | '.join(line.text for line in lines)[:200]!r}." if lines else "OCR read nothing."
    if nth is None and len(numbers) > 1:
        raise PlayproofError(f"The region shows {len(numbers)} numbers. {read} Narrow it, or add `nth`.")
    if not 0 <= (nth or 0) < len(numbers):
        what = f"no number with `nth` {nth}" if numbers else "no number"
        raise PlayproofError(f"The region shows {what}. {read} Check the region against a frame.")
    number, line = numbers[nth or 0]
    if _is_in_doubt(line):
        raise PlayproofError(f"OCR is not sure of {line.text[:80]!r}. Leave icons out of the region.")
    return number


def numbers_in(text: str) -> list[float]:
    text = _ZEROS.sub(lambda word: re.sub("[Oo]", "0", word[0]), unicodedata.normalize("NFKC", text))
    return [_value(found) for found in _NUMBER.finditer(text)]


def _value(found: re.Match[str]) -> float:
    if found["clock"]:
        whole = sum(int(part) * 60**at for at, part in enumerate(reversed(found["clock"].split(":"))))
    elif (
        found["unit"] and not found["fraction"] and re.fullmatch(r"[0-9]+\.[0-9]{3}", found["grouped"] or "")
    ):
        return _value_of(found, Decimal(found["grouped"]))  # Nobody writes thousands of thousands so: 1.250K.
    else:
        whole = int(re.sub("[^0-9]", "", found["grouped"] or found["plain"] or "0"))
    return _value_of(found, Decimal(f"{whole}.{found['fraction'] or 0}"))


def _value_of(found: re.Match[str], amount: Decimal) -> float:
    amount *= _UNITS.get(found["unit"], 1) * (-1 if found["minus"] else 1)
    return int(amount) if amount == int(amount) else float(amount)


def _is_in_doubt(line: Line) -> bool:
    return line.certainty < _SURE or bool(_DIGIT_OR_LETTER.search(line.text))
