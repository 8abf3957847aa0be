"""`cpfill theme`: fit theme words into templates."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from typer import Argument

from cpfill import (
    Board,
    Format,
    InputError,
    Match,
    Result,
    Status,
    Theme,
    parse_words,
    printable,
    read_templates,
)
from cpfill.cli import options
from cpfill.cli.options import QueryMode, check_exclusive, define_option
from cpfill.cli.output import StdoutPrinter
from cpfill.cli.session import PuzzleQuery
from cpfill.cli.terminal import print_stderr

DEFAULT_BUILT_IN_LIMIT = 5
MAX_NAMED_TEMPLATES = 5  # in one message
VERDICTS = {Status.SOLVED: "MATCH", Status.IMPOSSIBLE: "NO MATCH", Status.TIMEOUT: "UNDECIDED"}


def run_command(
    theme: Annotated[list[str], Argument(metavar="WORD...", help="Theme words or phrases.")],
    *,
    templates: Annotated[
        list[str] | None,
        define_option(
            "--templates", metavar="PATH", help="A grid or a directory of grids; repeatable."
        ),
    ] = None,
    style: Annotated[
        str | None,
        define_option(
            "--style", metavar="NAME", help="Of the built-in templates: american or british."
        ),
    ] = None,
    symmetric: Annotated[
        bool, define_option("--symmetric", help="Words take half-turn partners.")
    ] = False,
    ordered: Annotated[
        bool, define_option("--ordered", help="Words keep the order given.")
    ] = False,
    blank: options.Blank = False,
    fill: Annotated[
        bool, define_option("--fill", help="Keep what can be filled, and fill it.")
    ] = False,
    words: options.SetterWordFiles = None,
    min_score: options.MinScore = 1,
    allow_offensive: options.AllowOffensive = False,
    query_options: options.QueryOptions,
    check_options: options.CheckOptions,
    solver_options: options.SolverOptions,
    output_options: options.OutputOptions,
    input_options: options.InputOptions,
) -> None:
    """Find the templates that hold the theme words, best first.

    \b
    Examples:
      cpfill theme "paper trail" "rock and roll" "scissor kick"
      cpfill theme SUNFLOWER MOONLIGHT --templates grids/ --symmetric --ordered
      cpfill theme SUNFLOWER MOONLIGHT --fill -w list.dict --limit 1 -o draft.puz
    """
    default_limit = None if templates else DEFAULT_BUILT_IN_LIMIT
    files = options.resolve_word_files(words) if fill else words
    query = PuzzleQuery(
        files,
        query_options,
        check_options,
        input_options,
        solver_options,
        output_options,
        max_boards=default_limit,
    )
    check_exclusive({"--fill": fill, "a check": check_options != options.CheckOptions()})
    if not fill and (words or min_score != 1):
        raise InputError("-w and --min-score require --fill; pass theme words as arguments")
    theme_words = parse_words(theme, input_options.dialect)
    session = query.session
    phrases = theme_words.ordered_words
    limit = query_options.limit or default_limit
    crosswords = read_templates(
        templates or None, input_options.dialect, style=style, time_limit=session.remaining_seconds
    )
    grids = {
        name: crossword.grid.clear_letters() if blank else crossword.grid
        for name, crossword in crosswords.items()
    }
    if check_options.verify or check_options.export:
        if len(grids) > 1:
            raise InputError(
                "--verify and --export require exactly one template: use --templates FILE"
            )
        [(name, grid)] = grids.items()
        query.verify_or_export(
            Theme.from_template(grid, phrases, name, symmetric=symmetric, ordered=ordered)
        )
    word_list = query.load_word_list() if fill else None
    match_result = session.create_solver().match_templates(
        phrases,
        grids,
        symmetric=symmetric,
        ordered=ordered,
        fill=False if word_list is None else word_list,
        min_score=min_score,
        allow_offensive=allow_offensive,
        limit=limit,
        every=query_options.covers_all_solutions,
    )
    matches = [match for match in match_result.matches if match.status == Status.SOLVED]
    displayed = (match_result.matches if templates else matches)[:limit]
    verdicts = VerdictPrinter(query, match_result.status, filled=fill)
    for match in displayed:
        verdicts.print_match(match)
    result: Result = match_result
    if match_result.status != Status.IMPOSSIBLE:
        complete = (
            query_options.covers_all_solutions
            and verdicts.status == Status.SOLVED
            and len(matches) <= len(displayed)
        )
        boards, status = tuple(verdicts.printer.retained_boards), verdicts.status
        result = replace(
            match_result,
            status=status,
            boards=boards,
            count=verdicts.board_count,
            complete=complete,
        )
    result, best = session.finalize_result(result), match_result.matches[0]
    locked = frozenset(best.puzzle.words)
    crosswords = {name: replace(crossword, locked=locked) for name, crossword in crosswords.items()}
    content = query.saver.create_content(
        crosswords[best.name], word_list or theme_words, theme_words
    )
    with query.saver.save_on_exit(
        content, result, [crosswords[name] for name in verdicts.retained_template_names]
    ):
        marked_grid = best.puzzle.grid if len(grids) == 1 else None
        query.finish_output(verdicts.printer, result, marked_grid, templates=verdicts.json_records)
    if matches and not match_result.proved_best:
        print_stderr(_format_optimality_warning([match for match in displayed if match.board]))
    if not templates and matches:
        print_stderr(
            f"the best {len(displayed)} of the built-in templates; give your own with --templates"
        )
    puzzles = [match.puzzle for match in match_result.matches]
    sys.exit(query.run_cross_check(puzzles, result.status, query_options.covers_all_solutions))


def _format_optimality_warning(displayed: list[Match]) -> str:
    if names := [match.name for match in displayed if not match.proved_best]:
        suffix = (
            f" and {len(names) - MAX_NAMED_TEMPLATES:,} more"
            if len(names) > MAX_NAMED_TEMPLATES
            else ""
        )
        return f"best found, but not proved best: {', '.join(names[:MAX_NAMED_TEMPLATES])}{suffix}"
    return "best found, but not proved best: a template that is not shown may rank higher"


class VerdictPrinter:
    """Prints each template's verdict with its best board, all its boards, or their count.

    Once `status` records a timeout or an interrupt, no further search is started.
    """

    def __init__(self, query: PuzzleQuery, status: Status, filled: bool) -> None:
        self._query, self.status, self._filled = query, status, filled
        self.printer = StdoutPrinter(
            query.format, headed=False, retain_boards=bool(query.saver.path)
        )
        self.json_records: list[dict[str, object]] = []
        self.board_count = 0
        # the template of each of the printer's retained boards
        self.retained_template_names: list[str] = []

    def print_match(self, match: Match) -> None:
        query_options = self._query.query_options
        solver = self._query.session.create_solver(explain=False)
        should_search = bool(match.boards) and not self._filled and self.status == Status.SOLVED
        if query_options.count:
            count = len(match.boards)
            if should_search:
                result = solver.count(match.puzzle)
                self.status, count = result.status, max(count, result.count)
            is_exact = self.status == Status.SOLVED or match.status == Status.IMPOSSIBLE
            self.board_count += count
            self._print_heading(
                match,
                str(count) if is_exact else f"at least {count}",
                count=count,
                complete=is_exact,
            )
            return
        self._print_heading(match, VERDICTS[match.status])
        if should_search and query_options.mode == QueryMode.ALL:
            listing = solver.list(match.puzzle)
            with suppress(KeyboardInterrupt):
                self._print_boards(match, listing)
            self.status = listing.result.status
        else:
            self._print_boards(match, match.boards)

    def _print_heading(self, match: Match, text: str, **fields: object) -> None:
        if match.board:
            fields["proved_best"] = match.proved_best
        self.json_records.append(
            {"template": match.name, "verdict": VERDICTS[match.status], **fields}
        )
        if self.printer.format == Format.TEXT:
            self.printer.write(printable(f"{match.name}: {text}\n").encode())

    def _print_boards(self, match: Match, boards: Iterable[Board]) -> None:
        self.printer.grid = match.puzzle.grid
        for board in boards:
            self.printer.add(board, template=match.name)
            self.board_count += 1
            if self._query.saver.path:
                self.retained_template_names.append(match.name)
