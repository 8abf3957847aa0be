"""Editor latency in Chromium: from a key press or click until the page displays the result."""

import random
from statistics import median

from generators import write_lines
from support.browser import CHROMIUM, launch_chromium, start_editor_process
from timing import BenchmarkRunner, print_header, print_row

import cpfill

SLOT_COUNT, FILL_COUNT, LETTERS_PER_SLOT = 8, 5, 3

# Starts a clock at the next event, and stops it in the first frame in which `done` holds.
STOPWATCH = """(event, done) => new Promise((stop) => addEventListener(event, ({ timeStamp }) => {
  const look = () => (done() ? stop(performance.now() - timeStamp) : requestAnimationFrame(look));
  requestAnimationFrame(look);
}, { capture: true, once: true }))"""
IS_LETTER_DISPLAYED = "document.getElementById('cell-{cell}').textContent == '{letter}'"
ARE_WORDS_DISPLAYED = (
    "document.getElementById('pattern').textContent.startsWith('{typed}')"
    " && document.getElementById('word-list').ariaBusy == 'false'"
)
IS_PREVIEW_DISPLAYED = "!document.getElementById('job-preview').hidden"


def measure_latencies(page, event, trigger, *conditions):
    """Return the milliseconds from `event` until each JavaScript condition becomes true."""
    watches = ", ".join(f"({STOPWATCH})('{event}', () => {condition})" for condition in conditions)
    page.evaluate(f"window.watches = [{watches}]; null")
    trigger()
    return page.evaluate("Promise.all(window.watches)")


def iter_typing_latencies(page, grid, solution):
    """Type the first letters of some entries of a known fill, while proofs run in between."""
    across = [slot for slot in grid.slots if grid.get_direction(slot) == "across" and len(slot) > 3]
    for slot in random.Random(0).sample(across, SLOT_COUNT):
        page.locator(f"#cell-{slot[0]}").click()
        for count, cell in enumerate(slot[:LETTERS_PER_SLOT], 1):
            page.wait_for_timeout(200)
            typed = "".join(solution[index] for index in slot[:count])
            conditions = (
                IS_LETTER_DISPLAYED.format(cell=cell, letter=typed[-1]),
                ARE_WORDS_DISPLAYED.format(typed=typed),
            )
            yield measure_latencies(
                page, "keydown", lambda t=typed: page.keyboard.press(t[-1]), *conditions
            )


def iter_fill_latencies(page):
    for _ in range(FILL_COUNT):
        page.wait_for_timeout(500)
        yield from measure_latencies(
            page, "click", page.locator("#fill").click, IS_PREVIEW_DISPLAYED
        )
        page.locator("#reject").click()


def load_grids(bench: BenchmarkRunner):
    if bench.data_directory:
        paths = [
            min(bench.data_directory.glob(f"grids/newspaper/{kind}-*"))
            for kind in ("themed", "sunday")
        ]
        return [cpfill.read_crossword(path).grid for path in paths]
    templates = [template.grid for template in cpfill.read_templates().values()]
    return [
        max((g for g in templates if g.width == side), key=lambda g: len(g.slots))
        for side in (15, 21)
    ]


def run_section(bench: BenchmarkRunner) -> None:
    if not CHROMIUM:
        raise SystemExit("this section needs chromium on PATH")
    words = bench.data_directory and bench.data_directory / "words" / "cwl50.dict"
    title = f"The editor with {words.name if words else 'the built-in list'}, in milliseconds"
    print_header(title, "Grid", "Until", "Median", "Slowest")
    with launch_chromium() as browser:
        for grid in load_grids(bench):
            solution = cpfill.solve(cpfill.Fill(grid, words)).board.cells
            file = write_lines(bench.scratch_directory / f"{grid.width}.txt", grid)
            with start_editor_process(
                bench.scratch_directory, file, *(["-w", words] if words else [])
            ) as (
                _,
                address,
            ):
                page = browser.new_page(viewport={"width": 1440, "height": 860})
                page.goto(address)
                page.wait_for_selector("#word-list .fillable")
                fills = list(iter_fill_latencies(page))
                letters, lists = zip(*iter_typing_latencies(page, grid, solution), strict=True)
                page.close()
            times = {
                "a typed letter shows": letters,
                "its word list shows": lists,
                "a fill shows": fills,
            }
            for label, latencies in times.items():
                print_row(
                    f"{grid.height}×{grid.width}",
                    label,
                    f"{median(latencies):.0f}",
                    f"{max(latencies):.0f}",
                )
