"""A zero-suppressed decision diagram (ZDD) over placements, and its resource limits.

Each node has a placement, a take edge and a skip edge. A path from the root to ACCEPT represents
the placements that it takes, and no two paths represent the same set. Invariant: a node's ID is
greater than its children's, and every node has a path to ACCEPT.
"""

from array import array
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass

from cpfill.context import SearchContext
from cpfill.engines.base import EngineFallbackError, Work
from cpfill.engines.diagram.settings import DEFAULT_SETTINGS, DiagramSettings

REJECT = 0  # the 0-terminal
ACCEPT = 1  # the 1-terminal
CHECK_INTERVAL = 4096  # states between limit checks: a few milliseconds


class Zdd:
    """A ZDD whose boards are the paths that meet `quotas`, each united with `fixed`."""

    def __init__(self, lengths: Sequence[int], quotas: Mapping[int, int], fixed: int) -> None:
        self.lengths = lengths  # of each placement
        self.quotas = quotas
        self.fixed = fixed
        self.root = REJECT
        self.placements = array("i", [0, 0])
        self.skips = array("i", [REJECT, REJECT])
        self.takes = array("i", [REJECT, REJECT])
        self._unique_table: dict[tuple[int, int], int] = {}  # for the current placement only

    def __len__(self) -> int:
        return len(self.placements)

    @property
    def nbytes(self) -> int:
        return 3 * self.placements.itemsize * len(self)

    def add_node(self, placement: int, skip: int, take: int) -> int:
        """Return the node with these edges. Equal nodes merge within a run of one `placement`."""
        if take == REJECT:
            return skip
        if placement != self.placements[-1]:
            self._unique_table = {}
        next_id = len(self.placements)
        node = self._unique_table.setdefault((skip, take), next_id)
        if node == next_id:
            self.placements.append(placement)
            self.skips.append(skip)
            self.takes.append(take)
        return node

    def iter_nodes(self, start: int, stop: int) -> Iterator[tuple[int, int, int]]:
        """Yield the placement, skip edge and take edge of each node in range(start, stop)."""
        span = slice(start, stop)
        return zip(self.placements[span], self.skips[span], self.takes[span], strict=True)


BuildTask = Generator[Work, None, Zdd]


@dataclass(frozen=True)
class DiagramLimits:
    """The deadline and the settings for building and querying a ZDD."""

    context: SearchContext
    settings: DiagramSettings = DEFAULT_SETTINGS

    def check(self, nbytes: int = 0) -> None:
        """Raise if the deadline has passed, or if `nbytes` exceeds `memory_limit`."""
        self.context.check_deadline()
        if nbytes > (limit := self.settings.memory_limit):
            raise EngineFallbackError(
                f"the diagram would exceed its {limit >> 20:,} MB memory limit"
            )
