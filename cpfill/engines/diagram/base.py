"""The base of the engines that solve a blackout as constraints on placements."""

from functools import cached_property
from weakref import WeakKeyDictionary

from cpfill.context import SearchContext
from cpfill.engines.base import Engine
from cpfill.engines.diagram.constraints import (
    PlacementConstraints,
    build_constraints,
    list_placements,
)
from cpfill.engines.diagram.settings import DEFAULT_SETTINGS, DiagramSettings
from cpfill.engines.diagram.zdd import DiagramLimits
from cpfill.model.bitsets import iter_members, to_bitset
from cpfill.model.lexicon import BLANK
from cpfill.model.model import Model, Placement, Solution
from cpfill.model.rules import (
    Connected,
    LengthQuota,
    LettersAreCovered,
    NoRepeats,
    Required,
    RunsAreEntries,
    Symmetric,
)

# Interleaved engines share the constraints of their Model.
_constraints_by_model: WeakKeyDictionary[Model, PlacementConstraints] = WeakKeyDictionary()


class PlacementEngine(Engine):
    """An engine whose boards are bitsets over `placements`."""

    rules = frozenset(
        {LettersAreCovered, RunsAreEntries, NoRepeats, LengthQuota, Connected, Symmetric, Required}
    )

    def __init__(
        self,
        model: Model,
        context: SearchContext,
        seed: int = 0,
        settings: DiagramSettings = DEFAULT_SETTINGS,
    ) -> None:
        super().__init__(model, context, seed)
        self._limits = DiagramLimits(context, settings)

    @classmethod
    def get_unsupported_reason(cls, model: Model) -> str | None:
        if not is_blackout(model):
            return "it supports only blackout puzzles"
        if model.grid.bars and model.get_rules(Symmetric):
            return "it does not support symmetry in a grid with bars"
        return super().get_unsupported_reason(model)

    @cached_property
    def placements(self) -> list[Placement]:
        return list_placements(self.model)

    @cached_property
    def constraints(self) -> PlacementConstraints:
        if self.model not in _constraints_by_model:
            constraints = build_constraints(self.model, self.placements, self._limits)
            _constraints_by_model[self.model] = constraints
        return _constraints_by_model[self.model]

    def _list_cell_bitsets(self) -> list[int]:
        """Return the cells of each placement."""
        return [to_bitset(self.model.slots[slot].cells) for slot, _ in self.placements]

    def _to_solution(self, taken: int) -> Solution:
        return [self.placements[placement] for placement in iter_members(taken)]


def is_blackout(model: Model) -> bool:
    """Return whether each slot is an optional placement with a quota, and letters need a slot."""
    lengths = {rule.length for rule in model.get_rules(LengthQuota)}
    covered = {cell for rule in model.get_rules(LettersAreCovered) for cell in rule.cells}
    return (
        bool(lengths and model.get_rules(RunsAreEntries))
        and all(
            symbols <= BLANK or (cell in covered and (symbols >> 1).bit_count() == 1)
            for cell, symbols in enumerate(model.symbols)
        )
        and all(
            slot.words.bit_count() == 1 and not slot.required and len(slot.cells) in lengths
            for slot in model.slots
        )
    )
