"""A concave utility of word scores, so that a fill's worst entries count most.

Maximizing the mean score buys a few high scores with several poor ones. The utility is strictly
increasing, so it keeps the order of the list's scores. It is a function of the standardized score,
so it does not depend on their scale.
"""

import math
from collections.abc import Iterable

from cpfill.model.lexicon import LexiconTable
lazy from cpfill.engines.beliefs import FloatArray

SAMPLE_SIZE = 500  # scores from which the mean and the standard deviation are estimated
GOOD_Z_SCORE = 1.0  # the utility is quadratic below this standardized score, and bounded above it
CURVATURE = 2.0  # a higher value weighs the worst entries more, and makes more beams fail


class ScoreUtility:
    def __init__(self, tables: Iterable[LexiconTable]) -> None:
        score_lists = [table.scores for table in dict.fromkeys(tables)]
        step = sum(map(len, score_lists)) // SAMPLE_SIZE + 1
        sample = [score for scores in score_lists for score in scores[::step]] or [0]
        self._mean = sum(sample) / len(sample)
        spread = math.hypot(*(score - self._mean for score in sample))
        self.deviation = spread / math.sqrt(len(sample)) or 1.0

    def evaluate[T: (float, FloatArray)](self, score: T) -> T:
        """Return the utility of a score, or of each score of an array."""
        excess = (score - self._mean) / self.deviation - GOOD_Z_SCORE
        gain, loss = (abs(excess) + excess) / 2, (abs(excess) - excess) / 2
        return gain / (1 + CURVATURE * gain) - loss * (1 + CURVATURE * loss / 2)
