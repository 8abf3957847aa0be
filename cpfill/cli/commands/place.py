"""`cpfill place`: put every listed word in a grid."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

from typer import Argument

import cpfill
from cpfill import (
    Board,
    Crossword,
    InputError,
    Place,
    PlaceRule,
    Result,
    Status,
    WordList,
    parse_words,
    read_crossword,
    tallied,
)
from cpfill.cli import options
from cpfill.cli.options import define_option
from cpfill.cli.output import PuzzleContent
from cpfill.cli.session import PuzzleQuery
from cpfill.cli.start import is_stop_requested
from cpfill.cli.terminal import print_stderr

MAX_VERSIONS = 100
# The parameter names under each heading of --help. The last heading has all the others.
HELP_SECTIONS = {
    "Options": "words output title word_bank versions partial improve size show paper language "
    "columns header no_header fold_accents force",
    "File options": "author copyright font layout drop format encoding block open",
    "Solver options": "",
}


def run_command(
    arguments: Annotated[
        list[str] | None,
        Argument(metavar="[GRID] [WORD]...", help="The grid, unless --size is given; then words."),
    ] = None,
    *,
    words: options.WordFiles = None,
    rule: Annotated[
        PlaceRule | None,
        define_option("--rule", help="The placement rule; inferred by default."),
    ] = None,
    size: Annotated[
        str | None, define_option("--size", metavar="ROWSxCOLS|auto", help="Use an empty grid.")
    ] = None,
    partial: Annotated[
        bool, define_option("--partial", help="Place as many words as possible, and list the rest.")
    ] = False,
    versions: Annotated[
        int | None,
        define_option("--versions", metavar="N", help="Put N different layouts in one PDF."),
    ] = None,
    improve: options.Improve = 0,
    query_options: options.QueryOptions,
    check_options: options.CheckOptions,
    solver_options: options.SolverOptions,
    output_options: options.OutputOptions,
    input_options: options.InputOptions,
) -> None:
    """Put every word in a grid: a fill-in, a classroom crisscross, or anywhere.

    \b
    Rules:
      slots       the words fill the grid's slots, one for one
      crisscross  the runs are exactly the words, all connected
      free        each word is written somewhere, and words may touch or overlap

    \b
    Examples:
      cpfill place -w vocabulary.csv --improve 5 -o crossword.pdf
      cpfill place -w vocabulary.xlsx --word-bank --versions 4 -o class.pdf
      cpfill place -w vocabulary.csv -o crossword.html
      cpfill place --size auto apple pear grape peach
      cpfill place fillin.txt -w words.txt
    """
    if versions is not None and not (1 <= versions <= MAX_VERSIONS and output_options.output):
        raise InputError(f"--versions must be from 1 to {MAX_VERSIONS}, and requires -o FILE.pdf")
    exclusive_flags = {
        "--limit": query_options.limit,
        "--mode all or --count": query_options.covers_all_solutions,
        "--improve": improve,
    }
    for name, value in exclusive_flags.items():
        options.check_exclusive({"--versions": versions, name: value})
    options.check_exclusive(
        {"--partial": partial, "--verify": check_options.verify, "--export": check_options.export}
    )
    query = PuzzleQuery(
        words,
        query_options,
        check_options,
        input_options,
        solver_options,
        output_options,
        improve,
        versions=bool(versions),
    )
    positional = list(arguments or ())
    crossword = (
        _read_grid(positional.pop(0), input_options) if positional and size is None else None
    )
    argument_words = parse_words(positional, input_options.dialect).prepare_for_placement()
    file_words = query.load_word_list(to_place=True) if words else WordList.of(())
    all_words = [
        *(crossword.words if crossword else ()),
        *argument_words.ordered_words,
        *file_words.ordered_words,
    ]
    is_auto = not crossword and (size is None or size.lower() == "auto")
    if crossword:
        puzzle = Place(crossword.grid, all_words, rule)
    elif is_auto:
        effective_rule = rule or PlaceRule.CRISSCROSS
        # --engine and --jobs are for the search
        sizer = query.session.create_solver(with_engine=False)
        # --partial resizes afterwards, so that it already has a layout if sizing is stopped.
        grid = sizer.grid_for(all_words, effective_rule, search=not partial)
        puzzle = Place(grid, all_words, effective_rule)
    else:
        puzzle = Place.empty(all_words, size, rule=rule)
    phrases = {**argument_words.phrases, **file_words.phrases}
    known_result: Result | None = None
    if partial:
        partial_result = query.session.create_solver().place_most(puzzle, resize=is_auto)
        _print_omitted_words(partial_result, phrases)
        puzzle = partial_result.puzzle
        known_result = _select_partial_result(query, partial_result, improve)
    if is_auto:
        print_stderr(f"using --size {puzzle.grid.height}x{puzzle.grid.width}")
    if rule is None:
        print_stderr(f"using --rule {puzzle.rule}")
    crossword = crossword or Crossword(puzzle.grid)
    crossword = replace(crossword, title=crossword.title or file_words.title)
    content = PuzzleContent(crossword, file_words.clues, puzzle.words, True, phrases)
    if versions and (known_result is None or known_result.boards):
        query.saver.check_content(content, puzzle.grid)
        layouts = query.session.create_solver().versions(puzzle, versions)
        known_result = (
            replace(known_result, status=layouts.status)
            if known_result and not layouts.boards
            else layouts
        )
        if 0 < len(known_result.boards) < versions and not known_result.stopped:
            print_stderr(f"found only {tallied(len(known_result.boards), 'different layout')}")
    describe = _format_summary if puzzle.rule == PlaceRule.CRISSCROSS else None
    query.solve_and_exit(puzzle, content, describe, known_result)


def _select_partial_result(
    query: PuzzleQuery, partial: cpfill.Partial, improve: float
) -> Result | None:
    """Return the result to print, or None if the placed words are still to be listed or counted."""
    if not partial.boards:
        return partial
    if improve:
        improved = query.session.create_solver(explain=False).improve(partial.puzzle, improve)
        return improved if improved.boards else replace(partial, proved_best=False)
    if query.query_options.count:
        return None
    if query.query_options.is_listing:
        if is_stop_requested():
            return replace(partial, status=Status.INTERRUPTED)
        return (
            replace(partial, status=Status.TIMEOUT)
            if query.session.remaining_seconds == 0
            else None
        )
    return partial


def _print_omitted_words(partial_result: cpfill.Partial, phrases: Mapping[str, str]) -> None:
    if partial_result.left_out:
        names = ", ".join(phrases.get(word, word) for word in partial_result.left_out)
        proof = "" if partial_result.proved_best else " (it is not proved that no more will go in)"
        print_stderr(f"left out {tallied(len(partial_result.left_out), 'word')}{proof}: {names}")


def _read_grid(path: str, input_options: options.InputOptions) -> Crossword:
    if path.isalpha() and not os.path.exists(path):
        raise InputError("no such file; to place words in an empty grid, give --size auto", path)
    return read_crossword(path, input_options.dialect)


def _format_summary(board: Board) -> str:
    return f"{tallied(len(board.entries), 'word')}, {tallied(board.crossings, 'crossing')}"
