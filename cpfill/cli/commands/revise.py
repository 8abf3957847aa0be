"""`cpfill revise`: edit a filled grid while changing as few entries as possible."""

import json
import re
import sys
from typing import Annotated, NoReturn

from typer import Argument

from cpfill import (
    Alternative,
    Draft,
    Format,
    InputError,
    Status,
    parse_words,
    read_crossword,
    tallied,
)
from cpfill.cli import options
from cpfill.cli.commands.fill import (
    format_changes,
    format_scores,
    parse_region,
    print_locked_entries,
)
from cpfill.cli.options import check_exclusive, define_option
from cpfill.cli.output import FileSaver, StdoutPrinter
from cpfill.cli.session import STOP_MESSAGES, CommandSession, print_diagnostics
from cpfill.cli.terminal import ExitCode, ignore_closed_pipe, print_stderr, print_stdout
from cpfill.context import SearchContext
from cpfill.search.termination import Termination

DEFAULT_SUGGESTION_COUNT = 10


def run_command(
    file: Annotated[str, Argument(metavar="FILE", help="A filled grid or puzzle.")],
    *,
    words: options.SetterWordFiles = None,
    ban: Annotated[
        list[str] | None,
        define_option(
            "--ban", metavar="WORD", help="Remove this word and save the ban; repeatable."
        ),
    ] = None,
    set: Annotated[
        list[str] | None,
        define_option("--set", metavar="17A=WORD", help="Insert this word; repeatable."),
    ] = None,
    toggle: Annotated[
        list[str] | None,
        define_option(
            "--toggle", metavar="R,C", help="Add or remove a block and its partner; repeatable."
        ),
    ] = None,
    region: Annotated[
        str | None,
        define_option(
            "--region", metavar="R1,C1:R2,C2", help="Change only this region; alone, refill it."
        ),
    ] = None,
    improve: Annotated[
        float,
        define_option("--improve", metavar="SECONDS", help="Replace weak entries for this long."),
    ] = 0,
    suggest: Annotated[
        str | None,
        define_option("--suggest", metavar="17A", help="List proved alternatives for a slot."),
    ] = None,
    limit: Annotated[
        int | None, define_option("--limit", metavar="N", help="How many to suggest (default 10).")
    ] = None,
    keep: options.Keep = None,
    unlock: options.Unlock = None,
    unban: options.Unban = None,
    symmetry: options.Symmetry = None,
    min_score: options.MinScore = 1,
    allow_offensive: options.AllowOffensive = False,
    allow_repeats: options.AllowRepeats = False,
    distinct_roots: options.DistinctRoots = False,
    max_shared: options.MaxShared = None,
    stats: options.StatsFlag = False,
    run_options: options.RunOptions,
    output_options: options.OutputOptions,
    input_options: options.InputOptions,
) -> None:
    """Edit a filled grid, and repair it with as few changed entries as can be found.

    Locked entries and cells never change, and unchanged entries keep their clues. The output file
    stores the locks, the banned words and the chosen symmetry.

    \b
    Examples:
      cpfill revise draft.puz --ban ERNE --set 17A=OREO -w list.dict -o second.puz
      cpfill revise draft.ipuz --toggle 4,5 --keep 23A -o second.ipuz
      cpfill revise draft.puz --suggest 17A
    """
    edits = {"--set": set, "--toggle": toggle, "--region": region, "--improve": improve}
    for name, value in (edits | {"-o": output_options.output, "--stats": stats}).items():
        check_exclusive({"--suggest": suggest is not None, name: value})
    saves_marks = output_options.output and (keep or unlock or unban or symmetry)
    if suggest is None and not (ban or distinct_roots or saves_marks or any(edits.values())):
        raise InputError(
            "no edit specified: use --ban, --set, --toggle, --region, --improve or --suggest"
        )
    if suggest is None and limit is not None:
        raise InputError("--limit requires --suggest")
    files = options.resolve_word_files(words)
    saver = FileSaver(output_options, files, language=input_options.language)
    session = CommandSession(run_options)
    crossword = read_crossword(file, input_options.dialect)
    word_list = session.load_word_list(input_options, files, output_options.format)
    draft = Draft(
        crossword,
        word_list,
        keep=input_options.parse_entries(keep),
        unlock=input_options.parse_entries(unlock),
        min_score=min_score,
        allow_offensive=allow_offensive,
        banned=input_options.parse_word_values(ban) if suggest else (),
        unban=input_options.parse_entries(unban),
        allow_repeats=allow_repeats,
        max_shared=max_shared,
        distinct_roots=distinct_roots,
    )
    if suggest is not None:
        _print_alternatives(
            session,
            draft,
            suggest,
            DEFAULT_SUGGESTION_COUNT if limit is None else limit,
            output_options.format,
        )
    assignments = _parse_assignments(set or [])
    assigned_words = parse_words(assignments.values(), input_options.dialect)
    saver.check_content(saver.create_content(crossword, word_list), crossword.grid)
    revision = session.create_solver().revise(
        draft,
        ban=input_options.parse_word_values(ban),
        set=dict(zip(assignments, assigned_words.ordered_words, strict=True)),
        toggle=list(map(_parse_position, toggle or ())),
        region=parse_region(region),
        improve=improve,
        symmetry=symmetry,
    )
    revision = session.finalize_result(revision)
    printer = StdoutPrinter(
        output_options.format,
        retain_boards=bool(saver.path),
        grid=(revision.crossword or crossword).grid.clear_letters(),
    )
    with saver.save_on_exit(
        saver.create_content(revision.crossword or crossword, word_list, assigned_words), revision
    ):
        for board in revision.boards:
            printer.add(board)
        printer.finish(revision)
        print_diagnostics(revision, crossword.grid, stats)
        if revision.crossword and revision.board:
            print_stderr(format_scores(revision.crossword.grid, revision.board))
        print_locked_entries(draft)
        print_stderr(format_changes(revision.changes))
    sys.exit(ExitCode.from_status(revision.status))


