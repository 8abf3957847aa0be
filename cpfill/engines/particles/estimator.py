"""Repeat the particle filter with ever more particles, and pool the runs into an interval."""

import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from itertools import count, islice

import numpy as np

from cpfill.engines.base import Work
from cpfill.engines.compiled import load_kernels
from cpfill.engines.diagram.base import PlacementEngine
from cpfill.engines.particles.annealing import iter_annealed_boards, predict_restart_work
from cpfill.engines.particles.filter import KERNEL_MODULE, run_filter
from cpfill.engines.particles.graph import PlacementGraph, build_graph
from cpfill.engines.particles.proposal import Proposal, ProposalLearner, RunResult
from cpfill.puzzle.result import Estimate
lazy from cpfill.engines.parallel.pool import TaskGroup, WorkerPool
lazy from cpfill.engines.parallel.worker import WorkerContext

INITIAL_PARTICLES, PARTICLE_GROWTH = 64, 1.06  # in the first run, and per run
MAX_PARTICLES, MAX_FLAG_BYTES = 8000, 1 << 24  # keep a kernel call short
MIN_RUNS = 30  # before there is an interval; these run locally, while workers would still start
MIN_SUCCESSFUL_RUNS = 10  # that find a board; with fewer, the spread says little
INITIAL_RESTARTS, ANNEALING_SHARE = 12, 0.2  # of the annealing that guides a connected proposal
SIGNIFICANT_DIGITS = 6


class Estimator:
    """Estimates the number of boards of the Model of `engine`, with that engine's seed."""

    def __init__(self, engine: PlacementEngine, pool: WorkerPool | None = None) -> None:
        self._engine, self._context, self._pool = engine, engine.context, pool
        self._runs: list[tuple[float, int]] = []  # the log estimate and the weight of each
        self.estimate: Estimate | None = None

    @property
    def has_enough_runs(self) -> bool:
        """Whether only a lack of boards can be the reason for no `estimate`."""
        return len(self._runs) >= MIN_RUNS

    def iter_steps(self) -> Iterator[Work]:
        """Refine `estimate` indefinitely, and yield the work of each run."""
        graph, _ = build_graph(self._engine)
        load_kernels(KERNEL_MODULE, self._context)
        learner, annealing_credit = ProposalLearner(graph), 0.0
        boards = iter_annealed_boards(graph, self._engine.seed, self._context)
        restart_work = predict_restart_work(graph)
        runs, restart_count = self._iter_runs(graph, learner), INITIAL_RESTARTS
        for run_number in count(1):
            for words in islice(boards, restart_count if graph.is_connected else 0):
                if words is not None:
                    learner.record_board(words)
                yield Work(restart_work)
            proposal, particle_count, run = next(runs)
            learner.record_run(proposal, run)
            if not proposal.is_trial:
                # A weight must not depend on the run's result. Later runs have better proposals.
                self._runs.append((run.log_estimate, particle_count * min(run_number, 100)))
                self.estimate = pool_runs(self._runs)
            if self.estimate:
                self._context.activity = f"estimating: {self.estimate}"
            annealing_credit += ANNEALING_SHARE * run.work / restart_work
            annealing_credit -= (restart_count := int(annealing_credit))
            yield Work(run.work)

    def _iter_runs(
        self, graph: PlacementGraph, learner: ProposalLearner
    ) -> Iterator[tuple[Proposal, int, RunResult]]:
        """Yield the runs in the order of their start, since a short run is not a typical one."""
        max_particles = min(MAX_PARTICLES, MAX_FLAG_BYTES // (len(graph.quota_indices) + 1))

        def plan_run(index: int) -> tuple[Proposal, int, tuple[int, int]]:
            particle_count = int(INITIAL_PARTICLES * PARTICLE_GROWTH ** min(index, 1000))
            seed = (self._engine.seed % (1 << 64), index)
            return learner.create_proposal(index), min(particle_count, max_particles), seed

        plans = map(plan_run, count())
        for plan in islice(plans, MIN_RUNS if self._pool else None):
            yield plan[0], plan[1], run_filter(graph, *plan, self._context)
        assert self._pool is not None
        tasks: TaskGroup[int] = TaskGroup(self._pool, graph)
        started = {}
        finished: dict[int, RunResult] = {}
        indices = count()
        for index in count():
            while index not in finished:
                self._context.check_deadline()
                while tasks.has_capacity:
                    plan = started[tag := next(indices)] = next(plans)
                    tasks.submit_task(tag, _run_in_worker, *plan)
                finished.update(tasks.poll_results())
            yield *started.pop(index)[:2], finished.pop(index)


def _run_in_worker(
    graph: PlacementGraph, proposal: Proposal, particle_count: int, seed: tuple[int, int]
) -> RunResult:
    return run_filter(graph, proposal, particle_count, seed, WorkerContext())


def pool_runs(runs: list[tuple[float, int]]) -> Estimate | None:
    """Return the weighted mean of `runs`, or None if they are too few.

    The interval is Student's, on a log scale because the runs are skewed to the right.
    """
    log_estimates, weights = np.array(runs).T
    if len(runs) < MIN_RUNS or np.isfinite(log_estimates).sum() < MIN_SUCCESSFUL_RUNS:
        return None
    values, weights = np.exp(log_estimates - log_estimates.max()), weights / weights.sum()
    mean, freedom = (weights * values).sum(), 1 / (weights**2).sum() - 1
    variance = ((weights * (values / mean - 1)) ** 2).sum() * (freedom + 1) / freedom
    quantile = 1.96 + 2.4 / freedom + 3 / freedom**2  # of the t distribution, at 97.5%
    log_mean, margin = log_estimates.max() + math.log(mean), quantile * math.sqrt(variance)
    return Estimate(
        _round_exponential(log_mean, ROUND_HALF_EVEN),
        _round_exponential(log_mean - margin, ROUND_FLOOR),
        _round_exponential(log_mean + margin, ROUND_CEILING),
    )


def _round_exponential(exponent: float, rounding: str) -> int:
    """Return exp(`exponent`), which may exceed any float. It is >= 1, as a board is known."""
    value = Context(SIGNIFICANT_DIGITS, rounding).plus(Decimal(exponent).exp())
    return max(1, int(value.to_integral_value(rounding)))
