"""Exhaustive search: a compiled depth-first enumeration over batches of partial fills.

Its cost is the number of partial fills. The cell order can change that a hundredfold, depending on
the grid and the language. A sample of rows predicts the cost in about a millisecond, so the search
first compares some standard orders, and then improves the best one by hill climbing for a
small fraction of the predicted cost.
"""

import math
import random
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from cpfill.engines.table.kernels import MASK_BITS
from cpfill.engines.table.ordering import iter_standard_orders, perturb_order
from cpfill.engines.table.propagation import Domains
from cpfill.engines.table.tries import NodeArray, TrieCache, TrieSweep

MIN_SAMPLE_SIZE, MAX_SAMPLE_SIZE = 500, 5000  # rows; a longer search justifies a larger sample
TUNING_WORK_PER_ROW = 400  # allowed tuning work divided by this gives the sample size
MIN_COSTLY_SHARE = 0.01  # of the work before it, for a step to be worth reordering
MAX_STALLED_TRIALS = 300  # tuning ends after this many perturbations without a gain
MIN_GAIN = 0.03  # fraction of the predicted work that a trial must save to count as a gain
MAX_REPORTED_FRACTION = 0.99  # the search may outlast its predicted work


class SearchEstimate(NamedTuple):
    work: float
    fill_count: float
    last_costly_step: int


class ExhaustiveSearch:
    """Enumerates the fills of the open cells of `domains`, which must have at least one."""

    def __init__(
        self,
        domains: Domains,
        rng: random.Random,
        create_sweep: Callable[[TrieCache, list[int]], TrieSweep] = TrieSweep,
    ) -> None:
        self._network, self._rng, self._tries = domains.network, rng, TrieCache(domains)
        self._domains = domains
        self._orders = iter_standard_orders(domains, rng)
        self._create_sweep, self._sample_size = partial(create_sweep, self._tries), MIN_SAMPLE_SIZE
        self._sweep = self._create_sweep(next(self._orders))
        self.estimate = self._estimate_cost(self._sweep)

    def tune_order(
        self, target_count: float = math.inf, max_work: float = math.inf
    ) -> Iterator[None]:
        """Search for a cheaper cell order to find `target_count` fills. Yield after each trial."""
        settings, initial_work = self._network.settings, self._network.work
        stalled_count = 0
        while stalled_count < MAX_STALLED_TRIALS:
            allowed_work = min(
                max_work,
                settings.max_tuning_work,
                settings.tuning_share * self._predict_work(target_count),
            )
            if self._network.work - initial_work >= allowed_work:
                return
            sample_size = int(min(MAX_SAMPLE_SIZE, allowed_work / TUNING_WORK_PER_ROW))
            if not sample_size / 2 <= self._sample_size <= max(MIN_SAMPLE_SIZE, 2 * sample_size):
                self._sample_size = max(MIN_SAMPLE_SIZE, sample_size)
                self.estimate = self._estimate_cost(self._sweep)
            standard_order = next(self._orders, None)
            target_work = (1 - MIN_GAIN) * self.estimate.work
            self._try_order(standard_order or self._perturb_order())
            is_stalled = not standard_order and self.estimate.work > target_work
            stalled_count = stalled_count + 1 if is_stalled else 0
            yield

    def iter_batches(self, slots: list[int]) -> Iterator[NodeArray]:
        """Yield batches with one row of the word ranks in `slots` per fill. Some are empty.

        Each step has a queue of rows, which is extended when it is half full. A periodic flush also
        pushes the few rows of the late steps through to the end.
        """
        sweep, network, width = self._sweep, self._network, self._sweep.width
        capacity = max(2 * MASK_BITS, network.settings.batch_size // width)
        last_step = len(sweep.steps) - 1
        rows = [
            sweep.create_root_row(),
            *(np.empty(capacity * width, np.uint32) for _ in sweep.steps),
        ]
        starts, stops = [0] * len(rows), [1] + [0] * len(sweep.steps)
        step = deepest_step = call_count = 0
        flushing, total_work = False, 0.0
        while True:
            if starts[step] < stops[step]:
                out = rows[step + 1][stops[step + 1] * width :]
                starts[step], child_count, work = sweep.extend_rows(
                    step, rows[step], starts[step], stops[step], out
                )
                stops[step + 1] += child_count
                total_work += work
                network.context.counters["nodes"] += int(child_count)
                deepest_step, call_count = max(deepest_step, step), call_count + 1
                flushing |= call_count % network.settings.flush_interval == 0
            if step == last_step:
                fraction = min(MAX_REPORTED_FRACTION, total_work / self.estimate.work)
                self._domains.report_progress(fraction)
                network.context.check_deadline()
                yield sweep.get_ranks(rows[-1], stops[-1], slots)
                stops[-1], flushing = 0, False
            elif flushing or 2 * stops[step + 1] >= capacity:
                step += 1
                continue
            while step >= 0 and starts[step] == stops[step]:
                starts[step] = stops[step] = 0
                step -= 1
            if step < 0:
                if not any(stops):
                    break
                step, flushing = 0, True
        network.conflict_weights[sweep.digits[deepest_step][0]] += 1

    def _try_order(self, order: list[int]) -> None:
        """Adopt `order` if its predicted work is lower than that of the current order."""
        sweep = self._create_sweep(order)
        if (estimate := self._estimate_cost(sweep, self.estimate.work)).work < self.estimate.work:
            self._sweep, self.estimate = sweep, estimate

    def _predict_work(self, target_count: float) -> float:
        work, fill_count, _ = self.estimate
        return work if fill_count <= target_count else work * target_count / fill_count

    def _perturb_order(self) -> list[int]:
        """Return a variant of the current order that differs where the work is."""
        order, digits = self._sweep.order, self._sweep.digits
        cell, _ = digits[self._rng.randint(0, self.estimate.last_costly_step)]
        return perturb_order(self._domains, order, order.index(cell), self._rng)

    def _estimate_cost(self, sweep: TrieSweep, cutoff: float = math.inf) -> SearchEstimate:
        """Sweep a systematic sample of each step's rows. Stop when the work reaches `cutoff`."""
        self._network.context.check_deadline()
        out = np.empty((self._sample_size + 1) * MASK_BITS * sweep.width, np.uint32)
        rows, row_count, row_weight, total_work = sweep.create_root_row(), 1, 1.0, 0.0
        last_costly_step = 0
        for step in range(len(sweep.steps)):
            _, child_count, work = sweep.extend_rows(step, rows, 0, row_count, out)
            if row_weight * work > MIN_COSTLY_SHARE * total_work:
                last_costly_step = step
            total_work += row_weight * work
            if not child_count or total_work >= cutoff:
                return SearchEstimate(total_work, 0, last_costly_step)
            row_count = min(child_count, self._sample_size)
            row_weight *= child_count / row_count
            rows = (
                out.reshape(-1, sweep.width)
                .take((np.arange(row_count) * child_count + child_count // 2) // row_count, 0)
                .ravel()
            )
        return SearchEstimate(total_work, row_weight * row_count, last_costly_step)
