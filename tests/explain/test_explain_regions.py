"""Explanation of a fill with a region, whose boundary slots are only partly filled."""

from support.table_settings import use_table_settings

from cpfill import Fill
from cpfill.context import SearchContext
from cpfill.engines.table.settings import TableSettings
from cpfill.explain.inputs import create_inputs
from cpfill.explain.relaxed import RelaxedFillSolver
from cpfill.model.rules import InputType


def test_a_boundary_slot_can_be_kept_without_any_crossing_entry(monkeypatch):
    use_table_settings(monkeypatch, TableSettings(numpy_work=0))  # start with beam search
    puzzle = Fill("----- " * 5, region=(0, 0, 0, 0))
    entry, boundary_slot = map(puzzle.grid.find_slot, ["1D", "3D"])
    assert boundary_slot in puzzle.boundary_slots
    kept = create_inputs(InputType.SLOT, [entry, boundary_slot])
    assert RelaxedFillSolver(puzzle, SearchContext(), None).find_core(kept) is None
