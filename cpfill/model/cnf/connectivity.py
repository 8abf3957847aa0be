"""The Connected rule, as an eager reachability encoding or as lazily generated cuts.

Under RunsAreEntries, letters are adjacent only within an entry. So the letters are connected
exactly when the entries are connected by crossings.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from cpfill.errors import InputError
from cpfill.model.cnf.formula import FALSE
from cpfill.model.cnf.variables import FIRST_PLACEMENT, MAX_PLACED_LETTERS, Cnf
from cpfill.model.hypergraph import find_connected_components
from cpfill.model.model import Solution
from cpfill.model.rules import Connected, WordUses


def encode_connected(rule: Connected, cnf: Cnf) -> None:
    """Require that a breadth-first search from the first used slot reaches every used slot."""
    all_of, any_of = cnf.formula.define_and, cnf.formula.define_or
    slots = [
        (s.cells, used)
        for s, used in zip(cnf.model.slots, cnf.used_literals, strict=True)
        if used != FALSE
    ]
    slots_by_cell = defaultdict(list)
    for index, (cells, _) in enumerate(slots):
        for cell in cells:
            slots_by_cell[cell].append(index)
    get_direction = cnf.model.grid.get_direction
    crossings = {
        cell: indices
        for cell, indices in slots_by_cell.items()
        if len({get_direction(slots[index][0]) for index in indices}) > 1
    }
    if rule.max_entries * sum(map(len, crossings.values())) > MAX_PLACED_LETTERS:
        raise InputError(
            t"the connectivity constraint needs over {MAX_PLACED_LETTERS:,} clauses, "
            t"the limit for cpsat and for exports: use `engine` auto or sat"
        )

    reached, any_earlier = [], FALSE
    for _, used in slots:
        reached.append(all_of([used, -any_earlier]))
        any_earlier = any_of([used, any_earlier])
    for _ in range(rule.max_entries - 1):
        cnf.context.check_deadline()
        crossed = {
            cell: any_of([reached[n] for n in slot_indices])
            for cell, slot_indices in crossings.items()
        }
        reached = [
            all_of([used, any_of([was_reached, *(crossed.get(cell, FALSE) for cell in cells)])])
            for (cells, used), was_reached in zip(slots, reached, strict=True)
        ]
    for (_, used), is_reached in zip(slots, reached, strict=True):
        cnf.formula.add_clause(-used, is_reached)


class ConnectivityCuts:
    """Lazy cut generation for an incremental solver. Cuts are added to `cnf.formula`."""

    def __init__(self, rule: Connected, cnf: Cnf) -> None:
        self._rule, self._cnf = rule, cnf
        # No particular spelling of a word with aliases has to be used.
        self._required_words = {
            uses.word for uses in cnf.model.get_rules(WordUses) if uses.min_count
        }
        self._required_words -= cnf.model.aliases.keys()
        self._cut_keys: set[frozenset[object]] = set()
        self._neighbours: dict[int, list[int]] = defaultdict(list)
        for line in cnf.model.grid.slots:
            for first, second in pairwise(line):
                self._neighbours[first].append(second)
                self._neighbours[second].append(first)
        if rule.min_entries > 1:  # cuts against an isolated word are few, and always needed
            for slot, used in zip(cnf.model.slots, cnf.used_literals, strict=True):
                cnf.context.check_deadline()
                cnf.formula.add_clause(
                    -used, *self._get_border_literals(set(slot.cells), slot.ends)
                )

    def add_violated_cuts(self, solution: Solution) -> bool:
        """Add cuts that exclude `solution` if it is disconnected, and return whether it is."""
        cnf, words = self._cnf, dict(solution)
        lines = {slot: cnf.model.slots[slot].cells for slot in words}
        components = find_connected_components(lines)
        if len(components) < 2:
            return False
        cell_sets = [{cell for slot in slots for cell in lines[slot]} for slots in components]
        next_cell_sets = [*cell_sets[1:], cell_sets[0]]
        for slots, cells, other_cells in zip(components, cell_sets, next_cell_sets, strict=True):
            if self._register_cut({*slots, (min(other_cells),)}):
                bridged = self._get_border_literals(cells)
                cnf.formula.add_clause(
                    cnf.get_blank_literal(min(cells)),
                    cnf.get_blank_literal(min(other_cells)),
                    *bridged,
                )
                if len(slots) < self._rule.min_entries:
                    cnf.formula.add_clause(*(-cnf.used_literals[slot] for slot in slots), *bridged)
                self._require_crossing({words[slot] for slot in slots})
        return True

    def _register_cut(self, key: Iterable[object]) -> bool:
        """Record `key`, and return whether it is new."""
        previous_count = len(self._cut_keys)
        self._cut_keys.add(frozenset(key))
        return len(self._cut_keys) > previous_count

    def _get_border_literals(self, cells: set[int], known_blank: Iterable[int] = ()) -> list[int]:
        """Return the "has a letter" literal of each cell adjacent to `cells`."""
        border = {neighbour for cell in cells for neighbour in self._neighbours[cell]}
        return [
            -self._cnf.get_blank_literal(cell)
            for cell in sorted(border.difference(cells, known_blank))
        ]

    def _require_crossing(self, words: set[str]) -> None:
        """If all of `words` are required, require that one of them crosses some other word.

        This cut is invariant under translation, so it replaces one cut per position.
        """
        if not (words < self._required_words and self._register_cut(words)):
            return
        cnf, crossings = self._cnf, []
        for placements in (
            variables for by_letter in cnf.placements_by_cell for variables in by_letter.values()
        ):
            sides: tuple[list[int], list[int]] = [], []
            for variable in placements:
                sides[cnf.placements[variable - FIRST_PLACEMENT][1] in words].append(variable)
            if all(sides):
                crossings.append(cnf.formula.define_and(map(cnf.formula.define_or, sides)))
        cnf.formula.add_clause(*crossings)
