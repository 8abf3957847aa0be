"""Maximize a fill's score: local search, interleaved with the dual bound and branch and bound."""

from collections.abc import Callable, Iterator
from operator import attrgetter

lazy from numpy import isfinite

from cpfill.engines import compiled
from cpfill.engines.scheduler import ScheduledSearch, Scheduler
from cpfill.engines.table.branch_and_bound import BranchAndBound, Incumbent
from cpfill.engines.table.complete import CompleteSearch
from cpfill.engines.table.components import estimate_log_fills
from cpfill.engines.table.network import Ranks
from cpfill.engines.table.propagation import Domains
from cpfill.model.lexicon import LexiconTable
lazy from cpfill.engines.beliefs import FloatArray
lazy from cpfill.engines.table.bound import DualBound
lazy from cpfill.engines.table.local_search import LocalSearch

BOUND_MODULE = "cpfill.engines.table.bound"
# Work per unit of local search, for a proof that is predicted to finish, that might, or neither.
PROOF_SHARE, UNCERTAIN_PROOF_SHARE, MIN_PROOF_SHARE = 6, 0.25, 0.01
MAX_PREDICTED_RATIO = 10  # a sweep is worthwhile up to this multiple of the work so far
MAX_LOG_FILLS = 20  # the tree search might finish a component with up to e^this estimated fills


def iter_score_bounds(
    root: Domains, get_scores: Callable[[LexiconTable], FloatArray] = attrgetter("score_array")
) -> Iterator[None]:
    """Lower the context's bound on the mean score of `root`'s fills, and yield after each stage."""
    network, open_entries = root.network, set(root.get_open_entries())
    if not all(isfinite(get_scores(slot.table)).all() for slot in network.constraints):
        return  # the multipliers of an infinite score are undefined
    compiled.load_kernels(BOUND_MODULE, network.context)
    closed_score = sum(
        int(get_scores(network.constraints[entry].table)[rank])
        for entry, rank in enumerate(root.get_best_ranks())
        if entry not in open_entries
    )
    for bound in DualBound(root, get_scores).iter_bounds():
        network.context.tighten_bound((closed_score + bound) / network.entry_count)
        yield


def iter_better_fills(search: CompleteSearch, fill: Ranks) -> Iterator[Ranks]:
    """Yield fills with ever higher scores than `fill`. Exhaustion proves the last one optimal."""
    network = search.network
    incumbent = Incumbent(network, list(range(len(fill))))
    incumbent.offer_fill(fill)
    score = incumbent.score
    network.context.score_bound = incumbent.evaluate_fill(search.root.get_best_ranks()) / len(fill)
    for _ in _interleave_searches(search, incumbent):
        if incumbent.score > score:
            score = incumbent.score
            yield incumbent.fill
        if score / len(fill) >= network.context.score_bound:
            return


def _interleave_searches(search: CompleteSearch, incumbent: Incumbent) -> Iterator[object]:
    """Yield before and after each step of a search. End when `incumbent` is proved optimal."""
    root, network, proof = search.root, search.network, BranchAndBound(search)
    yield None
    tree_steps = proof.iter_steps(root, incumbent)
    while not search.use_numpy:
        try:
            yield next(tree_steps)
        except StopIteration:
            return
    max_share = min(
        _get_max_share(search, component) for component in search.split_components(root)
    )

    def iter_exact_steps() -> Iterator[None]:
        yield from iter_score_bounds(root)
        # The proof of a large grid would report only that it never ends.
        with root.copy().track_progress() as tracked_root:
            for _ in proof.iter_steps(
                tracked_root if max_share == PROOF_SHARE else root, incumbent
            ):
                is_worthwhile = proof.predicted_work <= MAX_PREDICTED_RATIO * network.work
                exact.share = max_share if is_worthwhile else MIN_PROOF_SHARE
                yield

    moves = ScheduledSearch[None](network.report_work(LocalSearch(search).iter_moves(incumbent)))
    exact = ScheduledSearch[None](network.report_work(iter_exact_steps()))
    if max_share < PROOF_SHARE:  # a short run gains more from moves than from loading Numba
        while not search.use_numba:
            yield next(moves.steps)
    yield from Scheduler([moves, exact]).iter_steps()


def _get_max_share(search: CompleteSearch, component: Domains) -> float:
    if len(component.get_open_cells()) <= search.settings.max_sweep_cells:
        return PROOF_SHARE
    is_small = estimate_log_fills(component) <= MAX_LOG_FILLS
    return UNCERTAIN_PROOF_SHARE if is_small else MIN_PROOF_SHARE
