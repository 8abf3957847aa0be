"""Infeasibility proofs by counting arguments, for which a solver would take exponential time.

Each check is sound: its conflict is infeasible with all other inputs relaxed. None searches or
scans a long word list, so they are cheap enough to run before every solve.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from cpfill.explain.inputs import (
    Cause,
    count_required_uses,
    create_inputs,
    list_enabled_options,
)
from cpfill.jobs import (
    MIN_BLACKOUT_WORD_LENGTH,
    Blackout,
    Fill,
    Place,
    PlaceRule,
    Puzzle,
    Theme,
)
from cpfill.messages import Message
from cpfill.model.compile.blackout import iter_word_occurrences
from cpfill.model.compile.spelling import fits_line, may_use_rebus
from cpfill.model.hypergraph import group_by_shared_letters
from cpfill.model.rules import Input, InputType, Option
from cpfill.puzzle.formatting import (
    format_limited_count,
    format_list,
    format_parenthetical,
    format_same_count,
    format_sized_count,
    spell_count,
    spell_number,
)
from cpfill.puzzle.grid import BLOCK, Grid, Line
from cpfill.puzzle.letters import count_cells, split_into_cells
from cpfill.puzzle.style import Symmetry

MAX_SCANNED_WORDS = 5_000  # counting these by length takes under a millisecond

Causes = Iterator[Cause]


def run_precheck(puzzle: Puzzle) -> Cause | None:
    """Return why `puzzle` is infeasible, if a cheap check proves it. None is inconclusive.

    Proving a conflict minimal usually needs a solver: see `explain_infeasibility`.
    """
    match puzzle:
        case Blackout():
            causes = _check_blackout(puzzle)
        case Place() | Theme() if any(may_use_rebus(w, puzzle.grid.letters) for w in puzzle.words):
            return None  # the checks assume one letter per cell
        case Theme():
            causes = _check_theme(puzzle)
        case Fill():
            causes = _check_fill(puzzle)
        case Place(rule=PlaceRule.SLOTS):
            causes = _check_fill_in(puzzle)
        case Place(rule=PlaceRule.FREE):
            causes = _check_free_placement(puzzle)
        case Place():
            causes = _check_crisscross(puzzle)
    return next(causes, None)


def find_capacity_violation(grid: Grid, lengths: Counter[int]) -> tuple[int, str] | None:
    """Return a length whose words, with all longer ones, exceed the grid's capacity, and why."""
    line_lengths = Counter(map(len, grid.slots))
    word_count = letter_count = 0
    for length in sorted(lengths, reverse=True):
        word_count = word_count + lengths[length]
        letter_count = letter_count + lengths[length] * length
        # Count each run and each line with one extra cell, for the separator.
        max_words = sum(
            (size + 1) // (length + 1) * line_count for size, line_count in line_lengths.items()
        )
        cell_count = sum(
            (size + 1) * line_count for size, line_count in line_lengths.items() if size >= length
        )
        words_text = f"{spell_count(word_count, 'word')} of {spell_number(length)} letters or more"
        if word_count > max_words:
            return (
                length,
                f"there are {words_text}, but the grid has room for only {spell_number(max_words)}",
            )
        if letter_count + word_count > cell_count:
            return length, (
                f"the {words_text} have {letter_count:,} letters, but with gaps between them "
                f"the grid's lines hold only {cell_count - word_count:,}"
            )
    return None


