"""Random partly filled grids, regions and edits, for stressing explanations and `revise`."""

from dataclasses import replace
from functools import cache
from random import Random
from string import ascii_uppercase
from typing import Any

import cpfill
from cpfill.construct.theme.builtin_templates import load_builtin_templates
from cpfill.jobs import Fill
from cpfill.puzzle.grid import BLOCK, Grid, Region
from cpfill.puzzle.letters import count_cells
from support.random_puzzles import create_medium_fill, create_small_fill

TEMPLATE_COUNT = 3  # each is filled once in a run


def create_region(rng: Random, grid: Grid) -> Region:
    top, left = rng.randrange(grid.height), rng.randrange(grid.width)
    bottom, right = top + rng.randrange(5), left + rng.randrange(5)
    return top, left, min(bottom, grid.height - 1), min(right, grid.width - 1)


def create_region_fill(rng: Random) -> Fill:
    """Create a fill whose region is large enough to have several boundary slots."""
    puzzle = create_medium_fill(rng)
    return replace(puzzle, region=create_region(rng, puzzle.grid))


@cache
def fill_template(index: int) -> Grid:
    """Return the built-in 15x15 template at `index`, filled from the built-in list."""
    grid = [grid for grid in load_builtin_templates().values() if grid.height == 15][index]
    return grid.with_cells(cpfill.solve(Fill(grid)).board.cells)


def clear_entries(rng: Random, grid: Grid) -> Grid:
    """Return `grid` with a region cleared, or with only a random subset of its entries."""
    if rng.random() < 0.3:
        return grid.clear_letters(create_region(rng, grid))
    share = rng.choice([0, 0, 0.05, 0.2, 0.5])
    return grid.clear_letters(preserved_lines=[slot for slot in grid.slots if rng.random() < share])


def create_large_options(rng: Random, grid: Grid) -> dict[str, Any]:
    return {
        "min_score": rng.choice([1, 1, 1, 30, 50]),
        "max_shared": rng.choice([None] * 7 + [3]),
        "allow_repeats": rng.random() < 0.15,
        "region": create_region(rng, grid) if rng.random() < 0.75 else None,
    }


def create_large_fill(rng: Random) -> Fill:
    """Create a partly filled 15x15 with random letters in its region, often infeasible."""
    solution = fill_template(rng.randrange(TEMPLATE_COUNT))
    options, cells = create_large_options(rng, solution), list(clear_entries(rng, solution).cells)
    inside = solution.get_region_cells(options["region"])
    candidates = [index for index, cell in enumerate(cells) if cell != BLOCK and index in inside]
    for index in rng.sample(candidates, min(len(candidates), rng.randint(1, 5))):
        cells[index] = rng.choice(ascii_uppercase)
    required = [solution.get_text(rng.choice(solution.slots))] if rng.random() < 0.1 else []
    return Fill(solution.with_cells(cells), required=required, **options)


def create_large_draft(rng: Random) -> Fill:
    """Create a full or partly filled 15x15, with Draft options and an edit region."""
    grid = fill_template(rng.randrange(TEMPLATE_COUNT))
    grid = clear_entries(rng, grid) if rng.random() < 0.6 else grid
    return Fill(grid, **create_large_options(rng, grid))


def create_small_draft(rng: Random) -> Fill:
    """Create a small draft over a tiny alphabet. Its entries may violate its options."""
    puzzle = rng.choice([create_small_fill, create_small_fill, create_medium_fill])(rng)
    grid = puzzle.grid
    if (
        board := cpfill.Solver(explain=False)
        .find(Fill(grid, puzzle.words, 0, allow_repeats=True))
        .board
    ):
        grid = grid.with_cells(board.cells)
    grid = clear_entries(rng, grid) if rng.random() < 0.4 else grid
    region = create_region(rng, grid) if rng.random() < 0.5 else None
    return replace(puzzle, grid=grid, region=region, required=(), pangram=False)


def create_edits(rng: Random, puzzle: Fill) -> dict[str, Any]:
    """Create keyword arguments for `cpfill.revise`, except those stored in `puzzle`."""
    grid, edits = puzzle.grid, {}
    answers = [grid.get_text(slot) for slot in puzzle.given_slots]
    for name, probability in (("keep", 0.4), ("unlock", 0.3), ("ban", 0.5)):
        if answers and rng.random() < probability:
            edits[name] = rng.choices(answers, k=rng.randint(1, 2))
    if grid.slots and rng.random() < 0.25:
        slot = rng.choice(grid.slots)
        if words := [word for word in puzzle.words.scores if count_cells(word) == len(slot)]:
            edits["set"] = {grid.get_slot_name(slot): rng.choice(words)}
    if rng.random() < 0.2:
        edits["toggle"] = [(rng.randrange(grid.height), rng.randrange(grid.width))]
    if rng.random() < 0.3:
        edits["improve"] = 0.2
    return edits
