"""Complete search: backtracking with exhaustive sweeps at the leaves. It can prove infeasibility.

The tree search branches until a subtree is small enough for a sweep. The sweep is compiled, unless
NumPy would finish the subtree before Numba has loaded. `counting` and `infeasibility` build on this
module.
"""

import math
import random
from collections.abc import Iterator

lazy import numpy as np
lazy from numpy.typing import NDArray

from cpfill.engines import compiled
from cpfill.engines.table.components import find_components
from cpfill.engines.table.network import Ranks
from cpfill.engines.table.ordering import iter_standard_orders
from cpfill.engines.table.propagation import Domains
from cpfill.engines.table.tree import iter_leaves
lazy from cpfill.engines.table.exhaustive import ExhaustiveSearch
lazy from cpfill.engines.table.set_packing import SetPacking
lazy from cpfill.engines.table.sweep import Sweep, filter_by_requirements

type FillArray = NDArray[np.integer]  # one row per fill, holding word ranks for some slots

KERNEL_MODULE = "cpfill.engines.table.kernels"
# The first failure limit, and its growth factor per restart.
FIRST_RESTART_FAILURES, RESTART_GROWTH = 50, 1.5
MAX_PACKING_CELLS = 16  # open cells of a component that set packing may enumerate
EXPECTED_ENUMERATION_SIZE = 100_000  # fills assumed to be requested when budgeting the order tuning


class CompleteSearch:
    def __init__(self, root: Domains, rng: random.Random, is_worker: bool = False) -> None:
        """Set `is_worker` if the process runs many searches, which amortize loading Numba."""
        self.root, self.network, self.rng = root, root.network, rng
        self.settings = root.network.settings
        self._is_small_job = root.count_candidates() <= self.settings.max_small_job_words
        self._is_worker = is_worker

    @property
    def use_numpy(self) -> bool:
        """Whether the job justifies importing NumPy. Sweeps do not support WordUses."""
        is_worthwhile = (
            self._is_worker
            or not self._is_small_job
            or self.network.work >= self.settings.numpy_work
        )
        return is_worthwhile and not self.network.uses

    @property
    def use_numba(self) -> bool:
        return self.use_numpy and (self._is_worker or self.network.work >= self.settings.numba_work)

    def iter_fills(self, guide: Ranks) -> Iterator[Ranks | None]:
        """Yield every fill, starting with `guide`, and None for steps that find no fill."""
        for leaf in self._iter_leaves(self.root, guide=guide):
            yield from self._iter_leaf_fills(leaf, EXPECTED_ENUMERATION_SIZE)

    def iter_with_restarts(self) -> Iterator[Ranks | None]:
        """Yield fills (not all, and with repeats), and None for steps that find no fill.

        The failure limit grows geometrically, so the iterator ends if there is no fill.
        """
        failure_limit = float(FIRST_RESTART_FAILURES)
        while True:
            for failure_count, leaf in enumerate(
                self._iter_leaves(self.root, self.settings.max_restart_sweep_cells)
            ):
                yield from self._iter_leaf_fills(leaf, 1)
                if failure_count > failure_limit:
                    break
            else:
                return
            failure_limit *= RESTART_GROWTH

    def iter_fill_arrays(self, domains: Domains) -> Iterator[FillArray]:
        """Yield every fill's word ranks for `domains.get_open_entries()`, in batches."""
        slots = domains.get_open_entries()
        for leaf in filter(None, self._iter_leaves(domains)):
            if leaf.get_open_cells():
                yield from self.sweep_leaf(leaf, slots, math.inf)
            else:
                yield np.array([leaf.get_best_ranks()], np.int32)[:, slots]

    def create_exhaustive_search(self, domains: Domains) -> ExhaustiveSearch:
        compiled.load_kernels(KERNEL_MODULE, self.network.context)
        return ExhaustiveSearch(domains, self.rng)

    def split_components(self, domains: Domains) -> list[Domains]:
        """Return the independent components. An unmet requirement joins them all into one."""
        return (
            find_components(domains)
            if self.use_numpy and not domains.get_unmet_requirements()
            else [domains]
        )

    def create_packing(self, components: list[Domains]) -> SetPacking | None:
        """Return a set packing of the small `components`, or None if there are too few."""
        components = list(filter(is_packable, components))
        if len(components) < self.settings.min_packing_components:
            return None
        compiled.load_kernels(KERNEL_MODULE, self.network.context)
        return SetPacking.from_components(components, self.iter_fill_arrays)

    def can_sweep(self, domains: Domains, max_cells: int | None = None) -> bool:
        return (
            self.use_numpy
            and len(domains.get_open_cells()) <= (max_cells or self.settings.max_sweep_cells)
            and domains.count_candidates() >= self.settings.min_sweep_words
            and not any(requirement.is_word for requirement in domains.get_unmet_requirements())
        )

    def _iter_leaves(
        self, domains: Domains, max_cells: int | None = None, guide: Ranks | None = None
    ) -> Iterator[Domains | None]:
        """Yield the nodes that a sweep should finish. The path to `guide` is never swept."""
        guided = guide is not None

        def is_leaf(node: Domains) -> bool:
            return not guided and self.can_sweep(node, max_cells)

        for leaf in iter_leaves(domains, self.rng, is_leaf, guide):
            guided = False
            yield leaf

    def _iter_leaf_fills(self, leaf: Domains | None, expected_count: int) -> Iterator[Ranks | None]:
        if leaf and leaf.get_open_cells():
            for batch in self.sweep_leaf(
                leaf, list(range(self.network.entry_count)), expected_count
            ):
                yield from (fill.tolist() for fill in batch) if len(batch) else [None]
        else:
            yield leaf.get_best_ranks() if leaf else None

    def sweep_leaf(
        self, leaf: Domains, slots: list[int], expected_count: float
    ) -> Iterator[FillArray]:
        """Yield batches of the word ranks in `slots` for the fills of `leaf`. Some are empty."""
        if not (slots or leaf.get_unmet_requirements()):
            return self._sweep_open_slots(leaf, [], expected_count)
        batches = self._sweep_open_slots(leaf, leaf.get_open_entries(), expected_count)
        return (self.complete_fills(leaf, batch)[:, slots] for batch in batches)

    def complete_fills(self, leaf: Domains, batch: FillArray) -> FillArray:
        """Extend the rows of `batch` to all entries, and drop those that violate a requirement."""
        fills = np.array([leaf.get_best_ranks()], np.int32).repeat(len(batch), 0)
        fills[:, leaf.get_open_entries()] = batch
        return filter_by_requirements(leaf, fills)

    def _sweep_open_slots(
        self, leaf: Domains, slots: list[int], expected_count: float
    ) -> Iterator[FillArray]:
        # The enumeration order must not depend on the modules that the process has loaded.
        if not (
            self.use_numba or (expected_count == math.inf and compiled.is_loaded(KERNEL_MODULE))
        ):
            sweep = Sweep(leaf, next(iter_standard_orders(leaf, self.rng)))
            if (yield from sweep.iter_all_fills(slots)):
                return
        search = self.create_exhaustive_search(leaf)
        # Few fills may satisfy the requirements.
        target_count = math.inf if leaf.get_unmet_requirements() else expected_count
        yield from (np.empty((0, len(slots)), np.int32) for _ in search.tune_order(target_count))
        yield from search.iter_batches(slots)


def is_packable(component: Domains) -> bool:
    return len(component.get_open_cells()) <= MAX_PACKING_CELLS
