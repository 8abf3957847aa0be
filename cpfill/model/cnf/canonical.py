"""Symmetry breaking for ambiguous models: one canonical set of placements for each board.

Whether a board has a second set of placements is a set-cover problem, which no small formula
decides. So static clauses remove the common case, and counterexample-guided refinement removes the
rest, within a deterministic limit.
"""

from collections.abc import Sequence

lazy from pysat.solvers import Glucose4

from cpfill.model.cnf.formula import FALSE, TRUE, Formula
from cpfill.model.cnf.objectives import Objective
from cpfill.model.cnf.variables import FIRST_PLACEMENT, Cnf
from cpfill.model.rules import MostCrossings

MAX_CONSTRAINTS = 100_000  # a larger formula is left unchanged
MAX_PROPAGATIONS = 5_000_000  # for the whole refinement; 1 to 2 s


def break_placement_symmetry(cnf: Cnf, goals: Sequence[Objective]) -> bool:
    """Add clauses that keep every board, each with its best value of `goals`.

    Return whether the formula is proved to have exactly one solution for each board.
    """
    if not cnf.model.is_ambiguous:
        return True
    if cnf.formula.constraint_count > MAX_CONSTRAINTS:
        return False
    if MostCrossings() in cnf.model.goals:
        _require_first_occurrences(cnf)
    return _forbid_duplicates(cnf, goals)


def _require_first_occurrences(cnf: Cnf) -> None:
    """Under the rule `free`, move a word that others fully cover to its first occurrence.

    Occurrences on given letters are skipped, because moving there could cover more cells.
    """
    formula, slots = cnf.formula, cnf.model.slots
    is_given = [cnf.get_blank_literal(cell) == FALSE for cell in range(len(cnf.cell_literals))]
    covered_once, covered_twice = [FALSE] * len(is_given), [FALSE] * len(is_given)
    for slot, used in zip(slots, cnf.used_literals, strict=True):
        for cell in slot.cells:
            overlap = formula.define_and([covered_once[cell], used])
            covered_twice[cell] = formula.define_or([covered_twice[cell], overlap])
            covered_once[cell] = formula.define_or([covered_once[cell], used])
    for word, variables in cnf.placements_by_word.items():
        cnf.context.check_deadline()
        occurs_earlier = FALSE
        for variable in variables:
            index, _ = cnf.placements[variable - FIRST_PLACEMENT]
            open_cells = [cell for cell in slots[index].cells if not is_given[cell]]
            formula.add_clause(-variable, -occurs_earlier, *(-covered_twice[c] for c in open_cells))
            if len(open_cells) == len(word):
                vacant = formula.define_and([cnf.define_occurrence(index, word), -variable])
                occurs_earlier = formula.define_or([occurs_earlier, vacant])


def _forbid_duplicates(cnf: Cnf, goals: Sequence[Objective]) -> bool:
    """Solve two copies of the formula that share their cells, and forbid the worse of each pair."""
    expanded = Formula()
    expanded.variable_count, expanded.cardinality_constraints = (
        cnf.formula.variable_count,
        [*cnf.formula.cardinality_constraints],
    )
    expanded.clauses = [*cnf.formula.clauses]
    expanded.expand_cardinality_constraints(cnf.context)
    placements = range(FIRST_PLACEMENT, FIRST_PLACEMENT + len(cnf.placements))
    shared = {TRUE, *cnf.board_variables}

    def shift_literal(literal: int) -> int:
        """Return the corresponding literal of the second copy."""
        if abs(literal) in shared:
            return literal
        return (
            literal + expanded.variable_count if literal > 0 else literal - expanded.variable_count
        )

    def add_to_both(clause: Sequence[int]) -> None:
        solver.add_clause(clause)
        solver.add_clause([*map(shift_literal, clause)])

    def get_rank(values: set[int]) -> tuple[list[int], list[int]]:
        costs = [sum(weight for weight, literal in terms if literal in values) for terms in goals]
        return costs, [variable for variable in placements if variable in values]

    literals = {*placements, *(literal for terms in goals for _, literal in terms)}
    with Glucose4() as solver:
        for clause in expanded.clauses:
            add_to_both(clause)
        solver.prop_budget(MAX_PROPAGATIONS)
        for variable in placements:
            while status := solver.solve_limited([variable, -shift_literal(variable)]):
                cnf.context.check_deadline()
                values = set(solver.get_model())
                second_values = {
                    literal for literal in literals if shift_literal(literal) in values
                }
                _, worse = max(get_rank(values), get_rank(second_values))
                blocking_clause = [-placement for placement in worse]
                cnf.formula.add_clause(*blocking_clause)
                add_to_both(blocking_clause)
                if solver.accum_stats()["propagations"] > MAX_PROPAGATIONS:
                    return False  # the solver checks its budget only between restarts
            cnf.context.check_deadline()
            if status is None:
                return False
    return True
