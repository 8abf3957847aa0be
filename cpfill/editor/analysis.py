"""Background analysis of a grid: candidate words, letter domains, check report and fillability.

A GridAnalysis caches its results for one grid across cursor moves. It yields updates in order of
increasing cost, and stops as soon as the Solver is cancelled.
"""

from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import islice
from typing import Any

import cpfill
from cpfill import OPEN, Alternative, Fits, Manuscript, OutOfTime, Slot, Solver, Status
from cpfill.editor.notices import format_sentence
from cpfill.editor.schema import AnalysisRequest
from cpfill.editor.views import Json, build_report_view, to_cell_indices

INITIAL_VERDICT_TIMEOUT = 0.5  # seconds for the first fill search, before candidates are tested
SEARCH_TIMEOUT = 20  # seconds per later step, so that an idle editor stops using the CPU
PROOF_STATUSES = {True: "fillable", False: "unfillable", None: "undecided"}
MAX_ALTERNATIVES = 20  # per slot


def matches_filter(request: AnalysisRequest, word: str, score: int) -> bool:
    """Apply the word list's filter. A `pattern` without ? or * matches anywhere in `word`."""
    pattern = "".join(request.pattern.upper().replace(".", "?").split())
    pattern = pattern if "?" in pattern or "*" in pattern else f"*{pattern}*"
    return (request.min_score is None or score >= request.min_score) and fnmatchcase(word, pattern)


