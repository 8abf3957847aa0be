"""Refute a crisscross by a SAT relaxation that models the crossings but no grid positions.

A variable means that a letter of one word crosses a letter of another. The clauses hold in every
crisscross without bars. They do not prevent distant words from colliding, so a solution proves
nothing. Short words nearly always fail for lack of crossings, which the solver proves much faster
than a search over layouts. Connectivity is enforced by lazy cuts.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, product

from cpfill.context import SearchContext
from cpfill.engines.satsolver import SatSolver
from cpfill.model.cnf.formula import FALSE, Formula
from cpfill.model.hypergraph import find_connected_components

PROPAGATIONS_PER_STEP = 30_000  # a few milliseconds

LetterPosition = tuple[int, int]  # word index, and position in the word
# symmetric: the variable of each pair of letters
CrossingVariables = dict[LetterPosition, dict[LetterPosition, int]]


def iter_refutation_steps(words: Sequence[str], context: SearchContext) -> Iterator[bool]:
    """Yield whether `words` are refuted, once per step. Stop if the relaxation is satisfiable."""
    formula = Formula()
    crossings = _encode_crossings(words, formula)
    _encode_adjacency(words, crossings, formula)
    edges = [
        (one[0], other[0], variable)
        for one, others in crossings.items()
        for other, variable in others.items()
    ]
    solver = SatSolver(formula, context)
    true_literals: set[int] = set()
    while len(components := _find_word_components(len(words), edges, true_literals)) > 1:
        for component in components:  # some crossing must leave the component
            solver.add_clause(
                [FALSE, *(v for a, b, v in edges if a in component and b not in component)]
            )
        while (
            satisfiable := solver.solve_limited(propagation_limit=PROPAGATIONS_PER_STEP)
        ) is None:
            yield False
        if not satisfiable:
            yield True
            return
        true_literals = set(solver.get_assignment())


def _find_word_components(
    word_count: int, edges: list[tuple[int, int, int]], true_literals: set[int]
) -> list[set[int]]:
    """Return the components of the words under the crossings in `true_literals`."""
    variables_by_word: dict[int, list[int]] = {word: [] for word in range(word_count)}
    for word, _, variable in edges:
        if variable in true_literals:
            variables_by_word[word].append(variable)
    return list(map(set, find_connected_components(variables_by_word)))


def _encode_crossings(words: Sequence[str], formula: Formula) -> CrossingVariables:
    """Encode that a letter crosses at most one other, and two words at most once, at 90°."""
    crossings: CrossingVariables = defaultdict(dict)
    across = [formula.new_variable() for _ in words]
    for a, b in combinations(range(len(words)), 2):
        pair_variables = []
        for (i, one), (j, other) in product(enumerate(words[a]), enumerate(words[b])):
            if one == other:
                pair_variables.append(variable := formula.new_variable())
                crossings[a, i][b, j] = crossings[b, j][a, i] = variable
                formula.add_clause(-variable, across[a], across[b])
                formula.add_clause(-variable, -across[a], -across[b])
        formula.add_at_most(1, pair_variables)
    for others in crossings.values():
        formula.add_at_most(1, others.values())
    return dict(crossings)


def _encode_adjacency(words: Sequence[str], crossings: CrossingVariables, formula: Formula) -> None:
    """Encode the adjacency of two words that cross consecutive letters of a third.

    If both continue past it, another word must cross their next letters too.
    """

    @cache
    def encode_bridge(one: LetterPosition, other: LetterPosition) -> int:
        """Return the literal for "consecutive letters of a word cross `one`, then `other`"."""
        return formula.define_or(
            formula.define_and(
                [variable, crossings.get(other, {}).get((word, position + 1), FALSE)]
            )
            for (word, position), variable in crossings.get(one, {}).items()
        )

    for (word, position), first_crossings in crossings.items():
        second_crossings = crossings.get((word, position + 1), {})
        for ((a, i), first), ((b, j), second) in product(
            first_crossings.items(), second_crossings.items()
        ):
            for step in -1, 1:
                if 0 <= i + step < len(words[a]) and 0 <= j + step < len(words[b]):
                    formula.add_clause(-first, -second, encode_bridge((a, i + step), (b, j + step)))
