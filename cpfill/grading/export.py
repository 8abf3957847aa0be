"""Write test cases and their expected outputs as plain files."""

import csv
import io
import logging
from collections.abc import Mapping
from pathlib import Path

from cpfill.errors import InputError
from cpfill.formats.output_files import check_writable, write_all_atomically
from cpfill.grading.cases import Case, FillCase, Mode
from cpfill.grading.reference import (
    MAX_LISTED_BOARDS,
    ReferenceSolver,
    format_blackouts,
    format_fills,
)

log = logging.getLogger(__name__)

INDEX_NAME = "runs.csv"


def write_cases(
    directory: Path,
    plan: Mapping[str, tuple[Case, list[Mode]]],
    reference: ReferenceSolver,
    force: bool,
) -> list[Path]:
    """Write a subdirectory per case of `plan`, and an index with a row per run."""
    index = io.StringIO()
    writer = csv.writer(index, lineterminator="\n")
    writer.writerow(["case", "kind", "arguments", "expected", "compare"])
    files_by_directory = {}
    for name, (case, modes) in plan.items():
        files = files_by_directory[directory / name] = case.input_files
        for mode in modes:
            if not (expectation := _get_expectation(case, mode, reference)):
                log.warning("%s has over %d boards: a run is left out", name, MAX_LISTED_BOARDS)
                continue
            suffixes = [] if isinstance(case, FillCase) else mode.arguments
            file_name = "-".join(["expected", *suffixes]) + ".txt"
            files[file_name] = expectation[0].encode()
            arguments = " ".join(case.list_arguments(Path(name), mode)).replace("\\", "/")
            writer.writerow([name, case.category, arguments, f"{name}/{file_name}", expectation[1]])
    case_directories = list(files_by_directory)
    files_by_directory[directory] = {INDEX_NAME: index.getvalue().encode()}
    for target, files in files_by_directory.items():
        for file_name in files if target.is_dir() else ():
            check_writable(target / file_name, force)
    for target, files in files_by_directory.items():
        write_directory(target, files, force)
    return case_directories


def _get_expectation(case: Case, mode: Mode, reference: ReferenceSolver) -> tuple[str, str] | None:
    """Return the expected output and how to compare with it, or None if it has too many boards."""
    if not mode.print_boards:
        return reference.format_expected_output(case, mode), "exact"
    search = reference.create_search(case, mode.connected)
    boards = sorted(search.iter_boards(MAX_LISTED_BOARDS + 1), key=str)
    if len(boards) > MAX_LISTED_BOARDS:
        return None
    comparison = "exact" if len(boards) < 2 else "any-order" if mode.all_solutions else "any-one"
    if isinstance(case, FillCase):
        return format_fills(boards), comparison
    return format_blackouts(reference.get_expected_count(case, mode), boards), comparison


def write_directory(directory: Path, files: Mapping[str, bytes], force: bool) -> None:
    """Create `directory` if necessary, and write `files` in it, by name."""
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot create directory: {error.strerror}", str(directory)) from None
    write_all_atomically({directory / name: data for name, data in files.items()}, force)
