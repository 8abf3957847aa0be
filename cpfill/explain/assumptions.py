"""Assumption-based incremental SAT for all relaxations of a blackout, place or theme puzzle.

The Model is encoded with all inputs relaxed. Each input's rules are then added with the same
encoding, guarded by a *selector*: a variable that enforces them while it is assumed true.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations

from cpfill.context import SearchContext
from cpfill.engines.satsolver import SatSolver
from cpfill.explain.inputs import Conflict, list_inputs
from cpfill.jobs import Blackout, Place, Theme, is_crisscross
from cpfill.model import rules
from cpfill.model.cnf.connectivity import ConnectivityCuts
from cpfill.model.cnf.encoding import ENCODERS, encode_model
from cpfill.model.cnf.formula import FALSE
from cpfill.model.compile import compile_model
from cpfill.model.compile.common import compute_cell_symbols
from cpfill.model.lexicon import BLANK
from cpfill.model.model import Model, Solution
from cpfill.model.rules import Input, InputType
from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import BLOCK, OPEN


class AssumptionSolver:
    def __init__(self, puzzle: Blackout | Place | Theme, context: SearchContext) -> None:
        self._puzzle = puzzle
        model = _compile_without_letters(puzzle, context)
        self._variables = encode_model(_relax_model(model), context)
        self._selectors = {
            member: self._variables.formula.new_variable() for member in list_inputs(puzzle)
        }
        self._connected = model.get_rules(rules.Connected)  # enforced by cuts, while solving
        # The number of entries that each word or length requires.
        self._entry_counts = {
            rule.label: rule.min_count for rule in model.get_rules(rules.WordUses)
        }
        self._entry_counts |= {
            rule.label: rule.count for rule in model.get_rules(rules.LengthQuota)
        }
        for labels, guarded_rule in self._iter_guarded_rules(model):
            context.check_deadline()
            with self._guard_constraints([self._selectors[label] for label in labels if label]):
                ENCODERS[type(guarded_rule)](guarded_rule, self._variables)
        self._add_slots_and_letters()
        self._solver = SatSolver(self._variables.formula, context)

    def find_core(self, kept: Conflict) -> Conflict | None:
        """Return an infeasible subset of `kept`, or None if there is a solution."""
        if self._solve(kept) is not None:
            return None
        core = set(self._solver.native.get_core() or ())
        return [member for member in kept if self._selectors[member] in core]

    def solve_with_one_relaxed(self, *input_types: InputType) -> Board | None:
        """Return a board that satisfies all inputs except at most one of each of `input_types`."""
        formula, selectors = self._variables.formula, self._selectors
        limit_selector = formula.new_variable()
        with self._guard_constraints([limit_selector]):
            for input_type in input_types:
                formula.add_at_most(
                    1, [-selectors[member] for member in selectors if member.type is input_type]
                )
        solution = self._solve(
            [member for member in selectors if member.type not in input_types], [limit_selector]
        )
        if solution is None:
            return None
        return replace(self._variables.model, background=self._puzzle.grid.cells).build_board(
            solution
        )

    def _solve(self, kept: Conflict, assumptions: Sequence[int] = ()) -> Solution | None:
        variables, selectors = self._variables, [self._selectors[member] for member in kept]
        cuts = None
        if any(rule.label is None or rule.label in kept for rule in self._connected):
            min_entries = sum(self._entry_counts.get(member, 0) for member in kept)
            # Cuts depend on `min_entries`, so they are guarded by the selectors.
            with self._guard_constraints(selectors):
                cuts = ConnectivityCuts(
                    rules.Connected(min_entries, len(variables.model.slots)), variables
                )
        while (literals := self._solver.find_assignment([*assumptions, *selectors])) is not None:
            solution = variables.decode_solution(variables.get_true_variables(literals))
            with self._guard_constraints(selectors):
                if not (cuts and cuts.add_violated_cuts(solution)):
                    return solution
        return None

    def _iter_guarded_rules(self, model: Model) -> Iterator[tuple[list[Input | None], rules.Rule]]:
        """Yield each rule that `_relax_model` omits, with the inputs that enable it."""
        word_labels = {rule.word: rule.label for rule in model.get_rules(rules.WordUses)}
        for rule in model.rules:
            if isinstance(rule, rules.WordUses):  # its upper limit always holds
                yield [rule.label], replace(rule, max_count=len(self._variables.placements))
            elif isinstance(rule, rules.InOrder):  # only words that are kept have to be in order
                for pair in combinations(dict.fromkeys(rule.words), 2):
                    guarded_rule = rules.InOrder(tuple(word for word in rule.words if word in pair))
                    yield [rule.label, *(word_labels[word] for word in pair)], guarded_rule
            elif isinstance(rule, rules.LabelledRule) and rule not in self._connected:
                yield [rule.label], rule

    def _add_slots_and_letters(self) -> None:
        variables, cells = self._variables, self._puzzle.grid.cells
        for (input_type, key), selector in self._selectors.items():
            if input_type is InputType.SLOT:
                variables.formula.add_clause(-selector, variables.used_literal_by_line[key])
            elif input_type is InputType.LETTER:
                letter_literal = variables.cell_literals[key].get(
                    variables.model.lexicon.encode(cells[key]), FALSE
                )
                blank_literal = (
                    FALSE if is_crisscross(self._puzzle) else variables.get_blank_literal(key)
                )
                variables.formula.add_clause(-selector, letter_literal, blank_literal)

    @contextmanager
    def _guard_constraints(self, selectors: list[int]) -> Iterator[None]:
        """Make the constraints added in the block conditional on all of `selectors`."""
        formula, negated = self._variables.formula, [-selector for selector in selectors]
        clause_count, limit_count = len(formula.clauses), len(formula.cardinality_constraints)
        try:
            yield
        finally:  # the block may time out, and later queries reuse the formula
            for index, (literals, bound) in enumerate(
                formula.cardinality_constraints[limit_count:], limit_count
            ):
                # Slack variables make the limit trivial; the selectors force them all true.
                slack = [formula.new_variable() for _ in range(len(literals) - bound)]
                formula.cardinality_constraints[index] = [*literals, *slack], len(literals)
                formula.clauses += [(literal,) for literal in slack]
            formula.clauses[clause_count:] = [
                [*clause, *negated] for clause in formula.clauses[clause_count:]
            ]


def _compile_without_letters(puzzle: Blackout | Place | Theme, context: SearchContext) -> Model:
    """Compile `puzzle` without its given letters. Words keep their rebus spellings."""
    if isinstance(puzzle, Blackout):
        return compile_model(puzzle, context)
    grid = puzzle.grid.with_cells(c if c[0] in (BLOCK, "[") else OPEN for c in puzzle.grid.cells)
    model = compile_model(replace(puzzle, grid=grid), context)
    symbols = compute_cell_symbols(
        grid.clear_letters(), model.lexicon, model.lexicon.letter_symbols | BLANK
    )
    return replace(model, symbols=symbols)


def _relax_model(model: Model) -> Model:
    """Return `model` with every input relaxed: each slot and word is optional."""
    return replace(
        model,
        slots=tuple(slot._replace(required=False) for slot in model.slots),
        rules=tuple(
            replace(rule, min_count=0) if isinstance(rule, rules.WordUses) else rule
            for rule in model.rules
            if isinstance(rule, rules.WordUses) or not isinstance(rule, rules.LabelledRule)
        ),
    )
