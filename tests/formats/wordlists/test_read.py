"""Word lists as people and programs write them give the expected words, scores and clues."""

import re

import pytest

import cpfill
from cpfill import Dialect, InputError, WordList, parse_word_table, read_words
from cpfill.puzzle.letters import format_enumeration


@pytest.fixture
def write_file(tmp_path):
    def save(content, name="file.txt"):
        (tmp_path / name).write_text(content, "utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        "PAPERTRAIL\nCAFÉ\nONEIL\n",
        "# mine\n\npaper trail \n// more\ncafe\u0301\n! last\nO’Neil",
        '"paper-trail"\n"Café"\n"O\'Neil"\n',
        "paper trail,,\ncafé,,\n,,\nO'Neil,,\n",
        "1. paper trail\n2. café\n3) O'Neil\n",
        "papertrail, café, oneil\n",
    ],
)
def test_plain_lists(write_file, caplog, text):
    words = read_words(write_file(text))
    assert words.scores == {"PAPERTRAIL": 50, "CAFÉ": 50, "ONEIL": 50}
    assert not words.clues and not caplog.text


@pytest.mark.parametrize(
    "text",
    [
        "CAT;60\nDOG;0\n",
        "# mine\ncat,60\ndog,0",
        "cat\t60\n\ndog\t0\n",
        "cat ; 60\ndog ; 0\n",
        "cat 60\ndog 0\n",
        "cat,60.0\ndog,0.0\n",
        "My list;\n;\ncat;60\ndog;0\n",
        "Score;Word\n60;cat\n0;dog\n",
        "CAT;10\nDOG;0\nCAT;60\nCAT\n",
    ],
)
def test_scored_lists(write_file, text):
    words = read_words(write_file(text))
    assert (words.scores, words.clues) == ({"CAT": 60, "DOG": 0}, {})


@pytest.mark.parametrize(
    "text",
    [
        'cat,"Purrs, at times"\nowl,Hoots',
        "cat,Purrs, at times\nowl,Hoots",
        'Word,Clue\ncat,"Purrs,\nat times"\nowl,Hoots\n',
        "Word,Clue\ncat,Purrs, at times\nowl,Hoots\n",
        "Week 3;;\nNo.;Definition;Term\n1;Purrs, at times;cat\n2;Hoots;owl\n",
        "Week 3\nby me\n\nword;clue\ncat;Purrs, at times\nowl;Hoots\n",
        "#;Word;Clue\n1;cat;Purrs, at times\n2;owl;Hoots\n",
        "Week 3;;\n;cat;Purrs, at times\n;owl;Hoots\n",
        "sep=;\nword;clue\ncat;Purrs, at times\nowl;Hoots\n",
        "cat\tPurrs, at times\nowl\tHoots\n",
        "cat - Purrs, at times\nowl - Hoots\n",
        "cat: Purrs, at times\nowl: Hoots\n",
        "CAT;50;Purrs, at times\nOWL;50;Hoots\n",
    ],
)
def test_lists_with_clues(write_file, text):
    words = read_words(write_file(text))
    assert words.ordered_words == ["CAT", "OWL"]
    assert words.clues == {"CAT": "Purrs, at times", "OWL": "Hoots"}


def test_a_header_needs_two_known_names(write_file):
    assert read_words(write_file("word\nclue\n")).ordered_words == ["WORD", "CLUE"]
    assert read_words(write_file("word,Part of a sentence\n")).clues == {
        "WORD": "Part of a sentence"
    }


def test_invalid_score_skips_only_its_line(write_file, caplog):
    words = read_words(write_file("emu;60\nyak;0\nelk;5O\n"))
    assert (words.scores, words.clues) == ({"EMU": 60, "YAK": 0}, {})
    assert "file.txt:3: skipped 1 line" in caplog.text and "'5O' is not a whole" in caplog.text


def test_merged_lists_and_duplicate_words(write_file):
    first, second = (
        write_file("CAT;70\nDOG;70\nEEL;70\n", "a"),
        write_file("CAT\nDOG;20\nOWL\nOWL\n", "b"),
    )
    words = read_words(first, second)
    assert words.scores == {"CAT": 70, "DOG": 20, "EEL": 70, "OWL": 50}
    assert words.ordered_words.count("OWL") == 2


def test_accents_are_preserved_unless_folded(write_file):
    path = write_file("año\ncafé\nкот\nstraße\n")
    assert read_words(path).ordered_words == ["AÑO", "CAFÉ", "КОТ", "STRAẞE"]
    folded = read_words(path, dialect=Dialect(fold_accents=True))
    assert folded.ordered_words == ["ANO", "CAFE", "КОТ", "STRAẞE"]


