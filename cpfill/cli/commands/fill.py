"""`cpfill fill`: fill a grid from a scored list."""

import json
import re
import sys
import textwrap
from collections.abc import Sequence
from typing import Annotated, NoReturn

from typer import Argument

import cpfill
from cpfill import (
    OPEN,
    Board,
    Fill,
    Format,
    Grid,
    InputError,
    read_crossword,
    tallied,
)
from cpfill.cli import options
from cpfill.cli.options import check_exclusive, define_option
from cpfill.cli.session import PuzzleQuery
from cpfill.cli.terminal import ExitCode, print_stderr, print_stdout

MAX_WEAKEST_ENTRIES = 5


def run_command(
    grid: Annotated[str, Argument(metavar="GRID", help="A text grid, .ipuz or .puz.")],
    *,
    words: options.SetterWordFiles = None,
    min_score: options.MinScore = 1,
    allow_offensive: options.AllowOffensive = False,
    ban: options.Ban = None,
    unban: options.Unban = None,
    require: options.Require = None,
    prefer: options.Prefer = None,
    pangram: options.Pangram = False,
    allow_repeats: options.AllowRepeats = False,
    distinct_roots: options.DistinctRoots = False,
    max_shared: options.MaxShared = None,
    region: Annotated[
        str | None,
        define_option(
            "--region",
            metavar="R1,C1:R2,C2",
            help="Fill only the slots that intersect this region.",
        ),
    ] = None,
    suggest: Annotated[
        str | None,
        define_option("--suggest", metavar="17A", help="List the words that fit one slot."),
    ] = None,
    blank: Annotated[
        bool,
        define_option("--blank", help="First clear the grid or the region, except locked entries."),
    ] = False,
    keep: options.Keep = None,
    unlock: options.Unlock = None,
    improve: options.Improve = 0,
    query_options: options.QueryOptions,
    check_options: options.CheckOptions,
    solver_options: options.SolverOptions,
    output_options: options.OutputOptions,
    input_options: options.InputOptions,
) -> None:
    """Fill every slot of a grid from a scored word list.

    \b
    Examples:
      cpfill fill grid.txt -w list.dict --min-score 50 --improve 3 -o done.puz
      cpfill fill grid.txt -w list.dict -w mine.dict --region 1,1:5,5 --blank
      cpfill fill grid.txt --suggest 17A --limit 20
    """
    check_exclusive(
        {
            "--prefer": prefer,
            "a listing or a count": query_options.is_listing or query_options.count,
        }
    )
    files = options.resolve_word_files(words)
    query = PuzzleQuery(
        files,
        query_options,
        check_options,
        input_options,
        solver_options,
        output_options,
        improve,
        topic_file=prefer,
    )
    crossword = read_crossword(grid, input_options.dialect).with_bans(
        input_options.parse_word_values(ban), input_options.parse_entries(unban)
    )
    required = input_options.parse_word_values(require)
    start, bounds, word_list = crossword.grid, parse_region(region), query.load_word_list()
    topic = input_options.load_topic(prefer)
    if blank:
        # Clearing a whole grid without lock marks makes a template, so no theme entries are
        # inferred.
        unlocked = (
            ["all"]
            if bounds is None and crossword.locked is None
            else input_options.parse_entries(unlock)
        )
        draft = cpfill.Draft(
            crossword, word_list, keep=input_options.parse_entries(keep), unlock=unlocked
        )
        crossword, start = draft.crossword, draft.cleared(bounds)
    elif keep or unlock:
        raise InputError("--keep and --unlock require --blank; without it, all letters are kept")
    puzzle = Fill(
        start,
        word_list,
        min_score,
        crossword.banned,
        allow_repeats,
        max_shared,
        bounds,
        required,
        pangram,
        distinct_roots,
        topic,
        allow_offensive,
    )
    if suggest is not None:
        check_exclusive(
            {
                "--suggest": True,
                "a check": check_options != options.CheckOptions(),
                "--stats": solver_options.stats,
                "--improve": improve,
                "-o": output_options.output,
                "--count": query_options.count,
            }
        )
        _print_suggestions(query, puzzle, suggest)
    _warn_about_grid(puzzle)
    is_refill = blank and (bounds or draft.locks)
    if is_refill:
        print_locked_entries(draft)

    def format_summary(board: Board) -> str:
        changed = [format_changes(draft.changes_to(board))] if is_refill else []
        return "\n".join([format_scores(start, board), *changed])

    query.solve_and_exit(
        puzzle, query.saver.create_content(crossword, word_list, topic), format_summary
    )


