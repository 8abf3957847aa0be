"""Recovery snapshots, written after every edit so that unsaved changes survive a server exit.

They are stored in the user's state directory, keyed by the path of the edited file. Two editors
of the same file lock separate snapshots. Unsaved work stays until it is saved or discarded.
"""

import hashlib
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
from filelock import FileLock, Timeout
from platformdirs import user_state_path

from cpfill import Clue, InputError


class Snapshot(msgspec.Struct):
    """The stored JSON document. Its field names must stay readable across releases."""

    document: str
    path: bytes  # of the file being edited; empty for an untitled puzzle
    ipuz: str
    fingerprint: str  # digest of the file as last loaded or saved
    unsaved: bool
    serials: dict[str, int]  # serial number of the last applied edit, by tab ID
    symmetry: str  # `ipuz` lacks this and `banned` in the snapshots of 0.2.0
    banned: tuple[str, ...]
    # The remaining fields have no ipuz representation.
    spare_clues: list[tuple[tuple[str, ...], Clue]]
    words: tuple[str, ...]
    port: int = 0  # of the server, whose origin has the undelivered edits; 0 in release 0.2.0

    @property
    def file_path(self) -> Path | None:
        return Path(os.fsdecode(self.path)) if self.path else None


class StoredSnapshot(NamedTuple):
    modified_at: float  # POSIX timestamp
    file: Path
    snapshot: Snapshot


def compute_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]


def ensure_state_directory() -> Path:
    directory = user_state_path("cpfill", appauthor=False) / "editor"
    directory.mkdir(0o700, parents=True, exist_ok=True)
    return directory


def back_up_file(path: Path) -> Path:
    """Copy `path` into the state directory before it is overwritten, and return the copy's path."""
    backup_path = ensure_state_directory() / f"replaced-{time.time_ns()}{path.suffix}"
    backup_path.write_bytes(path.read_bytes())
    return backup_path


def list_snapshots(key: str = "*") -> list[StoredSnapshot]:
    """Return the readable snapshots whose file names start with `key`, newest first."""
    snapshots = []
    for file in ensure_state_directory().glob(f"{key}-*.json"):
        with suppress(msgspec.DecodeError, FileNotFoundError):  # another editor may delete it
            snapshot = msgspec.json.decode(file.read_bytes(), type=Snapshot)
            snapshots.append(StoredSnapshot(file.stat().st_mtime, file, snapshot))
    return sorted(snapshots, reverse=True)


class SnapshotFile:
    """The first of `candidates` that no other editor has locked.

    `loaded_snapshot` is its initial content.
    """

    def __init__(self, candidates: Iterable[tuple[Path, Snapshot | None]]) -> None:
        for file, snapshot in candidates:
            self.file, self.loaded_snapshot = file, snapshot
            self._file_lock = FileLock(file.with_suffix(".lock"), thread_local=False)
            with suppress(Timeout):
                self._file_lock.acquire(blocking=False)
                return
        raise InputError("this puzzle is open in another editor")

    @classmethod
    def from_path(cls, path: Path, resume: bool) -> Self:
        """Lock the newest snapshot of `path`, or a new one. Skip unsaved work unless `resume`."""
        key = compute_digest(os.fsencode(path))
        try:
            directory = ensure_state_directory()
            existing = [
                (file, snapshot)
                for _, file, snapshot in list_snapshots(key)
                if resume or not snapshot.unsaved
            ]
            files = (directory / f"{key}-{index}.json" for index in count())
            return cls(chain(existing, ((file, None) for file in files if not file.exists())))
        except OSError as error:
            message = f"cannot write the editor's recovery snapshots: {error.strerror}"
            raise InputError(message, error.filename) from None

    @classmethod
    def from_name(cls, name: str) -> Self:
        """Lock the snapshot of unsaved work whose file name is `name`."""
        for _, file, snapshot in list_snapshots():
            if file.name == name and snapshot.unsaved:
                return cls([(file, snapshot)])
        raise InputError("this work was already saved or discarded")

    def write(self, snapshot: Snapshot) -> None:
        temporary_path = self.file.with_suffix(".partial")
        temporary_path.write_bytes(msgspec.json.encode(snapshot, enc_hook=str.__str__))
        temporary_path.replace(self.file)

    def quarantine(self) -> Path:
        """Rename a snapshot that cannot be restored, so that it is not overwritten."""
        return self.file.replace(self.file.with_suffix(f".{time.time_ns()}.damaged"))

    def delete(self) -> None:
        self.file.unlink(missing_ok=True)
        self.release_lock()

    def release_lock(self) -> None:
        self._file_lock.release()
