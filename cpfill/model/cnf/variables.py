"""The Boolean variables of a Model, and the channelling clauses between slots and cells.

A cell literal means that a cell contains a symbol, and a placement literal that a slot contains a
word. A slot with few words has a placement variable per word. A slot with many is a *graph slot*: a
word graph constrains its cells, and its placement literals are defined on demand.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from math import comb

from cpfill.context import SearchContext
from cpfill.model import rules
from cpfill.model.bitsets import list_members
from cpfill.model.cnf.formula import FALSE, TRUE, Formula, create_size_error
from cpfill.model.lexicon import BLANK, BLANK_CHARACTER
from cpfill.model.model import Model, Placement, Solution
from cpfill.model.rules import SlotVariable
from cpfill.puzzle.grid import Line
lazy from cpfill.model.cnf.wordgraph import WordGraph

MAX_PLACED_LETTERS = 6_000_000  # one clause each; about 1.5 GB in a solver
FIRST_PLACEMENT = TRUE + 1
MIN_GRAPH_WORDS = 100  # below this, the saving is less than the cost of importing NumPy
# NoRepeats is encoded pairwise for graph slots, so the threshold grows with the pair count.
GRAPH_WORDS_PER_PAIR = 0.25
# The other rules need an explicit variable for every placement.
GRAPH_COMPATIBLE_RULES = (
    rules.NoRepeats,
    rules.MaxShared,
    rules.Completable,
    rules.Required,
    rules.Pangram,
)


class Cnf:
    """A Model in conjunctive normal form: the formula and the meaning of its variables.

    Placement variables are numbered first, then cell variables, then auxiliary variables.
    `with_scores` adds a layer for the word's score to each word graph.
    """

    def __init__(self, model: Model, context: SearchContext, with_scores: bool = False) -> None:
        self.model, self.context, self.formula = model, context, Formula()
        self.graph_slots = _select_graph_slots(model, context)
        _check_size(model, self.graph_slots, context)
        self.placements: list[Placement] = []  # placement i is variable FIRST_PLACEMENT + i
        self.word_literals: list[dict[str, int]] = []  # per slot, the literals defined so far
        # Per cell and letter, the placement variables that write that letter.
        self.placements_by_cell: list[dict[str, list[int]]] = [
            defaultdict(list) for _ in model.symbols
        ]
        self._graphs: dict[tuple[int, int], WordGraph] = {}
        self._with_scores = with_scores
        self._score_literals: dict[int, list[tuple[int, int]]] = {}
        self._assignments: dict[tuple[str, ...], list[dict[int, int]]] = {}
        self._occurrences: dict[Placement, int] = {}
        self._differences: dict[tuple[int, int], int] = {}

        for slot_index, slot in self._iter_slots():
            self._add_words(slot_index, slot)
        self.cell_literals = [self._add_cell(cell) for cell in range(len(model.symbols))]
        self.last_cell_variable = self.formula.variable_count
        # The variables up to this one determine a solution.
        self.last_solution_variable = (
            self.last_cell_variable if self.graph_slots else TRUE + len(self.placements)
        )
        self.used_literals = [
            self._link_slot(slot_index, slot) for slot_index, slot in self._iter_slots()
        ]
        self._graphs.clear()

    def get_blank_literal(self, cell: int) -> int:
        return self.cell_literals[cell].get(BLANK_CHARACTER, FALSE)

    def define_placement(self, slot: int, word: str) -> int:
        """Return the literal for "`slot` contains `word`"."""
        word_literals, cells = self.word_literals[slot], self.model.slots[slot].cells
        if slot in self.graph_slots and word not in word_literals and len(word) == len(cells):
            word_literals[word] = self.formula.define_and(self._get_letter_literals(cells, word))
        return word_literals.get(word, FALSE)

    def define_occurrence(self, slot: int, word: str) -> int:
        """Return the literal for "the cells of `slot` spell `word`", placed there or not."""
        if word not in self.word_literals[slot]:
            return FALSE
        if (slot, word) not in self._occurrences:
            letters = self._get_letter_literals(self.model.slots[slot].cells, word)
            self._occurrences[slot, word] = self.formula.define_and(letters)
        return self._occurrences[slot, word]

    def discard_definitions(self, last_variable: int) -> None:
        """Discard the on-demand literals after `last_variable`, and `formula.clauses`."""
        self.formula.variable_count = last_variable
        self.formula.clauses.clear()
        discard_literals(self._occurrences, last_variable)
        for slot in self.graph_slots:
            discard_literals(self.word_literals[slot], last_variable)

    def define_word_placements(self, word: str) -> list[int]:
        """Return the placement literals of `word` in all slots."""
        in_graphs = (self.define_placement(slot, word) for slot in self.graph_slots)
        return [
            *self.placements_by_word.get(word, ()),
            *(literal for literal in in_graphs if literal != FALSE),
        ]

    def get_graph_layers(self, cells: Sequence[int]) -> list[dict[int, int]]:
        """Return each cell's literals by symbol index, as `WordGraph.add_to_formula` requires."""
        indices = self.model.lexicon.symbol_by_letter
        return [
            {indices[s]: literal for s, literal in self.cell_literals[cell].items()}
            for cell in cells
        ]

    def get_score_literals(self, slot: int) -> list[tuple[int, int]]:
        """Return (score, literal) pairs, at most one true. Graph slots require `with_scores`."""
        if slot in self.graph_slots:
            return self._score_literals[slot]
        return [
            (self.model.lexicon.scores[word], literal)
            for word, literal in self.word_literals[slot].items()
        ]

    def define_difference(self, first: int, second: int) -> int:
        """Return the literal for "cells `first` and `second` contain different symbols"."""
        pair = min(first, second), max(first, second)
        if pair not in self._differences:
            self._differences[pair] = FALSE if first == second else self._encode_difference(*pair)
        return self._differences[pair]

    @cached_property
    def placements_by_word(self) -> dict[str, list[int]]:
        """Each word's placement variables, outside graph slots."""
        variables = defaultdict(list)
        for variable, (_, word) in enumerate(self.placements, FIRST_PLACEMENT):
            variables[word].append(variable)
        return variables

    @cached_property
    def board_variables(self) -> list[int]:
        """Variables whose values match boards one to one."""
        if not (self.model.is_ambiguous or self.graph_slots):
            return list(range(FIRST_PLACEMENT, FIRST_PLACEMENT + len(self.placements)))
        return sorted(
            {
                abs(literal)
                for symbol_literals in self.cell_literals
                for literal in symbol_literals.values()
            }
            - {TRUE}
        )

    @cached_property
    def used_literal_by_line(self) -> dict[Line, int]:
        """The "used" literal of the slot on each line."""
        return {
            slot.cells: used
            for slot, used in zip(self.model.slots, self.used_literals, strict=True)
        }

    def get_true_variables(self, literals: Sequence[int]) -> list[int]:
        """Return the true variables that `decode_solution` needs, from a full assignment."""
        return [literal for literal in literals[TRUE : self.last_solution_variable] if literal > 0]

    def decode_solution(self, true_variables: Sequence[int]) -> Solution:
        last = TRUE + len(self.placements)
        solution = [
            self.placements[literal - FIRST_PLACEMENT]
            for literal in true_variables
            if literal <= last
        ]
        if self.graph_slots:
            symbols = self.decode_symbols({TRUE, *true_variables})
            for slot in self.graph_slots:
                solution.append((slot, "".join([symbols[c] for c in self.model.slots[slot].cells])))
        return solution

    def decode_symbols(self, true_variables: set[int]) -> list[str]:
        """Return each cell's symbol. Outside a solution, a cell may have none or several."""

        def is_true(literal: int) -> bool:
            return (abs(literal) in true_variables) == (literal > 0)

        return [
            "".join([s for s, literal in symbol_literals.items() if is_true(literal)])
            for symbol_literals in self.cell_literals
        ]

    def add_blocking_clause(self, solution: Solution) -> None:
        """Exclude `solution`. All solutions use equally many slots, so no other is excluded."""
        literals = []
        for slot, word in solution:
            if slot in self.graph_slots:
                literals += self._get_letter_literals(self.model.slots[slot].cells, word)
            else:
                literals.append(self.word_literals[slot][word])
        self.formula.add_clause(*[-literal for literal in dict.fromkeys(literals)])

    def define_assignments(self, words: tuple[str, ...]) -> list[dict[int, int]]:
        """Return, for each of `words`, the literal for "it is assigned to this slot" by slot.

        Copies of a word are assigned in slot order, so the placements determine these literals.
        """
        if words not in self._assignments:
            self._assignments[words] = [
                self._define_assignment(w, words[:n].count(w)) for n, w in enumerate(words)
            ]
        return self._assignments[words]

    def _define_assignment(self, word: str, earlier_copies: int) -> dict[int, int]:
        assignments, formula = {}, self.formula
        # at_least[n]: at least n copies are in earlier slots
        at_least = [TRUE] + [FALSE] * (earlier_copies + 1)
        by_slot = defaultdict(list)
        for spelling in (word, *self.model.aliases.get(word, ())):
            for variable in self.placements_by_word[spelling]:
                by_slot[self.placements[variable - FIRST_PLACEMENT][0]].append(variable)
        for slot, variables in sorted(by_slot.items()):
            variable = formula.define_or(variables)
            assignments[slot] = formula.define_and([variable, at_least[-2], -at_least[-1]])
            at_least[1:] = [
                formula.define_or([more, formula.define_and([fewer, variable])])
                for fewer, more in pairwise(at_least)
            ]
        return assignments

    def build_variable_names(self) -> dict[int, str]:
        """Return the export name of each placement, cell and score variable."""
        model, names = self.model, {TRUE: "true"}

        def format_cell(cell: int) -> str:
            return f"r{cell // model.grid.width + 1}c{cell % model.grid.width + 1}"

        def format_slot(slot: int) -> str:
            line = model.slots[slot].cells
            return f"{format_cell(line[0])}_{model.grid.get_direction(line)}"

        for variable, (slot, word) in enumerate(self.placements, FIRST_PLACEMENT):
            names[variable] = f"{format_slot(slot)}={model.lexicon.decode(word)}"
        for cell, symbol_literals in enumerate(self.cell_literals):
            for symbol, literal in symbol_literals.items():
                if literal > TRUE:
                    label = "blank" if symbol == BLANK_CHARACTER else model.lexicon.decode(symbol)
                    names[literal] = f"{format_cell(cell)}={label}"
        for slot, literals in self._score_literals.items():
            for score, literal in literals:
                names[literal] = f"{format_slot(slot)}:score={score}"
        return names

    def _iter_slots(self) -> Iterator[tuple[int, SlotVariable]]:
        for indexed_slot in enumerate(self.model.slots):
            self.context.check_deadline()
            yield indexed_slot

    def _get_letter_literals(self, cells: Line, word: str) -> list[int]:
        return [
            self.cell_literals[cell].get(letter, FALSE)
            for cell, letter in zip(cells, word, strict=True)
        ]

    def _get_graph(self, slot_index: int) -> WordGraph:
        table, words = (
            self.model.get_table(self.model.slots[slot_index]),
            self.graph_slots[slot_index],
        )
        if (table.length, words) not in self._graphs:
            ranks = table.list_ranks(words)
            # A score's symbol is the rank of the first word that has it.
            score_layer = [table.first_rank_of_score[ranks]] if self._with_scores else []
            self._graphs[table.length, words] = WordGraph([*table.matrix[:, ranks], *score_layer])
        return self._graphs[table.length, words]

    def _add_words(self, slot_index: int, slot: SlotVariable) -> None:
        if slot_index in self.graph_slots:
            self.word_literals.append({})
            for cell, symbols in zip(slot.cells, self._get_graph(slot_index).symbols, strict=False):
                for symbol in symbols:
                    self.placements_by_cell[cell].setdefault(
                        self.model.lexicon.alphabet[symbol], []
                    )
            return
        word_literals = {
            word: self.formula.new_variable() for word in self.model.list_candidates(slot)
        }
        self.word_literals.append(word_literals)
        self.placements += [(slot_index, word) for word in word_literals]
        for position, cell in enumerate(slot.cells):
            by_letter = self.placements_by_cell[cell]
            for word, variable in word_literals.items():
                by_letter[word[position]].append(variable)

    def _add_cell(self, cell: int) -> dict[str, int]:
        """Create a literal per symbol. A free cell omits letters that no word writes there."""
        symbols = self.model.symbols[cell]
        if symbols.bit_count() == 1:
            return {self.model.lexicon.alphabet[list_members(symbols)[0]]: TRUE}
        choices = sorted(self.placements_by_cell[cell]) + (
            [BLANK_CHARACTER] if symbols & BLANK else []
        )
        if len(choices) == 2:
            literal = self.formula.new_variable()
            return {choices[0]: literal, choices[1]: -literal}
        symbol_literals = {
            symbol: self.formula.new_variable() if len(choices) > 1 else TRUE for symbol in choices
        }
        self.formula.add_exactly(1, list(symbol_literals.values()))
        return symbol_literals

    def _link_slot(self, slot_index: int, slot: SlotVariable) -> int:
        """Add the channelling clauses between `slot` and its cells. Return its "used" literal."""
        formula, word_literals = self.formula, self.word_literals[slot_index]
        if slot_index in self.graph_slots:
            self._link_graph_slot(slot_index, slot)
            return TRUE
        for position, cell in enumerate(slot.cells):
            symbol_literals = self.cell_literals[cell]
            if len(symbol_literals) > 1:
                formula.clauses += [
                    (-word_literals[word], symbol_literals[word[position]])
                    for word in word_literals
                ]
                if slot.required:
                    self._add_support_clauses(symbol_literals, word_literals, position)
        if slot.required:
            formula.add_clause(*word_literals.values())
        used = TRUE if slot.required else formula.define_or(word_literals.values())
        for end in slot.ends:
            formula.add_clause(-used, self.get_blank_literal(end))
        return used

    def _link_graph_slot(self, slot_index: int, slot: SlotVariable) -> None:
        graph, layers = self._get_graph(slot_index), self.get_graph_layers(slot.cells)
        if self._with_scores:
            literals = {rank: self.formula.new_variable() for rank in graph.symbols[-1]}
            self.formula.add_exactly(1, list(literals.values()))
            layers.append(literals)
            scores = self.model.get_table(slot).scores
            self._score_literals[slot_index] = [
                (scores[rank], literal) for rank, literal in literals.items()
            ]
        graph.add_to_formula(self.formula, layers)

    def _encode_difference(self, first: int, second: int) -> int:
        smaller, larger = sorted([self.cell_literals[first], self.cell_literals[second]], key=len)
        if len(smaller) == 1:
            return -larger.get(next(iter(smaller)), FALSE)
        differs, clauses = self.formula.new_variable(), self.formula.clauses
        for symbol, literal in smaller.items():
            if other_literal := larger.get(symbol):
                clauses += (-differs, -literal, -other_literal), (differs, -literal, other_literal)
            else:
                clauses.append((differs, -literal))
        return differs

    def _add_support_clauses(
        self, symbol_literals: dict[str, int], word_literals: dict[str, int], position: int
    ) -> None:
        """Add redundant clauses, so that unit propagation removes a letter without support."""
        clauses = {symbol: [-literal] for symbol, literal in symbol_literals.items()}
        for word, variable in word_literals.items():
            clauses[word[position]].append(variable)
        self.formula.clauses += clauses.values()


