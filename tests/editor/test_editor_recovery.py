"""End-to-end tests in Chromium: one for each way in which a setter could lose work."""

import shlex

import psutil
import pytest
from playwright.sync_api import expect
from support.browser import start_editor_process
from support.page import (
    block_edit_requests,
    click_button,
    create_empty_grid,
    expect_grid,
    open_file,
    press_keys,
    save_as,
    wait_until_delivered,
)

import cpfill
from cpfill.editor.recovery import ensure_state_directory


def create_untitled_puzzle(client, title):
    client.post("start", source="empty", height=3, width=3)
    client.send_edit("heading", name="title", text=title)


@pytest.mark.parametrize("exit_method", ["reload", "close"])
def test_unacknowledged_edits_render_and_survive_tab_exit(
    open_tab, editors, mini_path, exit_method
):
    client = editors(mini_path)
    page = open_tab(client.address)
    block_edit_requests(page)
    page.keyboard.type("bat\nCave dweller")
    expect_grid(page, "BAT --- ---")
    assert client.get_cells() == "-" * 9
    if exit_method == "reload":
        page.reload()
    else:
        page.close()
        page = open_tab(client.address)
    expect(page.get_by_label("Clue for 1-Across")).to_have_value("Cave dweller")
    assert client.get_cells() == "BAT------"


def test_edits_survive_server_kill(open_tab, mini_path, tmp_path):
    with start_editor_process(tmp_path, mini_path, "-w", "words.dict") as (process, address):
        page = open_tab(address)
        page.keyboard.type("bat\nCave dweller")
        wait_until_delivered(page)
        block_edit_requests(page)
        page.keyboard.type(", often")
        process.kill()
        expect(page.locator("#banners")).to_contain_text("The editor has stopped")
    with start_editor_process(tmp_path, mini_path, "-w", "words.dict") as (process, address):
        page = open_tab(address)
        expect_grid(page, "BAT --- ---")
        expect(page.get_by_label("Clue for 1-Across")).to_have_value("Cave dweller, often")
        expect(page.locator("#banners")).to_contain_text("unsaved changes were restored")
        process.terminate()
        assert process.wait(30) == 0
        assert "there is unsaved work" in process.stderr.read()
    assert not cpfill.read_crossword(mini_path).grid.letters


def test_edits_from_two_tabs_are_merged(open_tab, editors, mini_path):
    address = editors(mini_path).address
    first, second = open_tab(address), open_tab(address)
    first.keyboard.type("bat")
    press_keys(second, "Tab")
    second.keyboard.type("ore\nRock")
    first.locator("#title").fill("Two tabs")
    for page in (first, second):
        expect_grid(page, "BAT ORE ---")
        expect(page.locator("#title")).to_have_value("Two tabs")
        expect(page.get_by_label("Clue for 4-Across")).to_have_value("Rock")
    click_button(first, "Save")
    expect(second.locator("#save-state")).to_have_text("Saved")
    assert cpfill.read_crossword(mini_path).grid == cpfill.Grid.of("BAT ORE ---")


def test_external_file_change_preserves_both_versions(open_tab, editors, mini_path):
    page = open_tab(editors(mini_path).address)
    page.keyboard.type("bat")
    cpfill.write(mini_path, cpfill.Grid.of("COT --- ---"), force=True)
    expect(page.locator("#banners")).to_contain_text("has changed on disk")
    click_button(page, "Save")
    click_button(page, "Save under another name")
    page.locator("#prompt-input").fill("mine")
    press_keys(page, "Enter")
    expect(page.locator("h1")).to_have_text("mine.ipuz")
    rows = [str(cpfill.read_crossword(name).grid)[:3] for name in (mini_path, "mine.ipuz")]
    assert rows == ["COT", "BAT"]

    cpfill.write("mine.ipuz", cpfill.Grid.of("CAB --- ---"), force=True)
    click_button(page, "Load the file")
    expect_grid(page, "CAB --- ---")
    click_button(page, "Undo")
    expect_grid(page, "BAT --- ---")


def test_undoing_a_reload_does_not_overwrite_the_external_edit(open_tab, editors, mini_path):
    page = open_tab(editors(mini_path).address)
    page.keyboard.type("bat")
    cpfill.write(mini_path, cpfill.Grid.of("COT --- ---"), force=True)
    click_button(page, "Load the file")
    expect_grid(page, "COT --- ---")
    click_button(page, "Undo")
    click_button(page, "Save")
    click_button(page, "Replace it")
    expect(page.locator("#save-state")).to_have_text("Saved")
    [backup_path] = ensure_state_directory().glob("replaced-*")
    rows = [str(cpfill.read_crossword(path).grid)[:3] for path in (mini_path, backup_path)]
    assert rows == ["BAT", "COT"]


def test_typing_after_save_as_survives_a_suspended_and_killed_server(
    open_tab, editors, mini_path, tmp_path
):
    with start_editor_process(tmp_path, "-w", "words.dict") as (process, address):
        page = open_tab(address)
        create_empty_grid(page, 3)
        save_as(page, "my puzzle")
        expect(page.locator("#save-state")).to_have_text("Saved")
        psutil.Process(process.pid).suspend()
        try:
            page.get_by_label("Clue for 1-Across").fill("Cave dweller")
            expect(page.locator("#save-state")).to_have_text("Not delivered")
        finally:
            process.kill()
        banner = page.get_by_text("To continue, run:")
        command = shlex.split(banner.inner_text().partition("run: ")[2])
    paths = [str(tmp_path.resolve() / name) for name in ("my puzzle.ipuz", "words.dict")]
    assert command == ["cpfill", "edit", paths[0], "-w", paths[1]]
    page = open_tab(editors(paths[0]).address)
    expect(page.get_by_label("Clue for 1-Across")).to_have_value("Cave dweller")
    expect(page.locator("#save-state")).to_have_text("Not saved")


