"""Beam search that adds words to a layout, favouring crossings, long words and compactness."""

from collections.abc import Callable, Iterator
from heapq import nlargest
from operator import itemgetter
from random import Random
from typing import NamedTuple

from cpfill.context import SearchContext
from cpfill.engines.weave.geometry import DIRECTIONS, find_max_overlap, find_overlapping_starts
from cpfill.engines.weave.layout import Layout
from cpfill.model.bitsets import list_members

# A move's score is a reward per crossing and per letter, minus one per cell that it obstructs (its
# own and their neighbours), plus noise. A letter's reward about offsets the cells that it
# obstructs.
CROSSING_REWARD, LETTER_REWARD, NOISE = 5, 2, 3
FIRST_WORD_NOISE = 20  # the edge obstructs fewer cells, but a first word there may be uncrossable
MOVES_PER_CANDIDATE = 4  # more would fill the beam with near duplicates of one candidate
MAX_WORDS_SCORED = 24  # per candidate, longest first
MAX_POSITIONS_SCORED = 12  # per word and direction, sampled at random


class LayoutCandidate(NamedTuple):
    """A partial layout and its unplaced words."""

    layout: Layout
    unplaced: tuple[str, ...]  # longest first
    score: float = 0

    @property
    def is_complete(self) -> bool:
        return not self.unplaced and not self.layout.violation_count


ScoredMove = tuple[float, int, int, int]  # score, word index, direction, start cell


def run_beam_search(
    initial: LayoutCandidate,
    beam_width: int,
    rng: Random,
    context: SearchContext,
    on_candidate: Callable[[LayoutCandidate], None] | None,
) -> LayoutCandidate:
    """Extend `initial` until no more words can be added, and return the best candidate.

    `on_candidate` receives the best candidate after each added word.
    """
    beam = [initial]
    while beam[0].unplaced:
        moves = {}
        for candidate in beam:
            context.check_deadline()
            layout, words, _ = candidate
            for score, word_index, direction, start in nlargest(
                MOVES_PER_CANDIDATE, _iter_moves(candidate, rng)
            ):
                remaining = words[:word_index] + words[word_index + 1 :]
                entry = layout.geometry.place_word(words[word_index], direction, start)
                moves[layout.filled | entry.cells, remaining] = score, layout, entry, remaining
        if not moves:
            break
        best = nlargest(beam_width, moves.values(), key=itemgetter(0))
        beam = [
            LayoutCandidate(layout.with_entry(entry), remaining, score)
            for score, layout, entry, remaining in best
        ]
        if on_candidate:
            on_candidate(beam[0])
    return beam[0]


def _iter_moves(candidate: LayoutCandidate, rng: Random) -> Iterator[ScoredMove]:
    """Yield the moves of the longest placeable words, with noisy scores."""
    layout, words, score = candidate
    get_footprint, used, scored_count = (
        layout.geometry.get_footprint,
        layout.geometry.dilate_cells(layout.filled),
        0,
    )
    score += used.bit_count()
    noise = NOISE if layout.placed else FIRST_WORD_NOISE
    start_finders = [layout.create_start_finder(direction) for direction in DIRECTIONS]
    for word_index, word in enumerate(words):
        is_placeable = False
        for direction in DIRECTIONS:
            if not (starts := start_finders[direction](word)):
                continue
            offsets = layout.geometry.get_offsets(len(word), direction)
            if layout.placed:
                starts &= find_overlapping_starts(layout.covered[1 - direction], offsets)
                if not starts:
                    continue
            crossing_count, starts = find_max_overlap(layout.filled, offsets, starts)
            is_placeable, positions = True, list_members(starts)
            gain = score + CROSSING_REWARD * crossing_count + LETTER_REWARD * len(word)
            if len(positions) > MAX_POSITIONS_SCORED:
                positions = rng.sample(positions, MAX_POSITIONS_SCORED)
            for start in positions:
                used_count = (used | get_footprint(len(word), direction, start)[1]).bit_count()
                yield gain - used_count + noise * rng.random(), word_index, direction, start
        scored_count += is_placeable
        if scored_count == (MAX_WORDS_SCORED if layout.placed else 1):
            return
