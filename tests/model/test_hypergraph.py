"""Connected components, against the transitive closure."""

from hypothesis import given
from hypothesis import strategies as st

from cpfill.model.hypergraph import find_connected_components, group_by_shared_letters


@given(st.lists(st.frozensets(st.integers(0, 12), max_size=3), max_size=8))
def test_components_match_the_transitive_closure(edges):
    reachable = [{index} for index in range(len(edges))]
    for _ in edges:
        for indices in reachable:
            indices |= {j for i in indices for j, edge in enumerate(edges) if edge & edges[i]}
    expected = sorted(map(sorted, set(map(frozenset, reachable))))
    assert sorted(map(sorted, find_connected_components(dict(enumerate(edges))))) == expected


def test_word_groups_keep_order_and_duplicates_and_treat_a_rebus_as_one_letter():
    words = ["CAT", "DOG", "TEN", "[CAT]X", "CAT"]
    assert group_by_shared_letters(words) == [["DOG"], ["[CAT]X"], ["CAT", "TEN", "CAT"]]
