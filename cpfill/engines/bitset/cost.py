"""Predict the cost of backtracking on a blackout Model, from its numbers of placements."""

import math
from collections import Counter

from cpfill.model.model import Model
from cpfill.model.rules import Connected, LengthQuota, Symmetric

STATE_WORK, PAIR_WORK = 16, 1  # work units per expanded state, and per population count
PLACEMENTS_PER_PAIR_WORK = 2500  # the bitset size at which a population count takes twice as long
CONNECTED_BRANCHING = 6  # growth of the number of connected sets per word, in a dense grid
MAX_FEW_WORDS_WORK = 4 * 10**9  # about a quarter of an hour
MAX_QUICK_WORK = 2_000_000  # about half a second
MAX_SPARSE_FRACTION = 0.25  # of the placements of each length; more makes dead ends likely
MIN_ACCEPTANCE_RATE = 1e-4  # of rejection sampling, for it to be tried


def predict_count_work(model: Model) -> int:
    """Return the approximate work to visit every set of placements that lacks only one word."""
    placement_counts = Counter(len(slot.cells) for slot in model.slots)
    quotas = Counter({rule.length: rule.count for rule in model.get_rules(LengthQuota)})
    if model.get_rules(Connected):
        root_count = min(placement_counts[length] for length in quotas)
        return int(STATE_WORK * root_count * CONNECTED_BRANCHING ** max(0, quotas.total() - 2))
    quotas[min(quotas)] -= 1
    set_count = math.prod(math.comb(placement_counts[n], quota) for n, quota in quotas.items())
    return set_count * (PAIR_WORK + len(model.slots) // PLACEMENTS_PER_PAIR_WORK)


def has_few_words(model: Model) -> bool:
    """Return whether backtracking can count the boards in a practical time."""
    return predict_count_work(model) <= MAX_FEW_WORDS_WORK


def is_quick_to_count(model: Model) -> bool:
    return predict_count_work(model) <= MAX_QUICK_WORK


def is_sparse(model: Model) -> bool:
    """Return whether each quota takes few of its placements, so that dead ends are rare."""
    placement_counts = Counter(len(slot.cells) for slot in model.slots)
    return all(
        rule.count <= max(1, MAX_SPARSE_FRACTION * placement_counts[rule.length])
        for rule in model.get_rules(LengthQuota)
    )


def suits_rejection(model: Model) -> bool:
    """Return whether a random set of placements may well be a board, and counting is slower."""
    has_global_rule = any(isinstance(rule, Connected | Symmetric) for rule in model.rules)
    placement_counts = Counter(len(slot.cells) for slot in model.slots)
    # The probability that no placement is drawn twice bounds the acceptance rate.
    max_acceptance_rate = math.prod(
        max(0, 1 - index / max(1, placement_counts[rule.length]))
        for rule in model.get_rules(LengthQuota)
        for index in range(rule.count)
    )
    is_loose = max_acceptance_rate >= MIN_ACCEPTANCE_RATE
    return not has_global_rule and is_loose and not is_quick_to_count(model)
