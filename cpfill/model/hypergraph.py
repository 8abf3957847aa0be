"""Connected components of a hypergraph, such as entries linked by cells or words by letters."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence

from cpfill.puzzle.letters import split_into_cells


def find_connected_components[K](edges: Mapping[K, Collection[Hashable]]) -> list[list[K]]:
    """Group the keys of `edges` so that keys which share a vertex are in one component.

    Each component is in breadth-first order from its last key, and the last key's comes first.
    """
    keys_by_vertex = defaultdict(list)
    for key, vertices in edges.items():
        for vertex in vertices:
            keys_by_vertex[vertex].append(key)
    unvisited, components = dict(edges), []
    while unvisited:
        component = [unvisited.popitem()[0]]
        for key in component:
            for vertex in edges[key]:
                for other in keys_by_vertex.pop(vertex, ()):
                    if other in unvisited:
                        del unvisited[other]
                        component.append(other)
        components.append(component)
    return components


def group_by_shared_letters(words: Sequence[str]) -> list[list[str]]:
    """Split `words` into groups that share no letter. Each group keeps the order of `words`."""
    components = find_connected_components(dict(enumerate(map(split_into_cells, words))))
    return [[words[index] for index in sorted(indices)] for indices in reversed(components)]
