"""The goals of a Model as weighted sums of literals to minimize."""

from collections.abc import Iterator
from itertools import combinations

from cpfill.model import rules
from cpfill.model.cnf.encoding import list_symmetric_pairs
from cpfill.model.cnf.formula import FALSE, TRUE
from cpfill.model.cnf.variables import Cnf

Objective = list[tuple[int, int]]  # (positive weight, literal) pairs


def encode_objectives(cnf: Cnf) -> list[Objective]:
    """Return the objectives of the Model's goals, in order of priority.

    This adds variables and clauses to the formula, so call it before loading a solver.
    """
    sums = [
        [(weight, literal) for weight, literal in terms if weight and abs(literal) != TRUE]
        for goal in cnf.model.goals
        for terms in _encode_goal(goal, cnf)
    ]
    return [terms for terms in sums if terms]


def _encode_goal(goal: rules.Goal, cnf: Cnf) -> Iterator[Objective]:
    match goal:
        case rules.Paired():
            yield [
                (1, cnf.formula.define_and([used, -other]))
                for used, other in list_symmetric_pairs(cnf)
            ]
        case rules.InOrder(words):
            yield [
                (1, _define_inversion(*pair, cnf))
                for pair in combinations(cnf.define_assignments(words), 2)
            ]
        case rules.LeastCost(costs):
            yield list(zip(costs, cnf.used_literals, strict=True))
        case rules.EarliestSlots(words):
            for assignments in cnf.define_assignments(words):
                yield list(assignments.items())
        case rules.BestScore():
            yield [
                (best - score, literal)
                for slot, best in enumerate(list_max_scores(cnf))
                for score, literal in cnf.get_score_literals(slot)
            ]
        case rules.MostCrossings():
            yield [(1, _define_covered(cell, cnf)) for cell in range(len(cnf.cell_literals))]


def _define_covered(cell: int, cnf: Cnf) -> int:
    """Return the literal for "`cell` is in an entry". A given letter need not be in one."""
    if cnf.get_blank_literal(cell) != FALSE:
        return -cnf.get_blank_literal(cell)
    return cnf.formula.define_or(
        literal for placements in cnf.placements_by_cell[cell].values() for literal in placements
    )


def _define_inversion(first: dict[int, int], second: dict[int, int], cnf: Cnf) -> int:
    """Return the literal for "the first word is in a later slot than the second"."""
    formula, second_assigned, inversions = cnf.formula, FALSE, []
    for slot in sorted(first.keys() | second.keys()):
        inversions.append(formula.define_and([first.get(slot, FALSE), second_assigned]))
        second_assigned = formula.define_or([second_assigned, second.get(slot, FALSE)])
    return formula.define_or(inversions)


def list_max_scores(cnf: Cnf) -> list[int]:
    """Return each slot's highest score. A fill's objective is the total loss against these."""
    slots = range(len(cnf.model.slots))
    return [max((score for score, _ in cnf.get_score_literals(slot)), default=0) for slot in slots]


def combine_objectives(objectives: list[Objective]) -> Objective:
    """Merge `objectives` into one sum in which each outweighs all later ones together."""
    terms: Objective = []
    multiplier = 1
    for goal in reversed(objectives):
        terms += [(weight * multiplier, literal) for weight, literal in goal]
        multiplier *= sum(weight for weight, _ in goal) + 1
    return terms
