"""Check one run's termination, output format and answer, and list every symptom of a bug.

Boards may be in any order. Line endings, blank lines and trailing whitespace are ignored. An answer
that is readable in spite of a format fault is checked too, so that one bug does not hide another.
"""

import re
import signal
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import batched, islice
from typing import NamedTuple

from cpfill.formats.solver_output import NO_SOLUTION_LINE
from cpfill.formats.source import quote_input
from cpfill.grading.cases import PRINTED_BLOCK, FillCase
from cpfill.grading.reference import COUNT_LABEL, NO_SOLUTION, ReferenceSolver
from cpfill.grading.runner import MAX_MEMORY_BYTES, MEGABYTE, ResourceLimit, RunResult
from cpfill.oracle.verify import find_violations
from cpfill.puzzle.board import Board, Entry
from cpfill.puzzle.formatting import tallied
from cpfill.puzzle.grid import BLOCK, OPEN

COUNT_LINE_PATTERN = re.compile(re.escape(COUNT_LABEL) + r"(-?[0-9]{1,100})")
LOOSE_COUNT_PATTERN = re.compile(r"(?i)(?=.*(?:solution|count)|\d+$)\D*?(-?[0-9]{1,100})\D*")
BOARD_ROW_PATTERN = re.compile(r"[A-Z#]+")
LOOSE_ROW_PATTERN = re.compile(r"[A-Za-z#█]+")
HEADINGS = ("Board:", "Board")
MAX_BOARD_SYMPTOMS = 40  # per run, for each of invalid, duplicate and missing
MAX_REPORTED_VIOLATIONS = 3
MISSING_SIGNATURE = "missing"
SIGNAL_HINTS = {
    "SIGSEGV": "an index out of range, a bad pointer or endless recursion",
    "SIGABRT": "a failed assertion, an uncaught exception or damaged memory",
    "SIGFPE": "a division by zero",
    "SIGXFSZ": "it wrote too large a file",
}
# An interpreter's or a shell's message that it could not load the program.
LOAD_ERROR_PATTERN = re.compile(
    r"^(?:.*: can't open file |.*: No module named |(?:Syntax|Indentation|Tab)Error: (?!.*JSON)"
    r"|Error: (?:Could not find or load main class|Unable to access jarfile|Cannot find module)"
    r"|\S*sh: .*(?:cannot open|not found|No such file)|\S*env: .*No such file).*",
    re.MULTILINE,
)
# A stack frame of Python, where the innermost is last; or of the JVM or Node.js, where it is first.
PYTHON_FRAME_PATTERN = re.compile(r'File "(?:.*[/\\])?(.+)", line (\d+)')
NATIVE_FRAME_PATTERN = re.compile(
    r"^\s+at (?!java\.|jdk\.|.*node:).*?([\w.-]+):(\d+)", re.MULTILINE
)
# The parts of a message that depend on the case: quotations, coordinates, words and numbers.
VARIABLE_TEXT_PATTERN = re.compile(r"""'.*'|".*"|\(.*?\)|\b[A-Z]+\b|[#-]|0x\w+|[\d,]+|s\b|\s""")


class FailureKind(StrEnum):
    """In the order in which failures are reported."""

    WRONG_ANSWER = "wrong answer"
    FORMAT_ERROR = "format fault"
    CRASH = "crash"
    TIMEOUT = "time-out"
    OUTPUT_LIMIT = "too much output"
    START_ERROR = "could not be started"


class Symptom(NamedTuple):
    """One error of a run."""

    kind: FailureKind
    signature: str  # equal for the same error in different cases
    reason: str
    board: Board | None = None  # the invalid, duplicate or missing board
    identifies_cause: bool = False  # whether all symptoms with this signature are one bug


class RunVerdict(NamedTuple):
    run: RunResult
    symptoms: Sequence[Symptom] = ()  # empty if the run passed
    found: Sequence[Board] = ()  # the expected boards that the output accounts for

    def has_kind(self, kind: FailureKind) -> bool:
        return any(symptom.kind == kind for symptom in self.symptoms)


