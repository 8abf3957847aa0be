"""Deficit round-robin scheduling of searches whose fastest cannot be predicted.

Searches are interleaved by counted work, never by time, so the seed determines the result.
"""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from cpfill.engines.base import EngineFallbackError, Signal, Step, Work


@dataclass(eq=False)
class ScheduledSearch[T]:
    """A search, and its allocation of work."""

    steps: Iterator[Step[T]]
    share: float = 1  # relative to the other searches; 0 suspends any search but the leader
    credit: float = 0  # the work that it may do now; a negative initial value delays its start


class Scheduler[T]:
    """Interleaves searches so that their work is proportional to their shares.

    The first search is the *leader*. Its work gives credit to the others, which then run in order
    until their credit is spent. A search that raises EngineFallbackError is removed.
    """

    def __init__(self, searches: Iterable[ScheduledSearch[T]]) -> None:
        self.searches = list(searches)
        self.current = self.searches[0]  # the search that ran last

    @property
    def is_leader_current(self) -> bool:
        return self.current is self.searches[0]

    def iter_steps(self) -> Generator[Work | T, None, Any]:
        """Yield the searches' work and results until one ends, and return its return value.

        Work is accounted after it is yielded, so the consumer may first change the shares.
        If every search falls back, the error of the original leader is raised.
        """
        searches, reasons = self.searches, dict.fromkeys(self.searches, "")
        while searches:
            leader, *followers = searches
            search = self.current = next((other for other in followers if other.credit > 0), leader)
            try:
                step = next(search.steps)
            except StopIteration as stop:
                return stop.value
            except EngineFallbackError as error:
                reasons[search] = str(error)  # the exception would keep the search's memory alive
                searches.remove(search)
                continue
            if step is Signal.IDLE:
                search.credit = 0
            elif step is Signal.FINISHING:
                searches[:] = [search]
            else:
                yield step
                if isinstance(step, Work) and search is leader:
                    for follower in followers:
                        follower.credit += step.units * follower.share / leader.share
                elif isinstance(step, Work):
                    search.credit -= step.units
        raise EngineFallbackError(next(iter(reasons.values())))
