"""Set packing by Lagrangian relaxation, for many small components that compete for words.

Each component's fills are enumerated as item sets (see `disjoint`), and each item has a price.
Disjoint sets cannot cost more than all items together, so there is no fill if the components'
cheapest fills do. Multiplicative updates raise the prices of over-demanded items, which approaches
the bound of the linear relaxation. The prices then guide a local search.
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cpfill.engines.table.disjoint import FillEnumerator, to_item_sets
from cpfill.engines.table.propagation import Domains

MAX_ENUMERATED_WORDS = 1 << 24  # total over the fills of all component classes
MAX_PRICED_WORDS = 1 << 20  # above this, fills are sampled, which can find a fill but no proof
PRICING_ROUNDS = 150  # price updates
STEP_SIZE = 0.1  # of a multiplicative price update
INVERSE_TEMPERATURE = 30  # of the softmin by which components choose cheap fills
ROUNDING_MARGIN = 1 + 1e-9  # tolerance for floating-point error in the bound
CONFLICT_PENALTY = 0.1  # added per eviction over an item, relative to the highest price
CANDIDATE_COUNT = 10_000  # cheapest fills of each class that the local search considers
CALL_WORK, ITEMS_PER_WORK = 20, 300  # work per pricing call, and items priced per unit of work


class ComponentClass(NamedTuple):
    """Components with the same shape and domains, and the fills that each of them can take."""

    components: list[Domains]
    fills: NDArray[np.integer]
    items: NDArray[np.intp]  # one column per fill
    is_complete: bool  # False if `fills` is a sample


class SetPacking:
    def __init__(self, classes: list[ComponentClass]) -> None:
        self._classes, self._network = classes, classes[0].components[0].network
        self._prices = np.zeros(
            max(component_class.items.max(initial=0) for component_class in classes) + 1
        )
        for component_class in classes:
            self._prices[component_class.items] = 1
        self._prices[0] = 0

    @classmethod
    def from_components(
        cls, components: list[Domains], enumerate_fills: FillEnumerator
    ) -> SetPacking | None:
        """Enumerate the fills of `components`. Return None if they exceed MAX_ENUMERATED_WORDS."""
        by_signature = defaultdict(list)
        for component in components:
            by_signature[_get_signature(component)].append(component)
        classes, remaining_capacity = [], MAX_ENUMERATED_WORDS
        for members in by_signature.values():
            batches: list[NDArray[np.integer]] = [
                np.empty((0, len(members[0].get_open_entries())), "i4")
            ]
            for batch in enumerate_fills(members[0]):
                batches.append(batch.astype(np.int32))
                if (remaining_capacity := remaining_capacity - batch.size) < 0:
                    return None
            fills = np.vstack(batches)
            stride = fills.size * len(by_signature) // MAX_PRICED_WORDS + 1
            items = to_item_sets(members[0], fills[::stride]).T.astype(np.intp, order="C")
            classes.append(ComponentClass(members, fills[::stride].copy(), items, stride == 1))
        return cls(classes)

    def prove_infeasible(self) -> bool:
        """Optimize the prices, and return whether they prove that there is no fill."""
        if not all(len(component_class.fills) for component_class in self._classes):
            return True
        for _ in range(PRICING_ROUNDS):
            lower_bound, demand = 0.0, np.zeros_like(self._prices)
            for components, _, items, _ in self._classes:
                costs = self._compute_costs(self._prices, items)
                min_cost = costs.min()
                lower_bound += len(components) * min_cost
                near_minimum = (costs <= min_cost * (1 + 10 / INVERSE_TEMPERATURE)).nonzero()[0]
                weights = np.exp(
                    (min_cost - costs[near_minimum]) * INVERSE_TEMPERATURE / (min_cost or 1)
                )
                for row in items:
                    demand += np.bincount(
                        row[near_minimum], weights * len(components) / weights.sum(), len(demand)
                    )
            if lower_bound > self._prices.sum() * ROUNDING_MARGIN:
                return all(component_class.is_complete for component_class in self._classes)
            self._prices *= np.exp(STEP_SIZE * np.minimum(demand - 1, 1))
        return False

    def iter_local_search(self, rng: random.Random) -> Iterator[dict[int, int] | None]:
        """Yield None after each move, and finally the word ranks by entry. It may not terminate.

        A move gives an unassigned component its cheapest fill, and evicts the owners of that fill's
        items. An owned item costs a penalty, which grows with each eviction over it.
        """
        prices = self._prices / (self._prices.max() or 1)
        penalties, owners = np.ones_like(prices), np.full(len(prices), -1)
        components = []
        for members, fills, items, _ in self._classes:
            best = self._compute_costs(prices, items).argsort(kind="stable")[:CANDIDATE_COUNT]
            candidates = fills[best], items.take(best, 1)
            components += [(component, *candidates) for component in members]
        unassigned, chosen = list(range(len(components))), [0] * len(components)
        while unassigned:
            index = unassigned.pop(rng.randrange(len(unassigned)))
            items = components[index][2]
            chosen[index] = int(
                self._compute_costs(prices + penalties * (owners >= 0), items).argmin()
            )
            used_items = items[:, chosen[index]]
            used_items = used_items[used_items > 0]
            penalties[used_items[owners[used_items] >= 0]] += CONFLICT_PENALTY
            for evicted in np.unique(owners[used_items][owners[used_items] >= 0]).tolist():
                owners[owners == evicted] = -1
                unassigned.append(evicted)
            owners[used_items] = index
            yield None
        yield {
            slot: rank
            for (component, fills, _), choice in zip(components, chosen, strict=True)
            for slot, rank in zip(component.get_open_entries(), fills[choice].tolist(), strict=True)
        }

    def _compute_costs(
        self, prices: NDArray[np.float64], items: NDArray[np.intp]
    ) -> NDArray[np.float64]:
        self._network.context.check_deadline()
        self._network.work += CALL_WORK + items.size // ITEMS_PER_WORK
        costs: NDArray[np.float64] = prices.take(items).sum(0)
        return costs


def _get_signature(component: Domains) -> tuple[object, ...]:
    """Return a key that is equal for two components only if they have the same fills."""
    network = component.network
    indices = {cell: index for index, cell in enumerate(component.get_open_cells())}
    return tuple(
        (
            slot < network.entry_count,
            component.words[slot],
            *map(indices.get, network.slots[slot].cells),
        )
        for slot in component.get_open_slots()
    )