def test_untitled_puzzles_stay_listed_until_saved_or_discarded(open_tab, editors, mini_path):
    for title in ("First", "Second"):
        create_untitled_puzzle(editors(), title)
    editors.close()
    page = open_tab(editors().address)
    expect(page.locator("#title")).to_have_value("Second")
    open_file(page, "mini.ipuz")
    page.locator("#new").click()
    items = page.locator("#unsaved li")
    expect(items).to_contain_text(["Second", "First"])
    items.first.get_by_text("Discard").click()
    click_button(page, "Discard it")
    expect(items).to_have_count(1)
    click_button(page, "Continue")
    expect(page.locator("#title")).to_have_value("First")
    save_as(page, "first")
    expect(page.locator("#save-state")).to_have_text("Saved")
    assert editors().get_view()["unsavedPuzzles"] == []


def test_saved_puzzle_opens_instead_of_abandoned_work(open_tab, editors, mini_path):
    client = editors(mini_path)
    client.send_edit("heading", name="title", text="Abandoned")
    create_untitled_puzzle(client, "New")
    client.post("save", name="mini.ipuz", confirmed=["exists"])
    editors.close()
    page = open_tab(editors(mini_path).address)
    expect(page.locator("#title")).to_have_value("New")
    page.locator("#new").click()
    expect(page.locator("#unsaved li")).to_contain_text(["Abandoned"])


def test_reload_keeps_the_focus_in_the_clue(open_tab, editors, mini_path):
    page = open_tab(editors(mini_path).address)
    page.keyboard.type("bat\n\nRo")
    page.reload()
    clue = page.get_by_label("Clue for 4-Across")
    expect(clue).to_be_focused()
    page.keyboard.type("ck")
    expect(clue).to_have_value("Rock")
    expect_grid(page, "BAT --- ---")


def test_typing_never_reaches_a_puzzle_that_another_tab_opened(open_tab, editors, mini_path):
    cpfill.write("other.ipuz", cpfill.Grid.of("COT ARE BED"))
    client = editors(mini_path)
    page = open_tab(client.address)
    held_routes = []
    page.route("**/api/edits", lambda route: held_routes.append(route), times=1)
    page.keyboard.type("\nCave")
    client.post("start", source="file", name="other.ipuz")
    expect(page.locator("h1")).to_have_text("other.ipuz")
    held_routes[0].continue_()
    page.keyboard.type("dweller")
    expect(page.locator("#save-state")).to_have_text("Saved")
    expect_grid(page, "COT ARE BED")
    open_file(page, "mini.ipuz")
    expect(page.get_by_label("Clue for 1-Across")).to_have_value("Cave")


def test_undo_only_rejects_a_preview_and_names_another_tabs_clue(open_tab, editors, mini_path):
    client = editors(mini_path)
    page = open_tab(client.address)
    page.keyboard.type("bat")
    click_button(page, "Fill all")
    expect_grid(page, "BAT ORE WED")
    press_keys(page, "Control+z")
    expect_grid(page, "BAT --- ---")
    page.keyboard.type("\nCave")
    wait_until_delivered(page)
    client.send_edit("clue", slot=[6, 7, 8], text="Marry")
    press_keys(page, "Control+z")
    expect(page.locator("#toast")).to_contain_text("clue of 5-Across from “Marry”")
    expect(page.get_by_label("Clue for 1-Across")).to_have_value("Cave")


def test_detached_clue_is_listed_and_reported_on_save(open_tab, editors, mini_path):
    page = open_tab(editors(mini_path).address)
    page.keyboard.type("bat\nCave dweller")
    press_keys(page, "Escape", "Home", "c", "Control+s")
    expect(page.locator("#toast")).to_contain_text("Detached clues are not in the file")
    editors.close()
    cpfill.write(mini_path, cpfill.Grid.of("COT --- ---"), force=True)
    page = open_tab(editors(mini_path).address)
    page.get_by_text("1 detached clue").click()
    expect(page.locator("#detached li")).to_contain_text("BAT Cave dweller")
    click_button(page, "Discard the clue of BAT")
    expect(page.locator("#detached")).to_be_hidden()


def test_locks_are_announced_and_survive_edits(open_tab, editors):
    cpfill.write("theme.puz", cpfill.Grid.of("PAPERTRAIL ---------- ----------"))
    client = editors("theme.puz")
    page = open_tab(client.address)
    expect(page.locator("#banners")).to_contain_text("now locked: 1-Across (PAPERTRAIL)")
    press_keys(page, "Tab")
    page.keyboard.type("scissorcut!")
    press_keys(page, "Tab", "x", ".")
    expect(page.locator("#toast")).to_contain_text("1-Across (PAPERTRAIL) is locked")
    press_keys(page, "Control+a", "Delete")
    expect_grid(page, "PAPERTRAIL SCISSORCUT ----------")
