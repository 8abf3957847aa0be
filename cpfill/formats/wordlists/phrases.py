"""Word segmentation of entries, which have no spaces, and the offensive words that it reveals.

Segmentation is the Viterbi algorithm on a unigram model, with the built-in list's scores as log
frequencies. It prefers precision to recall: an entry with an uncommon part is not split.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import combinations

from cpfill.formats.wordlists.builtin import COMMON_SCORE, get_builtin_score
from cpfill.formats.wordlists.offensive import (
    list_offensive_substrings,
    load_flagged_words,
    load_offensive_words,
)
from cpfill.puzzle.letters import expand_rebuses

MAX_SHORT_WORD_LENGTH = 3  # in a phrase, a word this short must have COMMON_SCORE
MIN_INOFFENSIVE_PART_SCORE = 30  # of a longer word around an offensive one
MIN_PART_SCORE = 38  # of a longer word in `split_phrase`; admits the inflections of common words
PLURAL_PENALTY = 2  # a form in -S scores at least its base minus this
CERTAIN_SCORE = 76  # of a word with probability 1, so that a word costs this minus its score
# The corpus has many other strings of one or two letters, which would split names into syllables.
SHORTEST_WORD_PATTERN = re.compile("A[MNST]?|B[EY]|[DGNST]O|[HMW]E|I[FMNST]?|MY|O[FHNR]|U[PS]")
MAX_PHRASE_LENGTH = 40  # segmentation is quadratic, and a longer entry is rarely a phrase


def split_phrase(entry: str) -> list[str]:
    """Return the most probable words of `entry`, or `[entry]` if it is a word or has no split."""
    if get_builtin_score(entry) or entry in load_flagged_words() or len(entry) > MAX_PHRASE_LENGTH:
        return [entry]
    best: dict[int, tuple[int, list[str]]] = {0: (0, [])}  # the cost and words of each prefix
    for start, end in combinations(range(len(entry) + 1), 2):
        if start in best and (score := _get_part_score(part := entry[start:end])):
            cost, words = best[start]
            candidate = cost + CERTAIN_SCORE - score, [*words, part]
            best[end] = min(candidate, best.get(end, candidate))
    return best[len(entry)][1] if len(entry) in best else [entry]


def _get_part_score(part: str) -> int:
    """Return the score of `part`, or 0 if it is too rare to be a word of a phrase."""
    if len(part) < MAX_SHORT_WORD_LENGTH:
        is_word = SHORTEST_WORD_PATTERN.fullmatch(part)
        return max(get_builtin_score(part), COMMON_SCORE) if is_word else 0
    # The built-in list lacks the flagged words, which include POT and KILL.
    score = COMMON_SCORE if part in load_flagged_words() else get_builtin_score(part)
    min_score = COMMON_SCORE if len(part) == MAX_SHORT_WORD_LENGTH else MIN_PART_SCORE
    if score and len(part) > MAX_SHORT_WORD_LENGTH:
        # The corpus underrates forms in -S, which would turn CRINGES AT into CRINGE SAT.
        score = max(score, get_builtin_score(part.removesuffix("S")) - PLURAL_PENALTY)
    return score if score >= min_score else 0


@lru_cache(maxsize=4096)
def find_offensive_word(entry: str) -> str | None:
    """Return `entry` if it is offensive, or the offensive word in a phrase such as GYPSYMOTH.

    A substring counts only if the text around it segments into words and the whole entry has no
    inoffensive segmentation. PISSARRO and PUSHIT are not reported.
    """
    if (entry := expand_rebuses(entry)) in load_offensive_words():
        return entry
    for word in list_offensive_substrings():
        before, matched_word, after = entry.partition(word)
        is_separate_word = (
            matched_word and _can_segment_into_words(before) and _can_segment_into_words(after)
        )
        if is_separate_word and not _can_segment_into_words(entry):
            return word
    return None


def list_offensive_entries(words: Iterable[str]) -> list[str]:
    """Return the words that `find_offensive_word` reports, without calling it for most others."""
    offensive, search = load_offensive_words(), _compile_candidate_pattern().search
    return [
        word for word in words if (word in offensive or search(word)) and find_offensive_word(word)
    ]


@cache
def _compile_candidate_pattern() -> re.Pattern[str]:
    """Compile a regex for the offensive substrings, and for a rebus, which may hide one."""
    return re.compile("|".join([r"\[", *list_offensive_substrings()]))


def _can_segment_into_words(letters: str) -> bool:
    """Return whether `letters` is an English word or a sequence of common, inoffensive words."""
    word_boundaries = {0}
    for start, end in combinations(range(len(letters) + 1), 2):
        substring = letters[start:end]
        min_score = (
            COMMON_SCORE if len(substring) <= MAX_SHORT_WORD_LENGTH else MIN_INOFFENSIVE_PART_SCORE
        )
        if start in word_boundaries and (
            get_builtin_score(substring) >= min_score or substring in ("A", "I")
        ):
            word_boundaries.add(end)
    return len(letters) in word_boundaries or get_builtin_score(letters) > 0
