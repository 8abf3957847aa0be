"""Properties of the word list reader that hold for any text."""

import random
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpfill import Dialect, InputError, merge_word_tables, parse_word_table, read_word_table

WORDS = ["emu", "yak", "sea cow", "X-ray", "O'Neil", "café", "Gnu", "B12", "hen"]
CLUES = ["Big bird", "Ox", "Runs, at times", 'A "pet"', "Not a - b", "It: that", "7 up", '12"']
LAYOUTS = [
    "{word}",
    "{word};{score}",
    "{word},{score}",
    "{word} {score}",
    "{word};{score};{clue}",
    "{word},{clue}",
    "{word};{clue}",
    "{word}\t{clue}",
    "{word} - {clue}",
    "{word} = {clue}",
    "{word} ({clue})",
    "{number}. {word}: {clue}",
    "{number},{word},{clue}",
]
FRAGMENTS = [
    *'\t ,;"#:()•/.-=|?',
    " - ",
    ", ",
    "1.",
    "2",
    "50",
    "7O",
    "cat",
    "Big dog",
    "ı",
    "Week 3",
]
RANDOM_LINE = st.lists(st.sampled_from(FRAGMENTS), max_size=7).map("".join)


HEADER_LINES = ["word,clue", "Hint;Answer", "Word\tScore", "Term - Meaning"]
DIRECTIVE_LINES = ["#separator:comma", "#html:true", "sep=;", "3"]


def format_line(layout, number, rng):
    word, clue = WORDS[number - 1], rng.choice(CLUES)
    return layout.format(number=number, word=word, clue=clue, score=rng.choice([0, 35, 60]))


def get_entries(table):
    return {row.line: (row.word, row.score, row.clue) for row in table.rows if not row.error}


@settings(max_examples=400)
@given(st.sampled_from(LAYOUTS), st.integers(2, 7), st.randoms(use_true_random=False), st.data())
def test_inserted_line_changes_no_other_entry(layout, line_count, rng, data):
    lines = [format_line(layout, number, rng) for number in range(1, line_count + 1)]
    other_line = format_line(rng.choice(LAYOUTS), 9, rng)
    # Above the first entry, a header or a directive declares the format, which is its purpose.
    index = rng.randint(0, line_count)
    declarations = HEADER_LINES + DIRECTIVE_LINES if index else []
    inserted = data.draw(RANDOM_LINE | st.sampled_from([other_line, *declarations]))
    before = get_entries(parse_word_table("\n".join(lines)))
    assert len(before) == line_count
    try:
        table = parse_word_table("\n".join([*lines[:index], inserted, *lines[index:]]))
    except InputError as error:
        assert error.line == index + 1 or re.search(rf"\b{index + 1}\b", error.cause)
    else:
        after = get_entries(table)
        assert {number: after.get(number + (number > index)) for number in before} == before


@pytest.mark.parametrize("index", [1, 2, 3])
def test_header_below_plain_words_does_not_make_them_a_title(index):
    lines = ["emu", "yak", "hen"]
    lines.insert(index, "word,clue")
    with pytest.raises(InputError, match="like a header") as caught:
        parse_word_table("\n".join(lines))
    assert caught.value.line == index + 1


def test_first_column_clue_may_start_with_a_number_sign():
    text = "Clue,Word\n# of legs,eight\n #1 hit,Waterloo\n# Big bird,emu\n#4. Ox,yak"
    assert get_entries(parse_word_table(text)) == {
        2: ("EIGHT", None, "# of legs"),
        3: ("WATERLOO", None, "#1 hit"),
    }


@settings(max_examples=150)
@given(st.sampled_from(LAYOUTS), RANDOM_LINE, st.randoms(use_true_random=False))
def test_every_letter_and_digit_of_a_line_is_in_its_row(layout, line, rng):
    lines = [
        format_line(layout.removeprefix("{number}").lstrip(",. "), n, rng) for n in range(1, 6)
    ]
    for row in parse_word_table("\n".join([*lines, line])).rows:
        parts = [row.word, row.note, row.clue, "" if row.score is None else str(row.score)]
        expected, actual = (
            sorted(re.findall(r"[^\W_0]", text.upper())) for text in (row.line_text, "".join(parts))
        )
        assert row.error or actual == expected


def generate_text(rng):
    """Return a list in one layout, with some of its lines replaced."""
    layout = rng.choice(
        [*LAYOUTS, "{clue},{word}", "{word} {clue}", "{word}\n{clue}", "{word}  {word}"]
    )
    lines = [format_line(layout, number, rng) for number in range(1, rng.randint(2, 7))]
    for _ in range(rng.randint(0, 2)):
        line = "".join(rng.choices([*FRAGMENTS, "Word", "clue", "\n"], k=rng.randint(1, 5)))
        lines.insert(rng.randint(0, len(lines)), line)
    return "\n".join(lines)


