"""The `weave` engine: unconstrained word placement, as a crisscross or under the free rule."""

from cpfill.engines.weave.engine import ProbeResult, WeaveEngine
from cpfill.engines.weave.shapes import MAX_REFUTATION_SPAN, compute_max_span, compute_sparse_side

__all__ = [
    "MAX_REFUTATION_SPAN",
    "ProbeResult",
    "WeaveEngine",
    "compute_max_span",
    "compute_sparse_side",
]
