"""The editor's server, without a browser: access control, file handling and analysis."""

import hashlib
import json
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from queue import Queue

import psutil
import puz
import pytest
from support.commands import run_command
from support.editing import WORDS
from support.paths import DATA, needs_data

import cpfill
from cpfill import InputError
from cpfill.editor.notices import format_error, format_sentence
from cpfill.editor.recovery import ensure_state_directory

FILLED_GRID = "BAT\nORE\nWED\n"


@pytest.fixture
def client(editors):
    Path("mini.txt").write_text(FILLED_GRID)
    return editors("mini.txt")


def test_server_listens_on_loopback_only(client):
    port = int(client.host.split(":")[1])
    listening = [
        connection.laddr
        for connection in psutil.Process().net_connections()
        if connection.status == "LISTEN"
    ]
    assert [address.ip for address in listening if address.port == port] == ["127.0.0.1"]


def test_every_request_needs_the_token(client):
    for name in ("", "main.js", "api/view"):
        assert client.send_request(client.prefix + name)[0] == 200
        for prefix in ("/", "/wrong/", client.prefix[:-2] + "/", "/%C3%A9/"):
            status, body = client.send_request(prefix + name)
            assert status == 403
            assert client.prefix.encode() not in body


def test_each_run_has_its_own_token(editors):
    assert editors().prefix != editors().prefix


@pytest.mark.parametrize(
    "headers",
    [{"Host": "other.invalid"}, {"Origin": "http://other.invalid"}, {"Origin": "null"}],
    ids=str,
)
def test_foreign_host_or_origin_is_rejected(client, headers):
    assert client.send_request(f"{client.prefix}api/view", headers=headers)[0] == 403
    assert client.send_request(client.prefix, headers={"Origin": f"http://{client.host}"})[0] == 200


def test_requests_have_a_size_limit(client):
    edits = f"{client.prefix}api/edits"
    assert client.send_request(edits, b"", {"Content-Length": str(2**20 + 1)})[0] == 413
    assert client.send_request(edits, b"0\r\n\r\n", {"Transfer-Encoding": "chunked"})[0] == 411


def test_invalid_requests_are_rejected_without_side_effects(client):
    for body in (b"{", b"[]", b'{"tab": 1}', b'{"tab": "\xff"}', b"[" * 100_000):
        assert client.send_request(f"{client.prefix}api/edits", body)[0] == 400
    for name in ("../server.py", "..%2Fserver.py", "%2e%2e"):
        assert client.send_request(client.prefix + name)[0] == 404
    invalid_edits = [
        ("letter", {"cell": 9}),
        ("letter", {"cell": -1}),
        ("letter", {"text": "[x"}),
        ("x", {}),
    ]
    invalid_edits += [
        ("clue", {"slot": [0, 1]}),
        ("heading", {"name": "grid"}),
        ("ban", {"text": "?"}),
    ]
    assert all(
        client.send_edit(edit_type, **fields)["notices"] for edit_type, fields in invalid_edits
    )
    assert "at most" in client.post("start", source="empty", height=61)["message"]
    assert not client.get_view()["unsaved"]


def test_file_access_is_limited_to_working_directory(editors, tmp_path, monkeypatch):
    outside, inner = tmp_path / "outside.txt", tmp_path / "inner"
    outside.write_text(FILLED_GRID)
    (inner / "sub").mkdir(parents=True)
    (inner / "link.txt").symlink_to(outside)
    (inner / "list.txt").write_text("CAT\n")
    monkeypatch.chdir(inner)
    client = editors(protected=["list.txt"])
    client.post("start", source="empty", height=3, width=3)
    for name in ("../outside.txt", str(outside), "link.txt", "sub/a.txt", ".a.txt", "a\0.txt", ""):
        assert "puzzle" not in client.post("start", source="file", name=name)
        assert "puzzle" not in client.post("save", name=name, confirmed=["exists"])
    assert "must end in" in client.post("save", name="a.py")["message"]
    assert "word list" in client.post("save", name="list.txt", confirmed=["exists"])["message"]
    assert outside.read_text() == FILLED_GRID
    assert sorted(path.name for path in inner.rglob("*")) == ["link.txt", "list.txt", "sub"]


