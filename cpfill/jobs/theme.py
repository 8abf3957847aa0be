"""Theme puzzles: theme words to be assigned to the slots of one template."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from cpfill.errors import check_booleans
from cpfill.formats.read import read_crossword
from cpfill.formats.source import DEFAULT_DIALECT, Dialect, FilePath, get_display_name
from cpfill.jobs.arguments import set_fields, validate_word_lengths
from cpfill.puzzle.grid import OPEN, Grid, GridSource, reject_wildcards
from cpfill.puzzle.words import normalize_phrases

log = logging.getLogger(__name__)


@dataclass(frozen=True, init=False)
class Theme:
    """Assign each theme word to a distinct slot of a template.

    Args:
        grid: The template.
        words: The theme words.
        symmetric: Whether the words' slots must be symmetric under a 180-degree rotation.
        ordered: Whether the words must appear in the given order.
        name: The template's name, for messages.

    Raises:
        InputError: There are no words, or a word is invalid or has one letter.
    """

    grid: Grid
    words: tuple[str, ...]
    symmetric: bool
    ordered: bool
    name: str

    def __init__(
        self,
        grid: GridSource,
        words: Iterable[str],
        symmetric: bool = False,
        ordered: bool = False,
        name: str = "template",
    ) -> None:
        check_booleans(symmetric=symmetric, ordered=ordered)
        set_fields(
            self,
            grid=reject_wildcards(Grid.of(grid), "theme"),
            words=validate_word_lengths(normalize_phrases(words)),
            symmetric=symmetric,
            ordered=ordered,
            name=name,
        )

    @classmethod
    def read(
        cls,
        path: FilePath,
        words: Iterable[str],
        *,
        dialect: Dialect = DEFAULT_DIALECT,
        symmetric: bool = False,
        ordered: bool = False,
    ) -> Self:
        """Read a template from a file. The letters of a fully filled grid are ignored.

        Args:
            path: The template file.
            words: As in the constructor.
            dialect: How the file is decoded.
            symmetric: As in the constructor.
            ordered: As in the constructor.

        Returns:
            The puzzle, named after the file.

        Raises:
            InputError: The file is unreadable or invalid, or `words` is invalid.
        """
        grid = read_crossword(path, dialect).grid
        return cls.from_template(
            grid, words, os.path.basename(get_display_name(path)), symmetric, ordered
        )

    @classmethod
    def from_template(
        cls,
        grid: Grid,
        words: Iterable[str],
        name: str,
        symmetric: bool = False,
        ordered: bool = False,
    ) -> Self:
        """Create a theme puzzle, clearing the letters of `grid` if it is fully filled."""
        if grid.letters and OPEN not in grid.cells:
            log.warning("%s is fully filled, so only its blocks and bars are used", name)
            grid = grid.clear_letters()
        return cls(grid, words, symmetric, ordered, name)
