"""Simulated annealing of theme arrangements towards a grid that is easy to fill.

A pattern is a slot's cells, some of them open. A grid's difficulty is a sum over its slots of a
term that grows as the number of matching words falls.
"""

from collections.abc import Sequence
from functools import cache
from operator import itemgetter
from random import Random

from cpfill.context import SearchContext
from cpfill.engines.arrange.annealing import anneal_arrangement
from cpfill.engines.arrange.matching import find_arrangement
from cpfill.engines.arrange.template import Arrangement, ArrangementProblem
from cpfill.model.lexicon import get_lexicon
from cpfill.model.model import Model, Solution
from cpfill.puzzle.grid import OPEN
from cpfill.puzzle.letters import expand_rebuses, split_into_cells
from cpfill.puzzle.words import WordList

Pattern = tuple[str, ...]

SLOT_POWER = -0.5  # a term is the number of matching words to this power; tuned on 15x15 grids
NO_MATCH_COST = 4.0  # the term when no word matches
UNPAIRED_COST = 0.02  # per theme word whose partner slot has no theme word
TEMPERATURE = 0.1  # initial, in units of difficulty
ESTIMATE_MOVE_COUNT, MOVE_COUNT = 20, 400  # annealing moves per estimate, and per solution


class DifficultyEstimator:
    """Computes the difficulty terms of patterns from a word list."""

    def __init__(self, words: WordList, min_score: int) -> None:
        self._lexicon, self._min_score = get_lexicon(words), min_score
        self.get_slot_term = cache(self._compute_slot_term)

    def count_matches(self, pattern: Sequence[str]) -> int:
        """Count the words that match `pattern`, with its rebuses or else with them expanded."""
        if words := self._find_matches(pattern):
            return words.bit_count()
        return self._find_matches(split_into_cells(expand_rebuses("".join(pattern)))).bit_count()

    def _find_matches(self, pattern: Sequence[str]) -> int:
        lexicon, words = self._lexicon, self._lexicon.get_table(len(pattern))
        matches = words.select_by_min_score(self._min_score)
        for position, cell in enumerate(pattern):
            if cell != OPEN and matches:
                symbol = lexicon.symbol_by_letter.get(lexicon.encode(cell))
                matches &= 0 if symbol is None else words.index[position][symbol]
        return matches

    def _compute_slot_term(self, pattern: Pattern) -> float:
        match_count = self.count_matches(pattern)
        return match_count**SLOT_POWER if match_count else NO_MATCH_COST


class DifficultyMinimizer:
    """Minimizes the difficulty of one theme Model, which must have an arrangement."""

    def __init__(
        self, model: Model, estimator: DifficultyEstimator, context: SearchContext, seed: int
    ) -> None:
        self._estimator, self._context, self._rng = estimator, context, Random(seed)
        self._template, self._grid = ArrangementProblem(model), model.grid
        self._start = find_arrangement(model, self._template, context) or []
        self._letters = {w: list(map(model.lexicon.decode, w)) for w in model.lexicon.scores}
        self._slot_getters = [itemgetter(*line) for line in self._grid.slots]
        self._incomplete_slots = [
            (index, line)
            for index, line in enumerate(self._grid.slots)
            if not self._grid.is_complete(line)
        ]

    def estimate_difficulty(self) -> float:
        """Return the difficulty after a short annealing run, for comparing templates."""
        return self._compute_difficulty(self._anneal_arrangement(ESTIMATE_MOVE_COUNT))

    def find_solution(self) -> Solution:
        """Return the arrangement of a new annealing run."""
        return self._template.to_solution(self._anneal_arrangement(MOVE_COUNT))

    def _anneal_arrangement(self, move_count: int) -> Arrangement:
        return anneal_arrangement(
            self._template,
            self._start,
            self._compute_difficulty,
            TEMPERATURE,
            move_count,
            self._rng,
            self._context,
        )

    def _get_patterns(self, slots: Arrangement) -> list[Pattern]:
        cells = list(self._grid.cells)
        for slot, spellings in zip(slots, self._template.spellings, strict=True):
            # A move may put a word outside its domain. The annealer then rejects that move.
            letters = self._letters.get(spellings.get(slot, ""), ())
            for cell, letter in zip(self._template.lines[slot], letters, strict=False):
                cells[cell] = letter
        return [get_cells(cells) for get_cells in self._slot_getters]

    def _compute_difficulty(self, slots: Arrangement) -> float:
        patterns, term = self._get_patterns(slots), self._estimator.get_slot_term
        taken = {self._template.lines[slot] for slot in slots}
        terms = [
            term(patterns[index]) for index, line in self._incomplete_slots if line not in taken
        ]
        return sum(terms) + UNPAIRED_COST * self._template.count_unpaired(slots)