def test_overwrite_requires_confirmation_and_creates_backup(client):
    Path("other.txt").write_text("precious")
    assert client.post("save", name="other.txt")["confirmationType"] == "exists"
    assert Path("other.txt").read_text() == "precious"
    message = client.post("save", name="other.txt", confirmed=["exists"])["message"][1]
    assert Path("other.txt").read_text() == "! Locked: -\n" + FILLED_GRID
    assert Path(message.partition("backed up as ")[2]).read_text() == "precious"


def test_lossy_save_requires_confirmation(client):
    client.send_edit("clue", slot=[0, 1, 2], text="Cave dweller")
    assert client.post("save")["confirmationType"] == "lossy"
    assert client.post("save", confirmed=["lossy"])["unsaved"]
    assert not client.post("save", name="mini.ipuz")["unsaved"]
    assert cpfill.read_crossword("mini.ipuz").clues[0].text == "Cave dweller"


def test_markup_that_the_format_omits_remains_unsaved_work(client):
    client.send_edit("clue", slot=[0, 1, 2], text="<i>Dracula</i> flier")
    assert client.post("save", name="mini.puz")["confirmationType"] == "lossy"
    assert client.post("save", name="mini.puz", confirmed=["lossy"])["unsaved"]
    assert not client.post("save", name="mini.xd")["unsaved"]


IPUZ_WITH_METADATA = {
    "version": "http://ipuz.org/v2",
    "kind": ["http://ipuz.org/crossword#1"],
    "dimensions": {"width": 3, "height": 3},
    "notes": "A <i>note</i>",
    "editor": "Ed",
    "explanation": "Why",
    "org.example:private": [1, 2],
    "puzzle": [[{"cell": 1, "style": {"color": "FF0000"}}, 2, 3], [4, 0, 0], [5, 0, 0]],
    "solution": [list(row) for row in FILLED_GRID.split()],
    "clues": {"Across": [{"number": 1, "clue": "<i>Cave</i> dweller", "hints": ["It flies"]}]},
}


@pytest.mark.parametrize("restart", [False, True])
def test_save_preserves_ipuz_metadata(editors, restart):
    Path("rich.ipuz").write_text(json.dumps(IPUZ_WITH_METADATA))
    expected = replace(cpfill.read_crossword("rich.ipuz"), title="New", locked=frozenset())
    client = editors("rich.ipuz")
    client.send_edit("letter", cell=0, text="x")
    client.send_edit("letter", cell=0, text="b")
    client.send_edit("heading", name="title", text="New")
    if restart:
        editors.close()
        client = editors("rich.ipuz")
    client.post("save")
    saved = json.loads(Path("rich.ipuz").read_text())
    assert saved == json.loads(cpfill.to_bytes(expected, ".ipuz"))
    assert (saved["notes"], saved["org.example:private"]) == ("A <i>note</i>", [1, 2])


@pytest.mark.parametrize("restart", [False, True])
def test_save_preserves_puz_extensions(editors, restart):
    file = puz.load(cpfill.to_bytes(cpfill.Crossword(cpfill.Grid.of(FILLED_GRID)), ".puz"))
    extensions = {b"LTIM": b"42,1", b"MINE": b"\0\xff"}
    file.extensions |= extensions | {b"GEXT": bytes([0xC0, 0x40, *[0] * 7])}  # 0x80 is a circle
    file.save("timed.puz")
    client = editors("timed.puz")
    client.send_edit("circle", cells=[0], on=False)
    client.send_edit("circle", cells=[1])
    if restart:
        editors.close()
        client = editors("timed.puz")
    client.post("save")
    extensions[b"CPFL"] = b"cpfill-locked: -"
    assert puz.read("timed.puz").extensions == extensions | {b"GEXT": bytes([0x40, 0xC0, *[0] * 7])}


@needs_data
def test_real_files_round_trip_through_snapshot_format():
    compared_count = 0
    for path in sorted((DATA / "formats").rglob("*puz")):
        try:
            crossword = cpfill.read_crossword(path)
        except cpfill.InputError:
            continue
        restored = cpfill.parse_crossword(cpfill.to_bytes(crossword, ".ipuz"))
        assert cpfill.to_bytes(restored, path.suffix) == cpfill.to_bytes(crossword, path.suffix), (
            path
        )
        compared_count += 1
    assert compared_count > 10


