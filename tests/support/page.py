"""Actions and assertions on the editor's page."""

from playwright.sync_api import expect


def expect_grid(page, rows):
    texts = ["" if cell in "-#" else cell for cell in rows.replace(" ", "")]
    expect(page.get_by_role("gridcell")).to_have_text(texts)


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def block_edit_requests(page):
    """Block all later edit requests from `page`, including the one sent on close."""
    page.evaluate("""() => {
        const [fetch, never] = [window.fetch, new Promise(() => {})];
        window.fetch = (url, ...rest) => (url == "api/edits" ? never : fetch(url, ...rest));
    }""")


def wait_until_delivered(page):
    page.wait_for_function("() => localStorage.length == 0")


def save_as(page, name):
    click_button(page, "Save as")
    page.locator("#prompt-input").fill(name)
    press_keys(page, "Enter")


def open_file(page, name):
    page.locator("#new").click()
    page.get_by_label("File", exact=True).check()
    page.locator("#start-file input").fill(name)
    click_button(page, "Open")
    expect(page.locator("h1")).to_have_text(name)


def create_empty_grid(page, side):
    page.get_by_label("Empty grid").check()
    page.locator("#start-empty").get_by_label("Rows").fill(str(side))
    page.locator("#start-empty").get_by_label("Columns").fill(str(side))
    click_button(page, "Create")
    expect(page.locator("#grid-input")).to_be_focused()
