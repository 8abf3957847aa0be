"""Fill puzzles, and the slots and cells that they leave to the solver."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Self

from cpfill.errors import InputError, check_booleans, check_integer, check_type
from cpfill.formats.locks import infer_locks, list_locks
from cpfill.formats.read import read_crossword
from cpfill.formats.source import DEFAULT_DIALECT, Dialect, FilePath
from cpfill.jobs.arguments import WordSource, normalize_required_words, set_fields, to_word_list
from cpfill.puzzle.grid import OPEN, Grid, GridSource, Line, Region
from cpfill.puzzle.letters import expand_rebuses, split_into_cells
from cpfill.puzzle.words import DEFAULT_SCORE, WordList, normalize_phrases
lazy from cpfill.formats.wordlists.phrases import find_offensive_word


@dataclass(frozen=True, init=False)
class Fill:
    """Assign a word from the list to every slot.

    Args:
        grid: The grid, with any given letters. A slot through a * is not filled, but some word
            must still fit it. A cell such as {AE} takes one of those letters.
        words: The word list, a path or words. None selects the built-in list.
        min_score: The minimum score of a chosen word.
        banned: Words that must not be chosen.
        allow_repeats: Whether a word may be used more than once.
        max_shared: The maximum length of a substring that two entries may share.
        region: (top, left, bottom, right), inclusive and from 0. Only slots with an open cell in it
            are filled.
        required: Words that must be entries.
        pangram: Whether every letter of the alphabet must appear.
        distinct_roots: Whether two forms of one word are forbidden.
        preferred: Topic words, which are added to the list and favoured in a single fill.
        allow_offensive: Whether a single fill may choose an entry that `check` calls offensive.

    Raises:
        InputError: A value is invalid, or `allow_repeats` and `distinct_roots` are both set.
    """

    grid: Grid
    words: WordList
    min_score: int = 1
    banned: tuple[str, ...] = ()
    allow_repeats: bool = False
    max_shared: int | None = None  # maximum length of a substring that two entries share
    region: Region | None = None
    required: tuple[str, ...] = ()  # words that must be entries
    pangram: bool = False
    distinct_roots: bool = False  # whether two forms of one word are forbidden
    preferred: tuple[str, ...] = ()  # a single fill maximizes the letters in these words
    allow_offensive: bool = False  # affects only a single fill

    def __init__(
        self,
        grid: GridSource,
        words: WordSource = None,
        min_score: int = 1,
        banned: Iterable[str] = (),
        allow_repeats: bool = False,
        max_shared: int | None = None,
        region: Region | None = None,
        required: Iterable[str] = (),
        pangram: bool = False,
        distinct_roots: bool = False,
        preferred: WordSource = (),
        allow_offensive: bool = False,
    ) -> None:
        check_type("min_score", min_score, Real, "a number")
        check_booleans(
            allow_repeats=allow_repeats,
            pangram=pangram,
            distinct_roots=distinct_roots,
            allow_offensive=allow_offensive,
        )
        if allow_repeats and distinct_roots:
            raise InputError(t"`allow_repeats` and `distinct_roots` are mutually exclusive")
        if max_shared is not None:
            check_integer("max_shared", max_shared, minimum=1)
        grid = Grid.of(grid)
        grid.get_region_cells(region)  # raises if `region` is outside the grid
        preferred_list = to_word_list(preferred or ())
        set_fields(
            self,
            grid=grid,
            words=to_word_list(words).merge_with_min_score(
                preferred_list, max(min_score, DEFAULT_SCORE)
            ),
            min_score=min_score,
            banned=normalize_phrases(banned, "banned"),
            allow_repeats=allow_repeats,
            max_shared=max_shared,
            region=None if region is None else tuple(region),
            required=normalize_required_words(required),
            pangram=pangram,
            distinct_roots=distinct_roots,
            preferred=tuple(preferred_list.scores),
            allow_offensive=allow_offensive,
        )

    @classmethod
    def read(
        cls,
        path: FilePath,
        words: WordSource = None,
        *,
        blank: bool = False,
        dialect: Dialect = DEFAULT_DIALECT,
        min_score: int = 1,
        banned: Iterable[str] = (),
        allow_repeats: bool = False,
        max_shared: int | None = None,
        region: Region | None = None,
        required: Iterable[str] = (),
        pangram: bool = False,
        distinct_roots: bool = False,
        preferred: WordSource = (),
        allow_offensive: bool = False,
    ) -> Self:
        """Read a fill puzzle from a file. The file's banned words are added to `banned`.

        Args:
            path: The puzzle file.
            words: As in the constructor, like all the parameters after `dialect`.
            blank: Clear the letters in `region` or the whole grid, except for locked entries. Locks
                that are only inferred are ignored when the whole grid is cleared.
            dialect: How the files are decoded.

        Returns:
            The puzzle.

        Raises:
            InputError: A file is unreadable or invalid, or a value is invalid.
        """
        check_booleans(blank=blank)
        crossword, word_list = read_crossword(path, dialect), to_word_list(words, dialect)
        grid = crossword.grid
        if blank:
            marked = (
                crossword
                if region is None and crossword.locked is None
                else infer_locks(crossword, word_list)
            )
            grid = grid.clear_letters(region, preserved_lines=list_locks(marked))
        return cls(
            grid,
            word_list,
            min_score,
            crossword.with_bans(banned).banned,
            allow_repeats,
            max_shared,
            region,
            required,
            pangram,
            distinct_roots,
            preferred,
            allow_offensive,
        )

    def rejects_as_offensive(self, word: str) -> bool:
        """Return whether `word` is offensive, and the user has not asked for it or allowed it."""
        if self.allow_offensive or not find_offensive_word(word := expand_rebuses(word)):
            return False
        # A personal score of 0 is a ban, not a request.
        scored_words = (w for w in self.words.personal_words if self.words.scores[w] > 0)
        requested_words = (*self.required, *self.preferred, *scored_words)
        return word not in map(expand_rebuses, requested_words)

    def find_banned_entries(self) -> dict[str, Line]:
        """Map each word of `banned` that is complete in the grid to its slot."""
        slots = self.given_slots if self.banned else ()
        given = {expand_rebuses(self.grid.get_text(slot)): slot for slot in slots}
        return {word: slot for word in self.banned if (slot := given.get(expand_rebuses(word)))}

    def exempt_given_entries(self) -> Self:
        """Return a copy without the bans on words that are complete in the grid."""
        exempt = self.find_banned_entries()
        banned = tuple(word for word in self.banned if word not in exempt)
        return replace(self, banned=banned) if exempt else self

    @cached_property
    def cells_to_fill(self) -> frozenset[int]:
        """The open cells of every slot that has one in the region, and no optional cell."""
        grid, region_cells = self.grid, self.grid.get_region_cells(self.region)
        open_cells_by_slot = [
            [cell for cell in slot if grid.cells[cell] == OPEN]
            for slot in filter(grid.optional_cells.isdisjoint, grid.slots)
        ]
        return frozenset().union(
            *(
                open_cells
                for open_cells in open_cells_by_slot
                if any(cell in region_cells for cell in open_cells)
            )
        )

    @cached_property
    def given_slots(self) -> tuple[Line, ...]:
        """The entries that are complete already."""
        return tuple(filter(self.grid.is_complete, self.grid.slots))

    @cached_property
    def slots_to_fill(self) -> tuple[Line, ...]:
        return tuple(slot for slot in self._affected_slots if self._is_completed_by_fill(slot))

    @cached_property
    def boundary_slots(self) -> tuple[Line, ...]:
        """Slots that a region or a * leaves partly filled. Some word must still fit each."""
        return tuple(slot for slot in self._affected_slots if not self._is_completed_by_fill(slot))

    @cached_property
    def missing_required_words(self) -> tuple[str, ...]:
        """The required words that are not complete in the grid already."""
        given = {expand_rebuses(self.grid.get_text(slot)) for slot in self.given_slots}
        return tuple(word for word in self.required if word not in given)

    @cached_property
    def missing_pangram_letters(self) -> tuple[str, ...]:
        """The letters that `pangram` requires and the grid does not yet contain."""
        present = {
            part for cell in self.grid.letters for part in split_into_cells(expand_rebuses(cell))
        }
        alphabet = self.words.alphabet if self.pangram else ()
        return tuple(letter for letter in alphabet if letter not in present)

    @property
    def _affected_slots(self) -> list[Line]:
        """The slots with a cell to fill, or with both an optional cell and a cell in the region
        that is not optional.
        """
        optional_cells, region_cells = (
            self.grid.optional_cells,
            self.grid.get_region_cells(self.region),
        )
        return [
            slot
            for slot in self.grid.slots
            if not self.cells_to_fill.isdisjoint(slot)
            or (
                not optional_cells.isdisjoint(slot)
                and any(cell in region_cells and cell not in optional_cells for cell in slot)
            )
        ]

    def _is_completed_by_fill(self, slot: Line) -> bool:
        return all(self.grid.cells[cell] != OPEN or cell in self.cells_to_fill for cell in slot)
