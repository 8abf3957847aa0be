"""Exact counting by tree search, with component decomposition and sweeps at the leaves."""

import math
from collections.abc import Iterator

from cpfill.engines import compiled
from cpfill.engines.table.complete import KERNEL_MODULE, CompleteSearch
from cpfill.engines.table.components import (
    bisect_components,
    estimate_log_fills,
    group_components,
    merge_components,
)
from cpfill.engines.table.propagation import Domains
from cpfill.engines.table.tree import iter_leaves
lazy from cpfill.engines.table.disjoint import iter_joint_counts


def iter_partial_counts(search: CompleteSearch, domains: Domains) -> Iterator[int]:
    """Yield partial counts whose sum is the number of fills of `domains`."""

    def is_leaf(node: Domains) -> bool:
        return search.can_sweep(node) or len(search.split_components(node)) > 1

    for leaf in filter(None, iter_leaves(domains, search.rng, is_leaf)):
        if len(components := search.split_components(leaf)) > 1:
            groups = group_components(components)
            if len(groups[-1]) == 1:  # the largest group dominates the time
                groups[-1][0].span = leaf.span
            yield from _iter_product_counts(search, groups)
        elif leaf.get_open_cells():
            yield from map(len, search.sweep_leaf(leaf, [], math.inf))
        else:
            yield 1


def _iter_product_counts(search: CompleteSearch, groups: list[list[Domains]]) -> Iterator[int]:
    factor = 1
    for group in groups[:-1]:
        factor *= sum(_iter_group_counts(search, group))
        if not factor:
            return
    yield from (factor * count for count in _iter_group_counts(search, groups[-1]))


def _iter_group_counts(search: CompleteSearch, components: list[Domains]) -> Iterator[int]:
    """Yield partial counts for `components` whose words can exclude each other."""
    if len(components) == 1:
        return iter_partial_counts(search, components[0])
    if sum(map(estimate_log_fills, components)) < math.log(
        search.network.settings.max_enumerated_fills
    ):
        return map(len, search.iter_fill_arrays(merge_components(components)))
    if (packing := search.create_packing(components)) and packing.prove_infeasible():
        return iter(())
    compiled.load_kernels(KERNEL_MODULE, search.network.context)
    return iter_joint_counts(*bisect_components(components), search.iter_fill_arrays)