def test_lines_that_cannot_be_words_are_counted(write_file, caplog):
    assert read_words(write_file("# mine\ncat\nR&\x1bB\n\nowl\n???\n")).ordered_words == [
        "CAT",
        "OWL",
    ]
    assert r"file.txt:3: skipped 2 lines, starting here: read 'R&\x1bB'" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat,dog,owl\neel,elk,emu\n", ":1: cannot tell what the 3 columns hold"),
        ('owl,Hoots\ncat,"Purrs\ndog,Barks\n', "a quotation mark on this line is never closed"),
        ("word;score\ncat;high\n", ":2: read 'cat', but the score 'high' is not"),
        ("???\n", ":1: read '???', but it cannot be a word"),
        ("# only a comment\n", ": the file contains no words"),
        ("word,clue\n", ": the file contains no words"),
    ],
)
def test_invalid_list_error_messages(write_file, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_words(write_file(text), to_place=True)


@pytest.mark.parametrize(
    ("text", "scores"),
    [
        ("emu 60\nyak 40\nelk 55\ngnu", {"EMU": 60, "YAK": 40, "ELK": 55, "GNU": 50}),
        ("hey, you!;60\nwhy, sir?;40\nelk;55", {"HEYYOU": 60, "WHYSIR": 40, "ELK": 55}),
        ("3\nemu/SM\nYak/M po:noun\nelk", {"EMU": 50, "YAK": 50, "ELK": 50}),
        ("emu\nyak\nRoute 66\nelk;0", {"EMU": 50, "YAK": 50, "ROUTE66": 50, "ELK": 0}),
    ],
)
def test_score_formats(write_file, text, scores):
    assert read_words(write_file(text)).scores == scores


@pytest.mark.parametrize(
    ("text", "clues"),
    [
        ('emu;50;"Big bird\nyak;50;"Chat" a lot', {"EMU": '"Big bird', "YAK": '"Chat" a lot'}),
        ('emu;50;"Bird"\nyak;50;"Ox; chat"', {"EMU": '"Bird"', "YAK": "Ox; chat"}),
        ("oso (bear)\nvaca (cow (f))", {"OSO": "bear", "VACA": "cow (f)"}),
        ("oso = bear\nvaca (f) = cow", {"OSO": "bear", "VACA": "cow"}),
        ("emu,Big bird;yak,Ox;", {"EMU": "Big bird", "YAK": "Ox"}),
        ("emu\tBird, big;yak\tOx", {"EMU": "Bird, big", "YAK": "Ox"}),
        ("lent(e) - slow\n(se) lever - rise", {"LENT": "slow", "LEVER": "rise"}),
        ("der Tag, -e;day\ndas Buch, Bücher;book", {"DERTAG": "day", "DASBUCH": "book"}),
        ("0.5,Half\n-40,Cold\n144,Gross", {"0[.]5": "Half", "[-]40": "Cold", "144": "Gross"}),
        (
            "#separator:tab\n#html:true\nemu\tBig<br>bird&nbsp;[sound:a.mp3]\n<b>yak</b>\tOx",
            {"EMU": "Big bird", "YAK": "Ox"},
        ),
        (
            "#separator:Pipe\n#deck column:1\n#tags column:4\nZoo|emu|Bird|a\nZoo|yak|Ox|b",
            {"EMU": "Bird", "YAK": "Ox"},
        ),
    ],
)
def test_clue_formats(write_file, text, clues):
    assert read_words(write_file(text), to_place=True).clues == clues


def test_title_above_numbered_lines_may_contain_the_separator():
    table = parse_word_table("Form 2 – Birds\n\n1. emu – Runs\n2. owl – Hoots")
    assert (table.format.title, [row.word for row in table.rows]) == (
        "Form 2 – Birds",
        ["EMU", "OWL"],
    )


def test_rows_have_line_numbers_and_errors():
    table = parse_word_table("Week 3\r\nWord,Clue\r\nrun (v.),Jog\r\n\r\nR&B,Music\r\n")
    assert (table.format.title, table.format.header) == ("Week 3", ("Word", "Clue"))
    first, second = table.rows
    assert (first.line, first.word, first.note, first.clue, first.error) == (
        3,
        "RUN",
        "(v.)",
        "Jog",
        "",
    )
    assert (second.line, second.line_text, second.word) == (5, "R&B,Music", "")
    assert "cannot be a word" in second.error
    assert cpfill.merge_word_tables(table).clues == {"RUN": "Jog"}


@pytest.mark.parametrize("line", ["1,500", "3:10", "1/2", "50%", "C++", "f(x)", "(un)tie", "-7;50"])
def test_meaningful_characters_are_never_dropped(line):
    row = parse_word_table(f"emu;50\nyak;50\n{line}").rows[2]
    assert row.error and not row.word


def test_typed_numbers_keep_their_signs():
    expected = ["[-]2[.]5", "CATCH22", "NO1"]
    assert list(WordList.of(["-2.5", "Catch-22", "No.1"]).ordered_words) == expected
    assert cpfill.parse_words(["-2.5", "Catch-22", "No.1"]).ordered_words == expected


def test_enumeration_shows_apostrophes():
    phrases = ["L'EAU", "JACK-O’-LANTERN", "DOGS' HOME", "[-]2[.]5"]
    assert list(map(format_enumeration, phrases)) == ["1'3", "4-1-7", "4,4", "4"]


def test_summary_shows_title_columns_words_and_notes():
    table = parse_word_table("Week 3\nrun (v.),Jog\nice cream,Cold", Dialect())
    assert table.format_summary().split("\n") == [
        "read <text>",
        "  title: Week 3",
        "  columns: word,clue",
        "  words: RUN [without (v.)], ICE CREAM",
    ]
