"""The CNF encoding of the rules, which CP-SAT, python-sat and the exports all load.

Each function encodes one rule. The placements determine every auxiliary variable, so the formula
has exactly one solution per set of placements.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from itertools import combinations, pairwise
from math import comb
from typing import Any

from cpfill.context import SearchContext
from cpfill.model import rules
from cpfill.model.cnf import variables
from cpfill.model.cnf.connectivity import encode_connected
from cpfill.model.cnf.formula import FALSE, create_size_error
from cpfill.model.cnf.variables import Cnf
from cpfill.model.compile.common import iter_segments
from cpfill.model.lexicon import BLANK, BLANK_CHARACTER
from cpfill.model.model import Model
from cpfill.puzzle.grid import Line
from cpfill.puzzle.style import Symmetry
lazy from cpfill.model.cnf.wordgraph import WordGraph


def encode_model(
    model: Model,
    context: SearchContext,
    lazy_rules: Collection[type] = (),
    with_scores: bool = False,
) -> Cnf:
    """Encode every rule whose type is not in `lazy_rules`. The caller must enforce those.

    `with_scores` adds a score layer to each word graph, which score objectives require.
    """
    with context.time_phase("encode"):
        cnf = Cnf(model, context, with_scores)
        for rule in model.rules:
            context.check_deadline()
            if type(rule) not in lazy_rules:
                ENCODERS[type(rule)](rule, cnf)
    return cnf


def encode_letters_are_covered(rule: rules.LettersAreCovered, cnf: Cnf) -> None:
    for cell in rule.cells:
        cnf.context.check_deadline()
        for symbol, literal in cnf.cell_literals[cell].items():
            if symbol != BLANK_CHARACTER:
                cnf.formula.add_clause(-literal, *cnf.placements_by_cell[cell][symbol])


def encode_runs_are_entries(_: rules.RunsAreEntries, cnf: Cnf) -> None:
    slots_by_pair: dict[tuple[int, int], list[int]] = {
        pair: [] for line in cnf.model.grid.slots for pair in pairwise(line)
    }
    for slot, used in zip(cnf.model.slots, cnf.used_literals, strict=True):
        for pair in pairwise(slot.cells):
            slots_by_pair[pair].append(used)
    for (first, second), slots in slots_by_pair.items():
        cnf.formula.add_clause(cnf.get_blank_literal(first), cnf.get_blank_literal(second), *slots)


def encode_no_repeats(rule: rules.NoRepeats, cnf: Cnf) -> None:
    for placements in cnf.placements_by_word.values():
        cnf.formula.add_at_most(1, placements)
    encode_one_of_each(rules.OneOfEach(rule.aliases), cnf)
    if cnf.graph_slots:
        _require_distinct_lines([[slot.cells] for slot in cnf.model.slots], cnf)


def _require_distinct_lines(lines: list[list[Line]], cnf: Cnf) -> None:
    """Require each graph slot's lines to differ from other slots' lines of equal length."""
    by_length = defaultdict(list)
    for slot, slot_lines in enumerate(lines):
        for line in slot_lines:
            by_length[len(line)].append((slot, line))
    cell_count = len({cell for slot_lines in lines for line in slot_lines for cell in line})
    comparison_count = sum(length * comb(len(group), 2) for length, group in by_length.items())
    if (
        min(comparison_count, comb(cell_count, 2)) * 2 * max(map(len, cnf.cell_literals))
        > variables.MAX_PLACED_LETTERS
    ):
        raise create_size_error(variables.MAX_PLACED_LETTERS)
    for group in by_length.values():
        for (slot, line), (other, other_line) in combinations(group, 2):
            if slot != other and (slot in cnf.graph_slots or other in cnf.graph_slots):
                cnf.context.check_deadline()
                cnf.formula.add_clause(
                    *dict.fromkeys(map(cnf.define_difference, line, other_line, strict=False))
                )


def encode_one_of_each(rule: rules.OneOfEach, cnf: Cnf) -> None:
    for group in rule.groups:
        cnf.formula.add_at_most(
            1, [literal for word in group for literal in cnf.define_word_placements(word)]
        )


def encode_word_uses(rule: rules.WordUses, cnf: Cnf) -> None:
    placements = [variable for word in rule.spellings for variable in cnf.placements_by_word[word]]
    cnf.formula.add_at_least(rule.min_count, placements)
    cnf.formula.add_at_most(rule.max_count, placements)


def encode_required(rule: rules.Required, cnf: Cnf) -> None:
    cnf.formula.add_clause(
        *(literal for word in rule.spellings for literal in cnf.define_word_placements(word))
    )


def encode_pangram(rule: rules.Pangram, cnf: Cnf) -> None:
    for letter in rule.letters:
        cnf.formula.add_clause(*(literals.get(letter, FALSE) for literals in cnf.cell_literals))
    # Redundant, but resolution needs exponential time for this pigeonhole case.
    if sum(not literals.keys().isdisjoint(rule.letters) for literals in cnf.cell_literals) < len(
        rule.letters
    ):
        cnf.formula.add_clause()


def encode_length_quota(rule: rules.LengthQuota, cnf: Cnf) -> None:
    slots = zip(cnf.model.slots, cnf.used_literals, strict=True)
    cnf.formula.add_exactly(
        rule.count, [used for slot, used in slots if len(slot.cells) == rule.length]
    )


def encode_symmetric(_: rules.Symmetric, cnf: Cnf) -> None:
    grid = cnf.model.grid
    for cell in range(len(grid.cells)):
        cnf.formula.add_clause(
            -cnf.get_blank_literal(cell), cnf.get_blank_literal(Symmetry.TURN.map_cell(grid, cell))
        )


def encode_max_shared(rule: rules.MaxShared, cnf: Cnf) -> None:
    placements_by_substring: dict[str, list[int]] = defaultdict(list)
    for word, placements in cnf.placements_by_word.items():
        starts = range(len(word) - rule.max_length)
        for substring in dict.fromkeys(
            word[start : start + rule.max_length + 1] for start in starts
        ):
            placements_by_substring[substring] += placements
    for placements in placements_by_substring.values():
        cnf.formula.add_at_most(1, placements)
    if cnf.graph_slots:
        _require_distinct_lines(
            [
                [cells for cells, _ in iter_segments(slot.cells, rule.max_length + 1)]
                for slot in cnf.model.slots
            ],
            cnf,
        )


def encode_completable(rule: rules.Completable, cnf: Cnf) -> None:
    slot, model = rule.slot, cnf.model
    letter_cells = [(n, cell) for n, cell in enumerate(slot.cells) if model.symbols[cell] != BLANK]
    table, words = model.get_table(slot), model.get_domain(slot)
    if letter_cells and words.bit_count() >= variables.MIN_GRAPH_WORDS:
        ranks = table.list_ranks(words)
        graph = WordGraph([table.matrix[position][ranks] for position, _ in letter_cells])
        graph.add_to_formula(cnf.formula, cnf.get_graph_layers([cell for _, cell in letter_cells]))
        return
    patterns = dict.fromkeys(
        tuple(cnf.cell_literals[cell].get(word[position], FALSE) for position, cell in letter_cells)
        for word in table.list_words(words)
    )
    cnf.formula.add_clause(*map(cnf.formula.define_and, patterns))


def encode_paired(_: rules.Paired, cnf: Cnf) -> None:
    for used, partner in list_symmetric_pairs(cnf):
        cnf.formula.add_clause(-used, partner)


def encode_in_order(rule: rules.InOrder, cnf: Cnf) -> None:
    for first, second in pairwise(cnf.define_assignments(rule.words)):
        for slot, assigned in first.items():
            cnf.formula.add_clause(
                -assigned, *(literal for other, literal in second.items() if other > slot)
            )


def list_symmetric_pairs(cnf: Cnf) -> list[tuple[int, int]]:
    """Return the "used" literals of each slot and of its 180-degree rotation."""
    used = cnf.used_literal_by_line
    return [
        (literal, used.get(Symmetry.TURN.map_line(cnf.model.grid, line), FALSE))
        for line, literal in used.items()
    ]


ENCODERS: dict[type, Callable[[Any, Cnf], None]] = {
    rules.LettersAreCovered: encode_letters_are_covered,
    rules.RunsAreEntries: encode_runs_are_entries,
    rules.NoRepeats: encode_no_repeats,
    rules.OneOfEach: encode_one_of_each,
    rules.WordUses: encode_word_uses,
    rules.Required: encode_required,
    rules.Pangram: encode_pangram,
    rules.LengthQuota: encode_length_quota,
    rules.Connected: encode_connected,
    rules.Symmetric: encode_symmetric,
    rules.MaxShared: encode_max_shared,
    rules.Completable: encode_completable,
    rules.Paired: encode_paired,
    rules.InOrder: encode_in_order,
}
