"""End-to-end tests of file formats through the commands."""

from xml.etree import ElementTree

import pytest
from support.commands import run_command

from cpfill.formats.read import read_crossword
from cpfill.puzzle.grid import Grid


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_place_prints_what_it_read(tmp_path):
    (tmp_path / "words.txt").write_text("Week 3\ncat - Purrs\ntea cup - China\n")
    result = run_command("place", "-w", "words.txt")
    summary = "read words.txt\n  title: Week 3\n  columns: word,clue\n  words: CAT, TEA CUP\n"
    assert result.status == 0 and summary in result.err and "words.txt" not in result.out


def test_place_renders_csv_as_svg(tmp_path):
    csv = 'Word;Clue\r\nniño;"Boy; child"\r\naño;Year\r\n'
    (tmp_path / "words.csv").write_bytes(csv.encode("cp1252"))
    assert run_command("place", "-w", "words.csv", "-o", "out.svg").status == 0
    puzzle, answer = (
        [node.text for node in ElementTree.parse(name).iter() if node.tag.endswith("text")]
        for name in ("out.svg", "out-answer.svg")
    )
    assert {"Boy; child", "Year", "Across", "Down"} <= set(puzzle)
    assert "Ñ" in answer and "Ñ" not in puzzle


def test_convert_and_fill_preserve_title(tmp_path):
    (tmp_path / "grid.txt").write_text("! Title: Pets\nCA-\nO#-\n---\n")
    (tmp_path / "words.csv").write_text("cat,Purrs\ncow,Moos\ntoe,Digit\nwoe,Grief\n")
    assert run_command("convert", "grid.txt", "grid.puz").status == 0
    assert run_command("fill", "grid.puz", "-w", "words.csv", "-o", "out.ipuz").status == 0
    filled = read_crossword("out.ipuz")
    assert (filled.grid, filled.title) == (Grid.of("CAT O#O WOE"), "Pets")
    assert [clue.text for clue in filled.clues] == ["Purrs", "Grief", "Moos", "Digit"]

    result = run_command("convert", "out.ipuz", "grid.txt", "--force")
    assert result.status == 2 and "--drop clues" in result.err
    assert (tmp_path / "grid.txt").read_text() == "! Title: Pets\nCA-\nO#-\n---\n"
    assert run_command("convert", "out.ipuz", "grid.txt", "--force", "--drop", "clues").status == 0
    assert (tmp_path / "grid.txt").read_text() == "! Title: Pets\nCAT\nO#O\nWOE\n"
