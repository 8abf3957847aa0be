"""Output path validation and atomic file writes."""

import os
import re
import shutil
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from cpfill.errors import InputError, check_booleans
from cpfill.formats.source import STANDARD_INPUT, FilePath, check_path
from cpfill.messages import Message


def check_writable(path: FilePath, force: bool, protected: Iterable[FilePath] = ()) -> None:
    """Check that a file can be written at `path`.

    Args:
        path: The output file.
        force: Whether an existing file may be replaced.
        protected: Input word lists, which are never replaced.

    Raises:
        InputError: The directory is missing or read-only, `path` is protected or not a regular
            file, or it exists and `force` is false.
    """
    check_path(path)
    check_booleans(force=force)
    target = os.path.realpath(path)
    directory = os.path.dirname(target)
    if not os.path.isdir(directory):
        problem = f"output directory {os.path.dirname(path) or directory!r} does not exist"
    elif os.path.exists(target) and not os.path.isfile(target):
        problem = "the output path is a directory or device, not a regular file"
    elif matches_any_file(target, protected):
        problem = "this is a word list that is being read: write to another file"
    elif os.path.exists(target) and not force:
        problem = Message(t"the file exists: give `force` to replace it")
    elif not all(
        os.access(candidate, os.W_OK)
        for candidate in (directory, target)
        if os.path.exists(candidate)
    ):
        problem = "no write permission for the output file or its directory"
    else:
        return
    raise InputError(problem, os.fspath(path))


def matches_any_file(path: FilePath, others: Iterable[FilePath]) -> bool:
    """Return whether `path` is the same file as one of `others`, through links or stdin too."""
    paths = ("/dev/stdin" if other == STANDARD_INPUT else other for other in others)
    existing = filter(os.path.exists, paths)
    return os.path.exists(path) and any(os.path.samefile(path, other) for other in existing)


def find_numbered_files(path: Path) -> list[tuple[int, Path]]:
    """Return (number, path) for files such as name-2.svg and name-2-answer.svg next to name.svg."""
    pattern = re.compile(rf"{re.escape(path.stem)}-([1-9][0-9]*)(-answer)?{re.escape(path.suffix)}")
    matches = (pattern.fullmatch(file.name) for file in path.parent.glob("*-*"))
    return sorted((int(match[1]), path.with_name(match[0])) for match in matches if match)


def write_atomically(path: FilePath, data: bytes, force: bool) -> None:
    write_all_atomically({Path(path): data}, force)


def write_all_atomically(
    files: Mapping[Path, bytes], force: bool, protected: Collection[FilePath] = ()
) -> None:
    """Write `files` to temporary files, and rename them only after all writes have succeeded."""
    for path in files:
        check_writable(path, force, protected)
    targets = {path: Path(os.path.realpath(path)) for path in files}  # preserve symlinks
    temporary_paths = {
        path: targets[path].with_name(f".cpfill-{os.urandom(8).hex()}") for path in files
    }
    try:
        for path, data in files.items():
            _write_temporary_file(temporary_paths[path], data, targets[path])
        for path in files:
            temporary_paths[path].replace(targets[path])
    except OSError as error:
        raise InputError(f"cannot write this file: {error.strerror}", str(path)) from None
    finally:
        for temporary_path in temporary_paths.values():
            if os.path.exists(temporary_path):
                temporary_path.unlink()


def _write_temporary_file(temporary_path: Path, data: bytes, target: Path) -> None:
    with temporary_path.open("xb") as file:
        if target.exists():
            shutil.copymode(target, temporary_path)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
