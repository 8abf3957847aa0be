"""Each bug is reported with its own smallest case, and correct programs pass."""

import re
from copy import copy
from functools import cache, partial

import pytest
from bugs import BUGS, CORRECT_SOURCE, FILL_BUGS, inject_bug
from in_process import iter_runs_in_process

import cpfill
from cpfill.context import SearchContext
from cpfill.grading import workflow
from cpfill.grading.grades import CaseResult, Grade
from cpfill.grading.judge import FailureKind
from cpfill.grading.recipes import CAPACITY_CATEGORIES

SHARED_CONTEXT = SearchContext()
create_grader = cache(workflow._create_grader)


@pytest.fixture
def grade(monkeypatch):
    """Return a function that grades a source. Tests with the same options share their cases.

    `has_capacity_cases=False` omits the capacity cases, which take most of the time.
    """

    def get_grader(has_capacity_cases, selection, context, allow_empty):
        if selection.puzzles:
            return create_grader.__wrapped__(selection, context, allow_empty)
        shared_grader, user_cases = create_grader(selection, SHARED_CONTEXT, allow_empty)
        grader = copy(shared_grader)
        grader.plan = {
            name: (case, modes)
            for name, (case, modes) in grader.plan.items()
            if has_capacity_cases or case.category not in CAPACITY_CATEGORIES
        }
        return grader, user_cases

    def grade_source(text, has_capacity_cases=True, **options):
        monkeypatch.setattr(workflow, "_create_grader", partial(get_grader, has_capacity_cases))
        monkeypatch.setattr("cpfill.grading.tester.iter_runs", partial(iter_runs_in_process, text))
        return cpfill.grade("cpfill-blackout", **options).grades[0]

    return grade_source


def create_puzzle(rows, lengths, words):
    return cpfill.Blackout(" ".join(rows), lengths, words)


@pytest.mark.parametrize("job", ["blackout", "fill"])
@pytest.mark.parametrize("seed", [0, 1])
def test_correct_backtracker_passes(grade, job, seed):
    result = grade(inject_bug(job=job), job=job, seed=seed)
    assert result.passed and result.total == (140, 0, 140) and result.points == result.max_points


@pytest.mark.parametrize("bug", [bug for bug in BUGS if not bug.endswith("-limit")])
def test_bug_is_detected_and_shrunk(grade, bug):
    failure = grade(inject_bug(bug), seed=len(bug) % 2, every_case=False).failure
    assert len(failure.case.grid.cells) <= 36


@pytest.mark.parametrize("bug", FILL_BUGS)
def test_fill_bug_is_detected_and_shrunk(grade, bug):
    source, is_limit = inject_bug(bug, job="fill"), bug.endswith("-limit")
    failure = grade(
        source, has_capacity_cases=is_limit, job="fill", seed=len(bug) % 2, every_case=is_limit
    ).failure
    assert len(failure.case.grid.cells) <= 16


# For each bug, a pattern that matches the kind, reasons and hints of its failure.
EXPECTED_REPORTS = {
    "one-cell-crash": "crash",
    "repeated-word": "wrong answer.* is also at",
    "word-limit": "missing.* list of 101 words",
    "last-row": "down word that ends in the last row",
    "last-column": "across word that ends in the last column",
    "length-limit": "11 words to place",
    "wrong-label": "format fault.*'Solutions: ",
    "no-step-up": "with gc.*only a step up",
    "hang-when-none": "time-out",
    "width-limit": "33 columns",
    "short-length-ignored": r"a line \+[12]",
    "word-length-limit": "a length of 16",
    "comment-as-row": "a comment",
}


@pytest.mark.parametrize(
    "bugs",
    [
        "repeated-word word-limit one-cell-crash",
        "last-row last-column length-limit",
        "no-step-up width-limit wrong-label",
        "short-length-ignored word-length-limit comment-as-row",
        "repeated-word hang-when-none",
    ],
)
def test_each_bug_has_its_own_failure(grade, bugs):
    failures = grade(inject_bug(*bugs.split()), seed=len(bugs) % 2).failures
    reports = [" ".join([failure.kind, *failure.reasons, *failure.hints]) for failure in failures]
    # A limit on the width also truncates a long word.
    assert len(reports) == len(bugs.split()) + ("width-limit" in bugs)
    assert failures[0].kind == "wrong answer"
    for bug in bugs.split():
        assert any(re.search(EXPECTED_REPORTS[bug], report) for report in reports), bug


@pytest.mark.parametrize("limit", ["width-limit", "word-limit"])
def test_limit_is_told_from_another_bug_with_the_same_symptom(grade, limit):
    failures = grade(inject_bug("start-not-reset", "hang-when-none", limit), cases=40).failures
    hints = [" ".join(failure.hints) for failure in failures]
    assert any(re.search(r"(33 columns|101 words)\. The error needs", hint) for hint in hints)


def test_hang_without_a_solution_does_not_hide_a_missing_board(grade):
    failures = grade(inject_bug("hang-when-none", "last-row"), has_capacity_cases=False).failures
    hangs = [failure for failure in failures if failure.kind == "time-out"]
    assert sorted("Board:" in failure.expected for failure in hangs) == [False, True]


def test_board_limit_is_detected(grade, monkeypatch):
    monkeypatch.setattr("cpfill.grading.diagnosis.list_reducers", list)
    result = grade(inject_bug("board-limit"))
    assert result.passes["many-boards"] == (0, 3, 3) and result.failure.kind == "wrong answer"


def test_fill_row_may_be_only_a_space(grade):
    puzzle = cpfill.Fill("- # - -", ["ox"])
    assert grade(inject_bug(job="fill"), job="fill", cases=0, puzzles=[puzzle]).passed


