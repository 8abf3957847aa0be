"""The standard list's merge rules, and its index."""

import pickle

from hypothesis import given
from hypothesis import strategies as st

from cpfill import WordList
from cpfill.formats.wordlists.merge import merge_scores
from cpfill.model.lexicon import Lexicon
from cpfill.puzzle.score_index import IndexedWords, ScoreIndex


def test_merge_trusts_no_list_alone():
    base = dict.fromkeys(["HOUSE", "TABLE", "CHAIR", "QXAZ", "QXBZ", "QXCZ", "ASSHOLE"], 90)
    base |= {"QXLONGPHRASE": 50, "QXLONGSCRAP": 100, "QXLOW": 49, "R2D2": 90}
    corrections = {"TABLE": 20, "CHAIR": 30, "QXBZ": 50, "QXCZ": 0, "QXDZ": 50, "QXLONGPHRASE": 60}
    scores = merge_scores(base, corrections, {})
    assert scores["HOUSE"] > scores["QXBZ"] > scores["QXDZ"] > scores["QXAZ"] > 0
    assert scores["HOUSE"] > scores["WATER"] > scores["CHAIR"] > 0
    assert scores["QXLONGPHRASE"] > scores["QXLONGSCRAP"]
    assert scores["TABLE"] == scores["QXCZ"] == scores["ASSHOLE"] == 0
    assert not scores.keys() & {"QXLOW", "R2D2"}
    assert set(scores.values()) <= set(range(101))


def test_contrived_forms_score_less():
    words = ["QXA", "QXB", "QXC", "QXAS", "QXAT", "COYER", "LEERIER", "OILER"]
    base = dict.fromkeys(words, 90)
    scores = merge_scores(base, dict.fromkeys(words, 50), {"QXB": "QXB.", "QXC": "QXC-"})
    assert scores["QXA"] > scores["QXB"] == scores["QXC"]
    assert scores["QXAT"] > scores["QXAS"]
    assert scores["OILER"] > max(scores["COYER"], scores["LEERIER"])


@given(
    st.dictionaries(st.text("ABC", min_size=1, max_size=3), st.integers(0, 3)),
    st.dictionaries(st.text("ABÑ", min_size=1, max_size=4), st.integers(0, 5), max_size=5),
)
def test_index_behaves_as_a_dict(scores, overrides):
    packed = {}
    for word, score in sorted(scores.items()):
        groups = packed.setdefault(len(word), {})
        groups[score] = f"{groups.get(score, '')} {word}".strip()
    index, expected = ScoreIndex(packed).with_overrides(overrides), scores | overrides
    index = pickle.loads(pickle.dumps(WordList(index, IndexedWords(index)))).scores
    probes = [*expected, "", "Z", "AAZ", "A" * 9, None]
    assert list(map(index.get, probes)) == list(map(expected.get, probes))
    assert len(index) == len(expected)
    for length in range(1, 5):
        table = Lexicon(index).get_table(length)
        assert table.scores == Lexicon(expected).get_table(length).scores
        assert list(map(expected.get, table.words)) == table.scores
        assert len(set(table.words)) == len(table.words)
    assert dict(index) == expected
    assert sorted(IndexedWords(index)[:]) == sorted(expected)
