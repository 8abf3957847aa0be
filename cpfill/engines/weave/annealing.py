"""Large neighbourhood search for a crisscross, with simulated annealing as the acceptance rule.

Beam search builds the initial candidate. Each *step* keeps a connected subset of its words,
reinserts the others, and accepts the result by the Metropolis criterion.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from random import Random

from cpfill.context import SearchContext
from cpfill.engines.weave.beam import LayoutCandidate, run_beam_search
from cpfill.engines.weave.layout import Layout

INITIAL_BEAM_SIZE = 600  # the initial beam width times the word count
# The minimum and maximum number of words to remove, and the beam width for reinserting them. Small
# neighbourhoods add crossings fastest, but only large ones make space for an unplaced word.
SMALL_NEIGHBOURHOOD, LARGE_NEIGHBOURHOOD = (2, 12, 3), (5, 14, 8)
# Costs, in crossings, of an unplaced letter, a violation, and a row or column of the bounding box.
UNPLACED_LETTER_COST, VIOLATION_COST, EXTENT_COST = 0.35, 2.0, 0.2
TEMPERATURE = 0.6  # constant, in crossings


def iter_annealing_steps(
    start: Layout,
    words: Counter[str],
    rng: Random,
    context: SearchContext,
    on_candidate: Callable[[LayoutCandidate], None] | None = None,
) -> Iterator[LayoutCandidate]:
    """Yield the current candidate after each step, indefinitely.

    `start` contains any subset of `words`. `on_candidate` also receives each step's intermediate
    candidates.
    """

    def complete_layout(layout: Layout, beam_width: int) -> LayoutCandidate:
        context.check_deadline()
        remaining = words - Counter(entry.word for entry in layout.placed)
        longest_first = sorted(remaining.elements(), key=lambda word: -len(word) - rng.random())
        return run_beam_search(
            LayoutCandidate(layout, tuple(longest_first)), beam_width, rng, context, on_candidate
        )

    candidate = complete_layout(start, min(30, max(1, INITIAL_BEAM_SIZE // words.total())))
    while True:
        yield candidate
        min_removed, max_removed, beam_width = (
            LARGE_NEIGHBOURHOOD if candidate.unplaced else SMALL_NEIGHBOURHOOD
        )
        kept_count = len(candidate.layout.placed) - rng.randint(min_removed, max_removed)
        trial = complete_layout(
            candidate.layout.sample_connected_subset(kept_count, rng), beam_width
        )
        if _compute_objective(trial) >= _compute_objective(candidate) + TEMPERATURE * math.log(
            1 - rng.random()
        ):
            candidate = trial


def compute_quality(layout: Layout) -> tuple[int, int]:
    """Return the sort key of a complete layout: more crossings, then a smaller bounding box."""
    box = layout.geometry.get_bounding_box(layout.filled)
    return layout.crossing_count, -box.height * box.width


def _compute_objective(candidate: LayoutCandidate) -> float:
    """Return the value to maximize: crossings, minus penalties for incompleteness and extent."""
    layout, box = (
        candidate.layout,
        candidate.layout.geometry.get_bounding_box(candidate.layout.filled),
    )
    cost = (
        UNPLACED_LETTER_COST * sum(map(len, candidate.unplaced))
        + VIOLATION_COST * layout.violation_count
    )
    return layout.crossing_count - cost - EXTENT_COST * (box.height + box.width)
