"""Update labels, clue numbers and references such as "17-Across" after the slots change."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from cpfill.formats.crossword import Clue, Crossword, get_default_labels
from cpfill.formats.markup import HtmlText, has_markup, to_html
from cpfill.puzzle.grid import BLOCK, Grid, Line

MISSING_LABEL = "?"  # in a reference to an entry that no longer exists
_NUMBER = r"(?:\d{1,4}|\?)"
_GAP = r"(?:[\s\-\u2010-\u2015]|&nbsp;){0,3}"
_CONJUNCTION = r"(?:,? (?:and|or|&amp;|&)|[,/]) ?"
# One number and the direction that ends its list: each number of "17-, 25- and 38-Across" matches.
# A clue such as "See 17" has no direction. "17A" is a reference only in "See 17A" and "With 17A,",
# because "3D film" and "13A fuse" are not.
REFERENCE_PATTERN = re.compile(
    rf"(?<![\w#.:$]){_NUMBER}(?=(?:{_GAP}{_CONJUNCTION}{_NUMBER}){{0,20}}{_GAP}(across|down|ac|dn)\b)"
    rf"|(?<=^see ){_NUMBER}(?=\.?(?: \([\d, -]+\))?$)"
    rf"|(?:(?<=^see )|(?<=^with )){_NUMBER}(?=-?([ad])(?:[,:]|\.?(?: \([\d, -]+\))?$))",
    re.IGNORECASE,
)


def update_numbering(crossword: Crossword, grid: Grid) -> Crossword:
    """Return `crossword` with `grid`, whose slots differ, and its own numbering adapted to them.

    The labels are derived from `original_numbering`, so reversing an edit restores them. Labels
    that count from 1 in reading order are reassigned. Others stay, and new slots get new numbers.
    """
    if not (crossword.original_numbering or crossword.numbering):
        return replace(crossword, grid=grid)
    original = crossword.original_numbering or (crossword.grid.slots, crossword.labels)
    slots, labels = original
    former_starts = {slot[0] for slot in slots}.difference(grid.numbers)
    numbering = {
        cell: label
        for cell, label in labels.items()
        if grid.cells[cell] != BLOCK and cell not in former_starts
    }
    new_starts = {slot[0] for slot in set(grid.slots).difference(slots)}.difference(numbering)
    if [labels[cell] for cell in sorted(labels)] == list(map(str, range(1, len(labels) + 1))):
        new_starts, numbering, labels = new_starts.union(numbering), {}, {}
    unused_labels = (str(number) for number in count(1) if str(number) not in labels.values())
    numbering |= zip(sorted(new_starts), unused_labels, strict=False)
    return replace(
        crossword,
        grid=grid,
        numbering=None if numbering == get_default_labels(grid) else numbering,
        original_numbering=original,
    )


def renumber_clue(clue: Clue, crossword: Crossword) -> Clue:
    """Return `clue` with its number and continuation numbers taken from `crossword`."""
    if not clue.cells:
        return clue
    numbers, extra = [crossword.labels.get(line[0], "") for line in clue.lines], dict(clue.extra)
    if clue.continued:
        links = [
            {"direction": crossword.grid.get_direction(line).title(), "number": number}
            for line, number in zip(clue.continued, numbers[1:], strict=True)
        ]
        old_numbers = [str(link.get("number")) for link in extra.get("continued", ())]
        if numbers != [clue.number, *old_numbers]:
            extra |= {"label": ", ".join(numbers), "continued": links}
    return replace(clue, number=numbers[0], extra=extra)


class ReferenceUpdater:
    """Rewrites references from the labels of `old` to those of `new`."""

    def __init__(self, old: Crossword, new: Crossword) -> None:
        self._old, self._new, labels = old, new, old.labels
        self._slots = {
            (labels[slot[0]], direction): slot
            for slot in reversed(old.grid.slots)  # without a direction, across is preferred
            if slot[0] in labels
            for direction in (old.grid.get_direction(slot)[0], "")
        }

    def update_clue(self, clue: Clue) -> Clue:
        text, targets = self.update_text(clue.text, clue.referenced_slots)
        return replace(clue, text=text, referenced_slots=targets)

    def update_text(
        self, text: str, known_targets: Sequence[Line] = ()
    ) -> tuple[str, tuple[Line, ...]]:
        """Return the updated `text`, and the slot that each reference denotes, or () for none.

        `known_targets` is the second result of the previous call. It restores a reference to an
        entry that was removed and then re-created.
        """
        targets: list[Line] = []
        remaining_targets = iter(known_targets)

        def replace_number(match: re.Match[str]) -> str:
            slot = next(remaining_targets, ())
            if not slot or _find_label(self._old, slot) != match[0]:
                slot = self._slots.get((match[0], (match[1] or match[2] or "")[:1].lower()), ())
            targets.append(slot)
            return _find_label(self._new, slot) if slot else match[0]

        source = to_html(text) if has_markup(text) else text
        if (updated := REFERENCE_PATTERN.sub(replace_number, source)) != source:
            text = HtmlText.from_html(updated) if has_markup(text) else updated
        return text, tuple(targets)


def has_missing_reference(clue: Clue) -> bool:
    return any(match[0] == MISSING_LABEL for match in REFERENCE_PATTERN.finditer(clue.text))


def _find_label(crossword: Crossword, slot: Line) -> str:
    """Return the label of the parallel slot of `crossword` that overlaps `slot` most."""
    grid, cells = crossword.grid, set(slot)
    # Crossing slots share at most one cell.
    overlaps = {other: len(cells.intersection(other)) for other in grid.slots}
    successor = max(overlaps, key=overlaps.__getitem__, default=())
    if overlaps.get(successor, 0) < 2:
        return MISSING_LABEL
    return crossword.labels.get(successor[0], MISSING_LABEL)
