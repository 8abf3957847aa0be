"""Minimal-change repair: find fills that differ from the old answers in few entries."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

from cpfill.context import SearchContext
from cpfill.engines.base import EngineFallbackError
from cpfill.engines.table.minimal_change import MinimalChangeSearch
from cpfill.errors import InternalError, OffensiveFillError
from cpfill.formats.wordlists.stems import find_related_entries
from cpfill.jobs import Fill
from cpfill.model.compile import compile_model
from cpfill.model.model import Solution
from cpfill.oracle.verify import find_violations
from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import Line
from cpfill.puzzle.letters import expand_rebuses
from cpfill.puzzle.words import WordList
from cpfill.search.fill_operations import tighten_score_bound

# The score of an old answer that the list lacks: it may stay, but is never chosen as a new word.
UNLISTED_SCORE = -1


class FillRepairer:
    """Searches for fills of `puzzle` that are close to `old_answers`, a mapping by slot.

    `puzzle` holds only the letters that must stay. An old answer may stay even if it is unlisted or
    scores below `min_score`, unless its slot is in `slots_to_change`. With `distinct_lemmas`, no
    new entry shares a lemma or a stem with another entry. No new entry is offensive.
    """

    def __init__(
        self,
        puzzle: Fill,
        old_answers: Mapping[Line, str],
        context: SearchContext,
        seed: int = 0,
        *,
        slots_to_change: Collection[Line] = (),
        distinct_lemmas: bool = True,
    ) -> None:
        self._context, self._seed = context, seed
        scores = puzzle.words.scores
        answers = {
            expand_rebuses(old_answers[slot])
            for slot in puzzle.slots_to_fill
            if slot in old_answers
        }
        unlisted = frozenset(word for word in answers if word not in scores)
        min_old_score = min(
            (scores.get(word, UNLISTED_SCORE) for word in answers), default=puzzle.min_score
        )
        self._relaxed_puzzle = replace(  # allows every old answer
            puzzle,
            words=extend_word_list(puzzle.words, unlisted, UNLISTED_SCORE)
            if unlisted
            else puzzle.words,
            min_score=min(puzzle.min_score, min_old_score),
        )
        model = compile_model(self._relaxed_puzzle, context)
        self._old_words = [
            model.lexicon.encode(old_answers.get(slot.cells, "")) for slot in model.slots
        ]
        slots = []
        for slot, word in zip(model.slots, self._old_words, strict=True):
            words = model.get_table(slot)
            new_words, old_word_set = (
                words.select_by_min_score(puzzle.min_score),
                words.to_bitset([word]),
            )
            allowed = (
                new_words & ~old_word_set
                if slot.cells in slots_to_change
                else new_words | old_word_set
            )
            slots.append(slot._replace(words=slot.words & allowed))
        self._model = replace(model, slots=tuple(slots))
        self._distinct_lemmas = distinct_lemmas
        self._offensive_word = ""  # the last one that was rejected
        self._search = self._create_search(self._old_words)

    def find_nearest_fill(self) -> Board | None:
        """Return the fill with the fewest changes found, or None if no fill exists.

        Raises EngineFallbackError if every fill found introduces same-lemma words. Without
        `distinct_lemmas`, raises OffensiveFillError if every fill found has an offensive entry.
        """
        try:
            solution = self._search.find_closest()
        except EngineFallbackError:
            if self._distinct_lemmas:
                raise
            raise OffensiveFillError.from_word(self._offensive_word) from None
        return None if solution is None else self._build_verified_board(solution)

    def find_nearby_fill(self) -> Board | None:
        """Search briefly for a fill with few changes. None does not prove infeasibility."""
        solution = self._search.find_exact()
        return None if solution is None else self._build_verified_board(solution)

    def iter_alternatives(self, line: Line) -> Iterator[Board]:
        """Yield a fill with few changes for each word that the slot `line` can take."""
        slot_index = self._relaxed_puzzle.slots_to_fill.index(line)
        return map(self._build_verified_board, self._search.iter_alternatives(slot_index))

    def tighten_bound(self, improve: float) -> None:
        """Lower the context's bound on the mean score, in a fraction of `improve` seconds."""
        tighten_score_bound(self._model, self._context, improve, UNLISTED_SCORE)

    def iter_improving_fills(self, score_threshold: float, max_changes: int) -> Iterator[Board]:
        """Yield improving fills, each within `max_changes` changes of the previous one.

        The old answers must form a valid fill. Each step replaces an entry that scores below
        `score_threshold`, lowest score first. Repairs that need fewer changes are tried first.
        """
        scores, words, search = self._model.lexicon.scores, self._old_words, self._search
        for change_count in range(1, max_changes + 1):
            for slot in sorted(range(len(words)), key=lambda slot: scores[words[slot]]):
                if scores[words[slot]] < score_threshold and (
                    solution := search.find_improvement(slot, change_count)
                ):
                    words = [word for _, word in solution]
                    search = self._create_search(words)
                    yield self._build_verified_board(solution)

    def _create_search(self, old_words: list[str]) -> MinimalChangeSearch:
        def find_rejected_slot(solution: Solution) -> int | None:
            """Return a slot whose new word is offensive or related to another entry, if any."""
            decode_word = self._model.lexicon.decode
            entries = [entry.word for entry in self._model.given_entries]
            entries += (decode_word(word) for _, word in solution)
            related_entries = find_related_entries(entries if self._distinct_lemmas else ())
            for slot, encoded_word in solution:
                if encoded_word == old_words[slot]:
                    continue
                if self._relaxed_puzzle.rejects_as_offensive(word := decode_word(encoded_word)):
                    self._offensive_word = word
                    return slot
                if expand_rebuses(word) in related_entries:
                    return slot
            return None

        return MinimalChangeSearch(
            self._model, old_words, self._context, self._seed, find_rejected_slot
        )

    def _build_verified_board(self, solution: Solution) -> Board:
        board = self._model.build_board(solution)
        if violations := find_violations(self._relaxed_puzzle, board):
            raise InternalError(f"revising gave a wrong board ({violations[0]}):\n{board}")
        entries = (
            entry._replace(score=None) if entry.score == UNLISTED_SCORE else entry
            for entry in board.entries
        )
        return replace(board, entries=tuple(entries))


@lru_cache(maxsize=1)
def extend_word_list(words: WordList, extra_words: frozenset[str], score: int) -> WordList:
    """Return `words` plus `extra_words` at `score`. Cached, because indexing a list is slow."""
    return replace(words, scores={**words.scores, **dict.fromkeys(sorted(extra_words), score)})
