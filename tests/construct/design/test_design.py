"""The pattern encoding, theme pairing, design search and built-in templates."""

import json
import pickle
from collections import Counter
from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import parse_boards, run_command

from cpfill import design
from cpfill.construct.design import search
from cpfill.construct.design.pairing import pair_words
from cpfill.construct.design.pattern import PatternGeometry
from cpfill.construct.design.pattern_solver import PatternSolver
from cpfill.construct.design.request import DesignRequest
from cpfill.construct.theme.builtin_templates import (
    decode_template,
    encode_template,
    load_builtin_templates,
)
from cpfill.context import SearchContext
from cpfill.errors import InputError, InternalError, OutOfTime
from cpfill.formats.read import read_crossword
from cpfill.formats.wordlists.builtin import builtin_words
from cpfill.jobs import Fill
from cpfill.oracle import design as oracle
from cpfill.oracle.style import find_style_violations
from cpfill.puzzle.grid import Grid
from cpfill.puzzle.result import Status
from cpfill.puzzle.style import AMERICAN, BARRED, BRITISH, Style
from cpfill.puzzle.words import WordList
from cpfill.search.driver import Search

# The rows and columns of one 5x5 square, which its transpose uses too.
ROWS = ("ABCDE", "FGHIJ", "KLMNO", "PQRST", "UVWXY")
COLUMNS = tuple(map("".join, zip(*ROWS, strict=True)))
SQUARE_WORDS = WordList.of(ROWS + COLUMNS)


PERMISSIVE_STYLE = Style(
    "loose", "none", 9, (0, 81), 14, False, 2, (0, 1), 9, blocks_touch=False, cut_off=1
)


def create_request(theme, words, height, width, style=AMERICAN):
    return DesignRequest(tuple(theme), Fill(Grid.empty(height, width), words), style)


def list_style_violations(grid, style=AMERICAN):
    return [violation.message for violation in find_style_violations(grid, style)]


def parse_pattern(rows):
    return bytes(cell == "#" for cell in Grid.of(rows).cells)


def list_theme_entries(board):
    return [(entry.word, entry.row, entry.col) for entry in board.entries if entry.score is None]


def test_oracle_checks_start_grid_theme_and_words():
    grid = Grid.of(ROWS)

    def theme_faults(order, pairs=(), direction="across"):
        return "".join(oracle.find_theme_violations(grid, AMERICAN, direction, order, pairs))

    assert not theme_faults(["ABCDE", "UVWXY"], [("ABCDE", "UVWXY")])
    assert not theme_faults(COLUMNS, direction="down")
    assert "out of order" in theme_faults(["UVWXY", "ABCDE"])
    assert "does not run across" in theme_faults(["AFKPU"])
    assert "not opposite" in theme_faults(ROWS, [("ABCDE", "PQRST")])
    assert not list(oracle.find_word_violations(grid, ROWS, (), COLUMNS))
    assert "not an entry" in next(oracle.find_word_violations(grid, ["ABC"], (), SQUARE_WORDS))
    assert "not in the word list" in next(oracle.find_word_violations(grid, ROWS, (), COLUMNS[1:]))
    assert "6 times" in next(oracle.find_word_violations(Grid.of("AAA AAA AAA"), [], (), ["AAA"]))
    assert "has changed" in next(
        oracle.find_start_violations(grid, Grid.of(["B----", *["-----"] * 4]))
    )
    assert "is missing" in next(oracle.find_start_violations(grid, replace(grid, bars={(0, 1)})))


