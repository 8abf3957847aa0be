"""Count, enumerate and sample the paths of a ZDD that meet its quotas, by generating functions.

Each node has a polynomial with one variable per word length: the coefficient of x^2 y is the
number of its paths with two words of the first length and one of the second. Exponents are
truncated at the quotas, so the root's last coefficient is the number of boards.

A polynomial is one Python int, with a bit field per coefficient (Kronecker substitution). A sum
is then one addition, and taking a word is one mask and one shift. With 1-bit fields and OR as
addition, the int records only which terms are non-zero: the polynomial's *support*.
"""

import math
import operator
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from cpfill.engines.diagram.zdd import ACCEPT, CHECK_INTERVAL, DiagramLimits, Zdd

INT_BYTES = 40  # an int's header and its list pointer
BITS_PER_CHECK = 1 << 27  # long polynomials are checked more often than CHECK_EVERY


def count_terms(quotas: Mapping[int, int]) -> int:
    return math.prod(quota + 1 for quota in quotas.values())


def select_quotas(
    quotas: Mapping[int, int], lengths: Iterable[int], max_terms: int
) -> dict[int, int]:
    """Return the quotas of those `lengths` that fit in `max_terms` terms; always the first."""
    chosen: dict[int, int] = {}
    for length in lengths:
        if not chosen or count_terms(chosen) * (quotas[length] + 1) <= max_terms:
            chosen[length] = quotas[length]
    return chosen


