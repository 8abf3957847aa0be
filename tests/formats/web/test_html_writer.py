"""The content of written .html files."""

import base64
import json
import re

import pytest

import cpfill
from cpfill import Crossword, Grid, InputError
from cpfill.formats.crossword import Clue


def read_page_data(page):
    return json.loads(base64.b64decode(re.search(rb'data-puzzle="([^"]*)"', page)[1]))


def test_a_21x21_is_under_150_kb_and_hides_its_answers():
    grid = Grid.of(" ".join(["ZEBRA#QUOKKA#ELK#GECK"] * 21))
    clues = [
        Clue(str(grid.numbers[slot[0]]), grid.get_direction(slot), "A long clue, " * 8, slot)
        for slot in grid.slots
    ]
    page = cpfill.to_bytes(Crossword(grid, clues=tuple(clues)), ".html")
    assert len(page) < 150_000
    assert b"QUOKKA" not in page
    assert read_page_data(page)["answer"][:6] == [*"ZEBRA", None]


def test_a_puzzle_without_clues_becomes_a_fill_in():
    data = read_page_data(cpfill.to_bytes(Crossword(Grid.of("CAT O## W##")), ".html"))
    assert [item["runs"][0][0] for item in data["sections"][0]["items"]] == ["CAT", "COW"]
    assert len(data["givens"]) == 1


@pytest.mark.parametrize("crossword", [Crossword(Grid.of("A-")), Crossword(Grid.of("AB"), (2,))])
def test_a_puzzle_without_an_answer_is_rejected(crossword):
    with pytest.raises(InputError, match="needs the answer"):
        cpfill.to_bytes(crossword, ".html")


def test_print_options_are_rejected():
    with pytest.raises(InputError, match=r"`paper` applies only to \.svg and \.pdf"):
        cpfill.to_bytes(Crossword(Grid.of("AB")), ".html", paper="letter")


def test_a_blackout_with_too_many_solutions_is_written_with_a_warning(
    caplog, tmp_path, monkeypatch
):
    monkeypatch.setattr("cpfill.construct.output.alternatives.SEARCH_TIMEOUT", 600)
    words = [letter * 3 for letter in "ABCDEFGHIJKL"]
    blackout = cpfill.Blackout(" ".join(f"{word} ###" for word in words), [3] * 6, words)
    [path] = cpfill.write(tmp_path / "puzzle.html", blackout, cpfill.solve(blackout).board)
    page = path.read_bytes()
    assert len(read_page_data(page)["solutions"]) == 1 + 200  # the given board is first
    assert "may reject a valid solution" in caplog.text
