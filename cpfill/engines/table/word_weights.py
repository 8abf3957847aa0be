"""Word weights for beam search: exponential in the score or its utility, with random noise."""

import random

import numpy as np

from cpfill.engines.beliefs import FloatArray
from cpfill.engines.table.network import ConstraintNetwork
from cpfill.engines.table.score_utility import ScoreUtility
from cpfill.model.lexicon import LexiconTable

MAX_Z_SCORE = 4.0  # standardized scores are clipped to this magnitude
MIN_UTILITY = -10.0  # utilities are clipped to this, so that products of weights do not underflow
NOISE = 0.7  # range of the random term in a log weight, so that seeds and attempts differ


class WordWeights:
    def __init__(
        self,
        network: ConstraintNetwork,
        rng: random.Random,
        noise: float = NOISE,
        *,
        is_concave: bool,
    ) -> None:
        self._rng, self._noise, self._is_concave = rng, noise, is_concave
        self.utility = ScoreUtility(table for table, _ in network.constraints)
        self._values: dict[LexiconTable, FloatArray] = {}
        self._cache: dict[tuple[LexiconTable, float], FloatArray] = {}

    def get_weights(self, table: LexiconTable, score_weight: float) -> FloatArray:
        """Return exp(`score_weight` * value + noise) for each word of `table`.

        The value is the score's utility if `is_concave`, and otherwise the standardized score.
        """
        if table not in self._values:
            scores, deviation = table.score_array, self.utility.deviation
            self._values[table] = (
                self.utility.evaluate(scores).clip(MIN_UTILITY)
                if self._is_concave
                # Centred by length, so that clipping does not flatten a length with high scores.
                else ((scores - scores.mean()) / deviation).clip(-MAX_Z_SCORE, MAX_Z_SCORE)
            )
        if (table, score_weight) not in self._cache:
            log_weights = score_weight * self._values[table]
            noise = np.frombuffer(self._rng.randbytes(len(log_weights)), np.uint8)
            self._cache[table, score_weight] = np.exp(log_weights + self._noise / 256 * noise)
        return self._cache[table, score_weight]

    def resample_noise(self) -> None:
        self._cache.clear()