def test_inferred_locks_are_announced(editors):
    cpfill.write("theme.puz", cpfill.Grid.of("PAPERTRAIL ----------"))
    assert "now locked: 1-Across (PAPERTRAIL)" in editors("theme.puz").get_view()["lockNotice"]


def test_bans_locks_and_spare_clues_persist_after_puz_save(editors):
    cpfill.write("mini.puz", cpfill.Grid.of(FILLED_GRID))
    client = editors("mini.puz")
    client.send_edit("clue", slot=[0, 1, 2], text="Cave dweller")
    client.send_edit("lock", slot=[6, 7, 8])
    client.send_edit("ban", text="ZAP")
    client.send_edit("letter", cell=1, text="")
    assert not client.post("save")["unsaved"]
    editors.close()
    client = editors("mini.puz")
    assert not client.get_view()["unsaved"]
    puzzle = client.send_edit("letter", cell=1, text="a")["view"]["puzzle"]
    assert (puzzle["banned"], puzzle["locked"]) == (["ZAP"], [6, 7, 8])
    assert puzzle["slots"][0]["clue"] == "Cave dweller"


def test_snapshot_from_release_0_2_0_is_restored(editors):
    Path("mini.txt").write_text(FILLED_GRID)
    path = Path("mini.txt").resolve()
    snapshot = Path(__file__).with_name("snapshot-0.2.0.json")
    key = hashlib.sha256(bytes(path)).hexdigest()[:24]
    shutil.copy(snapshot, ensure_state_directory() / f"{key}-0.json")
    client = editors("mini.txt")
    view = client.get_view()
    assert (view["recovered"], view["changedOnDisk"], view["warning"]) == (True, False, "")
    puzzle = view["puzzle"]
    assert client.get_cells() == "B-TOREWED"
    assert (puzzle["title"], puzzle["symmetry"]) == ("Draft", "mirror")
    assert (puzzle["banned"], puzzle["locked"]) == (["ZAP"], [6, 7, 8])
    edit = {"type": "letter", "cell": 1, "document": view["document"]}
    duplicate_edit, new_edit = edit | {"serial": 6, "text": "x"}, edit | {"serial": 7, "text": "a"}
    assert client.post("edits", tab="tab", edits=[duplicate_edit])["view"]["puzzle"] == puzzle
    slots = client.post("edits", tab="tab", edits=[new_edit])["view"]["puzzle"]["slots"]
    assert slots[0]["clue"] == "Cave dweller"


def test_untitled_snapshot_from_release_0_2_0_is_listed(editors):
    snapshot = json.loads(Path(__file__).with_name("snapshot-0.2.0.json").read_text())
    (ensure_state_directory() / "abc-0.json").write_text(json.dumps(snapshot | {"path": ""}))
    client = editors()
    [listed] = client.get_view()["unsavedPuzzles"]
    assert listed["summary"].startswith("Draft, 3×3")
    client.post("start", source="snapshot", name=listed["name"])
    assert client.get_cells() == "B-TOREWED"


def test_work_that_another_editor_has_open_cannot_be_discarded(client, editors):
    client.send_edit("letter", cell=0, text="c")
    other = editors()
    [listed] = other.get_view()["unsavedPuzzles"]
    assert "open in another editor" in other.post("discard", name=listed["name"])["message"]


def test_unedited_empty_grid_is_not_listed(client):
    for _ in range(2):
        assert client.post("start", source="empty")["unsavedPuzzles"] == []


def test_undone_reload_still_requires_confirmation_after_a_restart(client, editors):
    client.send_edit("letter", cell=0, text="c")
    Path("mini.txt").write_text("COT\nARE\nBED\n")
    client.send_edit("revert")
    client.send_edit("undo")
    editors.close()
    assert editors("mini.txt").post("save")["confirmationType"] == "changed"


def test_check_panel_agrees_with_the_saved_file(client):
    client.send_edit("symmetry", name="none")
    client.send_edit("block", cell=0)
    client.send_edit("ban", text="WED")
    client.wait_until_idle()
    client.send_edit("reject")
    client.post("save", name="mini.ipuz")
    [panel] = [line["report"] for line in client.get_analysis([]) if "report" in line]
    messages = [violation["message"] for violation in panel["violations"]]
    report = cpfill.check(cpfill.read_crossword("mini.ipuz"), WORDS)
    assert messages == [format_sentence(fault.message) for fault in report.faults]
    assert "4-Across (WED) is banned." in messages
    assert "symmetry" not in {fault.kind for fault in report.faults}


