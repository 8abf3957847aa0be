"""Parse the clue lists of an ipuz file, and resolve each clue to its entry."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from cpfill.errors import InputError
from cpfill.formats.crossword import (
    Clue,
    Crossword,
)
from cpfill.formats.ipuz_values import parse_string, require_type
from cpfill.formats.markup import HtmlText
from cpfill.formats.source import quote_input
from cpfill.puzzle.grid import Direction, Line

DIRECTIONS: dict[str, Direction] = {"across": "across", "down": "down"}
CLUE_FIELDS = ("number", "numbers", "clue", "cells")
ENTRY_NAME = re.compile(r"(\d+)[ -]*([adAD])[A-Za-z]*")
LINKED_NUMBERS = re.compile(r"\d+[ A-Za-z]*([,/&] ?\d+[ A-Za-z]*)+")


def parse_clue_lists(fields: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """Return the clues as dicts, keyed by list name ("Across" or "Across:Orizzontali")."""
    raw_lists = require_type(fields.get("clues") or {}, dict, '"clues"')
    lists = {
        name: require_type(clues, list, "a list of clues")
        for name, clues in raw_lists.items()
        if clues
    }
    if others := [quote_input(name) for name in lists if _parse_direction(name) is None]:
        raise InputError(
            f"this is not an across-and-down crossword: it has clues {' and '.join(others)}"
        )
    return {name: list(map(_normalize_clue, clues)) for name, clues in lists.items()}


def _parse_direction(name: object) -> Direction | None:
    return DIRECTIONS.get(str(name).partition(":")[0].strip().lower())


def _normalize_clue(clue: object) -> dict[str, Any]:
    if isinstance(clue, list) and len(clue) == 2:
        return {"number": clue[0], "clue": clue[1]}
    return {"clue": clue} if isinstance(clue, str) else require_type(clue, dict, "a clue")


def _parse_clue_numbers(clue: dict[str, Any]) -> list[str]:
    """Return the number of `clue`, followed by the numbers of its continuations."""
    value = clue.get("numbers") or clue.get("number")
    if isinstance(value, str) and LINKED_NUMBERS.fullmatch(value):
        value = re.split("[,/&]", value)
    numbers = value if isinstance(value, list) and value else [value]
    first, *others = (parse_string(number, "a clue's number").strip() for number in numbers)
    return [match[1] if others and (match := ENTRY_NAME.fullmatch(first)) else first, *others]


class ClueReader:
    """Resolves each clue to an entry by its cell coordinates, or else by its number."""

    def __init__(self, crossword: Crossword, lists: Mapping[str, list[dict[str, Any]]]) -> None:
        self.grid, self.labels, self.lists = crossword.grid, crossword.labels, lists
        self.slots: dict[tuple[Direction | None, str], Line] = {
            (self.grid.get_direction(slot), self.labels[slot[0]]): slot
            for slot in self.grid.slots
            if slot[0] in self.labels
        }
        # The specification counts cells from 1, but some programs count from 0.
        self.origin = max((1, 0), key=self._score_origin)

    def _score_origin(self, origin: int) -> int:
        """Score `origin`: 1 per clue in bounds, plus 1 if its first label matches."""
        clues = [clue for clues in self.lists.values() for clue in clues]
        lines = [(self._parse_cells(clue, origin), _parse_clue_numbers(clue)[0]) for clue in clues]
        return sum(1 + (self.labels.get(line[0]) == number) for line, number in lines if line)

    def _parse_cells(self, clue: dict[str, Any], origin: int) -> Line:
        """Return the cell indices of `clue`, or () if any is out of bounds."""
        cells = []
        for pair in require_type(clue.get("cells") or [], list, "a clue's cells"):
            if not isinstance(pair, list) or list(map(type, pair)) != [int, int]:
                raise InputError("not valid ipuz: a clue's cell must be [column, row]")
            column, row = pair[0] - origin, pair[1] - origin
            if not (0 <= row < self.grid.height and 0 <= column < self.grid.width):
                return ()
            cells.append(row * self.grid.width + column)
        return tuple(cells)

    def iter_clues(self) -> Iterator[Clue]:
        for name, clues in self.lists.items():
            direction = _parse_direction(name) or "across"
            numbers = [
                number for slot_direction, number in self.slots if slot_direction == direction
            ]
            if len(numbers) == len(clues) and all(set(clue) == {"clue"} for clue in clues):
                clues = [
                    {"number": number, **clue} for number, clue in zip(numbers, clues, strict=True)
                ]
            for clue in clues:
                yield self._parse_clue(clue, direction, name.partition(":")[2])

    def _find_entry(self, name: str, direction: Direction) -> Line | None:
        """Return the entry for a `name` such as "4" or "4 Down", preferring `direction`."""
        match = ENTRY_NAME.fullmatch(name)
        number, letter = (match[1], match[2].lower()) if match else (name, "")
        directions = [
            slot_direction
            for slot_direction in (direction, *DIRECTIONS.values())
            if slot_direction.startswith(letter)
        ]
        return next(
            filter(
                None, (self.slots.get((slot_direction, number)) for slot_direction in directions)
            ),
            None,
        )

    def _parse_clue(self, clue: dict[str, Any], direction: Direction, heading: str) -> Clue:
        number, *others = _parse_clue_numbers(clue)
        extra = {name: value for name, value in clue.items() if name not in CLUE_FIELDS}
        cells = self._parse_cells(clue, self.origin)
        links = [
            require_type(link, dict, "a clue's continuation")
            for link in require_type(clue.get("continued") or [], list, '"continued"')
        ]
        continued = [
            self.slots.get(
                (_parse_direction(link.get("direction", direction)), str(link.get("number")))
            )
            for link in links
        ]
        if others and not links:  # written back in the form that the specification prefers
            continued = [self._find_entry(other, direction) for other in others]
            extra.setdefault("label", ", ".join([number, *others]))
            extra["continued"] = [
                {"direction": self.grid.get_direction(line).title(), "number": self.labels[line[0]]}
                for line in filter(None, continued)
            ]
        first = self.slots.get((direction, number), ())
        # `cells` is empty or spans all linked entries
        if continued and cells[: len(first)] == first:
            cells = first or cells
        return Clue(
            number,
            direction,
            HtmlText.from_html(parse_string(clue.get("clue"), "a clue")),
            cells or first,
            tuple(filter(None, continued)),
            heading,
            extra,
        )
