"""The built-in English word list: pyspellchecker's words, scored as crossword entries.

The set of words must never change, because puzzles saved by `make` depend on it.

Frequency alone is a poor score: the corpus counts names and foreign fragments like real words,
and lacks many regular inflections. The score therefore also uses membership in simplemma's
dictionary and the frequency of same-lemma words. Scores are computed once and cached.
"""

import gzip
import json
import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from itertools import repeat
from pathlib import Path

from cpfill.cache import CacheTable, get_package_file, load_or_build_table
from cpfill.formats.wordlists import offensive
from cpfill.puzzle import lemmas
from cpfill.puzzle.words import WordList

BUILTIN_NAME = "the built-in English list"
FREQUENCY_FILE = get_package_file("spellchecker", "resources/en.json.gz")
UNSEEN_COUNT = 50  # frequency assigned to dictionary words absent from the corpus
COMMON_COUNT = 1500  # minimum frequency of the roughly 15,000 most common words
TRUSTED_COUNT = 20_000  # from this frequency, a string needs no dictionary entry

COMMON_SCORE = 50  # minimum score of a common word
NAME_SCORE = 44  # for a name in both the dictionary and the corpus
# Points per 10x frequency. Higher values make fills trade overall quality for THE and AND.
POINTS_PER_DECADE = 4
UNSEEN_FORM_PENALTY = 12  # SLOGS scores this much less than SLOG
INFLECTED_SCORE = 30  # for an unseen lemma with enough forms, such as ELIDED
MIN_INFLECTED_FORM_COUNT = 3
RARE_SCORE = 12  # for any other unseen word of the dictionary
CORPUS_ONLY_SCORE = 30  # for a corpus string absent from the dictionary, such as OREO
UNATTESTED_SCORE = 1  # for a string in neither the corpus nor the dictionary, such as CDR

SOURCES = (  # of the cached tables
    Path(__file__),
    Path(offensive.__file__),
    offensive.ZERO_SCORE_FILE,
    lemmas.DICTIONARY_PATH,
    Path(lemmas.__file__),
    FREQUENCY_FILE,
    offensive.PROFANITY_FILE,
    offensive.EXTRA_OFFENSIVE_FILE,
)


@cache
def builtin_words() -> WordList:
    """Return the built-in English word list, with scores from 0 to 100."""
    scores: dict[str, int] = {}
    for score, words in load_or_build_table("words", SOURCES, _group_words_by_score).items():
        scores.update(zip(words.split(), repeat(int(score))))
    return WordList(scores, tuple(scores), name=BUILTIN_NAME)


def get_builtin_score(word: str) -> int:
    """Return the score of `word`, or 0. A few lookups are faster than loading the list."""
    bucket = _load_prefix_table().get(word[: lemmas.PREFIX_LENGTH], "")
    start = bucket.find(key := f" {word};")
    return 0 if start < 0 else int(bucket[start + len(key) :].partition(" ")[0])


@cache
def _load_prefix_table() -> CacheTable:
    return load_or_build_table("prefixes", SOURCES, _group_scores_by_prefix)


def _group_scores_by_prefix() -> CacheTable:
    buckets: dict[str, list[str]] = defaultdict(list)
    for word, score in builtin_words().scores.items():
        buckets[word[: lemmas.PREFIX_LENGTH]].append(f" {word};{score}")
    return {prefix: "".join(items) for prefix, items in buckets.items()}


def _group_words_by_score() -> CacheTable:
    counts: dict[str, int] = json.loads(gzip.decompress(FREQUENCY_FILE.read_bytes()).upper())
    excluded = _find_excluded_words(counts)
    known = {
        word: count
        for word, count in counts.items()
        if word.isalpha() and word.isascii() and word not in excluded
    }
    by_score, zero_score_words = defaultdict(list), offensive.load_zero_score_words()
    for word, score in _compute_scores(known).items():
        by_score[0 if word in zero_score_words else score].append(word)
    return {str(score): " ".join(words) for score, words in sorted(by_score.items(), reverse=True)}


def _find_excluded_words(counts: Mapping[str, int]) -> set[str]:
    stems = offensive.load_excluded_stems()
    return set(stems) | {
        form
        for stem in stems
        for form in offensive.list_inflections(stem)
        # The stems include misspellings, whose inflections can be harmless: TESTE, TESTED.
        if stem in counts or counts.get(form, 0) < COMMON_COUNT
    }


def _compute_scores(counts: Mapping[str, int]) -> dict[str, int]:
    dictionary = lemmas.load_lemma_dictionary()
    scores, forms = {}, defaultdict(list)
    for word, count in counts.items():
        if lemma := dictionary.get(word.lower()):
            forms[lemma].append(word)
        elif count >= TRUSTED_COUNT:
            scores[word] = _score_frequency(count)
        elif word.title() in dictionary:
            scores[word] = NAME_SCORE if count > UNSEEN_COUNT else RARE_SCORE
        else:
            scores[word] = CORPUS_ONLY_SCORE if count > UNSEEN_COUNT else UNATTESTED_SCORE
    for lemma_forms in forms.values():
        seen_scores = {
            word: _score_frequency(counts[word])
            for word in lemma_forms
            if counts[word] > UNSEEN_COUNT
        }
        unseen_score = (
            INFLECTED_SCORE if len(lemma_forms) >= MIN_INFLECTED_FORM_COUNT else RARE_SCORE
        )
        if seen_scores:
            unseen_score = min(max(seen_scores.values()), COMMON_SCORE) - UNSEEN_FORM_PENALTY
        scores |= {word: seen_scores.get(word, unseen_score) for word in lemma_forms}
    return scores


def _score_frequency(count: int) -> int:
    points = POINTS_PER_DECADE * math.log10(count / COMMON_COUNT)
    return math.floor(COMMON_SCORE + points)
