"""Simulated annealing over large neighbourhoods, with beam search as the repair operator.

A move forbids one entry's word, removes the words around it, and refills them by one beam. A worse
result is accepted by the Metropolis rule, so the search leaves local optima. Regions of a large
grid fluctuate independently, and are seldom all at their best at once. Partition crossover
therefore copies each region in which the current fill beats the incumbent.

Post-processing removes same-lemma words from a single fill, at a high cost in score. The annealing
therefore penalizes them. The bound and the proof ignore that penalty.
"""

from collections.abc import Iterator
from operator import ne

from cpfill.engines.beliefs import FloatArray, Sampling
from cpfill.engines.table.beam import run_beam
from cpfill.engines.table.branch_and_bound import Incumbent
from cpfill.engines.table.complete import CompleteSearch
from cpfill.engines.table.network import ConstraintNetwork, Ranks
from cpfill.engines.table.ordering import order_cells
from cpfill.engines.table.repair import compute_openness
from cpfill.engines.table.word_weights import WordWeights
from cpfill.model.hypergraph import find_connected_components
from cpfill.puzzle.lemmas import find_same_lemma_pairs

SAMPLING = Sampling(round_count=1, sample_size=3000)
MOVE_WORK = 300  # for selecting a neighbourhood; positive, since the other shares depend on it


class PenalizedIncumbent(Incumbent):
    """The best known fill, by its total score minus `penalty` per entry with a repeated lemma."""

    def __init__(self, network: ConstraintNetwork, entries: list[int], penalty: int) -> None:
        super().__init__(network, entries)
        self._penalty = penalty

    def evaluate_fill(self, fill: Ranks) -> int:
        return super().evaluate_fill(fill) - self._penalty * len(self.find_same_lemma_entries(fill))

    def find_same_lemma_entries(self, fill: Ranks) -> list[int]:
        network, model = self._network, self._network.model
        if not network.exclusions.distinct:
            return []
        words = [model.lexicon.decode(word) for _, word in network.to_solution(fill)]
        pairs = find_same_lemma_pairs([*words, *(entry.word for entry in model.given_entries)])
        related_words = set[str]().union(*pairs)
        return [entry for entry, word in enumerate(words) if word in related_words]


class LocalSearch:
    def __init__(self, search: CompleteSearch, *, is_concave: bool = False) -> None:
        self._search, self._root, self._network = search, search.root, search.network
        self._rng, self._settings = search.rng, search.settings.local_search
        self._word_weights = WordWeights(
            self._network, self._rng, self._settings.noise, is_concave=is_concave
        )
        self._openness, _ = compute_openness(self._network)

    def iter_moves(self, incumbent: Incumbent) -> Iterator[None]:
        """Raise `incumbent`, and yield after each move. Never ends."""
        network, settings, rng = self._network, self._settings, self._rng
        deviation = self._word_weights.utility.deviation
        best = PenalizedIncumbent(
            network, incumbent.entries, round(settings.lemma_penalty * deviation)
        )
        best.offer_fill(incumbent.fill)
        if len(self._root.get_open_cells()) <= network.settings.repair.max_cells:
            for _ in range(settings.full_refill_count):
                if candidate := self._refill(incumbent.fill, {}, []):
                    best.offer_fill(candidate)
                    incumbent.offer_fill(best.fill)
                yield
        fill, entries = best.fill, self._root.get_open_entries()
        lengths = [len(network.constraints[entry].cells) for entry in entries]
        temperature = settings.temperature * deviation
        while True:
            [entry], conflicts = rng.choices(entries, lengths), best.find_same_lemma_entries(fill)
            if conflicts and rng.random() < settings.conflict_probability:
                entry = rng.choice(conflicts)
            if candidate := self.replace_word(fill, entry):
                loss = best.evaluate_fill(fill) - best.evaluate_fill(candidate)
                # Later moves recover more of the loss of a move that changes many entries.
                change_count = max(
                    settings.min_change_count, sum(map(ne, fill, candidate, strict=True))
                )
                if loss <= temperature * change_count * rng.expovariate():
                    fill = candidate
                    self._merge_better_regions(fill, best)
                    incumbent.offer_fill(best.fill)
            yield

    def replace_word(self, fill: Ranks, entry: int) -> Ranks | None:
        """Return `fill` with another word in `entry` and new words around it, or None."""
        network, settings, rng = self._network, self._settings, self._rng
        cells, kept = network.slots[entry].cells, dict(enumerate(fill))
        if rng.random() < settings.band_probability:
            centres, radius = cells, rng.randint(*settings.band_radius_range)
        else:
            centres, radius = (rng.choice(cells),), rng.randint(*settings.radius_range)
        for centre in centres:
            kept = network.remove_near(kept, centre, radius)
        return self._refill(fill, kept, [(entry, ~(1 << fill[entry]))])

    def _refill(
        self, fill: Ranks, kept: dict[int, int], restrictions: list[tuple[int, int]]
    ) -> Ranks | None:
        """Complete the words `kept` from `fill` by one beam, within `restrictions`."""
        network, settings, rng = self._network, self._settings, self._rng
        restrictions = restrictions + [(slot, 1 << rank) for slot, rank in kept.items()]
        for requirement in self._root.requirements:  # a beam would ignore them
            if not requirement.find_satisfying_entries(kept):
                slot = rng.choice(requirement.find_satisfying_entries(dict(enumerate(fill))))
                restrictions.append((slot, requirement.words[slot]))
        network.work += MOVE_WORK
        if not (domains := self._root.copy()).restrict_all(restrictions):
            return None
        start = max(
            domains.get_open_cells() or network.cells,
            key=lambda cell: self._openness[cell] * rng.uniform(1, settings.start_noise),
        )
        order = order_cells(domains, start, len(network.cells), rng, [0] * len(domains.letters))
        width, score_weight = rng.choice(settings.widths), rng.choice(settings.score_weights)

        def get_weights(slot: int) -> FloatArray:
            return self._word_weights.get_weights(network.constraints[slot].table, score_weight)

        max_letters = network.settings.repair.max_lookahead_letters
        use_lookahead = (
            self._search.use_numba and len(network.model.lexicon.alphabet) <= max_letters
        )
        result = run_beam(
            domains, order, [width] * len(order), get_weights, SAMPLING, rng, use_lookahead
        )
        return self._root.to_fill(result.assignment)

    def _merge_better_regions(self, fill: Ranks, incumbent: Incumbent) -> None:
        """Copy each connected set of differing entries from `fill`, if that raises the score."""
        network, slots_by_cell = self._network, {}
        incumbent.offer_fill(fill)
        for entry, (rank, best_rank) in enumerate(zip(fill, incumbent.fill, strict=True)):
            table, cells = network.constraints[entry]
            for position, cell in cells if rank != best_rank else ():
                if table.words[rank][position] != table.words[best_rank][position]:
                    slots_by_cell[cell] = [slot for slot, _ in network.crossing[cell]]
        for region in find_connected_components(slots_by_cell):
            slots = {slot for cell in region for slot in slots_by_cell[cell]}
            merged = [fill[e] if e in slots else rank for e, rank in enumerate(incumbent.fill)]
            # Words of different regions can exclude each other.
            if incumbent.evaluate_fill(merged) > incumbent.score and self._root.copy().assign_words(
                dict(enumerate(merged))
            ):
                incumbent.offer_fill(merged)
