"""The thresholds that select the diagram engine's strategies."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DiagramSettings:
    """Tuning values. They affect speed, memory and fallback, but never the set of boards."""

    memory_limit: int = 2 << 30  # bytes; leaves enough free memory on an 8 GB machine
    work_before_bound: int = 3_000_000  # one or two seconds; a lower bound is cheap in comparison
    max_group_size: int = 40  # placements; such a group has a small ZDD in any good order

    max_backbone_work: int = 2_000_000  # spent on the backbone before any builder starts
    tight_conflicts_per_call: float = 0.5  # a puzzle with many boards has almost none
    max_enumerated_boards: int = 50_000  # beyond this, blocking clauses make the solver too slow
    max_growth_words: int = 200  # each word takes two levels of recursion
    memoization_threshold: int = 4  # remaining words; up to this, search beats reachability tests

    small_polynomial_terms: int = 256  # up to this, interpreter overhead dominates the arithmetic
    max_dense_terms: int = 4096  # beyond this, frequent lengths are unfolded too
    max_unfold_terms: int = 1 << 18  # limit for lengths unfolded together, which prunes best


DEFAULT_SETTINGS = DiagramSettings()
