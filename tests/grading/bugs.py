"""Variants of the example backtrackers, with typical student bugs."""

from pathlib import Path

PUZZLES = Path(__file__).parents[2] / "puzzles"
CORRECT_SOURCE = (PUZZLES / "blackout/backtracker.py").read_text()
CORRECT_FILL_SOURCE = (PUZZLES / "fill/backtracker.py").read_text(encoding="utf-8")
STEPS = "[(r + 1, c), (r, c + 1), (r - 1, c), (r, c - 1)]"
RUNS_CHECK = "sorted(runs_of(board)) != sorted(placed)"
WORD_EXPRESSION = '"".join(rows[y][x] for y, x in cells)'

# Maps each bug to the original source text and its replacement.
BUGS = {
    "last-row": ("r + length <= height", "r + length < height"),
    "last-column": ("c + length <= width", "c + length < width"),
    "square-grid": ("len(rows), len(rows[0])", "len(rows), len(rows)"),
    "repeated-word": ("len(set(placed)) < len(placed)", "False"),
    "first-place-only": (
        "places.append(cells)",
        f"places.append(cells); words = words - {{{WORD_EXPRESSION}}}",
    ),
    "backwards": (
        f"{WORD_EXPRESSION} in words",
        f"{{{WORD_EXPRESSION}, {WORD_EXPRESSION}[::-1]}} & words",
    ),
    "two-letter-runs": ("if len(run) > 1", "if len(run) > 2"),
    "extra-words": (RUNS_CHECK, "not set(placed) <= set(runs_of(board)) <= words"),
    "word-inside-word": (RUNS_CHECK, "not set(runs_of(board)) <= set(placed)"),
    "start-not-reset": ("        start = 0", "        pass"),
    "one-digit-length": ("int(line[1:])", "int(line[1])"),
    "lengths-come-first": ('line.startswith("+"):', 'line.startswith("+") and not rows:'),
    "comment-as-row": ('not line.startswith("!")', 'line.isupper() or "#" in line'),
    "block-row-dropped": ('not line.startswith("!")', 'line[0] != "!" and line.strip("#")'),
    "last-word-lost": ("file.read().split() if", "file.read().split()[:-1] if"),
    "diagonal-steps": (STEPS, "[(r + y, c + x) for y in (-1, 0, 1) for x in (-1, 0, 1)]"),
    "no-step-up": (STEPS, "[(r + 1, c), (r, c + 1), (r, c - 1)]"),
    "gc-ignored": ('"gc" in options', "False"),
    "gc-only-for-all": ('"gc" in options', '"gc" in options and amount != "one_solution"'),
    "crossings-unchecked": (
        RUNS_CHECK,
        "sorted(map(len, runs_of(board))) != sorted(map(len, placed))",
    ),
    "never-stops-at-one": ("            break", "            pass"),
    "silent-when-none": ("    print(f", "    boards and print(f"),
    "no-word-of-a-length": ("for length in lengths}", "for length in set(map(len, words))}"),
    "word-limit": ("in file.read().split() if", "in file.read().split()[:100] if"),
    "length-limit": ("sorted(lengths)", "sorted(lengths[:10])"),
    "board-limit": (
        'if amount == "one_solution":',
        'if amount == "one_solution" or len(boards) > 99:',
    ),
    "width-limit": ("rows.append(line)", "rows.append(line[:32])"),
    "word-length-limit": ("if len(word) >= 3", "if 3 <= len(word) <= 15"),
    "short-length-ignored": (
        "    boards = set()",
        "    boards = set(); lengths = [n for n in lengths if n > 2] or lengths",
    ),
    "one-cell-crash": ("    places = []", "    places = []; 1 / (height * width - 1)"),
    "count-off-by-one": ("{len(boards)}", "{len(boards) + (output == 'count_only')}"),
    "wrong-label": ("Number of solution(s):", "Solutions:"),
    "hang-when-none": ("    if output ==", "    while not boards: pass\n    if output =="),
}
FILL_BUGS = {
    "repeated-word": ("if word == other_word:", "if False:"),
    "crossings-unchecked": ("if word[i] != other_word[j]:", "if False:"),
    "first-word-only": ("            if result:", "            if True:"),
    "swapped-indices": ("i, j = overlaps[x, y]", "j, i = overlaps[x, y]"),
    "longer-words": ("len(word) == len(slot)", "len(word) >= len(slot)"),
    "two-letter-slots": ("len(cells) > 1", "len(cells) > 2"),
    "word-limit": ("upper().split()", "upper().split()[:1000]"),
    "no-crossing-crash": ("queue = list(overlaps)", "queue = list(overlaps); queue[0]"),
    "wrong-message": ("No solution.", "no solution found"),
    "wrong-block": ('"█"', '"#"'),
}


def inject_bug(*names, job="blackout"):
    source, bugs = (CORRECT_FILL_SOURCE, FILL_BUGS) if job == "fill" else (CORRECT_SOURCE, BUGS)
    for original, replacement in map(bugs.get, names):
        assert source.count(original) == 1, original
        source = source.replace(original, replacement)
    return source
