"""Word graphs: a table constraint encoded as a reduced multi-valued decision diagram (MDD).

The graph is the minimal automaton of the words, with a layer of nodes between adjacent cells. Each
word is a path from the root to the sink, whose edges are labelled with its letters:

    root -B,C-> . -A-> . -R,T-> sink        BAR, BAT, CAR and CAT

A node's variable is true when the cells' word passes through it. The forward clauses alone are a
correct encoding. The others let unit propagation work in both directions and remove a letter that
has no path left; without them, solvers fill almost no grids.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpfill.model.cnf.formula import FALSE, Formula

SINK = 0
IntArray = NDArray[np.int64]
SymbolMatrix = Sequence[NDArray[np.integer]]  # matrix[position][word] is a symbol


class Edges(NamedTuple):
    """Nodes are numbered from the sink back to the root, which is last."""

    parents: IntArray
    labels: IntArray  # a label identifies one symbol at one position
    children: IntArray


class WordGraph:
    """The clauses for a set of words, built once and instantiated for each slot with that set."""

    def __init__(self, matrix: SymbolMatrix) -> None:
        # The symbols that occur at each position. Taken in order, they are labels 1, 2, 3...
        unique_rows = [np.unique(row, return_inverse=True) for row in matrix]
        self.symbols: list[list[int]] = [symbols.tolist() for symbols, _ in unique_rows]
        first_labels = np.cumsum([1, *map(len, self.symbols)])
        labels = np.stack([indices for _, indices in unique_rows]) + first_labels[:-1, None]
        self._node_count, self._clauses = _build_clauses(
            _build_minimal_automaton(labels), int(first_labels[-1]) - 1
        )

    def add_to_formula(self, formula: Formula, layers: Sequence[Mapping[int, int]]) -> None:
        """Add the clauses. `layers` has each position's literals by symbol, exactly one true."""
        labels = []
        for symbols, literals in zip(self.symbols, layers, strict=True):
            labels += [literals.get(symbol, FALSE) for symbol in symbols]
            for unused in literals.keys() - symbols:
                formula.add_clause(-literals[unused])
        variables = np.concatenate(
            [labels, formula.variable_count + 1 + np.arange(self._node_count)]
        )
        formula.variable_count += self._node_count
        renaming = np.concatenate([[0], variables, -variables[::-1]]).astype(np.int32)
        formula.add_block(renaming[self._clauses])


def _build_minimal_automaton(labels: IntArray) -> Edges:
    """Build the words' trie from its leaves up, merging nodes that have the same edges."""
    labels = labels[:, np.lexsort(labels[::-1])]
    length, span = len(labels), int(labels.max()) + 1
    # In sorted order, a word starts a new branch of the trie where it leaves the word before it.
    differs = labels[:, 1:] != labels[:, :-1]
    forks = np.concatenate([[-1], np.where(differs.any(axis=0), differs.argmax(axis=0), length)])
    layers, node_count = [], 1
    children = np.zeros(np.count_nonzero(forks < length), np.int64)
    for position in reversed(range(length)):
        branches = np.flatnonzero(forks <= position)
        letters, opens_node = labels[position][branches], forks[branches] < position
        class_ids, representatives = _classify_runs(
            children * span + letters, np.flatnonzero(opens_node)
        )
        owners = np.cumsum(opens_node) - 1
        kept = representatives[class_ids[owners]] == owners
        layers.append((node_count + class_ids[owners[kept]], letters[kept], children[kept]))
        children = node_count + class_ids
        node_count += len(representatives)
    return Edges(*map(np.concatenate, zip(*layers, strict=True)))