class GridAnalysis:
    def __init__(self, manuscript: Manuscript) -> None:
        self._manuscript = manuscript
        self._fits_by_grid: dict[cpfill.Grid, Fits] = {}
        self._verdict: Json | None = None
        self._proofs: dict[str, dict[str, Json]] = {}  # by slot name, then word
        # by slot cells, then word
        self.alternatives: dict[tuple[int, ...], dict[str, Alternative]] = {}

    @staticmethod
    def get_cache_key(manuscript: Manuscript) -> object:
        """Return the state that an analysis depends on, which excludes the clues."""
        return manuscript.grid, manuscript.banned, manuscript.draft.locks

    def reopen_slot(self, slot: Slot) -> Manuscript | None:
        """Return the manuscript with `slot` open for a word, or None if crossings must change."""
        manuscript = self._manuscript
        if not manuscript.grid.is_complete(slot.cells):
            return manuscript
        reopened = manuscript.reopened(slot.cells)
        return None if reopened is manuscript or OPEN not in manuscript.grid.cells else reopened

    def iter_updates(
        self,
        latest: Manuscript,
        request: AnalysisRequest,
        solver: Solver,
        can_search: bool,
    ) -> Iterator[Json]:
        """Yield partial updates for the slot of `request`.

        `latest` has the same grid and possibly newer clues. `can_search` is False while a job runs.
        """
        slot = next(
            (candidate for candidate in self._manuscript.slots if candidate.cells == request.slot),
            None,
        )
        with suppress(OutOfTime):
            solver.time_limit = SEARCH_TIMEOUT
            words = self._build_candidates_view(slot, request, solver)
            letters = self._get_fits(self._manuscript, solver).letters()
            yield {"words": words, "letters": letters, "verdict": self._verdict}
            report = cpfill.check(latest.crossword, latest.words)
            yield {"report": build_report_view(report, latest)}
            if not can_search:
                return
            yield from self._iter_verdicts(solver, INITIAL_VERDICT_TIMEOUT)
            if slot and not slot.locked:
                solver.time_limit = SEARCH_TIMEOUT
                with suppress(OutOfTime):
                    yield from self._iter_proofs(slot, words, request, solver)
            yield from self._iter_verdicts(solver, SEARCH_TIMEOUT)

    def _get_fits(self, manuscript: Manuscript, solver: Solver) -> Fits:
        if manuscript.grid not in self._fits_by_grid:
            self._fits_by_grid[manuscript.grid] = solver.fits(manuscript.draft.fill)
        return self._fits_by_grid[manuscript.grid]

    def _build_candidates_view(
        self, slot: Slot | None, request: AnalysisRequest, solver: Solver, note: str = ""
    ) -> Json:
        """List the candidate words for `slot`. Its current word, if any, comes first."""
        view: dict[str, Any] = {
            "slot": (),
            "candidates": [],
            "proofs": {},
            "hasMore": False,
            "note": note,
        }
        if slot is None:
            return view
        view["slot"] = slot.cells
        if self._manuscript.grid.is_complete(slot.cells):
            view["current"] = slot.text
            view["candidates"].append((slot.text, self._manuscript.score_of(slot.text)))
        if slot.locked:
            view["note"] = "This entry is locked. Unlock it to see other words."
        elif reopened := self.reopen_slot(slot):
            fits = self._get_fits(reopened, solver)
            matches, total = fits.words(slot.name), fits.count(slot.name)
            view["note"] = "" if total else "No word fits."
            if total and (request.pattern or request.min_score is not None):
                filtered = [match for match in matches if matches_filter(request, *match)]
                matches, total = iter(filtered), len(filtered)
                view["note"] = "" if total else "No word that fits matches the filter."
            view["candidates"] += [
                match for match in islice(matches, request.limit) if match[0] != slot.text
            ]
            view["total"], view["hasMore"] = total, total > request.limit
            view["proofs"] = dict(self._proofs.get(slot.name, {}))
        else:
            alternatives = self._list_alternatives(slot, request)
            view["candidates"] += [
                (alternative.word, alternative.score) for alternative in alternatives
            ]
            view["proofs"] = {
                alternative.word: {"status": "fillable", "changes": alternative.changes}
                for alternative in alternatives
            }
            view["note"] = note or "Looking for other words…"
        return view

    def _list_alternatives(self, slot: Slot, request: AnalysisRequest) -> list[Alternative]:
        alternatives = list(self.alternatives.get(slot.cells, {}).values())
        matches = (item for item in alternatives if matches_filter(request, item.word, item.score))
        return list(islice(matches, MAX_ALTERNATIVES))

    def _iter_proofs(
        self, slot: Slot, words: Json, request: AnalysisRequest, solver: Solver
    ) -> Iterator[Json]:
        """Yield each candidate's fillability or, if `slot` cannot be reopened, its alternatives."""
        if reopened := self.reopen_slot(slot):
            proofs = self._proofs.setdefault(slot.name, {})
            untried = [
                word for word, _ in words["candidates"] if word not in proofs and word != slot.text
            ]
            for trial in solver.try_words(reopened.draft.fill, slot.name, untried):
                proofs[trial.word] = {"status": PROOF_STATUSES[trial.fillable]}
                if trial.fillable and reopened is self._manuscript:
                    self._verdict = {"status": Status.SOLVED}
                yield {"proof": {trial.word: proofs[trial.word]}, "verdict": self._verdict}
            return
        alternatives = self.alternatives.setdefault(slot.cells, {})
        note = "No other word leads to a fill."
        try:
            search = solver.alternatives(self._manuscript.draft, slot.name)
            while len(self._list_alternatives(slot, request)) < MAX_ALTERNATIVES and (
                alternative := next(search, None)
            ):
                alternatives.setdefault(alternative.word, alternative)
                yield {"words": self._build_candidates_view(slot, request, solver)}
        except OutOfTime:
            note = "No other word was found in time."
        if self._list_alternatives(slot, request):
            note = "These change other entries too, the fewest first."
        elif alternatives:
            note = "No other word that was found matches the filter."
        yield {"words": self._build_candidates_view(slot, request, solver, note)}

    def _iter_verdicts(self, solver: Solver, timeout: float) -> Iterator[Json]:
        """Search up to `timeout` seconds for a fill and yield the verdict, unless it is cached."""
        puzzle = self._manuscript.draft.fill.exempt_given_entries()
        if self._verdict:
            return
        if not puzzle.slots_to_fill:
            self._verdict = {"status": "complete" if puzzle.grid.slots else ""}
        else:
            solver.time_limit = timeout
            listing = solver.list(puzzle, 1)  # unlike `find`, it skips post-processing of the fill
            list(listing)
            result = listing.result
            if result.status == Status.INTERRUPTED:
                raise OutOfTime
            if result.status == Status.TIMEOUT:
                yield {
                    "verdict": {"status": "searching" if timeout < SEARCH_TIMEOUT else "undecided"}
                }
                return
            verdict: Json = {"status": result.status}
            if result.status == Status.IMPOSSIBLE:
                reason = result.reason or cpfill.Reason("the grid has no fill")
                verdict |= {
                    "message": format_sentence(reason.message),
                    "cells": to_cell_indices(reason.cells, puzzle.grid),
                }
                if not result.reason:  # the reason search timed out: do not cache this verdict
                    yield {"verdict": verdict}
                    return
            self._verdict = verdict
        yield {"verdict": self._verdict}
