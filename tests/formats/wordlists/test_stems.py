"""Entries that share a word or a stem, and letters that only happen to match."""

import pytest

from cpfill import builtin_words
from cpfill.formats.wordlists.builtin import get_builtin_score
from cpfill.formats.wordlists.stems import find_shared_stems


@pytest.mark.parametrize(
    ("entries", "stem"),
    [
        ("TEAPARTY ICEDTEA", "TEA"),
        ("ILOSE LOSE", "LOSE"),
        ("ATEOUT EATSIN", "EAT"),
        ("BAKED BAKER", "BAKE"),
        ("SAILOR SAILS", "SAIL"),
        ("HAPPILY HAPPYHOUR", "HAPPY"),
        ("[CAT]TOY CAT", "CAT"),
    ],
)
def test_shared_stem_is_named(entries, stem):
    assert list(find_shared_stems(entries.split()).values()) == [stem]


@pytest.mark.parametrize(
    "entries",
    [
        *("INAROW INTHEBAG", "THEEND THEBEST", "RUNOUT EATOUT", "CARPET CAR", "ERATO ERA"),
        *("CORNER CORN", "EARLY EAR", "MOTHER MOTH", "CRINGESAT SITIN", "STARES STARS"),
    ],
)
def test_function_words_and_coincidences_are_ignored(entries):
    assert not find_shared_stems(entries.split())


def test_score_lookup_agrees_with_the_builtin_list():
    scores = builtin_words().scores
    assert all(get_builtin_score(word) == scores[word] for word in list(scores)[::97])
    assert get_builtin_score("CATZ") == get_builtin_score("") == 0
