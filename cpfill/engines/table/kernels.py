"""Numba kernels of the exhaustive search. Import this module through `engines.compiled`.

A slot's words form a trie over its open cells, in search order. The nodes are stored in an array of
32-bit integers, and a node is identified by its offset:

    inner node:  first child, letters of the next cell, letters of the cell after that, ...
    leaf:        the word's rank, then its group ids (see `Exclusions`)

Letter sets are bitmasks. A node's children are contiguous and in letter order, so a population
count locates a child. A partial fill is a row with one node per slot.

The loops over rows are branchless: each iteration writes its result and then advances the output
index by 0 or 1. Branch mispredictions would otherwise dominate the run time.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import uint64
from numba.extending import intrinsic

from cpfill.engines.compiled import kernel

VECTOR_WIDTH = 8  # integers per SIMD instruction; rows are padded to a multiple of it
CHUNK_ROWS = 256  # rows extended at a time; their children fit in the L1 cache
MASK_BITS = 32  # letters per mask

_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


@_intrinsic
def _count_bits(_typing: Any, value: Any) -> Any:
    return value(value), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@_intrinsic
def _copy_block(
    _typing: Any, target: Any, target_offset: Any, source: Any, source_offset: Any
) -> Any:
    """Copy VECTOR_WIDTH integers from `source[source_offset:]` to `target[target_offset:]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        target, source = _get_vector_pointers(context, builder, signature, args)
        builder.store(builder.load(source, align=4), target, align=4)
        return args[1]

    return target_offset(target, target_offset, source, source_offset), emit


@_intrinsic
def _find_disjoint_lanes(
    _typing: Any, left: Any, left_offset: Any, right: Any, right_offset: Any
) -> Any:
    """Return a mask with bit n set if left[left_offset + n] & right[right_offset + n] is 0."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        blocks = _get_vector_pointers(context, builder, signature, args)
        common = builder.and_(*(builder.load(block, align=4) for block in blocks))
        empty = builder.icmp_unsigned("==", common, common.type(None))
        return builder.zext(builder.bitcast(empty, ir.IntType(VECTOR_WIDTH)), ir.IntType(64))

    return uint64(left, left_offset, right, right_offset), emit


def _get_vector_pointers(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """Return two vector pointers, given the `args` (array, offset, array, offset)."""
    arrays = {n: context.make_array(signature.args[n])(context, builder, args[n]) for n in (0, 2)}
    vector = ir.VectorType(ir.IntType(32), VECTOR_WIDTH).as_pointer()
    return [builder.bitcast(builder.gep(arrays[n].data, [args[n + 1]]), vector) for n in arrays]


@kernel("i8(u1[:, ::1], i8[::1], u4[::1], u4[::1])")
def build_trie(letters: Any, sizes: Any, nodes: Any, word_nodes: Any) -> int:
    """Write the trie of the words `letters[depth, word]` into zeroed `nodes`; return its size.

    A node at depth d occupies `sizes[d]` integers. `word_nodes` must be zeroed. On return it holds
    the offset of each word's leaf, which the caller fills in.
    """
    level_start, end = 0, sizes[0]
    for depth in range(len(letters)):
        for distance in range(1, sizes[depth]):
            column = letters[depth + distance - 1]
            for word in range(len(word_nodes)):
                nodes[uint64(word_nodes[word] + distance)] |= 1 << column[word]
        size, children = sizes[depth + 1], end
        for node in range(level_start, children, sizes[depth]):
            nodes[node] = end
            end += size * _count_bits(nodes[node + 1])
        level_start = children
        for word in range(len(word_nodes)):
            parent, lower_letters = word_nodes[word], (1 << letters[depth, word]) - 1
            word_nodes[word] = nodes[parent] + size * _count_bits(
                nodes[uint64(parent + 1)] & lower_letters
            )
    return int(end)


@kernel("UniTuple(i8, 3)(u4[::1], u4[:, ::1], u4[::1], u8, u8, u8, u4[::1], u4[:, ::1])")
def extend_rows(
    nodes: Any, step: Any, rows: Any, start: Any, stop: Any, width: Any, out: Any, scratch: Any
) -> tuple[int, int, int]:
    """Extend rows `start` to `stop` by each letter of one more cell, until `out` is full.

    `step` holds a `SlotTransition` for each of the cell's two slots, then any `NodeCheck`s. Return
    the first unprocessed row, the number of rows in `out`, and the number of children tried.
    """
    one, block = uint64(1), uint64(VECTOR_WIDTH)
    first, base1, size1 = uint64(step[0, 0]), uint64(step[0, 1]), uint64(step[0, 2])
    second, base2, size2 = uint64(step[1, 0]), uint64(step[1, 1]), uint64(step[1, 2])
    masks, row_offsets, crossings = scratch[0], scratch[1], scratch[2]
    parents, nodes1, nodes2 = scratch[3], scratch[4], scratch[5]
    output_count, tried_count, capacity = uint64(0), uint64(0), uint64(len(out)) // width
    while start < stop and output_count + uint64(MASK_BITS) <= capacity:
        # Intersect the two slots' letter masks, for as many rows as fit in `out`.
        live_count = child_count = uint64(0)
        end = min(stop, start + uint64(CHUNK_ROWS))
        while start < end and output_count + child_count + uint64(MASK_BITS) <= capacity:
            row_offset = start * width
            mask = (
                nodes[base1 + rows[row_offset + first] + one]
                & nodes[base2 + rows[row_offset + second] + one]
            )
            masks[live_count], row_offsets[live_count] = mask, row_offset
            live_count += uint64(mask != 0)
            child_count += uint64(_count_bits(mask))
            start += one
        tried_count += child_count

        # Gather, per row, the masks that the first slot's later cells must overlap.
        lanes = uint64(0)
        for check in range(2, 2 + step[0, 3]):
            lane = uint64(step[check, 1]) - base1 - one
            other_column, other_offset = uint64(step[check, 2]), uint64(step[check, 3])
            lanes |= one << lane
            for row in range(live_count):
                crossings[row * block + lane] = nodes[
                    other_offset + rows[row_offsets[row] + other_column]
                ]

        # For each letter that passes those checks, record the parent and the two nodes.
        parent, remaining, kept_count = uint64(0), uint64(masks[0]), uint64(0)
        for _ in range(child_count):
            row_offset, lower_letters = uint64(row_offsets[parent]), ~remaining & (remaining - one)
            node = base1 + rows[row_offset + first]
            child1 = nodes[node] + size1 * _count_bits(nodes[node + one] & lower_letters)
            parents[kept_count], nodes1[kept_count], nodes2[kept_count] = (
                row_offset,
                child1,
                lower_letters,
            )
            kept_count += uint64(
                _find_disjoint_lanes(nodes, base1 + child1 + one, crossings, parent * block) & lanes
                == 0
            )
            remaining &= remaining - one
            done = uint64(remaining == 0)
            parent += done
            remaining |= masks[parent] & (uint64(0) - done)
        child_count = kept_count
        for child in range(child_count):
            node = base2 + rows[parents[child] + second]
            nodes2[child] = nodes[node] + size2 * _count_bits(nodes[node + one] & nodes2[child])

        # Apply the remaining checks one at a time.
        for check in range(2 + step[0, 3], len(step)):
            own_nodes = nodes2 if step[check, 0] else nodes1
            own_offset, other_column = uint64(step[check, 1]), uint64(step[check, 2])
            other_offset, must_overlap = uint64(step[check, 3]), step[check, 4] != 0
            kept_count = uint64(0)
            for child in range(child_count):
                row_offset, child1, child2 = uint64(parents[child]), nodes1[child], nodes2[child]
                own_value = nodes[own_offset + own_nodes[child]]
                other_value = nodes[
                    other_offset
                    + (child1 if other_column == first else rows[row_offset + other_column])
                ]
                parents[kept_count], nodes1[kept_count], nodes2[kept_count] = (
                    row_offset,
                    child1,
                    child2,
                )
                kept_count += uint64(
                    (own_value & other_value if must_overlap else own_value ^ other_value) != 0
                )
            child_count = kept_count

        for offset in range(uint64(0), width, block):
            for child in range(child_count):
                _copy_block(
                    out, (output_count + child) * width + offset, rows, parents[child] + offset
                )
        for child in range(child_count):
            row_offset = (output_count + child) * width
            out[row_offset + first], out[row_offset + second] = nodes1[child], nodes2[child]
        output_count += child_count
    return int(np.int64(start)), int(np.int64(output_count)), int(np.int64(tried_count))


@kernel("i8(u4[:, ::1], u4[:, ::1], u8[:, ::1], u8[::1])")
def count_intersecting_pairs(larger: Any, smaller: Any, bitsets: Any, union: Any) -> int:
    """Count the pairs of a row of `larger` and a row of `smaller` that share a non-zero item.

    `bitsets` must be zeroed, with one row of `len(union)` per item. On return it holds, for each
    item, the bitset of the rows of `smaller` that contain it. `union` is a zeroed scratch array.
    """
    for row in range(len(smaller)):
        for column in range(smaller.shape[1]):
            item = smaller[row, column]
            bitsets[item, row // 64] |= uint64(item != 0) << uint64(row % 64)
    total = uint64(0)
    for row in range(len(larger)):
        for column in range(larger.shape[1]):
            item = larger[row, column]
            if item:
                for limb in range(len(union)):
                    union[limb] |= bitsets[item, limb]
        for limb in range(len(union)):
            total += _count_bits(union[limb])
            union[limb] = 0
    return int(np.int64(total))


@kernel("void(u4[:, ::1], i8[::1], u4[::1])")
def sort_by_item(sets: Any, offsets: Any, rows: Any) -> None:
    """Counting sort: write each row index of `sets` to `rows` at the `offsets` of its items."""
    for row in range(len(sets)):
        for column in range(sets.shape[1]):
            rows[offsets[sets[row, column]]] = row
            offsets[sets[row, column]] += 1
