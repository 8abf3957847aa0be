"""Conversion of library values to the client's JSON. Cell indices are row-major, from 0."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

import cpfill
from cpfill import BLOCK, Board, Crossword, Finding, Grid, InputError, Manuscript, Report, Slot
from cpfill.editor.notices import format_sentence
from cpfill.editor.recovery import StoredSnapshot
from cpfill.formats.markup import TAG

Json = dict[str, Any]
MAX_SUMMARY_ANSWERS = 3  # answers that identify a puzzle in the list of unsaved work


def to_cell_indices(positions: Iterable[tuple[int, int]], grid: Grid) -> list[int]:
    return [row * grid.width + column for row, column in positions]


def build_grid_view(manuscript: Manuscript) -> Json:
    grid = manuscript.grid
    return {
        "height": grid.height,
        "width": grid.width,
        "cells": manuscript.squares,
        "barsRight": sorted(cell for cell, neighbor in grid.bars if neighbor != cell + grid.width),
        "barsBelow": sorted(cell for cell, neighbor in grid.bars if neighbor == cell + grid.width),
        "locked": sorted(set().union(*manuscript.draft.locks)),
    }


def build_slot_view(slot: Slot) -> Json:
    """Build the view of `slot`. In `tokens`, text alternates with the tags of a formatted clue."""
    if slot.markup == slot.clue:
        return slot._asdict()
    tokens = re.split(f"({TAG.pattern})", slot.markup, flags=re.IGNORECASE)
    return slot._asdict() | {"tokens": [token.replace("&lt;", "<") for token in tokens]}


def build_puzzle_view(manuscript: Manuscript) -> Json:
    crossword = manuscript.crossword
    return build_grid_view(manuscript) | {
        "labels": dict(crossword.labels),
        "circles": sorted(crossword.circles),
        "voids": sorted(crossword.voids),
        "shaded": sorted(manuscript.shaded_cells),
        "lockedCells": sorted(crossword.locked_cells),
        "slots": list(map(build_slot_view, manuscript.slots)),
        "detachedClues": [
            (" ".join(answers), clue.text) for answers, clue in manuscript.spare_clues if clue.text
        ],
        "symmetry": manuscript.symmetry,
        "banned": manuscript.banned,
        "title": crossword.title,
        "author": crossword.author,
        "copyright": crossword.copyright,
    }


def build_thumbnail_view(name: str, manuscript: Manuscript, score: float | None = None) -> Json:
    """Build the view of a template or design in the start dialog."""
    grid = manuscript.grid
    caption = f"{len(grid.slots)} entries, {grid.cells.count(BLOCK)} blocks"
    caption += "" if score is None else f", mean score {score:.0f}"
    return build_grid_view(manuscript) | {"name": name, "caption": caption}


def build_unsaved_view(stored: StoredSnapshot, directory: Path) -> Json:
    """Describe unsaved work. A file outside `directory` is labelled with its full path."""
    path, summary = stored.snapshot.file_path, ""
    label = "Untitled" if path is None else path.name if path.parent == directory else str(path)
    with suppress(InputError):  # opening a damaged snapshot reports the error
        crossword = cpfill.parse_crossword(stored.snapshot.ipuz, source="snapshot.ipuz")
        grid = crossword.grid
        slots = sorted(filter(grid.is_complete, grid.slots), key=len, reverse=True)
        answers = map(grid.get_text, slots[:MAX_SUMMARY_ANSWERS])
        summary = ", ".join(
            filter(None, [crossword.title, f"{grid.height}×{grid.width}", *answers])
        )
    return {
        "name": stored.file.name,
        "label": label.encode(errors="replace").decode(),
        "summary": summary,
        "modifiedAt": stored.modified_at,
    }


def build_preview_view(manuscript: Manuscript, board: Board) -> Json:
    def format_mean_score(words: Iterable[str | None]) -> str:
        scores = [manuscript.score_of(word) or 0 for word in words if word]
        return f"{fmean(scores or [0]):.0f}"

    changes = manuscript.draft.changes_to(board)
    sentences = []
    if filled := [change.new for change in changes if not change.old]:
        sentences.append(f"{len(filled)} filled, with a mean score of {format_mean_score(filled)}.")
    if replaced := [change for change in changes if change.old]:
        old_score, new_score = (
            format_mean_score(change.old for change in replaced),
            format_mean_score(change.new for change in replaced),
        )
        pairs = ", ".join(f"{change.old} → {change.new}" for change in replaced)
        sentences.append(
            f"{len(replaced)} changed, from a mean score of {old_score} to {new_score}: {pairs}."
        )
    squares = replace(manuscript, crossword=Crossword(board.grid)).squares
    return {"cells": squares, "summary": " ".join(sentences)}


def build_report_view(report: Report, manuscript: Manuscript) -> Json:
    grid, metrics = manuscript.grid, report.figures

    def build_finding_view(finding: Finding) -> Json:
        return {
            "message": format_sentence(finding.message),
            "cells": to_cell_indices(finding.cells, grid),
        }

    def build_metric_view(label: str, value: object, cells: Iterable[int] = ()) -> Json:
        text = "–" if value is None else f"{value:.1f}" if isinstance(value, float) else str(value)
        return {"label": label, "value": text, "cells": list(cells)}

    warnings = [
        build_finding_view(finding) for finding in report.remarks if finding.kind != "unclued"
    ]
    if unclued := [
        build_finding_view(finding) for finding in report.remarks if finding.kind == "unclued"
    ]:
        remainder = f" The same applies to {len(unclued) - 1} more." if len(unclued) > 1 else ""
        warnings.append(unclued[0] | {"message": unclued[0]["message"] + remainder})
    blocks = {cell for cell, content in enumerate(grid.cells) if content == BLOCK}
    max_length = max(map(len, grid.slots), default=0)
    longest_slots = [line for line in grid.slots if len(line) == max_length]
    scores_by_slot = {
        line: score
        for line, answer in manuscript.draft.answers.items()
        if (score := manuscript.score_of(answer)) is not None
    }
    min_score = min(scores_by_slot.values(), default=0)
    lowest_scoring_slots = [line for line, score in scores_by_slot.items() if score == min_score]
    return {
        "violations": list(map(build_finding_view, report.faults)),
        "warnings": warnings,
        "metrics": [
            build_metric_view("entries", metrics.entries, grid.numbers),
            build_metric_view(
                "blocks", metrics.blocks, sorted(blocks - manuscript.crossword.voids)
            ),
            build_metric_view("mean length", metrics.mean_length, chain(*longest_slots)),
            build_metric_view("mean score", metrics.mean_score, chain(*lowest_scoring_slots)),
            build_metric_view("not used", "".join(metrics.unused_letters) or None)
            | {"fullWidth": True},
        ],
    }
