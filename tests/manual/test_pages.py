"""The manual's links lead somewhere, and no example escapes the tests beside this file."""

import re
from urllib.parse import unquote

import pytest

from manual.pages import PAGES, examples, name_of, prose

TESTED = {"python", "yaml", "sh", "csharp", "json", "toml", "lua"}
OUTPUT = {"", "text"}
LOOKS_LIKE_CODE = r"(?m)^(\$ )?(playproof|pip|python|pytest|import|from|using) |^(steps|goal|click):|^\{"


def test_every_example_names_a_language_that_is_tested():
    assert [
        str(each)
        for each in examples()
        if each.language not in TESTED
        and (each.language not in OUTPUT or re.search(LOOKS_LIKE_CODE, each.text))
    ] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_files_and_headings(page):
    assert "```" not in prose(page), "A fence is not closed."
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / unquote(name) if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
