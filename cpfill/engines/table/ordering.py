"""Static variable ordering for sweeps: greedily select the cell with the lowest branching factor.

A slot of n words with k cells filled has about 1 / (1/n + 1/letters^k) distinct prefixes, which
predicts the factor by which one more cell multiplies the partial fills. Minimizing that factor
completes crossings early, so an infeasible partial fill fails before it has many descendants.
"""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import product

from cpfill.engines.table.propagation import Domains

# Effective alphabet sizes. A beam keeps mostly common letters; an exhaustive sweep keeps all of
# them, so fewer cells determine a word.
BEAM_ALPHABET_SIZE, EXHAUSTIVE_ALPHABET_SIZE = 16.0, 22.0
AGE_BONUS = 0.02  # cost reduction per step waited, so that no isolated cells remain last
DIFFICULTY_BONUS = 0.5  # cost reduction per difficulty level, so that hard regions come first
JITTER = 0.01  # breaks ties
MAX_MOVE_DISTANCE = 6  # positions by which a perturbation may delay a cell
MAX_PULL_DISTANCE = 20  # positions by which it may advance one
RESTART_RUN_LENGTH = 3  # cells of one slot from which a perturbation continues greedily


def order_cells(
    domains: Domains,
    start: int,
    max_cells: int,
    rng: random.Random,
    difficulty: Sequence[int] = (),
    prefix: Sequence[int] = (),
) -> list[int]:
    """Order up to `max_cells` open cells, starting with `prefix` or the one nearest to `start`.

    Beam search passes `difficulty`, a level for each cell; exhaustive sweeps omit it.
    """
    network = domains.network
    alphabet_size = BEAM_ALPHABET_SIZE if difficulty else EXHAUSTIVE_ALPHABET_SIZE
    remaining = dict.fromkeys(domains.get_open_cells())
    inverse_sizes = [1 / words.bit_count() for words in domains.words]
    prefix_probabilities = [1.0] * len(inverse_sizes)  # 1 / letters^k

    def estimate_log_branching(slot: int) -> float:
        return math.log(
            (inverse_sizes[slot] + prefix_probabilities[slot])
            / (inverse_sizes[slot] + prefix_probabilities[slot] / alphabet_size)
        )

    log_branching = list(map(estimate_log_branching, range(len(inverse_sizes))))
    order: list[int] = []
    costs: dict[int, float] = {}
    first_seen: dict[int, int] = {}
    while remaining and len(order) < max_cells:
        if len(order) < len(prefix):
            cell = prefix[len(order)]
        elif costs:
            cell = min(costs, key=costs.__getitem__)
        else:
            nearest = (
                cell for cell in network.get_cells_near(start, math.inf) if cell in remaining
            )
            cell = next(nearest, next(iter(remaining)))
        costs.pop(cell, None)
        del remaining[cell]
        order.append(cell)
        for slot, _ in network.crossing[cell]:
            prefix_probabilities[slot] /= alphabet_size
            log_branching[slot] = estimate_log_branching(slot)
            for _, other in network.constraints[slot].cells:
                if other in remaining:
                    slots = network.crossing[other]
                    cost = sum([log_branching[crossing_slot] for crossing_slot, _ in slots])
                    # An unchecked cell has no crossing slot to filter its letters.
                    cost += math.log(alphabet_size) * (2 - len(slots))
                    cost -= DIFFICULTY_BONUS * difficulty[other] if difficulty else 0
                    first_step = first_seen.setdefault(other, len(order))
                    costs[other] = cost + AGE_BONUS * first_step + JITTER * rng.random()
    return order


def iter_standard_orders(domains: Domains, rng: random.Random) -> Iterator[list[int]]:
    """Yield candidate orders: greedy by dom/wdeg, by columns and rows, and from each slot.

    The greedy estimate assumes that a word's letters are independent. In real word lists adjacent
    letters are strongly correlated, which favours orders that follow the slots. It can be wrong by
    a factor of 100 about the best start, so no slot is skipped: the shortest come first.
    """
    network, cells = domains.network, domains.get_open_cells()
    width = network.model.grid.width

    def get_dom_wdeg(cell: int) -> float:
        sizes = [domains.words[slot].bit_count() for slot, _ in network.crossing[cell]]
        return min(sizes) / (1 + network.conflict_weights[cell])

    yield order_cells(domains, min(cells, key=get_dom_wdeg), len(cells), rng)
    for row_sign, column_sign in product((1, -1), (-1, 1)):
        coordinates = {
            cell: (row_sign * (cell // width), column_sign * (cell % width)) for cell in cells
        }
        yield sorted(
            cells,
            key={cell: coordinate[::-1] for cell, coordinate in coordinates.items()}.__getitem__,
        )
        yield sorted(cells, key=coordinates.__getitem__)
    lines = (network.slots[slot].cells for slot in domains.get_open_slots())
    for prefix in sorted(([cell for cell in line if cell in cells] for line in lines), key=len):
        yield order_cells(domains, prefix[0], len(cells), rng, prefix=prefix)


def perturb_order(domains: Domains, order: list[int], index: int, rng: random.Random) -> list[int]:
    """Return a random variant of `order` with the same cells before `index`."""
    head, tail = order[:index], order[index:]
    cell = rng.choice(tail[:MAX_PULL_DISTANCE])
    slot, _ = rng.choice(domains.network.crossing[cell])
    slot_cells = [other for other in domains.network.slots[slot].cells if other in tail]
    match rng.choice(["delay", "advance", "advance slot", "restart"]):
        case "delay":
            tail.insert(rng.randint(1, MAX_MOVE_DISTANCE), tail.pop(0))
        case "advance":
            head.append(cell)
        case "advance slot":
            head += slot_cells
        case _:
            head += slot_cells[slot_cells.index(cell) :][:RESTART_RUN_LENGTH]
            return order_cells(domains, cell, len(order), rng, prefix=head)
    return list(dict.fromkeys(head + tail))
