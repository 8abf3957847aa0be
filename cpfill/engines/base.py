"""The engine interface. Every engine guarantees the following.

- It accepts a Model only if it enforces every rule in it (`get_unsupported_reason`).
- It yields each board once, and all engines yield the same set of boards.
- It terminates in one of three ways. An exhausted iterator proves that there are no more
  solutions. `OutOfTime` or `KeyboardInterrupt` proves nothing. `EngineFallbackError` means that
  this engine cannot finish but another may.
- It calls `context.check_deadline()` several times a second, also during setup, and leaves no
  thread running once its iterator is closed.
- The same Model and seed give the same solutions in the same order. Scheduling therefore uses
  `Work`, which is counted and never timed.
"""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import ClassVar, NamedTuple

lazy import numpy as np
lazy from numpy.typing import NDArray

from cpfill.context import SearchContext
from cpfill.model.model import Model, Solution
from cpfill.puzzle.board import Board

type Batch = NDArray[np.uint8]  # shape (boards, cells) of a blackout: 1 for a letter, 0 for a block


class Work(NamedTuple):
    """The work that a search has done since its previous report."""

    units: int  # of about 0.25 microseconds


class Signal(Enum):
    """A search's request to the `Scheduler`."""

    IDLE = auto()  # it has nothing to do now, and forfeits its credit
    FINISHING = auto()  # its remaining results need no search, so the other searches may stop


type Step[T] = Work | Signal | T  # an item of an interruptible search with results of type T


class EngineFallbackError(Exception):
    """The engine cannot finish; the message is the reason.

    `Engine.iter_solutions` raises it only before its first solution.
    """


class BestSolution(NamedTuple):
    """The best solution found, or None if there is none."""

    solution: Solution | None
    bound: tuple[int, ...] | None = None  # a lower bound on the goal values, unless proved optimal


class Engine(ABC):
    """A solver for one Model. Subclasses must implement `iter_solutions`; the rest has defaults."""

    name: str
    rules: ClassVar[frozenset[type]]  # the rule types that the engine enforces

    def __init__(self, model: Model, context: SearchContext, seed: int = 0) -> None:
        self.model, self.context, self.seed = model, context, seed

    @classmethod
    def get_unsupported_reason(cls, model: Model) -> str | None:
        """Return the reason why the engine does not support `model`, or None if it does."""
        unsupported = [type(rule).__name__ for rule in model.rules if type(rule) not in cls.rules]
        return f"it does not support the rule {unsupported[0]}" if unsupported else None

    @abstractmethod
    def iter_solutions(self) -> Iterator[Solution]:
        """Yield one solution per board, lazily."""

    def iter_steps(self) -> Iterator[Step[Solution]]:
        """Yield the same solutions, with work reports at which another engine may be scheduled.

        Unlike `iter_solutions`, it may raise EngineFallbackError after some solutions.
        """
        return self.iter_solutions()

    def find_first(self) -> Solution | None:
        """Return a solution, or None if there is none."""
        return next(filter_solutions(self.iter_steps()), None)

    def count_solutions(self) -> int:
        """Return the number of boards, keeping a lower bound in `context.solution_count`."""
        self.context.solution_count = 0
        for _ in self.iter_solutions():
            self.context.solution_count += 1
        return self.context.solution_count

    def iter_count_steps(self) -> Iterator[Work]:
        """Do the work of `count_solutions` in steps, after which that method returns at once."""
        raise EngineFallbackError("it does not count in steps")

    def sample_solutions(self, size: int) -> list[Solution]:
        """Return a uniform sample of `size` distinct boards, or all boards if there are fewer."""
        rng = random.Random(self.seed)
        reservoir: list[Solution] = []
        for index, solution in enumerate(self.iter_solutions()):  # reservoir sampling
            self.context.solution_count = index + 1
            if index < size:
                reservoir.append(solution)
            elif (replaced_index := rng.randrange(index + 1)) < size:
                reservoir[replaced_index] = solution
        rng.shuffle(reservoir)
        return reservoir

    def get_batches(self, more_than: int = 0) -> Iterator[Batch] | None:
        """Return an iterator over all blackout boards, thousands per array.

        Return None if the engine has no bulk enumeration, or if the board count is <= `more_than`.
        EngineFallbackError is raised only by this call, never during iteration.
        """
        return None

    def render_in_workers(
        self, render: Callable[[Board], str]
    ) -> Iterator[tuple[list[str], list[Solution]]] | None:
        """Return chunks of boards rendered by workers, each with a few solutions to verify.

        Return None if the engine has no workers. `render` must be picklable.
        """
        return None

    def prepare_for_reuse(self) -> None:
        """Hint that this process will solve many similar Models, which amortizes a slow setup."""
        return

    def is_count_decomposed(self) -> bool:
        """Return whether counting combines independent components, which workers would repeat."""
        return False

    def get_conflict_weights(self) -> list[float]:
        """Return each cell's share of the failures so far, or [] if the engine records none."""
        return []

    def iter_improving_solutions(self) -> Iterator[Solution]:
        """Yield solutions with non-worsening goal values. Exhaustion proves the last optimal."""
        raise EngineFallbackError("it does not support improving a board")

    def find_best(self, work_limit: int) -> BestSolution:
        """Return the top-ranked solution, or the best within `work_limit` if work is counted."""
        return BestSolution(next(self.iter_ranked_solutions(), None))

    def iter_ranked_solutions(self) -> Iterator[Solution]:
        """Yield every set of placements, best first by the Model's goals.

        It may raise EngineFallbackError midway, so the caller must skip the next engine's
        duplicates.
        """
        raise EngineFallbackError("it does not support ranking")


def filter_solutions[T](steps: Iterator[Step[T]]) -> Iterator[T]:
    return (step for step in steps if not isinstance(step, (Work, Signal)))
