"""Run seeded random puzzles through the engines, the explainer and `revise`, against the oracle.

A wrong result or an undocumented exception fails the run. The failing puzzle is saved as a short
program that builds it, after shrinking unless it is 15x15.
"""

import argparse
import math
import sys
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from cpfill.engines.auto import ENGINES
from cpfill.jobs import Puzzle
from support.random_drafts import (
    create_large_draft,
    create_large_fill,
    create_region_fill,
    create_small_draft,
)
from support.random_puzzles import MEDIUM_FACTORIES, SMALL_FACTORIES, create_theme_fill
from support.stress.engines import (
    find_difference,
    find_medium_difference,
    find_theme_fill_difference,
)
from support.stress.explanations import find_explanation_error
from support.stress.revisions import find_revision_error
from support.stress.shrinking import Compare, format_program, shrink_puzzle

type Case = tuple[Puzzle, Compare]


class CaseType(NamedTuple):
    create_case: Callable[[int, list[str]], Case]  # from a seed and the engine names
    fraction: float  # of `--cases`
    is_shrinkable: bool = True  # False where each run of the check takes too long


def create_small_case(seed: int, engines: list[str]) -> Case:
    factories = list(SMALL_FACTORIES.values())
    return factories[seed % len(factories)](Random(seed)), partial(find_difference, engines=engines)


def create_theme_fill_case(seed: int, _: list[str]) -> Case:
    theme, words = create_theme_fill(Random(seed))
    return theme, partial(find_theme_fill_difference, words)


def create_medium_case(seed: int, engines: list[str]) -> Case:
    puzzle = MEDIUM_FACTORIES[seed % len(MEDIUM_FACTORIES)](Random(seed))
    return puzzle, partial(find_medium_difference, engines=engines)


def create_explanation_case(
    factories: list[Callable[[Random], Puzzle]], seed: int, _: list[str]
) -> Case:
    return factories[seed % len(factories)](Random(seed)), partial(
        find_explanation_error, seed=seed
    )


def create_revision_case(factory: Callable[[Random], Puzzle], seed: int, _: list[str]) -> Case:
    return factory(Random(seed)), partial(find_revision_error, seed=seed)


CASE_TYPES = {
    "small": CaseType(create_small_case, 1),
    "theme-fill": CaseType(create_theme_fill_case, 0.25),
    "medium": CaseType(create_medium_case, 0.02),
    "explain": CaseType(
        partial(create_explanation_case, [*SMALL_FACTORIES.values(), create_region_fill]), 0.25
    ),
    "explain-large": CaseType(partial(create_explanation_case, [create_large_fill]), 0.02, False),
    "revise": CaseType(partial(create_revision_case, create_small_draft), 0.25),
    "revise-large": CaseType(partial(create_revision_case, create_large_draft), 0.02, False),
}


def run_check(compare: Compare, puzzle: Puzzle) -> str | None:
    """Return the difference that `compare` reports, or a description of its exception."""
    try:
        return compare(puzzle)
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return f"{error!r} at {Path(frame.filename).name}:{frame.lineno}"


def run_stress(
    seeds: range, engines: list[str], output_directory: Path, case_type: str = "small"
) -> Path | None:
    """Save the first failing case in `output_directory` and return its path, or return None."""
    for seed in seeds:
        puzzle, compare = CASE_TYPES[case_type].create_case(seed, engines)
        check = partial(run_check, compare)
        if difference := check(puzzle):
            if CASE_TYPES[case_type].is_shrinkable:
                puzzle = shrink_puzzle(puzzle, check)
                difference = check(puzzle) or difference
            path = output_directory / f"difference_{case_type}_{seed}.py"
            path.write_text(format_program(puzzle, difference), encoding="utf-8")
            return path
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0, help="the first case's seed")
    parser.add_argument("--kind", choices=CASE_TYPES, help="run --cases of this kind alone")
    options = parser.parse_args()
    for case_type in [options.kind] if options.kind else CASE_TYPES:
        case_count = (
            options.cases
            if options.kind
            else math.ceil(options.cases * CASE_TYPES[case_type].fraction)
        )
        if path := run_stress(
            range(options.seed, options.seed + case_count), list(ENGINES), Path(), case_type
        ):
            sys.exit(f"a {case_type} case has a difference: see {path}")
        print(f"{case_count:,} {case_type} cases from seed {options.seed}: no difference")
