"""The Solver: validates arguments, and delegates each method to its workflow."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from random import SystemRandom
from threading import Event
lazy import builtins
lazy from concurrent.futures import Executor

from cpfill.construct.fill.workflow import find_single_board
from cpfill.context import Progress, SearchContext
from cpfill.engines.auto import ENGINES
from cpfill.errors import InputError, check_booleans, check_integer, check_seconds, check_type
from cpfill.formats.source import DEFAULT_DIALECT, Dialect, FilePath
from cpfill.jobs import (
    Blackout,
    Fill,
    Place,
    PlaceRule,
    Puzzle,
    Theme,
    WordSource,
    check_search_input,
    get_words_to_place,
    is_crisscross,
    to_word_list,
)
from cpfill.messages import Parameter
from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import Grid, GridSource, Region, Size
from cpfill.puzzle.result import Result
from cpfill.puzzle.words import normalize_phrases
from cpfill.search.driver import Search
from cpfill.search.listing import Listing
from cpfill.search.queries import run_count, run_estimate, run_sample
from cpfill.search.workers import to_pool
lazy from cpfill.construct.design.circles import split_circles
lazy from cpfill.construct.design.request import DesignRequest
lazy from cpfill.construct.design.workflow import DesignWorkflow, resolve_grid_and_style
lazy from cpfill.construct.fill.suggestions import Fits, Trial, iter_trials, suggest_words
lazy from cpfill.construct.make.solution_generator import AnswerSpec
lazy from cpfill.construct.make.workflow import Made, get_default_entry_count, make_blackout
lazy from cpfill.construct.place.layouts import (
    Partial,
    find_distinct_layouts,
    place_largest_subset,
)
lazy from cpfill.construct.place.sizing import choose_grid
lazy from cpfill.construct.revise.draft import Draft
lazy from cpfill.construct.revise.edit import RevisionRequest
lazy from cpfill.construct.revise.workflow import (
    Alternative,
    Revision,
    iter_alternatives,
    revise_draft,
)
lazy from cpfill.construct.theme.ranking import TemplateRanking
lazy from cpfill.construct.theme.templates import (
    Templates,
    load_template_grids,
)
lazy from cpfill.construct.theme.workflow import Matches, find_matches
lazy from cpfill.engines.parallel.pool import WorkerPool
lazy from cpfill.grading.report import Grades
lazy from cpfill.grading.verification import (
    Judgement,
    cross_check_engine,
    judge_output,
)
lazy from cpfill.grading.workflow import (
    CaseSelection,
    Job,
    Programs,
    Puzzles,
    export_test_cases,
    grade_programs,
)
lazy from cpfill.puzzle.style import Style
lazy from cpfill.search.export import write_model


class Solver:
    """Search settings, with one method per query.

    A method whose result has a `status` reports a timeout there as TIMEOUT, and Ctrl-C or `cancel`
    as INTERRUPTED. The other methods raise OutOfTime or KeyboardInterrupt. Every method raises
    TypeError for an argument of the wrong type, and InputError if it does not support `engine` or
    `executor`.

    Args:
        engine: One of `Solver.ENGINES`.
        time_limit: The timeout of each call, in seconds.
        seed: The random seed. None generates one, which is then available as `seed`.
        executor: A `concurrent.futures` executor, or the value of `workers`.
        progress: Called with a Progress, up to ten times per second.
        explain: Whether to search for the reason when there is no solution.

    Raises:
        InputError: `engine` is unknown, or `time_limit` is negative.
    """

    ENGINES = ("auto", *ENGINES, "backtrack")

    def __init__(
        self,
        *,
        engine: str = "auto",
        time_limit: float | None = None,
        seed: int | None = 0,
        executor: Executor | WorkerPool | None = None,
        progress: Callable[[Progress], object] | None = None,
        explain: bool = True,
    ) -> None:
        if engine not in self.ENGINES:
            raise InputError(t"`engine` must be one of {', '.join(self.ENGINES)}, got {engine!r}")
        if time_limit is not None:
            check_seconds("time_limit", time_limit)
        if seed is None:
            seed = SystemRandom().randrange(1, 10**6)  # short enough to retype
        check_integer("seed", seed)
        if not (progress is None or callable(progress)):
            raise TypeError(
                f"`progress` must be a callable that takes a Progress, got {progress!r}"
            )
        check_booleans(explain=explain)
        self.engine, self.time_limit, self.seed = engine, time_limit, int(seed)
        self.progress, self.explain = progress, explain
        self._pool, self._cancelled = to_pool(executor), Event()

    def cancel(self) -> None:
        """Stop the calls in progress, and any later ones, from any thread."""
        self._cancelled.set()

    def find(self, puzzle: Puzzle) -> Result:
        """Find one board. For a theme, find the best arrangement.

        Args:
            puzzle: The puzzle to solve.

        Returns:
            A Result with the board, or with the reason why there is none.

        Raises:
            InputError: The puzzle exceeds a limit, or `engine` does not support it.
        """
        return self.improve(puzzle, 0)

    def improve(self, puzzle: Puzzle, seconds: float) -> Result:
        """Find one board, then search for better ones.

        Args:
            puzzle: The puzzle to solve.
            seconds: How long to continue after the first board.

        Returns:
            As `find`. A stop after the first board returns the best board so far.

        Raises:
            InputError: `seconds` is negative, or as for `find`.
        """
        check_seconds("improve", seconds)
        return find_single_board(self._create_search(puzzle), seconds)

    def count(self, puzzle: Puzzle) -> Result:
        """Count the boards.

        Args:
            puzzle: The puzzle whose boards are counted.

        Returns:
            A Result whose `count` is exact if it is `complete`, and otherwise a lower bound.

        Raises:
            InputError: As for `find`.
        """
        return run_count(self._create_search(puzzle))

    def estimate(self, puzzle: Blackout) -> Result:
        """Estimate the number of boards, or count them if that is quick.

        It uses all of `time_limit`. With none, it stops at ±2% or after a few seconds of work.

        Args:
            puzzle: The blackout whose boards are estimated.

        Returns:
            A Result with an `estimate`, unless it was stopped before enough boards were found.
            Its `count` is exact if it is `complete`, and otherwise a lower bound.

        Raises:
            InputError: The puzzle exceeds a limit, or `engine` is not auto.
        """
        check_type("puzzle", puzzle, Blackout, "a Blackout")
        self._check_settings("estimate", parallel=True)
        return run_estimate(self._create_search(puzzle))

    def list(self, puzzle: Puzzle, limit: int | None = None) -> Listing:
        """Enumerate the boards lazily, each once.

        Args:
            puzzle: The puzzle whose boards are listed.
            limit: The maximum number of boards, or None for all.

        Returns:
            A Listing, to iterate over or to write to a file.

        Raises:
            InputError: `limit` is less than 1, or as for `find`.
        """
        if limit is not None:
            check_integer("limit", limit, minimum=1)
        return Listing(self._create_search(puzzle), limit)

    def sample(self, puzzle: Puzzle, size: int) -> Result:
        """Draw distinct boards uniformly at random.

        Args:
            puzzle: The puzzle whose boards are sampled.
            size: The number of boards.

        Returns:
            A Result with `size` boards, or with all boards if there are fewer.

        Raises:
            InputError: `size` is less than 1, or as for `find`.
        """
        check_integer("size", size)
        if size < 1:  # the message names no parameter, because the command's `size` is the grid's
            raise InputError(f"sample size must be >= 1, got {size}")
        return run_sample(self._create_search(puzzle), size)

    def suggest(self, puzzle: Fill, slot: str) -> builtins.list[tuple[str, int]]:
        """List the words that fit a slot after constraint propagation.

        Args:
            puzzle: The partly filled grid.
            slot: A slot name, such as "17A".

        Returns:
            (word, score) pairs, highest score first.

        Raises:
            InputError: `slot` is not an open slot of the puzzle.
            OutOfTime: The time limit expired.
        """
        self._check_settings("suggest", engines=["table"])
        check_search_input(puzzle)
        return suggest_words(puzzle, slot, self._create_context())

    def fits(self, puzzle: Fill) -> Fits:
        """Propagate the constraints of a fill.

        Args:
            puzzle: The partly filled grid.

        Returns:
            The words that fit each open slot, and the letters that fit each open cell.

        Raises:
            OutOfTime: The time limit expired.
        """
        self._check_settings("fits", engines=["table"])
        return Fits(puzzle, self._create_context())

    def try_words(
        self, puzzle: Fill, slot: str, words: Iterable[str] | None = None
    ) -> Iterator[Trial]:
        """Test whether each word in a slot extends to a complete fill.

        Args:
            puzzle: The partly filled grid.
            slot: A slot name, such as "17A".
            words: The words to test. The default is those from `suggest`.

        Returns:
            A lazy iterator with one Trial per word.

        Raises:
            InputError: `slot` is not an open slot of the puzzle.
            OutOfTime: The time limit expired.
        """
        self._check_settings("try_words", engines=["table"])
        return iter_trials(puzzle, slot, words, self._create_context(), self.seed)

    def revise(
        self,
        draft: Draft,
        *,
        ban: Iterable[str] = (),
        set: Mapping[str, str] | None = None,
        toggle: Iterable[tuple[int, int]] = (),
        region: Region | None = None,
        improve: float = 0,
        symmetry: str | None = None,
    ) -> Revision:
        """Apply edits to a draft, and repair it with as few changed entries as can be found.

        Args:
            draft: The filled grid, with its word list and locks.
            ban: Words to remove. The bans are saved in the revised crossword.
            set: Words to enter, by slot name such as "17A".
            toggle: The (row, column) of each block to add or remove.
            region: (top, left, bottom, right), inclusive. Only letters in it may change. If there
                is no other edit, it is refilled.
            improve: Seconds to spend on replacing low-scoring entries.
            symmetry: The symmetry that `toggle` preserves, which is saved in the revised
                crossword. The default is the crossword's own.

        Returns:
            The revised crossword and its changes, or the reason why there is none.

        Raises:
            InputError: An edit is invalid, or contradicts another.
        """
        self._check_settings("revise")
        check_seconds("improve", improve)
        request = RevisionRequest(draft, ban, set, toggle, region, symmetry)
        return revise_draft(request, improve, self._create_context(), self.seed, self.explain)

    def alternatives(
        self, draft: Draft, slot: str, limit: int | None = None
    ) -> Iterator[Alternative]:
        """Find other words for a slot, each with a fill that contains it.

        Args:
            draft: The filled grid, with its word list and locks.
            slot: A slot name, such as "17A".
            limit: The maximum number of alternatives, or None for all.

        Returns:
            A lazy iterator, with the alternatives that change the fewest entries first.

        Raises:
            InputError: `slot` is unknown or locked, or `limit` is less than 1.
            OutOfTime: The time limit expired.
        """
        self._check_settings("alternatives")
        if limit is not None:
            check_integer("limit", limit, minimum=1)
        return islice(iter_alternatives(draft, slot, self._create_context(), self.seed), limit)

    def grid_for(self, words: WordSource, rule: str = "crisscross", *, search: bool = True) -> Grid:
        """Choose an empty square grid for a list of words.

        Args:
            words: The words to place.
            rule: "crisscross" or "free".
            search: If false, return a generous estimate from the word lengths alone.

        Returns:
            The smallest square in which a short search places the words.

        Raises:
            InputError: `rule` is unsupported, or the words need more than the maximum grid size.
            OutOfTime: The time limit expired.
        """
        self._check_settings("grid_for")
        check_booleans(search=search)
        placed_words, context = get_words_to_place(words), self._create_context()
        return choose_grid(placed_words, PlaceRule.from_name(rule), context, self.seed, search)

    def versions(self, puzzle: Place, count: int) -> Result:
        """Find boards that are not translations or transpositions of each other.

        Args:
            puzzle: The words and their grid.
            count: The number of boards.

        Returns:
            A Result with `count` boards, or with as many as exist.

        Raises:
            InputError: `count` is less than 1, or as for `find`.
        """
        check_type("puzzle", puzzle, Place, "a Place")
        check_integer("count", count, minimum=1)
        return find_distinct_layouts(self._create_search(puzzle), count)

    def place_most(self, puzzle: Place, *, resize: bool = False) -> Partial:
        """Place as many of the words as possible.

        Args:
            puzzle: The words and their grid.
            resize: Whether to replace the grid by the empty square that suits the placed words.

        Returns:
            The board, and the words that are left out.

        Raises:
            InputError: The puzzle is a fill-in, which needs all its words.
        """
        check_type("puzzle", puzzle, Place, "a Place")
        check_booleans(resize=resize)
        if is_crisscross(puzzle):
            self._check_settings("place_most", engines=["weave"], parallel=True)
        return place_largest_subset(self._create_search(puzzle), resize)

    def match_templates(
        self,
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
    ) -> Matches:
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

        Returns:
            One Match per template, best first, and a reason if none matches.

        Raises:
            InputError: A word or template is invalid, or `limit` is less than 1.
        """
        if limit is not None:
            check_integer("limit", limit, minimum=1)
        check_booleans(every=every, allow_offensive=allow_offensive)
        context, theme = self._create_context(), normalize_phrases(words)
        puzzles = [
            Theme.from_template(grid, theme, name, symmetric=symmetric, ordered=ordered)
            for name, grid in load_template_grids(templates, self.time_limit).items()
        ]
        ranking = TemplateRanking(puzzles, self.engine, context, self.seed, self._pool)
        return find_matches(ranking, fill, min_score, allow_offensive, limit, every, self.explain)

    def design(
        self,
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
    ) -> Result:
        """Design a pattern around the theme words, and fill it.

        Args:
            theme: The theme words. With none, the grid is themeless. Letters in parentheses are
                circled.
            words: The word list. The default is the built-in list.
            style: A Style or its name. The default is inferred from `start`, or is "american".
            symmetry: Overrides the symmetry of `style`.
            size: The grid size, such as 15, "15x15" or (15, 15). The default is that of `style`.
            start: A grid whose letters, blocks and bars are kept. Its letters become locked cells.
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

        Returns:
            A Result with up to `limit` boards. A stop returns the boards so far.

        Raises:
            InputError: An argument is invalid, or conflicts with another.
        """
        self._check_settings("design", engines=["table"], parallel=True)
        check_booleans(down=down, symmetric=symmetric, ordered=ordered)
        context = self._create_context()
        grid, resolved_style = resolve_grid_and_style(
            start, size, style, symmetry, max_entries, max_blocks
        )
        fill = Fill(
            grid,
            words,
            min_score,
            banned,
            max_shared=max_shared,
            required=required,
            pangram=pangram,
            preferred=preferred,
            allow_offensive=allow_offensive,
        )
        theme_words, circled_offsets = split_circles(theme)
        request = DesignRequest(theme_words, fill, resolved_style, down, ordered, symmetric)
        workflow = DesignWorkflow(request, context, self.seed, self._pool, circled_offsets)
        return workflow.run(limit, improve, on_board)

    def make(
        self,
        include: Iterable[str] = (),
        words: WordSource = None,
        *,
        size: Size = (15, 15),
        entries: int | None = None,
        decoys: int = 0,
        connected: bool = False,
        symmetric: bool = False,
    ) -> Made:
        """Generate a blackout puzzle that has exactly one board.

        Args:
            include: Words that the answer must contain.
            words: The list for the other words. The default is the built-in list.
            size: The grid size, such as 15, "15x15" or (15, 15).
            entries: The number of words in the answer. The default depends on `size`.
            decoys: The number of listed words to hide outside the answer.
            connected: Whether the answer is connected. Uniqueness does not depend on it.
            symmetric: Whether the answer is symmetric. Uniqueness does not depend on it.

        Returns:
            The puzzle, its answer and its decoys.

        Raises:
            InputError: The request cannot be met.
            OutOfTime: The time limit expired.
        """
        self._check_settings("make")
        context, grid = self._create_context(), Grid.from_size(size)
        required = [*dict.fromkeys(normalize_phrases(include, "include"))]
        entries = get_default_entry_count(grid, required, symmetric) if entries is None else entries
        check_integer("entries", entries, minimum=1)
        check_integer("decoys", decoys, minimum=0)
        spec = AnswerSpec(entries, connected, symmetric)
        return make_blackout(grid, to_word_list(words), required, spec, decoys, self.seed, context)

    def grade(
        self,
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

        Returns:
            One Grade per program.

        Raises:
            InputError: There is no program or no case, or a number is out of range.
        """
        self._check_settings("grade")
        selection = CaseSelection(job, cases, puzzles, gc, weights, self.seed)
        context = self._create_context()
        return grade_programs(programs, selection, timing, run_limit, every_case, context)

    def export_cases(
        self,
        directory: FilePath,
        *,
        cases: int | None = None,
        puzzles: Puzzles = (),
        gc: bool = True,
        job: Job = "blackout",
        weights: Mapping[str, float] | None = None,
        force: bool = False,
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

        Returns:
            The directory of each case.

        Raises:
            InputError: An argument is invalid, or a file exists without `force` or is unwritable.
            OutOfTime: The time limit expired.
        """
        self._check_settings("export_cases")
        selection = CaseSelection(job, cases, puzzles, gc, weights, self.seed)
        return export_test_cases(directory, selection, force, self._create_context())

    def check_output(
        self,
        puzzle: Puzzle,
        path: FilePath,
        *,
        every: bool = False,
        dialect: Dialect = DEFAULT_DIALECT,
    ) -> Judgement:
        """Verify a board, a program's output or a SAT solver's assignment.

        Args:
            puzzle: The puzzle that the file claims to solve.
            path: The file to verify.
            every: Whether the file must account for every board.
            dialect: How the file is parsed.

        Returns:
            A Judgement that lists the faults.

        Raises:
            InputError: The file cannot be read or parsed.
        """
        check_booleans(every=every)
        return judge_output(self._create_search(puzzle), path, dialect, every)

    def cross_check(self, puzzle: Puzzle, *, every: bool = True) -> Judgement:
        """Compare `engine` with the backtracker.

        Args:
            puzzle: The puzzle that both solve.
            every: Whether to compare all boards, or only whether one exists.

        Returns:
            A Judgement whose faults are the differences.

        Raises:
            InputError: As for `find`.
        """
        check_booleans(every=every)
        return cross_check_engine(self._create_search(puzzle), every)

    def export(self, puzzle: Puzzle, path: FilePath, *, force: bool = False) -> None:
        """Write the puzzle's model for another solver.

        Args:
            puzzle: The puzzle to encode.
            path: A .cnf (DIMACS), .wcnf (weighted DIMACS) or .pbtxt (CP-SAT) file.
            force: Whether to overwrite an existing file.

        Raises:
            InputError: `path` has another extension or is not writable, or the model is too large.
            OutOfTime: The time limit expired.
        """
        self._check_settings("export")
        check_search_input(puzzle)
        write_model(puzzle, path, force, self._create_context())

    def _check_settings(
        self, method: str, engines: Sequence[str] = (), parallel: bool = False
    ) -> None:
        """Reject an `engine` other than auto or `engines`, and an `executor` unless `parallel`."""
        if self.engine not in (supported := ["auto", *engines]):
            raise InputError(
                t"`engine` must be {' or '.join(supported)} for {Parameter(method)}, "
                t"got {self.engine!r}"
            )
        if self._pool is not None and not parallel:
            raise InputError(
                t"{Parameter(method)} runs in one process, and does not support `executor`"
            )

    def _create_context(self) -> SearchContext:
        return SearchContext(self.time_limit, self._cancelled, self.progress)

    def _create_search(self, puzzle: Puzzle) -> Search:
        check_search_input(puzzle)
        return Search(
            puzzle, self.engine, self._create_context(), self.seed, self._pool, self.explain
        )
