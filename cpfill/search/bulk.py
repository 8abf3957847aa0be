"""Vectorized conversion of blackout boards to Boards or to output bytes.

A batch is an array of shape (boards, cells), with 1 for a letter and 0 for a block. All boards are
rendered from one template, in which each cell has the bytes of its letter or of a block. Cells are
padded to equal width with zero bytes, which are removed at the end.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from cpfill.model.model import Model
from cpfill.puzzle.board import Board, Entry
from cpfill.puzzle.grid import BLOCK, Grid

Batch = NDArray[np.uint8]
PAD = b"\0"
BOARD_GROUP_SIZE = 512  # small enough for frequent deadline checks with a slow consumer


def _batch_to_boards(grid: Grid, batch: Batch, entries: NDArray[np.object_]) -> Iterator[Board]:
    """Convert `batch` to Boards. `entries` has one row per board."""
    if all(len(letter) == 1 for letter in grid.letters):  # splitting a string is fastest
        offsets = np.array([ord(cell) ^ ord(BLOCK) for cell in grid.cells], np.uint32)
        codes = np.multiply(batch, offsets, order="C") ^ ord(BLOCK)
        boards = codes.view(f"U{len(grid.cells)}").ravel().tolist()
    else:
        boards = np.where(batch, np.array(grid.cells, object), BLOCK).tolist()
    return map(Board, map(tuple, boards), repeat(grid.width), map(tuple, entries.tolist()))


def iter_board_groups(
    model: Model, batches: Iterable[Batch], excluded: Sequence[Board]
) -> Iterator[Iterator[Board]]:
    """Yield the batches as groups of Boards, omitting those in `excluded`."""
    entries = np.fromiter(_list_slot_entries(model), object)
    rows = [[cell != BLOCK for cell in board.cells] for board in excluded]
    excluded_keys = set(_compute_keys(np.array(rows, np.uint8).reshape(-1, len(model.grid.cells))))
    for batch in batches:
        if not excluded_keys.isdisjoint(keys := _compute_keys(batch)):
            batch = batch[[key not in excluded_keys for key in keys]]
        if len(batch):
            board_entries = entries[_find_used_slots(model, batch)]
            for start in range(0, len(batch), BOARD_GROUP_SIZE):
                group = slice(start, start + BOARD_GROUP_SIZE)
                yield _batch_to_boards(model.grid, batch[group], board_entries[group])


def _compute_keys(batch: Batch) -> list[bytes]:
    """Return a compact hashable key for each board."""
    packed = np.ascontiguousarray(np.packbits(batch, axis=1))
    keys: list[bytes] = packed.view(f"V{packed.shape[1]}").ravel().tolist()
    return keys


def _list_slot_entries(model: Model) -> list[Entry]:
    """Return the entry of each slot. A blackout slot has exactly one word."""
    return [
        model.build_board([(slot_index, word)]).entries[0]
        for slot_index, slot in enumerate(model.slots)
        for word in model.get_table(slot).list_words(slot.words)
    ]


def iter_text_chunks(model: Model, batches: Iterable[Batch]) -> Iterator[bytes]:
    """Yield each batch in the text format, as UTF-8: `Board:`, then the rows."""
    template = BoardTextTemplate(model.grid, model.grid.cells, "Board:\n", "\n", "\n")
    for batch in batches:
        yield template.strip_padding(template.render_batch(batch).tobytes())


def iter_jsonl_chunks(model: Model, batches: Iterable[Batch]) -> Iterator[bytes]:
    """Yield each batch as UTF-8 JSON Lines, with each board's rows and entries."""
    cells = [_to_json(cell)[1:-1] for cell in model.grid.cells]
    template = BoardTextTemplate(model.grid, cells, '{"rows": ["', '", "', '"], "entries": [')
    entries = [_to_json(entry._asdict()).encode() for entry in _list_slot_entries(model)]
    inner_entries = np.array([entry + b", " for entry in entries], object)
    last_entries = np.array([entry + b"]}\n" for entry in entries], object)
    for batch in batches:
        rows, slots = template.render_batch(batch), _find_used_slots(model, batch)
        starts = rows.view(f"S{rows.shape[1]}").astype(object)
        parts = np.hstack([starts, inner_entries[slots[:, :-1]], last_entries[slots[:, -1:]]])
        yield template.strip_padding(b"".join(parts.ravel().tolist()))


def _to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _find_used_slots(model: Model, batch: Batch) -> NDArray[np.intp]:
    """Return, for each board, the indices of the slots that are its runs, in reading order."""
    letters = np.ascontiguousarray(batch.T).view(np.bool_)
    used = np.empty((len(model.slots), len(batch)), np.bool_)
    for row, slot in zip(used, model.slots, strict=True):
        letters.take(slot.cells, axis=0).all(axis=0, out=row)
        for end in slot.ends:
            row &= ~letters[end]
    return (np.flatnonzero(used.T) % len(model.slots)).reshape(len(batch), -1)


class BoardTextTemplate:
    """The bytes of a board's rows, with a prefix, a row separator and a suffix."""

    def __init__(
        self, grid: Grid, cells: Iterable[str], prefix: str, separator: str, suffix: str
    ) -> None:
        letters = [cell.encode() for cell in cells]
        self.grid, self.cell_bytes = grid, max(map(len, letters))
        self.prefix_length, self.row_bytes = (
            len(prefix),
            grid.width * self.cell_bytes + len(separator),
        )

        def encode_cells(cells: list[bytes]) -> Batch:
            padded = [cell.ljust(self.cell_bytes, PAD) for cell in cells]
            rows = [b"".join(padded[n : n + grid.width]) for n in range(0, len(cells), grid.width)]
            text = prefix.encode() + separator.encode().join(rows) + suffix.encode()
            return np.frombuffer(text, np.uint8)

        self.blocks = encode_cells([BLOCK.encode()] * len(letters))
        self.letter_xor = encode_cells(letters) ^ self.blocks

    def render_batch(self, batch: Batch) -> Batch:
        """Return the padded text as an array of shape (boards, bytes)."""
        height, board_count = self.grid.height, len(batch)
        if self.cell_bytes > 1:
            batch = batch.repeat(self.cell_bytes, axis=1)
        text = np.zeros((board_count, len(self.blocks)), np.uint8)
        rows = text[:, self.prefix_length : self.prefix_length + height * self.row_bytes]
        cells = batch.reshape(board_count, height, -1)
        cell_view = rows.reshape(board_count, height, -1, copy=False)[:, :, : cells.shape[2]]
        row_dtype = np.dtype((np.void, cells.shape[2]))  # a row is copied faster as a single item
        cell_view.view(row_dtype)[:] = cells.view(row_dtype)
        text *= self.letter_xor
        text ^= self.blocks
        return text

    def strip_padding(self, text: bytes) -> bytes:
        return text.translate(None, PAD) if self.cell_bytes > 1 else text
