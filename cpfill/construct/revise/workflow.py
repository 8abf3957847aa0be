"""The revise workflow: repair the grid after an edit, and report the changed entries."""

import logging
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from cpfill.construct.fill.postprocess import postprocess_fill
from cpfill.construct.revise.draft import Change, Draft, preserve_symmetry, resolve_symmetry
from cpfill.construct.revise.edit import RevisionRequest
from cpfill.context import SearchContext
from cpfill.engines.base import EngineFallbackError
from cpfill.errors import InputError, OutOfTime
from cpfill.formats.compose import apply_fill
from cpfill.formats.crossword import Crossword
from cpfill.formats.locks import replace_locks
from cpfill.oracle.style import find_style_violations
from cpfill.puzzle.board import Board, Entry
from cpfill.puzzle.grid import OPEN
from cpfill.puzzle.lemmas import warn_about_same_lemma_words
from cpfill.puzzle.letters import expand_rebuses
from cpfill.puzzle.result import InfeasibleError, Reason, Result, Status
from cpfill.puzzle.style import Style
from cpfill.search.driver import Search
from cpfill.search.fill_operations import FILL_ENGINE
from cpfill.search.repair import FillRepairer, extend_word_list
from cpfill.search.settings import FIRST_BOARD_TIMEOUT
from cpfill.search.termination import MIN_EXPLAIN_SECONDS, Termination, build_result
lazy from cpfill.explain.conflict import ConflictSearch
lazy from cpfill.explain.inputs import get_keys
lazy from cpfill.model.rules import InputType

log = logging.getLogger(__name__)

MAX_CHANGES_PER_IMPROVEMENT = 12  # entries that may change to replace one low-scoring entry
# Seconds to search for a fill of the whole grid, before a region is filled without one.
COMPLETION_TIMEOUT = 20


@dataclass(frozen=True)
class Revision(Result):
    """The `Result` of `revise`.

    Attributes:
        crossword: The revised crossword, with the clues of its unchanged entries. None if no fill
            was found.
        changes: The entries that changed.
        kept: The locked entries.
    """

    crossword: Crossword | None = None
    changes: tuple[Change, ...] = ()
    kept: tuple[Entry, ...] = ()

    def get_json_fields(self, **extra_fields: object) -> dict[str, object]:
        changes, kept = (
            [change._asdict() for change in self.changes],
            [entry.word for entry in self.kept],
        )
        return super().get_json_fields(changes=changes, kept=kept, **extra_fields)


class Alternative(NamedTuple):
    """A word that can replace an entry.

    Attributes:
        word: The replacement.
        score: Its score in the word list.
        changes: The number of entries that change, including this one.
        board: A fill that contains the replacement.
    """

    word: str
    score: int
    changes: int
    board: Board


def revise_draft(
    request: RevisionRequest, improve: float, context: SearchContext, seed: int, explain: bool
) -> Revision:
    """Apply `request`, then replace low-scoring entries for up to `improve` seconds."""
    draft, board, completion, reason = request.draft, None, None, None
    is_refill, extended = request.is_refill and not improve, request.extend_to_open_cells()
    with Termination(context) as termination:
        try:
            request.check_feasibility()
            with context.limit_time_by_default(FIRST_BOARD_TIMEOUT):
                if extended and (
                    completion := _find_completion(extended, is_refill, context, seed)
                ):
                    board = _restrict_to_region(request, completion)
                else:
                    board = (_refill_region if is_refill else _repair_fill)(request, context, seed)
        except InfeasibleError as error:
            reason = error.reason
    if board is None:
        if termination.status == Status.TIMEOUT:
            reason = _explain_timeout(request)
        elif termination.status == Status.SOLVED and explain and not reason:
            reason = _explain_infeasibility(request, context)
        result = build_result(context, termination.status, FILL_ENGINE, reason=reason)
        return Revision(**vars(result), kept=draft.locked)
    if improve and extended and completion:
        completion = _improve_fill(extended, completion, improve, context, seed)
        board = _restrict_to_region(request, completion)
    elif improve:
        board = _improve_fill(request, board, improve, context, seed)
    return _build_revision(request, board, context)


