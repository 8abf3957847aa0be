"""Candidate words for the open slots of a fill, and whether each extends to a complete fill."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from cpfill.context import SearchContext
from cpfill.errors import InputError, check_type
from cpfill.jobs import Fill
from cpfill.model.bitsets import list_members
from cpfill.model.compile import compile_model
from cpfill.puzzle.words import normalize_phrases
from cpfill.search.fill_operations import attempt_fill, propagate_domains

TRIAL_FAILURE_LIMIT = 6  # failed beams, after which a word is left undecided


class Trial(NamedTuple):
    """The result of trying one word in a slot."""

    word: str
    score: int
    fillable: bool | None  # None if a short search neither filled the grid nor ruled the word out


class Fits:
    """The domains of the open slots and cells after constraint propagation.

    `consistent` is false if propagation proves that there is no fill. All domains would then be
    empty, so each slot is filtered by its own letters only.
    """

    def __init__(self, puzzle: Fill, context: SearchContext) -> None:
        check_type("puzzle", puzzle, Fill, "a Fill")
        self._puzzle = puzzle
        self._model = model = compile_model(puzzle, context)
        self._root = root = propagate_domains(model, context)
        self.consistent = root is not None
        self._words = root.words if root else list(map(model.get_domain, model.slots))

    def count(self, slot: str) -> int:
        """Return the number of words that fit a slot.

        Args:
            slot: A slot name, such as "17A".

        Raises:
            InputError: `slot` is not an open slot of the puzzle.
        """
        return self._words[_find_slot_index(self._puzzle, slot)].bit_count()

    def words(self, slot: str) -> Iterator[tuple[str, int]]:
        """List the words that fit a slot.

        Args:
            slot: A slot name, such as "17A".

        Returns:
            An iterator of (word, score), highest score first.

        Raises:
            InputError: `slot` is not an open slot of the puzzle.
        """
        slot_index, lexicon = _find_slot_index(self._puzzle, slot), self._model.lexicon
        candidates = self._model.get_table(self._model.slots[slot_index]).list_words(
            self._words[slot_index]
        )
        return ((lexicon.decode(word), lexicon.scores[word]) for word in candidates)

    def letters(self) -> dict[int, list[str]]:
        """Return the letters that fit each open cell, by row-major cell index from 0."""
        lexicon = self._model.lexicon
        symbols = self._root.letters if self._root else self._compute_slot_symbols()
        return {
            cell: [
                lexicon.decode(lexicon.alphabet[symbol]) for symbol in list_members(symbols[cell])
            ]
            for cell in sorted(self._puzzle.cells_to_fill)
        }

    def _compute_slot_symbols(self) -> list[int]:
        symbols = list(self._model.symbols)
        for slot, words in zip(self._model.slots, self._words, strict=True):
            for cell, column in zip(slot.cells, self._model.get_table(slot).index, strict=True):
                symbols[cell] &= sum(
                    1 << symbol for symbol, word_mask in enumerate(column) if words & word_mask
                )
        return symbols


def suggest_words(puzzle: Fill, name: str, context: SearchContext) -> list[tuple[str, int]]:
    _find_slot_index(puzzle, name)  # validates `name` before propagating
    fits = Fits(puzzle, context)
    return list(fits.words(name)) if fits.consistent else []


def iter_trials(
    puzzle: Fill, name: str, words: Iterable[str] | None, context: SearchContext, seed: int
) -> Iterator[Trial]:
    slot_index, model = _find_slot_index(puzzle, name), compile_model(puzzle, context)
    lexicon, slots = model.lexicon, list(model.slots)
    requested_words = (
        None if words is None else list(map(lexicon.encode, normalize_phrases(words, "words")))
    )

    def iter_results() -> Iterator[Trial]:
        slot, candidates = model.slots[slot_index], requested_words
        table = model.get_table(slot)
        if candidates is None:
            domains = propagate_domains(model, context)
            candidates = table.list_words(domains.words[slot_index]) if domains else []
        for word in candidates:
            context.check_deadline()
            slots[slot_index] = slot._replace(words=slot.words & table.to_bitset([word]))
            restricted_model = replace(model, slots=tuple(slots))
            attempt = attempt_fill(restricted_model, context, seed, TRIAL_FAILURE_LIMIT)
            fillable = attempt.board is not None if attempt.is_decided else None
            yield Trial(lexicon.decode(word), lexicon.scores.get(word, 0), fillable)

    return context.iter_with_pauses(iter_results())


def _find_slot_index(puzzle: Fill, name: str) -> int:
    check_type("puzzle", puzzle, Fill, "a Fill")
    grid, line = puzzle.grid, puzzle.grid.find_slot(name)
    if line in puzzle.given_slots:
        raise InputError(
            f"{grid.get_slot_name(line)} is complete already: {grid.get_text(line)}; use revise"
        )
    if line not in puzzle.slots_to_fill:
        raise InputError(
            f"{grid.get_slot_name(line)} lies outside the region, or has an optional cell"
        )
    return puzzle.slots_to_fill.index(line)
