"""A mapping from words to scores that is unpacked one word length at a time, on first use."""

from bisect import bisect_left, insort
from collections import UserList
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import filterfalse, repeat
from string import ascii_uppercase

# For each word length and score, the sorted words, separated by spaces and spelled with A to Z.
PackedWords = dict[int, dict[int, str]]


class ScoreIndex(Mapping[str, int]):
    """The words of `packed`, with the scores in `overrides` layered over them.

    Lookups use binary search until the first iteration, which builds a dict of every word.
    """

    def __init__(self, packed: PackedWords, overrides: Mapping[str, int] = frozendict()) -> None:
        self._packed, self._overrides = packed, overrides
        self._groups_by_length: dict[int, dict[int, list[str]]] = {}
        self._scores: dict[str, int] = {}
        self.characters = ascii_uppercase + "".join(overrides)  # includes all that the words use

    def with_overrides(self, overrides: Mapping[str, int]) -> ScoreIndex:
        return ScoreIndex(self._packed, {**self._overrides, **overrides})

    def group_by_score(self, length: int) -> dict[int, list[str]]:
        """Return the sorted words of `length` characters, by score."""
        if length not in self._groups_by_length:
            groups = {score: text.split() for score, text in self._packed.get(length, {}).items()}
            if overrides := {w: score for w, score in self._overrides.items() if len(w) == length}:
                for words in groups.values():
                    words[:] = filterfalse(overrides.__contains__, words)
                for word, score in overrides.items():
                    insort(groups.setdefault(score, []), word)
            self._groups_by_length[length] = groups
        return self._groups_by_length[length]

    def __getitem__(self, word: str) -> int:
        if self._scores:
            return self._scores[word]
        for score, words in self.group_by_score(len(word)).items() if isinstance(word, str) else ():
            if words and words[bisect_left(words, word) % len(words)] == word:
                return score
        raise KeyError(word)

    def __iter__(self) -> Iterator[str]:
        if not self._scores:
            scores: dict[str, int] = {}
            for length in self._list_lengths():
                for score, words in self.group_by_score(length).items():
                    scores.update(zip(words, repeat(score)))
            self._scores = scores  # other threads must not see a partial dict
        return iter(self._scores)

    def __len__(self) -> int:
        changed_lengths = set(map(len, self._overrides))
        return sum(
            sum(map(len, self.group_by_score(length).values()))
            if length in changed_lengths
            else sum((len(text) + 1) // (length + 1) for text in self._packed[length].values())
            for length in self._list_lengths()
        )

    def _list_lengths(self) -> list[int]:
        return sorted({*self._packed, *map(len, self._overrides)})


class IndexedWords(UserList[str]):
    """The words of a ScoreIndex as a sequence, which is built on first use."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = words

    @cached_property
    def data(self) -> list[str]:  # type: ignore[override]
        return list(self._words)
