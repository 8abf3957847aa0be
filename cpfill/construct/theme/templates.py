"""Read theme templates from files and directories."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from cpfill.context import SearchContext
from cpfill.errors import InputError, check_type
from cpfill.formats.crossword import Crossword
from cpfill.formats.read import read_crossword
from cpfill.formats.source import DEFAULT_DIALECT, Dialect, FilePath, get_display_name
from cpfill.puzzle.grid import Grid, GridSource
lazy from cpfill.construct.theme.builtin_templates import load_builtin_templates

log = logging.getLogger(__name__)

TEMPLATE_SUFFIXES = ("", ".txt", ".grid", ".csv", ".tsv", ".ipuz", ".puz")

# Named grids, or files and directories. None selects the built-in templates.
Templates = Mapping[str, GridSource] | Iterable[FilePath] | FilePath | None


def read_templates(
    paths: Iterable[FilePath] | FilePath | None = None,
    dialect: Dialect = DEFAULT_DIALECT,
    *,
    style: str | None = None,
    time_limit: float | None = None,
) -> dict[str, Crossword]:
    """Read theme templates.

    Args:
        paths: Files and directories, or None for the built-in templates.
        dialect: How the files are parsed.
        style: The style of the built-in templates: "american" (the default) or "british".
        time_limit: The timeout for reading, in seconds.

    Returns:
        The templates by file name, or by path where two files have the same name.

    Raises:
        InputError: A file is invalid, a directory has no templates, or `style` is given with
            `paths`.
        OutOfTime: The time limit expired.
    """
    if paths is None:
        grids = load_builtin_templates(style or "american")
        return {name: Crossword(grid) for name, grid in grids.items()}
    if style is not None:
        raise InputError(t"`style` selects built-in templates, and cannot be used with `templates`")
    check_type("templates", paths, Iterable | os.PathLike, "a path or a list of paths")
    context = SearchContext(time_limit)
    paths = [paths] if isinstance(paths, str | os.PathLike) else paths
    files = dict.fromkeys(file for path in paths for file in _list_template_files(os.fspath(path)))
    names = Counter(map(os.path.basename, files))
    templates = {}
    for file in files:
        context.check_deadline()
        name = os.path.basename(file)
        templates[get_display_name(name if names[name] == 1 else file)] = read_crossword(
            file, dialect
        )
    return templates


def load_template_grids(templates: Templates, time_limit: float | None) -> dict[str, Grid]:
    if isinstance(templates, Mapping):
        return {name: Grid.of(grid) for name, grid in templates.items()}
    crosswords = read_templates(templates, time_limit=time_limit)
    return {name: crossword.grid for name, crossword in crosswords.items()}


def _list_template_files(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [os.path.normpath(path)]
    files: list[str] = []
    skipped: list[str] = []
    for directory, subdirectories, names in os.walk(path):
        subdirectories[:] = sorted(name for name in subdirectories if not name.startswith("."))
        for name in sorted(name for name in names if not name.startswith(".")):
            is_grid = Path(name).suffix.lower() in TEMPLATE_SUFFIXES
            (files if is_grid else skipped).append(os.path.normpath(os.path.join(directory, name)))
    if skipped:
        log.warning(
            "skipped %d file(s) without a template extension, such as %s", len(skipped), skipped[0]
        )
    if not files:
        raise InputError("directory contains no templates", path)
    return files
