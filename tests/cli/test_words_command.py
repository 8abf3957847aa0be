"""`cpfill words`, and the order of the default lists. Downloads use a loopback server."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest
from support.commands import parse_boards, run_command

import cpfill
from cpfill.formats.wordlists import install
from cpfill.formats.wordlists.install import DEFAULT_SOURCES
from cpfill.formats.wordlists.personal import get_personal_path, read_personal_scores
from cpfill.formats.wordlists.standard import get_standard_path

BASE = b"CAT;90\nQXAZ;90\nQXBZ;90\n"
CORRECTIONS = b"qxa z;60;A comment\n"


class ListHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requested_paths.append(self.path)
        if self.path == "/missing":
            self.send_error(404)
            return
        body = CORRECTIONS if self.path == "/corrections" else BASE
        self.send_response(200)
        self.send_header("Content-Type", "text/html" if self.path == "/page" else "text/plain")
        self.send_header("Content-Length", len(body) + (self.path == "/truncated"))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """A loopback server, which also replaces the default addresses."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), ListHandler) as server:
        server.requested_paths, server.address = [], f"http://127.0.0.1:{server.server_port}"
        sources = tuple(
            source._replace(
                location=server.address + path,
                blob_id=hashlib.sha1(f"blob {len(data)}\0".encode() + data).hexdigest(),
            )
            for source, path, data in zip(
                DEFAULT_SOURCES, ("/base", "/corrections"), (BASE, CORRECTIONS), strict=True
            )
        )
        monkeypatch.setattr(install, "DEFAULT_SOURCES", sources)
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("grid.txt").write_text("QX..\n")


