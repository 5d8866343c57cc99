"""The system's Chromium, driven by playwright. A test asks for the fixture `tab`."""

from dataclasses import dataclass, field

import pytest

from support.programs import find_program


@dataclass
class Tab:
    page: object
    """Playwright's."""
    requests: list = field(default_factory=list)
    """The address of everything that it asked for, the page itself included."""
    errors: list = field(default_factory=list)
    """Uncaught exceptions and the console's errors, which include all that a CSP refused."""

    def __post_init__(self):
        self.page.set_default_timeout(120_000)  # A busy machine must not fail a test.
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))


@pytest.fixture(scope="module")
def browser():
    """For no longer than a module: playwright holds the thread's event loop, which async tests need back."""
    if not (program := find_program("chromium")):
        pytest.skip("not installed: chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@pytest.fixture
def tab(browser):
    with browser.new_context(viewport={"width": 1200, "height": 900}) as context:
        yield Tab(context.new_page())
