"""Select the modes for each generated case, since process start-up dominates a test's time.

Listing all boards exposes most bugs, so every case runs in that mode. The others are assigned
round-robin.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from cpfill.grading.cases import LISTING_MODE, Case, Mode, list_modes
from cpfill.grading.recipes import DEAD_ENDS, WINDING
from cpfill.grading.reference import ReferenceSolver

CASES_PER_EXTRA_MODE = 2
CONNECTED_LISTING_MODE = Mode(all_solutions=True, print_boards=True, connected=True)
# The modes that a case category is designed to test.
TARGET_MODES = {
    WINDING: [CONNECTED_LISTING_MODE],
    DEAD_ENDS: [Mode(all_solutions=False, print_boards=True, connected=gc) for gc in (False, True)],
    "many-boards": [Mode(all_solutions=True, print_boards=False, connected=False)],
}


def plan_modes(
    cases: Iterable[Case], reference: ReferenceSolver, gc: bool
) -> Iterator[tuple[Case, list[Mode]]]:
    """Yield each case with its modes.

    Cases are grouped by whether they are solvable with and without gc, and whether gc changes the
    count. The first case of each group runs in every mode.
    """
    group_sizes = Counter[tuple[bool, bool, bool]]()
    for case in cases:
        board_count = reference.count_boards(case)
        connected_count = reference.count_boards(case, connected=True) if gc else board_count
        gc_matters = connected_count < board_count
        group = board_count > 0, connected_count > 0, gc_matters
        other_modes = [
            mode
            for mode in list_modes(gc)
            if mode != LISTING_MODE and (mode.connected or not gc_matters)
        ]
        chosen = [LISTING_MODE, *TARGET_MODES.get(case.category, [])]
        turn, remainder = divmod(group_sizes[group], CASES_PER_EXTRA_MODE)
        if not remainder:
            chosen.append(other_modes[turn % len(other_modes)])
        if gc_matters:
            chosen.append(CONNECTED_LISTING_MODE)
        yield case, [mode for mode in list_modes(gc) if mode in chosen or not group_sizes[group]]
        group_sizes[group] += 1
