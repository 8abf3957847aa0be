"""The top-level functions: each creates a Solver and calls one of its methods.

Ctrl-C raises KeyboardInterrupt. A timeout raises OutOfTime, unless the result has a `status`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypedDict, Unpack
lazy from concurrent.futures import Executor

from cpfill.api.solver import Solver
from cpfill.context import Progress
from cpfill.errors import OutOfTime
from cpfill.formats.source import DEFAULT_DIALECT, Dialect, FilePath
from cpfill.jobs import Blackout, Fill, Puzzle, WordSource, check_puzzle
from cpfill.oracle.verify import find_violations
from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import Grid, GridSource, Region, Size
from cpfill.puzzle.result import Estimate, Result, Status
from cpfill.search.listing import Listing
lazy from cpfill.construct.make.workflow import Made
lazy from cpfill.construct.revise.draft import Draft
lazy from cpfill.construct.revise.workflow import Revision
lazy from cpfill.construct.theme.ranking import Match
lazy from cpfill.construct.theme.templates import Templates
lazy from cpfill.engines.parallel.pool import WorkerPool
lazy from cpfill.formats.crossword import Crossword
lazy from cpfill.grading.report import Grades
lazy from cpfill.grading.verification import Judgement
lazy from cpfill.grading.workflow import Job, Programs, Puzzles
lazy from cpfill.puzzle.style import Style


class Settings(TypedDict, total=False):
    """The arguments of Solver."""

    engine: str
    time_limit: float | None
    seed: int | None
    executor: Executor | WorkerPool | None
    progress: Callable[[Progress], object] | None
    explain: bool


def solve(puzzle: Puzzle, *, improve: float = 0, **settings: Unpack[Settings]) -> Result:
    """Find one board. For a theme, find the best arrangement.

    Args:
        puzzle: The puzzle to solve.
        improve: Seconds to spend on finding better boards, after the first.
        **settings: The arguments of Solver.

    Returns:
        A Result with the board, or with the reason why there is none.

    Raises:
        InputError: The puzzle exceeds a limit, or `engine` does not support it.
    """
    return _raise_if_interrupted(Solver(**settings).improve(puzzle, improve))


def solutions(
    puzzle: Puzzle, *, limit: int | None = None, **settings: Unpack[Settings]
) -> Iterator[Board]:
    """Enumerate the boards, each once.

    Args:
        puzzle: The puzzle whose boards are listed.
        limit: The maximum number of boards, or None for all.
        **settings: The arguments of Solver.

    Returns:
        A lazy iterator. The time limit runs only while it computes its next board.

    Raises:
        InputError: The puzzle exceeds a limit, or `engine` does not support it.
        OutOfTime: The time limit expired.
    """

    def iter_boards(listing: Listing) -> Iterator[Board]:
        yield from listing
        _raise_if_stopped(listing.result)

    return iter_boards(_create_solver_without_reasons(settings).list(puzzle, limit))


def count(puzzle: Puzzle, **settings: Unpack[Settings]) -> int:
    """Count the boards.

    Args:
        puzzle: The puzzle whose boards are counted.
        **settings: The arguments of Solver.

    Returns:
        The exact number of boards.

    Raises:
        InputError: The puzzle exceeds a limit, or `engine` does not support it.
        OutOfTime: The time limit expired, or the count is out of reach.
    """
    return _raise_if_stopped(_create_solver_without_reasons(settings).count(puzzle)).count


def estimate(puzzle: Blackout, **settings: Unpack[Settings]) -> Estimate:
    """Estimate the number of boards. A longer `time_limit` gives a narrower interval.

    Args:
        puzzle: The blackout whose boards are estimated.
        **settings: The arguments of Solver.

    Returns:
        The estimate and its 95% interval, which has no width if the count is exact.

    Raises:
        InputError: The puzzle exceeds a limit, or `engine` is not auto.
        OutOfTime: The time limit expired before enough boards were found.
    """
    result = _raise_if_stopped(_create_solver_without_reasons(settings).estimate(puzzle))
    assert result.estimate is not None
    return result.estimate


def sample(puzzle: Puzzle, size: int, **settings: Unpack[Settings]) -> list[Board]:
    """Draw distinct boards uniformly at random. The default `seed` is None.

    Args:
        puzzle: The puzzle whose boards are sampled.
        size: The number of boards.
        **settings: The arguments of Solver.

    Returns:
        `size` boards, or all boards if there are fewer.

    Raises:
        InputError: The puzzle exceeds a limit, or `engine` does not support it.
        OutOfTime: The time limit expired.
    """
    settings.setdefault("seed", None)
    result = _create_solver_without_reasons(settings).sample(puzzle, size)
    return list(_raise_if_stopped(result).boards)


def suggest(puzzle: Fill, slot: str, **settings: Unpack[Settings]) -> list[tuple[str, int]]:
    """List the words that fit a slot after constraint propagation.

    Args:
        puzzle: The partly filled grid.
        slot: A slot name, such as "17A".
        **settings: The arguments of Solver.

    Returns:
        (word, score) pairs, highest score first.

    Raises:
        InputError: `slot` is not an open slot of the puzzle.
        OutOfTime: The time limit expired.
    """
    return Solver(**settings).suggest(puzzle, slot)


def revise(
    crossword: Crossword | Board | GridSource,
    words: WordSource = None,
    *,
    ban: Iterable[str] = (),
    set: Mapping[str, str] | None = None,
    toggle: Iterable[tuple[int, int]] = (),
    region: Region | None = None,
    improve: float = 0,
    symmetry: str | None = None,
    keep: Iterable[str] = (),
    unlock: Iterable[str] = (),
    unban: Iterable[str] = (),
    min_score: int = 1,
    banned: Iterable[str] = (),
    allow_repeats: bool = False,
    max_shared: int | None = None,
    distinct_roots: bool = False,
    allow_offensive: bool = False,
    **settings: Unpack[Settings],
) -> Revision:
    """Edit a filled grid, and repair it with as few changed entries as can be found.

    Args:
        crossword: The filled grid.
        words: The word list. The default is the built-in list.
        ban: Words to remove.
        set: Words to enter, by slot name such as "17A".
        toggle: The (row, column) of each block to add or remove.
        region: (top, left, bottom, right), inclusive. Only letters in it may change. If there
            is no other edit, it is refilled.
        improve: Seconds to spend on replacing low-scoring entries.
        symmetry: The symmetry that `toggle` preserves. The default is the grid's own.
        keep: Entries to lock, by word or slot name.
        unlock: Entries to unlock, by word or slot name, or "all".
        min_score: The minimum score of a new entry.
        banned: Words that must not be used.
        allow_repeats: Whether a word may be used twice.
        max_shared: The maximum length of a substring that two entries share.
        distinct_roots: Whether entries must have distinct lemmas.
        allow_offensive: Whether a new entry may be a word that `check` calls offensive.
        **settings: The arguments of Solver.

    Returns:
        The revised crossword and its changes, or the reason why there is none.

    Raises:
        InputError: An edit is invalid, or contradicts another.
    """
    solver = Solver(**settings)
    draft = Draft(
        crossword,
        words,
        keep=keep,
        unlock=unlock,
        unban=unban,
        min_score=min_score,
        banned=banned,
        allow_repeats=allow_repeats,
        max_shared=max_shared,
        distinct_roots=distinct_roots,
        allow_offensive=allow_offensive,
    )
    revision = solver.revise(
        draft, ban=ban, set=set, toggle=toggle, region=region, improve=improve, symmetry=symmetry
    )
    return _raise_if_interrupted(revision)


def match_templates(
    words: Iterable[str],
    templates: Templates = None,
    *,
    symmetric: bool = False,
    ordered: bool = False,
    fill: WordSource | bool = False,
    min_score: int = 1,
    allow_offensive: bool = False,
    limit: int | None = None,
    every: bool = False,
    **settings: Unpack[Settings],
) -> list[Match]:
    """Rank templates by how well they hold the theme words.

    Args:
        words: The theme words.
        templates: Files and directories, or grids by name. The default is the built-in set.
        symmetric: Whether the words must be in symmetric slots.
        ordered: Whether the words must keep their order.
        fill: A word list, or True for the built-in one. A match must then be fillable, and its
            board is the fill.
        min_score: The minimum score of a word from `fill`.
        allow_offensive: Whether a word from `fill` may be one that `check` calls offensive.
        limit: The number of best matches that are needed. Filling stops at this many.
        every: Whether to fill every arrangement of every template, regardless of `limit`.
        **settings: The arguments of Solver.

    Returns:
        One Match per template, best first, up to `limit`.

    Raises:
        InputError: A word or template is invalid, or `limit` is less than 1.
    """
    result = _create_solver_without_reasons(settings).match_templates(
        words,
        templates,
        symmetric=symmetric,
        ordered=ordered,
        fill=fill,
        min_score=min_score,
        allow_offensive=allow_offensive,
        limit=limit,
        every=every,
    )
    return list(_raise_if_interrupted(result).matches[:limit])


def design(
    theme: Iterable[str] = (),
    words: WordSource = None,
    *,
    style: str | Style | None = None,
    symmetry: str | None = None,
    size: Size | None = None,
    start: GridSource | None = None,
    down: bool = False,
    symmetric: bool = False,
    ordered: bool = False,
    max_entries: int | None = None,
    max_blocks: int | None = None,
    limit: int = 1,
    improve: float = 0,
    on_board: Callable[[Board], object] | None = None,
    min_score: int = 1,
    banned: Iterable[str] = (),
    max_shared: int | None = None,
    required: Iterable[str] = (),
    pangram: bool = False,
    preferred: WordSource = (),
    allow_offensive: bool = False,
    **settings: Unpack[Settings],
) -> Result:
    """Design a pattern around the theme words, and fill it.

    Args:
        theme: The theme words. With none, the grid is themeless.
        words: The word list. The default is the built-in list.
        style: A Style or its name. The default is inferred from `start`, or is "american".
        symmetry: Overrides the symmetry of `style`.
        size: The grid size, such as 15, "15x15" or (15, 15). The default is that of `style`.
        start: A grid whose letters, blocks and bars are kept.
        down: Whether the theme words run down.
        symmetric: Whether every theme word must have a symmetric partner.
        ordered: Whether the theme words must keep their order.
        max_entries: Overrides the maximum number of entries of `style`.
        max_blocks: Overrides the maximum number of blocks of `style`.
        limit: The number of grids.
        improve: Seconds to spend on improving the fill.
        on_board: Called with each board as it is found.
        min_score: The minimum score of a fill word.
        banned: Words that must not be used.
        max_shared: The maximum length of a substring that two entries share.
        required: Words that must be entries, in any slot.
        pangram: Whether every letter must be used.
        preferred: Words of which as many as possible should be entries.
        allow_offensive: Whether a fill word may be one that `check` calls offensive.
        **settings: The arguments of Solver.

    Returns:
        A Result with up to `limit` boards. A timeout returns the boards so far.

    Raises:
        InputError: An argument is invalid, or conflicts with another.
    """
    result = Solver(**settings).design(
        theme,
        words,
        style=style,
        symmetry=symmetry,
        size=size,
        start=start,
        down=down,
        symmetric=symmetric,
        ordered=ordered,
        max_entries=max_entries,
        max_blocks=max_blocks,
        limit=limit,
        improve=improve,
        on_board=on_board,
        min_score=min_score,
        banned=banned,
        max_shared=max_shared,
        required=required,
        pangram=pangram,
        preferred=preferred,
        allow_offensive=allow_offensive,
    )
    return _raise_if_interrupted(result)


def make(
    include: Iterable[str] = (),
    words: WordSource = None,
    *,
    size: Size = (15, 15),
    entries: int | None = None,
    decoys: int = 0,
    connected: bool = False,
    symmetric: bool = False,
    **settings: Unpack[Settings],
) -> Made:
    """Generate a blackout puzzle that has exactly one board. The default `seed` is None.

    Args:
        include: Words that the answer must contain.
        words: The list for the other words. The default is the built-in list.
        size: The grid size, such as 15, "15x15" or (15, 15).
        entries: The number of words in the answer. The default depends on `size`.
        decoys: The number of listed words to hide outside the answer.
        connected: Whether the answer is connected. Uniqueness does not depend on it.
        symmetric: Whether the answer is symmetric. Uniqueness does not depend on it.
        **settings: The arguments of Solver.

    Returns:
        The puzzle, its answer and its decoys.

    Raises:
        InputError: The request cannot be met.
        OutOfTime: The time limit expired.
    """
    settings.setdefault("seed", None)
    return Solver(**settings).make(
        include,
        words,
        size=size,
        entries=entries,
        decoys=decoys,
        connected=connected,
        symmetric=symmetric,
    )


def grade(
    programs: Programs,
    *,
    cases: int | None = None,
    puzzles: Puzzles = (),
    gc: bool = True,
    timing: bool = False,
    run_limit: float | None = None,
    every_case: bool | None = None,
    job: Job = "blackout",
    weights: Mapping[str, float] | None = None,
    **settings: Unpack[Settings],
) -> Grades:
    """Test programs, and shrink a failing case for each likely bug.

    Args:
        programs: Command lines as strings, or executables as paths.
        cases: The number of generated cases, or None for the default.
        puzzles: Additional cases: Blackouts or Fills, or pairs of a grid file and its words.
        gc: Whether to test the programs' mode for connected boards.
        timing: Whether to time the programs on puzzles of increasing size.
        run_limit: The timeout of each run, in seconds.
        every_case: False to stop soon after a program's first failure.
        job: "blackout", or "fill" for programs that take a structure and a word file.
        weights: The points for each kind of case, 1 by default. A kind with 0 is not run.
        **settings: The arguments of Solver.

    Returns:
        One Grade per program.

    Raises:
        InputError: There is no program or no case, or a number is out of range.
        OutOfTime: The time limit expired.
    """
    grades = Solver(**settings).grade(
        programs,
        cases=cases,
        puzzles=puzzles,
        gc=gc,
        timing=timing,
        run_limit=run_limit,
        every_case=every_case,
        job=job,
        weights=weights,
    )
    return _raise_if_stopped(grades)


def export_cases(
    directory: FilePath,
    *,
    cases: int | None = None,
    puzzles: Puzzles = (),
    gc: bool = True,
    job: Job = "blackout",
    weights: Mapping[str, float] | None = None,
    force: bool = False,
    **settings: Unpack[Settings],
) -> Sequence[Path]:
    """Write the test cases of `grade` and their expected outputs as plain files.

    Args:
        directory: Where to write a subdirectory per case, and the index runs.csv.
        cases: The number of generated cases, or None for the default.
        puzzles: Additional cases, as in `grade`.
        gc: Whether to include the mode for connected boards.
        job: "blackout" or "fill".
        weights: As in `grade`. A kind with 0 points is not written.
        force: Whether to overwrite existing files.
        **settings: The arguments of Solver.

    Returns:
        The directory of each case.

    Raises:
        InputError: An argument is invalid, or a file exists without `force` or is unwritable.
        OutOfTime: The time limit expired.
    """
    return Solver(**settings).export_cases(
        directory, cases=cases, puzzles=puzzles, gc=gc, job=job, weights=weights, force=force
    )


def verify(puzzle: Puzzle, board: Board | GridSource) -> list[str]:
    """Check a board against the rules of a puzzle.

    Args:
        puzzle: The puzzle whose rules apply.
        board: A Board, or its rows.

    Returns:
        One message per violation, with its row and column. A solution has none.

    Raises:
        InputError: `board` is not a valid grid.
    """
    check_puzzle(puzzle)
    if isinstance(board, Result):
        raise TypeError("`board` must be a Board or its rows, got a Result: pass result.board")
    if not isinstance(board, Board):
        grid = Grid.of(board)
        board = Board(grid.cells, grid.width)
    return find_violations(puzzle, board)


def check_output(
    puzzle: Puzzle,
    path: FilePath,
    *,
    every: bool = False,
    dialect: Dialect = DEFAULT_DIALECT,
    **settings: Unpack[Settings],
) -> list[str]:
    """Verify a board, a program's output or a SAT solver's assignment.

    Args:
        puzzle: The puzzle that the file claims to solve.
        path: The file to verify.
        every: Whether the file must account for every board.
        dialect: How the file is parsed.
        **settings: The arguments of Solver.

    Returns:
        One message per fault.

    Raises:
        InputError: The file cannot be read or parsed.
        OutOfTime: The time limit expired, or a required count is out of reach.
    """
    judgement = Solver(**settings).check_output(puzzle, path, every=every, dialect=dialect)
    if judgement.reason:
        raise OutOfTime(judgement.reason.message)
    return list(_raise_if_stopped(judgement).faults)


def cross_check(puzzle: Puzzle, **settings: Unpack[Settings]) -> list[str]:
    """Compare the boards of `engine` with those of the backtracker.

    Args:
        puzzle: The puzzle that both solve.
        **settings: The arguments of Solver.

    Returns:
        One message per difference.

    Raises:
        InputError: The puzzle exceeds a limit, or `engine` does not support it.
        OutOfTime: The time limit expired.
    """
    return list(_raise_if_stopped(Solver(**settings).cross_check(puzzle)).faults)


def export(
    puzzle: Puzzle, path: FilePath, *, force: bool = False, **settings: Unpack[Settings]
) -> None:
    """Write the puzzle's model for another solver.

    Args:
        puzzle: The puzzle to encode.
        path: A .cnf (DIMACS), .wcnf (weighted DIMACS) or .pbtxt (CP-SAT) file.
        force: Whether to overwrite an existing file.
        **settings: The arguments of Solver.

    Raises:
        InputError: `path` has another extension or is not writable, or the model is too large.
        OutOfTime: The time limit expired.
    """
    Solver(**settings).export(puzzle, path, force=force)


def _create_solver_without_reasons(settings: Settings) -> Solver:
    """Create a Solver for a function whose return value has no `reason`."""
    settings["explain"] = False
    return Solver(**settings)


def _raise_if_interrupted[R: Result | Judgement | Grades](result: R) -> R:
    if result.status == Status.INTERRUPTED:
        raise KeyboardInterrupt
    return result


def _raise_if_stopped[R: Result | Judgement | Grades](result: R) -> R:
    if isinstance(result, Result) and result.out_of_reach and result.reason:
        raise OutOfTime(result.reason.message)
    if _raise_if_interrupted(result).status == Status.TIMEOUT:
        raise OutOfTime("search timed out before it finished")
    return result
