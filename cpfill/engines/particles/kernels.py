"""The kernels of the particle filter. Import with `load_kernels`.

A particle is a path in a decision tree that has exactly one leaf per board. Its weight is divided
by the probability of each decision, so the proposal and the look-ahead affect only the variance.
"""

import math
from typing import Any

import numpy as np

from cpfill.engines.compiled import kernel
from cpfill.engines.particles.graph import (
    AVAILABLE,
    AVAILABLE_COUNT,
    CURSOR,
    DEAD,
    EXPECTED_COUNT,
    GRAPH_TYPE,
    LOG_FACTOR,
    LOG_LOOKAHEAD,
    LOG_PARTITION,
    LOG_PROPOSAL,
    LOG_WEIGHT,
    MARGINAL,
    NEEDED,
    ODDS,
    QUOTA_STRIDE,
    ROOT_WEIGHT,
    SKIPPED,
    TAKEN,
    TRIGGER,
    WORD_COUNT,
)

PARTICLES_TYPE = "u1[:, ::1], f8[:, ::1], i4[:, ::1]"  # flags, totals and words
MEAN_FIELD_SWEEPS = 40
MAX_ODDS = 50.0  # of a decision that is not forced; bounds the weight of the other outcome
MIN_AVAILABILITY = 0.1  # the mean-field estimate can be negative where conflicts form cycles
FRONTIER_GAIN = 0.4  # the log of the growth in completions per crossing, early in a board
TYPICAL_CHOICES = 2.5  # the candidates for the next word of a connected board
BRIDGE_GAIN = 2  # times the odds of a violated clause's consequent: the chance to satisfy it
LOG_FACTORIALS = np.array([math.lgamma(n + 1) for n in range(2048)])


@kernel(f"void({GRAPH_TYPE}, f8[:, ::1], f8[::1])")
def fit_mean_field(graph: Any, proposal: Any, fugacities: Any) -> None:
    """Fit the hard-core model whose expected number of words of each length is its quota.

    The odds of a placement are its length's fugacity, times the probability that the later
    placements which it excludes are all skipped. This is exact if the conflicts form cliques.
    """
    starts, members, _, _, quota_indices, quotas, _, _ = graph
    for _ in range(MEAN_FIELD_SWEEPS):
        for placement in range(len(proposal) - 1, -1, -1):
            odds = fugacities[quota_indices[placement]]
            for index in range(starts[placement], starts[placement + 1]):
                if members[index] > placement:
                    odds /= 1 + proposal[members[index], ODDS]
            proposal[placement, ODDS] = min(max(odds, 1e-9), MAX_ODDS)
        expected_counts = np.zeros(len(quotas))
        for placement in range(len(proposal)):
            availability, odds = 1.0, proposal[placement, ODDS]
            for index in range(starts[placement], starts[placement + 1]):
                if members[index] < placement:
                    availability -= proposal[members[index], MARGINAL]
            proposal[placement, MARGINAL] = max(availability, MIN_AVAILABILITY) * odds / (1 + odds)
            expected_counts[quota_indices[placement]] += proposal[placement, MARGINAL]
        for index in range(len(quotas)):
            ratio = quotas[index] / (expected_counts[index] + 1e-9)
            fugacities[index] = min(fugacities[index] * ratio, MAX_ODDS)