def test_filter_applies_to_alternatives_in_a_full_grid(client):
    words = client.get_analysis([0, 1, 2], pattern="?O?", min_score=80)[-2]["words"]
    assert words["candidates"] == [["BAT", 60], ["COT", 90]]


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (InputError(t"a row has 5 cells: increase `size`"), "A row has 5 cells: increase Size."),
        (
            InputError(t"no font has X, in a clue: name one with `font`"),
            "No font has X, in a clue.",
        ),
        (InputError(t"CAT is in the way (see `unlock`)"), "CAT is in the way."),
        (InputError("rows differ", "/home/me/a b.txt", 2), "a b.txt, line 2: Rows differ."),
        (PermissionError(13, "Permission denied", "/home/me/a.puz"), "a.puz: Permission denied."),
    ],
)
def test_messages_name_only_what_the_page_offers(error, expected):
    assert format_error(error) == expected


def test_check_panel_omits_the_path_of_the_word_list(editors):
    Path("mini.txt").write_text("! Locked: -\n" + FILLED_GRID)
    Path("words.txt").write_text("BAT\nORE\nWED\nBOW\nARE\n")
    client = editors("mini.txt", cpfill.read_words(Path("words.txt").resolve()))
    [report] = [line["report"] for line in client.get_analysis([]) if "report" in line]
    assert report["warnings"][0]["message"] == "3-Down (TED) is not in the word list."


def test_two_editors_of_one_file_use_separate_snapshots(client, editors):
    client.send_edit("letter", cell=0, text="c")
    editors("mini.txt").send_edit("letter", cell=0, text="h")
    editors.close()
    assert {editors("mini.txt").get_cells()[0] for _ in range(2)} == {"C", "H"}


def test_new_puzzle_preserves_previous_file_and_snapshot(client):
    client.send_edit("letter", cell=0, text="c")
    assert client.post("start", source="empty", height=2, width=2)["name"] is None
    assert client.post("start", source="file", name="mini.txt")["recovered"]
    assert (client.get_cells(), Path("mini.txt").read_text()) == ("CATOREWED", FILLED_GRID)


def test_recoverable_files_are_listed_without_path(editors):
    client = editors("new.puz")
    client.post("start", source="empty", height=2, width=2)
    editors.close()
    client = editors()
    [listed] = client.get_view()["unsavedPuzzles"]
    assert (listed["label"], listed["summary"]) == ("new.puz", "2×2")
    view = client.post("start", source="snapshot", name=listed["name"])
    assert (view["name"], view["puzzle"]["height"], view["unsavedPuzzles"]) == ("new.puz", 2, [])


