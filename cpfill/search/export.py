"""Export a puzzle's model for other solvers and model counters: DIMACS, WCNF or CP-SAT text."""

import logging
from collections.abc import Callable, Iterator
from pathlib import PurePath

from cpfill.context import SearchContext
from cpfill.errors import InputError
from cpfill.formats.output_files import check_writable, write_atomically
from cpfill.formats.source import FilePath, check_path, get_display_name
from cpfill.jobs import Puzzle
from cpfill.model.cnf.canonical import break_placement_symmetry
from cpfill.model.cnf.cpsat_text import (
    MAX_SUM,
    format_objective,
    iter_model_lines,
    to_integer_terms,
)
from cpfill.model.cnf.encoding import encode_model
from cpfill.model.cnf.formula import TRUE, Formula
from cpfill.model.cnf.objectives import (
    Objective,
    combine_objectives,
    encode_objectives,
    list_max_scores,
)
from cpfill.model.cnf.variables import Cnf
from cpfill.model.compile import compile_model
from cpfill.model.model import Model
from cpfill.model.rules import BestScore

log = logging.getLogger(__name__)


def write_model(puzzle: Puzzle, path: FilePath, force: bool, context: SearchContext) -> None:
    check_path(path)
    iter_lines = EXPORTER_BY_SUFFIX.get(PurePath(path).suffix.lower())
    if iter_lines is None:
        raise InputError(
            "file extension must be .cnf (DIMACS), .wcnf (MaxSAT) or .pbtxt (CP-SAT)",
            get_display_name(path),
        )
    check_writable(path, force)
    text = bytearray()
    for line in iter_lines(compile_model(puzzle, context), context):
        context.check_deadline()
        text += f"{line}\n".encode()
    write_atomically(path, bytes(text), force)


def iter_dimacs_lines(model: Model, context: SearchContext) -> Iterator[str]:
    cnf = encode_model(model, context)
    cnf.formula.expand_cardinality_constraints(context)
    yield f"p cnf {cnf.formula.variable_count} {cnf.formula.constraint_count}"
    yield "c t pmc"
    yield f"c p show {' '.join(map(str, [TRUE, *cnf.board_variables]))} 0"
    yield "c Each assignment of the variables shown that extends to a solution is one board."
    yield from _iter_name_lines(cnf)
    yield from _iter_clause_lines(cnf.formula, "")


def iter_wcnf_lines(model: Model, context: SearchContext) -> Iterator[str]:
    """Yield weighted DIMACS. Rules are hard clauses, whose weight is the header's last number."""
    cnf = encode_model(model, context, with_scores=True)
    terms = _combine_objectives(encode_objectives(cnf))
    cnf.formula.expand_cardinality_constraints(context)
    hard_weight = sum(weight for weight, _ in terms) + 1
    clause_count = cnf.formula.constraint_count + len(terms)
    yield f"p wcnf {cnf.formula.variable_count} {clause_count} {hard_weight}"
    if BestScore() in model.goals:
        yield f"c The sum of the entries' scores is {sum(list_max_scores(cnf))} minus the cost."
    yield from _iter_name_lines(cnf)
    yield from _iter_clause_lines(cnf.formula, f"{hard_weight} ")
    yield from (f"{weight} {-literal} 0" for weight, literal in terms)


def iter_cpsat_lines(model: Model, context: SearchContext) -> Iterator[str]:
    cnf = encode_model(model, context, with_scores=True)
    goals = encode_objectives(cnf)
    terms = _combine_objectives(goals)
    yield "# proto-message: operations_research.sat.CpModelProto"
    if break_placement_symmetry(cnf, goals):
        yield "# Each solution is one board. Enumerate with num_workers = 1."
    else:
        yield "# Solutions that agree on the cell variables (such as r1c1=A) are one board."
    if terms:
        yield "# To list the boards, clear the objective first."
    yield from iter_model_lines(cnf.formula, cnf.build_variable_names())
    if terms:
        yield format_objective(
            terms, sum(list_max_scores(cnf)) if BestScore() in model.goals else None
        )


def _combine_objectives(sums: list[Objective]) -> Objective:
    """Combine the objectives into one sum, dropping the last tie-breaks if it exceeds MAX_SUM."""
    kept_count = len(sums)
    while (
        kept_count > 1
        and sum(weight for weight, _ in combine_objectives(sums[:kept_count])) > MAX_SUM
    ):
        kept_count -= 1
    if kept_count < len(sums):
        log.warning("the objective omits the last tie-breaks, whose weights would overflow")
    return to_integer_terms(combine_objectives(sums[:kept_count]))


def _iter_name_lines(cnf: Cnf) -> Iterator[str]:
    return (f"c {variable} {name}" for variable, name in sorted(cnf.build_variable_names().items()))


def _iter_clause_lines(formula: Formula, prefix: str) -> Iterator[str]:
    """Yield one line per clause, and one multi-line string per block of clauses."""
    for clause in formula.clauses:
        yield f"{prefix}{' '.join(map(str, clause))} 0"
    for block in formula.blocks:
        yield prefix + " ".join(map(str, block.tolist())).replace(" 0 ", f" 0\n{prefix}")


EXPORTER_BY_SUFFIX: dict[str, Callable[[Model, SearchContext], Iterator[str]]] = {
    ".cnf": iter_dimacs_lines,
    ".wcnf": iter_wcnf_lines,
    ".pbtxt": iter_cpsat_lines,
}
