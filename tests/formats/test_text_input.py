"""Formatting variants of text grids and word lists parse identically, or raise InputError."""

import io
import re
import unicodedata
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cpfill.errors import InputError
from cpfill.formats import source
from cpfill.formats.read import parse_crossword, read_crossword
from cpfill.formats.source import Dialect, read_text
from cpfill.formats.wordlists.builtin import COMMON_SCORE, builtin_words
from cpfill.formats.wordlists.read import read_words
from cpfill.puzzle.grid import Grid

GRID = Grid.of("AÑO# -#-- É--Z")


@pytest.fixture
def write_file(tmp_path):
    def save(content, name="file.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(write_file, caplog, encoding, line_end):
    path = write_file(str(GRID).replace("\n", line_end).encode(encoding))
    assert read_crossword(path).grid == GRID
    assert ("Windows-1252" in caplog.text) == (encoding == "cp1252")


def test_explicit_encoding_is_used_or_rejected(write_file):
    path = write_file("кот\n".encode("cp1251"))
    assert read_words(path, dialect=Dialect(encoding="cp1251")).ordered_words == ["КОТ"]
    with pytest.raises(InputError, match="not in the encoding utf-8"):
        read_words(path, dialect=Dialect(encoding="utf-8"))
    with pytest.raises(InputError, match="'klingon' is not an encoding"):
        read_words(path, dialect=Dialect(encoding="klingon"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf", "empty"),
        (b" \r\n\n", "empty"),
        (bytes(range(256)), "binary"),
        (b"PK\x03\x04\0rest", "binary"),
        (b"A" * 300, "larger than"),
    ],
)
def test_empty_binary_and_oversized_files_are_rejected(write_file, monkeypatch, content, cause):
    monkeypatch.setattr(source, "MAX_FILE_BYTES", 299)
    with pytest.raises(InputError, match=f"file.txt: .*{cause}"):
        read_text(write_file(content), Dialect())


@pytest.mark.parametrize("encoding", ["utf-16", "cp1251"])
def test_byte_order_mark_overrides_explicit_encoding(write_file, encoding):
    path = write_file("\ufeffкот".encode("utf-16-be"))
    assert read_words(path, dialect=Dialect(encoding=encoding)).ordered_words == ["КОТ"]


def test_missing_file_and_directory_are_rejected(tmp_path):
    for path in (tmp_path / "none.txt", tmp_path):
        with pytest.raises(InputError, match="cannot read this file"):
            read_crossword(path)


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(str(GRID).encode())))
    assert read_crossword("-").grid == GRID


@pytest.mark.parametrize(
    "text",
    [
        "año#\n.#_?\né--z",
        "\n\nAÑO+  \n\n-+--\t\n  É--Z\n\n",
        "\tAÑO#\n\t-#--\n\tÉ--Z",
        "A Ñ O #\n- # - -\nÉ  -  -  Z",
        "A,Ñ,O,#\n,#,,\nÉ,,,Z",
        "A;Ñ;O;#\n;#;;\nÉ;;;Z\n",
        "A\tÑ\tO\t#\n\t#\t\t\nÉ\t\t\tZ\n",
        '"A", "Ñ", "O", "#"\n"","#","",""\nÉ,-,-,Z',
        unicodedata.normalize("NFD", "AÑO#\n-#--\nÉ--Z"),
        "! a comment, with spaces\nAÑO#\n-#--\nÉ--Z",
    ],
)
def test_grid_formatting_variants(text):
    crossword = parse_crossword(text)
    assert (crossword.grid, crossword.title) == (GRID, "")


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Week 3: animals\nAÑO#\n-#--\nÉ--Z", "Week 3: animals"),
        ("Animals\nAÑO#\n-#--\nÉ--Z", "Animals"),
        ("Animals\n3 4\nAÑO#\n-#--\nÉ--Z", "Animals"),
        ("PUZZLE #1\nAÑO#\n-#--\nÉ--Z", "PUZZLE #1"),
        ("Animals,,,\nA,Ñ,O,#\n,#,,\nÉ,,,Z", "Animals"),
        ('"Cats, dogs",,,\nA,Ñ,O,#\n,#,,\nÉ,,,Z', "Cats, dogs"),
        ("Pets\t\t\t\nA\tÑ\tO\t#\n\t#\t\t\nÉ\t\t\tZ", "Pets"),
        ("! Title: CATS\nAÑO#\n-#--\nÉ--Z", "CATS"),
    ],
)
def test_a_first_line_that_cannot_be_a_row_is_the_title(text, title):
    crossword = parse_crossword(text)
    assert (crossword.grid, crossword.title) == (GRID, title)


def test_a_spreadsheet_row_of_empty_fields_is_open():
    assert parse_crossword("\t\t\n\t#\t\n\t\t\n").grid == Grid.of("--- -#- ---")
    assert parse_crossword(",,\n,#,\n,,\n").grid == Grid.of("--- -#- ---")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("Pets,,\n,,\nA,#,\n", ":2: the empty row under the title is read as a row"),
        ("A,-,\n-,#,\n", "every row ends in an empty field"),
        ("MY PETS\n---\n-#-\n", ":1: took 'MY PETS' as the title"),
    ],
)
def test_ambiguous_grid_logs_a_warning(caplog, text, warning):
    grid = parse_crossword(text).grid
    assert (grid.height, grid.width) == (2, 3) and warning in caplog.text