def _parse_assignments(texts: list[str]) -> dict[str, str]:
    words: dict[str, str] = {}
    for text in texts:
        slot, _, word = text.partition("=")
        if not word:
            raise InputError(f"--set must be SLOT=WORD, such as 17A=OREO, got {text!r}")
        if words.setdefault(slot, word) != word:
            raise InputError(f"--set assigns two different words to {slot}")
    return words


def _parse_position(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,9}),(\d{1,9})", text.replace(" ", ""))):
        raise InputError(f"--toggle must be ROW,COLUMN counted from 1, such as 4,5, got {text!r}")
    return int(match[1]) - 1, int(match[2]) - 1


def _print_alternatives(
    session: CommandSession, draft: Draft, slot: str, limit: int, format: Format
) -> NoReturn:
    alternatives: list[Alternative] = []
    with Termination(SearchContext()) as termination:
        alternatives.extend(session.create_solver().alternatives(draft, slot, limit))
    status = termination.status
    alternatives.sort(key=lambda alternative: (alternative.changes, -alternative.score))
    rows = [
        {"word": word, "score": score, "changes": count} for word, score, count, _ in alternatives
    ]
    with ignore_closed_pipe():
        if format == Format.JSON:
            solutions = [
                {**row, "rows": alternative.board.rows}
                for row, alternative in zip(rows, alternatives, strict=True)
            ]
            print_stdout(json.dumps({"slot": slot, "words": solutions}))
        elif format == Format.JSONL and alternatives:
            print_stdout("\n".join(map(json.dumps, rows)))
        elif alternatives:
            print_stdout(
                "\n".join(
                    f"{word};{score} ({tallied(count, 'change')})"
                    for word, score, count, _ in alternatives
                )
            )
    print_locked_entries(draft)
    if status in STOP_MESSAGES:
        print_stderr(STOP_MESSAGES[status])
    elif not alternatives:
        print_stderr(f"no other word at {slot} was found to lead to a fill")
        status = Status.IMPOSSIBLE
    sys.exit(ExitCode.from_status(status))