class _Answer(NamedTuple):
    solution_count: int | None = None  # None if it is unreadable
    boards: list[Board] | None = None  # None if they are unreadable, or not requested


class _FormatError(Exception):
    pass


def judge_run(run: RunResult, reference: ReferenceSolver) -> RunVerdict:
    # These are cached for every run, so that a failure can be reported after a cancellation.
    case, mode = run.request.case, run.request.mode
    expected_count = reference.get_expected_count(case, mode)
    expected = reference.list_boards(case, mode) if mode.print_boards else []
    symptoms = list(_check_termination(run))
    if run.exceeded:
        return RunVerdict(run, symptoms)
    is_fill = isinstance(case, FillCase)
    text = run.output.decode("utf-8-sig", errors="replace")
    stripped = (line.rstrip(" \t\r") for line in text.split("\n"))
    lines = [(line_number, line) for line_number, line in enumerate(stripped, 1) if line]
    try:
        if "\ufffd" in text:
            raise _FormatError("the output is not text in UTF-8")
        answer = _parse_fill(run, lines) if is_fill else _parse_blackout(run, lines)
    except _FormatError as error:
        if symptoms:  # the crash truncated the output
            return RunVerdict(run, symptoms)
        signature = _get_signature(str(error))
        symptoms.append(
            Symptom(FailureKind.FORMAT_ERROR, signature, str(error), identifies_cause=True)
        )
        answer = _recover_answer(run, [line for _, line in lines])
    if symptoms and answer.boards is not None and answer.solution_count != len(answer.boards):
        answer = _Answer(answer.solution_count)
    symptoms += _check_count(run, answer, expected_count)
    if answer.boards is None:
        return RunVerdict(run, symptoms)
    printed = set(answer.boards)
    symptoms += _check_boards(run, answer, expected)
    is_one_found = bool(printed) and not mode.all_solutions
    found = [board for board in expected if is_one_found or board in printed]
    return RunVerdict(run, symptoms, found)


def _get_signature(message: str) -> str:
    return VARIABLE_TEXT_PATTERN.sub("", message)


def _check_termination(run: RunResult) -> Iterator[Symptom]:
    """Yield a symptom if the run terminated abnormally."""
    if run.exceeded == ResourceLimit.TIME:
        reason = f"it had not ended after {run.request.timeout:.3g} s"
        yield Symptom(FailureKind.TIMEOUT, "time", reason, identifies_cause=True)
    elif run.exceeded == ResourceLimit.OUTPUT:
        reason = "it printed far more than the answer needs"
        yield Symptom(FailureKind.OUTPUT_LIMIT, "output", reason, identifies_cause=True)
    elif run.exceeded == ResourceLimit.MEMORY:
        reason = f"it was stopped for using over {MAX_MEMORY_BYTES // MEGABYTE:,} MB of memory"
        yield Symptom(FailureKind.CRASH, "memory", reason, identifies_cause=True)
    elif run.exit_code > 0 and not run.output and (match := LOAD_ERROR_PATTERN.search(run.errors)):
        yield Symptom(FailureKind.START_ERROR, "start", match[0].strip(), identifies_cause=True)
    elif run.exit_code:
        yield _describe_crash(run)


