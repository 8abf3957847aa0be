"""The state of one command invocation: its deadline, workers and solver, and its query."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NoReturn

import cpfill
from cpfill import Blackout, Board, Format, Grid, Puzzle, Result, Solver, Status, WordList
from cpfill.cli.options import (
    CheckOptions,
    InputOptions,
    OutputOptions,
    QueryMode,
    QueryOptions,
    RunOptions,
    SolverOptions,
    WorkerOptions,
    check_exclusive,
    exit_stack,
)
from cpfill.cli.output import FileSaver, PuzzleContent, StdoutPrinter
from cpfill.cli.start import is_stop_requested
from cpfill.cli.terminal import (
    ExitCode,
    enforce_timeout,
    ignore_closed_pipe,
    print_stderr,
    print_stdout,
    show_progress,
    spell_flags,
)
from cpfill.context import SearchContext
from cpfill.puzzle.result import format_gap
from cpfill.search.termination import Termination, build_result
lazy from cpfill.cli.drawing import draw_board

STOP_MESSAGES = {
    Status.TIMEOUT: "out of time: the search did not finish (see --time-limit)",
    Status.INTERRUPTED: "interrupted",
}


class CommandSession:
    """Starts the timer for the whole command and acquires the workers."""

    def __init__(
        self,
        run_options: RunOptions,
        worker_options: WorkerOptions | None = None,
        engine: str = "auto",
        seed: int | None = 0,
    ) -> None:
        """`seed` applies if --seed is not given. None selects a random seed."""
        self._start_time = time.monotonic()
        self._time_limit = run_options.time_limit
        self._engine = engine
        seed = seed if run_options.seed is None else run_options.seed
        self.seed = Solver(engine=engine, time_limit=run_options.time_limit, seed=seed).seed
        self._workers = None
        if worker_options:
            workers = cpfill.workers(
                worker_options.jobs,
                scheduler=worker_options.scheduler,
                time_limit=self.remaining_seconds,
            )
            self._workers = exit_stack.enter_context(workers)

    @property
    def remaining_seconds(self) -> float | None:
        if self._time_limit is None:
            return None
        return max(0.0, self._time_limit - (time.monotonic() - self._start_time))

    def finalize_result[R: Result](self, result: R) -> R:
        """Return `result` with the whole command's time, and with flags in its reason.

        Time outside the search counts as the phase "io".
        """
        if reason := result.reason:
            conflict = tuple(map(spell_flags, reason.conflict))
            reason = replace(reason, message=spell_flags(reason.message), conflict=conflict)
        seconds = round(time.monotonic() - self._start_time, 4)
        io_seconds = round(max(0.0, seconds - result.stats.get("seconds", 0)), 4)
        phases = {"io": io_seconds, **result.stats.get("phases", {})}
        return replace(
            result, reason=reason, stats={**result.stats, "seconds": seconds, "phases": phases}
        )

    def create_solver(self, explain: bool = True, with_engine: bool = True) -> Solver:
        """Return a Solver whose time limit is the remaining time. Create one per query.

        After a stop signal it is already cancelled, so that one signal stops every phase.
        """
        solver = Solver(
            engine=self._engine if with_engine else "auto",
            time_limit=self.remaining_seconds,
            seed=self.seed,
            executor=self._workers if with_engine else None,
            progress=show_progress if sys.stderr.isatty() else None,
            explain=explain,
        )
        if is_stop_requested():
            solver.cancel()
        return solver

    def load_word_list(
        self,
        input_options: InputOptions,
        files: list[str] | None,
        format: Format,
        to_place: bool = False,
    ) -> WordList:
        """Load the word list. On a timeout or Ctrl-C, exit as a stopped search does."""
        with Termination(SearchContext()) as termination, enforce_timeout(self.remaining_seconds):
            return input_options.load_word_list(files, to_place)
        result = build_result(SearchContext(), termination.status, engine="")
        StdoutPrinter(format).finish(self.finalize_result(result))
        print_diagnostics(result, None)
        sys.exit(ExitCode.from_status(result.status))


class PuzzleQuery:
    """Runs the query that the options of `solve`, `place`, `theme` or `fill` specify.

    The constructor starts the timer and validates the options, before any file is read.
    """

    def __init__(
        self,
        word_files: list[str] | None,
        query_options: QueryOptions,
        check_options: CheckOptions,
        input_options: InputOptions,
        solver_options: SolverOptions,
        output_options: OutputOptions,
        improve: float = 0,
        sample: int | None = None,
        max_boards: int | None = 1,
        versions: bool = False,
        topic_file: str | None = None,
        estimate: bool = False,
    ) -> None:
        """`max_boards` is the number of boards to output if no option specifies it."""
        self.query_options = query_options
        self.check_options = check_options
        self.input_options = input_options
        self.output_options = output_options
        self._show_stats = solver_options.stats
        self._word_files, self._improve, self._sample = word_files, improve, sample
        self._estimate = estimate
        search_flags = {
            "--sample": sample is not None,
            "--improve": improve,
            "--estimate": estimate,
        }
        non_solving_flags = {"--verify": check_options.verify, "--export": check_options.export}
        check_exclusive({"--mode all": query_options.mode == QueryMode.ALL, **search_flags})
        check_exclusive({"--count": query_options.count, **search_flags})
        check_exclusive({"--limit": query_options.limit, **search_flags, **non_solving_flags})
        check_exclusive({"-o": output_options.output, **non_solving_flags})
        check_exclusive({"--stats": solver_options.stats, **non_solving_flags})
        check_exclusive({"-o": output_options.output, "--count": query_options.count})
        check_exclusive({"--estimate": estimate, "-o": output_options.output, **non_solving_flags})
        # A count has no boards, so its JSONL form is a single JSON document.
        is_json_count = (query_options.count or estimate) and output_options.format == Format.JSONL
        self.format = Format.JSON if is_json_count else output_options.format
        max_boards = (
            query_options.limit
            or sample
            or (None if query_options.covers_all_solutions else max_boards)
        )
        self.saver = FileSaver(
            output_options,
            [*(word_files or ()), *filter(None, [topic_file])],
            max_boards=max_boards,
            language=input_options.language,
            versions=versions,
        )
        self.session = CommandSession(
            solver_options, solver_options, solver_options.engine, 0 if sample is None else None
        )
        if sample is not None and solver_options.seed is None:
            print_stderr(f"drawn with --seed {self.session.seed}")

    def load_word_list(self, to_place: bool = False) -> WordList:
        return self.session.load_word_list(
            self.input_options, self._word_files, self.format, to_place
        )

    def solve_and_exit(
        self,
        puzzle: Puzzle,
        content: PuzzleContent,
        describe: Callable[[Board], str] | None = None,
        known_result: Result | None = None,
    ) -> NoReturn:
        """Solve `puzzle`, print and save the result, and exit.

        `describe` formats the summary of a single board. `known_result`, if given, replaces the
        search.
        """
        check_exclusive({"--count": self.query_options.count, "--limit": self.query_options.limit})
        self.verify_or_export(puzzle)
        self.saver.check_content(content, puzzle.grid)
        printer = StdoutPrinter(self.format, retain_boards=bool(self.saver.path), grid=puzzle.grid)
        result = known_result or self._run_query(puzzle, printer)
        # a listing has printed its boards already
        if known_result or not self.query_options.is_listing:
            for board in result.boards:
                printer.add(board)
        result = self.session.finalize_result(result)
        with self.saver.save_on_exit(content, result):
            self.finish_output(printer, result, puzzle.grid)
            if describe and len(result.boards) == 1:
                print_stderr(describe(result.boards[0]))
        sys.exit(self.run_cross_check([puzzle], result.status, all_solutions=result.complete))

    def finish_output(
        self, printer: StdoutPrinter, result: Result, grid: Grid | None, **more: object
    ) -> None:
        """Finish standard output, then print the reason and statistics to standard error."""
        printer.finish(result, **more)
        print_diagnostics(result, grid, self._show_stats)
        if self._improve and result.proved_best and not self._show_stats:
            print_stderr("proved best: no board is better")

    def _run_query(self, puzzle: Puzzle, printer: StdoutPrinter) -> Result:
        solver = self.session.create_solver()
        if self.query_options.count:
            return solver.count(puzzle)
        if self._estimate and isinstance(puzzle, Blackout):
            return solver.estimate(puzzle)
        if self.query_options.is_listing:
            result = solver.list(puzzle, self.query_options.limit).print(printer)
            return replace(result, boards=tuple(printer.retained_boards))
        if self._sample is not None:
            return solver.sample(puzzle, self._sample)
        return solver.improve(puzzle, self._improve)

    def verify_or_export(self, puzzle: Puzzle) -> None:
        """If --export or --verify is given, run it instead of solving, and exit."""
        if path := self.check_options.export:
            cpfill.check_writable(path, self.output_options.force, self._word_files or ())
            self.session.create_solver().export(puzzle, path, force=self.output_options.force)
            print_stderr(f"wrote {path}")
            sys.exit(ExitCode.SOLVED)
        if path := self.check_options.verify:
            sys.exit(self._verify_file(puzzle, path))

    def _verify_file(self, puzzle: Puzzle, path: str) -> ExitCode:
        all_solutions, dialect = self.query_options.covers_all_solutions, self.input_options.dialect
        judgement = self.session.create_solver().check_output(
            puzzle, path, every=all_solutions, dialect=dialect
        )
        with ignore_closed_pipe():
            if self.format == Format.TEXT and judgement.board:
                print_stdout(f"Board:\n{judgement.board}")
            if self.format != Format.TEXT:
                print_stdout(judgement.to_json())
            elif judgement.faults:
                print_stdout("\n".join(judgement.faults))
            elif judgement.complete:
                hint = "" if judgement.covers_all else " (--mode all checks for more)"
                print_stdout(f"OK: {judgement.summary}{hint}")
        if not judgement.complete:
            cause = (
                judgement.reason.message if judgement.reason else STOP_MESSAGES[judgement.status]
            )
            print_stderr(f"{cause}; not fully checked")
        return ExitCode.IMPOSSIBLE if judgement.faults else ExitCode.from_status(judgement.status)

    def run_cross_check(
        self, puzzles: Sequence[Puzzle], status: Status, all_solutions: bool
    ) -> ExitCode:
        """Run the cross-check if --cross-check is given, and return the exit code."""
        if not self.check_options.cross_check:
            return ExitCode.from_status(status)
        check_status = status
        for puzzle in puzzles:
            if check_status not in STOP_MESSAGES:
                judgement = self.session.create_solver().cross_check(puzzle, every=all_solutions)
                if judgement.faults:
                    print_stderr("\n".join(["cross-check failed", *judgement.faults]))
                    return ExitCode.INTERNAL
                check_status = judgement.status
        if check_status in STOP_MESSAGES:
            print_stderr("cross-check: not checked, because the backtracker did not finish")
            return ExitCode.from_status(check_status)
        print_stderr("cross-check: the backtracker agrees")
        return ExitCode.from_status(status)


def print_diagnostics(result: Result, grid: Grid | None, show_stats: bool = False) -> None:
    """Print why `result` has no answer. On a terminal, also draw `grid` with the cells marked."""
    if show_stats:
        print_stderr(_format_stats(result))
    if result.bound is not None and result.board and result.board.score is not None:
        print_stderr(format_gap(result.board.score, result.bound))
    if result.stopped and not result.out_of_reach:
        print_stderr(STOP_MESSAGES[result.status])
    if reason := result.reason:
        print_stderr(reason.message if result.stopped else f"no solution: {reason.message}")
        if grid and reason.cells and sys.stderr.isatty():
            drawing = draw_board(grid.cells, grid.width, grid=grid, marked=reason.cells)
            print(drawing, file=sys.stderr)


def _format_stats(result: Result) -> str:
    stats = result.stats
    phases = ", ".join(f"{name} {seconds:.3f}" for name, seconds in stats["phases"].items())
    lines = [f"engine: {result.engine}", f"seconds: {stats['seconds']:.3f} ({phases})"]
    lines += [f"{name}: {count:,}" for name, count in stats.items() if isinstance(count, int)]
    if result.boards:
        lines.append(f"proved best: {'yes' if result.proved_best else 'no'}")
    return "\n".join(lines)