class PolynomialLayout:
    """The position of each term of a polynomial in its int. Terms are numbered in mixed radix."""

    def __init__(
        self, quotas: Mapping[int, int], lengths: Sequence[int], field_width: int = 1
    ) -> None:
        self.quotas, self.field_width = quotas, field_width
        self.term_count = count_terms(quotas)
        self.strides: dict[int, int] = {}
        multiplier_by_length, stride = {}, 1
        for length, quota in quotas.items():
            self.strides[length] = stride
            shift = stride * field_width
            stride *= quota + 1
            period = "0" * shift + "1" * (shift * quota)
            multiplier_by_length[length] = int(period * (self.term_count // stride), 2), shift
        # Taking a placement maps a polynomial p to (p & mask) << shift.
        self.multipliers = [multiplier_by_length.get(length, (-1, 0)) for length in lengths]

    def decrement_term(self, term: int, length: int) -> int:
        """Return `term` with one word of `length` removed, or -1 if it has no such word."""
        stride = self.strides.get(length, 0)
        return term - stride if not stride or term // stride % (self.quotas[length] + 1) else -1

    def get_coefficient(self, polynomial: int, term: int) -> int:
        return (
            0 if term < 0 else polynomial >> term * self.field_width & (1 << self.field_width) - 1
        )


def compute_polynomials(
    zdd: Zdd,
    layout: PolynomialLayout,
    add: Callable[[int, int], int],
    limits: DiagramLimits,
    root_only: bool = False,
) -> list[int]:
    """Return each node's polynomial of paths to ACCEPT. `root_only` frees others after use."""
    values, multipliers = [0, 1], layout.multipliers
    chunk_size = max(
        1, min(CHECK_INTERVAL, BITS_PER_CHECK // (layout.term_count * layout.field_width))
    )
    expiring = find_last_uses(zdd, chunk_size, limits) if root_only else {}
    bit_count = 0
    for start in range(ACCEPT + 1, len(zdd), chunk_size):
        for placement, skip, take in zdd.iter_nodes(start, start + chunk_size):
            mask, shift = multipliers[placement]
            values.append(add(values[skip], (values[take] & mask) << shift))
        bit_count += sum(map(int.bit_length, values[start:]))
        limits.check(zdd.nbytes + INT_BYTES * len(values) + bit_count * 4 // 30)
        for node in expiring.pop(start, ()):
            bit_count -= values[node].bit_length()
            values[node] = 0
    return values


def find_last_uses(zdd: Zdd, chunk_size: int, limits: DiagramLimits) -> dict[int, Sequence[int]]:
    """Map the start of each chunk of nodes to the children that no later chunk references."""
    expiring: dict[int, Sequence[int]] = {}
    used = bytearray(len(zdd))
    used[zdd.root] = True
    for start in reversed(range(ACCEPT + 1, len(zdd), chunk_size)):
        limits.check()
        children = zdd.skips[start : start + chunk_size] + zdd.takes[start : start + chunk_size]
        expiring[start] = last_used = children[:0]
        for child in children:
            if not used[child]:
                used[child] = True
                last_used.append(child)
    return expiring


def compute_supports(zdd: Zdd, layout: PolynomialLayout, limits: DiagramLimits) -> list[bytes]:
    """Return a bitmap per node, with a bit for each term that some path from it matches."""
    byte_count = layout.term_count // 8 + 1  # includes a zero padding bit, for term -1
    limits.check(zdd.nbytes + len(zdd) * (byte_count + 50))
    table: list[bytes] = []
    values = compute_polynomials(zdd, layout, operator.or_, limits)
    while values:
        limits.check()
        table += [
            value.to_bytes(byte_count, "little") for value in reversed(values[-CHECK_INTERVAL:])
        ]
        del values[-CHECK_INTERVAL:]
    return table[::-1]


def create_counting_layout(zdd: Zdd, limits: DiagramLimits) -> PolynomialLayout:
    """Return a layout whose fields cannot overflow: a coefficient is at most the path count."""
    path_counts = compute_polynomials(zdd, PolynomialLayout({}, zdd.lengths), operator.add, limits)
    return PolynomialLayout(zdd.quotas, zdd.lengths, max(path_counts).bit_length())


def count_boards(zdd: Zdd, limits: DiagramLimits) -> int:
    layout = create_counting_layout(zdd, limits)
    counts = compute_polynomials(zdd, layout, operator.add, limits, root_only=True)
    return layout.get_coefficient(counts[zdd.root], layout.term_count - 1)


def iter_boards(zdd: Zdd, limits: DiagramLimits) -> Iterator[int]:
    """Return an iterator over each board's placements. The supports prune every dead end."""
    layout = PolynomialLayout(zdd.quotas, zdd.lengths)
    table = compute_supports(zdd, layout, limits)
    return _iter_paths(zdd, layout, table, limits)


def _iter_paths(
    zdd: Zdd, layout: PolynomialLayout, table: list[bytes], limits: DiagramLimits
) -> Iterator[int]:
    stack = [(zdd.root, layout.term_count - 1, zdd.fixed)]
    while stack:
        node, term, taken = stack.pop()
        if not table[node][term >> 3] >> (term & 7) & 1:
            continue
        if node == ACCEPT:
            limits.check()
            yield taken
            continue
        placement = zdd.placements[node]
        remaining_term = layout.decrement_term(term, zdd.lengths[placement])
        stack.append((zdd.skips[node], term, taken))
        stack.append((zdd.takes[node], remaining_term, taken | 1 << placement))


def sample_boards(zdd: Zdd, limits: DiagramLimits, size: int, rng: random.Random) -> Iterator[int]:
    """Yield the placements of up to `size` distinct boards, drawn uniformly by unranking."""
    layout = create_counting_layout(zdd, limits)
    counts = compute_polynomials(zdd, layout, operator.add, limits)
    total = layout.get_coefficient(counts[zdd.root], layout.term_count - 1)
    for rank in sample_ranks(total, size, rng):
        limits.check()
        node, term, taken = zdd.root, layout.term_count - 1, zdd.fixed
        while node != ACCEPT:
            skip_count = layout.get_coefficient(counts[zdd.skips[node]], term)
            if rank < skip_count:
                node = zdd.skips[node]
            else:
                placement, node = zdd.placements[node], zdd.takes[node]
                rank -= skip_count
                term = layout.decrement_term(term, zdd.lengths[placement])
                taken |= 1 << placement
        yield taken


def sample_ranks(total: int, size: int, rng: random.Random) -> Iterator[int]:
    """Yield `size` items of range(total), which may be too long for `random.sample`.

    This is a lazy Fisher-Yates shuffle.
    """
    swapped: dict[int, int] = {}
    for index in range(min(size, total)):
        swap_index = rng.randrange(index, total)
        yield swapped.get(swap_index, swap_index)
        swapped[swap_index] = swapped.get(index, index)
