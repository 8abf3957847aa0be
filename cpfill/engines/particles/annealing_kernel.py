"""The kernel of `annealing`. Import with `load_kernels`."""

from typing import Any

import numpy as np

from cpfill.engines.compiled import kernel
from cpfill.engines.particles.graph import GRAPH_TYPE

SURPLUS_COST, VIOLATION_COST = 1.5, 2  # per word beyond a quota, and per violated clause
MAX_DISPLACED_WORDS = 1  # a move that conflicts with more is rejected without evaluation


@kernel(f"i8({GRAPH_TYPE}, f8[::1], i4[::1], f8, i8, i8)")
def anneal_cluster(
    graph: Any, missing_costs: Any, words: Any, temperature: float, move_count: int, seed: int
) -> int:
    """Grow a cluster from `words[0]`. Return its word count if it becomes a board, otherwise 0.

    A move toggles a placement that crosses a taken word, removes what conflicts with it, and keeps
    one connected component. `words` receives the cluster.
    """
    starts, members, clause_starts, partners, quota_indices, quotas, _, _ = graph
    size = len(quota_indices)
    np.random.seed(seed)
    is_taken, trial = np.zeros(size, np.bool_), np.empty(size, np.int32)
    excluded_at, reached_at = np.full(size, -1, np.int32), np.full(size, -1, np.int32)
    counts = np.zeros(len(quotas), np.int32)
    word_count, cost = 1, 1e9
    is_taken[words[0]] = True
    for move in range(move_count):
        anchor = words[int(np.random.random() * word_count)]
        degree = starts[size + anchor + 1] - starts[size + anchor]
        if degree == 0:  # an isolated word
            return 0
        changed = members[starts[size + anchor] + int(np.random.random() * degree)]
        if is_taken[changed]:
            excluded_at[changed] = move
        else:
            anchor, removed_count = changed, 0
            for index in range(starts[changed], starts[changed + 1]):
                excluded_at[members[index]] = move
                removed_count += is_taken[members[index]]
            if removed_count > MAX_DISPLACED_WORDS:
                continue
        trial[0], reached_at[anchor], trial_count, head = anchor, move, 1, 0
        counts[:] = 0
        while head < trial_count:
            word = trial[head]
            head += 1
            counts[quota_indices[word]] += 1
            for index in range(starts[size + word], starts[size + word + 1]):
                other = members[index]
                if is_taken[other] and excluded_at[other] != move and reached_at[other] != move:
                    trial[trial_count], reached_at[other] = other, move
                    trial_count += 1
        trial_cost = 0.0
        for index in range(len(quotas)):
            missing = quotas[index] - counts[index]
            trial_cost += missing_costs[index] * missing if missing > 0 else -SURPLUS_COST * missing
        max_cost = cost - temperature * np.log(1 - np.random.random())
        for word_index in range(trial_count + 1):
            if trial_cost > max_cost:
                break
            word = trial[word_index] if word_index < trial_count else size
            for clause in range(clause_starts[word], clause_starts[word + 1]):
                if partners[clause] < 0 or reached_at[partners[clause]] == move:
                    is_violated = True
                    for index in range(starts[2 * size + clause], starts[2 * size + clause + 1]):
                        is_violated &= reached_at[members[index]] != move
                    trial_cost += VIOLATION_COST * is_violated
        if trial_cost <= max_cost:
            for index in range(word_count):
                is_taken[words[index]] = False
            word_count, cost = trial_count, trial_cost
            for index in range(word_count):
                words[index], is_taken[trial[index]] = trial[index], True
            if cost == 0:
                return word_count
    return 0
