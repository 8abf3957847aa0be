"""Build a ZDD from constraints with an algorithm portfolio.

There are three builders: the frontier sweep, connected-set growth and SAT enumeration. The
fastest is hard to predict, so the applicable ones are interleaved by work until one finishes.
"""

from collections.abc import Generator, Sequence
from typing import Never

from cpfill.engines.base import EngineFallbackError, Work
from cpfill.engines.diagram.backbone import Backbone, BoardFinder
from cpfill.engines.diagram.bounds import restrict_to_groups
from cpfill.engines.diagram.constraints import PlacementConstraints
from cpfill.engines.diagram.counting import count_boards
from cpfill.engines.diagram.growth import GrowthBuilder
from cpfill.engines.diagram.quotas import unfold_scarce_quotas
from cpfill.engines.diagram.sweep import build_by_sweep
from cpfill.engines.diagram.zdd import ACCEPT, REJECT, BuildTask, DiagramLimits, Zdd
from cpfill.engines.scheduler import ScheduledSearch, Scheduler
from cpfill.model.bitsets import iter_members

MAX_EARLY_BOARDS = 2000  # boards that growth reports early, for queries that need only a few
CALLS_PER_PLACEMENT = 3  # one for the backbone test, the rest for conflicts and cuts
BOARDS_BEFORE_BOUND = 2000  # enumerating these takes about as long as `bound_board_count`


def build_zdd(finder: BoardFinder, limits: DiagramLimits) -> BuildTask:
    """Compute the backbone within a work limit, then interleave the builders."""
    limits.context.activity = "simplifying"
    backbone = Backbone(finder)
    backbone_task = backbone.compute_backbone()
    zdd = yield from run_with_work_limit(backbone_task, estimate_backbone_work(finder))

    limits.context.activity = "building the diagram"
    if zdd is None and not backbone.is_complete and finder.is_tight:
        zdd = yield from interleave_tasks([*create_builders(backbone, limits), backbone_task])
    if zdd is None:
        tasks = create_builders(backbone, limits)
        if finder.is_tight:
            tasks.append(halve_work(build_by_enumeration(finder, backbone.simplify_constraints())))
        zdd = yield from interleave_tasks(tasks)
    return unfold_scarce_quotas(zdd, limits)


def bound_board_count(constraints: PlacementConstraints, limits: DiagramLimits) -> int:
    """Return a lower bound on the boards: the exact count for a subset of the placements."""
    if constraints.crossings is not None:
        return 0
    sweep_task = build_by_sweep(
        restrict_to_groups(constraints, limits.settings.max_group_size), limits
    )
    try:
        while True:
            next(sweep_task)
    except StopIteration as stop:
        return count_boards(unfold_scarce_quotas(stop.value, limits), limits)


def estimate_backbone_work(finder: BoardFinder) -> int:
    constraints = finder.constraints
    # With one or two words the backbone is small, and each board eliminates few candidates.
    calls_per_placement = min(CALLS_PER_PLACEMENT, (sum(constraints.quotas.values()) - 1) // 2)
    return min(
        finder.limits.settings.max_backbone_work,
        (calls_per_placement * len(constraints.lengths) + 2) * finder.call_work,
    )


def create_builders(backbone: Backbone, limits: DiagramLimits) -> list[BuildTask]:
    finder, constraints = backbone.finder, backbone.finder.constraints

    def record_board(board: int) -> None:
        if len(finder.boards) < MAX_EARLY_BOARDS:
            finder.record_board(board)

    tasks = [build_by_sweep(backbone.simplify_constraints(), limits)]
    if (
        constraints.crossings is not None
        and sum(constraints.quotas.values()) <= limits.settings.max_growth_words
    ):
        tasks.append(
            GrowthBuilder(
                constraints.assign_placements(0, backbone.never), limits, record_board
            ).build_zdd()
        )
    return tasks


def halve_work(builder: BuildTask) -> BuildTask:
    """Run `builder`, reporting half of its work, which doubles its share at every level."""
    try:
        while True:
            yield Work(next(builder).units // 2)
    except StopIteration as stop:
        zdd: Zdd = stop.value
        return zdd


def run_with_work_limit[T](
    task: Generator[Work, None, T], work_limit: int
) -> Generator[Work, None, T | None]:
    """Return the result of `task`, or None once it exceeds `work_limit`. It can be resumed."""
    try:
        while work_limit >= 0:
            yield (step_work := next(task))
            work_limit -= step_work.units
    except StopIteration as stop:
        result: T = stop.value
        return result
    return None


def interleave_tasks[T](tasks: Sequence[Generator[Work, None, T]]) -> Generator[Work, None, T]:
    """Interleave `tasks` with equal shares, and return the first result."""
    return Scheduler[Never](map(ScheduledSearch, tasks)).iter_steps()


def build_by_enumeration(finder: BoardFinder, constraints: PlacementConstraints) -> BuildTask:
    """Build the ZDD from boards that the SAT solver enumerates with blocking clauses.

    This is fastest on a dense grid with tight quotas: few boards and very many dead ends.
    `constraints` are those of `finder`, with the backbone assigned.
    """
    board_count = lower_bound = 0
    while board := (yield from finder.find_board()):
        finder.forbid_assignment(board & constraints.free)
        board_count += 1
        if board_count == BOARDS_BEFORE_BOUND:
            lower_bound = bound_board_count(constraints, finder.limits)
        if max(len(finder.boards), lower_bound) > finder.limits.settings.max_enumerated_boards:
            raise EngineFallbackError("there are too many boards to enumerate with the SAT solver")
    return build_prefix_tree([board & constraints.free for board in finder.boards], constraints)


def build_prefix_tree(boards: list[int], constraints: PlacementConstraints) -> Zdd:
    """Return a ZDD in which `boards`, all of equal size, share their common prefixes."""
    zdd = Zdd(constraints.lengths, {}, constraints.fixed)
    path: list[int] = []
    branches = [REJECT]  # per prefix of `path`, the node for its completed suffixes

    def backtrack_to(prefix: list[int]) -> None:
        while path != prefix[: len(path)]:
            child = branches.pop()
            branches[-1] = zdd.add_node(path.pop(), branches[-1], child)

    for board in sorted(boards):
        placements = list(iter_members(board))
        backtrack_to(placements)
        branches += [REJECT] * (len(placements) - len(path))
        branches[-1] = ACCEPT
        path[:] = placements
    backtrack_to([])
    zdd.root = branches[0]
    return zdd
