"""Detection of entries that share a word or a stem, such as BEERMUG and BEERTENTS.

An entry's *stems* are the roots of its words, and the words from which a suffix derives them.
Two model-labelled lists limit false positives:

- stop_words.txt lists function words, such as IN and THE, which entries may share.
- underived.txt lists words that only look derived, such as CORNER and EARLY.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import combinations
from pathlib import Path

from cpfill.formats.wordlists.builtin import get_builtin_score
from cpfill.formats.wordlists.phrases import MIN_PART_SCORE, split_phrase
from cpfill.puzzle.lemmas import find_same_lemma_pairs, get_roots
from cpfill.puzzle.letters import expand_rebuses

MIN_STEM_LENGTH = 3
AGENT_SUFFIXES = ("ER", "OR")  # the base is the verb of the -ING form: SWINDLER, SWINDLING, SWINDLE
PLAIN_SUFFIXES = ("LY", "NESS", "MENT", "FUL", "LESS")  # the base changes only Y to I


@lru_cache(maxsize=4096)
def get_stems(entry: str) -> frozenset[str]:
    stop_words = load_labelled_words("stop_words.txt")
    words = set(split_phrase(expand_rebuses(entry))) - stop_words
    roots = {root for word in words for root in get_roots(word)}
    stems = roots.union(*map(_find_bases, roots)) - stop_words
    return frozenset(stem for stem in stems if len(stem) >= MIN_STEM_LENGTH)


def find_shared_stems(entries: Iterable[str]) -> dict[tuple[str, str], str]:
    """Map each sorted pair of different `entries` that share a stem to the shortest such stem."""
    entries_by_stem = defaultdict(list)
    for entry in sorted(set(map(expand_rebuses, entries))):
        for stem in get_stems(entry):
            entries_by_stem[stem].append(entry)
    return {
        pair: stem
        for stem in sorted(entries_by_stem, key=lambda stem: (-len(stem), stem))
        for pair in combinations(entries_by_stem[stem], 2)
    }


def find_related_entries(entries: Iterable[str], include_stems: bool = True) -> set[str]:
    """Return the entries that share a lemma or a stem with another, with rebuses expanded."""
    words = set(map(expand_rebuses, entries))
    return set[str]().union(
        *find_same_lemma_pairs(words), *find_shared_stems(words if include_stems else ())
    )


def _find_bases(word: str) -> set[str]:
    """Return the words from which a suffix derives `word`."""
    if word in load_labelled_words("underived.txt") or not get_builtin_score(word):
        return set()
    if word.endswith(AGENT_SUFFIXES):
        participle = word[:-2] + "ING"
        bases = get_roots(participle) - {participle} if get_builtin_score(participle) else set()
    else:
        bases = {word.removesuffix(suffix) for suffix in PLAIN_SUFFIXES} - {word}
        bases = {base[:-1] + "Y" if base.endswith("I") else base for base in bases}
    return {base for base in bases if get_builtin_score(base) >= MIN_PART_SCORE}


@cache
def load_labelled_words(name: str) -> frozenset[str]:
    return frozenset(Path(__file__).with_name(name).read_text("ascii").split())
