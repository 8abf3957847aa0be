"""Format one program's grade as text."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from cpfill.grading.cases import FillCase
from cpfill.grading.grades import Failure, Grade
from cpfill.puzzle.formatting import format_list, printable, tallied

# for each file or output of a failure
MAX_LINES, MAX_LINE_LENGTH, MAX_STDERR_LINES = 24, 40, 6
MAX_OUTPUT_BYTES = 20_000
SKIPPED_TEMPLATES = {  # by `CaseResult.is_too_slow`
    True: "It was too slow for {}, scored at the pass rate of the other cases.",
    False: "The test skipped {}, for no points.",
}


def format_result(grade: Grade) -> str:
    """Return the distinct kinds of failure, or "pass"."""
    return ", ".join(dict.fromkeys(failure.kind for failure in grade.failures)) or "pass"


def format_grade(grade: Grade) -> str:
    name, total = escape_line(grade.program), grade.total
    lines = [f"{name}: FAIL ({format_result(grade)})"]
    if grade.passed:
        lines = [f"{name}: PASS ({tallied(total.passed, 'case') if total.cases else 'the ladder'})"]
    elif len(grade.failures) == 1:
        lines += _format_failure(grade.failures[0])
    else:
        lines.append(
            f"It failed {total.failed} of {tallied(total.cases, 'case')}, "
            f"with {len(grade.failures)} likely causes."
        )
        for number, failure in enumerate(grade.failures, 1):
            lines += ["", f"{number}. {failure.kind.capitalize()}", *_format_failure(failure)]
    skipped = [result for result in grade.results if not (result.passed or result.kind)]
    for is_too_slow, template in SKIPPED_TEMPLATES.items():
        if kinds := [result.category for result in skipped if result.is_too_slow == is_too_slow]:
            names = format_list([kind for kind in grade.weights if kind in kinds])
            lines.append(template.format(f"{tallied(len(kinds), 'case')} ({names})"))
    return "\n".join(lines)


def _format_failure(failure: Failure) -> Iterator[str]:
    if failure.case:
        size = "The smallest failing case" if failure.is_minimal else "A failing case"
        mode = "" if isinstance(failure.case, FillCase) else f", run with {failure.mode}"
        yield from [f"{size}{mode}:", ""]
        yield from (f"    {line}" for line in _format_failure_columns(failure))
        yield ""
    for reason in map(escape_line, failure.reasons):
        yield f"{reason[0].upper()}{reason[1:]}." if failure.case else reason
    yield from failure.hints
    if stderr_lines := failure.errors.strip().splitlines()[-MAX_STDERR_LINES:]:
        yield "Its standard error ended with:"
        yield from (f"    {escape_line(line)[:200]}" for line in stderr_lines)


def _format_failure_columns(failure: Failure) -> Iterator[str]:
    assert failure.case
    got = failure.got[:MAX_OUTPUT_BYTES].decode(errors="replace").replace("\r\n", "\n")
    texts = [failure.case.grid_text, failure.case.words_text, failure.expected, got or "(nothing)"]
    columns = []
    for title, text in zip(["grid", "words", "expected", "got"], texts, strict=True):
        lines = text.removesuffix("\n").split("\n")
        truncated = [
            line if len(line) <= MAX_LINE_LENGTH else f"{line[:MAX_LINE_LENGTH]}..."
            for line in lines
        ]
        ellipsis = ["..."] if len(lines) > MAX_LINES else []
        columns.append([f"{title}:", *truncated[:MAX_LINES], *ellipsis])
    return align_columns(list(zip_longest(*columns, fillvalue="")), gap="    ")


def align_columns(rows: Sequence[Sequence[object]], gap: str = "  ") -> Iterator[str]:
    cells = [[escape_line(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return (gap.join(map(str.ljust, row, widths, strict=False)).rstrip() for row in cells)


def escape_line(text: str) -> str:
    return printable(text).replace("\n", "\\n")