def _check_blackout(puzzle: Blackout) -> Causes:
    quotas, longest = Counter(puzzle.lengths), _get_max_line_length(puzzle.grid)
    for length, count in sorted(quotas.items(), reverse=True):
        conflict = [Input(InputType.LENGTH, length)]
        if length < MIN_BLACKOUT_WORD_LENGTH:
            yield Cause(f"+{length} is asked for, but a word has at least three letters", conflict)
        if length > longest:
            yield Cause(f"+{length} is asked for, and the longest line has {longest}", conflict)
        lines_by_word: dict[str, list[Line]] = {}
        for line, _, word in iter_word_occurrences(puzzle, length):
            lines_by_word.setdefault(word, []).append(line)
            if len(lines_by_word) == count:
                break
        else:
            lines = [line for word_lines in lines_by_word.values() for line in word_lines]
            message = (
                f"the grid holds {format_limited_count(len(lines_by_word), length)}"
                f"{format_parenthetical(lines_by_word)}, "
                f"but {spell_number(count)} {'is' if count == 1 else 'are'} asked for"
            )
            repeats = ", and no word may be used twice" if len(lines) >= count else ""
            yield Cause(message + repeats, conflict, lines)
    if violation := find_capacity_violation(puzzle.grid, quotas):
        yield Cause(
            violation[1],
            create_inputs(InputType.LENGTH, sorted(n for n in quotas if n >= violation[0])),
        )
    for word in puzzle.required if _has_no_rebus(puzzle.grid) else ():
        length = count_cells(word)
        if word not in puzzle.words:
            yield _create_required_word_cause(word, "it is not in the word list")
        if length not in quotas:
            yield _create_required_word_cause(
                word, f"it has {length} letters, and +{length} is not asked for"
            )
        if all(word != hidden for _, _, hidden in iter_word_occurrences(puzzle, length)):
            yield _create_required_word_cause(word, "the grid does not spell it")


def _has_no_rebus(grid: Grid) -> bool:
    return not any(symbol.startswith("[") for symbol in grid.letters)


def _create_required_word_cause(word: str, explanation: str, *other_inputs: Input) -> Cause:
    return Cause(
        f"{word} is required, but {explanation}", [Input(InputType.REQUIRED, word), *other_inputs]
    )


def _check_theme(puzzle: Theme) -> Causes:
    by_length, grid = _group_by_length(puzzle.words, count_cells), puzzle.grid
    yield from _check_slot_counts(puzzle, by_length)
    for length, words in by_length.items() if puzzle.symmetric else ():
        if len(words) % 2 and not any(
            len(s) == length and Symmetry.TURN.map_line(grid, s) == s for s in grid.slots
        ):
            yield Cause(
                Message(
                    t"`symmetric` pairs words of equal length, "
                    t"but {format_sized_count(len(words), length)}"
                    t"{format_parenthetical(words)} cannot pair "
                    t"up, and no central slot has that length"
                ),
                [Input(InputType.OPTION, Option.SYMMETRIC), *create_inputs(InputType.WORD, words)],
            )


def _check_fill_in(puzzle: Place) -> Causes:
    by_length = _group_by_length(puzzle.words, count_cells)
    yield from _check_slot_counts(puzzle, by_length)
    for length, slots in _group_by_length(puzzle.grid.slots, len).items():
        if len(slots) > (count := len(by_length.get(length, ()))):
            yield _create_word_shortage_cause(puzzle.grid, slots, count)


def _check_slot_counts(puzzle: Place | Theme, by_length: dict[int, list[str]]) -> Causes:
    grid = puzzle.grid
    slot_lengths = list(map(len, grid.slots))
    for length, words in by_length.items():
        if len(words) <= (count := slot_lengths.count(length)):
            continue
        slots = [slot for slot in grid.slots if len(slot) == length] if count else []
        if count:
            message = (
                f"{format_sized_count(len(words), length)}{format_parenthetical(words)} need "
                f"{format_same_count(count, 'slot')}"
                f"{format_parenthetical(map(grid.get_slot_name, slots))}"
            )
        elif length > (longest := max(slot_lengths, default=length)):
            message = f"{words[0]} has {length} letters, and the longest slot has {longest}"
        else:
            message = f"{words[0]} has {length} letters, and no slot has that length"
        yield Cause(message, create_inputs(InputType.WORD, words[: count + 1]), slots)


