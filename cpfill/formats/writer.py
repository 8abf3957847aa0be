"""The base class of the format writers."""

from collections.abc import Collection, Iterable, Sequence
from typing import ClassVar, Literal, NamedTuple

from cpfill.formats.crossword import Crossword
from cpfill.formats.features import FEATURES
from cpfill.formats.markup import has_non_italic_markup


class PuzzleAnswerPair(NamedTuple):
    """The unsolved and solved forms of a crossword. They differ only for a blackout."""

    puzzle: Crossword
    answer: Crossword


class Writer:
    """Serializer for one file format. A subclass overrides `to_bytes` or `render_files`."""

    unsupported_features: ClassVar[tuple[str, ...]]  # names in FEATURES
    warning_features: ClassVar[tuple[str, ...]] = ("markup",)  # omitted with only a warning
    supports_versions: ClassVar[bool] = False
    # Whether `versions` may continue with other solutions of the first one's blackout.
    accepts_alternatives: ClassVar[bool] = False
    needs_clues: ClassVar[bool] = False  # whether a puzzle without clues gets a word bank
    # Representation of the cells that `place` leaves empty. A void is outside the puzzle.
    unused_cells: ClassVar[Literal["open", "blocks", "voids"]] = "voids"
    extra_file_tags: tuple[str, ...] = ()  # such as "answer" for name-answer.svg

    def find_lost_features(self, crossword: Crossword) -> list[str]:
        """Return the features of `crossword` that the format omits and `drop` must permit."""
        return [name for name in self.unsupported_features if FEATURES[name](crossword)]

    def find_warning_features(self, crossword: Crossword) -> list[str]:
        """Return the features of `crossword` that the format omits with only a warning."""
        return [name for name in self.warning_features if FEATURES[name](crossword)]

    def check_characters(self, letters: Collection[str], texts: Iterable[str]) -> None:
        """Raise InputError if the format cannot encode `letters` or `texts`."""

    def to_bytes(self, crossword: Crossword) -> bytes:
        raise NotImplementedError

    def render_files(self, versions: Sequence[PuzzleAnswerPair]) -> list[bytes]:
        """Return the content of the main file, then of one file per `extra_file_tags` item."""
        return [self.to_bytes(versions[0].puzzle)]


class SheetWriter(Writer):
    """Base of pictures and web pages. Undrawable features only warn: the source keeps them."""

    unsupported_features = ("wildcards",)
    warning_features = ("styles", "hints")

    def find_warning_features(self, crossword: Crossword) -> list[str]:
        loses_markup = any(map(has_non_italic_markup, crossword.text_fields))
        return super().find_warning_features(crossword) + (["markup"] if loses_markup else [])
