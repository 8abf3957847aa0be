"""Format the grades of all programs as text or a report file, and save the failing cases."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from cpfill.errors import InputError
from cpfill.formats.output_files import check_writable, write_atomically
from cpfill.formats.source import FilePath
from cpfill.grading.autograders import format_gradescope, format_junit
from cpfill.grading.cases import FillCase
from cpfill.grading.diagnosis import MAX_FAILURES
from cpfill.grading.export import write_directory
from cpfill.grading.grades import Failure, Grade
from cpfill.grading.ladder import TimingCase
from cpfill.grading.runner import join_command, split_command
from cpfill.grading.text_report import (
    MAX_OUTPUT_BYTES,
    align_columns,
    escape_line,
    format_grade,
    format_result,
)
from cpfill.puzzle.result import Status

SAVED_FILE_NAMES = ("grid.txt", "words.txt", "expected.txt", "got.txt")
MAX_DIRECTORY_NAME_LENGTH = 60


@dataclass(frozen=True)
class Grades:
    """The grades of all programs. `status` is SOLVED if all were graded, else the stop reason."""

    grades: tuple[Grade, ...]
    seed: int
    timing_cases: tuple[TimingCase, ...] = ()
    status: Status = Status.SOLVED

    @property
    def passed(self) -> bool:
        return self.status == Status.SOLVED and all(grade.passed for grade in self.grades)

    def __str__(self) -> str:
        parts = list(map(format_grade, self.grades))
        if len(self.grades) > 1:
            parts.append("\n".join(self._format_summary_table()))
        if any(grade.timings for grade in self.grades):
            parts.append("\n".join(self._format_timing_table()))
        return "\n\n".join(parts)

    def _format_summary_table(self) -> Iterator[str]:
        rows = [
            [
                grade.program,
                f"{grade.total.passed}/{grade.total.cases}",
                f"{grade.points:.2f}/{grade.max_points:g}",
                format_result(grade),
            ]
            for grade in self.grades
        ]
        return align_columns([["program", "passed", "points", "result"], *rows])

    def _format_timing_table(self) -> Iterator[str]:
        timed = [grade for grade in self.grades if grade.timings]
        header = ["puzzle", "words", "lengths", "mode", "solutions", "cpfill"]
        rows = [
            [
                timing_case.name,
                len(timing_case.case.words),
                len(timing_case.case.lengths),
                str(timing_case.mode).replace(" count_only", ""),
                f"{timing_case.solution_count:,}",
                *map(
                    _format_timing,
                    [
                        timing_case.seconds or "no answer",
                        *(grade.timings[index] for grade in timed),
                    ],
                ),
            ]
            for index, timing_case in enumerate(self.timing_cases)
        ]
        yield "Seconds for the whole process, with count_only:"
        yield from align_columns([[*header, *(grade.program for grade in timed)], *rows])

    def to_json(self) -> str:
        """Return the full report as a JSON document."""
        timing_rows = [
            {
                "puzzle": timing_case.name,
                "words": len(timing_case.case.words),
                "lengths": len(timing_case.case.lengths),
                "mode": str(timing_case.mode),
                "solutions": timing_case.solution_count,
                "cpfill_seconds": timing_case.seconds,
            }
            for timing_case in self.timing_cases
        ]
        programs = list(map(_serialize_grade, self.grades))
        complete = self.status == Status.SOLVED
        header = {"passed": self.passed, "complete": complete, "seed": self.seed}
        return json.dumps(header | {"programs": programs, "ladder": timing_rows})

    def to_csv(self) -> str:
        """Return a CSV table with one row per program. Formula prefixes are escaped."""
        categories = self.grades[0].passes if self.grades else {}
        header = ["program", "result", "passed", "cases"]
        header += [f"{category} (of {counts.cases})" for category, counts in categories.items()]
        rows: list[Sequence[object]] = [
            [
                *header,
                "reason",
                *(
                    f"seconds: {timing_case.name} {timing_case.mode}"
                    for timing_case in self.timing_cases
                ),
                "points",
            ]
        ]
        for grade in self.grades:
            result = grade.failure.kind.value if grade.failure else "pass"
            row = [grade.program, result, grade.total.passed, grade.total.cases]
            row += [counts.passed for counts in grade.passes.values()]
            row += ["; ".join(reason for failure in grade.failures for reason in failure.reasons)]
            timings: list[object] = [
                round(timing, 3) if isinstance(timing, float) else timing
                for timing in grade.timings
            ]
            rows.append([*row, *(timings or [""] * len(self.timing_cases)), grade.points])
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows(
            [_escape_formula(cell) if isinstance(cell, str) else cell for cell in row]
            for row in rows
        )
        return text.getvalue()

    def to_junit(self) -> str:
        """Return a JUnit XML document, with a test suite per program and a test per case."""
        return format_junit(self.grades)

    def to_gradescope(self) -> str:
        """Return the contents of Gradescope's results.json, with a test per kind of case.

        Raises:
            InputError: There is not exactly one grade.
        """
        _check_single_program(len(self.grades))
        return format_gradescope(self.grades[0])

    def write(self, path: FilePath, *, gradescope: bool = False, force: bool = False) -> None:
        """Write the report to a file.

        Args:
            path: A .csv file for the table, .json for the full report, or .xml for JUnit.
            gradescope: Whether to write Gradescope's format instead, whatever the extension.
            force: Whether to overwrite an existing file.

        Raises:
            InputError: `path` has another extension, exists without `force`, or cannot be written.
        """
        match "gradescope" if gradescope else _get_report_extension(path):
            case ".csv":
                text = f"\ufeff{self.to_csv()}"  # Excel needs the byte order mark to read UTF-8
            case ".json":
                text = f"{self.to_json()}\n"
            case ".xml":
                text = self.to_junit()
            case _:
                text = self.to_gradescope()
        write_atomically(path, text.encode(), force)

    def save(self, folder: FilePath, *, force: bool = False) -> dict[Path, str]:
        """Save each program's first failure in a subdirectory named after the program.

        Its other failures are saved inside that, in failure-2, failure-3 and so on.

        Args:
            folder: The parent directory, which is created if necessary.
            force: Whether to overwrite existing files.

        Returns:
            The command line that reproduces each failure, by subdirectory.

        Raises:
            InputError: A file exists without `force`, or cannot be written.
        """
        commands = {}
        directories = _assign_directories(folder, [grade.program for grade in self.grades])
        for grade, directory in zip(self.grades, directories, strict=True):
            targets = _list_failure_directories(directory)
            for failure, target in zip(grade.failures, targets, strict=False):
                if failure.case and failure.mode:
                    outputs = {"expected.txt": failure.expected.encode(), "got.txt": failure.got}
                    write_directory(target, failure.case.input_files | outputs, force)
                    arguments = failure.case.list_arguments(target, failure.mode)
                    commands[target] = join_command([*split_command(grade.program), *arguments])
        return commands

    @staticmethod
    def check_targets(
        programs: Sequence[str],
        report: FilePath | None = None,
        output_directory: FilePath | None = None,
        *,
        gradescope: FilePath | None = None,
        force: bool = False,
        protected: Sequence[FilePath] = (),
    ) -> None:
        """Check in advance that `write` and `save` can succeed.

        Args:
            programs: The command lines that will be graded.
            report: The path for `write`, or None.
            output_directory: The directory for `save`, or None.
            gradescope: The path for `write` with `gradescope`, or None.
            force: Whether existing files may be overwritten.
            protected: Input files, which must never be overwritten.

        Raises:
            InputError: An output cannot be written, or is one of `protected`.
        """
        if report is not None:
            _get_report_extension(report)
            check_writable(report, force, protected)
        if gradescope is not None:
            _check_single_program(len(programs))
            check_writable(gradescope, force, protected)
        parents = (
            () if output_directory is None else _assign_directories(output_directory, programs)
        )
        for directory in chain.from_iterable(map(_list_failure_directories, parents)):
            if not (
                existing_ancestor := next(
                    path for path in [directory, *directory.parents] if path.exists()
                )
            ).is_dir():
                raise InputError("not a directory", str(existing_ancestor))
            for name in SAVED_FILE_NAMES if existing_ancestor == directory else ():
                check_writable(directory / name, force, protected)


def _get_report_extension(path: FilePath) -> str:
    if (extension := Path(path).suffix.lower()) not in (".csv", ".json", ".xml"):
        raise InputError("a report's extension must be .csv, .json or .xml", str(path))
    return extension


def _check_single_program(program_count: int) -> None:
    if program_count != 1:
        raise InputError(t"`gradescope` requires exactly one program, got {program_count}")


def _list_failure_directories(directory: Path) -> list[Path]:
    return [directory, *(directory / f"failure-{index + 1}" for index in range(1, MAX_FAILURES))]


def _assign_directories(parent: FilePath, programs: Iterable[str]) -> list[Path]:
    """Return a directory for each program, with names that are unique ignoring case."""
    names: dict[str, str] = {}
    for program in programs:
        stem = "-".join(re.findall(r"\w+(?:\.\w+)*", program))[-MAX_DIRECTORY_NAME_LENGTH:].lstrip(
            "-."
        )
        name, suffix = stem or "program", 1
        while name.casefold() in names:
            suffix += 1
            name = f"{stem or 'program'}-{suffix}"
        names[name.casefold()] = name
    return [Path(parent, name) for name in names.values()]


def _format_timing(timing: float | str) -> str:
    return timing if isinstance(timing, str) else f"{timing:.2f}"


def _escape_formula(cell: str) -> str:
    """Insert an apostrophe before any character that could start a spreadsheet formula.

    This includes one after a semicolon, which some spreadsheets treat as a delimiter.
    """
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])", r"\1'", escape_line(cell))


def _serialize_failure(failure: Failure) -> dict[str, object]:
    has_mode = failure.mode and not isinstance(failure.case, FillCase)
    return {
        "kind": failure.kind,
        "reasons": failure.reasons,
        "hints": failure.hints,
        "mode": str(failure.mode) if has_mode else None,
        "grid": failure.case and failure.case.lines,
        "words": failure.case and failure.case.words,
        "expected": failure.expected[:MAX_OUTPUT_BYTES],
        "got": failure.got[:MAX_OUTPUT_BYTES].decode(errors="replace"),
        "errors": failure.errors,
        "minimal": failure.is_minimal,
    }


def _serialize_grade(grade: Grade) -> dict[str, object]:
    return {
        "program": grade.program,
        "passed": grade.passed,
        "points": grade.points,
        "max_points": grade.max_points,
        "kinds": {category: counts._asdict() for category, counts in grade.passes.items()},
        "failure": grade.failure and _serialize_failure(grade.failure),
        "failures": list(map(_serialize_failure, grade.failures)),
        "timings": grade.timings,
    }