def _describe_crash(run: RunResult) -> Symptom:
    """Identify a crash by its innermost stack frame, or else by its exit status and message."""
    reason = f"it ended with exit status {run.exit_code}, not 0"
    if run.exit_code < 0:
        names = {member.value: member.name for member in signal.Signals}
        name = names.get(-run.exit_code, f"signal {-run.exit_code}")
        reason = f"it was killed by {name}"
        reason += f": {SIGNAL_HINTS[name]}" if name in SIGNAL_HINTS else ""
    if re.search("RecursionError|StackOverflowError", run.errors):  # its last frame is arbitrary
        return Symptom(FailureKind.CRASH, "recursion", reason, identifies_cause=True)
    frames = PYTHON_FRAME_PATTERN.findall(run.errors)[::-1]
    if frames := frames or NATIVE_FRAME_PATTERN.findall(run.errors):
        return Symptom(FailureKind.CRASH, ":".join(frames[0]), reason, identifies_cause=True)
    # The last line before another signal is probably a log message.
    has_message = run.exit_code == -signal.SIGABRT
    message = run.errors.strip().rpartition("\n")[2] if has_message else ""
    return Symptom(FailureKind.CRASH, f"{run.exit_code} {_get_signature(message)}", reason)


def _parse_fill(run: RunResult, lines: list[tuple[int, str]]) -> _Answer:
    """Return the printed board, in either letter case, or raise _FormatError."""
    grid = run.request.case.grid
    if [line for _, line in lines] == [NO_SOLUTION]:
        return _Answer(0, [])
    # A line of spaces is a row of cells without letters, if the grid needs it.
    rows = [row.rstrip() for row in run.output.decode("utf-8-sig").splitlines() if row]
    if len(rows) != grid.height:
        rows = [row for _, row in lines]
    if not rows:
        raise _FormatError(f'it printed nothing, not a grid or "{NO_SOLUTION}"')
    for line_number, row in lines:
        if len(row) > grid.width or not re.fullmatch(f"[A-Za-z {PRINTED_BLOCK}]+", row):
            raise _FormatError(
                f'line {line_number} is {quote_input(row)}, not "{NO_SOLUTION}" or a row of '
                f"{tallied(grid.width, 'cell')}, each a letter or {PRINTED_BLOCK}"
            )
    if len(rows) != grid.height:
        raise _FormatError(f"it printed {tallied(len(rows), 'row')}, not {grid.height}")
    return _Answer(1, [_create_board([row.ljust(grid.width) for row in rows])])


def _parse_blackout(run: RunResult, lines: list[tuple[int, str]]) -> _Answer:
    """Return the printed count and boards, or raise _FormatError."""
    if not lines:
        raise _FormatError(f'it printed nothing; the first line is "{COUNT_LABEL}N"')
    if not (count_match := COUNT_LINE_PATTERN.fullmatch(lines[0][1])):
        if any(COUNT_LINE_PATTERN.fullmatch(line) for _, line in lines):
            raise _FormatError(f"the count must come first, but {quote_input(lines[0][1])} does")
        raise _FormatError(f'the first line is {quote_input(lines[0][1])}, not "{COUNT_LABEL}N"')
    grid = run.request.case.grid
    if run.request.mode.print_boards:
        return _Answer(int(count_match[1]), list(_parse_boards(lines[1:], grid.height, grid.width)))
    for line_number, line in lines[1:]:
        raise _FormatError(
            f"count_only prints only the count, but line {line_number} is {quote_input(line)}"
        )
    return _Answer(int(count_match[1]))


def _parse_boards(lines: list[tuple[int, str]], height: int, width: int) -> Iterator[Board]:
    for start in range(0, len(lines), height + 1):
        (heading_line, heading), *rows = lines[start : start + height + 1]
        if heading not in HEADINGS:
            expected = '"Board:" or the end of the output'
            raise _FormatError(f"line {heading_line} is {quote_input(heading)}, not {expected}")
        for line_number, row in rows:
            if row not in HEADINGS and (len(row) != width or not BOARD_ROW_PATTERN.fullmatch(row)):
                expected = f"a row of {tallied(width, 'cell')}, each a capital letter or #"
                raise _FormatError(f"line {line_number} is {quote_input(row)}, not {expected}")
        if len(rows) < height or any(row in HEADINGS for _, row in rows):
            raise _FormatError(
                f"the board at line {heading_line} has fewer than {tallied(height, 'row')}"
            )
        yield _create_board([row for _, row in rows])


