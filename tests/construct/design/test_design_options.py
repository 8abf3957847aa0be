"""Styles, symmetries, start grids and fill rules, through the public API."""

import json

import pytest
from support.commands import run_command

import cpfill
from cpfill import Grid, InputError, Status, Style, design


def list_words(board, direction=None):
    return [entry.word for entry in board.entries if direction in (None, entry.direction)]


def get_block_mask(board):
    return [[cell == "#" for cell in row] for row in board.rows]


def create_start_grid(side, **rows):
    """Return an empty grid with the given rows, such as r0="CAT#", padded on the right."""
    return Grid.of([rows.get(f"r{index}", "").ljust(side, "-") for index in range(side)])


def test_a_mirror_centres_odd_words_across():
    board = design(["CABBAGE", "SUNFLOWER"], symmetry="mirror", size=9).board
    assert get_block_mask(board) == [row[::-1] for row in get_block_mask(board)]
    assert {"CABBAGE", "SUNFLOWER"} <= set(list_words(board, "across"))


def test_theme_runs_down_if_a_mirror_cannot_centre_it(caplog):
    board = design(["SUNSET", "MEADOW"], symmetry="mirror", size=9).board
    assert {"SUNSET", "MEADOW"} <= set(list_words(board, "down")) and "runs down" in caplog.text
    result = design(["SUNSET"], symmetry="mirror", size=9, symmetric=False, down=True)
    assert "SUNSET" in list_words(result.board, "down")


def test_with_no_symmetry_any_lengths_keep_their_order(caplog):
    board = design(["LANTERN", "MEADOW"], symmetry="none", size=9).board
    assert [entry.word for entry in board.entries if entry.score is None] == ["LANTERN", "MEADOW"]
    assert "pair" not in caplog.text


def test_a_theme_runs_down_from_the_left():
    board = design(["LANTERN", "CABBAGE"], down=True, size=9).board
    first, last = sorted(
        (entry for entry in board.entries if entry.score is None), key=lambda entry: entry.col
    )
    assert (first.word, first.direction, last.word) == ("LANTERN", "down", "CABBAGE")
    assert (last.row, last.col) == (2 - first.row, 8 - first.col)


@pytest.mark.parametrize("symmetry", ["turn", "mirror", "none"])
def test_a_british_grid_is_a_lattice(symmetry):
    board = design(["LIGHTHOUSE", "ZQXJA", "ANCHOR"], style="british", symmetry=symmetry).board
    assert 26 <= len(board.entries) <= 34
    assert {"LIGHTHOUSE", "ZQXJA", "ANCHOR"} <= set(list_words(board))
    cells = [cell for entry in board.entries for cell in entry.get_line(15)]
    for entry in board.entries:
        checked = sum(cells.count(cell) == 2 for cell in entry.get_line(15))
        assert abs(2 * checked - len(entry.word)) <= 1


def test_british_grid_accepts_many_long_words():
    given = "thunderstorm precipitation hailstones lightning whirlwind barometer cloudburst"
    board = design(given, style="british").board
    assert set(given.upper().split()) <= set(list_words(board))


def test_a_barred_grid_keeps_its_bars_in_every_output(tmp_path):
    arguments = ("design", "oxygen", "--style", "barred", "--size", 8)
    printed = run_command(*arguments, "-o", tmp_path / "grid.ipuz").out
    grid = cpfill.read_crossword(tmp_path / "grid.ipuz").grid
    assert grid.bars and "#" not in grid.cells and "OXYGEN" in map(grid.get_text, grid.slots)
    assert cpfill.parse_crossword(printed.split("Board:\n")[1]).grid == grid
    (solution,) = json.loads(run_command(*arguments, "--format", "json").out)["solutions"]
    assert {(8 * a + b, 8 * c + d) for (a, b), (c, d) in solution["bars"]} == grid.bars
    rejected = run_command(*arguments, "-o", tmp_path / "grid.puz")
    assert rejected.status == 2 and "bars" in rejected.err and not rejected.out


def test_style_and_symmetry_names_are_case_insensitive():
    assert Style.resolve("British", "Mirror") == Style.resolve("british", "mirror")


