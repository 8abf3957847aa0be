"""Worksheets: printed text, uniqueness of the solution, versions, and partial layouts."""

import errno
import io
import random
from itertools import combinations, permutations
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.commands import run_command

import cpfill
from cpfill import Grid, Place, Solver
from cpfill.construct.place.worksheets import find_starter_cells

WORD_LIST_CSV = (
    "red blood cell,Carries oxygen\nX-ray,Shows bones\nbank,By a river\nbank,Keeps money\nbarn,\n"
)


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("list.csv").write_text(WORD_LIST_CSV)


def read_svg_texts(path):
    """Return each text in an SVG file, with its font size."""
    nodes = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return [(node.text, float(node.get("font-size"))) for node in nodes]


def test_a_sheet_has_a_name_line_a_bank_and_the_lengths_of_phrases():
    options = "--word-bank --paper letter --language es -o out.svg"
    assert run_command("place", "-w", "list.csv", *options.split()).status == 0
    texts = {text for text, _ in read_svg_texts("out.svg")}
    assert {"Nombre:", "Fecha:", "Horizontales", "Verticales", "Banco de palabras"} <= texts
    assert {"Carries oxygen (3,5,4)", "Shows bones (1-3)", "By a river", "Keeps money"} <= texts
    assert "BANK · BANK · BARN · RED BLOOD CELL · X-RAY" in texts
    assert ElementTree.parse("out.svg").getroot().get("viewBox") == "0 0 612 792"


def test_the_api_prints_the_same_sheet_and_banks_only_words_without_clues():
    assert run_command("place", "-w", "list.csv", "-o", "command.svg").status == 0
    puzzle = Place.empty("list.csv")
    cpfill.write("api.svg", puzzle, cpfill.solve(puzzle).board)
    assert read_svg_texts("api.svg") == read_svg_texts("command.svg")
    assert "BARN" in dict(read_svg_texts("api.svg"))


@pytest.mark.parametrize("side", [4, 15, 30, 45])
def test_font_size_has_a_lower_bound(side):
    grid = Grid.empty(side, side)
    clues = [cpfill.Clue("1", grid.get_direction(s), "clue " * 12, s) for s in grid.slots]
    cpfill.write("out.svg", cpfill.Crossword(grid, clues=tuple(clues)))
    texts = read_svg_texts("out.svg")
    assert min(size for text, size in texts if "clue" in text) >= 10
    assert min(size for _, size in texts) >= 6
    assert {str(number) for number in grid.numbers.values()} <= {text for text, _ in texts}


def iter_solution_differences(answer):
    """Yield, for each other assignment of the words to the slots, the cells that differ."""
    for words in set(permutations(map(answer.get_text, answer.slots))):
        pairs = list(zip(answer.slots, words, strict=True))
        if all(len(slot) == len(word) for slot, word in pairs):
            letters = {each for slot, word in pairs for each in zip(slot, word, strict=True)}
            changed = {cell for cell, letter in letters if letter != answer.cells[cell]}
            if changed and len(dict(letters)) == len(letters):
                yield changed


@pytest.mark.parametrize("seed", range(25))
def test_starter_letters_are_sufficient_and_minimal(seed):
    rng = random.Random(seed)
    pattern = Grid.of(
        rng.choice(["----- -#-#- -----", "--#-- ##### --#-- ##### --###", "--- --- ---"])
    )
    answer = pattern.with_cells(c if c == "#" else rng.choice("AAB") for c in pattern.cells)
    starters, others = (
        find_starter_cells(answer, answer.slots, ()),
        list(iter_solution_differences(answer)),
    )
    assert all(starters & other for other in others)
    fewer = combinations(range(len(answer.cells)), len(starters) - 1) if starters else ()
    assert not any(all(other.intersection(cells) for other in others) for cells in fewer)


def test_a_sheet_without_clues_shows_its_starter_letter():
    Path("grid.txt").write_text("---\n-##\n-##\n")
    assert run_command("place", "grid.txt", "cat", "cow", "-o", "out.svg").status == 0
    assert len([text for text, _ in read_svg_texts("out.svg") if len(text) == 1]) == 1


def test_versions_are_different_layouts_in_one_file():
    result = run_command(
        "place",
        "-w",
        "list.csv",
        "--size",
        "auto",
        "cell",
        "nerve",
        "--versions",
        3,
        "-o",
        "out.pdf",
    )
    assert (result.status, result.out.count("Board:")) == (0, 3)
    assert Path("out.pdf").read_bytes().count(b"/Type /Page\n") == 6
    assert run_command("place", "-w", "list.csv", "--versions", 2, "-o", "out.svg").status == 2


def test_clues_on_a_second_page_repeat_the_title():
    Path("long.csv").write_text(
        "".join(f"{w},{'Goes on and on. ' * 90}\n" for w in ("cat", "tar", "rat", "art"))
    )
    assert run_command("place", "-w", "long.csv", "--title", "Long", "-o", "out.svg").status == 0
    assert [text for text, _ in read_svg_texts("out.svg")].count("Long") == 2


@pytest.mark.parametrize("engine", ["auto", "sat"])
def test_a_shifted_or_mirrored_layout_is_no_new_version(engine):
    assert len(Solver(engine=engine).versions(Place.empty(["toot", "tea"], 6), 5).boards) == 2


@pytest.mark.parametrize("seed", range(12))
def test_partial_word_count_equals_the_backtracker_maximum(seed):
    rng = random.Random(seed)
    words = sorted({"".join(rng.choices("ABCDEF", k=rng.randint(2, 4))) for _ in range(5)})
    grid, rule = Grid.empty(3, rng.randint(2, 3)), rng.choice(["crisscross", "free"])
    choices = (each for size in range(len(words), 0, -1) for each in combinations(words, size))
    largest_subset = next(
        c for c in choices if cpfill.solve(Place(grid, c, rule), engine="backtrack").board
    )
    found = Solver().place_most(Place(grid, words, rule))
    assert len(found.puzzle.words) == len(largest_subset)
    assert sorted([*found.puzzle.words, *found.left_out]) == words
    assert cpfill.verify(found.puzzle, found.board) == []


def test_partial_names_the_words_left_out():
    result = run_command(
        "place", "--size", "auto", "cat", "cart", "mum", "--partial", "-o", "out.svg"
    )
    assert (result.status, "left out 1 word: MUM" in result.err) == (0, True)
    assert "MUM" not in dict(read_svg_texts("out.svg"))


def test_a_pipe_that_windows_has_closed_ends_a_listing_quietly(monkeypatch):
    class ClosedPipe(io.BytesIO):
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(
        "support.commands.io",
        type("io", (), {**vars(io), "BytesIO": iter([ClosedPipe(), io.BytesIO()]).__next__}),
    )
    result = run_command("place", "--size", "4x4", "--rule", "free", "cat", "--mode", "all")
    assert (result.status, result.err) == (0, "")


def test_help_lists_worksheet_options_before_solver_options():
    first_part, solver_part = run_command("place", "--help").out.split("Solver options:")
    assert all(f"  {flag}" in first_part for flag in ("-w", "-o", "--word-bank", "--title"))
    assert "--engine" in solver_part and "--engine" not in first_part
