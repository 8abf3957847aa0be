"""The editor's controls for the personal list and the standard list, in Chromium."""

from pathlib import Path

from playwright.sync_api import expect

import cpfill
from cpfill.formats.wordlists import install
from cpfill.formats.wordlists.personal import get_personal_path


def rate_entry(page, button, score=""):
    page.get_by_role("button", name="Rate this entry").click()
    page.locator("#prompt-input").fill(score)
    page.get_by_role("button", name=button).click()


def test_entry_is_added_rescored_and_banned(editors, open_tab):
    Path("grid.txt").write_text("QXZ\n...\n...\n")
    client = editors("grid.txt")
    client.send_edit("lock", slot=[0, 1, 2], on=False)  # an unlisted entry starts locked
    page = open_tab(client.address)
    current_score = page.locator("#word-list .current .score")
    expect(current_score).to_have_text("–")
    expect(page.get_by_role("button", name="Install the standard list")).to_have_count(0)
    rate_entry(page, "Save score", "high")
    expect(page.locator("#prompt-error")).to_contain_text("whole number")
    page.locator("#prompt-input").fill("70")
    page.keyboard.press("Enter")
    expect(current_score).to_have_text("70")
    rate_entry(page, "Save score", "35")
    expect(current_score).to_have_text("35")
    assert get_personal_path().read_text() == "QXZ;35\n"

    rate_entry(page, "Ban in this puzzle")
    expect(page.locator("#banned")).to_contain_text("QXZ")
    page.locator("#undo").click()
    expect(current_score).to_have_text("35")
    rate_entry(page, "Ban for good")
    expect(page.locator("#cell-1")).not_to_contain_text("X")
    assert get_personal_path().read_text() == "QXZ;0\n"


def test_standard_list_is_offered_and_installed(editors, open_tab, monkeypatch):
    Path("grid.txt").write_text("QX..\n")
    sources = [install.ListSource(f"{name}.dict", f"{name} (MIT)") for name in ("one", "two")]
    monkeypatch.setattr(install, "DEFAULT_SOURCES", sources)
    page = open_tab(editors("grid.txt", words=None).address)

    def install_list():
        page.get_by_role("button", name="Install the standard list").click()
        expect(page.locator("#prompt-text")).to_contain_text("one (MIT) and two (MIT)")
        page.get_by_role("button", name="Download and install").click()

    install_list()
    expect(page.locator("#toast")).to_contain_text("one.dict")
    for source in sources:
        Path(source.location).write_text("QXAZ;60\n")
    install_list()
    expect(page.locator("#word-list .word")).to_have_text(["QXAZ"])
    expect(page.locator(".install-words:visible")).to_have_count(0)
    assert "QXAZ" in cpfill.standard_words()