def iter_alternatives(
    draft: Draft, name: str, context: SearchContext, seed: int
) -> Iterator[Alternative]:
    """Return a lazy iterator of replacements for the slot `name`. Validate arguments eagerly."""
    request = RevisionRequest(draft)
    slot = draft.grid.find_slot(name)
    if slot in draft.locked_slots:
        raise InputError(
            t"{draft.describe_entry(slot)} is locked: name it in `unlock` to change it"
        )

    def generate_alternatives() -> Iterator[Alternative]:
        if slot not in request.puzzle.slots_to_fill:
            return
        repairer = request.create_repairer(context, seed, not draft.fill.allow_repeats, [slot])
        with suppress(EngineFallbackError):
            for board in repairer.iter_alternatives(slot):
                grid = draft.grid.with_cells(board.cells)
                [score] = [
                    entry.score for entry in board.entries if entry.get_line(grid.width) == slot
                ]
                changed_slots = {slot}.union(
                    slot_line
                    for slot_line, old_answer in request.old_answers.items()
                    if grid.get_text(slot_line) != old_answer
                )
                yield Alternative(grid.get_text(slot), score or 0, len(changed_slots), board)

    return context.iter_with_pauses(generate_alternatives())


def _find_completion(
    request: RevisionRequest, is_refill: bool, context: SearchContext, seed: int
) -> Board | None:
    """Fill the whole grid, so that the region's part of that fill leaves the rest fillable."""
    has_old_answers = not request.old_answers.keys().isdisjoint(request.puzzle.slots_to_fill)
    search = _repair_fill if has_old_answers and not is_refill else _refill_region
    with suppress(OutOfTime), context.limit_time(COMPLETION_TIMEOUT):
        with suppress(InfeasibleError):
            return search(request, context, seed)
        if is_refill and _repair_fill(request, context, seed):
            message = "the region has no other fill that leaves the rest of the grid fillable"
            raise InfeasibleError(Reason(message))
    return None


def _restrict_to_region(request: RevisionRequest, board: Board) -> Board:
    """Return the part of `board`, a fill of the whole grid, that `request` fills."""
    puzzle = request.puzzle
    cells = (
        board.cells[cell] if cell in puzzle.cells_to_fill else value
        for cell, value in enumerate(puzzle.grid.cells)
    )
    grid = puzzle.grid.with_cells(cells)
    entries = (entry for entry in board.entries if grid.is_complete(entry.get_line(grid.width)))
    return replace(board, cells=grid.cells, entries=tuple(entries))


def _repair_fill(request: RevisionRequest, context: SearchContext, seed: int) -> Board | None:
    """Return the nearest fill. Allow new same-lemma words only if no fill avoids them."""
    if not request.puzzle.allow_repeats:
        with suppress(EngineFallbackError):
            repairer = request.create_repairer(context, seed, distinct_lemmas=True)
            if (board := repairer.find_nearest_fill()) or not request.assigned_words:
                return board
    return request.create_repairer(context, seed, distinct_lemmas=False).find_nearest_fill()


def _refill_region(request: RevisionRequest, context: SearchContext, seed: int) -> Board | None:
    """Return a new fill of the region. If the search repeats the old fill, return the nearest
    different one.
    """
    puzzle, old_cells = request.puzzle, request.grid.cells
    search = Search(puzzle, "auto", context, seed)
    old_slots = [slot for slot in puzzle.slots_to_fill if slot in request.old_answers]
    if board := search.find_board():
        board = postprocess_fill(search, board)
        grid = request.grid.with_cells(board.cells)
        if not old_slots or any(grid.get_text(s) != request.old_answers[s] for s in old_slots):
            return board
    rejected_slots = []  # slots that can change only by introducing a same-lemma word
    for slot in old_slots:
        try:
            if board := request.create_repairer(
                context, seed, not puzzle.allow_repeats, [slot]
            ).find_nearest_fill():
                return board
        except EngineFallbackError:
            rejected_slots.append(slot)
    if rejected_slots:
        return request.create_repairer(context, seed, False, rejected_slots[:1]).find_nearest_fill()
    region_cells = request.grid.get_region_cells(request.region)
    cells = [cell for cell in range(len(old_cells)) if cell in region_cells]
    raise InfeasibleError(
        request.build_reason(
            "the region has no other fill", request.find_locked_slots_at(cells), cells
        )
    )


