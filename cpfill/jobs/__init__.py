"""The four puzzle types, immutable and validated on construction. See docs/rules.md."""

from cpfill.errors import InputError, check_type
from cpfill.jobs.arguments import WordSource, to_word_list
from cpfill.jobs.blackout import MIN_BLACKOUT_WORD_LENGTH, Blackout, read_blackout
from cpfill.jobs.fill import Fill
from cpfill.jobs.place import Place, PlaceRule, get_words_to_place
from cpfill.jobs.theme import Theme

__all__ = [
    "MIN_BLACKOUT_WORD_LENGTH",
    "Blackout",
    "Fill",
    "Place",
    "PlaceRule",
    "Puzzle",
    "Theme",
    "WordSource",
    "check_puzzle",
    "check_search_input",
    "get_words_to_place",
    "is_crisscross",
    "read_blackout",
    "to_word_list",
]

Puzzle = Blackout | Place | Theme | Fill


def is_crisscross(puzzle: Puzzle) -> bool:
    return isinstance(puzzle, Place) and puzzle.rule == PlaceRule.CRISSCROSS


def check_puzzle(puzzle: Puzzle) -> None:
    check_type("puzzle", puzzle, Puzzle, "a Blackout, Place, Theme or Fill")


def check_search_input(puzzle: Puzzle) -> None:
    """Run `check_puzzle`, and reject a Fill whose grid contains a complete banned word.

    Fill itself accepts that input, because a Draft holds it until `revise` replaces the word.
    """
    check_puzzle(puzzle)
    if isinstance(puzzle, Fill):
        for word, slot in puzzle.find_banned_entries().items():
            raise InputError(
                t"{word} is banned, but is complete in the grid at "
                t"{puzzle.grid.get_slot_name(slot)}, and fill keeps every letter: "
                t"replace it by revise, with `ban` {word}"
            )
