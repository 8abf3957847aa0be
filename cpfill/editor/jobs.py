"""User-started searches. At most one runs at a time, in a thread, and it can be cancelled."""

import asyncio
import secrets
from collections.abc import Callable
from itertools import count

import cpfill
from cpfill import Board, InputError, Manuscript, Progress, Result, Solver, Status
from cpfill.editor.document import EditorSettings
from cpfill.editor.notices import format_error, format_sentence
from cpfill.editor.schema import JobRequest, Region

JOB_TIMEOUT = 60  # seconds
IMPROVE_SECONDS = 5  # spent on raising the score after the first fill
MAX_DESIGNS = 6  # grids offered per design job


class JobRunner:
    """Runs one job, whose outcome is a `preview`, `designs`, or a message for `on_message`.

    `on_change` is called on the event loop. Its argument is True if a job has started or ended.
    """

    def __init__(
        self, on_change: Callable[[bool], None], on_message: Callable[[str], None]
    ) -> None:
        self._on_change, self._on_message = on_change, on_message
        self._solver: Solver | None = None
        self._tasks: set[asyncio.Task[None]] = set()  # the event loop references tasks only weakly
        self._seeds = count()
        self.progress: str | None = None  # None when no job runs
        self.preview: Board | None = None
        # values are (grid, mean score)
        self.designs: dict[str, tuple[Manuscript, float | None]] = {}

    def stop_job(self) -> None:
        """Cancel the job, and keep its partial results."""
        if self._solver:
            self._solver.cancel()

    def discard_job(self) -> None:
        """Cancel the job, and drop its preview."""
        self.stop_job()
        self._solver = self.progress = self.preview = None

    def start_fill(self, manuscript: Manuscript, region: Region | None) -> None:
        draft = manuscript.draft
        if region:
            self._start_job(
                "Filling", lambda solver: solver.revise(draft, region=region), manuscript
            )
        elif draft.fill.slots_to_fill:
            puzzle = draft.fill.exempt_given_entries()
            self._start_job("Filling", lambda solver: solver.find(puzzle), manuscript)
        else:
            raise InputError("the grid is full: select some cells to refill, or clear them")

    def start_improve(self, manuscript: Manuscript, region: Region | None) -> None:
        """Search for the best fill of the open cells or, in a full grid, for local improvements."""
        draft = manuscript.draft

        def search(solver: Solver) -> Result:
            if draft.fill.slots_to_fill and not region:
                return solver.improve(draft.fill.exempt_given_entries(), IMPROVE_SECONDS)
            return solver.revise(draft, region=region, improve=IMPROVE_SECONDS)

        self._start_job("Improving", search, manuscript)

    def start_word_removal(self, manuscript: Manuscript, word: str) -> None:
        def search(solver: Solver) -> Result:
            return solver.revise(manuscript.draft, ban=[word])

        self._start_job(f"Replacing {word}", search, manuscript)

    def start_design(self, job: JobRequest, settings: EditorSettings) -> None:
        loop = asyncio.get_running_loop()
        theme, phrases = cpfill.parse_theme(job.theme, settings.dialect)
        designs = self.designs = {}

        def add_design(board: Board) -> None:
            manuscript = settings.create_manuscript(board).with_phrases(phrases)
            designs[secrets.token_hex(4)] = manuscript, board.score
            self._on_change(False)

        def search(solver: Solver) -> Result:
            return solver.design(
                theme,
                settings.words,
                size=job.size,
                style=job.style,
                limit=MAX_DESIGNS,
                on_board=lambda board: loop.call_soon_threadsafe(add_design, board),
            )

        self._start_job("Designing", search, None)

    def _start_job(
        self, label: str, search: Callable[[Solver], Result], original: Manuscript | None
    ) -> None:
        """Run `search` in a thread. If `original` is given, the resulting board becomes its
        preview.
        """
        loop = asyncio.get_running_loop()

        def update_progress(progress: Progress) -> None:
            text = f"{label}, {progress.seconds:.0f} s"
            if detail := progress.activity.removeprefix(f"{label.lower()}: "):
                text += f": {detail}"
            if self._solver is solver and text != self.progress:
                self.progress = text
                self._on_change(False)

        async def run_job() -> None:
            board, failure_message = None, "An internal error ended the search."
            try:
                result = await asyncio.to_thread(search, solver)
                board, failure_message = result.board, _describe_failure(result)
            except InputError as error:
                failure_message = format_error(error)
            finally:
                if self._solver is solver:  # the job was not discarded
                    self._finish_job(original, board, failure_message)

        self.discard_job()
        solver = Solver(
            time_limit=JOB_TIMEOUT,
            seed=next(self._seeds),  # a repeated request gives a different fill
            progress=lambda progress: loop.call_soon_threadsafe(update_progress, progress),
        )
        self._solver, self.progress = solver, label
        self._tasks.add(task := loop.create_task(run_job()))
        task.add_done_callback(self._tasks.discard)
        self._on_change(True)

    def _finish_job(
        self, original: Manuscript | None, board: Board | None, failure_message: str
    ) -> None:
        self._solver = self.progress = None
        if not board:
            self._on_message(failure_message)
        elif original and board.cells == original.grid.cells:
            self._on_message("Nothing better was found.")
        elif original:
            self.preview = board
        self._on_change(True)


def _describe_failure(result: Result) -> str:
    reason = f" {format_sentence(result.reason.message)}" if result.reason else ""
    if result.status == Status.IMPOSSIBLE:
        return f"There is no solution.{reason}"
    if result.status == Status.TIMEOUT:
        return f"Search timed out after {JOB_TIMEOUT} s; a solution may exist.{reason}"
    return "Stopped."
