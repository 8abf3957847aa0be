"""Deadline, cancellation and progress reporting for long-running searches."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from threading import Event
from typing import NamedTuple, cast

from cpfill.errors import OutOfTime, check_seconds
from cpfill.puzzle.board import Board
from cpfill.puzzle.result import Stats, format_gap

REPORT_INTERVAL = 0.1  # minimum seconds between progress callbacks


class Progress(NamedTuple):
    """A progress report from a running call."""

    seconds: float
    activity: str  # a few words, such as "looking for the reason"
    found: int  # boards known to exist so far: a lower bound on the count
    board: Board | None  # while improving, the best so far
    fraction_done: float | None = None  # of a count or a proof, from 0 to 1: an estimate
    seconds_left: float | None = None  # an estimate


class SearchContext:
    """The deadline, cancellation flag, progress and statistics of one search.

    A search calls `check_deadline` several times a second, and updates `solution_count` and
    `activity`. Native code must return between checks, so that Ctrl-C arrives as KeyboardInterrupt.
    """

    def __init__(
        self,
        seconds: float | None = None,
        cancelled: Event | None = None,
        report: Callable[[Progress], object] | None = None,
    ) -> None:
        if seconds is not None:
            check_seconds("time_limit", seconds)
        self.deadline = math.inf if seconds is None else seconds  # a value of `elapsed`
        self.cancelled = cancelled or Event()
        self.solution_count, self.activity = 0, ""
        self.board: Board | None = None
        self.score_bound = math.inf  # while improving a fill: no fill has a higher mean score
        # the engines' variables, clauses, conflicts and nodes
        self.counters: Counter[str] = Counter()
        self.phases: dict[str, float] = {}  # seconds by phase name
        self._fraction_done: float | None = None
        self._first_fraction = 0.0, 0.0  # (elapsed, fraction) of the first report
        self._in_phase = False
        self._report, self._next_report = report, 0.0
        self._started = time.monotonic()
        self._paused_after: float | None = None

    @property
    def elapsed(self) -> float:
        """The running time in seconds, excluding pauses."""
        paused_after = self._paused_after
        return time.monotonic() - self._started if paused_after is None else paused_after

    @property
    def remaining(self) -> float:
        return max(0.0, self.deadline - self.elapsed)

    def check_deadline(self) -> None:
        """Report progress, and raise OutOfTime if the search is cancelled or past its deadline."""
        elapsed = self.elapsed
        if self._report and elapsed >= self._next_report:
            self._next_report = elapsed + REPORT_INTERVAL
            self._report(
                Progress(
                    elapsed,
                    self.activity,
                    self.solution_count,
                    self.board,
                    self._fraction_done,
                    self._estimate_seconds_left(),
                )
            )
        if self.cancelled.is_set():
            raise OutOfTime("search was cancelled")
        if elapsed >= self.deadline:
            raise OutOfTime(f"search timed out after {elapsed:.1f} s")

    def report_best(self, board: Board) -> None:
        """Show `board` in the progress as the best so far, with its score if that is bounded."""
        self.board = board
        if self.score_bound < math.inf and board.score is not None:
            self.activity = f"improving: {format_gap(board.score, self.score_bound)}"
        else:
            self.activity = f"improving: {board.crossings} crossings"

    def tighten_bound(self, bound: float) -> None:
        """Lower `score_bound` to `bound`, unless it is lower already."""
        self.score_bound = min(self.score_bound, bound)
        if self.board:
            self.report_best(self.board)

    def report_fraction(self, fraction: float | None) -> None:
        """Set the estimated `fraction` of a count or proof that is done. None withdraws it."""
        if self._fraction_done is None and fraction is not None:
            self._first_fraction = self.elapsed, fraction
        self._fraction_done = fraction

    def _estimate_seconds_left(self) -> float | None:
        """Extrapolate the rate since the first reported fraction, which excludes the set-up."""
        fraction, (start, first_fraction) = self._fraction_done, self._first_fraction
        if fraction is None or fraction <= first_fraction:
            return None
        return (self.elapsed - start) * max(0, 1 - fraction) / (fraction - first_fraction)

    def get_stats(self) -> Stats:
        """Return the statistics. Time outside every named phase is attributed to "search"."""
        seconds = self.elapsed
        phases = self.phases | {"search": max(0.0, seconds - sum(self.phases.values()))}
        rounded = {name: round(duration, 4) for name, duration in phases.items()}
        return cast(Stats, {"seconds": round(seconds, 4), "phases": rounded, **self.counters})

    def pause(self) -> None:
        self._paused_after = self.elapsed

    def resume(self) -> None:
        self._started = time.monotonic() - self.elapsed
        self._paused_after = None

    def iter_with_pauses[T](self, items: Iterable[T]) -> Iterator[T]:
        """Yield `items`, with the timer paused while the consumer runs."""

        def iter_items() -> Iterator[T]:
            self.resume()
            for item in items:
                self.pause()
                yield item
                self.resume()

        self.pause()
        return iter_items()

    @contextmanager
    def time_phase(self, name: str) -> Iterator[None]:
        """Attribute the block's time to phase `name`, unless it is nested in another phase."""
        if self._in_phase:
            yield
            return
        started, self._in_phase = self.elapsed, True
        try:
            yield
        finally:
            self._in_phase = False
            self.phases[name] = self.phases.get(name, 0) + self.elapsed - started

    @contextmanager
    def suppress_stop(self) -> Iterator[None]:
        """Let a stop end the block quietly, for work whose best result so far is kept.

        A KeyboardInterrupt cancels this context, so that the steps after the block stop too.
        """
        try:
            yield
        except OutOfTime:
            pass
        except KeyboardInterrupt:
            self.cancelled = Event()  # the Solver shares the old one with its later calls
            self.cancelled.set()

    @contextmanager
    def limit_time(self, seconds: float) -> Iterator[None]:
        """Limit the deadline to `seconds` from now, for the duration of the block."""
        deadline = self.deadline
        self.deadline = min(deadline, self.elapsed + seconds)
        try:
            yield
        finally:
            self.deadline = deadline

    def limit_time_by_default(self, seconds: float) -> AbstractContextManager[None]:
        """Limit the block to `seconds` if there is no deadline."""
        return self.limit_time(seconds if self.deadline == math.inf else math.inf)
