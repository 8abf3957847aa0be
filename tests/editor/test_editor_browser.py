"""End-to-end tests of the editing workflow in Chromium."""

import re
from pathlib import Path

from playwright.sync_api import expect
from support.editing import WORDS
from support.page import (
    click_button,
    create_empty_grid,
    expect_grid,
    press_keys,
    save_as,
)

import cpfill


def test_design_clue_save_and_download_workflow(open_tab, editors):
    page = open_tab(editors(words=None).address)
    page.get_by_label("Theme words, one on each line").fill("(i)ce (c)old")
    page.locator("#start-theme").get_by_label("Size").fill("7")
    click_button(page, "Design grids")
    page.locator("#designs button").nth(1).click()
    expect(page.locator(".cell.locked")).to_have_text(list("ICECOLD"))
    expect(page.locator(".cell.circle")).to_have_text(list("IC"))
    page.locator("#title").fill("Brr")
    page.locator("#across textarea").first.focus()
    entry_count = page.locator("#clues textarea").count()
    for number in range(entry_count):
        page.keyboard.insert_text(f"Clue “{number}”")
        press_keys(page, "Enter")
    press_keys(page, "Control+s")
    page.locator("#prompt-input").fill("cold.ipuz")
    press_keys(page, "Enter")
    expect(page.locator("#save-state")).to_have_text("Saved")

    saved = cpfill.read_crossword("cold.ipuz")
    assert (saved.title, "ICECOLD" in map(saved.grid.get_text, saved.grid.slots)) == ("Brr", True)
    assert [clue.text for clue in saved.list_printed_clues()] == [
        f"Clue “{n}”" for n in range(entry_count)
    ]
    assert "-" not in saved.grid.cells
    assert [clue.enumeration for clue in saved.clues if clue.enumeration] == ["3,4"]
    for label, signature in (
        (".ipuz", None),
        ("Puzzle PDF", b"%PDF"),
        ("Answer PDF", b"%PDF"),
        ("Submission PDF", b"%PDF"),
    ):
        click_button(page, "Download")
        with page.expect_download() as download:
            click_button(page, label)
        assert (
            download.value.path()
            .read_bytes()
            .startswith(signature or Path("cold.ipuz").read_bytes())
        )


def test_keyboard_commands_undo_and_redo(open_tab, editors):
    client = editors()
    page = open_tab(client.address)
    create_empty_grid(page, 4)
    page.keyboard.type(".cat")
    expect(page.locator(".cell.block")).to_have_count(2)
    page.keyboard.type("!")
    press_keys(page, "Tab", "*", "ArrowRight", "|", "Space", "x", "Backspace", "[")
    page.keyboard.type("heart\n")
    expect(page.locator("#cell-5")).to_have_text("HEART")
    page.keyboard.insert_text("ñ")
    expect(page.locator("#cell-9")).to_have_text("Ñ")
    expect(page.locator("#cell-4")).to_have_attribute(
        "aria-label", re.compile("^empty, row 2, column 1, circled")
    )
    expect(page.locator(".cell.bar-right")).to_have_count(2)
    page.locator("#cell-1").click()
    press_keys(page, "z")
    expect(page.locator("#toast")).to_contain_text("1-Across (CAT) is locked")
    expected = client.get_view()["puzzle"]
    press_keys(page, *["Control+z"] * 11)
    expect(page.locator("#undo")).to_be_disabled()
    assert client.get_cells() == "-" * 16
    press_keys(page, *["Control+Shift+z"] * 11)
    expect(page.locator("#redo")).to_be_disabled()
    assert client.get_view()["puzzle"] == expected


def test_words_shading_conflicts_and_previews(open_tab, editors, mini_path):
    page = open_tab(editors(mini_path).address)
    expect(page.locator("#cell-4")).to_have_class(re.compile("shading-3"))
    click_button(page, "Ban COT")
    click_button(page, "BAT 60 points, proved fillable")
    expect_grid(page, "BAT --- ---")
    click_button(page, "Fill all")
    expect_grid(page, "BAT ORE WED")
    click_button(page, "Reject")
    expect_grid(page, "BAT --- ---")
    click_button(page, "Fill all")
    click_button(page, "Accept")
    page.get_by_text("1 word banned").click()
    click_button(page, "Allow COT")
    page.locator("#cell-0").hover()
    page.mouse.down()
    page.locator("#cell-8").hover()
    page.mouse.up()
    click_button(page, "Fill selection")
    expect(page.locator(".cell.proposed")).not_to_have_count(0)
    click_button(page, "Reject")
    press_keys(page, "Delete", "Escape", "z")
    expect(page.locator("#verdict")).to_contain_text("No fill")
    expect(page.locator("#cell-8")).to_have_class(re.compile("conflict"))
    page.locator("#findings button").first.click()
    expect(page.locator("#cell-8")).to_have_class(re.compile("highlighted"))


def test_user_text_is_not_parsed_as_html(open_tab, editors):
    text = "<img src=x onerror=document.body.remove()> &amp; <b>bat</b>"
    manuscript = cpfill.Manuscript.of("BAT ORE WE[<I>]", WORDS).with_heading("title", text)
    manuscript = manuscript.with_lock("5A", False)  # so that the check reports it as unlisted
    cpfill.write("<u>.ipuz", manuscript.with_clue("1A", text).crossword)
    page = open_tab(editors("<u>.ipuz").address)
    expect(page.locator("#title")).to_have_value(text)
    expect(page.get_by_label("Clue for 1-Across")).to_have_value(re.compile("&lt;img"))
    expect(page.locator("#across .formatted").first).to_have_text(text)
    expect(page.locator("#findings")).to_contain_text("<I>")
    expect(page.locator("h1")).to_have_text("<u>.ipuz")
    expect(page.locator("main img, main i, #findings b, u")).to_have_count(0)


