"""Check a crossword for errors and warnings, and compute its statistics.

The grid may be empty or partly filled. Word checks apply to complete entries. Block and bar checks
come from the oracle, for the grid's `Style`.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple

from cpfill.construct.check.clues import AnswerIndex, is_giveaway
from cpfill.construct.revise.draft import resolve_symmetry, to_crossword
from cpfill.explain.inputs import format_pattern
from cpfill.formats.crossword import Crossword
from cpfill.formats.locks import list_locks
from cpfill.formats.wordlists.phrases import find_offensive_word
from cpfill.formats.wordlists.stems import find_shared_stems
from cpfill.jobs import Fill, WordSource
from cpfill.model.compile import compile_model
from cpfill.oracle.style import find_style_violations
from cpfill.puzzle.formatting import format_list
from cpfill.puzzle.grid import BLOCK, Grid, GridSource, Line, reject_wildcards
from cpfill.puzzle.lemmas import find_same_lemma_pairs
from cpfill.puzzle.letters import expand_rebuses, split_into_cells
from cpfill.puzzle.style import BARRED, Style

WEAK_SCORE_THRESHOLD = 30  # by default, a lower score causes a warning
# A style's count limits and its use of blocks or bars are conventions, so they cause only warnings.
CONVENTION_KINDS = frozenset({"limit", "checked", "blocks", "bars"})
WARNING_KINDS = CONVENTION_KINDS | {
    "shared",
    "giveaway",
    "weak",
    "unlisted",
    "unclued",
    "unfillable",
}
MAX_BARRED_UNCHECKED_RATIO = 3 / 8  # publishers allow slightly more than `design` uses


class Finding(NamedTuple):
    """An error or warning: its category, its message and the cells concerned."""

    kind: str
    message: str
    cells: tuple[tuple[int, int], ...]  # zero-based (row, column) pairs


class Figures(NamedTuple):
    """Statistics of a crossword. `entries` and `blocks` are counts."""

    entries: int
    blocks: int
    mean_length: float | None
    mean_score: float | None  # over the complete entries that are in the word list
    unused_letters: tuple[str, ...]


@dataclass(frozen=True)
class Report:
    """The result of `check`.

    Attributes:
        style: The name of the style that the grid was checked against.
        faults: Errors, for which a publisher would reject the crossword.
        remarks: Warnings.
        figures: Statistics.
    """

    style: str
    faults: tuple[Finding, ...]
    remarks: tuple[Finding, ...]
    figures: Figures

    @property
    def ok(self) -> bool:
        """Whether `faults` is empty."""
        return not self.faults

    def to_json(self) -> str:
        """Serialize the report.

        Returns:
            The JSON document that `cpfill check` prints in its JSON format.
        """
        document = {
            "ok": self.ok,
            "style": self.style,
            "faults": [fault._asdict() for fault in self.faults],
            "remarks": [remark._asdict() for remark in self.remarks],
            "figures": self.figures._asdict(),
        }
        return json.dumps(document)


def check(
    crossword: Crossword | GridSource,
    words: WordSource = None,
    *,
    style: str | Style | None = None,
    symmetry: str | None = None,
    min_score: int | None = None,
) -> Report:
    """Check a crossword's pattern, entries and clues.

    Args:
        crossword: A `Crossword` or a grid, which may be partly filled.
        words: The word list. None selects the built-in list.
        style: A `Style` or its name. None infers it from the grid.
        symmetry: "turn", "mirror" or "none". It overrides the saved symmetry and the style's.
        min_score: Entries with a lower score are reported as weak (default 30), and words with a
            lower score do not count as fitting an open slot (default 1).

    Returns:
        The errors, warnings and statistics.

    Raises:
        InputError: The grid, `words`, `style` or `symmetry` is invalid.
    """
    crossword = to_crossword(crossword)
    grid = reject_wildcards(crossword.grid, "check")
    if symmetry is None and not isinstance(style, Style):
        symmetry = crossword.symmetry
    resolved_style = Style.resolve(
        Style.infer_from_grid(grid) if style is None else style, symmetry
    )
    if style is None and symmetry is None:
        resolved_style = Style.resolve(resolved_style, resolve_symmetry(crossword))
    if resolved_style.name == BARRED.name and not isinstance(style, Style):
        resolved_style = replace(resolved_style, unchecked=(0, MAX_BARRED_UNCHECKED_RATIO))
    fill = Fill(
        grid, words, 1 if min_score is None else min_score, crossword.banned, allow_repeats=True
    )
    checker = _CrosswordChecker(crossword, fill)
    findings = [
        *checker.find_style_violations(resolved_style),
        *checker.find_repeats(),
        *checker.find_banned_entries(),
        *checker.find_offensive_entries(),
        *checker.find_revealing_clues(),
        *checker.find_weak_entries(WEAK_SCORE_THRESHOLD if min_score is None else min_score),
        *checker.find_unclued_entries(),
        *checker.find_unfillable_slots(),
    ]
    errors = tuple(finding for finding in findings if finding.kind not in WARNING_KINDS)
    warnings = tuple(finding for finding in findings if finding.kind in WARNING_KINDS)
    return Report(resolved_style.name, errors, warnings, checker.compute_statistics())


def _create_finding(grid: Grid, kind: str, message: str, *lines: Iterable[int]) -> Finding:
    cells = dict.fromkeys(cell for line in lines for cell in line)
    return Finding(kind, message, tuple(divmod(cell, grid.width) for cell in cells))


class _CrosswordChecker:
    """The individual checks of a crossword. Each `find_*` method yields its findings."""

    def __init__(self, crossword: Crossword, fill: Fill) -> None:
        self._crossword, self._fill, self._grid = crossword, fill, crossword.grid
        self._answers = {
            slot: expand_rebuses(fill.grid.get_text(slot)) for slot in fill.given_slots
        }
        self._locks = set(list_locks(crossword))

    def find_style_violations(self, style: Style) -> Iterator[Finding]:
        for violation in find_style_violations(self._grid, style):
            is_void = violation.kind == "blocks" and self._crossword.voids.issuperset(
                violation.cells
            )
            if not is_void:
                yield _create_finding(self._grid, *violation)

    def find_repeats(self) -> Iterator[Finding]:
        slots_by_word = defaultdict(list)
        for slot, word in self._answers.items():
            slots_by_word[word].append(slot)
        for word, lines in slots_by_word.items():
            if len(lines) > 1:
                message = (
                    f"{word} is repeated, at {format_list(map(self._grid.get_slot_name, lines))}"
                )
                yield _create_finding(self._grid, "repeat", message, *lines)
        for first_word, second_word in (lemma_pairs := find_same_lemma_pairs(slots_by_word)):
            pair = slots_by_word[first_word][0], slots_by_word[second_word][0]
            message = f"{format_list(map(self._describe_entry, pair))} are forms of one word"
            yield _create_finding(self._grid, "family", message, *pair)
        for (first_word, second_word), stem in find_shared_stems(slots_by_word).items():
            pair = slots_by_word[first_word][0], slots_by_word[second_word][0]
            # A word that two theme entries share is usually the theme.
            if (first_word, second_word) not in lemma_pairs and not self._locks.issuperset(pair):
                message = f"{format_list(map(self._describe_entry, pair))} share {stem}"
                yield _create_finding(self._grid, "shared", message, *pair)

    def find_banned_entries(self) -> Iterator[Finding]:
        for slot, word in self._answers.items():
            if word in self._crossword.banned:
                message = f"{self._describe_entry(slot)} is banned"
                yield _create_finding(self._grid, "banned", message, slot)

    def find_offensive_entries(self) -> Iterator[Finding]:
        for slot, word in self._answers.items():
            if offensive_word := find_offensive_word(word):
                problem = (
                    "is offensive"
                    if offensive_word == word
                    else f"contains {offensive_word}, which is offensive"
                )
                yield _create_finding(
                    self._grid, "offensive", f"{self._describe_entry(slot)} {problem}", slot
                )

    def find_revealing_clues(self) -> Iterator[Finding]:
        slots = {word: slot for slot, word in self._answers.items()}
        clues, own_answers = self._crossword.clues, []
        for clue in clues:
            lines = (clue.cells, *clue.continued)
            is_complete = all(line and self._grid.is_complete(line) for line in lines)
            own_answers.append(
                expand_rebuses("".join(map(self._grid.get_text, lines))) if is_complete else ""
            )
        index = AnswerIndex(sorted({*slots, *own_answers} - {""}))
        for clue, own_answer in zip(clues, own_answers, strict=True):
            lines = (clue.cells, *clue.continued)
            name = f"{clue.number}-{clue.direction.title()}" + (own_answer and f" ({own_answer})")
            for answer, text in index.find_answers(clue.text).items():
                if answer == own_answer:
                    message = f'the clue of {name} contains its answer: "{text}"'
                    yield _create_finding(self._grid, "clue", message, *lines)
                elif answer in slots and is_giveaway(text, answer):
                    other_name = self._describe_entry(slots[answer])
                    message = f'the clue of {name} contains {other_name}: "{text}"'
                    yield _create_finding(self._grid, "giveaway", message, *lines, slots[answer])

    def find_weak_entries(self, min_score: int) -> Iterator[Finding]:
        words = self._fill.words
        for slot, word in self._answers.items():
            if word not in words:
                if slot not in self._locks:
                    message = f"{self._describe_entry(slot)} is not in {words.name}"
                    yield _create_finding(self._grid, "unlisted", message, slot)
            elif words.scores[word] < min_score:
                message = f"{self._describe_entry(slot)} is weak: it scores {words.scores[word]}"
                yield _create_finding(self._grid, "weak", message, slot)

    def find_unclued_entries(self) -> Iterator[Finding]:
        clues = [clue for clue in self._crossword.clues if clue.text.strip()]
        clued_slots = {line for clue in clues for line in (clue.cells, *clue.continued)}
        unclued_slots = [slot for slot in self._answers if slot not in clued_slots]
        if unclued_slots and not clues:
            yield _create_finding(self._grid, "unclued", "no entry has a clue")
            return
        for slot in unclued_slots:
            yield _create_finding(
                self._grid, "unclued", f"{self._describe_entry(slot)} has no clue", slot
            )

    def find_unfillable_slots(self) -> Iterator[Finding]:
        if not self._fill.slots_to_fill:
            return
        model = compile_model(self._fill)
        for slot in model.slots:
            if not model.get_domain(slot):
                slot_pattern = format_pattern(self._grid, slot.cells)
                message = f"no word fits {self._grid.get_slot_name(slot.cells)} ({slot_pattern})"
                yield _create_finding(self._grid, "unfillable", message, slot.cells)

    def compute_statistics(self) -> Figures:
        grid, words = self._grid, self._fill.words
        scores = [words.scores[word] for word in self._answers.values() if word in words]
        used_letters = {
            letter for cell in grid.letters for letter in split_into_cells(expand_rebuses(cell))
        }
        return Figures(
            len(grid.slots),
            grid.cells.count(BLOCK) - len(self._crossword.voids),
            round(fmean(map(len, grid.slots)), 2) if grid.slots else None,
            round(fmean(scores), 2) if scores else None,
            tuple(letter for letter in words.alphabet if letter not in used_letters),
        )

    def _describe_entry(self, slot: Line) -> str:
        return f"{self._grid.get_slot_name(slot)} ({self._answers[slot]})"
