"""Find the answers that a clue reveals."""

import re
from collections import defaultdict
from collections.abc import Iterable

from cpfill.formats.languages import strip_accents
from cpfill.formats.wordlists.builtin import get_builtin_score
from cpfill.formats.wordlists.stems import get_stems
from cpfill.puzzle.lemmas import get_roots
from cpfill.puzzle.letters import to_upper_case

WORD_PATTERN = re.compile(r"[^\W_]+")
MIN_REVEALING_ROOT_LENGTH = 3  # "is" in a clue does not reveal ARE


class AnswerIndex:
    """An index of answers by spelling without accents, and by root."""

    def __init__(self, answers: Iterable[str]) -> None:
        self._by_spelling: dict[str, list[str]] = defaultdict(list)
        self._by_root: dict[str, list[str]] = defaultdict(list)
        for answer in answers:
            self._by_spelling[strip_accents(answer)].append(answer)
            for root in get_roots(answer):
                if len(root) >= MIN_REVEALING_ROOT_LENGTH:
                    self._by_root[root].append(answer)
        self._max_length = max(map(len, self._by_spelling), default=0)

    def find_answers(self, clue: str) -> dict[str, str]:
        """Map each answer to the first whole words of `clue` that spell it or share its lemma.

        An answer that spans parts of words is ignored, because cryptic clues hide answers that way.
        """
        words, matches = list(WORD_PATTERN.finditer(clue)), dict[str, str]()
        for start, first_word in enumerate(words):
            for root in sorted(get_roots(to_upper_case(first_word[0]))):
                for answer in self._by_root.get(root, ()):
                    matches.setdefault(answer, first_word[0])
            spelling = ""
            for last_word in words[start : start + self._max_length]:
                spelling += strip_accents(to_upper_case(last_word[0]))
                for answer in self._by_spelling.get(spelling, ()):
                    matches.setdefault(answer, clue[first_word.start() : last_word.end()])
        return matches


def is_giveaway(text: str, answer: str) -> bool:
    """Return whether `text`, which matches another clue's `answer`, is worth a warning.

    It is not if it has only function words, or spells one word by chance: "to me" and TOME.
    """
    is_coincidence = not text.isalnum() and get_builtin_score(answer)
    words = WORD_PATTERN.findall(to_upper_case(text))
    return any(map(get_stems, words)) and not is_coincidence
