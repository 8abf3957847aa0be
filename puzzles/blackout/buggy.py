"""backtracker.py with one function rewritten, and a bug in it for `cpfill test` to find."""

import sys

import backtracker


def find_places(rows, words, length):
    height, width = len(rows), len(rows[0])
    across = [(r, c, 0, 1) for r in range(height) for c in range(width - length + 1)]
    down = [(r, c, 1, 0) for r in range(height - length) for c in range(width)]
    lines = [[(r + i * dr, c + i * dc) for i in range(length)] for r, c, dr, dc in across + down]
    return [cells for cells in lines if "".join(rows[r][c] for r, c in cells) in words]


backtracker.find_places = find_places
backtracker.main(*sys.argv[1:])
