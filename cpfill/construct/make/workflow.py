"""The make workflow: generate an answer, then build a puzzle in which it is the only solution.

Work is counted in steps, never in seconds, so the seed determines both success and failure.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from random import Random

from cpfill.construct.make.solution_generator import AnswerGenerator, AnswerSpec
from cpfill.construct.make.uniqueness import UniquePuzzleBuilder
from cpfill.construct.make.word_pool import WordPool, WordSpan
from cpfill.context import SearchContext
from cpfill.errors import InputError
from cpfill.explain.precheck import find_capacity_violation
from cpfill.formats.crossword import Crossword
from cpfill.jobs import MIN_BLACKOUT_WORD_LENGTH, Blackout
from cpfill.messages import Message
from cpfill.puzzle.board import Board, Entry, sort_in_reading_order
from cpfill.puzzle.formatting import format_list, spell_count
from cpfill.puzzle.grid import BLOCK, Grid, Line
from cpfill.puzzle.letters import count_cells
from cpfill.puzzle.words import WordList
from cpfill.search.driver import Search

MAX_SIDE = 50  # the uniqueness proof is intractable for larger grids
CELLS_PER_ENTRY = 10  # determines the default entry count
MAX_GENERATION_WORK = 2_000_000  # spans examined: 1 to 2 s
# The minimum applies to large grids, which reach the work limit first, and the maximum to small
# ones.
MIN_GENERATION_ATTEMPTS, MAX_GENERATION_ATTEMPTS = 20, 1000
MAX_REFINEMENT_CELLS = 5000  # grid cells, summed over all attempts to make an answer unique
MIN_REFINEMENT_ATTEMPTS = 3  # regardless of grid size


@dataclass(frozen=True)
class Made:
    """A generated blackout puzzle.

    Attributes:
        puzzle: The puzzle.
        answer: Its only solution.
        decoys: Words that were placed in the grid but are not in the solution.
        seed: The seed that reproduces the puzzle.
    """

    puzzle: Blackout
    answer: Board
    decoys: tuple[Entry, ...]
    seed: int

    @property
    def crossword(self) -> Crossword:
        """The puzzle as a writable `Crossword`. Its note names the word list, without directory."""
        list_names = " + ".join(PurePath(name).name for name in self.puzzle.words.name.split(" + "))
        note = f"One solution, with the words of {list_names}. Seed {self.seed}."
        return Crossword(self.puzzle.grid, self.puzzle.lengths, notes=note)


def get_default_entry_count(grid: Grid, required_words: Sequence[str], symmetric: bool) -> int:
    """Return the default count. If `symmetric`, it is even and pairs each required word."""
    entry_count = max(2, len(grid.cells) // CELLS_PER_ENTRY, len(required_words) * (1 + symmetric))
    return entry_count + entry_count % 2 if symmetric else entry_count


def make_blackout(
    grid: Grid,
    words: WordList,
    required_words: Sequence[str],
    spec: AnswerSpec,
    decoy_count: int,
    seed: int,
    context: SearchContext,
) -> Made:
    """Generate a puzzle in the empty `grid`.

    Raises InputError if the request is infeasible, or if the attempt limits are reached.
    """
    _check_words(grid, words, required_words)
    _check_capacity(grid, required_words, spec)
    rng = Random(seed)
    pool = WordPool(grid, words, required_words, rng)
    if (word_count := pool.count_by_length.total()) < spec.entry_count + decoy_count:
        raise InputError(
            t"`entries` and `decoys` need {spec.entry_count + decoy_count} words, "
            t"but {words.name} has only {word_count} of length "
            t"{MIN_BLACKOUT_WORD_LENGTH} to {max(grid.height, grid.width)}"
        )
    generator, refinement_count = AnswerGenerator(pool, spec, rng, context), 0
    max_refinements = max(MIN_REFINEMENT_ATTEMPTS, MAX_REFINEMENT_CELLS // len(grid.cells))
    for attempt_index, answer in enumerate(generator.iter_attempts()):
        if answer:
            builder = UniquePuzzleBuilder(pool, words, answer, rng, context)
            refinement_count = refinement_count + 1
            if puzzle := builder.build_puzzle(decoy_count):
                decoys = _build_entries(pool, words, builder.decoys)
                board = _build_board(pool, puzzle, answer)
                strict_puzzle = replace(puzzle, connected=spec.connected, symmetric=spec.symmetric)
                return Made(puzzle, Search(strict_puzzle).verify_board(board), decoys, seed)
        is_out_of_work = (
            attempt_index >= MIN_GENERATION_ATTEMPTS and generator.work > MAX_GENERATION_WORK
        )
        if (
            is_out_of_work
            or attempt_index == MAX_GENERATION_ATTEMPTS
            or refinement_count == max_refinements
        ):
            break
    raise InputError(
        _describe_uniqueness_failure(decoy_count)
        if refinement_count
        else _describe_generation_failure(generator)
    )


def _check_words(grid: Grid, words: WordList, required_words: Sequence[str]) -> None:
    max_length = max(grid.height, grid.width)
    for word in required_words:
        if not MIN_BLACKOUT_WORD_LENGTH <= count_cells(word) <= max_length:
            raise InputError(
                f"words must have {MIN_BLACKOUT_WORD_LENGTH} to {max_length} letters in a "
                f"{grid.height}x{grid.width} blackout, but {word} has {count_cells(word)}"
            )
    if unlisted_words := [word for word in required_words if word not in words]:
        raise InputError(
            t"{words.name} lacks {format_list(unlisted_words)}, "
            t"so the puzzle would have no solution: `words` must contain every required word"
        )


def _check_capacity(grid: Grid, required_words: Sequence[str], spec: AnswerSpec) -> None:
    size, entries = f"{grid.height}x{grid.width}", spec.entry_count
    if not MIN_BLACKOUT_WORD_LENGTH <= max(grid.height, grid.width) <= MAX_SIDE:
        raise InputError(
            t"the longer side of `size` must be {MIN_BLACKOUT_WORD_LENGTH} to {MAX_SIDE}, "
            t"got {size}"
        )
    if entries < len(required_words):
        raise InputError(
            t"`entries` must be >= {len(required_words)}, the number of required words, "
            t"got {entries}"
        )
    lengths = Counter(map(count_cells, required_words))
    lengths[MIN_BLACKOUT_WORD_LENGTH] += entries - len(required_words)
    if overflow := find_capacity_violation(grid, +lengths):
        raise InputError(f"{size} is too small: {overflow[1]}")
    if spec.symmetric and entries % 2 and not (grid.height % 2 or grid.width % 2):
        raise InputError(
            t"`entries` must be even for a symmetric {size} answer, which has no central word, "
            t"got {entries}"
        )


def _describe_generation_failure(generator: AnswerGenerator) -> Message:
    grid, entry_count = generator.pool.grid, generator.spec.entry_count
    summary = (
        f"could not place {entry_count} entries in {grid.height}x{grid.width}: "
        f"the best attempt placed {generator.best_entry_count}"
    )
    if missing := format_list(map(generator.pool.lexicon.decode, generator.missing_words)):
        return Message(
            t"{summary} and omitted {missing}. "
            t"Increase `size`, or increase `entries` to connect the required words"
        )
    return Message(t"{summary}. Reduce `entries`, increase `size` or use a larger word list")


def _describe_uniqueness_failure(decoy_count: int) -> str:
    if decoy_count:
        return Message(
            t"could not add {spell_count(decoy_count, 'decoy')} and keep the solution unique. "
            t"Reduce `decoys`, increase `size` or use a larger word list"
        )
    return "found no filler letters that keep the solution unique. Use a more varied word list"


def _build_entries(
    pool: WordPool, words: WordList, word_by_line: dict[Line, str]
) -> tuple[Entry, ...]:
    texts = {line: pool.lexicon.decode(word) for line, word in word_by_line.items()}
    return sort_in_reading_order(
        [Entry.from_line(pool.grid, line, text, words.scores[text]) for line, text in texts.items()]
    )


def _build_board(pool: WordPool, puzzle: Blackout, answer: dict[WordSpan, str]) -> Board:
    answer_cells = {cell for span in answer for cell in span.line}
    cells = tuple(
        letter if cell in answer_cells else BLOCK for cell, letter in enumerate(puzzle.grid.cells)
    )
    entries = _build_entries(pool, puzzle.words, {span.line: word for span, word in answer.items()})
    return Board(cells, puzzle.grid.width, entries)