def _create_word_shortage_cause(
    grid: Grid, slots: list[Line], count: int, suffix: str = ""
) -> Cause:
    length = len(slots[0])
    return Cause(
        f"the grid has {format_sized_count(len(slots), length, 'slot')} "
        f"to fill{format_parenthetical(map(grid.get_slot_name, slots))}, "
        f"but the list has {format_limited_count(count, length)}{suffix}",
        create_inputs(InputType.SLOT, slots[: count + 1]),
    )


def _check_fill(puzzle: Fill) -> Causes:
    grid, scores, min_score = puzzle.grid, puzzle.words.scores, puzzle.min_score
    if puzzle.missing_required_words and _has_no_rebus(grid):
        yield from _check_required_words(puzzle)
    if puzzle.missing_pangram_letters:
        yield from _check_pangram(puzzle)
    if len(scores) > MAX_SCANNED_WORDS:
        return
    usable_counts = Counter(
        count_cells(word) for word, score in scores.items() if score >= min_score
    )
    slots_without_rebus = [slot for slot in puzzle.slots_to_fill if "[" not in grid.get_text(slot)]
    for length, slots in _group_by_length(slots_without_rebus, len).items():
        if usable_counts[length] < (1 if puzzle.allow_repeats else len(slots)):
            total_count = sum(count_cells(word) == length for word in scores)
            suffix = f" scoring {min_score} or more" if total_count > usable_counts[length] else ""
            cause = _create_word_shortage_cause(grid, slots, usable_counts[length], suffix)
            relevance = {Option.MIN_SCORE: suffix, Option.NO_REPEATS: usable_counts[length]}
            options = [
                option for option in list_enabled_options(puzzle) if relevance.get(option.key)
            ]
            yield cause._replace(conflict=[*cause.conflict, *options])


def _check_required_words(puzzle: Fill) -> Causes:
    grid, scores = puzzle.grid, puzzle.words.scores
    for word in puzzle.missing_required_words:
        if word not in scores:
            yield _create_required_word_cause(word, "it is not in the word list")
        elif word in puzzle.banned:
            yield _create_required_word_cause(word, "it is banned too", Input(InputType.BAN, word))
        elif scores[word] < puzzle.min_score:
            score_options = [
                option for option in list_enabled_options(puzzle) if option.key == Option.MIN_SCORE
            ]
            explanation = f"it scores {scores[word]}, and an entry needs {puzzle.min_score}"
            yield _create_required_word_cause(word, explanation, *score_options)
    for length, words in _group_by_length(puzzle.missing_required_words, count_cells).items():
        slots = [slot for slot in puzzle.slots_to_fill if len(slot) == length]
        if not slots:
            yield _create_required_word_cause(
                words[0], f"no slot to fill has {spell_count(length, 'cell')}"
            )
        if len(words) > len(slots):
            message = (
                f"{format_sized_count(len(words), length)}"
                f"{format_parenthetical(words)} are required, "
                f"but the grid has only {format_sized_count(len(slots), length, 'slot')} to fill"
            )
            yield Cause(message, create_inputs(InputType.REQUIRED, words[: len(slots) + 1]), slots)
        for word in words:
            if not any(fits_line(word, grid, slot) for slot in slots):
                cause = _create_required_word_cause(
                    word, "the given letters keep it out of every slot"
                )
                yield cause._replace(lines=slots)


def _check_pangram(puzzle: Fill) -> Causes:
    missing_letters = puzzle.missing_pangram_letters
    conflict = [Input(InputType.OPTION, Option.PANGRAM)]
    if len(missing_letters) > len(puzzle.cells_to_fill):
        cells_text = spell_count(len(puzzle.cells_to_fill), "cell")
        letters_text = spell_count(
            len(missing_letters), "more letter" if puzzle.grid.letters else "letter"
        )
        yield Cause(
            f"a pangram needs {letters_text}, but the grid has {cells_text} to fill", conflict
        )
    all_letters = "".join(puzzle.words.scores)
    if absent := [letter for letter in missing_letters if letter not in all_letters]:
        yield Cause(
            f"a pangram needs {format_list(absent)}, which no word of the list has", conflict
        )