def test_custom_block_and_open_markers():
    assert parse_crossword("..x\n00A", Dialect(block=".", open="X0")).grid == Grid.of("##- --A")
    assert parse_crossword("#  \n   \n  #", Dialect(open=" ")).grid == Grid.of("#-- --- --#")
    with pytest.raises(InputError, match="both `block` and `open`"):
        parse_crossword("x", Dialect(block="x", open="X"))


def test_a_contest_file_ends_with_its_words():
    crossword = parse_crossword("+-+\n---\n+-+\nCAT;hat\n")
    assert (crossword.grid, crossword.words) == (Grid.of("#-# --- #-#"), ("CAT", "HAT"))


def test_a_blackout_has_its_lines_in_any_order():
    crossword = parse_crossword("+3\ncat\n! note\nOXO\n +3 \nWXE\n", blackout=True)
    assert crossword.grid == Grid.of("CAT OXO WXE")
    assert (crossword.lengths, crossword.notes) == ((3, 3), "note")


@pytest.mark.parametrize(
    ("text", "blackout", "message"),
    [
        ("---\n---\n\n----", False, ":4: this row has 4 cells, but the rows above have 3"),
        ("--#-\n---\n---", False, ":1: this row has 4 cells, but the rows below have 3"),
        ("+3\nCATS\nOXO\nWXE", True, ":2: this row has 4 cells, but the rows below have 3"),
        ("+3\nCats\nOxo\nWxe", True, ":2: this row has 4 cells"),
        ("CAT\nOXOX\nWXE", True, ":2: this row has 4 cells, but the rows above have 3"),
        ("CAT\nOX\nWXE", True, ":2: this row has 2 cells, but the rows above have 3"),
        ("Cat\nOX\nWXE", True, ":2: this row has 2 cells, but the rows above have 3"),
        ("-%-\n---\n---", False, ":1: '%' at column 2 is not a letter"),
        ("CA$\nOXO\nWXE", True, ":1: '$' at column 3 is not a letter"),
        ("CA T\nOXO\nWXE", True, ":1: 'CA' is more than one cell"),
        ("---\n-\x1b-", False, r":2: '\x1b' at column 2"),
        ("+0\nCAT", True, ":1: '+0' is not a length"),
        ("CAT\n+x", True, ":2: '+x' is not a length"),
        ("+3\nCAT\nO-O", True, ":3: the cell at column 2 is open"),
        ("+3\n! nothing", True, ": the file has no rows"),
        ("+3\nCAT\nOXO\nWXE", False, ":1: '+3' is a length line"),
        ("-" * 201, False, "at most 200 rows and columns"),
    ],
)
def test_invalid_grid_error_messages(text, blackout, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_crossword(text, blackout=blackout)


FRAGMENTS = [*'Aaß1 \t\n\n,;"#!+-.[]:\u0301\x1b', "word", "clue", "score", " - ", "+3\n", "CAT"]
RANDOM_TEXT = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)


@settings(max_examples=400)
@given(RANDOM_TEXT, st.sampled_from([True, False, None]))
def test_fuzzed_grid_parses_or_raises_input_error(text, blackout):
    try:
        grid = parse_crossword(text, blackout=blackout).grid
    except InputError as error:
        assert str(error).startswith("<text>:") and str(error).isprintable()
    else:
        assert parse_crossword(str(grid)).grid == grid


def test_builtin_list_scores_common_words_highest():
    scores = builtin_words().scores
    assert len(scores) > 120_000 and all(0 <= score <= 100 for score in scores.values())
    assert all(scores[word] >= COMMON_SCORE for word in ("HOUSE", "CAT", "BICYCLE", "TESTED"))
    assert all(scores[word] < COMMON_SCORE for word in ("AALII", "ASTROLABE", "ING", "MAI"))


def test_the_built_in_list_scores_words_as_entries():
    scores = builtin_words().scores
    assert min(scores[word] for word in ("SLOGS", "ELIDED", "OREO")) >= 30 > scores["CDR"]
    assert [scores[word] for word in ("GYPSY", "CRIPPLE", "MIDGETS", "ORIENTAL")] == [0] * 4


def test_builtin_word_set_is_unchanged():
    words = sorted(builtin_words().scores)
    assert (len(words), zlib.crc32(" ".join(words).encode())) == (127_337, 1_842_499_987)


def test_builtin_list_excludes_offensive_words_and_inflections():
    words = builtin_words()
    assert not any(
        word in words for word in ("BITCH", "BITCHED", "CRAPPING", "WANKERS", "BITCHY", "WOGS")
    )
    assert all(word in words for word in ("ASSESS", "SPICES", "HEROINES", "HIVES"))


def test_bar_can_replace_a_space_separator():
    assert parse_crossword("A B|C\nD=E F\nG H I").grid == parse_crossword("AB|C\nD=EF\nGHI").grid
