"""Component decomposition: sets of open cells that no slot connects.

Only the rules between words link components. Components that those rules do not link form
independent groups, whose counts multiply.
"""

import math
from collections import defaultdict
from itertools import chain

from cpfill.engines.table.ordering import BEAM_ALPHABET_SIZE
from cpfill.engines.table.propagation import Domains
from cpfill.model.hypergraph import find_connected_components

MAX_STORED_FILLS = 4e6  # joint fills of several components that may be kept in memory


def find_components(domains: Domains) -> list[Domains]:
    """Return a view of `domains` for each connected component of its open cells."""
    crossing = domains.network.crossing
    slots = {cell: [slot for slot, _ in crossing[cell]] for cell in domains.get_open_cells()}
    return list(map(domains.create_view, find_connected_components(slots)))


def group_components(components: list[Domains]) -> list[list[Domains]]:
    """Group `components` so that no word excludes a word of another group; smallest group first."""
    network = components[0].network
    if network.exclusions.has_groups:
        return [components]
    groups: list[tuple[list[Domains], dict[int, int]]] = []  # (components, word bitsets by length)
    for component in components:
        members, words = [component], defaultdict[int, int](int)
        for slot in component.get_open_entries() if network.exclusions.distinct else ():
            words[network.constraints[slot].table.length] |= component.words[slot]
        for other_members, other_words in groups.copy():
            if any(words[length] & other_words[length] for length in other_words):
                groups.remove((other_members, other_words))
                members += other_members
                for length in other_words:
                    words[length] |= other_words[length]
        groups.append((members, words))
    return sorted(
        (members for members, _ in groups), key=lambda group: sum(map(estimate_log_fills, group))
    )


def bisect_components(components: list[Domains]) -> tuple[Domains, Domains]:
    """Split two or more `components` into a smaller and a larger side of similar fill counts.

    Components move to the larger side while the smaller one exceeds MAX_STORED_FILLS.
    """
    sides: list[list[Domains]] = [[], []]
    for component in sorted(components, key=estimate_log_fills, reverse=True):
        min(sides, key=lambda side: (sum(map(estimate_log_fills, side)), len(side))).append(
            component
        )
    small, large = sorted(sides, key=lambda side: sum(map(estimate_log_fills, side)))
    while len(small) > 1 and sum(map(estimate_log_fills, small)) > math.log(MAX_STORED_FILLS):
        large.append(small.pop())
    return merge_components(small), merge_components(large)


def estimate_log_fills(component: Domains) -> float:
    """Estimate the natural logarithm of the number of fills of `component`."""
    crossed = [
        cell for cell in component.get_open_cells() if len(component.network.crossing[cell]) > 1
    ]
    log_constraints = sum(
        math.log(min(BEAM_ALPHABET_SIZE, component.letters[cell].bit_count())) for cell in crossed
    )
    log_choices = sum(
        math.log(component.words[slot].bit_count()) for slot in component.get_open_slots()
    )
    return max(0.0, log_choices - log_constraints)


def merge_components(components: list[Domains]) -> Domains:
    return components[0].create_view(
        chain.from_iterable(component.get_open_cells() for component in components)
    )
