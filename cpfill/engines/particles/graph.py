"""The placement constraints as arrays for the kernel."""

from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpfill.engines.diagram.base import PlacementEngine
from cpfill.engines.diagram.constraints import Implication
from cpfill.model.bitsets import iter_members
from cpfill.model.rules import Symmetric

type IntArray = NDArray[np.int32]
type FloatArray = NDArray[np.float64]

AVAILABLE, TAKEN, TRIGGER, SKIPPED = 1, 2, 4, 8  # a particle's flags for each placement
# The columns of a particle's totals. The last three repeat for each quota.
LOG_WEIGHT, LOG_PROPOSAL, LOG_LOOKAHEAD, LOG_PARTITION, WORD_COUNT, CURSOR = range(6)
NEEDED, AVAILABLE_COUNT, EXPECTED_COUNT = 6, 7, 8
QUOTA_STRIDE = 3
ODDS, MARGINAL, LOG_FACTOR, ROOT_WEIGHT = range(4)  # the columns of a proposal
DEAD = -1e30  # the log weight of a particle that has violated a constraint
GRAPH_TYPE = "Tuple((i4[::1], i4[::1], i4[::1], i4[::1], i4[::1], i4[::1], b1, i8))"  # for Numba


class PlacementGraph(NamedTuple):
    """Constraints on n placements, which are renumbered in reading order.

    Set i is `members[starts[i]:starts[i + 1]]`. Set p holds the conflicts of placement p, set n + p
    its crossings, and set 2n + c the consequent of clause c. The clauses of p, or for p = n those
    with no antecedent, are `range(clause_starts[p], clause_starts[p + 1])`.
    """

    starts: IntArray
    members: IntArray
    clause_starts: IntArray
    partners: IntArray  # per clause, the other placement of its antecedent, or -1
    quota_indices: IntArray  # per placement
    quotas: IntArray
    is_connected: bool
    orbit_size: int  # the placements that are taken together: 2 under symmetry, otherwise 1

    def get_set(self, index: int) -> IntArray:
        return self.members[self.starts[index] : self.starts[index + 1]]

    @property
    def roots(self) -> IntArray:
        """The consequent of the first clause with no antecedent. A connected graph has one."""
        return self.get_set(2 * len(self.quota_indices) + self.clause_starts[-2])

    @property
    def quota_fractions(self) -> FloatArray:
        """Per quota, the fraction of its length's placements that a board takes."""
        placement_counts = np.bincount(self.quota_indices, minlength=len(self.quotas)).clip(1)
        return np.asarray(self.quotas / placement_counts)


def build_graph(engine: PlacementEngine) -> tuple[PlacementGraph, list[int]]:
    """Convert the constraints of `engine`. Also return each placement's number in the engine."""
    constraints = engine.constraints
    order = sorted(range(len(engine.placements)), key=engine.placements.__getitem__)
    indices = {placement: index for index, placement in enumerate(order)}
    initial = [clause for clause in constraints.clauses if not clause.antecedent]
    crossings = constraints.crossings
    if crossings is not None and not initial:  # growth starts from a word of the scarcest length
        groups = map(constraints.select_by_length, constraints.quotas)
        initial = [Implication(0, min(groups, key=int.bit_count))]
    clause_lists = [*(constraints.clauses_by_placement[p] for p in order), initial]
    clauses = list(chain.from_iterable(clause_lists))
    bitsets = [constraints.conflicts[p] for p in order]
    bitsets += [crossings[p] if crossings else 0 for p in order]
    bitsets += [consequent for _, consequent in clauses]
    sets = []
    for bitset in bitsets:
        engine.context.check_deadline()
        sets.append([indices[placement] for placement in iter_members(bitset)])
    lengths = list(constraints.quotas)
    columns = [
        accumulate(map(len, sets), initial=0),
        chain.from_iterable(sets),
        accumulate(map(len, clause_lists), initial=0),
        (indices.get(others.bit_length() - 1, -1) for others, _ in clauses),
        (lengths.index(constraints.lengths[p]) for p in order),
        constraints.quotas.values(),
    ]
    starts, members, clause_starts, partners, quota_indices, quotas = (
        np.fromiter(column, np.int32) for column in columns
    )
    arrays = starts, members, clause_starts, partners, quota_indices, quotas
    orbit_size = 2 if engine.model.get_rules(Symmetric) else 1
    return PlacementGraph(*arrays, crossings is not None, orbit_size), order
