"""What the words on a screen suggest. The lists are English; nothing here ever makes a step pass."""

import math
import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from itertools import product

from playproof.graphs.model.labels import match, squeezed


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.IGNORECASE)


QUIT = _any_of("quit|exit|desktop|close game|leave game|shut ?down")
BACK = _any_of("back|close|cancel|return|resume|done|menu|home|leave|exit|dismiss|no")
SOUND = _any_of("sounds?|audio|sfx|music|sample|voice|listen|preview|test|horn|bell|vibrat\\w+|copy")
BACKDROP = _any_of("blocker|backdrop|background|overlay|scrim|dim|dimmer|shade|panel|window")
TITLE = _any_of("title|heading|header|headline")
ROW = _any_of("clone|row|item|entry|slot|card|cell|list|content|grid|viewport")
COUNTER = _any_of(
    "day|week|year|turn|wave|round|score|page|time|gold|coins?|gems?|money|lives|hp|xp"
    "|points|count|clicks|fps|tick"
)
DISPLAY = _any_of("resolution|full ?screen|magnif\\w*|aspect ratio|(?:interface|ui|font) (?:size|scale)")

_LANGUAGE = _any_of("english|german|deutsch|french|fran[cç]ais|spanish|espa[nñ]ol|italiano?|esperanto")
_FILES = _any_of("parent (?:directory|folder)|(?:open|show) (?:\\w+ )?(?:directory|folder)")
_AGREE = _any_of("yes|ok|okay|confirm|accept|continue|buy|purchase|pay|get|unlock|delete|proceed")
_PRICE = re.compile(
    r"[$€£¥₽₩₹] ?\d|\d ?(?:[$€£¥₽₩₹円]|(?:usd|eur|gbp|jpy)\b)|\b(?:usd|eur|gbp|jpy) ?\d", re.I
)
_PURCHASE = _any_of(
    "restore purchases?|in.app|iap|subscribe|subscription|remove ads|no ads|real money|checkout|donate"
    r"|premium|full (?:game|version)|(?:season|battle) pass|dlc|buy (?:\d+ )?(?:gems|diamonds|crystals)"
)
_ACCOUNT = re.compile(
    r"\b(?:delet|remov|eras|clos|deactivat|unlink|wip)\w* (?:\w+ )?account|account delet", re.I
)
_LINK = _any_of(
    r"https?|www|\w+\.(?:com|net|org|io|gg)|web ?site|homepage|discord|twitter|facebook|instagram"
    "|youtube|twitch|reddit|tiktok|patreon|kickstarter|steam|wishlist|wiki|forums?|privacy policy"
    "|terms of \\w+|eula|online|rate (?:us|this|the|app|game)|more games|follow us|contact us"
    "|feedback|report (?:a )?bug|newsletter|app store|google play|share|internet|(?:start|host) server"
)

_KEY = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[._][A-Za-z0-9]+)+")
_KEY_WORD = _any_of(
    "ui|gui|menu|btn|button|label|lbl|title|text|txt|str|string|loc|locale|key|desc|description|msg|message|name"
    "|tooltip|hint|header|dialog|hud|options?|settings?|screen|shop|quest|item|error|welcome|body|credits|help"
)
_FILE_OR_SITE = re.compile(
    r"^www\.|\.(?:com|net|org|io|gg|dev|app|co|uk|de|jp|sav|save|dat|txt|json|xml|ini|cfg|log|png|jpe?g|ogg|wav"
    r"|mp\d|exe|dll|zip|map|lua|cs)$",
    re.IGNORECASE,
)
_NO_TRANSLATION = re.compile(r"no translation found|missing (?:translation|locali[sz]ation)", re.IGNORECASE)
_KEY_HINT = re.compile(r"(?:\b(?i:press|hit|hold) \[?|\[)([A-Z0-9]|F\d\d?|(?i:tab|backspace))\b")
_NUMBERED = re.compile(r"[^\W\d]+(?: [^\W\d]+)?[ _#-]*\d+(?:[-_]\d+)?")
_MONEY = _any_of("gold|coins?|gems?|money|cash|credits?|funds")
_OUT_OF = re.compile(r"\d ?(?:/|of) ?(\d[\d,]*)")
_STATE = re.compile(r":.*|\b(?:on|off)\W*$", re.IGNORECASE | re.DOTALL)