def test_fill_format_fault_does_not_hide_wrong_answer(grade):
    source = inject_bug("wrong-block", "repeated-word", "no-crossing-crash", job="fill")
    kinds = [
        failure.kind for failure in grade(source, has_capacity_cases=False, job="fill").failures
    ]
    assert kinds == ["wrong answer", "format fault", "crash"]


@pytest.mark.parametrize(
    ("condition", "has_passed"),
    [("len(lengths) * len(rows) > 60 * timeout", True), ("len(lengths) > 11", False)],
)
def test_timeout_on_many_lengths_fails_only_if_more_time_does_not_help(
    grade, condition, has_passed
):
    hang = f"    boards = set()\n    if {condition}: raise TimeoutError"
    result = grade(CORRECT_SOURCE.replace("    boards = set()", hang))
    assert result.passed == (result.points == result.max_points) == has_passed
    assert result.total.passed < result.total.cases


def test_too_slow_cases_are_scored_at_the_pass_rate():
    results = (
        CaseResult("edges-1", "edges", True),
        CaseResult("edges-2", "edges", False, FailureKind.CRASH),
        CaseResult("long-words-1", "long-words", False, is_too_slow=True),
    )
    grade = Grade("program", results, {"edges": 1, "long-words": 4})
    assert grade.points_by_kind == {"edges": 0.5, "long-words": 2}


@pytest.mark.parametrize("bug", ["repeated-word", "diagonal-steps", "two-letter-runs"])
def test_shrunk_case_is_minimal(grade, bug):
    def remove_each_item(items):
        return [items[:index] + items[index + 1 :] for index in range(len(items)) if len(items) > 1]

    case = grade(inject_bug(bug), every_case=False).failure.case
    rows, lengths, words = case.rows, case.lengths, case.words
    narrower = [
        list(map("".join, zip(*columns, strict=True)))
        for columns in remove_each_item([*zip(*rows, strict=True)])
    ]
    smaller = [
        create_puzzle(reduced, lengths, words) for reduced in remove_each_item(rows) + narrower
    ]
    smaller += [create_puzzle(rows, reduced, words) for reduced in remove_each_item(lengths)]
    smaller += [create_puzzle(rows, lengths, reduced) for reduced in remove_each_item(words)]
    assert grade(inject_bug(bug), cases=0, puzzles=smaller).passed
    assert not grade(inject_bug(bug), cases=0, puzzles=[create_puzzle(rows, lengths, words)]).passed


@pytest.mark.parametrize(
    ("bug", "kind", "expected_pattern"),
    [
        ("last-row", "wrong answer", r"missing: \w+ \(down from row 1, column 1\)"),
        ("last-row", "wrong answer", "no board that has a down word that ends in the last row"),
        ("no-step-up", "wrong answer", "right without gc.*only a step up joins"),
        ("repeated-word", "wrong answer", "invalid: .* is also at row"),
        ("two-letter-runs", "wrong answer", "is a run of two letters"),
        ("gc-only-for-all", "wrong answer", "not connected.*right with all_solutions"),
        ("never-stops-at-one", "format fault", "at most one solution, but this gives 2"),
        ("no-word-of-a-length", "crash", "exit status 1"),
    ],
)
def test_failure_reasons_and_hints_describe_bug(grade, bug, kind, expected_pattern):
    failure = grade(inject_bug(bug), has_capacity_cases=False).failure
    assert failure.kind == kind
    assert re.search(expected_pattern, " ".join(failure.reasons + failure.hints))


def test_first_case_runs_in_every_mode(grade, capsys):
    spy = "def main(*given):\n    sys.stderr.write(f'{given[2:]}\\n')\n    solve(*given)"
    assert grade(CORRECT_SOURCE.replace("def main", "def solve") + spy, cases=1).passed
    assert len(set(capsys.readouterr().err.splitlines())) == 8


def test_gc_modes_are_skipped_when_disabled(grade):
    assert grade(inject_bug("gc-ignored"), gc=False, cases=40).passed


def test_large_user_puzzle_is_shrunk(grade):
    rows = ["CATQQQQQQ", *["QQQQQQQQQ"] * 3, "QQDOGQQQQ", "QQQQQQQQQ", "QQQQQQQQE", "QQQQQQQQM"]
    puzzle = create_puzzle([*rows, "QQQQQQQQU"], [3, 3, 3], ["cat", "dog", "emu", "yak"])
    case = grade(inject_bug("last-row"), cases=0, puzzles=[puzzle]).failure.case
    assert (case.lines, case.words) == (("+3", "E", "M", "U"), ("EMU",))


def test_long_word_is_shortened(grade):
    puzzle = create_puzzle(list("ELEPHANT"), [8], ["elephant"])
    assert grade(inject_bug("last-row"), cases=0, puzzles=[puzzle]).failure.case.lengths == (3,)


def test_report_is_deterministic_for_seed(grade):
    first, repeated, other = (
        grade(
            inject_bug("backwards"),
            cases=20,
            puzzles=[create_puzzle(["CAT"], [3], ["cat"])],
            seed=seed,
        )
        for seed in (5, 5, 6)
    )
    assert first == repeated != other


def test_generated_cases_use_strict_file_format(grade):
    checks = """
def main(words, grid, *mode):
    text = open(grid).read()
    rows = re.findall("^[A-Z#]+$", text, re.M)
    assert re.fullmatch(r"((![!-~]*|\\+([1-9][0-9]?)|[A-Z#]+)\\n)+", text)
    assert re.search(r"^\\+", text, re.M) and len(set(map(len, rows))) == 1
    assert re.fullmatch(r"([A-Z]+\\n)+", open(words).read())
    solve(words, grid, *mode)
"""
    assert grade(
        "import re\n" + CORRECT_SOURCE.replace("def main", "def solve") + checks, seed=1
    ).passed
