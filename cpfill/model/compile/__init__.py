"""Compilation of a puzzle to its Model."""

from cpfill.context import SearchContext
from cpfill.jobs import Blackout, Fill, Place, Puzzle, Theme
from cpfill.model.compile.blackout import compile_blackout
from cpfill.model.compile.fill import compile_fill
from cpfill.model.compile.place import compile_place, compile_theme
from cpfill.model.model import Model


def compile_model(puzzle: Puzzle, context: SearchContext | None = None) -> Model:
    context = context or SearchContext()
    match puzzle:
        case Blackout():
            return compile_blackout(puzzle, context)
        case Place():
            return compile_place(puzzle)
        case Theme():
            return compile_theme(puzzle)
        case Fill():
            return compile_fill(puzzle, context)
