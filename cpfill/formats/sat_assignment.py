"""Parse the variable assignment printed by a SAT or MaxSAT solver.

Accepted formats: the SAT Competition's `s` and `v` lines, MiniSat's result file (`SAT`, then the
literals), and bare literals, as written by Glucose or printed as a Python list.
"""

import re
from typing import NamedTuple

from cpfill.errors import InputError
from cpfill.formats.source import quote_input

# Log lines may surround the status. In a MiniSat result file it is first and has no `s` prefix.
STATUS_LINE = re.compile(
    r"^(?:s +)?(SATISFIABLE|UNSATISFIABLE|INDETERMINATE)\s*$"
    r"|^s +(OPTIMUM FOUND|UNKNOWN)\s*$"
    r"|\A\s*(UNSAT|INDET)\s*\Z",
    re.MULTILINE,
)
VALUES_LINE = re.compile(r"^[ \t]*v[ \t]+(-?\d.*)", re.MULTILINE)
# Variable 1 is always true and at least one literal is negative, so a board of digits cannot match.
BARE_LITERALS = re.compile(r"\s*(?:SAT\s+)?\[?(1\b[-\d,\s]*)\]?\s*")
LITERAL = re.compile(r"-?\d{1,10}")


class Assignment(NamedTuple):
    literals: set[int] | None  # None if the solver reports UNSAT


def parse_assignment(text: str, source: str) -> Assignment | None:
    """Return the assignment in `text`, or None if `text` is not SAT solver output."""
    statuses = ["".join(groups) for groups in STATUS_LINE.findall(text)]
    status = statuses[0] if statuses else ""
    lines = [(match.start(), match[1]) for match in VALUES_LINE.finditer(text)]
    bare_match = BARE_LITERALS.fullmatch(text)
    if bare_match and (re.search(r"-\d", text) or text.lstrip().startswith(("SAT", "["))):
        lines = [(bare_match.start(1), bare_match[1].replace(",", " "))]
    if not status and not lines:
        return None
    if len(statuses) > 1:
        raise InputError("multiple status lines: expected the output of one run", source)
    if status.startswith("UNSAT"):
        return Assignment(None)
    if not lines:
        raise InputError(f"the solver reports {status}, but no variable assignment", source)
    last_line = lines[-1][1].strip()
    # MaxSAT solvers print one digit for each variable
    if len(last_line) > 1 and not last_line.strip("01"):
        return Assignment(
            {variable if bit == "1" else -variable for variable, bit in enumerate(last_line, 1)}
        )
    literals: dict[int, int] = {}  # later MaxSAT solutions override earlier ones
    for start, line in lines:
        for token in line.split():
            if not LITERAL.fullmatch(token):
                line_number = text.count("\n", 0, start) + 1
                raise InputError(f"{quote_input(token)} is not a literal", source, line_number)
            literals[abs(int(token))] = int(token)
    return Assignment(set(literals.values()) - {0})
