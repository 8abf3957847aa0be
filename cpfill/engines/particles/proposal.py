"""The proposal distribution of the particle filter, and its adaptation between runs.

A run's proposal depends only on earlier runs, so each run stays unbiased.
"""

import math
from collections import deque
from statistics import median
from typing import NamedTuple

import numpy as np

from cpfill.engines.particles.graph import (
    LOG_FACTOR,
    ODDS,
    ROOT_WEIGHT,
    FloatArray,
    IntArray,
    PlacementGraph,
)
lazy from cpfill.engines.particles import kernels

CROSSING_ODDS = 1.5  # the initial odds of taking a crossing word whose length is of mean scarcity
MIN_INITIAL_ODDS, MAX_INITIAL_ODDS, MIN_LEARNED_ODDS = 0.2, 10, 0.05
PRIOR_WEIGHT = 0.3  # of the initial odds, in runs
FREQUENCY_DECAY, ESTIMATE_DECAY = 0.97, 0.8  # per run, of the two moving sums
UNIFORM_ROOT_WEIGHT = 0.3  # shared by all roots, so that a new region can still be discovered
# Resampling by the look-ahead finds new regions in a loose puzzle, but in a tight one it discards
# the few paths that can finish. The filter mostly uses the confidence with the higher estimates.
CONFIDENCES = (0.6, 20.0)
COMPARED_RUNS, TRIAL_INTERVAL = 5, 5  # the other confidence gets one run per interval


class Proposal(NamedTuple):
    columns: FloatArray  # a row per placement
    fugacities: FloatArray  # per quota
    # Times the share of the stages that remain, up to 1: how far resampling trusts the proposal's
    # probability of a path in place of the look-ahead.
    confidence: float = 0
    is_trial: bool = False  # whether the run serves only for adaptation, and not for the estimate


class RunResult(NamedTuple):
    log_estimate: float  # of an unbiased estimate of the number of boards; -inf for 0
    frequencies: FloatArray  # per placement, over the boards: taken, skipped, and taken first
    work: int


class ProposalLearner:
    """The cross-entropy method for a connected puzzle. Any other keeps its mean-field fit."""

    def __init__(self, graph: PlacementGraph) -> None:
        """The kernels must be loaded."""
        size, fractions = len(graph.quota_indices), graph.quota_fractions
        columns = np.ones((size, ROOT_WEIGHT + 1))
        if graph.is_connected:
            odds = CROSSING_ODDS * fractions * size / graph.quotas.sum()
            columns[:, ODDS] = odds.clip(MIN_INITIAL_ODDS, MAX_INITIAL_ODDS)[graph.quota_indices]
        else:
            kernels.fit_mean_field(tuple(graph), columns, fractions)
            columns[:, LOG_FACTOR] = np.log1p(columns[:, ODDS])
        self._graph, self._initial = graph, Proposal(columns, fractions)
        self._frequencies, self._log_estimate_sum = np.zeros((3, size)), -math.inf
        self._recent = {confidence: deque([-math.inf], COMPARED_RUNS) for confidence in CONFIDENCES}

    def create_proposal(self, run_index: int) -> Proposal:
        taken, skipped, roots = self._frequencies
        if not roots.any():
            return self._initial
        columns = self._initial.columns.copy()
        prior = PRIOR_WEIGHT / (1 + columns[:, ODDS])
        odds = (taken - roots + prior * columns[:, ODDS]) / (skipped + prior)
        columns[:, ODDS] = odds.clip(MIN_LEARNED_ODDS)
        columns[:, ROOT_WEIGHT] = roots / roots.sum() + UNIFORM_ROOT_WEIGHT / len(self._graph.roots)
        ranked = sorted(CONFIDENCES, key=lambda confidence: -median(self._recent[confidence]))
        is_trial = run_index % TRIAL_INTERVAL == 0
        return Proposal(columns, self._initial.fugacities, ranked[is_trial], is_trial)

    def record_run(self, proposal: Proposal, run: RunResult) -> None:
        """Count the decisions of `run`, in proportion to its estimate."""
        if proposal.confidence:
            self._recent[proposal.confidence].append(run.log_estimate)
        if run.frequencies.any():
            decayed_sum = self._log_estimate_sum + math.log(ESTIMATE_DECAY)
            self._log_estimate_sum = np.logaddexp(decayed_sum, run.log_estimate)
            weight = math.exp(run.log_estimate - self._log_estimate_sum) / (1 - ESTIMATE_DECAY)
            self._frequencies = FREQUENCY_DECAY * self._frequencies + weight * run.frequencies

    def record_board(self, words: IntArray) -> None:
        """Count the decisions that lead to a board which another search has found."""
        taken, skipped, roots = frequencies = np.zeros_like(self._frequencies)
        for word in words:
            skipped[self._graph.get_set(len(taken) + word)] = 1
        taken[words], skipped[words] = 1, 0
        roots[self._graph.roots[taken[self._graph.roots].argmax()]] = 1
        self._frequencies += frequencies
