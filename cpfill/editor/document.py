"""One open puzzle: its undo history, its file and its recovery snapshot."""

import os
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import cpfill
from cpfill import Board, Crossword, Dialect, InputError, Manuscript, SpareClue, WordList
from cpfill.construct.output.rendering import Renderer
from cpfill.editor.recovery import Snapshot, SnapshotFile, back_up_file, compute_digest
from cpfill.editor.schema import ConfirmationRequiredError, ConfirmationType

MAX_EDITOR_SIDE = 60
MAX_FILE_BYTES = 16 * 2**20
MAX_UNDO_STEPS = 1000
WRITABLE_SUFFIXES = (".ipuz", ".puz", ".xd", ".txt")


@dataclass(frozen=True)
class EditorSettings:
    """Settings that all documents of one editor process share."""

    directory: Path  # the working directory, outside which the client cannot name a file
    words: WordList
    dialect: Dialect
    protected_paths: tuple[str, ...]  # word list files, which are never overwritten

    def resolve_file_name(self, name: str) -> Path:
        """Resolve `name` in `directory`, rejecting symlinks that point outside it."""
        if not name.isprintable() or name.startswith(".") or set(name) & set("/\\:"):
            raise InputError("file name must have no directory part and no leading dot")
        path = Path(os.path.realpath(self.directory / name))
        if path.parent != self.directory:
            raise InputError(f"{name} is not a file in the directory where the editor was started")
        return path

    def create_manuscript(self, crossword: Crossword | Board) -> Manuscript:
        height, width = crossword.grid.height, crossword.grid.width
        if max(height, width) > MAX_EDITOR_SIDE:
            raise InputError(
                f"grid size must be at most {MAX_EDITOR_SIDE}x{MAX_EDITOR_SIDE}, "
                f"got {height}x{width}"
            )
        return Manuscript.of(crossword, self.words, dialect=self.dialect)