def spaced(name: str) -> str:
    """`DeleteAccount_button2` as separate words."""
    return re.sub(r"(?<=[a-z])(?=[A-Z\d])|_", " ", name)


def steady_part(text: str) -> str:
    """What stays of a text when its numbers change. "Level 2" is a name, though, and "Score 2" is not."""
    is_name = _NUMBERED.fullmatch(text.strip()) and not COUNTER.search(spaced(text))
    return squeezed(text) if is_name else re.sub(r"[\d.,]*\d", "", squeezed(text))


def caption_of(text: str) -> str:
    """The same for "Music: On" and "Music: Off"."""
    return steady_part(_STATE.sub("", text).strip() or text)


def why_left_alone(caption: str, name: str, beside: Iterable[str], screen: Iterable[str]) -> str | None:
    """`beside` are the texts in the control's row, and `screen` all the labels."""
    own = [caption, spaced(name)]
    # "Yes" is as harmful as the question that it answers.
    asked = list(screen) if _AGREE.search(caption) else []
    if any(map(_PURCHASE.search, own)) or any(map(_PRICE.search, [caption, *beside, *asked])):
        return "it looks like a real purchase"
    if any(map(_ACCOUNT.search, [*own, *(text for text in asked if "?" in text)])):
        return "it looks like the deletion of an account"
    if any(map(_FILES.search, own)):
        return "it may lead to your own files"
    return "it looks like a link out of the game" if any(map(_LINK.search, own)) else None


def likeliest_way_back(lines: Iterable[str]) -> str | None:
    """OCR may have misspelt it."""
    pairs = product(lines, ("back", "cancel", "close", "no"))
    scores = ((SequenceMatcher(None, line.lower(), word).ratio(), line) for line, word in pairs)
    score, line = max(scores, default=(0, ""))
    return line if score > 0.65 else None


def lists_languages(texts: Iterable[str]) -> bool:
    return len({name.lower() for text in texts for name in _LANGUAGE.findall(text)}) > 2


def is_named(patterns: Iterable[str], names: Iterable[str]) -> bool:
    """Whether a pattern is some words of a name, or matches all of it with `*` and `?`."""
    return any(
        match(pattern, name) or fnmatchcase(name.casefold(), pattern.casefold())
        for name in names
        for pattern in patterns
    )


def is_raw_key(text: str, place: str = "") -> bool:
    """As `menu.start` or `SHOP_TITLE`. A player's name, a file, a site or a version is none.

    Keys often start with the name of their screen, which `place` may hold.
    """
    key = text.strip("#$@%[]{}<>!? ")
    if not _KEY.fullmatch(key) or _FILE_OR_SITE.search(key):
        return bool(_NO_TRANSLATION.search(text))
    words = [part for part in re.split("[._]", key) if part.isalpha() and len(part) > 1]
    is_one_case = key.isupper() or key.islower()
    if len(words) < 2 or not (is_one_case or "." in key):
        return False
    is_wrapped = key != text.strip("@!? ")
    is_long = is_one_case and len(words) > 2 and "xx" not in key.lower()
    return is_wrapped or is_long or bool(_KEY_WORD.search(" ".join(words)) or match(words[0], spaced(place)))


def hinted_keys(texts: Iterable[str]) -> list[str]:
    """The keys that texts such as "Press R to retry" name."""
    return [key for text in texts for key in _KEY_HINT.findall(text)]


def count_changes(before: Iterable[str], after: Iterable[str]) -> dict[str, int]:
    """By how much the first number of each text has risen, where it was there before."""
    counts = {steady_part(text): _first_number(text) for text in before}
    return {
        text: _first_number(text) - counts[shape] for text in after if (shape := steady_part(text)) in counts
    }


def presses_left(before: Iterable[str], after: Iterable[str]) -> float:
    """Until a count runs out at the pace of the last press: "HP 30" falls to 0, and "2/5" rises to 5."""
    presses = math.inf
    for text, step in count_changes(before, after).items():
        count, goal = _first_number(text), _OUT_OF.search(text)
        if step < 0 < count and not _MONEY.search(text):
            presses = min(presses, count / -step)
        elif step > 0 and goal and (missing := _first_number(goal[1]) - count) > 0:
            presses = min(presses, missing / step)
    return presses


def _first_number(text: str) -> int:
    return int(found[0].replace(",", "")) if (found := re.search(r"\d[\d,]{0,20}", text)) else 0