def write_list(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


@pytest.fixture
def standard_path():
    return write_list(get_standard_path(), b"CAT;70\nQXAZ;60\nQXBZ;30\n")


def fill_grid(*arguments):
    """Return the rows of the best fill, or of all that `arguments` ask for, and the messages."""
    improve = () if "--mode" in arguments else ("--improve", 60)
    result = run_command("fill", "grid.txt", *improve, *arguments)
    return [row for board in parse_boards(result.out) for row in board], result.err


def test_install_names_its_downloads_and_becomes_the_default(server):
    result = run_command("words", "install")
    assert result.status == 0
    assert result.err.count("MIT licence") == result.err.count(f"from {server.address}/") == 2
    scores = cpfill.standard_words().scores
    assert scores["QXAZ"] > scores["QXBZ"]
    assert scores["DOG"] > 0  # from the built-in list
    assert fill_grid()[0] == ["QXAZ"]
    assert server.requested_paths == ["/base", "/corrections"]


def test_install_from_a_file_and_an_address(server):
    base = write_list(Path("base.dict"), "\ufeffQXCZ;90\r\n".encode())
    assert run_command("words", "install", base, f"{server.address}/corrections").status == 0
    assert {"QXAZ", "QXCZ"} <= cpfill.standard_words().scores.keys()


@pytest.mark.parametrize(
    ("path", "message"),
    [("/missing", "404"), ("/truncated", "download failed"), ("/page", "a web page")],
)
def test_failed_download_keeps_the_installed_list(server, standard_path, path, message):
    before = standard_path.read_bytes()
    result = run_command("words", "install", f"{server.address}/base", server.address + path)
    assert result.status == 2
    assert message in result.err
    assert standard_path.read_bytes() == before
    assert os.listdir(standard_path.parent) == [standard_path.name]


def test_default_download_must_have_its_blob_id(server, monkeypatch):
    base, corrections = install.DEFAULT_SOURCES
    wrong_file = corrections._replace(location=base.location)
    monkeypatch.setattr(install, "DEFAULT_SOURCES", (base, wrong_file))
    result = run_command("words", "install")
    assert result.status == 2
    assert f"expected {corrections.blob_id}" in result.err
    assert not get_standard_path().exists()


def test_install_rejects_one_argument_and_an_unscored_file():
    assert "both" in run_command("words", "install", "grid.txt").err
    assert "grid.txt: expected a scored" in run_command("words", "install", *["grid.txt"] * 2).err
    with pytest.raises(cpfill.InputError, match="not installed"):
        cpfill.standard_words()


def test_default_list_order(standard_path, monkeypatch):
    Path("option.dict").write_text("QXOZ\n")
    Path("variable.dict").write_text("QXVZ\n")
    rows, messages = fill_grid()
    assert (rows, "using the standard list" in messages) == (["QXAZ"], True)
    monkeypatch.setenv("CPFILL_WORDS", "variable.dict")
    rows, messages = fill_grid()
    assert (rows, "CPFILL_WORDS: variable.dict" in messages) == (["QXVZ"], True)
    rows, messages = fill_grid("-w", "option.dict")
    assert (rows, "using option.dict" in messages) == (["QXOZ"], True)
    monkeypatch.delenv("CPFILL_WORDS")
    standard_path.unlink()
    rows, messages = fill_grid()
    assert (rows, "using the built-in English list" in messages) == ([], True)


@pytest.mark.parametrize(
    "arguments",
    [
        ("check", "grid.txt"),
        ("revise", "grid.txt", "--ban", "CAT"),
        ("design", "--size", "4"),
        ("theme", "QXAZ", "--fill"),
    ],
)
def test_setter_commands_use_the_standard_list(standard_path, arguments):
    assert "using the standard list" in run_command(*arguments).err


def test_solve_make_and_the_api_keep_the_builtin_list(standard_path):
    cpfill.set_word_score("QXAZ", 90)
    Path("blackout.txt").write_text("+4\nQXAZ\n")
    assert run_command("solve", "blackout.txt").status == 1
    assert "using the built-in" in run_command("make", "--size", "4").err
    assert cpfill.Fill(["QX.."]).words is cpfill.builtin_words()


def test_output_never_replaces_the_standard_list(standard_path):
    Path("link.txt").symlink_to(standard_path)
    assert "a word list" in fill_grid("-o", "link.txt", "--force")[1]


def test_stale_or_damaged_index_is_rebuilt(standard_path, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    expected = {"CAT": 70, "QXAZ": 60, "QXBZ": 30}
    assert cpfill.standard_words().scores == expected
    (index,) = tmp_path.glob("cache/cpfill/standard-*")
    intact = index.read_bytes()
    for damaged in (b"", intact[:-5], intact.replace(b"QXAZ", b"QXCZ")):
        index.write_bytes(damaged)
        assert cpfill.standard_words().scores == expected
        assert index.read_bytes() == intact
    standard_path.write_bytes(standard_path.read_bytes().replace(b"70", b"71"))
    assert cpfill.standard_words().scores == expected | {"CAT": 71}
    assert list(tmp_path.glob("cache/cpfill/standard-*")) == [index]


def test_set_ban_and_remove_change_fills(standard_path):
    assert run_command("words", "set", "qx cz", 99).status == 0
    assert fill_grid()[0] == ["QXCZ"]
    assert cpfill.default_words().personal_words == {"QXCZ"}
    run_command("words", "ban", "QXCZ")
    run_command("words", "ban", "qxaz")
    assert fill_grid("--mode", "all")[0] == ["QXBZ"]
    assert fill_grid("-w", standard_path)[0] == ["QXAZ"]
    run_command("words", "remove", "QXAZ")
    assert fill_grid()[0] == ["QXAZ"]
    assert get_personal_path().read_text() == "QXCZ;0\n"
    run_command("words", "remove", "QXCZ")
    assert fill_grid()[0] == ["QXAZ"]
    assert "not in the personal list" in run_command("words", "remove", "QXCZ").err


def test_personal_list_is_layered_over_the_builtin_list_and_survives_install(server):
    cpfill.set_word_score("QXBZ", 99)
    cpfill.set_word_score("CAT", 3)
    assert fill_grid()[0] == ["QXBZ"]
    cpfill.install_words()
    assert fill_grid()[0] == ["QXBZ"]
    assert cpfill.default_words().scores["CAT"] == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_hand_edits_survive(encoding, newline):
    lines = ["# café;1", "ice cream;40;my note", "", "emu", "old;5", "ICECREAM;45", "last;7"]
    path = write_list(get_personal_path(), newline.join(lines).encode(encoding))
    for word, score in ("icecream", 70), ("EMU", 0), ("old", None), ("new", 60):
        cpfill.set_word_score(word, score)
    expected = ["# café;1", "ice cream;70;my note", "", "emu;0", "ICECREAM;70", "last;7", "NEW;60"]
    text = path.read_bytes().decode("cp1252" if encoding == "cp1252" else "utf-8")
    assert text.split(newline) == [*expected, ""]


@pytest.mark.parametrize(
    "data", ["кошка;60\n".encode("cp1251"), "café;60\n".encode() + "olé;5\n".encode("cp1252")]
)
def test_edit_keeps_the_bytes_of_an_unknown_encoding(data):
    path = write_list(get_personal_path(), data)
    assert run_command("words", "ban", "dog").status == 0
    assert "--encoding" in run_command("words", "ban", "пёс").err.splitlines()[-1]
    assert path.read_bytes() == data + b"DOG;0\n"


def test_given_encoding_converts_the_personal_list_once():
    path = write_list(get_personal_path(), "кошка;60\n".encode("cp1251"))
    for word in "кошка", "кот":
        assert run_command("words", "ban", word, "--encoding", "cp1251").status == 0
    assert path.read_text("utf-8") == "кошка;0\nКОТ;0\n"


def test_lines_as_users_type_them(standard_path):
    lines = [
        "emu,40",
        "yak;30 # why",
        "  owl ; 20",
        "ox\t9",
        "gnu # new",
        "cat;5O",
        "dog 50",
        "%;1",
    ]
    write_list(get_personal_path(), "\n".join(lines).encode())
    expected = {"EMU": 40, "YAK": 30, "OWL": 20, "OX": 9, "GNU": 50}
    assert read_personal_scores() == expected
    messages = fill_grid()[1]
    assert [n for n in range(1, 9) if f"personal.dict:{n}: skipped" in messages] == [6, 7, 8]
    for word in *expected, "CAT":
        cpfill.set_word_score(word, 7)
    assert read_personal_scores() == dict.fromkeys([*expected, "CAT"], 7)
    assert "yak;7 # why" in get_personal_path().read_text()


def test_topic_list_does_not_lift_a_ban(standard_path):
    cpfill.set_word_score("QXAZ", 0)
    Path("topic.txt").write_text("QXAZ\nCAT\n")
    assert parse_boards(run_command("fill", "grid.txt", "--prefer", "topic.txt").out) == [("QXBZ",)]


def test_concurrent_edits_are_all_kept():
    scores = {f"WORD{letter}": 60 for letter in "ABCDEFGH"}
    with ThreadPoolExecutor(4) as executor:
        list(executor.map(cpfill.set_word_score, scores, scores.values()))
    assert cpfill.read_words(get_personal_path()).scores == scores


@pytest.mark.parametrize(
    "arguments", [("set", "a;b", 5), ("set", "cat", "high"), ("set", "cat", 10**9), ("ban", "")]
)
def test_invalid_edit_writes_nothing(arguments):
    assert run_command("words", *arguments).status == 2
    assert not get_personal_path().exists()


def test_search(standard_path):
    cpfill.set_word_score("QXBZ", 80)
    assert run_command("words", "search", "qx?z").out == "QXBZ;80\nQXAZ;60\n"
    assert run_command("words", "search", "*A.").out == "CAT;70\nQXAZ;60\n"
    assert run_command("words", "search", "QX").status == 1
    assert run_command("words", "search", "[A-Z]").status == 2
