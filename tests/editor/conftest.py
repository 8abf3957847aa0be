import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.editing import WORDS

import cpfill

expect.set_options(timeout=30_000)


@pytest.fixture
def open_tab(browser):
    """Return a function that opens a URL. Script errors and non-local requests fail the test."""
    context, errors = browser.new_context(), []

    def open_page(address):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        local_url = re.compile(r"(blob:)?http://127\.0\.0\.1:")
        page.on(
            "request", lambda request: local_url.match(request.url) or errors.append(request.url)
        )
        page.goto(address)
        expect(page.locator("#grid-input:focus, #start[open]")).to_have_count(1)
        return page

    yield open_page
    context.close()
    assert errors == []


@pytest.fixture
def mini_path(editors):
    """Write an empty 3x3 puzzle and a word list, and return the puzzle's path."""
    cpfill.write("mini.ipuz", cpfill.Grid.empty(3, 3))
    Path("words.dict").write_text("".join(f"{word};{score}\n" for word, score in WORDS.items()))
    return Path("mini.ipuz")
