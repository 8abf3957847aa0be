"""`design` reports no solution only if the oracle finds none under the user's own conditions."""

import random
from functools import cache
from itertools import permutations, product

import pytest

from cpfill import Fill, Grid, InputError, Status, Style, design
from cpfill.construct.design import search
from cpfill.context import SearchContext
from cpfill.oracle import backtrack
from cpfill.oracle.design import (
    find_start_violations,
    find_theme_violations,
    find_unpaired_words,
    find_word_violations,
)
from cpfill.oracle.style import find_style_violations
from cpfill.puzzle.letters import expand_rebuses, split_into_cells

ROWS = ("ABCDE", "FGHIJ", "KLMNO", "PQRST", "UVWXY")
COLUMNS = tuple(map("".join, zip(*ROWS, strict=True)))
ROW_PATTERNS = ("-----", "#----", "----#", "##---", "---##", "#---#")


@pytest.fixture(autouse=True)
def start_exhaustive_search_at_once(monkeypatch):
    monkeypatch.setattr(search, "STALL_LIMIT", 0)


@cache
def list_patterns(style):
    """Return every valid 5x5 pattern. A row of five cells holds exactly one entry."""
    grids = map(Grid.of, product(ROW_PATTERNS, repeat=5))
    partner = style.symmetry.map_cell
    symmetric = (
        candidate
        for candidate in grids
        if all(
            candidate.cells[index] == candidate.cells[partner(candidate, index)]
            for index in range(25)
        )
    )
    return [grid for grid in symmetric if not list(find_style_violations(grid, style))]


def has_design(theme, words, style, start, ordered, symmetric):
    """Try every pattern, every choice of rows for the theme, and every fill."""
    for pattern in list_patterns(style):
        rows = [slot for slot in pattern.slots if pattern.get_direction(slot) == "across"]
        for slots in permutations(rows, len(theme)):
            if list(map(len, slots)) != [len(split_into_cells(word)) for word in theme]:
                continue
            letters = {index: value for index, value in enumerate(start.cells) if value != "-"}
            for slot, word in zip(slots, theme, strict=True):
                letters |= zip(slot, split_into_cells(word), strict=True)
            grid = pattern.with_cells(
                value if value == "#" else letters.get(index, value)
                for index, value in enumerate(pattern.cells)
            )
            if any(find_start_violations(grid, start)) or (
                ordered and list(slots) != sorted(slots)
            ):
                continue
            for board in backtrack.iter_boards(Fill(grid, words), SearchContext()):
                filled = grid.with_cells(board.cells)
                violations = [
                    *find_theme_violations(filled, style, "across", theme, (), ordered),
                    *find_word_violations(filled, theme, (), words),
                    *(find_unpaired_words(filled, style, theme, ()) if symmetric else ()),
                ]
                if not violations:
                    return True
    return False


def is_solved(theme, words, **options):
    try:
        status = design(theme, words, **options).status
    except InputError as error:
        assert "do not pair up" in str(error)
        return False
    assert status in (Status.SOLVED, Status.IMPOSSIBLE)
    return status == Status.SOLVED


@pytest.mark.parametrize("seed", range(30))
def test_solvability_agrees_with_oracle_in_each_word_order(seed):
    rng = random.Random(seed)
    style = Style.resolve("american", rng.choice(["turn", "turn", "mirror"])).scale_to_size(5, 5)
    pattern = rng.choice(list_patterns(style))
    cells = [value if value == "#" else rng.choice("ABCDEFGH") for value in pattern.cells]
    start = ["-"] * 25
    if rng.random() < 0.4:
        start[12] = cells[12] = rng.choice(["A", "[AB]"])
    answer, start = pattern.with_cells(cells), pattern.with_cells(start)
    rows = [
        answer.get_text(slot) for slot in answer.slots if answer.get_direction(slot) == "across"
    ]
    rows = list(dict.fromkeys(rows))
    theme = rng.sample(rows, rng.randint(2, 4))
    words = [expand_rebuses(answer.get_text(slot)) for slot in answer.slots if rng.random() < 0.95]
    options = {"ordered": rng.random() < 0.25, "symmetric": rng.random() < 0.35}
    for order in (theme, theme[::-1]):
        expected = has_design(order, words, style, start, **options)
        plain = list(map(expand_rebuses, order))
        assert is_solved(plain, words, style=style, start=start, **options) == expected


def test_only_ordered_fixes_the_order(caplog):
    result = design(["teach", "wrap"], size=5)
    assert {"TEACH", "WRAP"} <= {entry.word for entry in result.board.entries}
    assert "reordered" in caplog.text
    result = design(["teach", "wrap"], size=5, ordered=True)
    assert result.status == Status.IMPOSSIBLE and "in order" in result.reason.message


def test_symmetric_words_may_take_other_partners():
    theme = [ROWS[0], ROWS[4], ROWS[1], ROWS[3]]
    assert design(theme, ROWS + COLUMNS, size=5, symmetric=True).board.rows == ROWS


def test_any_theme_word_may_lie_opposite_a_given_entry():
    start = [ROWS[0], *["-----"] * 4]
    theme = [ROWS[4], ROWS[1], ROWS[3]]
    assert design(theme, ROWS + COLUMNS, start=start, symmetric=True).board.rows == ROWS


def test_given_entry_may_cross_a_letter_that_the_list_lacks():
    start = [row[0] + "----" for row in ROWS]
    assert design([ROWS[2]], [*ROWS[:2], *ROWS[3:], *COLUMNS[1:]], start=start).board.rows == ROWS


def test_given_letters_may_be_part_of_a_theme_word():
    start = [*["-------"] * 3, "-ZOODLE", *["-------"] * 3]
    assert design(["AZOODLE"], start=start).board.rows[3] == "AZOODLE"


@pytest.mark.parametrize("row", ["--[MAM]--", "KL[MAM]NO"])
@pytest.mark.parametrize("argument", ["theme", "required"])
def test_plain_word_runs_through_a_given_rebus(row, argument):
    words = [*ROWS[:2], *ROWS[3:], *COLUMNS[:2], *COLUMNS[3:], "CHMAMRW"]
    start = ["A----", "F----", row, "-----", "-----"]
    board = design(words=words, start=start, **{argument: ["KLMAMNO"]}).board
    assert board.rows[2] == "KL[MAM]NO"


def test_required_word_runs_through_the_rebus_of_a_theme_word():
    words = [*ROWS[:2], *ROWS[3:], *COLUMNS[:2], *COLUMNS[3:]]
    board = design(["KL[MAM]NO"], words, size=5, required=["CHMAMRW", "KLMAMNO"]).board
    assert board.rows[2] == "KL[MAM]NO"
