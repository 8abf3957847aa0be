"""A puzzle's model, extensible with user constraints: its literals, and its CNF clauses."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from numbers import Integral
from typing import Any

from cpfill.context import SearchContext
from cpfill.errors import InputError, check_integer, check_type
from cpfill.grading.verification import decode_assignment
from cpfill.jobs import Puzzle, check_search_input
from cpfill.model.cnf.canonical import break_placement_symmetry
from cpfill.model.cnf.encoding import encode_model
from cpfill.model.cnf.formula import FALSE, TRUE, iter_block_clauses
from cpfill.model.cnf.objectives import encode_objectives
from cpfill.model.compile import compile_model
from cpfill.model.compile.common import find_aliases
from cpfill.puzzle.board import Board, Entry
from cpfill.puzzle.letters import expand_rebuses, is_letter, to_upper_case
from cpfill.puzzle.words import normalize_phrases

# A solver that has loaded the model cannot see a literal that is defined later. So all word
# literals are defined eagerly, unless the word graphs represent more placements than this.
MAX_EAGER_PLACEMENTS = 10_000


class OpenModel[Literal](ABC):
    """The encoded rules of a puzzle, with a literal for each property of a board.

    A literal is true if and only if the board has the property. It is a constant if the property is
    impossible or forced. Rows and columns are indexed from 0.
    """

    def __init__(self, puzzle: Puzzle, scored: bool) -> None:
        check_search_input(puzzle)
        self.puzzle = puzzle
        self._cnf = encode_model(compile_model(puzzle), SearchContext(), with_scores=scored)
        self._usage_literals: dict[str, int] = {}
        self._has_unique_solutions = True  # whether no two solutions have the same board
        if self._cnf.model.is_ambiguous:
            self._has_unique_solutions = break_placement_symmetry(
                self._cnf, encode_objectives(self._cnf)
            )
            if len(self._cnf.placements) <= MAX_EAGER_PLACEMENTS:
                for placement in self._cnf.placements:
                    self._cnf.define_occurrence(*placement)
        if sum(map(int.bit_count, self._cnf.graph_slots.values())) <= MAX_EAGER_PLACEMENTS:
            self._define_every_word()

    def letter(self, row: int, col: int, letter: str) -> Literal:
        """Return the literal for "the cell contains `letter`".

        Args:
            row: The cell's row.
            col: The cell's column.
            letter: A letter, or a rebus such as "[HEART]".

        Raises:
            InputError: The cell is outside the grid, or `letter` is not the content of one cell.
        """
        check_type("letter", letter, str, "a string")
        if not is_letter(to_upper_case(letter)):
            raise InputError(f"`letter` must be the content of one cell, such as A, got {letter!r}")
        symbol = self._cnf.model.lexicon.encode(to_upper_case(letter))
        return self._export_literal(
            self._cnf.cell_literals[self._get_cell_index(row, col)].get(symbol, FALSE)
        )

    def blank(self, row: int, col: int) -> Literal:
        """Return the literal for "the cell is a block or is left empty".

        Args:
            row: The cell's row.
            col: The cell's column.

        Raises:
            InputError: The cell is outside the grid.
        """
        return self._export_literal(self._cnf.get_blank_literal(self._get_cell_index(row, col)))

    def entry(self, row: int, col: int, direction: str, word: str) -> Literal:
        """Return the literal for "`word` is an entry that starts in the cell".

        Args:
            row: The first cell's row.
            col: The first cell's column.
            direction: "across" or "down".
            word: The entry's word.

        Raises:
            InputError: An argument is invalid, or a solver has the model and the literal is new.
        """
        if direction not in ("across", "down"):
            raise InputError(f"`direction` must be across or down, got {direction!r}")
        cnf, cell, word = self._cnf, self._get_cell_index(row, col), _normalize_word(word)
        if any(entry[1:4] == (row, col, direction) for entry in self._find_given_entries(word)):
            return self._export_literal(TRUE)
        self._sync_variable_count()
        slots = self._slots_by_start.get((cell, direction), [])
        # A board keeps one set of placements, so a constraint on another must not exclude it.
        get_literal = cnf.define_occurrence if cnf.model.is_ambiguous else cnf.define_placement
        placements = [
            get_literal(slot, spelling) for slot in slots for spelling in self._get_spellings(word)
        ]
        return self._export_literal(cnf.formula.define_or(placements))

    def uses(self, word: str) -> Literal:
        """Return the literal for "`word` is an entry of the board".

        Args:
            word: The entry's word.

        Raises:
            InputError: `word` is invalid, or a solver has the model and the literal is new.
        """
        self._sync_variable_count()
        return self._export_literal(self._define_usage(_normalize_word(word)))

    def _define_usage(self, word: str) -> int:
        cnf = self._cnf
        if word not in self._usage_literals:
            placements = [
                literal
                for spelling in self._get_spellings(word)
                for literal in cnf.define_word_placements(spelling)
            ]
            self._usage_literals[word] = (
                TRUE if self._find_given_entries(word) else cnf.formula.define_or(placements)
            )
        return self._usage_literals[word]

    def _define_every_word(self) -> None:
        model = self._cnf.model
        words = [*self._cnf.placements_by_word]
        for slot in self._cnf.graph_slots:
            words += model.list_candidates(model.slots[slot])
        for word in map(model.lexicon.decode, words):
            self._define_usage(word)
            self._define_usage(expand_rebuses(word))

    @abstractmethod
    def _export_literal(self, literal: int) -> Literal:
        """Flush any new clauses, and convert a formula literal to the solver's type."""

    @abstractmethod
    def _sync_variable_count(self) -> None:
        """Update the formula's size, so that new variables skip those that the user added."""

    def _decode_board(self, true_variables: set[int]) -> Board:
        board, violations = decode_assignment(self.puzzle, self._cnf, true_variables)
        if board is None or violations:
            raise InputError(f"the assignment is not a solution of the model: {violations[0]}")
        return board

    def _get_cell_index(self, row: int, col: int) -> int:
        grid = self.puzzle.grid
        for name, index, size in (("row", row, grid.height), ("col", col, grid.width)):
            check_integer(name, index)
            if not 0 <= index < size:
                raise InputError(f"`{name}` must be from 0 to {size - 1}, got {index}")
        return row * grid.width + col

    def _find_given_entries(self, word: str) -> list[Entry]:
        return [
            e for e in self._cnf.model.given_entries if word in (e.word, expand_rebuses(e.word))
        ]

    def _get_spellings(self, word: str) -> list[str]:
        """Return the encoded spellings of `word`, which include rebuses if it has none itself."""
        lexicon = self._cnf.model.lexicon
        coded = lexicon.encode(word)
        return self._aliases.get(coded, [coded] if coded in lexicon.scores else [])

    @cached_property
    def _aliases(self) -> dict[str, list[str]]:
        return find_aliases(self._cnf.model.lexicon)

    @cached_property
    def _slots_by_start(self) -> dict[tuple[int, str], list[int]]:
        """The slot indices, by first cell and direction."""
        slots: dict[tuple[int, str], list[int]] = {}
        for slot_index, slot in enumerate(self._cnf.model.slots):
            start = slot.cells[0], self.puzzle.grid.get_direction(slot.cells)
            slots.setdefault(start, []).append(slot_index)
        return slots


