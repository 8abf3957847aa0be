"""Tuning parameters of the table engine. Work is measured in `ConstraintNetwork.work` units."""

from dataclasses import dataclass

from cpfill.engines.compiled import LOADING_WORK


@dataclass(frozen=True)
class RepairSettings:
    """Parameters of `BeamRepair`. Radii are distances in cells along slots."""

    # Cells per sweep. A larger grid takes several sweeps, which keeps the rows short.
    max_cells: int = 600
    # The same limit after a failure, when set-up for distant cells is mostly wasted.
    max_retry_cells: int = 150
    width: int = 200  # up to this width, NumPy's call overhead dominates
    max_width: int = 16_000  # above this, several different beams outperform a wider one
    # A higher value gains a point of score on easy grids, and fails more often on hard ones.
    score_weight: float = 1.5
    start_noise: float = 1.03  # maximum random factor on the openness of the first start cell

    failure_radius: int = 4  # a failure raises the difficulty within it: about one corner
    max_difficulty: int = 5
    width_factor: float = 3.0  # multiplies the width per difficulty level
    score_weight_factor: float = 0.4  # multiplies the score weight per difficulty level
    widening_steps: int = 30  # the beam widens this many steps before a difficult cell
    removal_radius: int = 3  # of the words removed; grows by 1 with each failure nearby
    # Words found before a bottleneck are kept until they have wasted this fraction of their work.
    credit_share: float = 0.5

    lookahead_work: int = LOADING_WORK  # total work after which beams use look-ahead
    min_lookahead_width: int = 1000  # a narrower beam costs nearly as much
    max_lookahead_letters: int = 100  # the look-ahead tables have one column per letter
    # A look-ahead beam starts at the most open cell within this radius of the last failure.
    lookahead_start_radius: int = 5
    lookahead_start_noise: float = 1.1  # maximum random factor on that openness


@dataclass(frozen=True)
class LocalSearchSettings:
    """Parameters of `LocalSearch`. Scores are measured in standard deviations of the list's."""

    temperature: float = 0.08  # the mean of the highest accepted loss, per changed entry
    min_change_count: int = 10  # a smaller move counts as this many, or few would be accepted
    # Beams over the whole grid that come first: the first fill was built for speed, not score.
    full_refill_count: int = 2
    noise: float = 0.1  # range of the random term in a log weight, which breaks ties
    start_noise: float = 1.05  # maximum random factor on the openness of a beam's start cell
    lemma_penalty: float = 4.0  # per same-lemma entry: about what its repair would cost
    conflict_probability: float = 0.5  # of moving such an entry; below 1, as it may be unavoidable
    # The rest are drawn for each move, because the best values depend on the grid.
    score_weights: tuple[float, ...] = (2.0, 3.0)
    widths: tuple[int, ...] = (500, 2000, 4000)
    radius_range: tuple[int, int] = (3, 13)  # around one cell of the entry
    band_probability: float = 0.5  # of removing words along the whole entry, so a long one can move
    band_radius_range: tuple[int, int] = (1, 5)


@dataclass(frozen=True)
class TableSettings:
    """Thresholds that select among the engine's methods, and the limits of those methods."""

    max_small_job_words: int = 5_000  # a job with no more candidate words starts without NumPy
    numpy_work: int = 30_000  # tree search work on a small job after which NumPy is imported
    numba_work: int = LOADING_WORK  # total work after which Numba is loaded

    min_sweep_words: int = 100  # below this, the tree search ends before a sweep is set up
    max_sweep_cells: int = 150  # above this, dynamic variable ordering outperforms a sweep
    max_restart_sweep_cells: int = 64  # the same with restarts, which cannot interrupt a sweep
    max_slice_branches: int = 1 << 18  # fills times letters that a NumPy sweep extends at a time
    max_partial_fills: int = 6_000_000  # in a NumPy sweep; about as slow as loading Numba

    batch_size: int = 1 << 16  # integers in one queue of the exhaustive search; amortizes calls
    flush_interval: int = 256  # kernel calls between flushes: some tens of milliseconds
    tuning_share: float = 0.3  # fraction of the predicted work for tuning the cell order
    max_tuning_work: int = 5_000_000  # further trials seldom find a better order
    max_region_cells: int = 80  # open cells in a region that is searched for infeasibility

    # Below this many joint fills of several components, enumeration is faster than loading Numba.
    max_enumerated_fills: float = 1e6
    max_chunk_items: int = 1 << 24  # items of one side in memory when counting disjoint pairs
    max_bitset_pairs: int = 1 << 30  # up to this many pairs, bitsets are faster than recursion
    min_packing_components: int = 4  # small components needed for set packing

    exact_revision_work: int = 150_000  # for iterative deepening in the minimal-change search
    restore_work: int = 200_000  # for restoring old words, counted from the last success

    repair: RepairSettings = RepairSettings()
    local_search: LocalSearchSettings = LocalSearchSettings()


DEFAULT_SETTINGS = TableSettings()
