"""The kernels of `compiled_annealing`. Import this module with `load_kernels`.

The kernels work on two arrays, whose columns are named below. A per-direction column is the one
for across, followed by the one for down. The last row of `cells` is an empty sentinel cell, the
neighbour across every edge, block and bar.
"""

from typing import Any

import numpy as np

from cpfill.engines.compiled import kernel

# Per cell: its letter code (0 if empty); whether it is given; the number of letters in and beside
# it; and by direction its word or -1, its two neighbours, and the cells to the end of its line.
LETTER, GIVEN, NEARBY_COUNT, OWNER, PREVIOUS, NEXT, RUN_LENGTH = 0, 1, 2, 3, 5, 7, 9
# For each word: its first cell or -1, its direction, its length, a bit for each of its letters
# (modulo 31), and then the letters.
START, DIRECTION, LENGTH, ALPHABET, LETTERS = range(5)

NO_FIT = -1e9
# A position scores a reward per crossing, minus one per cell that it obstructs, plus noise.
CROSSING_REWARD, POSITION_NOISE = 5, 2
ORDER_NOISE, DISTANCE_NOISE = 6, 4  # in letters, and in cells
MIN_REMOVED, MAX_REMOVED = 2, 14  # words per step
# In unplaced letters: the bonus per crossing, the cost per violation, and the temperature.
CROSSING_BONUS, VIOLATION_COST, TEMPERATURE = 2.5, 4, 1.8
# A word's initial weight is its length. The weight grows while the word is unplaced, and decays
# back while it is placed.
WEIGHT_GAIN, WEIGHT_DECAY = 0.2, 0.008


@kernel("f8(u8[::1])")
def _draw_uniform(rng_state: Any) -> float:
    """Return a float in [0, 1) from a linear congruential generator private to this search."""
    rng_state[0] = rng_state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(rng_state[0] >> np.uint64(40)) / (1 << 24)


@kernel("void(i4[:, ::1], i4[:, ::1], i8, i8)")
def _update_cells(cells: Any, words: Any, word: int, delta: int) -> None:
    """Write `word` at its start if `delta` is 1, or erase it if `delta` is -1."""
    cell, direction = words[word, START], words[word, DIRECTION]
    for position in range(words[word, LENGTH]):
        cells[cell, OWNER + direction] = word if delta > 0 else -1
        if cells[cell, OWNER + 1 - direction] < 0 and not cells[cell, GIVEN]:
            cells[cell, LETTER] = words[word, LETTERS + position] if delta > 0 else 0
            cells[cell, NEARBY_COUNT] += delta
            for side in range(PREVIOUS, NEXT + 2):
                cells[cells[cell, side], NEARBY_COUNT] += delta
        cell = cells[cell, NEXT + direction]
    if delta < 0:
        words[word, START] = -1


@kernel("f8(i4[:, ::1], i4[:, ::1], i8, i8, i8)")
def _score_position(cells: Any, words: Any, word: int, cell: int, direction: int) -> float:
    """Return the score of `word` starting at `cell`, or NO_FIT if `Layout`'s rule forbids it."""
    before = cells[cell, PREVIOUS + direction]
    if cells[cell, RUN_LENGTH + direction] < words[word, LENGTH] or cells[before, LETTER]:
        return NO_FIT
    score = -1.0 if cells[before, NEARBY_COUNT] == 0 else 0.0
    for position in range(words[word, LENGTH]):
        one, other = cells[cell, PREVIOUS + 1 - direction], cells[cell, NEXT + 1 - direction]
        if cells[cell, LETTER] == words[word, LETTERS + position]:
            if cells[cell, OWNER + direction] >= 0:
                return NO_FIT
            score += CROSSING_REWARD
        elif cells[cell, LETTER] or cells[one, LETTER] or cells[other, LETTER]:
            return NO_FIT
        else:
            score -= (
                (cells[one, NEARBY_COUNT] == 0)
                + (cells[cell, NEARBY_COUNT] == 0)
                + (cells[other, NEARBY_COUNT] == 0)
            )
        cell = cells[cell, NEXT + direction]
    return NO_FIT if cells[cell, LETTER] else score - (cells[cell, NEARBY_COUNT] == 0)