class _ClauseList(list[list[int]]):
    """A list that records whether it has been iterated or copied, as loading a solver does."""

    is_loaded = False

    def __iter__(self) -> Iterator[list[int]]:
        self.is_loaded = True
        return super().__iter__()

    # The built-in versions of these copy the items without calling `__iter__`.
    def __getitem__(self, index: Any) -> Any:
        self.is_loaded |= isinstance(index, slice)
        return super().__getitem__(index)

    def __add__(self, other: list[Any]) -> list[Any]:
        return [*self, *other]

    def __radd__(self, other: list[Any]) -> Any:
        self.is_loaded = True
        return NotImplemented  # so that `other += self` still extends `other` in place

    def copy(self) -> list[list[int]]:
        return [*self]


class CnfModel(OpenModel[int]):
    """The model as `clauses`: lists of literals, numbered as in DIMACS.

    In a large fill `entry` and `uses` add clauses, so call them before loading a solver. Once
    `clauses` has been iterated or copied, a call that needs new clauses raises InputError.
    """

    def __init__(self, puzzle: Puzzle) -> None:
        super().__init__(puzzle, scored=False)
        formula = self._cnf.formula
        formula.expand_cardinality_constraints(self._cnf.context)
        self._tracked_clauses = _ClauseList(map(list, formula.clauses))
        self.clauses: list[list[int]] = self._tracked_clauses
        formula.clauses.clear()  # from now on it holds only the definitions of later literals
        while formula.blocks:
            self.clauses += iter_block_clauses(formula.blocks.pop())
        # the last variable whose definition is in `clauses`
        self._last_defined = formula.variable_count
        # the formula's size covers these clauses' variables
        self._scanned_clause_count = len(self.clauses)

    @property
    def variables(self) -> int:
        """The current number of variables, including those that you have added to `clauses`."""
        self._sync_variable_count()
        return self._cnf.formula.variable_count

    def new_variable(self) -> int:
        """Return a new variable, which the model will not reuse for a later literal."""
        self._sync_variable_count()
        return self._cnf.formula.new_variable()

    def board(self, literals: Iterable[int]) -> Board:
        """Decode a SAT assignment.

        Args:
            literals: The assignment, such as the value of python-sat's `get_model()`.

        Returns:
            The verified board.

        Raises:
            InputError: `literals` is None, or is not a solution of the model.
        """
        return self._decode_board(self._to_literal_set(literals))

    def exclude(self, literals: Iterable[int]) -> list[int]:
        """Build a blocking clause.

        Args:
            literals: A SAT assignment.

        Returns:
            A clause that excludes the assignment's board, and no other board.

        Raises:
            InputError: `literals` is None.
        """
        values = self._to_literal_set(literals)
        return [-n if n in values else n for n in self._cnf.board_variables] or [FALSE]

    def _to_literal_set(self, literals: Iterable[int]) -> set[int]:
        if literals is None:
            raise InputError("`literals` is None: the solver has found no solution")
        check_type("literals", literals, Iterable, "a list of literals")
        values = set(literals)
        check_type("each of `literals`", next(iter(values), TRUE), Integral, "a whole number")
        return values

    def _sync_variable_count(self) -> None:
        indices = range(self._scanned_clause_count, len(self.clauses))  # slicing sets `is_loaded`
        added = (abs(literal) for index in indices for literal in self.clauses[index])
        self._cnf.formula.variable_count = max([self._cnf.formula.variable_count, *added])
        self._scanned_clause_count = len(self.clauses)

    def _export_literal(self, literal: int) -> int:
        formula = self._cnf.formula
        if not self._tracked_clauses.is_loaded:
            self.clauses += map(list, formula.clauses)
            formula.clauses.clear()
            self._last_defined = formula.variable_count
        elif abs(literal) > self._last_defined:
            raise InputError(
                "this literal needs new clauses, but `clauses` has already been read: "
                "call `entry` and `uses` before loading a solver"
            )
        return literal


def to_cnf(puzzle: Puzzle) -> CnfModel:
    """Encode a puzzle as clauses for any SAT solver.

    Args:
        puzzle: The puzzle to encode.

    Returns:
        A model to which you can add your own clauses.

    Raises:
        InputError: The puzzle is invalid, or too large to encode.
    """
    return CnfModel(puzzle)


def _normalize_word(phrase: str) -> str:
    check_type("word", phrase, str, "a string")
    return normalize_phrases([phrase], "word")[0]
