"""Render crosswords and their boards as the bytes of one format.

A feature that the format does not support is an error, unless `drop` names it.
"""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any, TypedDict, Unpack

from cpfill.errors import InputError, check_type
from cpfill.formats.compose import (
    add_enumerations,
    list_entries,
    mark_givens_and_voids,
    merge_board,
)
from cpfill.formats.crossword import Crossword
from cpfill.formats.features import parse_feature_names
from cpfill.formats.print_options import PrintOptions
from cpfill.formats.registry import FORMATS, WRITER_BY_SUFFIX, import_object
from cpfill.formats.source import FilePath
from cpfill.formats.writer import PuzzleAnswerPair, Writer
from cpfill.messages import Message, Parameter
from cpfill.puzzle.board import Board
from cpfill.puzzle.formatting import format_list
from cpfill.puzzle.grid import OPEN, OPTIONAL, Line
from cpfill.puzzle.letters import split_into_cells
lazy from cpfill.construct.place.worksheets import with_word_bank

log = logging.getLogger(__name__)

NO_CLUES: Mapping[str, str] = MappingProxyType({})


class RenderOptions(TypedDict, total=False):
    """The arguments of Output that affect a file's content."""

    drop: Iterable[str] | str
    show: str | None
    font: FilePath | None
    paper: str | None
    layout: str | None
    word_bank: bool
    versions: bool
    language: str | None


class Renderer:
    """A format and its options, which Output documents. Errors refer to the file as `name`."""

    def __init__(
        self, suffix: str, name: str | None = None, **options: Unpack[RenderOptions]
    ) -> None:
        check_type("suffix", suffix, str, 'a string such as ".ipuz"')
        self.suffix, self._name, self.drop = (
            suffix.lower(),
            name,
            parse_feature_names(options.pop("drop", ())),
        )
        if self.suffix not in WRITER_BY_SUFFIX:
            raise self._create_error(f"file extension must be one of {', '.join(WRITER_BY_SUFFIX)}")
        self.is_picture = bool(FORMATS[self.suffix].print_options)
        language = options.pop("language", None)
        print_options: dict[str, Any] = {name: value for name, value in options.items() if value}
        self._print_options = PrintOptions(**print_options, language=language)
        writer = import_object(WRITER_BY_SUFFIX[self.suffix])
        self.writer: Writer = writer(self._print_options) if self.is_picture else writer()
        if self._print_options.versions and not self.writer.supports_versions:
            raise self._create_error(Message(t"`versions` requires a .pdf file"))
        for option in sorted(print_options.keys() - FORMATS[self.suffix].print_options):
            suffixes = format_list(key for key in FORMATS if option in FORMATS[key].print_options)
            raise self._create_error(Message(t"{Parameter(option)} applies only to {suffixes}"))

    def check_crossword(
        self, crossword: Crossword, clues: Mapping[str, str], word_list: Sequence[str]
    ) -> None:
        kept_clues = tuple(
            clue for clue in crossword.clues if crossword.grid.is_complete(clue.cells)
        )
        # A fill replaces every wildcard but those of the optional cells.
        wildcards = frozendict.fromkeys(crossword.grid.optional_cells, OPTIONAL)
        grid = replace(crossword.grid, wildcards=wildcards)
        solved = replace(crossword, grid=grid, lengths=(), words=(), clues=kept_clues)
        new_clues = [clues[word] for word in word_list if word in clues]
        self._check_losses(
            solved, ["clues"] if new_clues and "clues" in self.writer.unsupported_features else []
        )
        letters = solved.grid.letters.union(*map(split_into_cells, word_list))
        self.writer.check_characters(letters, [*new_clues, *solved.text_fields])

    def pair_with_board(
        self,
        crossword: Crossword,
        board: Board,
        clues: Mapping[str, str],
        lists_words: bool,
        close_open: bool,
        phrases: Mapping[str, str],
    ) -> PuzzleAnswerPair:
        """Merge `board` into `crossword`. `Output.write` documents the parameters."""
        unused = self.writer.unused_cells if close_open else "open"
        solved = merge_board(crossword, board, clues, close_open=unused != "open")
        solved = add_enumerations(solved, phrases, crossword)
        if unused == "voids":
            solved = mark_givens_and_voids(crossword, solved)
        if self.is_picture and crossword.lengths:
            words = map(solved.grid.get_text, solved.grid.slots)
            bank = (phrases.get(word, word) for word in words if self._print_options.word_bank)
            return PuzzleAnswerPair(
                replace(crossword, words=tuple(bank), is_worksheet=True), solved
            )
        if self.is_picture and (lists_words or self._needs_word_bank(solved)):
            solved = self._to_worksheet(solved, list_entries(board, solved.grid), phrases)
        return PuzzleAnswerPair(solved, solved)

    def pair_without_board(self, crossword: Crossword) -> PuzzleAnswerPair:
        """Return the puzzle and answer of a crossword that has no board to merge."""
        grid = crossword.grid
        if crossword.lengths or crossword.words:
            crossword = replace(crossword, is_worksheet=True)
        elif self._needs_word_bank(crossword):
            if OPEN in grid.cells:
                raise self._create_error(Message(t"`word_bank` needs a filled grid"))
            entries = [clue.cells for clue in crossword.list_printed_clues() if clue.cells]
            entries = list(grid.slots) if set(entries) <= set(grid.slots) else entries
            crossword = self._to_worksheet(crossword, entries, NO_CLUES)
        return PuzzleAnswerPair(crossword, crossword)

    def _needs_word_bank(self, crossword: Crossword) -> bool:
        lacks_clues = not crossword.has_clues and OPEN not in crossword.grid.cells
        return self._print_options.word_bank or (self.writer.needs_clues and lacks_clues)

    def _to_worksheet(
        self, crossword: Crossword, entries: Sequence[Line], phrases: Mapping[str, str]
    ) -> Crossword:
        crossword = replace(crossword, is_worksheet=True)
        return with_word_bank(crossword, entries, phrases, self._print_options.word_bank)

    def render_files(self, versions: Sequence[PuzzleAnswerPair]) -> list[bytes]:
        """Return the content of the main file, followed by that of any extra files."""
        for puzzle, _ in versions:
            self._check_losses(puzzle)
            if not self.is_picture:  # a picture checks only the characters that it prints
                self.writer.check_characters(puzzle.grid.letters, puzzle.text_fields)
        if omitted := [
            name for name in self.writer.find_warning_features(puzzle) if name not in self.drop
        ]:
            log.warning("%s leaves out this puzzle's %s", self.suffix, format_list(omitted))
            self.drop = self.drop.union(omitted)  # warn only once
        return self.writer.render_files(versions)

    def _check_losses(self, crossword: Crossword, also_lost: Sequence[str] = ()) -> None:
        lost = dict.fromkeys([*also_lost, *self.writer.find_lost_features(crossword)])
        if names := [name for name in lost if name not in self.drop]:
            # .ipuz supports the most features, so it is suggested first.
            suffixes = [".ipuz", *WRITER_BY_SUFFIX]
            capable_suffixes = (
                suffix
                for suffix in suffixes
                if not lost.keys() & import_object(WRITER_BY_SUFFIX[suffix]).unsupported_features
            )
            other = next(capable_suffixes, self.suffix)
            suggestion = "" if other == self.suffix else f"write {other}, or "
            raise self._create_error(
                Message(
                    t"{self.suffix} cannot hold this puzzle's {', '.join(names)}: "
                    t"{suggestion}permit the loss with `drop` {','.join(names)}"
                )
            )

    def _create_error(self, message: str) -> InputError:
        return InputError(message, self._name)
