"""A plain backtracker for the blackout puzzle, as a student might write it.

    python3 backtracker.py WORDS GRID one_solution|all_solutions count_only|print_boards [gc]

It finds every place where the grid spells a word, and tries each set of places that has the wanted
lengths. A set is a solution if the board with just those letters has no other runs.
"""

import sys


def read_puzzle(path):
    rows, lengths = [], []
    with open(path) as file:
        for line in file.read().split():
            if line.startswith("+"):
                lengths.append(int(line[1:]))
            elif not line.startswith("!"):
                rows.append(line)
    return rows, sorted(lengths)


def find_places(rows, words, length):
    """The cells of each word of this length that the grid spells, across or down."""
    height, width = len(rows), len(rows[0])
    places = []
    for r in range(height):
        for c in range(width):
            lines = []
            if c + length <= width:
                lines.append([(r, c + i) for i in range(length)])
            if r + length <= height:
                lines.append([(r + i, c) for i in range(length)])
            for cells in lines:
                if "".join(rows[y][x] for y, x in cells) in words:
                    places.append(cells)
    return places


def choices(places, lengths, chosen, start):
    """Each way to choose a place for every length. Equal lengths take their places in order."""
    if len(chosen) == len(lengths):
        yield chosen
        return
    length = lengths[len(chosen)]
    if chosen and len(chosen[-1]) != length:
        start = 0
    for n in range(start, len(places[length])):
        yield from choices(places, lengths, [*chosen, places[length][n]], n + 1)


def runs_of(board):
    columns = ["".join(column) for column in zip(*board, strict=True)]
    return [run for line in board + columns for run in line.split("#") if len(run) > 1]


def is_connected(cells):
    reached, waiting = set(), [min(cells)]
    while waiting:
        r, c = waiting.pop()
        if (r, c) in cells and (r, c) not in reached:
            reached.add((r, c))
            waiting += [(r + 1, c), (r, c + 1), (r - 1, c), (r, c - 1)]
    return reached == cells


def solutions(rows, lengths, words, connected):
    places = {length: find_places(rows, words, length) for length in lengths}
    for chosen in choices(places, lengths, [], 0):
        cells = {cell for place in chosen for cell in place}
        board = [
            "".join(letter if (r, c) in cells else "#" for c, letter in enumerate(row))
            for r, row in enumerate(rows)
        ]
        placed = ["".join(rows[r][c] for r, c in place) for place in chosen]
        if len(set(placed)) < len(placed):
            continue
        if sorted(runs_of(board)) != sorted(placed):
            continue
        if connected and not is_connected(cells):
            continue
        yield tuple(board)


def main(words_path, grid_path, amount, output, *options):
    with open(words_path) as file:
        words = {word for word in file.read().split() if len(word) >= 3}
    rows, lengths = read_puzzle(grid_path)
    boards = set()
    for board in solutions(rows, lengths, words, "gc" in options):
        boards.add(board)
        if amount == "one_solution":
            break
    print(f"Number of solution(s): {len(boards)}")
    if output == "print_boards":
        for board in sorted(boards):
            print("Board:", *board, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
