"""Seeded inputs for the benchmark, so that anyone can run it."""

import random
from collections import Counter
from collections.abc import Container
from pathlib import Path

from cpfill.formats.wordlists.builtin import builtin_words


def list_common_words(count: int) -> list[str]:
    scores = builtin_words().scores
    return sorted(scores, key=lambda word: (-scores[word], word))[:count]


def write_lines(path: Path, *lines: object) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def write_blackout(path: Path, grid: str, lengths: list[int]) -> Path:
    return write_lines(path, *(f"+{length}" for length in lengths), grid)


def generate_blackout(
    side: int, max_entries: int, words: list[str], rng: random.Random
) -> tuple[str, list]:
    """Return a random grid that embeds up to `max_entries` crossing words, and their lengths."""
    letters, placed = {}, []
    for word in rng.choices([word for word in words if 3 <= len(word) <= 10], k=200 * max_entries):
        anchors = [
            (position, n)
            for position in letters
            for n, c in enumerate(word)
            if letters[position] == c
        ]
        rng.shuffle(anchors)
        for position, n in anchors if placed else [(complex(side // 2, 0), 0)]:
            step = 1 if position + 1j in letters or position - 1j in letters else 1j
            cells = [position + (k - n) * step for k in range(len(word))]
            if word not in placed and can_place_word(word, cells, step, letters, side):
                letters.update(zip(cells, word, strict=True))
                placed.append(word)
                break
        if len(placed) == max_entries:
            break
    noise_letters = "".join(rng.sample(words, 2000))
    rows = [
        "".join(letters.get(complex(r, c)) or rng.choice(noise_letters) for c in range(side))
        for r in range(side)
    ]
    return "\n".join(rows), list(map(len, placed))


def count_words_by_length(rows: list[str], words: Container[str]) -> Counter[int]:
    """Count the distinct words of three to five letters in the grid, by length."""
    lines = rows + ["".join(column) for column in zip(*rows, strict=True)]
    substrings = {
        line[n : n + size] for line in lines for size in (3, 4, 5) for n in range(len(line))
    }
    return Counter(len(part) for part in sorted(substrings) if len(part) >= 3 and part in words)


def can_place_word(
    word: str, cells: list[complex], step: complex, letters: dict, side: int
) -> bool:
    """Check a placement. Cells are complex numbers, so `step * 1j` is perpendicular to `step`."""
    return not {cells[0] - step, cells[-1] + step} & letters.keys() and all(
        0 <= cell.real < side
        and 0 <= cell.imag < side
        and (
            letters[cell] == letter and cell + step not in letters
            if cell in letters
            else not {cell + step * 1j, cell - step * 1j} & letters.keys()
        )
        for cell, letter in zip(cells, word, strict=True)
    )
