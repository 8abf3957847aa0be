"""Detection of same-lemma words, such as EAT, EATS and ATE, of which a grid should have one.

A word's *roots* are the word itself and its lemma. Two words are related if they share a root.
This is not transitive: SAW has the roots SAW and SEE, so it is related to SAWS and to SEEN.

The lemmas come from simplemma's English dictionary, with three additions:

- An unknown word with a plural suffix, such as OREOS or TEAPARTIES, is treated as a plural.
- A noun in -ING, such as RATING, is also a form of its verb.
- lemma_corrections.txt (model-labelled) overrides common entries. GONE>GO assigns a lemma, and a
  word without ">", such as WAN or ASIS, is its own lemma.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

lazy from simplemma.strategies import DefaultDictionaryFactory

from cpfill.cache import CacheTable, get_package_file, load_or_build_table
from cpfill.puzzle.formatting import format_list
from cpfill.puzzle.letters import expand_rebuses

log = logging.getLogger(__name__)

PREFIX_LENGTH = 3  # lemmas are bucketed by prefix, so that a lookup decodes only one bucket
MIN_PLURAL_LENGTH = 4
PLURAL_SUFFIXES = {"IES": "Y", "SSES": "SS", "XES": "X", "CHES": "CH", "SHES": "SH"}
CORRECTIONS_PATH = Path(__file__).with_name("lemma_corrections.txt")
DICTIONARY_PATH = get_package_file("simplemma", "strategies/dictionaries/data/en.plzma")


def get_roots(word: str) -> set[str]:
    word = expand_rebuses(word)
    if lemmas := _get_lemma_bucket(word[:PREFIX_LENGTH]).get(word):
        return {word, *lemmas.split("/")}
    if len(word) < MIN_PLURAL_LENGTH or not word.endswith("S") or word.endswith("SS"):
        return {word}
    singulars = (
        word[: -len(suffix)] + replacement
        for suffix, replacement in PLURAL_SUFFIXES.items()
        if word.endswith(suffix)
    )
    return {word, word[:-1], *singulars}


class LemmaIndex:
    """An index of words by root."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words_by_root: dict[str, list[str]] = defaultdict(list)
        for word in words:
            for root in get_roots(word):
                self.words_by_root[root].append(word)

    def find_same_lemma_words(self, word: str) -> list[str]:
        """Return the indexed words, other than `word`, that share a root with it."""
        related = {other for root in get_roots(word) for other in self.words_by_root.get(root, ())}
        return sorted(other for other in related if expand_rebuses(other) != expand_rebuses(word))


def find_same_lemma_pairs(words: Iterable[str]) -> list[tuple[str, str]]:
    """Return the sorted pairs of `words` that share a root."""
    distinct = sorted(set(words))
    index = LemmaIndex(distinct)
    return [
        (word, other)
        for word in distinct
        for other in index.find_same_lemma_words(word)
        if word < other
    ]


def warn_about_same_lemma_words(words: Iterable[str], explanation: str = "") -> None:
    if pairs := find_same_lemma_pairs(words):
        log.warning(
            "two forms of one word remain%s: %s", explanation, format_list(map("/".join, pairs))
        )


def preload_lemmas() -> None:
    """Load the lemma table now. Without a cached table, that takes about a second."""
    _load_lemma_table()


@cache
def load_lemma_dictionary() -> Mapping[str, str]:
    """Return simplemma's mapping of English words to lemmas. Proper names are capitalized."""
    return DefaultDictionaryFactory().get_dictionary("en")


@cache
def _get_lemma_bucket(prefix: str) -> dict[str, str]:
    words = _load_lemma_table().get(prefix, "").split()
    return dict(zip(words[::2], words[1::2], strict=True))


@cache
def _load_lemma_table() -> CacheTable:
    return load_or_build_table(
        "lemmas", [Path(__file__), CORRECTIONS_PATH, DICTIONARY_PATH], _build_lemma_table
    )


def _build_lemma_table() -> CacheTable:
    """Map each prefix to "FORM LEMMA FORM LEMMA...". A word such as NEWS is its own lemma."""
    lemmas = {}
    for form, lemma in load_lemma_dictionary().items():
        if form == lemma and form.endswith("ing"):
            lemma = _find_verb_lemma(form) or form
        # Most forms with capitals are abbreviations, such as ARC for arcade.
        is_included = (
            form.islower() and (form != lemma or form.endswith("s"))
        ) or form == f"{lemma}s"
        if is_included and (form + lemma).isalpha():
            lemmas[form.upper()] = lemma.upper()
    for correction in CORRECTIONS_PATH.read_text("ascii").split():
        form, _, lemma = correction.partition(">")
        lemmas[form] = lemma or form
    buckets: dict[str, list[str]] = defaultdict(list)
    for form, lemma in lemmas.items():
        buckets[form[:PREFIX_LENGTH]] += form, lemma
    return {prefix: " ".join(words) for prefix, words in buckets.items()}


def _find_verb_lemma(noun: str) -> str | None:
    """Return the lemma of "rated" for "rating", or failing that of "sits" for "sitting"."""
    stem, dictionary = noun.removesuffix("ing"), load_lemma_dictionary()
    if not re.search("[aeiouy]", stem):  # in "thing" and "sing", -ing is not a suffix
        return None
    forms = (f"{stem}ed", f"{stem}es", f"{stem}s", re.sub(r"(.)\1$", r"\1", stem) + "s")
    return next((dictionary[form] for form in forms if dictionary.get(form, form) != form), None)
