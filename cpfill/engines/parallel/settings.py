"""The timing and size parameters of parallel search."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ParallelSettings:
    """Tuning values, with times in seconds. They never affect the set of boards."""

    worker_start_delay: float = 0.2  # about a worker's start-up time: faster searches start none
    batch_timeout: float = 2.5  # for one batch of small jobs

    initial_parts_per_worker: int = 64  # before any part has been timed
    min_part_seconds: float = 0.04  # lower limit of the target as parts shrink near the end
    max_boards_per_reply: int = 100_000  # bounds memory

    slice_seconds: float = 0.4  # run time of a portfolio's search per task
    idle_timeout: float = 2  # how long a paused search waits for the next task


DEFAULT_SETTINGS = ParallelSettings()
