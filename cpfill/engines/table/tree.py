"""Depth-first search with binary branching and maintained arc consistency (MAC).

A branch restricts a slot to a set of words, and its sibling removes those words, so every fill lies
under exactly one leaf. The default branching first assigns each required word to a slot. It then
selects a slot by dom/wdeg, and one letter for one of its cells.
"""

import math
import random
from collections.abc import Callable, Iterator

from cpfill.engines.table.network import Ranks
from cpfill.engines.table.propagation import Domains
from cpfill.model.bitsets import get_lowest_member

type Branch = tuple[int, int]  # a slot, and the bitset of the words to try there first

NODE_WORK = 1  # work per cell for selecting a branch
BEST_WORD_PROBABILITY = 0.6  # of trying a word before the next best, so that seeds differ


def search_depth_first[Node](
    domains: Domains,
    evaluate_node: Callable[[], Node | None],
    select_branch: Callable[[Node], Branch | None],
    work_limit: float = math.inf,
) -> Iterator[Node | None]:
    """Yield the value of `evaluate_node` at each leaf, and None at each failed node.

    `evaluate_node` returns None to prune a node, and `select_branch` returns None at a leaf.
    `domains` is modified in place, and restored when the search ends or reaches `work_limit`.
    """
    root_trail_length, is_consistent = len(domains.trail), True
    stack: list[tuple[int, int, int, tuple[float, float] | None]] = []
    while domains.network.work < work_limit:
        node = evaluate_node() if is_consistent else None
        if node is not None and (branch := select_branch(node)):
            stack.append((len(domains.trail), *branch, _split_span(domains, *branch)))
            is_consistent = domains.restrict(*branch)
            continue
        yield node
        if not stack:
            break
        trail_length, slot, words, domains.span = stack.pop()
        domains.report_progress(0)
        domains.undo(trail_length)
        is_consistent = domains.restrict(slot, ~words)
    domains.undo(root_trail_length)


def _split_span(domains: Domains, slot: int, words: int) -> tuple[float, float] | None:
    """Shrink the span of `domains` to the share of `words` in `slot`. Return the remainder."""
    if domains.span is None:
        return None
    (start, size), candidates = domains.span, domains.words[slot]
    branch_size = size * (candidates & words).bit_count() / candidates.bit_count()
    domains.span = start, branch_size
    return start + branch_size, size - branch_size


def iter_leaves(
    root: Domains,
    rng: random.Random,
    is_leaf: Callable[[Domains], bool],
    guide: Ranks | None = None,
) -> Iterator[Domains | None]:
    """Yield the domains at each fill or node that satisfies `is_leaf`, and None at each failure.

    The domains are valid until the next iteration. The first path leads to the fill `guide`.
    """
    domains = root.copy()

    def select_branch(node: Domains) -> Branch | None:
        return None if is_leaf(node) else _select_branch(node, rng, guide)

    for leaf in search_depth_first(domains, lambda: domains, select_branch):
        domains.network.context.counters["conflicts"] += leaf is None
        yield leaf


def _select_branch(domains: Domains, rng: random.Random, guide: Ranks | None) -> Branch | None:
    """Select a branch by dom/wdeg. Return None if no cell is open."""
    network, letters, words = domains.network, domains.letters, domains.words
    network.context.counters["nodes"] += 1
    network.work += NODE_WORK * len(network.cells)
    for requirement in domains.get_unmet_requirements():
        if requirement.is_word:
            slots = [slot for slot, required in requirement.words.items() if words[slot] & required]
            guide_slots = requirement.find_satisfying_entries(dict(enumerate(guide or ())))
            slot = rng.choice([slot for slot in guide_slots if slot in slots] or slots)
            return slot, requirement.words[slot]
    weights = network.conflict_weights
    weighted_degrees: dict[int, float] = {}
    for cell in domains.get_open_cells():
        for slot, _ in network.crossing[cell]:
            if slot < network.entry_count:
                weighted_degrees[slot] = weighted_degrees.get(slot, 0) + 1 + weights[cell]
    if not weighted_degrees:
        return None
    slot = min(weighted_degrees, key=lambda slot: words[slot].bit_count() / weighted_degrees[slot])
    table, cells = network.constraints[slot]
    priorities = {
        position: (1 + weights[cell]) * len(network.crossing[cell])
        for position, cell in cells
        if letters[cell].bit_count() > 1
    }
    position = max(priorities, key=priorities.__getitem__)
    if guide and words[slot] >> guide[slot] & 1:
        rank = guide[slot]
    else:
        rank = _sample_good_word(words[slot], rng)
    return slot, table.index[position][
        network.model.lexicon.symbol_by_letter[table.words[rank][position]]
    ]


def _sample_good_word(words: int, rng: random.Random) -> int:
    """Return the rank of one of `words`, geometrically distributed from the best."""
    while rng.random() > BEST_WORD_PROBABILITY and (remaining := words & (words - 1)):
        words = remaining
    return get_lowest_member(words)
