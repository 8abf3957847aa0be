"""The stress check for a puzzle's result and, if it is impossible, for its reason."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from random import Random

from cpfill import Solver, Status
from cpfill.context import SearchContext
from cpfill.errors import OutOfTime
from cpfill.explain.inputs import format_input, list_inputs
from cpfill.explain.reason import NOT_MINIMAL
from cpfill.explain.relaxed import RelaxedFillSolver
from cpfill.jobs import Fill, Puzzle
from cpfill.oracle.verify import find_violations
from cpfill.puzzle.grid import Grid
from cpfill.puzzle.letters import count_cells
from support.stress.relaxation_oracle import is_feasible

SEARCH_TIMEOUT = 2  # seconds; a search that times out passes, if it raises nothing
ORACLE_TIMEOUT = 0.3  # seconds; what the oracle cannot decide by then is not checked


def find_explanation_error(puzzle: Puzzle, seed: int) -> str | None:
    relaxations = (
        check_relaxation(puzzle, Random(f"relax {seed}")) if isinstance(puzzle, Fill) else ()
    )
    return next(chain(check_result(puzzle, seed), relaxations), None)


def check_result(puzzle: Puzzle, seed: int) -> Iterator[str]:
    """Yield an error if the board is invalid, or the conflict is satisfiable or not minimal."""
    result = Solver(time_limit=SEARCH_TIMEOUT, seed=seed).find(puzzle)
    if result.board:
        yield from find_violations(puzzle, result.board)
    elif result.status == Status.IMPOSSIBLE and result.reason:
        conflict, context = result.reason.conflict, SearchContext(ORACLE_TIMEOUT)
        if "in a grid of any size" in result.reason.message:
            side = sum(map(count_cells, puzzle.words))
            puzzle = replace(puzzle, grid=Grid.empty(side, side))
        with suppress(OutOfTime):
            if is_feasible(puzzle, conflict, context):
                yield f"the conflict {conflict} has a solution"
            for member in () if NOT_MINIMAL in result.reason.message else conflict:
                if not is_feasible(puzzle, set(conflict) - {member}, context):
                    yield f"the conflict {conflict} is impossible without {member}"
    elif result.status == Status.IMPOSSIBLE and result.stats["seconds"] < SEARCH_TIMEOUT:
        yield "the result is impossible, but has no reason"


def check_relaxation(puzzle: Fill, rng: Random) -> Iterator[str]:
    """Probe a random subset of the inputs: the explainer may try any, but few puzzles need to."""
    fraction = rng.choice([0.2, 0.5, 0.8])
    kept = [member for member in list_inputs(puzzle) if rng.random() < fraction]
    labels = [format_input(puzzle, member) for member in kept]
    with suppress(OutOfTime):
        is_solvable = (
            RelaxedFillSolver(puzzle, SearchContext(SEARCH_TIMEOUT), None).find_core(kept) is None
        )
        if is_solvable != is_feasible(puzzle, labels, SearchContext(ORACLE_TIMEOUT)):
            yield f"with only {labels} kept, the explainer's solvable={is_solvable} is wrong"
