"""Infeasibility proofs that are interleaved with beam search after repeated beam failures.

Each search yields None while it has no result, yields any fill that it finds, and ends only when it
has proved that there is no fill.
"""

import math
from collections.abc import Iterator
from itertools import repeat

from cpfill.engines.table.complete import CompleteSearch, is_packable
from cpfill.engines.table.network import Ranks

RETRY_WORK_FACTOR = 3  # factor by which the total work grows between attempts
WHOLE_GRID_WORK_FACTOR = 4  # multiple of the work so far allowed if the region is the whole grid
TUNING_SHARE = 0.05  # fraction of the allowed work for tuning the cell order
MAX_TUNING_GAIN = 300  # tuning seldom reduces the work by a larger factor


def search_hardest_region(complete_search: CompleteSearch) -> Iterator[Ranks | None]:
    """Search the cells with the highest conflict weights whenever the predicted work allows."""
    root, network = complete_search.root, complete_search.network
    cells, max_cells = root.get_open_cells(), network.settings.max_region_cells
    is_whole_grid, search = len(cells) <= max_cells, None
    while True:
        spent_work = network.work
        allowed_work = spent_work * WHOLE_GRID_WORK_FACTOR if is_whole_grid else spent_work
        if not (is_whole_grid and search):
            hardest = sorted(cells, key=lambda cell: -network.conflict_weights[cell])[:max_cells]
            region = root.create_view(hardest)
            search = complete_search.create_exhaustive_search(region)
        if search.estimate.work <= allowed_work * MAX_TUNING_GAIN:
            for _ in search.tune_order(math.inf, allowed_work * TUNING_SHARE):
                pass
        if search.estimate.work <= allowed_work and (
            is_whole_grid or not search.estimate.fill_count
        ):
            work_limit = network.work + 2 * allowed_work
            with region.track_progress():
                for batch in search.iter_batches(root.get_open_entries() if is_whole_grid else []):
                    if is_whole_grid:
                        yield from complete_search.complete_fills(root, batch).tolist()
                    if (len(batch) and not is_whole_grid) or network.work > work_limit:
                        break
                else:
                    return
        while network.work < RETRY_WORK_FACTOR * spent_work:
            yield None


def search_packings(complete_search: CompleteSearch) -> Iterator[Ranks | None]:
    """Solve a grid with many small components by set packing. Do no work on other grids."""
    components = complete_search.split_components(complete_search.root)
    if packing := complete_search.create_packing(components):
        if packing.prove_infeasible():
            return
        for assignment in (
            packing.iter_local_search(complete_search.rng)
            if all(map(is_packable, components))
            else ()
        ):
            decided = enumerate(complete_search.root.get_best_ranks())
            yield [assignment.get(slot, rank) for slot, rank in decided] if assignment else None
    yield from repeat(None)
