"""Serialization of a Formula to CP-SAT's text format, for fast loading and the .pbtxt export.

Variable n of the formula has index n - 1 in CP-SAT, and its negation remains -n.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from json import dumps

from cpfill.errors import InputError
from cpfill.model.cnf.formula import Formula
lazy from cpfill.model.cnf.formula import ClauseBlock

Terms = Sequence[tuple[int, int]]  # (weight, literal) pairs

MAX_SUM = 2**53  # CP-SAT adds in 64 bits, but reports objectives as floats, exact up to here
CLAUSE_PREFIX, CLAUSE_SUFFIX = "constraints { bool_or { literals: [", "] } }"
END_SENTINEL = 2**31 - 1  # a sentinel above every variable index


def iter_model_lines(formula: Formula, names: Mapping[int, str]) -> Iterator[str]:
    """Yield a line per variable and constraint. The lines of a clause block are one string."""
    yield from iter_variable_lines(range(1, formula.variable_count + 1), names)
    yield from map(format_clause, formula.clauses)
    yield from map(_format_block, formula.blocks)
    for literals, bound in formula.cardinality_constraints:
        if bound == 1:
            yield f"constraints {{ at_most_one {{ literals: {_to_references(literals)} }} }}"
        else:
            yield format_upper_bound([(1, literal) for literal in literals], bound)


def iter_variable_lines(variables: range, names: Mapping[int, str]) -> Iterator[str]:
    for variable in variables:
        name = f"name: {dumps(names[variable], ensure_ascii=False)} " if variable in names else ""
        yield f"variables {{ {name}domain: [0, 1] }}"


def format_clause(clause: Sequence[int]) -> str:
    return f"{CLAUSE_PREFIX}{str(_to_references(clause))[1:-1]}{CLAUSE_SUFFIX}"


def _format_block(block: ClauseBlock) -> str:
    references = block - (block > 0)
    references[block == 0] = END_SENTINEL
    text = str(references[:-1].tolist())[1:-1]
    separator = f"{CLAUSE_SUFFIX}\n{CLAUSE_PREFIX}"
    return CLAUSE_PREFIX + text.replace(f", {END_SENTINEL}, ", separator) + CLAUSE_SUFFIX


def format_upper_bound(terms: Terms, bound: int) -> str:
    """Format the constraint that the weights of the true literals sum to at most `bound`."""
    fields, offset = _format_linear(terms)
    return f"constraints {{ linear {{ {fields} domain: [{-offset}, {bound - offset}] }} }}"


def format_objective(terms: Terms, max_value: int | None = None) -> str:
    """Format an objective that minimizes the total weight of the true literals.

    With `max_value`, CP-SAT reports `max_value` minus that total.
    """
    fields, offset = _format_linear(terms)
    if max_value is None:
        return f"objective {{ {fields} offset: {offset} }}"
    return f"objective {{ {fields} offset: {offset - max_value} scaling_factor: -1 }}"


def to_integer_terms(terms: Terms) -> list[tuple[int, int]]:
    """Convert the weights to ints. API callers may have supplied any numbers as scores."""
    check_weight_sum(terms)
    if any(weight % 1 for weight, _ in terms):
        raise InputError("scores must be integers for CP-SAT and the exports")
    return [(int(weight), literal) for weight, literal in terms]


def check_weight_sum(terms: Terms) -> None:
    if not sum(abs(weight) for weight, _ in terms) <= MAX_SUM:
        raise InputError(
            "the scores are too large for CP-SAT or an export: their sum over all slots must be "
            f"<= {MAX_SUM:,}. Scale them down"
        )


def _to_references(literals: Iterable[int]) -> list[int]:
    return [literal - 1 if literal > 0 else literal for literal in literals]


def _format_linear(terms: Terms) -> tuple[str, int]:
    """Convert a sum over literals to text for a sum over variables, and a constant offset."""
    terms = to_integer_terms(terms)
    weights: dict[int, int] = {}
    for weight, literal in terms:
        variable = abs(literal) - 1
        weights[variable] = weights.get(variable, 0) + (weight if literal > 0 else -weight)
    offset = sum(weight for weight, literal in terms if literal < 0)
    return f"vars: {list(weights)} coeffs: {list(weights.values())}", offset