def _improve_fill(
    request: RevisionRequest, board: Board, seconds: float, context: SearchContext, seed: int
) -> Board:
    """Replace entries that score at most the mean. If stopped, return the best board so far."""
    grid, puzzle = request.grid.with_cells(board.cells), request.puzzle
    answers = {slot: grid.get_text(slot) for slot in puzzle.slots_to_fill}
    if board.score is not None:
        context.score_bound = float(max(puzzle.words.scores.values()))
        context.report_best(board)
    with context.suppress_stop(), context.limit_time(seconds):
        repairer = FillRepairer(
            puzzle, answers, context, seed, distinct_lemmas=not puzzle.allow_repeats
        )
        repairer.tighten_bound(seconds)
        score_threshold = int(board.score or 0) + 1
        for board in repairer.iter_improving_fills(score_threshold, MAX_CHANGES_PER_IMPROVEMENT):
            context.report_best(board)
    return board


def _explain_infeasibility(request: RevisionRequest, context: SearchContext) -> Reason | None:
    puzzle, min_score = request.puzzle, request.puzzle.min_score
    old_words = {
        expand_rebuses(request.old_answers[slot])
        for slot in puzzle.slots_to_fill
        if slot in request.old_answers
    }
    if low_scoring_words := frozenset(
        word for word in old_words if puzzle.words.scores.get(word, -1) < min_score
    ):
        # Old answers may stay regardless of their scores.
        puzzle = replace(puzzle, words=extend_word_list(puzzle.words, low_scoring_words, min_score))
    context.activity = "looking for the reason"
    seconds = max(MIN_EXPLAIN_SECONDS, context.elapsed)
    with suppress(KeyboardInterrupt, OutOfTime), context.limit_time(seconds):
        cause = ConflictSearch(puzzle, context, None).find_cause()
        letters, slots = (
            get_keys(cause.conflict, InputType.LETTER),
            get_keys(cause.conflict, InputType.SLOT),
        )
        cells = [*letters, *(cell for slot in slots for cell in slot)]
        message = cause.message + (", with changes only in the region" if request.region else "")
        return request.build_reason(
            message, request.find_locked_slots_at(letters), cells, cause.to_reason(puzzle).conflict
        )
    return None


def _explain_timeout(request: RevisionRequest) -> Reason:
    """Return a `Reason` that names the locked entries crossing the slots that must change."""
    grid, banned_slots = (
        request.puzzle.grid,
        {
            slot_line
            for word in request.banned
            for slot_line in request.draft.find_answer_slots(word)
        },
    )
    changed_cells = {
        cell
        for cell, value in enumerate(grid.cells)
        if value not in (OPEN, request.grid.cells[cell])
    }
    affected_slots = [
        slot_line
        for slot_line in grid.slots
        if slot_line not in request.old_answers
        or slot_line in banned_slots
        or changed_cells.intersection(slot_line)
    ]
    cells = {cell for slot in affected_slots for cell in slot}
    return request.build_reason(
        "no fill was found, and none ruled out", request.find_locked_slots_at(cells), cells
    )


def _build_revision(request: RevisionRequest, board: Board, context: SearchContext) -> Revision:
    draft, grid = request.draft, request.grid.with_cells(board.cells)
    crossword = apply_fill(request.crossword, grid)
    crossword = preserve_symmetry(crossword, resolve_symmetry(request.crossword))
    crossword = replace_locks(crossword, [*draft.locks, *request.assigned_words])
    _log_revision_warnings(draft, crossword)
    changes = draft.changes_to(board)
    bound = context.score_bound if context.score_bound < math.inf else None
    result = build_result(context, Status.SOLVED, FILL_ENGINE, [board], bound=bound)
    return Revision(**vars(result), crossword=crossword, changes=changes, kept=draft.locked)


def _log_revision_warnings(draft: Draft, revised: Crossword) -> None:
    old_grid, new_grid = draft.grid, revised.grid
    if not draft.fill.allow_repeats:
        warn_about_same_lemma_words(
            map(new_grid.get_text, filter(new_grid.is_complete, new_grid.slots))
        )
    if new_grid.slots == old_grid.slots:
        return
    style = Style.resolve(Style.infer_from_grid(old_grid), "none")
    known_violations = {violation.cells for violation in find_style_violations(old_grid, style)}
    for violation in find_style_violations(new_grid, style):
        if violation.cells not in known_violations and violation.kind != "limit":
            log.warning("now %s", violation.message)
