"""The stress check for `revise` and `alternatives`: random edits to a draft, against the oracle."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import Any

from cpfill import Draft, Solver, Status
from cpfill.construct.revise.edit import RevisionRequest
from cpfill.context import SearchContext
from cpfill.errors import InputError, OutOfTime
from cpfill.jobs import Fill
from cpfill.oracle import backtrack
from cpfill.oracle.queries import find_shared_substring, iter_matching_words
from cpfill.puzzle.grid import BLOCK, OPEN, Grid
from cpfill.puzzle.letters import expand_rebuses
from cpfill.puzzle.result import InfeasibleError
from support.random_drafts import create_edits
from support.stress.explanations import ORACLE_TIMEOUT, SEARCH_TIMEOUT

DRAFT_OPTIONS = ("min_score", "banned", "allow_repeats", "max_shared", "distinct_roots")
ALTERNATIVE_COUNT = 3


def find_revision_error(puzzle: Fill, seed: int) -> str | None:
    """Return the first error in revising `puzzle.grid` with the edits drawn from `seed`."""
    if puzzle.grid.wildcards:  # only `fill` supports them
        return None
    rng = Random(f"edits {seed}")
    edits = create_edits(rng, puzzle)
    arguments = {name: value for name, value in edits.items() if name not in ("keep", "unlock")}
    options = {name: getattr(puzzle, name) for name in DRAFT_OPTIONS}
    draft = Draft(
        puzzle.grid,
        puzzle.words,
        keep=edits.get("keep", ()),
        unlock=edits.get("unlock", ()),
        **options,
    )
    solver = Solver(time_limit=SEARCH_TIMEOUT, seed=seed)
    for error in check_revision(solver, draft, region=puzzle.region, **arguments):
        return f"revise with {edits}: {error}"
    unlocked = [slot for slot in draft.answers if slot not in draft.locked_slots]
    if unlocked and rng.random() < 0.3:
        name = draft.grid.get_slot_name(rng.choice(unlocked))
        for error in check_alternatives(solver, draft, name):
            return f"alternatives for {name} with {edits}: {error}"
    return None


def check_revision(solver: Solver, draft: Draft, improve: float = 0, **edits: Any) -> Iterator[str]:
    try:
        edit = RevisionRequest(draft, **edits)
    except InputError:  # such as a set word whose slot a toggle has resized
        return
    revision = solver.revise(draft, improve=improve, **edits)
    if revision.board:
        revised = draft.grid.with_cells(revision.board.cells)
        if revision.crossword.grid != revised:
            yield "`crossword` and `board` have different grids"
        yield from check_revised_grid(edit, revised)
    elif revision.status == Status.IMPOSSIBLE:
        # The oracle ignores that an old entry may stay, so it finds a subset of the revisions.
        with suppress(InfeasibleError, OutOfTime):
            edit.check_feasibility()
            for board in backtrack.iter_boards(edit.puzzle, SearchContext(ORACLE_TIMEOUT)):
                if improve or not edit.is_refill or board.cells != draft.grid.cells:
                    yield f"it is called impossible, but the oracle finds {board.rows}"


def check_alternatives(solver: Solver, draft: Draft, name: str) -> Iterator[str]:
    slot = draft.grid.find_slot(name)
    seen = {draft.answers[slot]}
    with suppress(OutOfTime):
        for alternative in solver.alternatives(draft, name, ALTERNATIVE_COUNT):
            revised = draft.grid.with_cells(alternative.board.cells)
            if alternative.word in seen or alternative.word != revised.get_text(slot):
                yield f"{alternative.word} is not a new word in its board's slot"
            seen.add(alternative.word)
            yield from check_revised_grid(RevisionRequest(draft), revised)


def check_revised_grid(edit: RevisionRequest, revised: Grid) -> Iterator[str]:
    """Yield each violation by `revised` of the draft's locks and rules, or of the edits."""
    draft, rules = edit.draft, edit.draft.fill
    entries = {slot: revised.get_text(slot) for slot in revised.slots if revised.is_complete(slot)}
    counts = Counter(map(expand_rebuses, entries.values()))
    if [cell == BLOCK for cell in revised.cells] != [cell == BLOCK for cell in edit.grid.cells]:
        yield "the blocks differ from those of the toggled grid"
    if edit.region is None and len(entries) < len(revised.slots):
        yield "a slot is left incomplete"
    expected = {slot: draft.answers[slot] for slot in draft.locked_slots} | edit.assigned_words
    for slot, word in expected.items():
        if entries.get(slot) != word:
            yield f"the locked or set entry {word} is missing"
    for word in edit.banned:
        if expand_rebuses(word) in counts:
            yield f"the banned word {word} is an entry"
    for slot, word in entries.items():
        if word == draft.answers.get(slot) or slot in edit.assigned_words:
            continue
        if not any(iter_matching_words(rules, [revised.cells[cell] for cell in slot])):
            yield f"the new entry {word} is not allowed"
        if counts[expand_rebuses(word)] > 1 and not rules.allow_repeats:
            yield f"the new entry {word} is a repeat"
        for other in entries.keys() - {slot} if rules.max_shared else ():
            if find_shared_substring(revised, slot, other, rules.max_shared):
                yield f"the new entry {word} and {entries[other]} exceed `max_shared`"
    if edit.grid == draft.grid:  # with a toggle, the region's symmetric partner may change too
        inside, set_cells = revised.get_region_cells(edit.region), set().union(*edit.assigned_words)
        for cell, (old, new) in enumerate(zip(draft.grid.cells, revised.cells, strict=True)):
            if old not in (OPEN, new) and cell not in inside and cell not in set_cells:
                yield f"{revised.describe_cell(cell)} changed, but is outside the region"
