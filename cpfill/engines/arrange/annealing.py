"""Simulated annealing over theme arrangements. It proves no optimality.

A move assigns one word to another slot, and swaps it with any word there. Most moves also swap
the two slots' half-turn partners, so that paired words stay paired.
"""

from collections.abc import Callable
from random import Random

from cpfill.context import SearchContext
from cpfill.engines.arrange.template import Arrangement, ArrangementProblem

PAIRED_MOVE_PROBABILITY = 0.85  # that a move also swaps the partner slots
FINAL_TEMPERATURE_RATIO = 0.02  # final temperature / initial temperature
MOVES_BETWEEN_CHECKS = 500


def anneal_arrangement(
    template: ArrangementProblem,
    start: Arrangement,
    compute_cost: Callable[[Arrangement], float],
    temperature: float,
    move_count: int,
    rng: Random,
    context: SearchContext,
) -> Arrangement:
    """Return the cheapest arrangement visited in `move_count` moves. It is valid if `start` is."""
    best = slots = start
    best_cost = cost = compute_cost(start)
    cooling = FINAL_TEMPERATURE_RATIO ** (1 / max(1, move_count))
    for move in range(move_count):
        if move % MOVES_BETWEEN_CHECKS == 0:
            context.check_deadline()
        temperature *= cooling
        neighbour = _draw_neighbour(template, slots, rng)
        if neighbour is None:
            continue
        new_cost = compute_cost(neighbour)
        if new_cost > cost and new_cost - cost > temperature * rng.expovariate(1):
            continue
        if _has_consistent_letters(template, neighbour, slots):
            slots, cost = neighbour, new_cost
            if cost < best_cost:
                best, best_cost = slots, cost
    return best


def _draw_neighbour(
    template: ArrangementProblem, slots: Arrangement, rng: Random
) -> Arrangement | None:
    """Return a random neighbour of `slots`, or None if it violates the order or the pairing."""
    word = int(rng.random() * len(slots))
    domain = template.domains[word]
    source, target = slots[word], domain[int(rng.random() * len(domain))]
    swaps = {source: target, target: source}
    first, second = template.partner[source], template.partner[target]
    if first is not None and second is not None:
        two_pairs = len({source, target, first, second}) == 4
        if two_pairs and rng.random() < PAIRED_MOVE_PROBABILITY:
            swaps[first], swaps[second] = second, first
    neighbour = list(map(swaps.get, slots, slots, strict=False))
    if target not in slots:
        # Words of one length cost least in their given order, so sort their slots.
        same_class = template.same_class[word]
        for other, slot in zip(
            same_class, sorted([neighbour[other] for other in same_class]), strict=True
        ):
            neighbour[other] = slot
    if template.must_order and neighbour != sorted(neighbour):
        return None
    return None if template.must_pair and template.count_unpaired(neighbour) else neighbour


def _has_consistent_letters(
    template: ArrangementProblem, slots: Arrangement, previous: Arrangement
) -> bool:
    """Return whether the moved words match the given letters and the words that they cross."""
    spelling_by_slot = dict(
        zip(slots, map(dict.get, template.spellings, slots, strict=True), strict=True)
    )
    for word, slot in enumerate(slots):
        if slot != previous[word]:
            if (letters := spelling_by_slot[slot]) is None:
                return False
            for other, position, other_position in template.crossings[slot]:
                if (crossing := spelling_by_slot.get(other)) and crossing[
                    other_position
                ] != letters[position]:
                    return False
    return True
