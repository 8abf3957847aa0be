"""State shared by all browser tabs of one editor: the open document, its job and its analysis.

Only the event loop mutates it. Searches run in threads, on immutable manuscripts.
"""

import asyncio
import secrets
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import cpfill
from cpfill import Crossword, InputError, Manuscript, Solver, WordList
from cpfill.editor.analysis import GridAnalysis
from cpfill.editor.document import Document, EditorSettings
from cpfill.editor.jobs import JobRunner
from cpfill.editor.notices import (
    describe_detached_clues,
    describe_restored_text,
    format_error,
    format_sentence,
)
from cpfill.editor.recovery import SnapshotFile, list_snapshots
from cpfill.editor.schema import (
    AnalysisRequest,
    DiscardRequest,
    DocumentRequest,
    EditBatch,
    EditOperation,
    JobRequest,
    OpenRequest,
    SaveRequest,
    ScoreRequest,
)
from cpfill.editor.views import (
    Json,
    build_preview_view,
    build_puzzle_view,
    build_thumbnail_view,
    build_unsaved_view,
)
from cpfill.formats.wordlists.builtin import BUILTIN_NAME
from cpfill.formats.wordlists.default import is_standard_list_installed
from cpfill.formats.wordlists.install import describe_default_sources
from cpfill.formats.wordlists.personal import layer_personal_scores
from cpfill.puzzle.letters import expand_rebuses

MAX_TRACKED_TABS = 100  # tabs whose last edit serial is kept for deduplication

# Edit types that map to a single Manuscript method.
EDIT_HANDLERS: dict[str, Callable[[Manuscript, EditOperation], Manuscript]] = {
    "letter": lambda m, edit: m.with_letter(edit.cell, edit.text),
    "block": lambda m, edit: m.with_block(edit.cell, edit.on),
    "bar": lambda m, edit: m.with_bar(edit.cell, edit.name, edit.on),
    "circle": lambda m, edit: m.with_circles(edit.cells, edit.on),
    "shade": lambda m, edit: m.with_shading(edit.cells, edit.on),
    "lockCells": lambda m, edit: m.with_cell_locks(edit.cells, edit.on),
    "clear": lambda m, edit: m.cleared(edit.cells),
    "lock": lambda m, edit: m.with_lock(edit.slot, edit.on),
    "symmetry": lambda m, edit: m.with_symmetry(edit.name),
    "allow": lambda m, edit: m.with_ban(edit.text, False),
    "clue": lambda m, edit: m.with_markup(edit.slot, edit.text),
    "enumeration": lambda m, edit: m.with_enumeration(edit.slot, edit.text),
    "discardClue": lambda m, edit: replace(
        m, spare_clues=tuple(spare for spare in m.spare_clues if spare.clue.text != edit.text)
    ),
    "heading": lambda m, edit: m.with_heading(edit.name, edit.text),
}
TEXT_FIELD_EDITS = ("clue", "enumeration", "heading")