def _create_board(rows: Sequence[str]) -> Board:
    cells = "".join(rows).upper().replace(PRINTED_BLOCK, BLOCK).replace(" ", OPEN)
    return Board(tuple(cells), len(rows[0]))


def _recover_answer(run: RunResult, lines: list[str]) -> _Answer:
    """Read the count and the boards of malformed output, as far as they are unambiguous."""
    case = run.request.case
    compact_lines = (re.sub(r"(?<=^\S) +|(?<= \S) +", "", line) for line in lines)
    rows = [
        re.sub(r"[.*]", BLOCK, line)
        for line in compact_lines
        if len(line) == case.grid.width and line.lower() != "board"
    ]
    rows = list(filter(LOOSE_ROW_PATTERN.fullmatch, rows))
    counts = {int(match[1]) for match in map(LOOSE_COUNT_PATTERN.fullmatch, lines) if match}
    if isinstance(case, FillCase):
        counts = {1} if len(rows) == case.grid.height else set()
    if any(map(NO_SOLUTION_LINE.fullmatch, lines)):
        counts.add(0)
    if len(counts) != 1:
        return _Answer()
    [count] = counts
    if not run.request.mode.print_boards or len(rows) != count * case.grid.height:
        return _Answer(count)
    return _Answer(count, list(map(_create_board, batched(rows, case.grid.height, strict=True))))


def _check_count(run: RunResult, answer: _Answer, expected_count: int) -> Iterator[Symptom]:
    count, boards = answer
    if count is None:
        return
    if not run.request.mode.all_solutions and (total := max(count, len(boards or ()))) > 1:
        reason = f"one_solution gives at most one solution, but this gives {total}"
        yield Symptom(FailureKind.FORMAT_ERROR, "several", reason, identifies_cause=True)
    elif count != expected_count and (boards is None or count != len(boards)):
        reason = f"the count is {count}, but should be {expected_count}"
        is_high = count > (expected_count if boards is None else len(boards))
        yield Symptom(FailureKind.WRONG_ANSWER, "high count" if is_high else "low count", reason)
    elif boards is not None and count != len(boards):
        reason = f"the count is {count}, but it printed {tallied(len(boards), 'board')}"
        yield Symptom(FailureKind.FORMAT_ERROR, "board count", reason)


def _check_boards(run: RunResult, answer: _Answer, expected: list[Board]) -> Iterator[Symptom]:
    case, mode, printed = run.request.case, run.request.mode, answer.boards or []
    print_counts, expected_set = Counter(printed), set(expected)
    invalid = (
        (board, violations)
        for board in print_counts
        if board not in expected_set
        and (violations := find_violations(case.to_puzzle(mode.connected), board))
    )
    for board, violations in islice(invalid, MAX_BOARD_SYMPTOMS):
        details = "; ".join(violations[:MAX_REPORTED_VIOLATIONS])
        reason = f"board {printed.index(board) + 1} is invalid: {details}"
        yield Symptom(FailureKind.WRONG_ANSWER, _get_signature(violations[0]), reason, board)
    for board in [board for board in print_counts if print_counts[board] > 1][:MAX_BOARD_SYMPTOMS]:
        reason = f"board {printed.index(board) + 1} is printed {print_counts[board]} times"
        yield Symptom(FailureKind.WRONG_ANSWER, "duplicate", reason, board, identifies_cause=True)
    # A correct count with too few boards is a format fault.
    if (mode.all_solutions or not printed) and not len(printed) < len(
        expected
    ) == answer.solution_count:
        for board in [board for board in expected if board not in print_counts][
            :MAX_BOARD_SYMPTOMS
        ]:
            reason = f"a board is missing: {', '.join(map(_format_entry, board.entries))}"
            yield Symptom(FailureKind.WRONG_ANSWER, MISSING_SIGNATURE, reason, board)


def _format_entry(entry: Entry) -> str:
    return f"{entry.word} ({entry.direction} from row {entry.row + 1}, column {entry.col + 1})"
