"""The editor's vocabulary list in Chromium, from pasted text or a file to a download."""

import openpyxl
import pytest
from playwright.sync_api import expect
from support.browser import CHROMIUM
from support.pictures import read_pdf_pages

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")
expect.set_options(timeout=30_000)

PASTED_LIST = """Week 4 vocabulary

1. comet - It has a <b>tail</b>
2. milky way - Our galaxy
3. orbt - A path
4. fuzz - Shares no letter
5. 1+1 - Not a word
6. crater - A hole
"""


@pytest.fixture
def page(browser, editors):
    errors = []
    with browser.new_page() as page:
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(editors().address)
        page.get_by_label("Vocabulary list").check()
        yield page
    assert errors == []


def expect_words(page, words):
    expect(page.locator("#vocabulary-rows td:last-child")).to_have_text(words.split())


def download_file(page, button_name):
    with page.expect_download() as download:
        page.get_by_role("button", name=button_name).click()
    return download.value


def test_pasted_text_becomes_a_pdf_and_a_web_page(page, tmp_path):
    page.get_by_label("Paste a list").fill(PASTED_LIST)
    title = page.get_by_label("Worksheet title")
    expect(title).to_have_value("Week 4 vocabulary")
    page.get_by_role("button", name="Find layouts").click()
    expect(page.locator("#start-error")).to_have_text("Correct or erase the word in line 7.")
    page.get_by_label("Word in line 7").fill("")
    page.get_by_label("Word in line 5").fill("orbit")
    page.get_by_label("Clue in line 8").fill("A dent")
    title.fill("Space")
    expect_words(page, "COMET MILKYWAY ORBIT FUZZ Omitted CRATER")

    page.get_by_role("button", name="Find layouts").click()
    expect(page.locator("#omitted-words")).to_have_text("Did not fit: FUZZ.")
    page.get_by_label("Layout 2").check()
    page.get_by_label("With a word bank").check()
    download = download_file(page, "Download worksheet")
    assert download.suggested_filename == "Space.pdf"
    sheet, answer = read_pdf_pages(download.path())
    for text in ("Space", "Name:", "It has a <b>tail</b>", "A dent", "MILKY WAY", "ORBIT"):
        assert text in sheet
    assert "Space: answer" in answer and "FUZZ" not in sheet

    layout_letters = page.locator("#layouts label").nth(1).locator("text").all_text_contents()
    download_file(page, "Download web page").save_as(tmp_path / "space.html")
    page.goto((tmp_path / "space.html").as_uri())
    for clue_button in page.locator("#lists button").all():
        clue_button.click()
        page.get_by_role("button", name="Reveal").click()
    expect(page.locator(".cell:not(.block)")).to_have_text(layout_letters)


def test_the_header_and_columns_of_a_workbook_can_be_corrected(page, tmp_path):
    workbook = openpyxl.Workbook()
    for row in (("word", "clue"), ("cat", "chat"), ("dog", "chien")):
        workbook.active.append(row)
    workbook.save(tmp_path / "list.xlsx")
    page.get_by_label("Or choose").set_input_files(tmp_path / "list.xlsx")
    expect_words(page, "CAT DOG")
    page.get_by_label("Each line has").select_option("clue,word")
    expect_words(page, "CHAT CHIEN")
    page.get_by_label("The first line is a title or header").uncheck()
    expect_words(page, "CLUE CHAT CHIEN")


def test_an_unusable_list_is_reported(page):
    file = {"name": "list.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1.4"}
    page.get_by_label("Or choose").set_input_files(file)
    expect(page.locator("#start-error")).to_contain_text("This is a PDF file")
    page.get_by_label("Paste a list").fill("cat\n" * 301)
    expect(page.locator("#start-error")).to_contain_text("at most 300 words")
