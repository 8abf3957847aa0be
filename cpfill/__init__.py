"""Solve and build crosswords with SAT and constraint programming.

    puzzle = cpfill.Blackout.read("grid.txt", words="words.txt", connected=True)
    cpfill.count(puzzle)
    for board in cpfill.solutions(puzzle):
        print(board)

Each public name is imported on first use, so that programs start quickly.
"""

lazy from cpfill.api.functions import (
    check_output,
    count,
    cross_check,
    design,
    estimate,
    export,
    export_cases,
    grade,
    make,
    match_templates,
    revise,
    sample,
    solutions,
    solve,
    suggest,
    verify,
)
lazy from cpfill.api.open_cpsat import CpSatModel, to_cpsat
lazy from cpfill.api.open_model import CnfModel, to_cnf
lazy from cpfill.api.solver import Solver
lazy from cpfill.construct.check.report import Figures, Finding, Report, check
lazy from cpfill.construct.design.circles import parse_theme
lazy from cpfill.construct.fill.suggestions import Fits, Trial
lazy from cpfill.construct.make.workflow import Made
lazy from cpfill.construct.output.files import convert, losses, to_bytes, write, write_result
lazy from cpfill.construct.output.output import Output
lazy from cpfill.construct.place.layouts import Partial
lazy from cpfill.construct.revise.draft import Change, Draft, toggle_block
lazy from cpfill.construct.revise.manuscript import Manuscript, Slot
lazy from cpfill.construct.revise.workflow import Alternative, Revision
lazy from cpfill.construct.theme.ranking import Match
lazy from cpfill.construct.theme.templates import read_templates
lazy from cpfill.construct.theme.workflow import Matches
lazy from cpfill.context import Progress
lazy from cpfill.editor.server import Editor
lazy from cpfill.errors import InputError, InternalError, OutOfTime
lazy from cpfill.formats.crossword import Clue, Crossword
lazy from cpfill.formats.grid_edit import SpareClue
lazy from cpfill.formats.output_files import check_writable
lazy from cpfill.formats.printer import Format, Printer
lazy from cpfill.formats.read import parse_crossword, read_crossword
lazy from cpfill.formats.source import Dialect
lazy from cpfill.formats.textgrid_write import text_bytes
lazy from cpfill.formats.wordlists.builtin import builtin_words
lazy from cpfill.formats.wordlists.default import default_words, search_words
lazy from cpfill.formats.wordlists.install import install_words
lazy from cpfill.formats.wordlists.list_format import ListFormat
lazy from cpfill.formats.wordlists.personal import set_word_score
lazy from cpfill.formats.wordlists.read import (
    merge_word_tables,
    parse_word_table,
    parse_words,
    read_word_table,
    read_words,
)
lazy from cpfill.formats.wordlists.rows import WordRow
lazy from cpfill.formats.wordlists.standard import standard_words
lazy from cpfill.formats.wordlists.table import WordTable
lazy from cpfill.grading.grades import Failure, Grade
lazy from cpfill.grading.report import Grades
lazy from cpfill.grading.verification import Judgement
lazy from cpfill.jobs import Blackout, Fill, Place, PlaceRule, Puzzle, Theme, read_blackout
lazy from cpfill.puzzle.board import Board, Entry
lazy from cpfill.puzzle.formatting import printable, tallied
lazy from cpfill.puzzle.grid import BLOCK, OPEN, Grid
lazy from cpfill.puzzle.result import Estimate, Reason, Result, Stats, Status
lazy from cpfill.puzzle.style import Style, Symmetry
lazy from cpfill.puzzle.words import WordList
lazy from cpfill.search.listing import Listing
lazy from cpfill.search.workers import workers

__all__ = [
    "BLOCK",
    "OPEN",
    "Alternative",
    "Blackout",
    "Board",
    "Change",
    "Clue",
    "CnfModel",
    "CpSatModel",
    "Crossword",
    "Dialect",
    "Draft",
    "Editor",
    "Entry",
    "Estimate",
    "Failure",
    "Figures",
    "Fill",
    "Finding",
    "Fits",
    "Format",
    "Grade",
    "Grades",
    "Grid",
    "InputError",
    "InternalError",
    "Judgement",
    "ListFormat",
    "Listing",
    "Made",
    "Manuscript",
    "Match",
    "Matches",
    "OutOfTime",
    "Output",
    "Partial",
    "Place",
    "PlaceRule",
    "Printer",
    "Progress",
    "Puzzle",
    "Reason",
    "Report",
    "Result",
    "Revision",
    "Slot",
    "Solver",
    "SpareClue",
    "Stats",
    "Status",
    "Style",
    "Symmetry",
    "Theme",
    "Trial",
    "WordList",
    "WordRow",
    "WordTable",
    "builtin_words",
    "check",
    "check_output",
    "check_writable",
    "convert",
    "count",
    "cross_check",
    "default_words",
    "design",
    "estimate",
    "export",
    "export_cases",
    "grade",
    "install_words",
    "losses",
    "make",
    "match_templates",
    "merge_word_tables",
    "parse_crossword",
    "parse_theme",
    "parse_word_table",
    "parse_words",
    "printable",
    "read_blackout",
    "read_crossword",
    "read_templates",
    "read_word_table",
    "read_words",
    "revise",
    "sample",
    "search_words",
    "set_word_score",
    "solutions",
    "solve",
    "standard_words",
    "suggest",
    "tallied",
    "text_bytes",
    "to_bytes",
    "to_cnf",
    "to_cpsat",
    "toggle_block",
    "verify",
    "workers",
    "write",
    "write_result",
]
