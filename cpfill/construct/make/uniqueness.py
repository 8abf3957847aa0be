"""Counterexample-guided refinement: add decoys and filler until the answer is the only solution.

A board that kept only the answer's cells would have fewer letters in its words than the lengths
require, so every other board keeps a cell outside the answer. In each round a SAT solver finds
other boards, and one such cell of each gets a new letter. A round that finds none proves
uniqueness.

On a large grid that proof can be a hard counting argument. Then only *dominated* words stay outside
the answer: those that conflict with a longer answer word. The longest words then have no
alternative, which rules out the alternatives to the next longest, and so on, with little search.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from random import Random

from cpfill.construct.make.classroom import load_unfit_words
from cpfill.construct.make.word_pool import WordPool, WordSpan
from cpfill.context import SearchContext
from cpfill.engines.base import EngineFallbackError
from cpfill.engines.satsolver import SatSolver
from cpfill.jobs import MIN_BLACKOUT_WORD_LENGTH, Blackout
from cpfill.model.cnf.encoding import encode_model
from cpfill.model.compile import compile_model
from cpfill.model.model import Model
from cpfill.puzzle.grid import Line
from cpfill.puzzle.letters import iter_slices
from cpfill.puzzle.words import WordList

MAX_ROUNDS = 60  # refinement rounds per answer
MAX_UNDECIDED_ROUNDS = 8  # rounds per answer that may reach PROPAGATION_LIMIT
PROPAGATION_LIMIT = 800_000  # per search for another board: about 0.1 s
MAX_LETTER_ATTEMPTS = 8  # per changed cell, to find a letter that forms no new word
# A decoy that conflicts with fewer answer words could nearly always replace one of them.
MIN_DECOY_CONFLICTS = 2


class UniquePuzzleBuilder:
    """Builds a puzzle around `answer`, whose words are encoded by the lexicon of `pool`."""

    def __init__(
        self,
        pool: WordPool,
        words: WordList,
        answer: dict[WordSpan, str],
        rng: Random,
        context: SearchContext,
    ) -> None:
        self._pool, self._words, self._answer = pool, words, answer
        self._rng, self._context = rng, context
        self._lengths = tuple(sorted(map(len, answer.values())))
        self._answer_spans_by_cell: dict[int, list[WordSpan]] = {}
        self._cells = rng.choices(pool.filler_letters, k=len(pool.grid.cells))
        for span, word in answer.items():
            self._write_word(span.line, word)
            for cell in span.line:
                self._answer_spans_by_cell.setdefault(cell, []).append(span)
        self.decoys: dict[Line, str] = {}
        self._rejected_lines: set[Line] = set()  # lines from which a decoy was removed
        self._used_edges: set[tuple[int, int]] = set()  # adjacent cell pairs in an entry or decoy
        self._undecided_round_count = 0

    def build_puzzle(self, decoy_count: int) -> Blackout | None:
        """Return a puzzle with a proved unique solution, or None if the decoys or proof fail."""
        for _ in range(MAX_ROUNDS):
            if self._undecided_round_count == MAX_UNDECIDED_ROUNDS or not self._add_decoys(
                decoy_count
            ):
                return None
            grid = self._pool.grid.with_cells(map(self._pool.lexicon.decode, self._cells))
            puzzle = Blackout(grid, self._lengths, self._words)
            model, cells = compile_model(puzzle, self._context), list(self._iter_offensive_cells())
            try:
                for cell in self._iter_counterexample_cells(model):
                    cells.append(cell)
                if not cells:
                    return puzzle
            except EngineFallbackError:
                self._undecided_round_count += 1
                cells += self._iter_undominated_cells(model)
            for cell in cells:
                self._replace_letter(cell)
        return None

    def _iter_counterexample_cells(self, model: Model) -> Iterator[int]:
        """Yield cells such that every other board keeps at least one of them.

        Raises EngineFallbackError if a search reaches PROPAGATION_LIMIT.
        """
        variables = encode_model(model, self._context)
        selectors = variables.used_literal_by_line
        variables.formula.add_clause(*(-selectors[span.line] for span in self._answer))
        solver = SatSolver(variables.formula, self._context)
        while is_satisfiable := solver.solve_limited(propagation_limit=PROPAGATION_LIMIT):
            true_literals = set(solver.get_assignment())
            selected_cell = self._select_cell_to_change(
                tuple(
                    cell for line in selectors if selectors[line] in true_literals for cell in line
                )
            )
            yield selected_cell
            solver.add_clause([variables.get_blank_literal(selected_cell)])
        if is_satisfiable is None:
            raise EngineFallbackError(
                "it found neither another board nor a proof that there is none"
            )

    def _list_occupied_lines(self) -> list[Line]:
        return [*self.decoys, *(span.line for span in self._answer)]

    def _write_word(self, line: Line, word: str) -> None:
        for cell, letter in zip(line, word, strict=True):
            self._cells[cell] = letter

    def _add_decoys(self, decoy_count: int) -> bool:
        fixed_letters = {
            cell: self._cells[cell] for line in self._list_occupied_lines() for cell in line
        }
        used_words = {*self._answer.values(), *self.decoys.values()}
        self._used_edges = {pair for line in self._list_occupied_lines() for pair in pairwise(line)}
        lines = self._iter_decoy_lines()
        while len(self.decoys) < decoy_count:
            if (line := next(lines, None)) is None:
                return False
            if word := self._pool.sample_word(line, fixed_letters, used_words):
                self.decoys[line] = word
                used_words.add(word)
                self._used_edges.update(pairwise(line))
                fixed_letters.update(zip(line, word, strict=True))
                self._write_word(line, word)
        return True

    def _iter_decoy_lines(self) -> Iterator[Line]:
        """Yield lines with the answer's lengths, which mislead most, then other lengths."""
        answer_lengths = Counter(self._lengths)
        other_lengths = Counter(
            size for size in sorted(self._pool.count_by_length) if size not in answer_lengths
        )
        stages = (
            [] if self._undecided_round_count else [(answer_lengths, self._has_enough_conflicts)]
        )
        for lengths, predicate in [
            *stages,
            (answer_lengths, self._is_dominated),
            (other_lengths, bool),
        ]:
            # One queue per length keeps the many short spans from dominating.
            queues = {size: filter(predicate, self._iter_available_spans(size)) for size in lengths}
            while queues:
                self._context.check_deadline()
                [length] = self._rng.choices(
                    list(queues), [lengths[size] / size for size in queues]
                )
                if span := next(queues[length], None):
                    yield span.line
                else:
                    del queues[length]

    def _iter_available_spans(self, length: int) -> Iterator[WordSpan]:
        """Yield spans that may cross answer words and decoys, but run along none of them."""
        for span in self._pool.list_spans(length):
            if span.line not in self._rejected_lines and self._used_edges.isdisjoint(
                pairwise(span.line)
            ):
                yield span

    def _find_conflicts(self, span: WordSpan) -> set[WordSpan]:
        """Return the answer spans that `span` would extend, run along or lie beside."""
        spans_by_cell, (line, ends, down) = self._answer_spans_by_cell, span
        side_cells = [
            side
            for cell in line
            if cell not in spans_by_cell
            for side in self._pool.get_side_cells(cell, down)
        ]
        collinear = {
            other for cell in line for other in spans_by_cell.get(cell, ()) if other.down == down
        }
        return collinear.union(*(spans_by_cell.get(cell, ()) for cell in (*ends, *side_cells)))

    def _has_enough_conflicts(self, span: WordSpan) -> bool:
        return len(self._find_conflicts(span)) >= MIN_DECOY_CONFLICTS

    def _is_dominated(self, span: WordSpan) -> bool:
        return any(len(other.line) > len(span.line) for other in self._find_conflicts(span))

    def _iter_offensive_cells(self) -> Iterator[int]:
        """Yield a cell of each offensive word that is not inside an answer word or decoy."""
        occupied_lines = self._list_occupied_lines()
        for slot in self._pool.grid.slots:
            for line in self._find_word_lines(slot, load_unfit_words()):
                if not any(set(line).issubset(other) for other in occupied_lines):
                    yield self._select_cell_to_change(line)

    def _find_word_lines(self, slot: Line, words: frozenset[str]) -> list[Line]:
        text = "".join([self._cells[cell] for cell in slot])
        slices = iter_slices(len(slot), MIN_BLACKOUT_WORD_LENGTH)
        return [slot[part] for part in slices if text[part] in words]

    def _iter_undominated_cells(self, model: Model) -> Iterator[int]:
        """Yield a cell of each non-answer word that conflicts with no longer answer word."""
        for line, ends, *_ in model.slots:
            span = WordSpan(line, ends, model.grid.get_direction(line) == "down")
            if not self._answer_spans_by_cell.keys() >= set(line) and not self._is_dominated(span):
                yield self._select_cell_to_change(line)

    def _select_cell_to_change(self, cells: Line) -> int:
        """Return the non-answer cell in `cells` that belongs to the fewest decoys."""
        decoy_counts = Counter(cell for line in self.decoys for cell in line)
        non_answer_cells = [cell for cell in cells if cell not in self._answer_spans_by_cell]
        return min(non_answer_cells, key=lambda cell: decoy_counts[cell] + self._rng.random())

    def _replace_letter(self, cell: int) -> None:
        for line in [line for line in self.decoys if cell in line]:
            del self.decoys[line]
            self._rejected_lines.add(line)
        sampled_letters = self._rng.choices(self._pool.filler_letters, k=MAX_LETTER_ATTEMPTS)
        for letter in [letter for letter in sampled_letters if letter != self._cells[cell]]:
            self._cells[cell] = letter
            if not self._is_in_listed_word(cell):
                return

    def _is_in_listed_word(self, cell: int) -> bool:
        decode_word, width = self._pool.lexicon.decode, self._pool.grid.width
        row, column = divmod(cell, width)
        across, down = self._cells[row * width : (row + 1) * width], self._cells[column::width]
        return any(
            decode_word("".join(line[start : start + length])) in self._words
            for line, position in ((across, column), (down, row))
            for length in set(self._lengths)
            for start in range(max(0, position - length + 1), min(position, len(line) - length) + 1)
        )
