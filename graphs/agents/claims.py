"""Whether a final answer says that the goal was reached."""

import re

ANSWER_FORMAT = (
    "Begin your final answer with DONE if the goal was reached, or with NOT DONE if it was not, then say why."
)

# DONE must open a line or a sentence, because a game may have a button of that name.
# In another case, it must open the answer and stand alone.
_MARKER = re.compile(
    r"(?P<denied>(?i:not|n['’]t)[ *_-]+(?:(?i:yet) )?DONE(?![A-Z])|\A[\W_]*(?i:not[ *_-]+done))"
    r"|(?:^(?:[^\w\n]|_)*|[.:!?] [ \t*_#>`\[-]*)DONE(?![A-Z])"
    r"|\A[\W_]*(?i:done)(?! ?[^\W_])",
    re.MULTILINE,
)
_FAILURE = re.compile(
    r"\b(?:can ?not|could not|(?:can|couldn)['’]t|unable|impossible|failed|unsuccessful|stuck|g[ai]ve up"
    r"|giving up|no way to)\b"
    r"|(?:\bnot|n['’]t) (?:yet |been? )?"
    r"(?:done|able|possible|enough|work|manage|succe|reach|complete|finish)",
    re.IGNORECASE,
)


def claims_success(text: str) -> bool:
    """The first DONE or NOT DONE decides. Without one, any answer is a claim unless it speaks of failure."""
    if marker := _MARKER.search(text):
        return not marker["denied"]
    return bool(text.strip()) and not _FAILURE.search(text)