def print_locked_entries(draft: cpfill.Draft) -> None:
    names = ", ".join(map(draft.describe_entry, draft.locked_slots))
    if cell_count := len(draft.crossword.locked_cells):
        names += f"{names and ', '}{tallied(cell_count, 'single cell')}"
    print_stderr(f"locked and kept: {names}" if names else "no entry is locked; --keep locks one")


def format_changes(changes: Sequence[cpfill.Change]) -> str:
    lines = [f"  {name}: {old or '(new)'} -> {new or '(gone)'}" for name, old, new, _ in changes]
    heading = "changed 1 entry:" if len(lines) == 1 else f"changed {len(lines)} entries:"
    return "\n".join([heading, *lines]) if lines else "changed nothing"


def parse_region(text: str | None) -> tuple[int, int, int, int] | None:
    if text is None:
        return None
    match = re.fullmatch(r"(\d{1,9}),(\d{1,9}):(\d{1,9}),(\d{1,9})", text.replace(" ", ""))
    if not match:
        raise InputError(f"--region must be two corners such as 1,1:5,7, got {text!r}")
    top, left, bottom, right = (int(number) - 1 for number in match.groups())
    return top, left, bottom, right


def _warn_about_grid(puzzle: Fill) -> None:
    grid = puzzle.grid
    slot_cells = grid.optional_cells.union(*filter(grid.optional_cells.isdisjoint, grid.slots))
    if isolated_cells := [
        index for index, cell in enumerate(grid.cells) if cell == OPEN and index not in slot_cells
    ]:
        print_stderr(
            f"left empty: {tallied(len(isolated_cells), 'cell')} in "
            f"no slot{' without a *' if grid.optional_cells else ''}, "
            f"as at {grid.describe_cell(isolated_cells[0])}"
        )
    if not puzzle.slots_to_fill and grid.letters:
        print_stderr(
            f"there is nothing to fill; --blank clears the {'region' if puzzle.region else 'grid'}"
        )


def _print_suggestions(query: PuzzleQuery, puzzle: Fill, slot: str) -> NoReturn:
    suggestions = query.session.create_solver().suggest(puzzle, slot)[: query.query_options.limit]
    rows = [{"word": word, "score": score} for word, score in suggestions]
    if query.format == Format.JSON:
        print_stdout(json.dumps({"slot": slot, "words": rows}))
    elif suggestions:
        is_text = query.format == Format.TEXT
        print_stdout(
            "\n".join(
                [f"{word};{score}" for word, score in suggestions]
                if is_text
                else map(json.dumps, rows)
            )
        )
    if not suggestions:
        print_stderr(f"no word fits {slot}")
    sys.exit(ExitCode.SOLVED if suggestions else ExitCode.IMPOSSIBLE)


def format_scores(grid: Grid, board: Board) -> str:
    """Format the score of each chosen entry, the mean score and the lowest-scoring entries."""
    chosen = [entry for entry in board.entries if entry.score is not None]
    if not chosen:
        return "no entries were chosen"
    labels = {
        entry: f"{grid.numbers[entry.row * grid.width + entry.col]}"
        f"{entry.direction[0].upper()}:{entry.word};{entry.score}"
        for entry in chosen
    }
    lines = [
        textwrap.fill(
            " ".join(labels[entry] for entry in chosen if entry.direction == direction), 99
        )
        for direction in ("across", "down")
    ]
    weakest = sorted(chosen, key=lambda entry: entry.score or 0)[:MAX_WEAKEST_ENTRIES]
    lines.append(
        f"mean score {board.score:.2f}; weakest: {' '.join(map(labels.__getitem__, weakest))}"
    )
    return "\n".join(filter(None, lines))