def _classify_runs(values: IntArray, starts: IntArray) -> tuple[IntArray, IntArray]:
    """Split `values` into runs at `starts`, and group equal runs into classes.

    Return the class id of each run, and one representative run per class.
    """
    lengths = np.diff(starts, append=len(values))
    prefix_ids = values[starts]
    span = next_id = int(values.max()) + 1
    longer = np.flatnonzero(lengths > 1)
    for step in range(1, int(lengths.max())):  # assign ids to the prefixes of length step + 1
        longer = longer[lengths[longer] > step]
        pairs = prefix_ids[longer] * span + values[starts[longer] + step]
        prefix_ids[longer] = next_id + np.unique(pairs, return_inverse=True)[1]
        next_id += len(longer)
    _, representatives, class_ids = np.unique(prefix_ids, return_index=True, return_inverse=True)
    return class_ids, representatives


def _build_clauses(edges: Edges, label_count: int) -> tuple[int, IntArray]:
    """Return the number of node variables, and the clauses, each terminated by 0.

    Variables 1 to `label_count` are the labels, and the node variables follow.
    """
    parents, letters, children = edges
    root = int(parents.max())
    unique_parents, unique_children = _sort_unique_pairs(parents, children)
    only_child = (np.bincount(unique_parents) == 1)[parents]
    only_parent = (np.bincount(unique_children) == 1)[children]
    chained = only_child & only_parent
    variable = label_count + _number_chains(root + 1, parents[chained], children[chained])
    sources, targets = variable[parents], variable[children]
    inner = ~chained & (children != SINK)
    # Where paths join, a node and one of its parents imply a letter between the two. That keeps
    # nodes off the word's path false, so the graph multiplies no solutions.
    links = parents * (root + 1) + children
    joins = np.flatnonzero(inner & ~only_parent)
    joins = joins[np.argsort(links[joins], kind="stable")]

    def imply_any(nodes: IntArray, literals: IntArray) -> IntArray:
        nodes, literals = _sort_unique_pairs(nodes, literals)
        return _build_grouped_clauses(nodes, [-variable[nodes]], literals)

    def require_support(nodes: IntArray) -> IntArray:
        labels, nodes = _sort_unique_pairs(letters, nodes)
        return _build_grouped_clauses(labels, [-labels], nodes)

    clauses = [
        np.array([variable[root], 0, variable[SINK], 0]),
        # A node and a letter imply the next node.
        np.stack([-sources, -letters, targets, np.zeros_like(letters)], 1)[~only_child].ravel(),
        # A node implies a letter out of it, a child, a letter into it, and a parent.
        imply_any(parents, letters),
        imply_any(parents[inner], targets[inner]),
        imply_any(children[inner], letters[inner]),
        imply_any(children[inner], sources[inner]),
        # A letter implies a node that it leaves, and a node that it enters.
        require_support(sources),
        require_support(targets),
        _build_grouped_clauses(links[joins], [-sources[joins], -targets[joins]], letters[joins]),
    ]
    return int(variable.max()) - label_count, np.concatenate(clauses)


def _number_chains(node_count: int, parents: IntArray, children: IntArray) -> IntArray:
    """Number the nodes from 1, with one number for each chain of the given edges.

    The nodes of a path without forks or joins are equivalent, so they share a variable.
    """
    head = np.arange(node_count)
    head[children] = parents
    while (head != head[head]).any():
        head = head[head]
    numbers: IntArray = np.cumsum(head == np.arange(node_count))[head]
    return numbers


def _sort_unique_pairs(firsts: IntArray, seconds: IntArray) -> tuple[IntArray, IntArray]:
    span = int(seconds.max(initial=0)) + 1
    keys = np.sort(firsts * span + seconds)
    return np.divmod(keys[np.diff(keys, prepend=-1) != 0], span)


def _build_grouped_clauses(keys: IntArray, shared: list[IntArray], literals: IntArray) -> IntArray:
    """Build a clause per run of equal `keys`: its `shared` literals, then its `literals`."""
    opens = np.diff(keys, prepend=-1) != 0
    closes = np.diff(keys, append=-1) != 0
    table = np.stack([*shared, literals, np.zeros_like(literals)], 1)
    kept = np.stack([*[opens] * len(shared), np.ones_like(opens), closes], 1)
    clauses: IntArray = table[kept]
    return clauses