def test_corrupt_snapshot_is_quarantined_and_file_opens(client, editors):
    client.send_edit("letter", cell=0, text="c")
    editors.close()
    [file] = Path(".state").rglob("*.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"ipuz": "{"}))
    client = editors("mini.txt")
    assert "cannot be read" in client.get_view()["warning"]
    assert (client.get_cells(), len(list(Path(".state").rglob("*.damaged")))) == ("BATOREWED", 1)


def test_snapshot_is_restored_when_file_is_corrupt(editors):
    cpfill.write("mini.puz", cpfill.Grid.of(FILLED_GRID))
    editors("mini.puz").send_edit("heading", name="title", text="Mine")
    editors.close()
    Path("mini.puz").write_text("junk")
    client = editors("mini.puz")
    assert (client.get_view()["puzzle"]["title"], client.get_view()["changedOnDisk"]) == (
        "Mine",
        True,
    )
    assert client.post("save")["confirmationType"] == "changed"


def test_duplicate_edit_is_applied_once(client):
    client.send_edit("letter", cell=0, text="c")
    client.send_edit("letter", cell=1, text="o")
    undo = {"type": "undo", "serial": 1, "document": client.get_view()["document"]}
    for _ in range(2):
        client.post("edits", tab="other", edits=[undo])
    assert client.get_cells() == "CATOREWED"
    assert client.send_edit("letter", text="x", document="another")["notices"]


def test_analysis_streams_fillability_of_each_candidate(editors):
    client = editors()
    client.post("start", source="empty", height=3, width=3)
    lines = client.get_analysis([0, 1, 2])
    proofs = {
        word: proof["status"] for line in lines for word, proof in line.get("proof", {}).items()
    }
    fills = cpfill.solutions(cpfill.Fill(["..."] * 3, WORDS))
    assert lines[0]["words"]["candidates"][:2] == [["COT", 90], ["CAB", 80]]
    assert {word for word in proofs if proofs[word] == "fillable"} == {
        board.rows[0] for board in fills
    }
    assert lines[0]["letters"]["4"] == ["R"]


def test_an_impossible_grid_has_a_reason_and_still_lists_words(editors):
    client = editors()
    client.post("start", source="empty", height=3, width=3)
    client.send_edit("letter", cell=0, text="z")
    lines = client.get_analysis([0, 1, 2])
    verdict = [line["verdict"] for line in lines if line.get("verdict")][-1]
    assert (verdict["status"], bool(verdict["message"])) == ("impossible", True)
    assert 0 in verdict["cells"]
    assert lines[0]["words"]["candidates"] == [["ZAP", 99]]
    assert lines[-1]["proof"] == {"ZAP": {"status": "unfillable"}}


def test_ban_in_full_grid_previews_repair(client):
    client.send_edit("ban", text="BAT")
    assert "BAT →" in client.wait_until_idle()["preview"]["summary"]
    assert client.get_cells() == "BATOREWED"
    client.send_edit("accept")
    assert client.get_cells() in ("COTAREBED", "CABORETED")


def test_improve_gives_open_cells_their_best_fill_and_keeps_every_letter(editors, monkeypatch):
    monkeypatch.setattr("cpfill.editor.jobs.IMPROVE_SECONDS", 0.2)
    Path("mini.txt").write_text("BAT\n---\n---\n")  # COT would score more
    client = editors("mini.txt")
    client.post("job", type="improve")
    assert "".join(client.wait_until_idle()["preview"]["cells"]) == "BATOREWED"


def test_metrics_link_to_longest_and_lowest_scoring_entries(editors):
    Path("mini.txt").write_text("BAT#\nORE#\nWEDS\n")
    [report] = [line["report"] for line in editors("mini.txt").get_analysis([]) if "report" in line]
    cells = {metric["label"]: metric["cells"] for metric in report["metrics"]}
    assert (cells["mean length"], cells["mean score"]) == ([8, 9, 10, 11], [2, 6, 10])


def test_stop_and_a_newer_edit_cancel_a_job_but_a_title_does_not(client, monkeypatch):
    find, cancelled = cpfill.Solver.find, Queue()

    def find_until_cancelled(solver, puzzle):
        while (result := find(solver, puzzle)).status != "interrupted":
            time.sleep(0.01)
        cancelled.put(True)
        return result

    monkeypatch.setattr(cpfill.Solver, "find", find_until_cancelled)
    client.send_edit("clear", cells=list(range(9)))
    client.post("job", type="fill")
    assert client.send_edit("heading", name="title", text="T")["view"]["job"]
    assert not client.send_edit("letter", cell=1, text="a")["view"]["job"]
    assert cancelled.get(timeout=30)
    assert client.post("job", type="fill")["job"]
    client.post("stop")
    assert client.wait_until_idle()["message"][1] == "Stopped."


def test_busy_port_falls_back_to_free_port(editors):
    host, port = editors().host.split(":")
    editors.close()
    with socket.create_server((host, int(port))):
        assert editors().get_view()["puzzle"] is None


def test_command_rejects_invalid_file_before_serving(editors):
    Path("bad.txt").write_text("ABC\nAB\nABC\n")
    Path("words.txt").write_text("CAT\n")
    for name, expected_error in (
        ("bad.txt", "bad.txt:2"),
        ("no/new.puz", "output directory"),
        ("-", "standard input"),
    ):
        result = run_command("edit", name, "-w", "words.txt", "--no-browser")
        assert (result.status, result.out, expected_error in result.err) == (2, "", True)


def test_no_other_command_loads_the_server():
    program = "from cpfill.cli.start import cpfill; import atexit, sys; "
    program += "atexit.register(lambda: print(*sys.modules)); cpfill()"
    result = subprocess.run(
        [sys.executable, "-c", program, "--help"], capture_output=True, text=True
    )
    assert "cpfill.cli.commands.edit" in result.stdout.split()
    assert not {"starlette", "uvicorn"} & set(result.stdout.split())
