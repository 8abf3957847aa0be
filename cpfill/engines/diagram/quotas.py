"""Enforce each length quota either by polynomial or by a product construction on the ZDD.

Short words are frequent, so nearly every count of them is possible at a node: dense polynomials
enforce their quotas. Long words are scarce, so few counts can still reach the quota: those quotas
are *unfolded* into the ZDD, with one node per feasible count.
"""

from collections import Counter
from collections.abc import Mapping

from cpfill.engines.diagram.counting import PolynomialLayout, compute_supports, select_quotas
from cpfill.engines.diagram.zdd import ACCEPT, REJECT, DiagramLimits, Zdd

UNFOLDED_NODE_BYTES = 110  # estimated memory per node during unfolding


def unfold_scarce_quotas(zdd: Zdd, limits: DiagramLimits) -> Zdd:
    """Return a ZDD of the same boards that keeps only the quotas suited to polynomials."""
    count_by_length = Counter(
        zdd.lengths[placement] for placement in set(zdd.placements[ACCEPT + 1 :])
    )
    quotas, settings = zdd.quotas, limits.settings
    by_frequency = sorted(quotas, key=lambda length: (-count_by_length[length], length))
    dense = select_quotas(quotas, by_frequency, settings.small_polynomial_terms)
    if len(dense) < len(quotas):
        frequent = [
            n for n in by_frequency if 2 * count_by_length[n] > count_by_length[by_frequency[1]]
        ]
        dense = select_quotas(quotas, frequent or by_frequency[:1], settings.max_dense_terms)
    while scarce := [n for n in reversed(by_frequency) if n in zdd.quotas and n not in dense]:
        max_terms = (
            2 * settings.memory_limit // len(zdd)
        )  # bits per node in a quarter of the memory
        group = select_quotas(quotas, scarce, min(settings.max_unfold_terms, max_terms))
        zdd = unfold_quotas(zdd, group, limits)
    return zdd


def unfold_quotas(zdd: Zdd, quotas: Mapping[int, int], limits: DiagramLimits) -> Zdd:
    """Return the paths of `zdd` that meet `quotas`. A new node is an (old node, term) pair."""
    lengths = zdd.lengths
    layout = PolynomialLayout(quotas, lengths)
    nodes_by_term = find_reachable_terms(zdd, layout, limits)
    result = Zdd(lengths, {n: q for n, q in zdd.quotas.items() if n not in quotas}, zdd.fixed)
    nodes_by_term[ACCEPT] = {0: ACCEPT}
    for node, (placement, skip, take) in enumerate(
        zdd.iter_nodes(ACCEPT + 1, len(zdd)), ACCEPT + 1
    ):
        limits.check()
        new_nodes = nodes_by_term[node]
        skip_nodes = nodes_by_term[skip]
        take_nodes = nodes_by_term[take]
        length = lengths[placement]
        for term in new_nodes:
            child = take_nodes.get(layout.decrement_term(term, length), REJECT)
            new_nodes[term] = result.add_node(placement, skip_nodes.get(term, REJECT), child)
    result.root = nodes_by_term[zdd.root].get(layout.term_count - 1, REJECT)
    return result


def find_reachable_terms(
    zdd: Zdd, layout: PolynomialLayout, limits: DiagramLimits
) -> list[dict[int, int]]:
    """Return, per node, a dict keyed by the supported terms that are reachable from the root."""
    table = compute_supports(zdd, layout, limits)
    nbytes = zdd.nbytes + len(table) * (len(table[0]) + 2 * UNFOLDED_NODE_BYTES)
    terms_by_node: list[dict[int, int]] = [{} for _ in table]
    full_term = layout.term_count - 1
    if table[zdd.root][full_term >> 3] >> (full_term & 7) & 1:
        terms_by_node[zdd.root][full_term] = REJECT
    for node in range(zdd.root, ACCEPT, -1):
        nbytes += UNFOLDED_NODE_BYTES * len(terms_by_node[node])
        limits.check(nbytes)
        skip, take = zdd.skips[node], zdd.takes[node]
        length = zdd.lengths[zdd.placements[node]]
        for term in terms_by_node[node]:
            if table[skip][term >> 3] >> (term & 7) & 1:
                terms_by_node[skip][term] = REJECT
            remaining_term = layout.decrement_term(term, length)
            if table[take][remaining_term >> 3] >> (remaining_term & 7) & 1:
                terms_by_node[take][remaining_term] = REJECT
    return terms_by_node
