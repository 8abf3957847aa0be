"""The engines that answer feasibility queries. No other module of `explain` constructs one."""

from cpfill.context import SearchContext
from cpfill.engines.auto import Task
from cpfill.engines.fallback import EngineChain
from cpfill.jobs import Place, Puzzle, is_crisscross
from cpfill.model.compile import compile_model
from cpfill.model.model import Model
from cpfill.puzzle.board import Board
lazy from cpfill.engines.table import TableEngine
lazy from cpfill.engines.weave import ProbeResult, WeaveEngine

ROUNDS_PER_WORD = 15  # a large grid needs one or two rounds


def find_board(puzzle: Puzzle, context: SearchContext) -> Board | None:
    """Return any board of `puzzle`, or None if it is infeasible."""
    model = compile_model(puzzle, context)
    # For a crisscross, `auto` would spend the time optimizing the layout.
    name = "sat" if is_crisscross(puzzle) else "auto"
    chain = EngineChain(model, name, context, 0)
    solution = chain.run_query(Task.FIRST, lambda engine: engine.find_first())
    return None if solution is None else model.build_board(solution)


def create_fill_engine(model: Model, context: SearchContext) -> TableEngine:
    """Return an engine that also exposes propagation results and conflict weights."""
    return TableEngine(model, context)


def create_crisscross_engine(puzzle: Place, context: SearchContext) -> WeaveEngine:
    """Return an engine for `puzzle`, whose grid must be empty."""
    return WeaveEngine(compile_model(puzzle, context), context)


def probe_crisscross(puzzle: Place, context: SearchContext) -> ProbeResult:
    """Try to build the crisscross or prove it infeasible, in a bounded number of rounds."""
    if WeaveEngine.get_unsupported_reason(model := compile_model(puzzle, context)):
        return ProbeResult()
    return WeaveEngine(model, context).probe_feasibility(ROUNDS_PER_WORD * len(puzzle.words))
