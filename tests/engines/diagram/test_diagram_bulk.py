"""Bulk output has the same bytes as boards written individually."""

import json

import pytest

from cpfill.context import SearchContext
from cpfill.engines.diagram import DiagramEngine
from cpfill.jobs import Blackout
from cpfill.model.compile import compile_model
from cpfill.puzzle.grid import Grid
from cpfill.puzzle.words import WordList
from cpfill.search.bulk import iter_jsonl_chunks, iter_text_chunks

PUZZLES = {
    "plain": ("CATS OXO# WXEX", (3, 3), {"CAT": 60, "COW": 50, "TOE": 7, "CATS": 50}),
    "one word": ("CATS", (3,), {"CAT": 50, "ATS": 50}),
    "one column": ("C A T S", (3,), {"CAT": 50, "ATS": 50}),
    "wide letters": ('ЖÑT OXO [A"\\]XE', (3, 3), {"ЖÑT": 50, 'ЖO[A"\\]': 50, "TOE": 50}),
}


@pytest.fixture(params=PUZZLES)
def engine(request):
    rows, lengths, words = PUZZLES[request.param]
    model = compile_model(Blackout(Grid.of(rows), lengths, WordList.of(words)))
    engine = DiagramEngine(model, SearchContext())
    assert engine.count_solutions() > 1
    return engine


def list_boards(engine):
    return [engine.model.build_board(solution) for solution in engine.iter_solutions()]


def test_bulk_text_matches_individual_boards(engine):
    text = b"".join(iter_text_chunks(engine.model, engine.get_batches(-1))).decode()
    assert sorted(text.split("Board:\n")) == sorted(["", *(f"{b}\n" for b in list_boards(engine))])


def test_bulk_jsonl_matches_individual_boards(engine):
    text = b"".join(iter_jsonl_chunks(engine.model, engine.get_batches(-1))).decode()
    expected = [
        {"rows": board.rows, "entries": [entry._asdict() for entry in board.entries]}
        for board in list_boards(engine)
    ]
    lines = [json.dumps(record, ensure_ascii=False) + "\n" for record in expected]
    assert sorted(text.splitlines(keepends=True)) == sorted(lines)
