"""Offensive words: better-profanity's list, and three model-labelled lists that correct it.

- also_offensive.txt adds slurs and derived forms. These and better-profanity's words are excluded
  from the built-in list, so the file must not change: saved puzzles depend on it.
- never_chosen.txt adds more slurs. The built-in list includes them with score 0.
- harmless.txt lists flagged words with a common inoffensive sense, such as POT and SLOPE.
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from cpfill.cache import get_package_file

PROFANITY_FILE = get_package_file("better_profanity", "profanity_wordlist.txt")
EXTRA_OFFENSIVE_FILE = Path(__file__).with_name("also_offensive.txt")
ZERO_SCORE_FILE = Path(__file__).with_name("never_chosen.txt")
HARMLESS_FILE = Path(__file__).with_name("harmless.txt")

# Flagged inside phrases too. Most other words also occur in harmless phrases or names.
OFFENSIVE_SUBSTRINGS = (
    "ASSHOLE BITCH CUNT DILDO FAGGOT FUCK GYPSY MIDGET NIGGA NIGGER PISS SHIT SLUT TWAT WHORE"
)

DOUBLING_SUFFIX = re.compile("[^AEIOU][AEIOU][^AEIOUWXY]$")
# letters: STOP gives STOPPED, but VISIT and longer words mostly do not double
MAX_DOUBLING_LENGTH = 5


@cache
def load_flagged_words() -> frozenset[str]:
    """Return all potentially offensive words, for uses where false positives are acceptable."""
    return expand_inflections(load_excluded_stems()) | load_zero_score_words()


@cache
def load_offensive_words() -> frozenset[str]:
    """Return the flagged words that have no common inoffensive sense."""
    return load_flagged_words() - expand_inflections(HARMLESS_FILE.read_text("utf-8").split())


@cache
def list_offensive_substrings() -> list[str]:
    """Return the words that make any phrase containing them offensive."""
    return sorted(expand_inflections(OFFENSIVE_SUBSTRINGS.split()))


def load_zero_score_words() -> frozenset[str]:
    return expand_inflections(ZERO_SCORE_FILE.read_text("utf-8").split())


def load_excluded_stems() -> list[str]:
    """Return the stems that are excluded from the built-in list."""
    profanity = PROFANITY_FILE.read_text("utf-8").upper().splitlines()
    return [*profanity, *EXTRA_OFFENSIVE_FILE.read_text("utf-8").split()]


def expand_inflections(words: Iterable[str]) -> frozenset[str]:
    return frozenset(form for word in words for form in (word, *list_inflections(word)))


def list_inflections(word: str) -> list[str]:
    """Return the regular -S, -ED and -ING forms of `word`."""
    if word.endswith("Y") and word[-2:-1] not in "AEIOU":
        return [word[:-1] + "IES", word[:-1] + "IED", word + "ING"]
    if word.endswith("E"):
        return [word + "S", word + "D", (word if word.endswith("EE") else word[:-1]) + "ING"]
    plural = word + ("ES" if word.endswith(("S", "X", "Z", "CH", "SH")) else "S")
    doubles_consonant = len(word) <= MAX_DOUBLING_LENGTH and DOUBLING_SUFFIX.search(word)
    stem = word + word[-1] if doubles_consonant else word
    return [plural, stem + "ED", stem + "ING", *([word + "ES"] if word.endswith("O") else [])]
