"""The scheduler divides work by shares, and handles each type of step."""

from collections import Counter
from itertools import islice, repeat

import pytest

from cpfill.engines.base import EngineFallbackError, Signal, Work, filter_solutions
from cpfill.engines.scheduler import ScheduledSearch, Scheduler


def iter_labelled_steps(label, units):
    while True:
        yield label
        yield Work(units)


def iter_failing_steps(reason, step_count):
    yield from repeat(Work(1), step_count)
    raise EngineFallbackError(reason)


def take_labels(count, *searches):
    return "".join(islice(filter_solutions(Scheduler(searches).iter_steps()), count))


def test_work_is_proportional_to_shares():
    labels = take_labels(
        600,
        ScheduledSearch(iter_labelled_steps("a", 10), share=2),
        ScheduledSearch(iter_labelled_steps("b", 5), share=4),
        ScheduledSearch(iter_labelled_steps("c", 5), share=1),
        ScheduledSearch(iter_labelled_steps("d", 5), share=0),
    )
    assert Counter(labels) == {"a": 100, "b": 400, "c": 100}


def test_negative_credit_delays_a_search():
    delayed = ScheduledSearch(iter_labelled_steps("b", 1), credit=-3)
    assert take_labels(8, ScheduledSearch(iter_labelled_steps("a", 1)), delayed) == "aaaababa"


def test_idle_search_forfeits_its_credit():
    idle = ScheduledSearch(iter(["b", Signal.IDLE, "b", Work(1), "b", Signal.IDLE, "b"]))
    assert take_labels(7, ScheduledSearch(iter_labelled_steps("a", 9)), idle) == "ababbab"


def test_finishing_search_runs_alone_to_its_end():
    finishing = ScheduledSearch(iter([Signal.FINISHING, "b", Work(99), "b"]))
    assert take_labels(9, ScheduledSearch(iter_labelled_steps("a", 1)), finishing) == "abb"


def test_next_search_leads_after_a_fallback():
    failing = ScheduledSearch(iter_failing_steps("no memory", 0))
    assert take_labels(3, failing, ScheduledSearch(iter_labelled_steps("b", 1))) == "bbb"


def test_first_search_gives_the_reason_if_all_fall_back():
    searches = map(ScheduledSearch, [iter_failing_steps("one", 1), iter_failing_steps("two", 5)])
    with pytest.raises(EngineFallbackError, match="one"):
        take_labels(1, *searches)
