"""A program's test results: the outcome of each case, its points, and its shrunk failures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from cpfill.grading.cases import Case, Mode
from cpfill.grading.judge import FailureKind


class CaseResult(NamedTuple):
    """The outcome of one case. If it has neither passed nor a `kind` of failure, it was skipped."""

    name: str
    category: str
    passed: bool
    kind: FailureKind | None = None
    reason: str = ""
    is_too_slow: bool = False  # skipped after a timeout that a correct program can have


class CaseCounts(NamedTuple):
    """Counts for one category. Cases that neither passed nor failed were skipped."""

    passed: int
    failed: int
    cases: int

    @classmethod
    def from_results(cls, results: Sequence[CaseResult]) -> Self:
        failed_count = sum(result.kind is not None for result in results)
        return cls(sum(result.passed for result in results), failed_count, len(results))


@dataclass(frozen=True)
class Failure:
    """A likely bug and its test case. `case` and `mode` are None if the program did not start."""

    kind: FailureKind
    reasons: tuple[str, ...]  # errors in the output, or the cause of termination
    hints: tuple[str, ...] = ()  # sentences about the probable location of the bug
    case: Case | None = None
    mode: Mode | None = None
    expected: str = ""
    got: bytes = b""
    errors: str = ""  # the tail of the program's standard error
    is_minimal: bool = False  # True if removing any row, column, word or length hides this bug


@dataclass(frozen=True)
class Grade:
    """One program's results. `failures` has one item per likely cause, wrong answers first."""

    program: str
    results: tuple[CaseResult, ...]
    weights: Mapping[str, float]  # the maximum points of each category
    failures: tuple[Failure, ...] = ()
    timings: tuple[float | str, ...] = ()  # seconds per timing case, or the reason for no time

    @property
    def passed(self) -> bool:
        return not self.failures

    @property
    def failure(self) -> Failure | None:
        """The first of `failures`."""
        return next(iter(self.failures), None)

    @property
    def passes(self) -> dict[str, CaseCounts]:
        """The counts of each category that has cases."""
        return {
            category: CaseCounts.from_results(results)
            for category in self.weights
            if (results := [result for result in self.results if result.category == category])
        }

    @property
    def total(self) -> CaseCounts:
        return CaseCounts.from_results(self.results)

    @property
    def points_by_kind(self) -> dict[str, float]:
        """Each category's weight times the fraction of its cases that passed.

        A case for which the program is too slow shows nothing about its correctness, so it counts
        at the pass rate of all other cases.
        """
        slow_counts = Counter(result.category for result in self.results if result.is_too_slow)
        pass_rate = self.total.passed / max(1, len(self.results) - slow_counts.total())
        return {
            category: round(
                self.weights[category]
                * (counts.passed + pass_rate * slow_counts[category])
                / counts.cases,
                4,
            )
            for category, counts in self.passes.items()
        }

    @property
    def points(self) -> float:
        return round(sum(self.points_by_kind.values()), 4)

    @property
    def max_points(self) -> float:
        return round(sum(self.weights[category] for category in self.passes), 4)
