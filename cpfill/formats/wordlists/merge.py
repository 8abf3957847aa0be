"""The scores of the standard list, merged from a base list, corrections and the built-in list.

A search seeks out a list's overrated entries, so no list is trusted alone. The built-in list says
how familiar a word is, a correction bounds that score, and the base list adjusts the result.
"""

from collections.abc import Container, Mapping
from itertools import filterfalse

from cpfill.formats.wordlists.builtin import (
    COMMON_SCORE,
    INFLECTED_SCORE,
    NAME_SCORE,
    builtin_words,
)
from cpfill.formats.wordlists.offensive import load_offensive_words
from cpfill.puzzle.lemmas import get_roots

# The initial score of a familiar word, by its minimum built-in score: a common word, another
# attested word, or an inflection of one.
FAMILIAR_SCORES = {COMMON_SCORE: 70, NAME_SCORE: 60, INFLECTED_SCORE + 1: 50}
MAX_SHORT_LENGTH = 7  # other short entries are mostly names and scraps, and long ones phrases
OTHER_SHORT_SCORE, OTHER_LONG_SCORE = 20, 35

MAX_BANNED_CORRECTION = 20  # junk, offensive or misspelled
GOOD_CORRECTION = 60
# The (minimum, maximum) score, by the minimum correction: average or better, fair, and poor.
CORRECTION_BOUNDS = {50: (45, 100), 40: (35, 50), 0: (15, 20)}
LIVELY_BONUS = 25  # for a long entry with a good correction
# Solvers know the shortest names and abbreviations from other puzzles, but not the longer ones.
NEUTRAL_LENGTH, POINTS_PER_LETTER = 5, 5

MIN_BASE_SCORE = 50  # the base list's lower entries are ignored
UNLISTED_PENALTY = 15  # for a word that the base list lacks
GOOD_BASE_SCORE = 80  # the base list's differences above this do not predict quality
GOOD_BASE_BONUS = 10

CONTRIVED_PENALTY = 10  # see `_is_contrived`
MAX_CONTRIVED_PLURAL_LENGTH = 5


def merge_scores(
    base: Mapping[str, int], corrections: Mapping[str, int], spellings: Mapping[str, str]
) -> dict[str, int]:
    """Return the standard score of each word of the three lists that is spelled with A to Z.

    `spellings` has the corrections' phrases, with their punctuation.
    """
    builtin = builtin_words().scores
    base = {word: score for word, score in base.items() if score >= MIN_BASE_SCORE}
    banned = load_offensive_words().union(
        word for word, score in corrections.items() if score <= MAX_BANNED_CORRECTION
    )
    words = [w for w in sorted({*base, *corrections, *builtin}) if w.isascii() and w.isalpha()]
    scores = dict.fromkeys(words, 0)
    for word in filterfalse(banned.__contains__, words):
        familiarity = builtin.get(word, 0)
        score = _compute_score(word, base.get(word, 0), corrections.get(word, 0), familiarity)
        if _is_contrived(word, spellings.get(word, word), familiarity, scores):
            score -= CONTRIVED_PENALTY
        scores[word] = max(1, min(100, score))
    return scores


def _is_contrived(word: str, spelling: str, builtin: int, words: Container[str]) -> bool:
    """Return whether `word` is a clipped form such as NEV., an affix such as XENO-, an uncommon
    comparative such as COYER, or the plural of a short name or abbreviation such as EDS.
    """
    if builtin >= COMMON_SCORE:
        return False
    if spelling.endswith((".", "-")) or spelling.startswith("-"):
        return True
    if word.endswith(("ER", "EST")):
        return bool(builtin) and len(get_roots(word)) > 1
    is_short_plural = len(word) <= MAX_CONTRIVED_PLURAL_LENGTH and word.endswith("S")
    return is_short_plural and builtin < min(FAMILIAR_SCORES) and word[:-1] in words


def _compute_score(word: str, base: int, correction: int, builtin: int) -> int:
    """Combine the three scores. One is 0 if its list lacks `word`."""
    is_short, is_familiar = len(word) <= MAX_SHORT_LENGTH, builtin >= min(FAMILIAR_SCORES)
    score = OTHER_SHORT_SCORE if is_short else OTHER_LONG_SCORE
    if is_familiar:
        score = _get_tier(FAMILIAR_SCORES, builtin)
    if correction:
        minimum, maximum = _get_tier(CORRECTION_BOUNDS, correction)
        score = min(max(score, minimum), maximum)
    if correction >= GOOD_CORRECTION:
        score += 0 if is_short else LIVELY_BONUS
    elif is_short and not is_familiar and (correction or len(word) > NEUTRAL_LENGTH):
        score += POINTS_PER_LETTER * (NEUTRAL_LENGTH - len(word))
    if base >= GOOD_BASE_SCORE:
        score += GOOD_BASE_BONUS
    return score if base else score - UNLISTED_PENALTY


def _get_tier[T](tiers: Mapping[int, T], score: int) -> T:
    """Return the value of the first key of `tiers` that `score` reaches."""
    return next(value for threshold, value in tiers.items() if score >= threshold)
