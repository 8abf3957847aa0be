"""Solve written .html files in Chromium."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect
from support.browser import CHROMIUM

import cpfill
from cpfill import Board, Crossword, Grid
from cpfill.formats.crossword import Clue
from cpfill.formats.markup import HtmlText

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")
expect.set_options(timeout=30_000)

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
SOLVED = "Well done! The puzzle is solved."


@pytest.fixture
def open_puzzle(browser, tmp_path):
    """Return a function that writes and opens a page. Errors and other requests fail the test."""
    context, errors, path = browser.new_context(**PHONE), [], tmp_path / "puzzle.html"

    def write_and_open(*arguments, **options):
        cpfill.write(path, *arguments, force=True, **options)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or errors.append(request))
        page.goto(path.as_uri())
        return page

    yield write_and_open
    context.close()
    assert errors == []


def tap_button(page, name):
    page.get_by_role("button", name=name).tap()


def test_solve_a_crisscross_with_check_reveal_and_reload(open_puzzle):
    clues = {"ORBIT": "A path", "COMET": "It has a tail", "MARS": "The red planet"}
    puzzle = cpfill.Place.empty(list(clues), 9)
    page = open_puzzle(puzzle, cpfill.solve(puzzle).board, clues=clues)
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    tap_button(page, "A path")
    expect(page.locator("#current-clue")).to_contain_text("A path")
    page.keyboard.type("orbix")
    tap_button(page, "Check")
    expect(page.get_by_role("status")).to_have_text("Mistakes: 1")
    expect(page.locator(".cell.incorrect")).to_have_text(["X"])
    page.keyboard.press("Backspace")
    page.keyboard.type("t")
    tap_button(page, "It has a tail")
    tap_button(page, "Reveal")
    expect(page.locator(".cell.in-slot")).to_have_text(list("COMET"))

    page.reload()
    tap_button(page, "The red planet")
    expect(page.get_by_role("status")).to_be_empty()
    page.keyboard.type("mars")
    expect(page.get_by_role("status")).to_have_text(SOLVED)
    page.on("dialog", lambda dialog: dialog.accept())
    tap_button(page, "Start again")
    assert page.locator("#grid").text_content() == ""


def test_solve_a_blackout_by_touch_and_keyboard(open_puzzle):
    blackout = Crossword(Grid.of("CATS OXOE WXEA"), (3, 3))
    page = open_puzzle(blackout, Board(Grid.of("CAT# O### W###").cells, 4))
    cells = page.get_by_role("gridcell")
    expect(cells).to_have_text(list("CATSOXOEWXEA"))
    expect(page.locator(".ticks")).to_have_text("")
    cells.nth(0).tap()
    tap_button(page, "Check")
    expect(page.locator(".cell.incorrect")).to_have_text(["C"])
    for cell in (0, 3, 5, 6, 7, 9, 10):
        cells.nth(cell).tap()
    expect(page.locator("li.complete")).to_have_text("2 words of 3 letters✓✓")
    expect(page.get_by_role("status")).to_be_empty()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Space")
    expect(page.get_by_role("status")).to_have_text(SOLVED)
    expect(cells.nth(11)).to_have_accessible_name("A, row 3, column 4, blacked out")


@pytest.mark.parametrize("blocks", [(1, 4, 7), (3, 4, 6, 7), (4, 5, 7, 8)])
def test_a_blackout_accepts_each_solution(open_puzzle, blocks):
    blackout = cpfill.Blackout("CAT OXO WXE", [3, 3], ["cat", "cow", "toe"])
    page = open_puzzle(blackout, cpfill.solve(blackout).board)
    for cell in blocks:
        tap_button(page, "Check")
        expect(page.get_by_role("status")).to_contain_text("No mistakes")
        page.get_by_role("gridcell").nth(cell).tap()
    expect(page.get_by_role("status")).to_have_text(SOLVED)


def test_reveal_completes_one_solution_of_a_blackout(open_puzzle):
    blackout = cpfill.Blackout("CAT OXO WXE", [3, 3], ["cat", "cow", "toe"])
    page = open_puzzle(blackout, cpfill.solve(blackout).board)
    page.get_by_role("gridcell").nth(3).tap()
    for _ in range(3):
        tap_button(page, "Reveal")
    expect(page.locator(".cell.blacked-out")).to_have_text(list("OXWX"))
    expect(page.get_by_role("status")).to_have_text(SOLVED)


def test_bars_circles_rebuses_and_starter_letters(open_puzzle):
    grid = replace(Grid.of("A[ONE] CD"), bars=frozenset({(2, 3)}))
    clue = Clue("1", "across", "First", (0, 1))
    page = open_puzzle(
        Crossword(grid, clues=(clue,), circles=frozenset({3}), given_cells=frozenset({0}))
    )
    cells = page.get_by_role("gridcell")
    expect(cells.nth(2)).to_have_accessible_name("empty, row 2, column 1, bar on the right")
    expect(cells.nth(3)).to_have_accessible_name("empty, row 2, column 2, circled")
    tap_button(page, "First")
    page.keyboard.type("x")
    page.on("dialog", lambda dialog: dialog.accept("one"))
    tap_button(page, "Rebus")
    for cell, letter in ((2, "c"), (3, "d")):
        cells.nth(cell).tap()
        page.keyboard.type(letter)
    expect(cells).to_have_text(["A", "ONE", "C", "D"])
    expect(page.get_by_role("status")).to_have_text(SOLVED)


def test_hebrew_runs_from_right_to_left(open_puzzle):
    page = open_puzzle(Grid.of("שלום"))
    first, second = page.get_by_role("gridcell").all()[:2]
    assert first.bounding_box()["x"] > second.bounding_box()["x"]
    first.tap()
    page.keyboard.insert_text("ש")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".cell.cursor")).to_have_id("cell-2")
    page.keyboard.press("ArrowRight")
    page.keyboard.insert_text("לומ")  # without the final form of the last letter
    expect(page.get_by_role("status")).to_have_text(SOLVED)


def test_titles_and_clues_stay_text(open_puzzle):
    text = '</title></script><b id="x">$data &amp; "q"'
    clues = (
        Clue("1", "across", text, (0, 1)),
        Clue("1", "down", HtmlText.from_html("<i>Jaws</i> &lt;u&gt;"), (0, 2)),
    )
    page = open_puzzle(Crossword(Grid.of("AB C#"), title=text, notes=text, clues=clues))
    assert page.title() == text
    expect(page.locator("#heading > *")).to_have_text([text, text])
    expect(page.locator("#lists bdi")).to_have_text([text, "Jaws <u>"])
    expect(page.locator("#lists i")).to_have_text("Jaws")
    expect(page.locator("#x")).to_have_count(0)
