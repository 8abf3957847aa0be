"""The input and output of the design search, as picklable data."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from cpfill.construct.design.pairing import Pairing, create_unpaired, pair_across_mirror, pair_words
from cpfill.construct.design.pattern import PatternGeometry
from cpfill.construct.design.start_grid import StartEntries, find_lines, write_words
from cpfill.errors import InputError
from cpfill.jobs import Fill
from cpfill.model.compile.spelling import fits_line, get_rebuses, may_use_rebus
from cpfill.puzzle.board import Board
from cpfill.puzzle.grid import Direction, Grid, Line
from cpfill.puzzle.letters import count_cells, expand_rebuses, get_listed_form, split_into_cells
from cpfill.puzzle.style import Style, Symmetry

SIDE_RANGE = range(5, 22)
MAX_THEME_WORDS = 40

ThemeSlots = dict[str, Line]  # the cells of each theme word


@dataclass(frozen=True)
class DesignRequest:
    """A grid to design. `fill` holds the start grid (possibly empty), word list and fill rules."""

    theme: tuple[str, ...]
    fill: Fill
    style: Style
    down: bool = False  # whether the theme runs down
    ordered: bool = False  # whether the user requires the order given
    symmetric: bool = False  # whether the user requires a partner for each theme word
    # Soft constraints, which `get_relaxations` drops before a request is reported infeasible:
    paired: bool = True  # whether words must have the partners in `pairing` and `pinned_slots`
    any_order: bool = False  # whether words may depart from the order of `pairing`

    def __post_init__(self) -> None:
        height, width = self.start_grid.height, self.start_grid.width
        if height not in SIDE_RANGE or width not in SIDE_RANGE:
            raise InputError(
                f"the grid must have {SIDE_RANGE[0]} to {SIDE_RANGE[-1]} rows and columns, "
                f"got {height}x{width}"
            )
        if len(self.theme) > MAX_THEME_WORDS:
            raise InputError(
                f"the theme must have at most {MAX_THEME_WORDS} words, got {len(self.theme)}"
            )
        for word in self.theme:
            if list(map(expand_rebuses, self.theme)).count(expand_rebuses(word)) > 1:
                raise InputError(f"theme word {word} is given twice, but entries must be distinct")
        for word in set(self.fill.banned).intersection(self.theme + self.fill.required):
            raise InputError(f"{word} is both required and banned")
        object.__setattr__(self, "style", self.style.scale_to_size(height, width))

    @property
    def start_grid(self) -> Grid:
        return self.fill.grid

    @cached_property
    def geometry(self) -> PatternGeometry:
        return PatternGeometry(self.style)

    @cached_property
    def start_entries(self) -> StartEntries:
        return StartEntries(
            self.start_grid, self.style, self.fill.words, self.theme + self.fill.required
        )

    @property
    def direction(self) -> Direction:
        return "down" if self.down else "across"

    @cached_property
    def theme_lanes(self) -> list[Line]:
        """The rows, or for a theme that runs down the columns."""
        lines = (lane.cells for lane in self.geometry.lanes)
        return [line for line in lines if self.start_grid.get_direction(line) == self.direction]

    def get_position(self, line: Line) -> tuple[int, int]:
        """Return (lane index, offset) of `line`, a slot in the theme's direction."""
        row, column = divmod(line[0], self.start_grid.width)
        return (column, row) if self.down else (row, column)

    @cached_property
    def floating_words(self) -> tuple[str, ...]:
        """The words that may take any slot. Only a fully checked style has theme rows."""
        anchored_words = {
            *self.start_entries.fixed.values(),
            *(self.theme if self.style.is_fully_checked else ()),
        }
        plain_forms = set(map(expand_rebuses, anchored_words))
        words = {expand_rebuses(word): word for word in self.theme}
        words |= {word: word for word in self.fill.required if word not in words}
        return tuple(word for plain, word in words.items() if plain not in plain_forms)

    @cached_property
    def rebuses(self) -> frozenset[str]:
        """The rebus values in the start grid and the theme words."""
        return get_rebuses(self.start_grid.letters.union(*map(split_into_cells, self.theme)))

    def has_variable_length(self, word: str) -> bool:
        """Return whether `word` may run through a rebus, and so use fewer cells than letters."""
        return may_use_rebus(
            word, self.rebuses if word in self.floating_words else self.start_grid.letters
        )

    @cached_property
    def pinned_slots(self) -> ThemeSlots:
        """The theme slots that the start grid determines: its own entries and their partners."""
        grid, entries = self.start_grid, self.start_entries.entries
        slot_by_word = {get_listed_form(text, self.theme): slot for slot, text in entries.items()}
        pinned = {word: slot for word, slot in slot_by_word.items() if word in self.theme}
        for slot in entries if self.paired and self.style.is_fully_checked else ():
            image = self.style.symmetry.map_line(grid, slot)
            if grid.get_direction(slot) != self.direction or grid.is_complete(image):
                continue
            is_upper = self.get_position(image) < self.get_position(slot)
            remaining_words = [
                word for word in self.theme[:: 1 if is_upper else -1] if word not in pinned
            ]
            for word in remaining_words[:1] if self.ordered else remaining_words:
                if fits_line(word, grid, image):
                    pinned[word] = image
                    break
        return pinned

    @cached_property
    def pairing(self) -> Pairing:
        """The arrangement of the theme words that are neither pinned nor floating."""
        words = tuple(
            word
            for word in self.theme
            if word not in self.pinned_slots and word not in self.floating_words
        )
        if not self.paired or self.style.symmetry == Symmetry.NONE:
            return create_unpaired(words)
        lane_count, lane_length = len(self.theme_lanes), len(self.theme_lanes[0])
        centerable_words = {word for word in words if (lane_length - count_cells(word)) % 2 == 0}
        is_mirror = self.style.symmetry == Symmetry.MIRROR
        if is_mirror and not self.down:
            return pair_across_mirror(words, centerable_words, lane_length)
        central_words = set(words) if is_mirror else centerable_words
        if lane_count % 2 == 0 or lane_count // 2 in self.occupied_lanes:
            central_words = set()
        return pair_words(words, central_words, self.ordered)

    @property
    def has_pairs(self) -> bool:
        """Whether `paired` constrains the theme placement."""
        return bool(
            self.pairing.pairs or {*self.pinned_slots.values()} - {*self.start_entries.entries}
        )

    def get_relaxations(self) -> list[DesignRequest]:
        """Return progressively weaker requests. The last has only the user's constraints."""
        if self.symmetric and self.style.symmetry != Symmetry.NONE:
            weakest = replace(self, paired=False, any_order=not self.ordered)
            if self.pairing.unpaired_words:
                return [weakest]
            return [self, weakest] if self.has_pairs else [self]
        requests = [self, replace(self, paired=False)] if self.has_pairs else [self]
        if not self.ordered and len(requests[-1].pairing.order) > 1:
            requests.append(replace(self, paired=False, any_order=True))
        return requests

    def can_pair_lengths(self) -> bool:
        """Return False if the word lengths rule out a partner for every word in any order."""
        words, map_line = replace(self, paired=False).pairing.order, self.style.symmetry.map_line
        if any(map(self.has_variable_length, words)):
            return True
        by_length = defaultdict(list)
        for word in words:
            by_length[count_cells(word)].append(word)
        centred_count = 0
        for group in (group for group in by_length.values() if len(group) % 2):
            lines = [
                line
                for word in group
                for lane in self.theme_lanes
                for line in find_lines(word, self.start_grid, lane)
            ]
            if any(map_line(self.start_grid, line) in self.start_entries.entries for line in lines):
                continue
            if all(map_line(self.start_grid, line) != line for line in lines):
                return False
            centred_count += 1
        # A half turn maps at most one slot to itself, and a mirror maps several.
        return centred_count < 2 or self.style.symmetry == Symmetry.MIRROR

    @property
    def mirror_conflict(self) -> str | None:
        """A message if a theme word overlaps its mirror image in every across position."""
        width, is_mirror = self.start_grid.width, self.style.symmetry == Symmetry.MIRROR
        for word in self.pairing.order if is_mirror and not self.down else ():
            free_cell_count = width - count_cells(word)
            if (
                free_cell_count % 2
                and 0 < free_cell_count <= count_cells(word)
                and not self.has_variable_length(word)
            ):
                return (
                    f"{word} ({count_cells(word)} letters) cannot be centred in {width} columns, "
                    "which mirror symmetry requires"
                )
        return None

    @cached_property
    def occupied_lanes(self) -> set[int]:
        """The indexes of the lanes with theme-like start-grid entries or their partners."""
        slots = [*self.start_entries.theme_like, *self.pinned_slots.values()]
        slots += [self.style.symmetry.map_line(self.start_grid, slot) for slot in slots]
        return {
            self.get_position(slot)[0]
            for slot in slots
            if self.start_grid.get_direction(slot) == self.direction
        }

    @cached_property
    def min_theme_length(self) -> int:
        """The length of the shortest word in a theme row, or 0 if there is none."""
        return min(map(count_cells, self.theme), default=0) if self.style.is_fully_checked else 0

    def build_theme_grid(self, theme_slots: ThemeSlots) -> Grid:
        """Return the start grid with the words of `theme_slots` written in."""
        return write_words(self.start_grid, theme_slots)

    def has_valid_entries(self, grid: Grid) -> bool:
        """Return whether the complete entries of `grid` satisfy the fill rules.

        The fill engine accepts them unchecked, but stacked words can spell complete crossing
        entries.
        """
        complete_entries = {
            slot: grid.get_text(slot) for slot in grid.slots if grid.is_complete(slot)
        }
        user_words, fill = {*self.theme, *self.floating_words}, self.fill
        incidental = [
            get_listed_form(text, fill.words)
            for slot, text in complete_entries.items()
            if get_listed_form(text, user_words) not in user_words
            and slot not in self.start_entries.fixed
        ]
        distinct_words = set(map(expand_rebuses, complete_entries.values()))
        return len(distinct_words) == len(complete_entries) and all(
            expand_rebuses(word) not in map(expand_rebuses, fill.banned)
            and fill.words.scores.get(word, -math.inf) >= fill.min_score
            for word in incidental
        )


class Design(NamedTuple):
    """A filled grid. The board's theme entries have no score."""

    grid: Grid  # the pattern, the start grid's letters and the theme words
    board: Board
    banned: tuple[str, ...]  # words excluded from the fill
    seed: int  # reproduces this fill with the table engine

    def to_fill(self, request: DesignRequest) -> Fill:
        return replace(request.fill, grid=self.grid, banned=self.banned)
