"""A plain backtracker that fills a crossword, as a student might write it.

    python3 backtracker.py STRUCTURE WORDS

It makes the slots' domains arc consistent with AC-3, and then assigns one slot at a time.
"""

import sys


def find_slots(rows):
    height, width = len(rows), len(rows[0])
    lines = [[(r, c) for c in range(width)] for r in range(height)]
    lines += [[(r, c) for r in range(height)] for c in range(width)]
    slots = []
    for line in lines:
        cells = []
        for cell in [*line, None]:
            if cell and rows[cell[0]][cell[1]] == "_":
                cells.append(cell)
                continue
            if len(cells) > 1:
                slots.append(tuple(cells))
            cells = []
    return slots


def find_overlaps(slots):
    """Map each pair of crossing slots to the index of their shared cell in each."""
    return {
        (x, y): (x.index(cell), y.index(cell))
        for x in slots
        for y in slots
        for cell in set(x) & set(y)
        if x != y
    }


def enforce_arc_consistency(domains, overlaps):
    queue = list(overlaps)
    while queue:
        x, y = queue.pop()
        i, j = overlaps[x, y]
        letters = {word[j] for word in domains[y]}
        supported = [word for word in domains[x] if word[i] in letters]
        if len(supported) < len(domains[x]):
            domains[x] = supported
            queue += [(z, other) for z, other in overlaps if other == x]


def is_consistent(slot, word, assignment, overlaps):
    for other, other_word in assignment.items():
        if word == other_word:
            return False
        if (slot, other) in overlaps:
            i, j = overlaps[slot, other]
            if word[i] != other_word[j]:
                return False
    return True


def backtrack(assignment, domains, overlaps):
    unassigned = [slot for slot in domains if slot not in assignment]
    if not unassigned:
        return assignment
    slot = min(unassigned, key=lambda slot: len(domains[slot]))
    for word in domains[slot]:
        if is_consistent(slot, word, assignment, overlaps):
            result = backtrack({**assignment, slot: word}, domains, overlaps)
            if result:
                return result
    return None


def main(structure_path, words_path):
    with open(structure_path) as file:
        rows = file.read().split()
    with open(words_path) as file:
        words = file.read().upper().split()
    slots = find_slots(rows)
    overlaps = find_overlaps(slots)
    domains = {slot: [word for word in words if len(word) == len(slot)] for slot in slots}
    enforce_arc_consistency(domains, overlaps)
    assignment = backtrack({}, domains, overlaps)
    if assignment is None:
        print("No solution.")
        return
    letters = {cell: word[i] for slot, word in assignment.items() for i, cell in enumerate(slot)}
    for r, row in enumerate(rows):
        print("".join(letters.get((r, c), "█" if x == "#" else " ") for c, x in enumerate(row)))


if __name__ == "__main__":
    main(*sys.argv[1:])
