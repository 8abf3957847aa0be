"""Domain reduction by belief propagation: keep only the most probable words of each slot.

Most words of a large list fit their crossings poorly. A few hundred good ones per slot (a
shortlist) give a formula a tenth of the size, which usually still has a solution and is easier to
solve. Beliefs are estimates, so an infeasible shortlist does not prove the model infeasible.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpfill.context import SearchContext
from cpfill.engines.beliefs import BeliefPropagation, FloatArray, Sampling, WeightedSlot
from cpfill.model.model import Model
from cpfill.model.rules import Pangram, Required

SAMPLING = Sampling(round_count=16, sample_size=3000)
NOISE = 0.5  # range of the random term in a log weight, so that seeds and attempts differ
PANGRAM_OCCURRENCES = 1.5  # a pangram letter's prior rises until it has this expected count


class Shortlist(NamedTuple):
    model: Model
    letter_probabilities: dict[int, list[float]]  # by cell and symbol


def build_shortlist(
    model: Model, context: SearchContext, width: int, score_weight: float, seed: int
) -> Shortlist:
    """Restrict each slot to at most `width` words. Every slot's domain must be non-empty.

    A word that outscores a fraction p of the words of its length has a weight proportional to
    exp(`score_weight` * p).
    """
    with context.time_phase("shortlist"):
        rng = np.random.default_rng([abs(seed), width])
        return _ShortlistBuilder(model, context, rng, score_weight).select_words(width)


class _ShortlistBuilder:
    def __init__(
        self, model: Model, context: SearchContext, rng: np.random.Generator, score_weight: float
    ) -> None:
        self._model, self._context, self._rng = model, context, rng
        tables = list(map(model.get_table, model.slots))
        weights = {
            table: np.exp(-score_weight * table.first_rank_of_score / len(table.words))
            for table in dict.fromkeys(tables)
        }
        slots = [
            WeightedSlot(
                table,
                table.list_ranks(model.get_domain(slot)),
                weights[table],
                dict(enumerate(slot.cells)),
            )
            for table, slot in zip(tables, model.slots, strict=True)
        ]
        self._prior = np.ones(len(model.lexicon.alphabet))
        prior = self._prior if model.get_rules(Pangram) else None
        self._beliefs = BeliefPropagation(slots, len(self._prior), prior)

    def select_words(self, width: int) -> Shortlist:
        for rule in self._model.get_rules(Required):
            self._pass_messages(round_count=1)
            self._assign_required_word(rule)
        self._pass_messages(SAMPLING.round_count)
        slots = []
        for index, slot in enumerate(self._model.slots):
            self._context.check_deadline()
            ranks = self._beliefs.slots[index].ranks
            if len(ranks) > width:
                beliefs = self._add_noise(self._beliefs.compute_beliefs(index))
                ranks = ranks[np.argpartition(-beliefs, width)[:width]]
            bitset = np.packbits(np.bincount(ranks) > 0, bitorder="little").tobytes()
            slots.append(slot._replace(words=int.from_bytes(bitset, "little")))
        probabilities = {
            cell: self._add_noise(marginal).tolist()
            for cell, marginal in self._beliefs.compute_marginals().items()
        }
        return Shortlist(replace(self._model, slots=tuple(slots)), probabilities)

    def _pass_messages(self, round_count: int) -> None:
        beliefs = self._beliefs
        samples = [beliefs.sample_words(slot, SAMPLING) for slot in range(len(beliefs.slots))]
        for _ in range(round_count):
            self._context.check_deadline()
            for slot, sample in enumerate(samples):
                beliefs.send_messages(slot, sample)
            for rule in self._model.get_rules(Pangram):
                self._boost_rare_letters(rule)

    def _add_noise(self, weights: FloatArray) -> FloatArray:
        return weights * np.exp(NOISE * self._rng.random(len(weights)))

    def _boost_rare_letters(self, rule: Pangram) -> None:
        expected_counts = np.sum(list(self._beliefs.compute_marginals().values()), axis=0)
        for symbol in filter(None, map(self._model.lexicon.symbol_by_letter.get, rule.letters)):
            factor = np.clip(PANGRAM_OCCURRENCES / expected_counts[symbol], 0.5, 2)
            self._prior[symbol] = max(1, self._prior[symbol] * factor)

    def _assign_required_word(self, rule: Required) -> None:
        """Restrict one slot to the word of `rule`, sampled by how well the word fits there."""
        slots, candidates = self._beliefs.slots, []
        for slot, (table, ranks, _, _) in enumerate(slots):
            spellings = [
                table.rank_by_word[word] for word in rule.spellings if len(word) == table.length
            ]
            if len(available := np.intersect1d(ranks, spellings).astype(np.intp)):
                best_fit = self._compute_fit(slot, available).max()
                mean_fit = self._compute_fit(slot, ranks).mean()
                candidates.append((best_fit / mean_fit / self._rng.exponential(), slot, available))
        if candidates:
            _, slot, available = max(candidates, key=lambda candidate: candidate[0])
            slots[slot] = slots[slot]._replace(ranks=available)

    def _compute_fit(self, slot: int, ranks: NDArray[np.intp]) -> FloatArray:
        """Return the beliefs of the words `ranks` in `slot`, ignoring their scores."""
        symbols = self._beliefs.slots[slot].table.matrix.take(ranks, 1)
        return self._beliefs.apply_messages(slot, symbols, np.ones(len(ranks)))
