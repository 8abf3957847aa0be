"""One run of the particle filter: sequential importance sampling with systematic resampling."""

import math

import numpy as np
from numpy.typing import NDArray

from cpfill.context import SearchContext
from cpfill.engines.compiled import load_kernels
from cpfill.engines.particles.graph import (
    AVAILABLE,
    AVAILABLE_COUNT,
    DEAD,
    EXPECTED_COUNT,
    LOG_FACTOR,
    LOG_LOOKAHEAD,
    LOG_PARTITION,
    LOG_PROPOSAL,
    LOG_WEIGHT,
    MARGINAL,
    NEEDED,
    QUOTA_STRIDE,
    SKIPPED,
    TAKEN,
    FloatArray,
    PlacementGraph,
)
from cpfill.engines.particles.proposal import Proposal, RunResult
lazy from cpfill.engines.particles import kernels

KERNEL_MODULE = "cpfill.engines.particles.kernels"
MIN_EFFECTIVE_FRACTION = 0.7  # of the particles; below it, they are resampled
MIN_SWEEP_STAGES, WORDS_PER_SWEEP_STAGE = 12, 2
STAGE_WORK, WORD_WORK = 300, 3  # work units per stage, and per word of each particle
PLACEMENTS_PER_WORK_UNIT = {False: 16, True: 25}  # per particle, by whether it is connected
LEARNING_SAMPLE_SIZE = 256  # the particles of a run whose decisions are counted


def run_filter(
    graph: PlacementGraph,
    proposal: Proposal,
    particle_count: int,
    seed: tuple[int, int],
    context: SearchContext,
) -> RunResult:
    """Advance the particles through every stage. Their mean weight estimates the count."""
    load_kernels(KERNEL_MODULE, context)
    rng, columns = np.random.default_rng(seed), proposal.columns
    word_total, quota_count = int(graph.quotas.sum()), len(graph.quotas)
    sweep_stages = max(MIN_SWEEP_STAGES, word_total // WORDS_PER_SWEEP_STAGE)
    stage_count = word_total if graph.is_connected else sweep_stages
    particle_work = (
        WORD_WORK * word_total + len(columns) // PLACEMENTS_PER_WORK_UNIT[graph.is_connected]
    )
    work = STAGE_WORK * stage_count + particle_count * particle_work

    flags = np.full((particle_count, len(columns)), AVAILABLE, np.uint8)
    words = np.zeros((particle_count, word_total), np.int32)
    totals = np.zeros((particle_count, NEEDED + QUOTA_STRIDE * quota_count))
    totals[:, LOG_PARTITION] = columns[:, LOG_FACTOR].sum()
    totals[:, NEEDED::QUOTA_STRIDE] = graph.quotas
    for column, weights in (AVAILABLE_COUNT, None), (EXPECTED_COUNT, columns[:, MARGINAL]):
        totals[:, column::QUOTA_STRIDE] = np.bincount(graph.quota_indices, weights, quota_count)
    particles, frequencies = (flags, totals, words), np.zeros((3, len(columns)))
    log_weights, lookahead = totals[:, LOG_WEIGHT], totals[:, LOG_LOOKAHEAD]
    for stage in range(stage_count + 1):
        context.check_deadline()
        kernel_seed = int(rng.integers(1 << 32))
        kernels.advance_particles(
            tuple(graph), columns, proposal.fugacities, *particles, stage, stage_count, kernel_seed
        )
        if graph.is_connected and stage == stage_count:
            kernels.reject_disconnected(tuple(graph), *particles)
        if log_weights.max() < DEAD / 2:
            return RunResult(-math.inf, frequencies, work * (stage + 1) // stage_count)
        confidence = min(1, proposal.confidence * (1 - stage / stage_count))
        priorities = log_weights + lookahead + confidence * (totals[:, LOG_PROPOSAL] - lookahead)
        shares = np.exp(priorities - priorities.max())
        mean_share = shares.mean()
        if stage < stage_count and mean_share**2 < MIN_EFFECTIVE_FRACTION * (shares**2).mean():
            offspring = np.bincount(draw_rows(shares, particle_count, rng), minlength=len(shares))
            log_weights[offspring > 0] -= np.log(shares[offspring > 0] / mean_share)
            # Survivors stay in their rows, so only the extra offspring are copied.
            parents = np.repeat(np.arange(particle_count), (offspring - 1).clip(0))
            for array in particles:
                array[offspring == 0] = array[parents]
    if graph.is_connected:
        rows = draw_rows(shares, LEARNING_SAMPLE_SIZE, rng)
        frequencies[:2] = [(flags[rows] & flag > 0).mean(axis=0) for flag in (TAKEN, SKIPPED)]
        frequencies[2] = np.bincount(words[rows, 0], minlength=len(columns)) / len(rows)
    return RunResult(float(log_weights.max()) + math.log(mean_share), frequencies, work)


def draw_rows(shares: FloatArray, count: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Draw `count` rows, each in proportion to its share on average, with one random number."""
    bounds = shares.cumsum()
    positions: FloatArray = (np.arange(count) + rng.random()) * (bounds[-1] / count)
    return bounds.searchsorted(positions)