def test_fuzzed_text_parses_alike_by_row_and_by_batch_or_raises_input_error():
    rng, accepted_count = random.Random(0), 0
    for _ in range(1500):
        columns = rng.choice(
            [None] * 4
            + ["word", "word,clue", "clue,word", "word,word", "word,score", "skip,word,score,clue"]
        )
        dialect = Dialect(
            columns=columns,
            header=rng.choice([None, None, True, False]),
            fold_accents=rng.random() < 0.2,
        )
        with suppress(InputError):
            table = parse_word_table(generate_text(rng), dialect)
            words, rows = merge_word_tables(table), [row for row in table.rows if not row.error]
            scores = {row.word: row.score for row in rows if row.score is not None}
            assert words.ordered_words == [row.word for row in rows]
            assert words.scores == dict.fromkeys(words.ordered_words, 50) | scores
            assert words.clues == {row.word: row.clue for row in rows if row.clue}
            assert table.format_summary()
            accepted_count += 1
    assert accepted_count > 700


def parse_suggestions(message):
    """Return the Dialect arguments that `message` suggests."""
    values = re.findall(
        r"\b(?:word|clue|skip)\b(?:,\w+)*", message.partition("`columns`")[2].split(" if it")[0]
    )
    values += re.findall(r"`columns` ([a-z,]+)", message)
    return [
        *({"columns": value} for value in sorted(set(values))),
        *({"encoding": name} for name in re.findall(r"cp125\d", message)),
        *({"language": code} for code in re.findall(r"`language` (\w+)", message)),
        *({"header": not prefix} for prefix in re.findall(r"`(no_)?header`", message)),
    ]


# For each message that suggests an argument: a file, and its words under each suggestion.
SUGGESTION_CASES = [
    ("emu;60\nyak;6O", ["EMU YAK", "EMU YAK"]),
    ("emu - Bird\nyak", ["EMUBIRD YAK", "EMU YAK"]),
    ("emu,noun,Bird\nyak,noun,Ox", ["EMU YAK", "EMU NOUN BIRD YAK NOUN OX"]),
    ("Mine,Ours\nWord,Hint\nemu,Bird", ["EMU", "MINE WORD EMU"]),
    ("emu\nyak - Ox\nelk", ["EMU YAKOX ELK", "EMU YAK ELK"]),
    ("125\n2.5", ["125 2[.]5"]),
    ("emu;1\nyak;2\npi;3.1", ["EMU YAK PI"]),
    ("kedi\nkapı", ["KEDİ KAPI", "KEDI KAPI"]),
    ("дом\nкот".encode("cp1251"), ["ДОМ КОТ", "ÄÎÌ ÊÎÒ", "ÄÎÌ ÊÎÒ"]),
    ("Route 66\nRoom 101", ["ROUTE66 ROOM101", "ROUTE ROOM"]),
    ("emu\nA big bird\nyak\nAn ox", ["ABIGBIRD ANOX", "EMU ABIGBIRD YAK ANOX", "EMU YAK"]),
    ("emu   yak\nelk   gnu", ["EMU ELK", "EMU YAK ELK GNU"]),
    ("Big bird,emu\nHairy ox,yak", ["EMU YAK", "BIGBIRD HAIRYOX"]),
    ("emu big bird\nyak hairy ox", ["EMUBIGBIRD YAKHAIRYOX", "EMU YAK"]),
    ("Zoo\nemu\nyak", ["EMU YAK", "ZOO EMU YAK"]),
    ("emu\nWeek 2\nyak", ["EMU WEEK2 YAK"]),
    ("emu,Bird\nsea cow\nyak,Ox", ["EMU SEACOW YAK"]),
]


def read_to_place(path, arguments):
    return merge_word_tables(read_word_table(path, Dialect(**arguments)), to_place=True)


@pytest.mark.parametrize(("content", "expected"), SUGGESTION_CASES)
def test_every_suggested_argument_reads_the_file(tmp_path, content, expected):
    path = tmp_path / "list.txt"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(InputError) as caught:
        read_to_place(path, {})
    results = [read_to_place(path, option) for option in parse_suggestions(caught.value.cause)]
    assert [" ".join(words.ordered_words) for words in results] == expected


def test_one_message_names_every_argument_that_the_file_needs(tmp_path):
    path = tmp_path / "list.txt"
    path.write_text("Zoo\nBig bird,emu\nHairy ox,yak")
    with pytest.raises(InputError, match=r"give `header`.*line 2.*give `columns` clue,word"):
        read_to_place(path, {})
    words = read_to_place(path, {"header": True, "columns": "clue,word"})
    assert words.ordered_words == ["EMU", "YAK"]


def test_suggested_argument_never_repeats_its_message(tmp_path):
    rng, path, checked_count = random.Random(1), tmp_path / "list.txt", 0
    for _ in range(600):
        path.write_text(generate_text(rng), "utf-8")
        try:
            read_to_place(path, {})
        except InputError as error:
            for arguments in parse_suggestions(error.cause):
                checked_count += 1
                try:
                    read_to_place(path, arguments)
                except InputError as next_error:
                    assert str(next_error) != str(error), (path.read_text("utf-8"), arguments)
    assert checked_count > 200