@kernel(f"void({GRAPH_TYPE}, f8[:, ::1], f8[::1], {PARTICLES_TYPE}, i8, i8, i8)", allocates=False)
def advance_particles(
    graph: Any,
    proposal: Any,
    fugacities: Any,
    flags: Any,
    totals: Any,
    words: Any,
    stage: int,
    stage_count: int,
    seed: int,
) -> None:
    """Advance each live particle through stage `stage`, and set its look-ahead.

    Stage 0 satisfies the clauses that have no antecedent. A later stage adds a crossing word to a
    connected board, and otherwise decides the next share of the placements. `words` lists each
    particle's taken placements in order.
    """
    starts, members, clause_starts, partners, quota_indices, quotas, is_connected, orbit = graph
    size, word_total = len(proposal), words.shape[1]
    np.random.seed(seed)

    def log_factorial(n: float) -> Any:
        return LOG_FACTORIALS[int(n)] if n < len(LOG_FACTORIALS) else math.lgamma(n + 1)

    def is_candidate(row: int, placement: int) -> Any:
        column = NEEDED + QUOTA_STRIDE * quota_indices[placement]
        return flags[row, placement] & AVAILABLE != 0 and totals[row, column] > 0

    def exclude_placement(row: int, placement: int, flag: int) -> None:
        if flags[row, placement] & AVAILABLE:
            flags[row, placement] = flag
            offset = QUOTA_STRIDE * quota_indices[placement]
            totals[row, offset + AVAILABLE_COUNT] -= 1
            totals[row, offset + EXPECTED_COUNT] -= proposal[placement, MARGINAL]
            totals[row, LOG_PARTITION] -= proposal[placement, LOG_FACTOR]

    def record_decision(row: int, probability: float) -> None:
        log_probability = math.log(probability)
        totals[row, LOG_WEIGHT] -= log_probability
        totals[row, LOG_PROPOSAL] += log_probability

    def weigh_consequent(row: int, clause: int, column: int) -> float:
        """Return the total weight of the clause's candidates, or -1 if one is already taken."""
        total = 0.0
        for index in range(starts[2 * size + clause], starts[2 * size + clause + 1]):
            if flags[row, members[index]] & TAKEN:
                return -1.0
            if is_candidate(row, members[index]):
                total += proposal[members[index], column]
        return total

    def take_placement(row: int, placement: int) -> None:
        exclude_placement(row, placement, TAKEN)
        words[row, int(totals[row, WORD_COUNT])] = placement
        totals[row, WORD_COUNT] += 1
        totals[row, NEEDED + QUOTA_STRIDE * quota_indices[placement]] -= 1
        for index in range(starts[placement], starts[placement + 1]):
            exclude_placement(row, members[index], 0)
        for clause in range(clause_starts[placement], clause_starts[placement + 1]):
            partner = partners[clause]
            if partner >= 0 and flags[row, partner] & AVAILABLE:
                flags[row, partner] |= TRIGGER
                if weigh_consequent(row, clause, ODDS) == 0:
                    exclude_placement(row, partner, 0)

    def satisfy_clauses(row: int, word_index: int) -> None:
        """Take a consequent for each violated clause of the words from `word_index` on.

        Index -1 stands for the clauses with no antecedent. The chosen consequent is the first
        taken one of its clause, so the earlier ones are excluded.
        """
        while word_index < totals[row, WORD_COUNT]:
            owner = words[row, word_index] if word_index >= 0 else size
            column = ODDS if word_index >= 0 else ROOT_WEIGHT
            word_index += 1
            for clause in range(clause_starts[owner], clause_starts[owner + 1]):
                if partners[clause] >= 0 and not flags[row, partners[clause]] & TAKEN:
                    continue
                total = weigh_consequent(row, clause, column)
                if total == 0:
                    totals[row, LOG_WEIGHT] = DEAD
                elif total > 0:
                    threshold, chosen = np.random.random() * total, -1
                    for index in range(starts[2 * size + clause], starts[2 * size + clause + 1]):
                        if threshold >= 0 and is_candidate(row, members[index]):
                            if chosen >= 0:
                                exclude_placement(row, chosen, 0)
                            chosen = members[index]
                            threshold -= proposal[chosen, column]
                    record_decision(row, proposal[chosen, column] / total)
                    take_placement(row, chosen)

    def count_frontier(row: int) -> int:
        """Return the number of crossings between a taken word and a candidate."""
        count = 0
        for word_index in range(int(totals[row, CURSOR]), int(totals[row, WORD_COUNT])):
            word = words[row, word_index]
            for index in range(starts[size + word], starts[size + word + 1]):
                count += is_candidate(row, members[index])
        return count

    def find_crossing(row: int) -> int:
        """Return the next candidate in breadth-first order, or -1."""
        while totals[row, CURSOR] < totals[row, WORD_COUNT]:
            word = words[row, int(totals[row, CURSOR])]
            for index in range(starts[size + word], starts[size + word + 1]):
                if is_candidate(row, members[index]):
                    return int(members[index])
            totals[row, CURSOR] += 1
        return -1

    def evaluate_particle(row: int) -> float:
        """Return the approximate log of its completions, up to a constant. Kill it if none."""
        remaining, lookahead = word_total - totals[row, WORD_COUNT], 0.0
        for quota_index in range(len(quotas)):
            offset = QUOTA_STRIDE * quota_index
            needed, count = totals[row, offset + NEEDED], totals[row, offset + AVAILABLE_COUNT]
            if count < needed:
                totals[row, LOG_WEIGHT] = DEAD
            elif count > 0:
                lookahead += log_factorial(count) - log_factorial(count - needed)
                lookahead -= log_factorial(needed)
                if not is_connected:
                    density = min(max(totals[row, offset + EXPECTED_COUNT] / count, 1e-9), 0.99)
                    lookahead += needed * math.log(density / fugacities[quota_index])
                    lookahead += (count - needed) * math.log(1 - density)
        if remaining == 0:
            return 0.0
        if not is_connected:
            return float(lookahead + totals[row, LOG_PARTITION])
        frontier_size = count_frontier(row)
        if frontier_size == 0:
            totals[row, LOG_WEIGHT] = DEAD
        lookahead += log_factorial(remaining) - remaining * math.log(size / TYPICAL_CHOICES)
        lookahead += FRONTIER_GAIN * frontier_size * remaining / (remaining + frontier_size)
        return float(lookahead + math.log(frontier_size + 1e-9))

    for row in range(len(flags)):
        position, stop = size * (stage - 1) // stage_count - 1, size * stage // stage_count
        # One uniform number decides a run of skips: the run ends when `survival` falls below it.
        survival, threshold = 1.0, np.random.random()
        word_index = -1 if stage == 0 else word_total
        frontier_size = count_frontier(row) if is_connected else 0
        while totals[row, LOG_WEIGHT] > DEAD / 2:
            if word_index < word_total:
                satisfy_clauses(row, word_index)
                word_index = word_total
                continue
            remaining = word_total - totals[row, WORD_COUNT]
            position += 1
            if stage == 0 or (word_total - remaining > stage if is_connected else position >= stop):
                break
            placement = find_crossing(row) if is_connected else position
            if placement < 0 or remaining == 0:
                break
            offset = QUOTA_STRIDE * quota_indices[placement]
            if not is_candidate(row, placement):
                continue
            needed, count = totals[row, offset + NEEDED], totals[row, offset + AVAILABLE_COUNT]
            odds = proposal[placement, ODDS]
            if is_connected:
                odds *= needed * word_total / (remaining * quotas[quota_indices[placement]])
                odds *= math.sqrt((remaining + 1) / (remaining + 1 + frontier_size))
                odds *= 1 + 1 / max(frontier_size - 1, 0.1)  # a particle dies with its frontier
                frontier_size -= 1
            else:
                expected = min(max(totals[row, offset + EXPECTED_COUNT], 1e-9), count * 0.99)
                odds *= needed * (count - expected) / (expected * max(count - needed, 0.1))
            if flags[row, placement] & TRIGGER:
                for clause in range(clause_starts[placement], clause_starts[placement + 1]):
                    if partners[clause] >= 0 and flags[row, partners[clause]] & TAKEN:
                        total = weigh_consequent(row, clause, ODDS)
                        odds *= 1 if total < 0 else min(1.0, BRIDGE_GAIN * total)
            odds = min(odds, MAX_ODDS)
            probability = 1.0 if count <= needed and odds > 0 else odds / (1 + odds)
            if survival * (1 - probability) > threshold:
                survival *= 1 - probability
                exclude_placement(row, placement, SKIPPED)
            else:
                record_decision(row, survival * probability)
                survival, threshold = 1.0, np.random.random()
                word_index = int(totals[row, WORD_COUNT])
                take_placement(row, placement)
        record_decision(row, survival)
        totals[row, LOG_LOOKAHEAD] = evaluate_particle(row) / orbit


@kernel(f"void({GRAPH_TYPE}, {PARTICLES_TYPE})")
def reject_disconnected(graph: Any, flags: Any, totals: Any, words: Any) -> None:
    """Kill the complete particles that a rotation or a required word has left disconnected."""
    starts, members, size = graph[0], graph[1], flags.shape[1]
    for row in np.flatnonzero(totals[:, LOG_WEIGHT] > DEAD / 2):
        queue = [words[row, 0]]
        flags[row, queue[0]] |= AVAILABLE  # on a taken word, marks it as visited
        for word in queue:
            for index in range(starts[size + word], starts[size + word + 1]):
                if flags[row, members[index]] & (TAKEN | AVAILABLE) == TAKEN:
                    flags[row, members[index]] |= AVAILABLE
                    queue.append(members[index])
        if len(queue) < words.shape[1]:
            totals[row, LOG_WEIGHT] = DEAD