@settings(max_examples=60)
@given(st.data())
def test_encoding_and_oracle_accept_the_same_patterns(data):
    """Compare both on a valid pattern and on each pattern that differs in one divider."""
    style = data.draw(st.sampled_from([AMERICAN, BRITISH, BARRED, PERMISSIVE_STYLE]))
    style = Style.resolve(style, data.draw(st.sampled_from(["turn", "mirror", "none"])))
    style = style.scale_to_size(data.draw(st.integers(5, 11)), data.draw(st.integers(5, 7)))
    geometry, rng = PatternGeometry(style), data.draw(st.randoms(use_true_random=True))
    solver = PatternSolver(geometry, style, SearchContext())
    solver.encode_count_limits()
    phases = bytes(rng.random() < 0.2 for _ in range(geometry.pattern_length))
    solver.set_phases(solver.get_literals(phases, geometry.representatives))
    valid_pattern = (
        solver.last_pattern if solver.solve_limited((), 2000) else bytes(geometry.pattern_length)
    )
    for flipped in (None, *geometry.representatives):
        flips = [
            geometry.representative.get(divider, -1) == flipped
            for divider in range(len(valid_pattern))
        ]
        pattern = bytes(value ^ flip for value, flip in zip(valid_pattern, flips, strict=True))
        grid = geometry.build_grid(pattern, geometry.empty_grid)
        assert geometry.extract_pattern(grid) == pattern
        allowed = solver.solve_limited(solver.get_literals(pattern, geometry.representatives), 2000)
        assert allowed == (not list_style_violations(grid, style)), grid


def test_geometry_detects_articulation_points_block_squares_and_cheaters():
    small, large = (
        PatternGeometry(AMERICAN.scale_to_size(5, 5)),
        PatternGeometry(AMERICAN.scale_to_size(7, 7)),
    )
    articulated = parse_pattern("---## ---## ----- ##--- ##---")
    assert small.find_separator(articulated, 0) and not small.find_separator(articulated, None)
    assert (small.count_block_squares(articulated), small.count_cheater_blocks(articulated)) == (
        2,
        8,
    )
    connected = parse_pattern("---#--- ---#--- ------- ------- ------- ---#--- ---#---")
    assert not large.find_separator(connected, 0)
    assert (large.count_block_squares(connected), large.count_cheater_blocks(connected)) == (0, 0)


def get_odd_length_words(words):
    """Return the words that can be centred in 15 columns."""
    return {word for word in words if len(word) % 2}


def create_words(lengths):
    return tuple(letter * length for letter, length in zip("ABCDEFG", lengths, strict=False))


@pytest.mark.parametrize(
    ("lengths", "ordered", "order", "unpaired"),
    [
        ((10, 11, 10), False, "ABC", ""),
        ((10, 12, 10), False, "ABC", "B"),
        ((10, 10, 9), False, "ACB", ""),
        ((10, 10, 9), True, "ABC", "C"),
        ((10, 9, 10, 9), False, "ABDC", ""),
        ((11, 10, 12), False, "ABC", "BC"),
    ],
)
def test_pairing(lengths, ordered, order, unpaired):
    words = create_words(lengths)
    pairing = pair_words(words, get_odd_length_words(words), ordered)
    assert "".join(word[0] for word in pairing.order) == order
    assert "".join(word[0] for word in pairing.unpaired_words) == unpaired


