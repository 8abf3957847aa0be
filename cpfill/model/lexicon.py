"""The word index of the engines: words by length, sorted by score, with bitsets as word sets.

Every letter is encoded as one character. A letter of several characters (a rebus, or a letter with
a combining mark) is mapped to a private-use character by `Lexicon.encode` and back by
`Lexicon.decode`.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import compress, filterfalse
from operator import neg, xor
from threading import Lock
from weakref import WeakKeyDictionary

lazy import numpy as np
lazy from numpy.typing import NDArray

from cpfill.puzzle.letters import split_into_cells
from cpfill.puzzle.score_index import ScoreIndex
from cpfill.puzzle.words import WordList

BLANK = 1  # the symbol bit of a cell without a letter
BLANK_CHARACTER = "\0"
FIRST_PRIVATE_CHARACTER = 0xF0000
CHARACTER_SAMPLE_SIZE = 1000  # characters sampled to find the frequent ones in a long text
DIGITS_AS_BYTES = bytes.maketrans(b"01", b"\0\1")


class LexiconTable:
    """The words of one length, in descending score order. Bit i of a word set is `words[i]`."""

    def __init__(self, length: int, words: list[str], scores: list[int], alphabet: str) -> None:
        self.length = length
        self.words = words
        self.scores = scores
        self.all_words = (1 << len(words)) - 1
        self._alphabet = alphabet
        self._symbol_bytes = 1 if len(alphabet) <= 256 else 4

    @cached_property
    def index(self) -> list[list[int]]:
        """`index[position][symbol]` is the bitset of words with `symbol` at `position`."""
        index = []
        for position in range(self.length):
            word_sets = [self.all_words]
            # split the words by each bit of the symbol
            for plane in self._iter_bit_planes(position):
                with_bit = [words & plane for words in word_sets]
                word_sets = [*map(xor, word_sets, with_bit, strict=False), *with_bit]
            index.append(word_sets[: len(self._alphabet)])
        return index

    def _iter_bit_planes(self, position: int) -> Iterator[int]:
        """Yield, for each bit of a symbol index, the words that have it set at `position`.

        The bytes of every eighth word, read as one int, align with every eighth bit of the result.
        """
        data, word_bytes = self._symbols, self.length * self._symbol_bytes
        lowest_bits = int.from_bytes(b"\1" * (len(self.words) // 8 + 1))
        for bit in range((len(self._alphabet) - 1).bit_length()):
            if bit % 8 == 0:
                start = position * self._symbol_bytes + bit // 8
                starts = range(start, start + 8 * word_bytes, word_bytes)
                strides = [int.from_bytes(data[n :: 8 * word_bytes], "little") for n in starts]
            plane = 0
            for offset, stride in enumerate(strides):
                plane |= (stride >> bit % 8 & lowest_bits) << offset
            yield plane

    @cached_property
    def matrix(self) -> NDArray[np.unsignedinteger]:
        """`matrix[position][rank]` is the symbol of word `rank` at `position`."""
        symbols = np.frombuffer(self._symbols, f"<u{self._symbol_bytes}")
        dtype = np.min_scalar_type(len(self._alphabet))
        return symbols.reshape(-1, self.length).T.astype(dtype, order="C")

    @cached_property
    def score_array(self) -> NDArray[np.float64]:
        return np.fromiter(self.scores, np.float64, len(self.scores))

    @cached_property
    def first_rank_of_score(self) -> NDArray[np.intp]:
        """For each word, the rank of the first word that has the same score."""
        group_sizes = list(Counter(self.scores).values())
        return np.repeat(np.cumsum([0, *group_sizes[:-1]]), group_sizes)

    @cached_property
    def _symbols(self) -> bytes:
        """All words concatenated, with each letter's symbol index in `_symbol_bytes` bytes."""
        symbol_by_code_point = {ord(letter): symbol for symbol, letter in enumerate(self._alphabet)}
        codec = "latin-1" if self._symbol_bytes == 1 else "utf-32-le"
        return "".join(self.words).translate(symbol_by_code_point).encode(codec, "surrogatepass")

    @cached_property
    def rank_by_word(self) -> dict[str, int]:
        return {word: rank for rank, word in enumerate(self.words)}

    def to_bitset(self, words: Iterable[str]) -> int:
        return sum({1 << self.rank_by_word[word] for word in words if word in self.rank_by_word})

    def select_by_min_score(self, min_score: int) -> int:
        """Return the bitset of words with a score >= `min_score`."""
        return (1 << bisect_right(self.scores, -min_score, key=neg)) - 1

    def list_ranks(self, bitset: int) -> NDArray[np.intp]:
        """Return the ranks of the words in `bitset`, highest score first."""
        packed = np.frombuffer(bitset.to_bytes(bitset.bit_length() // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, bitorder="little").view(np.bool_).nonzero()[0]

    def list_words(self, bitset: int) -> list[str]:
        """Return the words in `bitset`, highest score first."""
        return list(compress(self.words, f"{bitset:b}"[::-1].encode().translate(DIGITS_AS_BYTES)))


class Lexicon:
    """A scored word list, with the alphabet of its words and of a grid's `letters`."""

    def __init__(self, scores: Mapping[str, int], letters: Iterable[str] = ()) -> None:
        self._codes: dict[str, str] = {}
        self._texts: dict[int, str] = {}
        word_letters = _collect_characters(
            scores.characters if isinstance(scores, ScoreIndex) else "".join(scores)
        )
        if not all(map(str.isalnum, word_letters)):  # some letter has several characters
            word_letters = _collect_characters("".join(filter(str.isalnum, scores)))
            word_letters.update(*map(split_into_cells, filterfalse(str.isalnum, scores)))
        cells = word_letters.union(letters)
        for index, cell in enumerate(sorted(cell for cell in cells if len(cell) > 1)):
            self._codes[cell] = chr(FIRST_PRIVATE_CHARACTER + index)
            self._texts[FIRST_PRIVATE_CHARACTER + index] = cell
        self.scores = {self.encode(w): s for w, s in scores.items()} if self._codes else scores
        # Bit i of a cell's symbol set represents alphabet[i].
        self.alphabet = BLANK_CHARACTER + "".join(sorted(map(self.encode, cells)))
        self.symbol_by_letter = {letter: index for index, letter in enumerate(self.alphabet)}
        self.letter_symbols = (1 << len(self.alphabet)) - 1 - BLANK  # every symbol except BLANK
        self._tables: dict[int, LexiconTable] = {}

    def encode(self, text: str) -> str:
        """Convert a word or a letter to one character per cell."""
        if not self._codes or text.isalnum():
            return text
        return "".join([self._codes.get(cell, cell) for cell in split_into_cells(text)])

    def decode(self, encoded: str) -> str:
        return encoded.translate(self._texts) if self._texts else encoded

    def get_symbol_bit(self, letter: str) -> int:
        """Return the symbol bit of `letter`, given in the grid's (unencoded) form."""
        return 1 << self.symbol_by_letter[self._codes.get(letter, letter)]

    def get_table(self, length: int) -> LexiconTable:
        if length not in self._tables:
            words: list[str] = []
            scores: list[int] = []
            groups = (
                self.scores.group_by_score(length)
                if isinstance(self.scores, ScoreIndex)
                else self._words_by_length_and_score[length]
            )
            for score, group in sorted(groups.items(), reverse=True):
                words += group
                scores += [score] * len(group)
            self._tables.setdefault(length, LexiconTable(length, words, scores, self.alphabet))
        return self._tables[length]

    @cached_property
    def _words_by_length_and_score(self) -> dict[int, dict[int, list[str]]]:
        groups: dict[int, dict[int, list[str]]] = defaultdict(partial(defaultdict, list))
        for word, score in self.scores.items():
            groups[len(word)][score].append(word)
        return groups


_lexicons: WeakKeyDictionary[WordList, Lexicon] = WeakKeyDictionary()
_lexicons_lock = Lock()


def get_lexicon(words: WordList) -> Lexicon:
    """Return the lexicon of `words`, shared by all puzzles and threads while `words` is alive."""
    with _lexicons_lock:
        if words not in _lexicons:
            _lexicons[words] = Lexicon(words.scores)
        return _lexicons[words]


def _collect_characters(text: str) -> set[str]:
    """Return `set(text)`. Deleting the frequent characters first is faster on megabytes."""
    common = set(text[:: len(text) // CHARACTER_SAMPLE_SIZE + 1])
    return common.union(text.translate(dict.fromkeys(map(ord, common))))
