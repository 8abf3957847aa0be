"""Write crosswords to files, in the format that the extension names.

All files of a run are rendered in memory, and then written atomically: all or none.
"""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from cpfill.construct.output.rendering import NO_CLUES, Renderer
from cpfill.formats.crossword import Crossword
from cpfill.formats.output_files import (
    check_writable,
    find_numbered_files,
    matches_any_file,
    write_all_atomically,
)
from cpfill.formats.registry import WRITER_BY_SUFFIX
from cpfill.formats.source import FilePath, check_path
from cpfill.formats.writer import PuzzleAnswerPair
from cpfill.puzzle.board import Board
from cpfill.puzzle.formatting import format_list
lazy from cpfill.construct.output.alternatives import find_alternatives
lazy from cpfill.jobs import Blackout

log = logging.getLogger(__name__)


class Output:
    """An output file, validated before solving and written afterwards.

    Args:
        path: The file, whose extension selects the format. Several boards get numbered files.
        force: Whether to overwrite existing files.
        drop: The names of features that may be lost if the format does not support them.
        show: What a picture shows: "puzzle", "answer" or "both".
        font: A font file for a picture.
        paper: A picture's paper size: "a4" or "letter".
        layout: A picture's layout: "standard" or "submission".
        word_bank: Whether a picture lists all the words.
        versions: Whether all boards go into one PDF.
        language: The language of a picture's headings.
        max_boards: The maximum number of boards that will be written, or None for any number.
        protected: Files that are never overwritten, even with `force`, such as word lists.

    Raises:
        InputError: A path is not writable, or the format or an option is unsupported.
    """

    SUFFIXES = tuple(WRITER_BY_SUFFIX)

    def __init__(
        self,
        path: FilePath,
        *,
        force: bool = False,
        drop: Iterable[str] | str = (),
        show: str | None = None,
        font: FilePath | None = None,
        paper: str | None = None,
        layout: str | None = None,
        word_bank: bool = False,
        versions: bool = False,
        language: str | None = None,
        max_boards: int | None = 1,
        protected: Iterable[FilePath] = (),
    ) -> None:
        check_path(path)
        self.path, self.force, self.protected = Path(path), force, tuple(protected)
        self._versions = versions
        self._renderer = Renderer(
            self.path.suffix,
            str(self.path),
            drop=drop,
            show=show,
            font=font,
            paper=paper,
            layout=layout,
            word_bank=word_bank,
            versions=versions,
            language=language,
        )
        self.suffix, self.is_picture = self._renderer.suffix, self._renderer.is_picture
        self.supports_clues = "clues" not in self._renderer.writer.unsupported_features
        self._check_paths(1 if versions else max_boards)

    def _check_paths(self, max_boards: int | None) -> None:
        numbers = (
            [] if max_boards == 1 else [number for number, _ in find_numbered_files(self.path)]
        )
        for number in (None, *(n for n in numbers if max_boards is None or n <= max_boards)):
            for name in self._get_paths(number):
                check_writable(name, self.force, self.protected)

    def check(
        self,
        crossword: Crossword,
        *,
        clues: Mapping[str, str] = NO_CLUES,
        word_list: Sequence[str] = (),
    ) -> None:
        """Check, before solving, that the format supports the solved crossword.

        Args:
            crossword: The unsolved crossword.
            clues: Clues by word.
            word_list: The words that are certain to be on the board.

        Raises:
            InputError: The format lacks a feature that `drop` does not name, or a character.
        """
        self._renderer.check_crossword(crossword, clues, word_list)

    def write(
        self,
        crosswords: Crossword | Sequence[Crossword],
        boards: Sequence[Board] = (),
        *,
        clues: Mapping[str, str] = NO_CLUES,
        word_list: Sequence[str] = (),
        close_open: bool = False,
        phrases: Mapping[str, str] = NO_CLUES,
        blackout: Blackout | None = None,
    ) -> list[Path]:
        """Write each board in its crossword or, if there are no boards, the crossword alone.

        Args:
            crosswords: One crossword for all the boards, or one per board.
            boards: The solutions.
            clues: Clues by word.
            word_list: The placed words. A picture lists those that have no clue.
            close_open: Whether the cells that remain empty are excluded from the puzzle.
            phrases: The words as they were typed, as in `WordList.phrases`.
            blackout: The puzzle that `boards` solve. A web page accepts its other solutions too.

        Returns:
            The paths written.

        Raises:
            InputError: As for `check`, or a file is not writable.
        """
        if isinstance(crosswords, Crossword):
            crosswords = [crosswords] * max(1, len(boards))
        pairs = [
            self._renderer.pair_with_board(
                crossword, board, clues, bool(word_list), close_open, phrases
            )
            for crossword, board in zip(crosswords, boards, strict=False)
        ] or [self._renderer.pair_without_board(crosswords[0])]
        alternatives = []
        if blackout and boards and self._renderer.writer.accepts_alternatives:
            alternatives = [
                self._renderer.pair_with_board(crosswords[0], board, clues, False, False, phrases)
                for board in find_alternatives(blackout)
            ]
        if len(pairs) == 1 or self._versions:
            files = self._render_files(None, [*pairs, *alternatives])
        else:
            numbered = (
                self._render_files(number, [pair, *alternatives])
                for number, pair in enumerate(pairs, 1)
            )
            files = {path: data for board_files in numbered for path, data in board_files.items()}
        write_all_atomically(files, self.force, self.protected)
        self._warn_about_stale_files(list(files))
        return list(files)

    def _get_paths(self, number: int | None) -> list[Path]:
        """Return the paths for board `number`: name.svg and name-answer.svg, or name-2.svg."""
        stem = self.path.stem if number is None else f"{self.path.stem}-{number}"
        stems = [stem, *(f"{stem}-{tag}" for tag in self._renderer.writer.extra_file_tags)]
        return list(map(self.path.with_stem, stems))

    def _render_files(
        self, number: int | None, versions: Sequence[PuzzleAnswerPair]
    ) -> dict[Path, bytes]:
        return dict(
            zip(self._get_paths(number), self._renderer.render_files(versions), strict=False)
        )

    def _warn_about_stale_files(self, written: list[Path]) -> None:
        """Warn about files that remain from an earlier run with a different number of boards."""
        if not self._get_paths(1)[0].exists():
            return
        found = {*self._get_paths(None), *(path for _, path in find_numbered_files(self.path))}
        others = sorted(found.difference(written), key=lambda path: (len(path.name), path))
        if stale := [
            str(path)
            for path in others
            if path.exists() and not matches_any_file(path, self.protected)
        ]:
            log.warning("files from an earlier run were not replaced: %s", format_list(stale))