def _check_free_placement(puzzle: Place) -> Causes:
    yield from _check_word_length(puzzle)
    grid, distinct = puzzle.grid, list(puzzle.word_counts)
    for length, words in _group_by_length(distinct, count_cells).items():
        position_count = sum(max(0, len(line) - length + 1) for line in grid.slots)
        if len(words) > position_count:
            yield Cause(
                f"there are {format_sized_count(len(words), length)}{format_parenthetical(words)}, "
                f"but the grid has only {spell_count(position_count, 'place')} for them",
                create_inputs(InputType.WORD, words[: position_count + 1]),
            )
    letters: Counter[str] = Counter()
    for word in distinct:
        letters |= Counter(split_into_cells(word))
    if letters.total() > (cell_count := len(grid.cells) - grid.cells.count(BLOCK)):
        yield Cause(
            f"however they overlap, the words need {letters.total()} cells, "
            f"and the grid has {cell_count}",
            create_inputs(InputType.WORD, distinct),
        )


def _check_crisscross(puzzle: Place) -> Causes:
    yield from _check_word_length(puzzle)
    grid, words = puzzle.grid, puzzle.words
    for letter in sorted(grid.letters.difference(*map(split_into_cells, words))):
        cell = grid.cells.index(letter)
        message = (
            f"the {letter} at {grid.describe_cell(cell)} must lie in a word, and no word has one"
        )
        yield Cause(message, [Input(InputType.LETTER, cell)])
    yield from _check_shared_letters(puzzle)
    if violation := find_capacity_violation(grid, Counter(map(count_cells, words))):
        yield Cause(
            violation[1],
            create_inputs(InputType.WORD, (w for w in words if count_cells(w) >= violation[0])),
        )
    if (max_crossings := _count_max_crossings(words)) < len(words) - 1:
        yield Cause(
            f"joining {spell_count(len(words), 'word')} "
            f"takes {spell_count(len(words) - 1, 'crossing')}, "
            f"but the letters that they share allow only {spell_number(max_crossings)}",
            create_inputs(InputType.WORD, words),
        )


def _check_word_length(puzzle: Place) -> Causes:
    word, longest = max(puzzle.words, key=count_cells), _get_max_line_length(puzzle.grid)
    if count_cells(word) > longest:
        message = f"{word} has {count_cells(word)} letters, and the longest line has {longest}"
        yield Cause(message, [Input(InputType.WORD, word)])


def _check_shared_letters(puzzle: Place) -> Causes:
    """Find groups of words that share no letter. Requires that each word fits the grid alone."""
    groups = group_by_shared_letters(list(puzzle.word_counts))
    if len(groups) > 1:
        smallest, *_, largest = sorted(groups, key=len)
        message = (
            f"{smallest[0]} shares no letter with any other word, so it cannot cross one"
            if len(smallest) == 1
            else f"{format_list(smallest)} share no letter with "
            "the other words, so they cannot join them"
        )
        pair = smallest[0], largest[0]
        is_minimal = all(count_required_uses(puzzle, word) == 1 for word in pair)
        yield Cause(message, create_inputs(InputType.WORD, pair), is_minimal=is_minimal)


def _count_max_crossings(words: Sequence[str]) -> int:
    """Return an upper bound: a crossing pairs equal letters of two different entries."""
    total_counts: Counter[str] = Counter()
    max_per_word: Counter[str] = Counter()
    for word in words:
        total_counts.update(split_into_cells(word))
        max_per_word |= Counter(split_into_cells(word))
    return sum(
        min(count // 2, count - max_per_word[letter]) for letter, count in total_counts.items()
    )


def _get_max_line_length(grid: Grid) -> int:
    return max(map(len, grid.slots), default=int(set(grid.cells) != {BLOCK}))


def _group_by_length[T](items: Iterable[T], get_length: Callable[[T], int]) -> dict[int, list[T]]:
    groups: dict[int, list[T]] = {}
    for item in items:
        groups.setdefault(get_length(item), []).append(item)
    return groups
