"""The Model's slot domains and objective values, and the shared lexicon cache."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cpfill
from cpfill.model.compile import compile_model
from cpfill.model.lexicon import BLANK, get_lexicon
from cpfill.puzzle.words import WordList


def test_a_slot_is_unusable_with_a_blank_cell_or_a_letter_at_its_end():
    model = compile_model(cpfill.Blackout(["CATS"], [3], ["cat"]))
    [slot] = model.slots
    assert model.list_candidates(slot) == ["CAT"]
    for cell, symbols in [(1, BLANK), (3, model.lexicon.get_symbol_bit("S"))]:
        narrowed = (*model.symbols[:cell], symbols, *model.symbols[cell + 1 :])
        assert replace(model, symbols=narrowed).list_candidates(slot) == []


def test_solution_value_is_total_score_or_negated_letter_count():
    fill = compile_model(cpfill.Fill(["..."], {"cat": 60, "dog": 20}))
    assert [fill.evaluate_solution([(0, word)]) for word in ("CAT", "DOG")] == [60, 20]
    place = compile_model(cpfill.Place(["...."], ["cat"], rule="free"))
    assert place.evaluate_solution([(0, "CAT")]) == -3


def test_lexicons_are_cached_until_their_lists_are_collected():
    lists = [WordList.of([word]) for word in ("cat", "dog")]
    with ThreadPoolExecutor(4) as threads:
        lexicons = list(threads.map(get_lexicon, lists * 8))
    assert lexicons == [get_lexicon(words) for words in lists] * 8
    assert lexicons[0] is not lexicons[1]
    index = weakref.ref(lexicons[0])
    del lists, lexicons
    gc.collect()
    assert index() is None