class Document:
    """An open puzzle. `path` is None if it is untitled, and `current` if it has no grid.

    A lineage identifies the external version of the file from which a manuscript descends. Saving
    a manuscript of another lineage than the file's would overwrite an external edit.
    """

    def __init__(
        self, path: Path | None, settings: EditorSettings, snapshot_file: SnapshotFile | None = None
    ) -> None:
        self.path, self._settings = path, settings
        self.current: Manuscript | None = None
        # Items are (manuscript, lineage).
        self.undo_stack: deque[tuple[Manuscript, object]] = deque(maxlen=MAX_UNDO_STEPS)
        self.redo_stack: list[tuple[Manuscript, object]] = []
        self._lineage = self._file_lineage = object()
        self.last_serials: dict[str, int] = {}
        self.recovered = self._is_file_modified = False
        self.warning = self.lock_notice = ""
        self._saved_crossword: Crossword | None = None
        self._fingerprint = ""
        self._last_merge_key: object = None
        self.snapshot_file = snapshot_file or SnapshotFile.from_path(
            path or settings.directory, resume=True
        )
        snapshot = self.snapshot_file.loaded_snapshot
        try:
            if path and path.exists():
                self.load_file()
        except InputError:  # a corrupt file must not prevent recovery of unsaved changes
            if not (snapshot and snapshot.unsaved):
                self.close()
                raise
        self.id = compute_digest(os.fsencode(path or settings.directory)) + self._fingerprint
        try:
            if snapshot:
                self._restore_snapshot(snapshot)
        except InputError as error:
            backup_path = self.snapshot_file.quarantine()
            self.warning = f"Recovery snapshot {backup_path} cannot be read: {error.cause}"

    @property
    def manuscript(self) -> Manuscript:
        if self.current is None:
            raise InputError("no puzzle is open")
        return self.current

    @property
    def has_unsaved_changes(self) -> bool:
        return self.current is not None and (
            self.changed_on_disk or self.current.crossword != self._saved_crossword
        )

    @property
    def changed_on_disk(self) -> bool:
        """Whether the file has an external edit that `current` does not descend from."""
        return self._is_file_modified or self._lineage is not self._file_lineage

    @property
    def is_blank(self) -> bool:
        """Whether this is a new template or empty grid that was never edited."""
        has_history = self.path or self.undo_stack or self.redo_stack
        is_restored = self.snapshot_file.loaded_snapshot is not None
        return not (has_history or is_restored or (self.current and self.current.grid.letters))

    @property
    def is_writable(self) -> bool:
        return self.path is not None and self.path.suffix.lower() in WRITABLE_SUFFIXES

    # History

    def apply_change(self, manuscript: Manuscript, merge_key: object = None) -> None:
        """Set `current`. Consecutive changes with one `merge_key` are one undo step."""
        if manuscript == self.current:
            return
        if self.current and (merge_key is None or merge_key != self._last_merge_key):
            self.undo_stack.append((self.current, self._lineage))
        self.current, self.redo_stack, self._last_merge_key = manuscript, [], merge_key

    def replace_settings(self, settings: EditorSettings) -> None:
        """Give every state the word list of `settings`. This is not an undoable change."""
        self._settings, words = settings, settings.words
        self.current = self.current and replace(self.current, words=words)
        for stack in self.undo_stack, self.redo_stack:
            for index, (manuscript, lineage) in enumerate(list(stack)):
                stack[index] = replace(manuscript, words=words), lineage

    def undo(self) -> None:
        if self.undo_stack:
            self.redo_stack.append((self.manuscript, self._lineage))
            (self.current, self._lineage), self._last_merge_key = self.undo_stack.pop(), None

    def redo(self) -> None:
        if self.redo_stack:
            self.undo_stack.append((self.manuscript, self._lineage))
            (self.current, self._lineage), self._last_merge_key = self.redo_stack.pop(), None

    # File access

    def load_file(self) -> None:
        """Reload the file from disk, as an undoable change."""
        if not (data := self._read_file()) and not (self.path and self.path.is_file()):
            raise InputError("file does not exist", str(self.path))
        settings = self._settings
        if data:  # an empty file is a document with no grid yet
            crossword = cpfill.parse_crossword(data, settings.dialect, source=str(self.path))
            manuscript = settings.create_manuscript(crossword)
            self.apply_change(_inherit_spare_clues(manuscript, self.current))
            self._saved_crossword, self.lock_notice = manuscript.crossword, manuscript.lock_notice
            if compute_digest(data) != self._fingerprint:
                self._fingerprint, self._file_lineage = compute_digest(data), object()
        self._lineage = self._file_lineage
        self.recovered = self._is_file_modified = False

    def detect_external_change(self) -> None:
        data = self._read_file()
        self._is_file_modified = bool(data) and compute_digest(data) != self._fingerprint
        if not data or self._is_file_modified:
            self._saved_crossword = None

    def save_file(self, name: str | None, confirmed: Collection[ConfirmationType]) -> str:
        """Write the puzzle to `name` (None for its own file), and return a status message."""
        settings, crossword = self._settings, self.manuscript.crossword
        is_own_file = self.path is not None and name in (None, self.path.name)
        path = self.path if is_own_file and self.path else settings.resolve_file_name(name or "")
        if path.suffix.lower() not in WRITABLE_SUFFIXES:
            raise InputError(f"file name must end in one of {', '.join(WRITABLE_SUFFIXES)}")
        cpfill.check_writable(path, True, settings.protected_paths)
        self.detect_external_change()
        if path == self.path and not self.has_unsaved_changes:
            return f"{path.name} is up to date.{self._describe_spare_clues()}"
        drop = get_confirmed_losses(crossword, path.suffix, confirmed)
        overwrites = path.exists() and (self.changed_on_disk or path != self.path)
        if overwrites and path == self.path and "changed" not in confirmed:
            raise ConfirmationRequiredError("changed", f"Another program has modified {path.name}.")
        if overwrites and path != self.path and "exists" not in confirmed:
            raise ConfirmationRequiredError("exists", f"{path.name} already exists.")
        backup_note = (
            f" The previous file is backed up as {back_up_file(path)}" if overwrites else ""
        )
        cpfill.write(path, crossword, force=True, drop=drop, protected=settings.protected_paths)
        if path != self.path:
            snapshot_file = SnapshotFile.from_path(path, resume=False)
            self.snapshot_file.delete()
            self.path, self.snapshot_file = path, snapshot_file
        # Dropped features remain unsaved changes, which the snapshot stores.
        self._saved_crossword, self._fingerprint = (
            None if drop else crossword,
            compute_digest(self._read_file()),
        )
        self.recovered = self._is_file_modified = False
        self._file_lineage = self._lineage
        loss_note = f", without its {', '.join(drop)}" if drop else ""
        return f"Saved {path.name}{loss_note}.{self._describe_spare_clues()}{backup_note}"

    def _describe_spare_clues(self) -> str:
        if not any(spare.clue.text for spare in self.manuscript.spare_clues):
            return ""
        return " Detached clues are not in the file: only the editor on this computer keeps them."

    def _read_file(self) -> bytes:
        if not (self.path and self.path.is_file()):
            return b""
        if self.path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"file size must be at most {MAX_FILE_BYTES >> 20} MB", str(self.path))
        return self.path.read_bytes()

    # Recovery snapshot

    def write_snapshot(self, port: int) -> None:
        """Write the recovery snapshot. On failure, set `warning` instead of raising."""
        if not (manuscript := self.current):
            return
        try:
            snapshot = Snapshot(
                self.id,
                os.fsencode(self.path or ""),
                cpfill.to_bytes(manuscript.crossword, ".ipuz", drop="all").decode(),
                self._fingerprint if self._lineage is self._file_lineage else "",
                self.has_unsaved_changes,
                self.last_serials,
                manuscript.symmetry,
                manuscript.banned,
                list(manuscript.spare_clues),
                manuscript.crossword.words,
                port,
            )
            self.snapshot_file.write(snapshot)
            self.warning = ""
        except (OSError, InputError) as error:
            self.warning = f"Cannot write the recovery snapshot, so save often: {error}"

    def close(self) -> None:
        self.snapshot_file.release_lock()

    def _restore_snapshot(self, snapshot: Snapshot) -> None:
        """Restore all unsaved changes or, for a saved file, only the state that the file lacks."""
        self.last_serials = snapshot.serials
        restored = cpfill.parse_crossword(snapshot.ipuz, source="the snapshot.ipuz")
        spare_clues = tuple(SpareClue(*fields) for fields in snapshot.spare_clues)
        if snapshot.unsaved:
            crossword = replace(restored, words=snapshot.words)
            self._fingerprint, self.recovered = snapshot.fingerprint, True
        elif self._saved_crossword and snapshot.fingerprint == self._fingerprint:
            crossword = replace(self._saved_crossword, locked=restored.locked)
        else:  # another program has changed the saved file
            previous = Manuscript(restored, self._settings.words, spare_clues)
            self.current = self.current and _inherit_spare_clues(self.current, previous)
            return
        manuscript = self._settings.create_manuscript(crossword.with_bans(snapshot.banned))
        if manuscript.symmetry != snapshot.symmetry:
            manuscript = manuscript.with_symmetry(snapshot.symmetry)
        self.current = replace(manuscript, spare_clues=spare_clues)
        self.lock_notice = manuscript.lock_notice
        self.id = snapshot.document
        self.detect_external_change()


def _inherit_spare_clues(manuscript: Manuscript, previous: Manuscript | None) -> Manuscript:
    """Return `manuscript` with the spare clues of `previous`, if their cell indices still apply."""
    grid = manuscript.grid
    if previous and (previous.grid.height, previous.grid.width) == (grid.height, grid.width):
        return replace(manuscript, spare_clues=previous.spare_clues)
    return manuscript


def get_confirmed_losses(
    crossword: Crossword, suffix: str, confirmed: Collection[ConfirmationType]
) -> list[str]:
    """Return the features that format `suffix` drops; raise if the user has not confirmed that."""
    losses = cpfill.losses(crossword, suffix)
    if suffix.lower() in WRITABLE_SUFFIXES:  # the page does not show the writer's logged warning
        losses += Renderer(suffix).writer.find_warning_features(crossword)
    if losses and "lossy" not in confirmed:
        message = f"A {suffix} file cannot hold this puzzle's {', '.join(losses)}."
        raise ConfirmationRequiredError(
            "lossy", message if suffix == ".ipuz" else f"{message} Try .ipuz."
        )
    return losses