class Workspace:
    """Shared editor state. `serial` counts view changes, and `revision` analysis invalidations."""

    def __init__(
        self, path: Path | None, settings: EditorSettings, arguments: Sequence[str]
    ) -> None:
        self.settings, self.document = settings, Document(path, settings)
        self._arguments = arguments
        self.serial = self.revision = 0
        self.port = 0  # the server sets it
        self.closed = False
        self._change_event = asyncio.Event()
        self._analysis: GridAnalysis | None = None
        self._analysis_solvers: dict[str, Solver] = {}  # latest solver, by tab ID
        self.jobs = JobRunner(self._handle_job_change, self._set_message)
        self._message: tuple[int, str] | None = None  # (serial, text); each tab displays it once
        self._can_install = settings.words.name == BUILTIN_NAME and not is_standard_list_installed()
        self.refresh_unsaved_puzzles()

    @property
    def restart_command(self) -> str:
        """The shell command that reopens the document from any directory."""
        path = self.document.path
        command = shlex.join(["cpfill", "edit", *([str(path)] if path else []), *self._arguments])
        return command if path else f"cd {shlex.quote(str(self.settings.directory))} && {command}"

    # View

    def build_view(self) -> Json:
        document, manuscript, jobs = self.document, self.document.current, self.jobs
        file_name = document.path and document.path.name
        return {
            "serial": self.serial,
            "revision": self.revision,
            "document": document.id,
            "name": file_name,
            "writable": document.is_writable,
            "unsaved": document.has_unsaved_changes,
            "changedOnDisk": document.changed_on_disk,
            "recovered": document.recovered,
            "warning": document.warning,
            "lockNotice": document.lock_notice and format_sentence(document.lock_notice),
            "restartCommand": self.restart_command.encode(errors="replace").decode(),
            "canUndo": bool(document.undo_stack or jobs.preview),
            "canRedo": bool(document.redo_stack),
            "puzzle": manuscript and build_puzzle_view(manuscript),
            "job": jobs.progress,
            "preview": jobs.preview and build_preview_view(document.manuscript, jobs.preview),
            "designs": [
                build_thumbnail_view(name, *design) for name, design in jobs.designs.items()
            ],
            "unsavedPuzzles": self._unsaved_puzzles,
            "wordListOffer": self._can_install and describe_default_sources(),
            "message": self._message,
        }

    async def wait_for_change(self, timeout: float) -> None:
        """Wait for a view change. After `timeout` seconds, poll the file instead."""
        try:
            await asyncio.wait_for(self._change_event.wait(), timeout)
        except TimeoutError:
            document = self.document
            before = document.changed_on_disk, document.has_unsaved_changes
            with suppress(OSError, InputError):
                document.detect_external_change()
            if (document.changed_on_disk, document.has_unsaved_changes) != before:
                self._publish_view()

    def close(self) -> None:
        self.closed = True
        self._cancel_searches()
        self._publish_view()

    def _publish_view(self) -> None:
        self.serial += 1
        self._change_event.set()
        self._change_event = asyncio.Event()

    def _set_message(self, text: str) -> None:
        self._message = self.serial, text

    def _commit_change(self) -> None:
        """Write the snapshot, then notify the tabs, so that every acknowledged change is stored."""
        self.document.write_snapshot(self.port)
        self.revision += 1
        self._publish_view()

    def _cancel_searches(self) -> None:
        self.jobs.discard_job()
        self._cancel_analysis()
        self._analysis = None

    def _cancel_analysis(self) -> None:
        while self._analysis_solvers:
            self._analysis_solvers.popitem()[1].cancel()

    def check_document_id(self, request: DocumentRequest | EditOperation) -> None:
        if request.document != self.document.id:
            raise InputError("another tab has opened a different puzzle")

    # Edits

    def apply_edits(self, batch: EditBatch) -> list[str]:
        """Apply the edits in `batch` that are not duplicates, and return notices for its tab."""
        document, notices = self.document, []
        serials = document.last_serials
        before = document.manuscript
        try:
            for edit in batch.edits:
                if edit.serial > serials.get(batch.tab, 0):
                    serials.pop(batch.tab, None)
                    serials[batch.tab] = edit.serial
                    try:
                        previous = document.manuscript
                        self._apply_edit(edit, batch.tab)
                        if edit.type in ("undo", "redo"):
                            notices += describe_restored_text(previous, document.manuscript)
                    except InputError as error:
                        if not edit.is_partial:
                            notices.append(format_error(error))
        finally:
            document.last_serials = dict(list(serials.items())[-MAX_TRACKED_TABS:])
            self._commit_change()
        notices += describe_detached_clues(before, document.manuscript)
        return list(dict.fromkeys(notices))

    def _apply_edit(self, edit: EditOperation, tab: str) -> None:
        self.check_document_id(edit)
        document = self.document
        before = document.manuscript
        match edit.type:
            case edit_type if edit_type in EDIT_HANDLERS:
                merge_key = (
                    (tab, edit_type, edit.slot, edit.name)
                    if edit_type in TEXT_FIELD_EDITS
                    else None
                )
                document.apply_change(EDIT_HANDLERS[edit_type](before, edit), merge_key)
            case "word":
                alternative = self._get_analysis().alternatives.get(edit.slot, {}).get(edit.text)
                if alternative:
                    self.jobs.discard_job()
                    self.jobs.preview = alternative.board
                else:
                    document.apply_change(before.with_word(edit.slot, edit.text))
            case "ban":
                return self._ban_word(before, edit.text)
            case "accept" if self.jobs.preview:
                board, self.jobs.preview = self.jobs.preview, None
                document.apply_change(before.with_board(board))
            case "accept" | "reject":
                self.jobs.preview = None
            case "undo" if self.jobs.preview:
                self.jobs.preview = None
            case "undo":
                document.undo()
            case "redo":
                document.redo()
            case "revert":
                document.load_file()
            case "dismiss":
                document.recovered, document.lock_notice = False, ""
            case _:
                raise InputError(f"unknown edit type {edit.type!r}")
        if GridAnalysis.get_cache_key(document.manuscript) != GridAnalysis.get_cache_key(before):
            self._cancel_searches()
        return None

    def _ban_word(self, manuscript: Manuscript, word: str) -> None:
        """Ban `word`, and erase its entries. Start a revision for those that crossings keep
        complete.
        """
        analysis, banned = self._get_analysis(), manuscript.with_ban(word)
        for line in manuscript.draft.find_answer_slots(word):
            if analysis.reopen_slot(manuscript.slot(line)):
                banned = banned.reopened(line)
        self.document.apply_change(banned)
        self._cancel_searches()
        if banned.draft.find_answer_slots(word):
            self.jobs.start_word_removal(banned, word)

    # Word lists

    def score_word(self, request: ScoreRequest) -> None:
        """Store a score in the personal list, and apply it to the editor's word list."""
        score = request.score
        word = cpfill.set_word_score(expand_rebuses(request.word), score, self.settings.dialect)
        self._set_message(f"{word} scores {score} in your personal list.")
        self._replace_words(layer_personal_scores(self.settings.words, {word: score}))

    async def install_standard_list(self) -> None:
        """Install the standard list, and use it in place of the built-in list."""
        if self._can_install:
            standard = await asyncio.to_thread(cpfill.install_words)
            words, self._can_install = self.settings.words, False
            personal_scores = {word: words.scores[word] for word in words.personal_words}
            self._set_message(f"The standard list is installed: {len(standard):,} words.")
            self._replace_words(layer_personal_scores(standard, personal_scores))

    def _replace_words(self, words: WordList) -> None:
        self.settings = replace(self.settings, words=words)
        self.document.replace_settings(self.settings)
        self._cancel_searches()
        self.revision += 1
        self._publish_view()

    # Analysis

    def start_analysis(self, request: AnalysisRequest) -> Iterator[Json]:
        """Cancel the tab's previous analysis, and return lazy updates for a worker thread."""
        if previous_solver := self._analysis_solvers.get(request.tab):
            previous_solver.cancel()
        solver = self._analysis_solvers[request.tab] = Solver()
        manuscript, is_idle = self.document.manuscript, self.jobs.progress is None
        return self._get_analysis().iter_updates(manuscript, request, solver, is_idle)

    def _get_analysis(self) -> GridAnalysis:
        self._analysis = self._analysis or GridAnalysis(self.document.manuscript)
        return self._analysis

    # Jobs

    def start_job(self, job: JobRequest) -> None:
        self._message = None
        if job.type == "design":
            self.jobs.start_design(job, self.settings)
        elif job.type == "improve":
            self.jobs.start_improve(self.document.manuscript, job.region)
        else:
            self.jobs.start_fill(self.document.manuscript, job.region)

    def _handle_job_change(self, started_or_ended: bool) -> None:
        """Cancel analysis when a job starts or ends. The new `revision` makes tabs request it
        again.
        """
        if started_or_ended:
            self._cancel_analysis()
            self.revision += 1
        self._publish_view()

    # Files

    @cached_property
    def templates(self) -> dict[str, Manuscript]:
        crosswords = cpfill.read_templates()
        return {
            name: self.settings.create_manuscript(crossword)
            for name, crossword in crosswords.items()
        }

    def refresh_unsaved_puzzles(self) -> None:
        """List the unsaved work of all puzzles but the open one."""
        self._unsaved_puzzles = [
            build_unsaved_view(stored, self.settings.directory)
            for stored in list_snapshots()
            if stored.snapshot.unsaved and stored.file != self.document.snapshot_file.file
        ]
        self._publish_view()

    def discard_unsaved_puzzle(self, request: DiscardRequest) -> None:
        SnapshotFile.from_name(request.name).delete()
        self.refresh_unsaved_puzzles()

    def open_document(self, request: OpenRequest) -> None:
        """Open a file, a snapshot or a new puzzle.

        A new puzzle is untitled, unless the document has no grid yet.
        """
        settings, document = self.settings, self.document
        if request.source == "snapshot":
            snapshot_file = SnapshotFile.from_name(request.name)
            snapshot = snapshot_file.loaded_snapshot
            document = Document(snapshot.file_path if snapshot else None, settings, snapshot_file)
        elif request.source == "file":
            path = settings.resolve_file_name(request.name)
            if not path.is_file():
                raise InputError("no such file in the editor's working directory", request.name)
            document = document if path == document.path else Document(path, settings)
        else:
            manuscript = self._get_initial_manuscript(request)
            if document.current:
                snapshot_file = SnapshotFile.from_path(settings.directory, resume=False)
                document = Document(None, settings, snapshot_file)
            document.apply_change(manuscript)
            document.id = secrets.token_hex(12)
        self._switch_document(document)

    def _get_initial_manuscript(self, request: OpenRequest) -> Manuscript:
        if request.source == "empty":
            return self.settings.create_manuscript(
                Crossword(cpfill.Grid.empty(request.height, request.width))
            )
        designs = {name: manuscript for name, (manuscript, _) in self.jobs.designs.items()}
        manuscripts = self.templates if request.source == "template" else designs
        if request.name not in manuscripts:
            raise InputError(f"unknown {request.source} {request.name!r}")
        return replace(manuscripts[request.name], words=self.settings.words)

    def _switch_document(self, document: Document) -> None:
        previous, self.document = self.document, document
        if previous is not document:
            if previous.is_blank:
                previous.snapshot_file.delete()
            elif previous.has_unsaved_changes:
                self._set_message("The previous puzzle is unsaved, and listed under New or open.")
            previous.close()
        self.refresh_unsaved_puzzles()
        self._cancel_searches()
        self._commit_change()

    def save_document(self, request: SaveRequest) -> None:
        try:
            self._set_message(self.document.save_file(request.name, request.confirmed))
        finally:
            self._commit_change()