def test_markup_and_enumerations_are_shown_and_editable(open_tab, editors):
    manuscript = cpfill.Manuscript.of("BAT ORE WED", WORDS).with_markup("1A", "<i>Cave</i> CO")
    cpfill.write("mini.ipuz", manuscript.with_enumeration("4A", "1,2").crossword)
    page = open_tab(editors("mini.ipuz").address)
    expect(page.locator(".formatted i")).to_have_text("Cave")
    expect(page.get_by_label("Enumeration of 4-Across")).to_have_value("(1,2)")
    press_keys(page, "Enter", "End")
    page.keyboard.type("<sub>2</sub>\nRock")
    press_keys(page, "Shift+Home", "Control+i")
    page.get_by_label("Enumeration of 5-Across").fill("2-2")
    press_keys(page, "Tab")
    expect(page.locator("#toast")).to_contain_text("a sum of 3")
    page.get_by_label("Enumeration of 5-Across").fill("2-1")
    press_keys(page, "Control+s")
    expect(page.locator("#save-state")).to_have_text("Saved")
    expect(page.locator(".formatted sub")).to_be_visible()
    slots = cpfill.Manuscript.of(cpfill.read_crossword("mini.ipuz"), WORDS).slots
    assert [(slot.markup, slot.enumeration) for slot in slots[:3]] == [
        ("<i>Cave</i> CO<sub>2</sub>", ""),
        ("<i>Rock</i>", "1,2"),
        ("", "2-1"),
    ]


def test_word_filter_bans_shading_and_cell_locks(open_tab, editors, mini_path):
    client = editors(mini_path)
    page = open_tab(client.address)
    words = page.locator("#word-list .word")
    page.keyboard.type("/b*")
    page.get_by_label("Minimum score").fill("65")
    expect(words).to_have_text(["BOW"])
    page.get_by_label("Pattern").fill("")
    expect(words).to_have_text(["COT", "CAB", "BOW"])
    page.get_by_label("Ban COT").dblclick(delay=300)
    expect(words).not_to_contain_text(["COT"])
    page.keyboard.type("%b")
    press_keys(page, "Home", "@", "x")
    expect(page.locator("#toast")).to_contain_text("R1C1 (B) is locked")
    expect(page.locator(".cell.shaded.cell-lock")).to_have_text("B")
    assert client.get_view()["puzzle"]["banned"] == ["COT"]


def test_double_click_on_the_last_word_keeps_the_focus_in_the_grid(open_tab, editors, mini_path):
    page = open_tab(editors(mini_path).address)
    words = page.locator("#word-list .word")
    page.get_by_label("Minimum score").fill("65")
    expect(words).to_have_text(["COT", "CAB", "BOW"])
    page.get_by_label("Ban BOW").click()
    expect(words).to_have_text(["COT", "CAB"])
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.locator("#grid-input")).to_be_focused()


def test_symmetry_menu_is_a_few_keys_from_the_grid(open_tab, editors, mini_path):
    page = open_tab(editors(mini_path).address)
    expect(page.locator("#word-list li")).not_to_have_count(0)
    press_keys(page, "Escape", *["Shift+Tab"] * 3)
    expect(page.locator("#symmetry")).to_be_focused()
    press_keys(page, "Escape", "=")
    expect(page.locator("#symmetry")).to_be_focused()


def test_long_alternatives_are_not_truncated_in_a_narrow_window(open_tab, editors):
    words = {"TRANSMITTED": 50, "TRANSMITTER": 50}
    cpfill.write("long.ipuz", cpfill.Crossword(cpfill.Grid.of("TRANSMITTED"), locked=frozenset()))
    page = open_tab(editors("long.ipuz", words).address)
    page.set_viewport_size({"width": 820, "height": 1100})
    expect(page.locator(".changes").last).to_have_text("1 change")
    for word in page.locator(".word").all():
        assert word.evaluate("e => e.scrollWidth <= e.clientWidth && e.clientHeight < 25")


def test_save_as_proposes_a_writable_name_and_reopens_after_an_error(open_tab, editors):
    Path("old.jpz").write_text(
        """
        <crossword-compiler><rectangular-puzzle><crossword><grid width="2" height="1">
        <cell x="1" y="1" solution="O" number="1"/><cell x="2" y="1" solution="X"/>
        </grid></crossword></rectangular-puzzle></crossword-compiler>""".strip()
    )
    page = open_tab(editors("old.jpz").address)
    click_button(page, "Save")
    expect(page.locator("#prompt-input")).to_have_value("old.ipuz")
    press_keys(page, "Escape")
    save_as(page, "new.docx")
    expect(page.locator("#prompt-error")).to_contain_text("must end in")
    expect(page.locator("#prompt-input")).to_have_value("new.docx")
    page.locator("#prompt-input").fill("Puzzle no. 5")
    press_keys(page, "Enter")
    expect(page.locator("h1")).to_have_text("Puzzle no. 5.ipuz")