def test_custom_style_is_applied():
    style = Style("loose", "none", 7, (0, 49), 7, False, 2, (0, 1), 7, blocks_touch=False)
    board = design(["CAT"], style=style).board
    assert board.width == 7 and "CAT" in list_words(board)
    assert not any("##" in row for row in board.rows)


def test_a_pinned_revealer_gets_a_theme_word_opposite():
    board = design(["LANTERN"], start=create_start_grid(9, r6="-#ZEBRINA")).board
    assert board.rows[6].endswith("#ZEBRINA") and board.rows[2].startswith("LANTERN#")


def test_given_blocks_stay_and_gain_their_partners():
    board = design(start=create_start_grid(7, r0="---#", r3="S")).board
    assert board.rows[0][3] == board.rows[6][3] == "#" and board.rows[3][0] == "S"


@pytest.mark.parametrize("seed", ["PLANET", "ZOODLE"])
def test_start_word_stays_a_complete_entry_even_if_unlisted(seed):
    assert design(start=create_start_grid(9, r0=seed)).board.rows[0].startswith(f"{seed}#")


def test_entries_crossing_stacked_start_words_are_listed():
    board = design(start=create_start_grid(7, r2="-CREATE", r3="-HONOR-")).board
    assert all(word in cpfill.builtin_words() for word in list_words(board, "down"))


def test_the_command_starts_from_a_file_and_locks_its_words(tmp_path):
    (tmp_path / "seed.txt").write_text(f"! Title: Mine\n{create_start_grid(7, r3='LANTERN')}\n")
    completed = run_command(
        "design", "--start", tmp_path / "seed.txt", "-o", tmp_path / "done.ipuz"
    )
    crossword = cpfill.read_crossword(tmp_path / "done.ipuz")
    assert (completed.status, crossword.title, crossword.locked) == (0, "Mine", {"LANTERN"})


@pytest.mark.parametrize(
    ("rows", "options", "message", "cell"),
    [
        ({"r0": "#", "r6": "------A"}, {}, "row 1, column 1 has no partner at row 7", (0, 0)),
        ({"r3": "AB#"}, {}, "entry at row 4, column 1 has only two letters", (3, 1)),
        ({"r0": "#"}, {"style": "barred"}, "block at row 1, column 1 is not allowed", (0, 0)),
        ({"r3": "#######"}, {}, "has only blocks", (3, 3)),
        ({"r0": "CAT#CAT"}, {}, "CAT twice", (0, 4)),
        ({"r0": "#", "r3": "#"}, {"max_blocks": 2}, "block at row 1, column 1", (0, 0)),
        ({"r2": "--QXZ"}, {}, "across through row 3, column 3", (2, 2)),
    ],
)
def test_infeasible_start_grid_reports_its_cells(rows, options, message, cell):
    result = design(start=create_start_grid(7, **rows), **{"style": "american", **options})
    assert result.status == Status.IMPOSSIBLE
    assert message in result.reason.message and cell in result.reason.cells


def test_fill_rules_are_enforced():
    plain = design(size=7).board
    board = design(size=7, banned=list_words(plain), required=["ZEBRA"], max_shared=3).board
    words = list_words(board)
    assert "ZEBRA" in words and not set(words) & set(list_words(plain))
    parts = [
        part
        for word in words
        for part in {word[index : index + 4] for index in range(len(word) - 3)}
    ]
    assert len(parts) == len(set(parts))


def test_a_reason_names_the_rules_of_the_fill():
    reason = design(size=5, pangram=True, max_shared=3).reason
    assert reason.message.endswith("with `max_shared` 3 and `pangram`")


def test_pangram_uses_every_letter():
    assert len(set(design(style="british", size=13, pangram=True).board.cells) - {"#"}) == 26


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"style": "swedish"}, "`style` must be one of"),
        ({"symmetry": "flip"}, "`symmetry` must be one of"),
        ({"style": "british", "down": True}, "no theme rows"),
        ({"start": create_start_grid(7), "size": 9}, "`size` must match `start`"),
        ({"banned": ["CAT"]}, "both required and banned"),
    ],
)
def test_contradictory_options_are_rejected(options, message):
    with pytest.raises(InputError, match=message):
        design(["CAT"], **options)
