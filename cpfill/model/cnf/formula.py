"""A solver-independent builder of Boolean variables, clauses and cardinality constraints."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

lazy import numpy as np
lazy from numpy.typing import NDArray

from cpfill.context import SearchContext
from cpfill.errors import InputError

type ClauseBlock = NDArray[np.int32]  # concatenated clauses, each terminated by 0 as in DIMACS

MAX_CLAUSES = 20_000_000  # about 1.5 GB in the SAT solver

# Literals are numbered as in DIMACS. Variable 1 is always true, so constants need no special case.
TRUE = 1
FALSE = -1


class Formula:
    def __init__(self) -> None:
        self.variable_count = TRUE
        self.clauses: list[Sequence[int]] = [(TRUE,)]
        # (literals, maximum true count)
        self.cardinality_constraints: list[tuple[Sequence[int], int]] = []
        self.blocks: list[ClauseBlock] = []  # clauses generated in bulk
        self._block_clause_count = 0

    @property
    def constraint_count(self) -> int:
        """The number of clauses and cardinality constraints."""
        return len(self.clauses) + self._block_clause_count + len(self.cardinality_constraints)

    def check_capacity(self, clause_count: int) -> None:
        """Raise InputError if `clause_count` more clauses would exceed MAX_CLAUSES."""
        if self.constraint_count + clause_count > MAX_CLAUSES:
            raise create_size_error(MAX_CLAUSES)

    def add_block(self, block: ClauseBlock) -> None:
        clause_count = int((block == 0).sum())
        self.check_capacity(clause_count)
        self.blocks.append(block)
        self._block_clause_count += clause_count

    def new_variable(self) -> int:
        self.variable_count += 1
        return self.variable_count

    def add_clause(self, *literals: int) -> None:
        """Require that at least one of `literals` is true."""
        if TRUE not in literals:
            self.clauses.append([literal for literal in literals if literal != FALSE] or [FALSE])

    def add_at_most(self, bound: int, literals: Iterable[int]) -> None:
        """Require at most `bound` true literals. Non-constant ones need distinct variables."""
        literals = list(literals)
        bound -= literals.count(TRUE)
        variable_literals = [literal for literal in literals if abs(literal) != TRUE]
        if bound < 0:
            self.add_clause()
        elif bound == 0:
            self.clauses += [(-literal,) for literal in variable_literals]
        elif bound == len(variable_literals) - 1:
            self.clauses.append([-literal for literal in variable_literals])
        elif bound < len(variable_literals):
            self.cardinality_constraints.append((variable_literals, bound))

    def add_at_least(self, bound: int, literals: Sequence[int]) -> None:
        self.add_at_most(len(literals) - bound, [-literal for literal in literals])

    def add_exactly(self, count: int, literals: Sequence[int]) -> None:
        self.add_at_most(count, literals)
        self.add_at_least(count, literals)

    def define_or(self, literals: Iterable[int]) -> int:
        """Return a literal equivalent to the disjunction, which preserves the solution count."""
        variable_literals = [literal for literal in dict.fromkeys(literals) if literal != FALSE]
        if TRUE in variable_literals:
            return TRUE
        if len(variable_literals) < 2:
            return variable_literals[0] if variable_literals else FALSE
        result = self.new_variable()
        self.clauses.append([-result, *variable_literals])
        self.clauses += [(-literal, result) for literal in variable_literals]
        return result

    def define_and(self, literals: Iterable[int]) -> int:
        return -self.define_or([-literal for literal in literals])

    def expand_cardinality_constraints(self, context: SearchContext) -> None:
        """Replace the cardinality constraints by clauses, for a pure CNF solver."""
        while self.cardinality_constraints:
            context.check_deadline()
            literals, bound = self.cardinality_constraints.pop()
            if 2 * bound <= len(literals):
                self._add_totalizer(literals, bound, forbid_excess=True)
            else:  # counting the false literals needs fewer clauses
                min_false = len(literals) - bound
                self.add_clause(
                    self._add_totalizer(
                        [-literal for literal in literals], min_false, forbid_excess=False
                    )[-1]
                )

    def _add_totalizer(
        self, literals: Sequence[int], max_count: int, forbid_excess: bool
    ) -> list[int]:
        """Return literals for "at least 0, 1, ..., `max_count` of `literals` are true".

        `forbid_excess` forbids higher counts. Each output is defined by an equivalence, which
        preserves the solution count.
        """
        if len(literals) == 1:
            return [TRUE, *literals]
        middle = len(literals) // 2
        left = self._add_totalizer(literals[:middle], max_count, forbid_excess)
        right = self._add_totalizer(literals[middle:], max_count, forbid_excess)
        self.check_capacity(2 * len(left) * len(right))
        total = [TRUE] + [self.new_variable() for _ in range(min(max_count, len(literals)))]
        for left_count, (left_reached, left_exceeded) in enumerate(pairwise([*left, FALSE])):
            for right_count, (right_reached, right_exceeded) in enumerate(
                pairwise([*right, FALSE])
            ):
                if left_count + right_count < len(total):
                    self.add_clause(-left_reached, -right_reached, total[left_count + right_count])
                elif forbid_excess and left_count + right_count == len(total):
                    self.add_clause(-left_reached, -right_reached)
                if left_count + right_count + 1 < len(total):
                    self.add_clause(
                        left_exceeded, right_exceeded, -total[left_count + right_count + 1]
                    )
        return total


def iter_block_clauses(block: ClauseBlock) -> Iterator[list[int]]:
    literals, ends = block.tolist(), (block == 0).nonzero()[0]
    starts = [0, *(ends[:-1] + 1).tolist()]
    return map(literals.__getitem__, map(slice, starts, ends.tolist(), strict=False))


def create_size_error(max_clauses: int) -> InputError:
    return InputError(
        t"this puzzle needs over {max_clauses:,} clauses, the limit for sat, cpsat and `export`: "
        t"use fewer words or a smaller grid, or for a fill `engine` auto"
    )
