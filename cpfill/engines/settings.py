"""Thresholds at which the SAT engines and the crisscross search change their method."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SatSettings:
    """Parameters of the `sat` and `cpsat` engines, and of `SatSolver`."""

    # Candidate words over all slots. Below this, the full formula is fast to build.
    min_shortlist_placements: int = 20_000
    initial_width: int = 500  # words per slot in the first shortlist
    # Up to this many entries, CP-SAT is faster with Connected encoded eagerly than with lazy cuts.
    max_eager_connected_entries: int = 12
    # CP-SAT's allowed excess of rejected solutions before a restart, times the attempt number.
    rejections_per_restart: int = 20
    # python-sat's own Ctrl-C handling can abort the process, so it is disabled. The search runs in
    # slices of this many propagations (well under 0.1 s), with Python's handling in between.
    slice_propagations: int = 200_000
    # With more clauses, one propagation can visit thousands of them, and a slice can take seconds.
    max_unthreaded_clauses: int = 200_000


@dataclass(frozen=True)
class CrisscrossSettings:
    """Parameters of `CrisscrossSearch`."""

    max_optimized_layouts: int = 100  # later ones are not optimized: a long listing needs speed
    steps_before_compiling: int = 100  # these annealing steps take about as long as loading Numba
    max_refutation_letters: int = 200  # longer lists have ample crossings, and a large formula


SAT_DEFAULTS, CRISSCROSS_DEFAULTS = SatSettings(), CrisscrossSettings()