@given(st.lists(st.integers(8, 11), max_size=6))
def test_pairing_is_complete_if_any_order_allows_it(lengths):
    words = create_words(lengths)
    pairing = pair_words(words, get_odd_length_words(words), ordered=False)
    can_pair = any(
        order == order[::-1] and (len(order) % 2 == 0 or order[len(order) // 2] % 2)
        for order in permutations(lengths)
    )
    assert sorted(pairing.order) == sorted(words)
    assert all(len(one) == len(other) for one, other in pairing.pairs)
    assert (not pairing.unpaired_words) == can_pair
    assert pair_words(words, get_odd_length_words(words), ordered=True).order == words


def test_full_size_design_meets_newspaper_targets():
    board = design(["paper trail", "rock and roll", "scissor cut"]).board
    assert not list_style_violations(board.grid) and board.cells.count("#") <= 38
    assert sum(len(entry.word) >= 9 for entry in board.entries if entry.direction == "down") >= 2
    (first, row, col), centre, last = list_theme_entries(board)
    assert (first, centre) == ("PAPERTRAIL", ("ROCKANDROLL", 7, 2))
    assert last == ("SCISSORCUT", 14 - row, 5 - col) and row in (2, 3)
    fill = [entry for entry in board.entries if entry.score is not None]
    assert max(len(entry.word) for entry in fill if entry.direction == "across") < 10
    assert not {"PAPER", "TRAIL", "ROCK", "ROLL"} & {entry.word for entry in fill}
    geometry, pattern = PatternGeometry(AMERICAN), parse_pattern(board.rows)
    assert not geometry.count_block_squares(pattern) and not geometry.find_separator(pattern, 0)


def test_seed_determines_the_grid_of_a_pickled_request():
    request = create_request(["SUNSET"], builtin_words(), 7, 6)
    unpickled = pickle.loads(pickle.dumps(request))
    first, same, other = (
        next(search.iter_designs(candidate, SearchContext(), seed)).board
        for candidate, seed in [(request, 1), (unpickled, 1), (request, 2)]
    )
    assert first == same != other


def test_alternatives_and_seeds_have_distinct_patterns():
    result = design(size=(5, 5), limit=4)
    assert len({board.grid.clear_letters() for board in result.boards}) == 4 and not result.complete
    boards = [design(["LANTERN", "CABBAGE"], size=11, seed=seed).board for seed in range(3)]
    assert len({board.grid.clear_letters() for board in boards}) == 3


def test_seeds_differ_where_patterns_are_few():
    assert len({design(size=5, seed=seed).board.grid.clear_letters() for seed in range(4)}) == 4


def test_tiny_word_list_is_enumerated_completely():
    result = design((), SQUARE_WORDS, size=(5, 5), limit=9)
    assert result.board.rows in (ROWS, COLUMNS)
    assert (result.status, result.count, result.complete) == (Status.SOLVED, 1, True)


def test_improving_keeps_the_blocks_and_never_lowers_the_score():
    plain, better = (
        design(["CABBAGE"], size=(7, 7), improve=seconds).board for seconds in (0, 0.3)
    )
    assert parse_pattern(better.rows) == parse_pattern(plain.rows) and better.score >= plain.score


def create_low_scoring_request():
    scores = {word: 10 for word in builtin_words().scores if len(word) <= 5} | {"QUIZ": 50}
    return create_request((), WordList.of(scores), 5, 5)


def test_pending_low_scoring_fill_is_returned_on_timeout():
    context = SearchContext()
    rounds = search.iter_rounds(create_low_scoring_request(), context, 0)
    assert next(rounds) == search.ROUND_WORK
    context.deadline = 0
    assert next(rounds).board.score < 20


def test_pending_fill_is_returned_on_timeout_in_the_complete_search(monkeypatch):
    def raise_timeout(*_):
        yield SearchContext(0).check_deadline()

    monkeypatch.setattr(search, "STALL_LIMIT", 0)
    monkeypatch.setattr(search, "iter_all_designs", raise_timeout)
    designs = search.iter_designs(create_low_scoring_request(), SearchContext())
    assert next(designs).board.score < 20
    with pytest.raises(OutOfTime):
        next(designs)


def test_theme_word_may_contain_a_rebus():
    words = [*ROWS[:2], *ROWS[3:], *COLUMNS[:2], *COLUMNS[3:], "CHMAMRW"]
    board = design(["KL[MAM]NO"], words, size=(5, 5)).board
    assert board.rows[2] == "KL[MAM]NO"


def test_pairing_is_relaxed_only_when_infeasible(caplog):
    assert design(["CAT"], size=(5, 5), symmetric=True).status == Status.IMPOSSIBLE
    assert list_theme_entries(design(["CAT"], size=(5, 5)).board)[0][0] == "CAT"
    assert "in order but unpaired" in caplog.text


@pytest.mark.parametrize(
    ("theme", "words", "options", "reason"),
    [
        (["ABCDEF"], SQUARE_WORDS, {}, "a row has 5"),
        (["AB"], SQUARE_WORDS, {}, "has length 2, but the minimum entry length is 3"),
        (["ABC2E"], SQUARE_WORDS, {}, "contains 2"),
        ([], SQUARE_WORDS, {"max_entries": 9}, "there is no legal 5x5 grid"),
        (["ABC"], SQUARE_WORDS, {"max_blocks": 0}, "can contain the theme words"),
        (["EDCBA"], SQUARE_WORDS, {}, "can be filled"),
        (ROWS, (*COLUMNS[1:], "AAAAF", "KPU"), {}, "can be filled"),
        (["AAAAA", "AAAAB", "AAAAC", "AAAAD", "ABCDE"], ["AAAAA"], {}, "cannot be crossed"),
        ([], ["CAT", "DOG"], {"size": (9, 9)}, "can be filled"),
    ],
)
def test_impossible_is_proved_with_a_reason(theme, words, options, reason):
    result = design(theme, words, **{"size": (5, 5), **options})
    assert result.status == Status.IMPOSSIBLE and reason in result.reason.message


def test_stacked_theme_words_may_not_repeat_down():
    square = ["HEART", "EMBER", "ABUSE", "RESIN", "TREND"]
    assert design(square, square, size=(5, 5)).status == Status.IMPOSSIBLE
    assert design(ROWS, COLUMNS, size=(5, 5)).board.rows == ROWS


def test_invalid_design_fails_verification():
    first_design = next(
        search.iter_designs(create_request((), SQUARE_WORDS, 5, 5), SearchContext())
    )
    with pytest.raises(InternalError, match="over the limit of 9"):
        search.verify_design(
            create_request((), SQUARE_WORDS, 5, 5, Style(size=5, entries=(0, 9))), first_design
        )


@pytest.mark.parametrize(
    ("theme", "options", "message"),
    [
        ([], {"size": (4, 15)}, "5 to 21"),
        ([], {"size": (15, 22)}, "5 to 21"),
        (["cat", "CAT"], {}, "given twice"),
        (["ABCDEFGHIJ", "ABCDEFGHIJKL"], {"symmetric": True}, "do not pair up"),
        ([], {"limit": 0}, "`limit` must be >= 1"),
        ([], {"limit": 2, "improve": 1}, "`improve` requires `limit` to be 1, got 2"),
        ([], {"max_blocks": -1}, ">= 0"),
    ],
)
def test_invalid_requests_are_rejected(theme, options, message):
    with pytest.raises(InputError, match=message):
        design(theme, SQUARE_WORDS, **options)


def test_the_command_prints_and_writes_a_design(tmp_path):
    path = tmp_path / "mini.puz"
    completed = run_command("design", "sun hat", "starfish", "--size", "9x9", "-o", path)
    assert (
        completed.status == 0
        and "do not pair up" in completed.err
        and "mean score" in completed.err
    )
    (rows,) = parse_boards(completed.out)
    assert str(read_crossword(path).grid).split() == list(rows)
    assert 0 <= "".join(rows).index("SUNHAT") < "".join(rows).index("STARFISH")


@pytest.mark.parametrize(
    ("arguments", "exit_status", "status", "count"),
    [
        (["--size", "5", "--limit", "2"], 0, "solved", 2),
        (["ANTIDISESTABLISHMENT"], 1, "impossible", 0),
        (["--time-limit", "0"], 3, "timeout", 0),
    ],
)
def test_command_reports_status_in_json(arguments, exit_status, status, count):
    completed = run_command("design", *arguments, "--format", "json")
    document = json.loads(completed.out)
    assert (completed.status, document["status"], len(document["solutions"])) == (
        exit_status,
        status,
        count,
    )


def test_the_british_templates_are_legal_and_theme_uses_them():
    templates = load_builtin_templates("british")
    assert len(set(templates.values())) == len(templates) >= 30
    assert not any(list_style_violations(grid, BRITISH) for grid in templates.values())
    completed = run_command(
        "theme", "lighthouse", "harbourmaster", "--style", "british", "--limit", 1
    )
    assert completed.status == 0 and "-british-" in completed.out
    assert run_command("theme", "lighthouse", "--style", "barred").status == 2


def test_every_template_is_valid_and_matches_its_name():
    templates = load_builtin_templates()
    assert len(set(templates.values())) == len(templates) >= 100
    for name, grid in templates.items():
        assert not list_style_violations(grid), name
        assert decode_template(encode_template(name, grid)) == (name, grid)
        size, *tags = name.split("-")
        across = Counter(len(slot) for slot in grid.slots if grid.get_direction(slot) == "across")
        assert size == f"{grid.height}x{grid.width}"
        assert tags[0] == "themeless" or Counter(map(int, tags)) <= across


def test_a_sample_of_the_templates_fills():
    for grid in list(load_builtin_templates().values())[::30]:
        assert Search(Fill(grid, builtin_words())).find_board()