def discard_literals[Key](cache: dict[Key, int], last_variable: int) -> None:
    for key in [key for key, literal in cache.items() if abs(literal) > last_variable]:
        del cache[key]


def _select_graph_slots(model: Model, context: SearchContext) -> dict[int, int]:
    """Map the index of each slot that gets a word graph to its bitset of words."""
    if not all(isinstance(rule, GRAPH_COMPATIBLE_RULES) for rule in model.rules):
        return {}
    slots_of_length = Counter(len(slot.cells) for slot in model.slots)
    domains = {}
    for slot_index, slot in enumerate(model.slots):
        context.check_deadline()
        pair_count = comb(slots_of_length[len(slot.cells)], 2)
        words = model.get_domain(slot) if slot.required and model.is_usable(slot) else 0
        if words.bit_count() >= max(MIN_GRAPH_WORDS, GRAPH_WORDS_PER_PAIR * pair_count):
            domains[slot_index] = words
    return domains


def _check_size(model: Model, graph_slots: dict[int, int], context: SearchContext) -> None:
    slots = [slot for slot_index, slot in enumerate(model.slots) if slot_index not in graph_slots]
    if sum(len(slot.cells) * slot.words.bit_count() for slot in slots) <= MAX_PLACED_LETTERS:
        return
    letter_count = 0
    for slot in slots:
        context.check_deadline()
        letter_count += len(slot.cells) * model.get_domain(slot).bit_count()
        if letter_count > MAX_PLACED_LETTERS:
            raise create_size_error(MAX_PLACED_LETTERS)
