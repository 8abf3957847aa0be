"""Grade programs or export their test cases: validate the arguments, and build the test plan."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Literal

from cpfill.context import SearchContext
from cpfill.errors import InputError, check_booleans, check_integer, check_seconds, check_type
from cpfill.formats.source import FilePath
from cpfill.grading.cases import USER_CATEGORY, Case, FillCase
from cpfill.grading.export import write_cases
from cpfill.grading.fill_recipes import FILL_RECIPES
from cpfill.grading.grader import Grader
from cpfill.grading.grades import Grade
from cpfill.grading.ladder import TimingCase
from cpfill.grading.recipes import RECIPES
from cpfill.grading.report import Grades
from cpfill.grading.runner import join_command
from cpfill.jobs import Blackout, Fill, WordSource, to_word_list
from cpfill.search.termination import Termination

DEFAULT_CASE_COUNT, MAX_CASE_COUNT = 140, 100_000
DEFAULT_WEIGHT = 1

Job = Literal["blackout", "fill"]
Programs = Iterable[FilePath] | FilePath  # a str is a command line; a Path is an executable
Puzzles = Iterable[Blackout | Fill | tuple[FilePath, WordSource]]


@dataclass(frozen=True)
class CaseSelection:
    """The arguments of `Solver.grade` that determine the test cases."""

    job: Job
    cases: int | None
    puzzles: Puzzles
    gc: bool
    weights: Mapping[str, float] | None
    seed: int


def grade_programs(
    programs: Programs,
    selection: CaseSelection,
    timing: bool,
    run_limit: float | None,
    every_case: bool | None,
    context: SearchContext,
) -> Grades:
    """Implement `Solver.grade`. A timeout or interrupt keeps the grades that are complete."""
    commands = list(_iter_commands(programs))
    check_booleans(timing=timing)
    if run_limit is not None:
        check_seconds("run_limit", run_limit)
    if run_limit == 0:
        raise InputError(t"`run_limit` must be > 0 seconds, got 0")
    if not commands:
        raise InputError("`programs` must not be empty")
    if timing and selection.job == "fill":
        raise InputError(t"`timing` requires `job` blackout, got fill")
    grades, timing_cases = list[Grade](), list[TimingCase]()
    with Termination(context) as termination:
        grader, user_cases = _create_grader(selection, context, allow_empty=timing)
        if timing:
            grader.add_ladder(selection.seed, user_cases, run_limit)
        timing_cases = grader.timing_cases
        grades.extend(grader.iter_grades(commands, run_limit, every_case is not False))
    return Grades(tuple(grades), selection.seed, tuple(timing_cases), termination.status)


def export_test_cases(
    directory: FilePath, selection: CaseSelection, force: bool, context: SearchContext
) -> list[Path]:
    """Implement `Solver.export_cases`."""
    grader, _ = _create_grader(selection, context, allow_empty=False)
    return write_cases(Path(directory), grader.plan, grader.reference, force)


def _create_grader(
    selection: CaseSelection, context: SearchContext, allow_empty: bool
) -> tuple[Grader, list[Case]]:
    """Return a grader with the selected cases, and the user's cases among them."""
    if selection.job not in ("blackout", "fill"):
        raise InputError(t"`job` must be blackout or fill, got {selection.job!r}")
    check_booleans(gc=selection.gc)
    count = DEFAULT_CASE_COUNT if selection.cases is None else selection.cases
    check_integer("cases", count, minimum=0)
    if count > MAX_CASE_COUNT:
        raise InputError(t"`cases` must be <= {MAX_CASE_COUNT:,}, got {count:,}")
    is_fill = selection.job == "fill"
    recipes = FILL_RECIPES if is_fill else RECIPES
    weights = _complete_weights(selection.weights or {}, [*recipes, USER_CATEGORY])
    user_cases = list(_iter_user_cases(selection.puzzles, is_fill))
    grader = Grader(selection.gc, weights, context)
    grader.add_generated_cases(recipes, is_fill, count, selection.seed)
    for case in user_cases:
        grader.add_user_case(case)
    if not (grader.plan or allow_empty):
        if count or user_cases:
            raise InputError(t"`weights` is 0 for every case: there is nothing to run")
        raise InputError(t"`cases` is 0 and no puzzle is given: there is nothing to run")
    return grader, user_cases


def _complete_weights(weights: Mapping[str, float], categories: list[str]) -> dict[str, float]:
    check_type("weights", weights, Mapping, "a mapping from kinds of case to points")
    for category, weight in weights.items():
        if category not in categories:
            raise InputError(
                t"`weights` has the unknown kind {category!r}: expected {', '.join(categories)}"
            )
        if not (isinstance(weight, Real) and 0 <= float(weight) < math.inf):
            raise InputError(t"`weights` must be a number >= 0 for {category}, got {weight!r}")
    return {category: float(weights.get(category, DEFAULT_WEIGHT)) for category in categories}


def _iter_commands(programs: Programs) -> Iterator[str]:
    description = "a command line, or a list of them"
    check_type("programs", programs, os.PathLike | Iterable, description)
    for program in [programs] if isinstance(programs, str | os.PathLike) else programs:
        check_type("programs", program, str | os.PathLike, description)
        yield program if isinstance(program, str) else join_command([os.path.abspath(program)])


def _iter_user_cases(puzzles: Puzzles, is_fill: bool) -> Iterator[Case]:
    name = "Fills" if is_fill else "Blackouts"
    description = f"a list of {name}, or of pairs of a grid file and its words"
    check_type("puzzles", puzzles, Iterable, description)
    for puzzle in puzzles:
        match puzzle:
            case Blackout() if not is_fill:
                yield Case.from_blackout(puzzle)
            case Fill() if is_fill:
                yield FillCase.from_fill(puzzle)
            case (str() | os.PathLike() as path, words):
                yield (FillCase if is_fill else Case).from_file(path, to_word_list(words))
            case _:
                raise TypeError(f"`puzzles` must be {description}, got item {puzzle!r}")
