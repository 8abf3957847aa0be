"""Beam search for the sweep's variable order, which determines the ZDD's size.

A placement is *open* while it is decided and a neighbour is not. The ZDD's width is roughly
exponential in the number of open placements, which the search minimizes. It builds the order
backwards, so that the candidates are the open placements. Wider beams are tried while they cost
much less than the sweep that they might shorten.
"""

import math
from collections.abc import Generator
from typing import NamedTuple

from cpfill.engines.base import Work
from cpfill.engines.diagram.constraints import PlacementConstraints
from cpfill.engines.diagram.zdd import DiagramLimits
from cpfill.model.bitsets import iter_members

BEAM_WIDTHS = (1, 4, 16, 64, 256)  # tried in this order
BRANCHING_FACTOR = 3  # candidates tried per suffix in the beam
STATE_GROWTH_FACTOR = 1.3  # approximate factor in states per open placement
STATES_PER_STEP = 40  # minimum estimated states per beam step for a width to be tried
STEP_WORK = 10  # work units per beam step
MAX_BEAM_STEPS = 300_000  # a few seconds
CUTOFF_BEAM_WIDTH, CUTOFF_STATES = 16, 1e12  # wider beams rarely gain even a factor of 10
MAX_ESTIMATED_WORDS = 30  # keeps the estimate's binomial coefficients small


class OrderSuffix(NamedTuple):
    """A suffix of the order, as a linked list. Tuple comparison ranks by `width`, then `cost`."""

    width: int
    cost: float
    unordered: int  # the placements that are not in the suffix
    open: int  # the unordered placements with a neighbour in the suffix
    first: int
    rest: OrderSuffix | None


def choose_order(
    constraints: PlacementConstraints, limits: DiagramLimits, node_work: int
) -> Generator[Work, None, list[int]]:
    """Yield work; return an order of the free placements. More `node_work` allows more search."""
    if sum(constraints.quotas.values()) <= 1:  # one word gives no states in any order
        return list(iter_members(constraints.free))
    neighbours = compute_neighbours(constraints)
    best_order: list[int] = []
    state_count = math.inf
    for beam_width in BEAM_WIDTHS:
        step_count = beam_width * constraints.free.bit_count()
        if beam_width > 1 and (
            step_count > MAX_BEAM_STEPS or step_count * STATES_PER_STEP > state_count * node_work
        ):
            break
        yield Work(step_count * STEP_WORK)
        order = run_beam_search(constraints.free, neighbours, beam_width, limits)
        state_count, best_order = min(
            (state_count, best_order),
            (estimate_state_count(order, constraints, neighbours, limits), order),
        )
        if beam_width >= CUTOFF_BEAM_WIDTH and state_count > CUTOFF_STATES:
            break
    return best_order


def compute_neighbours(constraints: PlacementConstraints) -> list[int]:
    """Return, per placement, the free placements that share a constraint with it."""
    neighbours = list(constraints.conflicts)
    groups = [antecedent | consequent for antecedent, consequent in constraints.clauses]
    if constraints.crossings is not None:
        neighbours = [a | b for a, b in zip(neighbours, constraints.crossings, strict=True)]
        # Placements that cross a fixed component are connected through it. The largest component is
        # ignored, as it connects too many.
        boundaries = [
            boundary & constraints.free
            for _, boundary in constraints.iter_components(constraints.fixed)
        ]
        groups += sorted(boundaries, key=int.bit_count)[:-1]
    for group in groups:
        for placement in iter_members(group):
            neighbours[placement] |= group ^ (1 << placement)
    return [others & constraints.free for others in neighbours]


def run_beam_search(
    free: int, neighbours: list[int], beam_width: int, limits: DiagramLimits
) -> list[int]:
    suffixes = [OrderSuffix(0, 0.0, free, 0, -1, None)]
    while suffixes[0].unordered:
        limits.check()
        extended: dict[int, OrderSuffix] = {}
        for suffix in suffixes:
            for placement in select_candidates(suffix, neighbours, beam_width):
                unordered = suffix.unordered ^ (1 << placement)
                opened = (suffix.open | neighbours[placement]) & unordered
                width = opened.bit_count()
                # avoids float overflow
                cost = suffix.cost + STATE_GROWTH_FACTOR ** min(width, 2000)
                if unordered not in extended or cost < extended[unordered].cost:
                    extended[unordered] = OrderSuffix(
                        width, cost, unordered, opened, placement, suffix
                    )
        suffixes = sorted(extended.values())[:beam_width]
    order, suffix = [], suffixes[0]
    while suffix.rest is not None:
        order.append(suffix.first)
        suffix = suffix.rest
    return order


def select_candidates(suffix: OrderSuffix, neighbours: list[int], beam_width: int) -> list[int]:
    """Return the placements to try before `suffix`: those that open the fewest others."""
    unopened = suffix.unordered ^ suffix.open
    ranked = []
    for placement in iter_members(suffix.open or suffix.unordered):
        opened_count = (neighbours[placement] & unopened).bit_count()
        if not opened_count:
            return [placement]
        ranked.append((opened_count, placement))
    ranked.sort()
    if suffix.open:
        return [placement for _, placement in ranked[:BRANCHING_FACTOR]]
    return [
        placement
        for _, placement in ranked[:: max(1, len(ranked) // (2 * beam_width))][:beam_width]
    ]


def estimate_state_count(
    order: list[int],
    constraints: PlacementConstraints,
    neighbours: list[int],
    limits: DiagramLimits,
) -> float:
    """Estimate the sweep's number of states, which conflicts and small quotas reduce."""
    conflicts, undecided, total = constraints.conflicts, constraints.free, 0.0
    opened: list[int] = []
    decided = 0
    # the last word adds no state
    word_count = min(sum(constraints.quotas.values()) - 1, MAX_ESTIMATED_WORDS)
    for placement in order:
        limits.check()
        undecided ^= 1 << placement
        decided |= 1 << placement
        opened.append(placement)
        for closed in [p for p in opened if not neighbours[p] & undecided]:
            opened.remove(closed)
            decided ^= 1 << closed
        combination_count = math.prod(
            1 + 2 / (2 + (conflicts[p] & decided).bit_count()) for p in opened
        )
        total += min(combination_count, 1e300, math.comb(len(opened) // 2 + word_count, word_count))
    return total
