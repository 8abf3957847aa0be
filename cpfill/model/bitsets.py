"""Sets of small non-negative integers stored as ints: bit n is set when n is a member."""

from collections.abc import Iterable, Iterator, Sequence


def iter_members(bitset: int) -> Iterator[int]:
    """Yield the indices of the set bits, highest first."""
    while bitset:
        highest = bitset.bit_length() - 1
        yield highest
        bitset ^= 1 << highest


def to_bitset(numbers: Iterable[int]) -> int:
    """Return the bitset of `numbers`, which must be distinct."""
    return sum(1 << number for number in numbers)


def compute_union(bitsets: Sequence[int], indices: int) -> int:
    """Return the union of `bitsets[i]` for each member i of the bitset `indices`."""
    result = 0
    for index in iter_members(indices):
        result |= bitsets[index]
    return result


def get_lowest_member(bitset: int) -> int:
    """Return the smallest member of a non-empty bitset."""
    return (bitset & -bitset).bit_length() - 1


def list_members(bitset: int) -> list[int]:
    """Return the indices of the set bits, lowest first. Intended for small bitsets."""
    return [*iter_members(bitset)][::-1]
