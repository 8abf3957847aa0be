"""Search results: status, boards, failure reason and statistics."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import TypedDict
lazy from decimal import Decimal

from cpfill.puzzle.board import Board
lazy from cpfill.formats.json_output import format_json_document


class Status(StrEnum):
    SOLVED = "solved"
    IMPOSSIBLE = "impossible"
    TIMEOUT = "timeout"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class Reason:
    """Why there is no solution, or where a search was failing when it timed out."""

    message: str
    conflict: tuple[str, ...] = ()  # a conflicting subset of the user's inputs
    cells: tuple[tuple[int, int], ...] = ()  # (row, column) from 0, to mark on the grid


@dataclass(frozen=True)
class Estimate:
    """An estimated number of boards. `low` to `high` is its interval at level `confidence`."""

    value: int
    low: int
    high: int
    confidence: float = 0.95

    def __str__(self) -> str:
        value, low, high = (
            f"{Decimal(number):.3e}" if number >= 10**6 else number
            for number in (self.value, self.low, self.high)
        )
        return f"about {value} ({self.confidence:.0%} interval: {low} to {high})"


class InfeasibleError(Exception):
    """A workflow has proved that its request has no solution."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


class Stats(TypedDict, total=False):
    """Timings of a call, and those of the four counters that its engine maintains."""

    seconds: float
    phases: dict[str, float]  # which add up to `seconds`
    variables: int
    clauses: int
    conflicts: int
    nodes: int


@dataclass(frozen=True)
class Result:
    """The result of a search. `boards` is empty after a count or a listing."""

    status: Status
    boards: tuple[Board, ...] = ()
    count: int = 0
    complete: bool = False  # whether `count` is the number of all solutions
    engine: str = ""
    reason: Reason | None = None
    proved_best: bool = False  # whether `board` is proved optimal for the job's objective
    # Whether the search gave up early because it is intractable. `reason` gives the cause.
    out_of_reach: bool = field(default=False, kw_only=True)
    # After improving a fill: no fill of the same puzzle has a higher mean score.
    bound: float | None = field(default=None, kw_only=True)
    # Set by `Solver.estimate`, and by a count that is out of reach. It is never the `count`.
    estimate: Estimate | None = field(default=None, kw_only=True)
    stats: Stats = field(default_factory=Stats, compare=False, repr=False, kw_only=True)

    @property
    def board(self) -> Board | None:
        return self.boards[0] if self.boards else None

    @property
    def stopped(self) -> bool:
        """Whether a timeout, Ctrl-C or `cancel` ended the search, making `count` a lower bound."""
        return self.status in (Status.TIMEOUT, Status.INTERRUPTED)

    def to_json(self) -> str:
        """Return the result and its boards as a JSON document, ending in a newline."""
        boards = (board.to_json() for board in self.boards)
        return format_json_document(self.get_json_fields(), boards)

    def get_json_fields(self, **extra_fields: object) -> dict[str, object]:
        """Return the members of the JSON document except "solutions", including `extra_fields`."""
        return {
            "status": self.status,
            "count": self.count,
            "complete": self.complete,
            "engine": self.engine,
            "proved_best": self.proved_best,
            "bound": self.bound,
            **({"estimate": asdict(self.estimate)} if self.estimate else {}),
            **extra_fields,
            "reason": self.reason and asdict(self.reason),
            "stats": self.stats,
        }


def format_gap(score: float, bound: float) -> str:
    """Format a mean `score`, its upper `bound`, and their difference relative to the larger."""
    gap = (bound - score) / (max(abs(bound), abs(score)) or 1)
    return f"mean score {score:.2f}, upper bound {bound:.2f}, gap {gap:.1%}"
