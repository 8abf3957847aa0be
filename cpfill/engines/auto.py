"""The engine registry, and the order in which `auto` tries the engines."""

from collections.abc import Callable
from enum import Enum, auto

from cpfill.engines.base import Engine
from cpfill.model.model import Model
from cpfill.model.rules import Connected, LengthQuota, MostCrossings, WordUses
lazy from cpfill.engines.arrange import ArrangeEngine
lazy from cpfill.engines.bitset import BitsetEngine
lazy from cpfill.engines.bitset.cost import has_few_words, is_sparse, suits_rejection
lazy from cpfill.engines.bitset.rejection import RejectionEngine
lazy from cpfill.engines.cpsat import CpSatEngine
lazy from cpfill.engines.diagram import DiagramEngine
lazy from cpfill.engines.particles.annealing import AnnealingEngine
lazy from cpfill.engines.sat import SatEngine
lazy from cpfill.engines.table import TableEngine
lazy from cpfill.engines.weave import WeaveEngine

# Imported on first use: some engines take longer to load than most puzzles take to solve.
ENGINES: dict[str, Callable[[], type[Engine]]] = {
    "sat": lambda: SatEngine,
    "cpsat": lambda: CpSatEngine,
    "diagram": lambda: DiagramEngine,
    "bitset": lambda: BitsetEngine,
    "table": lambda: TableEngine,
    "arrange": lambda: ArrangeEngine,
    "weave": lambda: WeaveEngine,
}
# Incomplete engines, which only `auto` selects, with a complete one beside or after them.
HEURISTICS: dict[str, Callable[[], type[Engine]]] = {
    "annealing": lambda: AnnealingEngine,
    "rejection": lambda: RejectionEngine,
}
# words times slots; above this, CP-SAT is slow to improve a board
MAX_OPTIMIZED_PLACEMENTS = 20_000


class Task(Enum):
    """The type of query that an engine must answer."""

    FIRST = auto()  # one board
    FEW = auto()  # an enumeration of any length whose first boards must have low latency
    ALL = auto()  # a complete enumeration, or a count
    SAMPLE = auto()
    IMPROVE = auto()
    RANK = auto()


def load_engine_class(name: str) -> type[Engine]:
    return (ENGINES | HEURISTICS)[name]()


def select_engines(model: Model, task: Task) -> list[str]:
    """Return the names of the engines to try, fastest first. The last supports every Model.

    Names joined by "+" are interleaved.
    """
    if task == Task.SAMPLE:
        samplers = ["rejection"] if model.get_rules(LengthQuota) and suits_rejection(model) else []
        return samplers + select_engines(model, Task.ALL)
    solver_name = "cpsat" if task == Task.IMPROVE else "sat"
    if model.get_rules(LengthQuota):  # a blackout
        if task in (Task.FIRST, Task.FEW):
            suits_backtracking = has_few_words(model) or is_sparse(model)
            names = "bitset+sat+diagram" if suits_backtracking else "sat+diagram"
            return [f"{names}+annealing" if model.get_rules(Connected) else names]
        if task == Task.ALL and has_few_words(model):
            return ["bitset+diagram", "sat"]
        return ["diagram", "bitset", "sat"] if task == Task.ALL else [solver_name]
    if task == Task.RANK:
        return ["arrange", solver_name]
    if model.all_slots_required:  # a fill, or a fill-in
        if model.get_rules(WordUses) and task in (Task.FIRST, Task.FEW):
            return ["table+sat"]  # propagation is weak in a fill-in with few crossings
        return ["table", solver_name]
    if MostCrossings() in model.goals and task in (Task.FIRST, Task.FEW):
        return ["weave+sat"]
    if MostCrossings() in model.goals and task == Task.ALL and model.get_rules(Connected):
        return ["weave", "sat"]
    if MostCrossings() in model.goals and task == Task.IMPROVE:
        # a lower bound, which avoids creating a large grid's slots
        placement_count = len(model.slots)
        if placement_count <= MAX_OPTIMIZED_PLACEMENTS:
            placement_count = sum(slot.words.bit_count() for slot in model.slots)
        if model.get_rules(Connected) or placement_count > MAX_OPTIMIZED_PLACEMENTS:
            return ["weave", "sat"]
    return [solver_name]
