"""The system's Chromium, driven by playwright. Import the fixture `tab` into a test module to use it."""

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


@pytest.fixture
def tab():
    """In a browser of its own: playwright holds the thread's event loop, which other tests need back."""
    if not (program := find_program("chromium")):
        pytest.skip("not installed: chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield Tab(browser.new_page(viewport={"width": 1200, "height": 900}))