@kernel("i8(i4[:, ::1], i4[:, ::1], i8, u8[::1], i4[::1], f8[::1], i4[::1])")
def _remove_words(
    cells: Any, words: Any, width: int, rng_state: Any, placed: Any, distance: Any, marks: Any
) -> int:
    """Keep a connected subset far from a random cell. Store it in `placed`; return its size."""
    row, column = divmod(int(_draw_uniform(rng_state) * len(cells)), width)
    size = 0
    for word in range(len(words)):
        start, down, half = words[word, START], words[word, DIRECTION], words[word, LENGTH] // 2
        distance[word] = (
            abs(start // width + half * down - row)
            + abs(start % width + half * (1 - down) - column)
            + DISTANCE_NOISE * _draw_uniform(rng_state)
        )
        size += start >= 0
        marks[word] = 0  # 1 if it crosses the subset, 2 if it is in the subset
    extra = _draw_uniform(rng_state) * _draw_uniform(rng_state) * (MAX_REMOVED - MIN_REMOVED)
    size = max(0, size - MIN_REMOVED - int(extra))
    for index in range(size):
        best = -1
        for word in range(len(words)):
            may_join = marks[word] == 1 if index else words[word, START] >= 0
            if may_join and (best < 0 or distance[word] > distance[best]):
                best = word
        placed[index], marks[best], cell = best, 2, words[best, START]
        for _ in range(words[best, LENGTH]):
            crossing = cells[cell, OWNER + 1 - words[best, DIRECTION]]
            if crossing >= 0:
                marks[crossing] = max(marks[crossing], 1)
            cell = cells[cell, NEXT + words[best, DIRECTION]]
    for word in range(len(words)):
        if marks[word] < 2 and words[word, START] >= 0:
            _update_cells(cells, words, word, -1)
    return size


@kernel("b1(i4[:, ::1], i4[:, ::1], i8, u8[::1], i8, i4[::1])")
def _insert_word(
    cells: Any, words: Any, width: int, rng_state: Any, word: int, others: Any
) -> bool:
    """Place `word` at its best crossing with one of `others`. Return whether there is one."""
    best = NO_FIT / 2
    for other in others:
        cell, direction = words[other, START], 1 - words[other, DIRECTION]
        step = width if direction else 1
        for _ in range(words[other, LENGTH]):
            letter = cells[cell, LETTER]
            if cells[cell, OWNER + direction] < 0 and words[word, ALPHABET] >> letter % 31 & 1:
                for position in range(min(words[word, LENGTH], cell // step + 1)):
                    if words[word, LETTERS + position] == letter:
                        start = cell - position * step
                        score = _score_position(cells, words, word, start, direction)
                        if score > NO_FIT:
                            score += POSITION_NOISE * _draw_uniform(rng_state)
                        if score > best:
                            best = score
                            words[word, START], words[word, DIRECTION] = start, direction
            cell = cells[cell, NEXT + 1 - direction]
    if words[word, START] < 0:
        return False
    _update_cells(cells, words, word, 1)
    return True


@kernel("b1(i4[:, ::1], i4[:, ::1], i8, u8[::1], f8[::1], i8)")
def run_annealing_steps(
    cells: Any, words: Any, width: int, rng_state: Any, weights: Any, step_count: int
) -> bool:
    """Run up to `step_count` steps, and return whether the layout is complete.

    `weights[-1]` holds the cost of the current layout.
    """
    word_count = len(words)
    placed, tried = np.empty(word_count, np.int32), np.empty(word_count, np.int32)
    priorities, previous = np.empty(word_count), np.empty((word_count, 2), np.int32)
    for _ in range(step_count):
        for word in range(word_count):
            previous[word, 0], previous[word, 1] = words[word, START], words[word, DIRECTION]
        size = _remove_words(cells, words, width, rng_state, placed, priorities, tried)
        for word in range(word_count):
            priorities[word] = weights[word] + ORDER_NOISE * _draw_uniform(rng_state)
            tried[word] = 0  # the number of placed words that it has failed to cross
        while True:
            best = -1
            for word in range(word_count):
                is_pending = words[word, START] < 0 and (tried[word] < size or not size)
                if is_pending and (best < 0 or priorities[word] > priorities[best]):
                    best = word
            if best < 0:
                break
            if not size:
                start, direction = (
                    int(_draw_uniform(rng_state) * len(cells)),
                    int(_draw_uniform(rng_state) * 2),
                )
                if _score_position(cells, words, best, start, direction) == NO_FIT:
                    break
                words[best, START], words[best, DIRECTION] = start, direction
                _update_cells(cells, words, best, 1)
            elif not _insert_word(cells, words, width, rng_state, best, placed[tried[best] : size]):
                tried[best] = size
                continue
            placed[size] = best
            size += 1

        cost, violation_count = 0.0, 0
        for word in range(word_count):
            cost += weights[word] if words[word, START] < 0 else 0
        for cell in range(len(cells)):
            if cells[cell, LETTER]:
                across, down = cells[cell, OWNER] >= 0, cells[cell, OWNER + 1] >= 0
                cost -= CROSSING_BONUS if across and down else 0
                violation_count += not across and not down
                violation_count += not across and cells[cells[cell, NEXT], LETTER] > 0
                violation_count += not down and cells[cells[cell, NEXT + 1], LETTER] > 0
        if size == word_count and not violation_count:
            return True
        cost += VIOLATION_COST * violation_count
        if cost <= weights[word_count] - TEMPERATURE * np.log(1 - _draw_uniform(rng_state)):
            weights[word_count] = cost
        else:
            for word in range(word_count):
                start, direction = words[word, START], words[word, DIRECTION]
                if start >= 0 and (start != previous[word, 0] or direction != previous[word, 1]):
                    _update_cells(cells, words, word, -1)
            for word in range(word_count):
                if words[word, START] < 0 <= previous[word, 0]:
                    words[word, START], words[word, DIRECTION] = (
                        previous[word, 0],
                        previous[word, 1],
                    )
                    _update_cells(cells, words, word, 1)
        for word in range(word_count):
            if words[word, START] < 0:
                weights[word] += WEIGHT_GAIN
                weights[word_count] += WEIGHT_GAIN
            else:
                weights[word] -= WEIGHT_DECAY * (weights[word] - words[word, LENGTH])
    return False
