"""The words that are fit for a classroom.

unfit_words.txt (model-labelled) lists words that are not offensive, but are about sex, drugs,
alcohol, firearms or atrocities, or are insults. They stay in the word list, so that the proof of
uniqueness and saved puzzles do not depend on this file.
"""

from functools import cache
from pathlib import Path

from cpfill.formats.wordlists.offensive import expand_inflections, load_flagged_words
from cpfill.formats.wordlists.phrases import find_offensive_word, split_phrase
from cpfill.formats.wordlists.stems import get_stems


@cache
def load_unfit_words() -> frozenset[str]:
    labelled_words = Path(__file__).with_name("unfit_words.txt").read_text("ascii").split()
    return expand_inflections(labelled_words) | load_flagged_words()


def is_fit_for_classroom(entry: str) -> bool:
    """Return whether `entry` has no unfit word, and none that derives from one."""
    words = get_stems(entry).union(split_phrase(entry))
    return load_unfit_words().isdisjoint(words) and not find_offensive_word(entry)
