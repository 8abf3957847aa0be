"""Build the test plan, and grade each program on it."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from cpfill.context import SearchContext
from cpfill.errors import InputError, OutOfTime
from cpfill.grading import ladder
from cpfill.grading.cases import FILL_MODE, Case, Mode
from cpfill.grading.diagnosis import Diagnoser
from cpfill.grading.generator import generate_cases
from cpfill.grading.grades import CaseResult, Failure, Grade
from cpfill.grading.judge import FailureKind, RunVerdict
from cpfill.grading.plan import plan_modes
from cpfill.grading.recipes import CAPACITY_CATEGORIES, Recipe
from cpfill.grading.reference import MAX_LISTED_BOARDS, ReferenceSolver
from cpfill.grading.runner import Program
from cpfill.grading.tester import ProgramTester, Run, may_be_slow

log = logging.getLogger(__name__)


class Grader:
    """A test plan (cases and their modes) and its reference solutions, shared by all programs."""

    def __init__(self, gc: bool, weights: Mapping[str, float], context: SearchContext) -> None:
        self._gc, self._weights, self._context = gc, weights, context
        self.reference = ReferenceSolver(context)
        self.plan: dict[str, tuple[Case, list[Mode]]] = {}  # by name, such as edges-3
        self.timing_cases: list[ladder.TimingCase] = []
        self._case_counts = Counter[str]()

    def add_generated_cases(
        self, recipes: Mapping[str, Sequence[Recipe]], is_fill: bool, count: int, seed: int
    ) -> None:
        """Add `count` generated cases, smallest first."""
        self._context.activity = "making the cases"
        cases = sorted(
            generate_cases(recipes, is_fill, count, seed, self.reference),
            key=lambda case: (case.category in CAPACITY_CATEGORIES, case.letter_count),
        )
        fill_plan = ((case, [FILL_MODE]) for case in cases)
        for case, modes in fill_plan if is_fill else plan_modes(cases, self.reference, self._gc):
            self._add_case(case, modes)

    def add_user_case(self, case: Case) -> None:
        self._context.activity = "solving your puzzle"
        all_modes = case.list_modes(self._gc)
        modes = [mode for mode in all_modes if self.reference.can_check(case, mode)]
        if modes != all_modes:
            log.warning(
                "a puzzle has over %d boards: only their count is checked", MAX_LISTED_BOARDS
            )
        self._add_case(case, modes)

    def _add_case(self, case: Case, modes: list[Mode]) -> None:
        """Add `case`, unless its category has weight 0."""
        if self._weights[case.category]:
            self._case_counts[case.category] += 1
            self.plan[f"{case.category}-{self._case_counts[case.category]}"] = case, modes

    def add_ladder(self, seed: int, user_cases: Sequence[Case], run_limit: float | None) -> None:
        """Add the timing cases, and measure cpfill's own time on each."""
        program = Program(ladder.CPFILL_COMMAND, dict(os.environ))
        baseline = ProgramTester(program, self.reference, run_limit, self._context)
        named_cases = [
            (f"{case.grid.height}x{case.grid.width}", case) for case in ladder.generate_ladder(seed)
        ]
        named_cases += [(f"yours {number}", case) for number, case in enumerate(user_cases, 1)]
        for (name, case), mode in product(named_cases, ladder.list_timing_modes(self._gc)):
            self._context.activity = f"timing cpfill on {name}"
            verdict = baseline.time_case(case, mode)
            count = self.reference.get_expected_count(case, mode)
            seconds = None if verdict.symptoms else verdict.run.seconds
            self.timing_cases.append(ladder.TimingCase(name, case, mode, count, seconds))

    def iter_grades(
        self, commands: Sequence[str], run_limit: float | None, every_case: bool
    ) -> Iterator[Grade]:
        """Yield each program's grade."""
        for command in commands:
            try:
                program = Program.from_command(command)
                tester = ProgramTester(program, self.reference, run_limit, self._context)
                yield from self._grade_program(command, tester, every_case)
            except InputError as error:
                failure = Failure(FailureKind.START_ERROR, (str(error),))
                results = tuple(
                    CaseResult(name, case.category, False, failure.kind, str(error))
                    for name, (case, _) in self.plan.items()
                )
                yield Grade(command, results, self._weights, (failure,))

    def _grade_program(
        self, command: str, tester: ProgramTester, every_case: bool
    ) -> Iterator[Grade]:
        """Yield the program's grade. If interrupted before any failure, yield nothing."""
        # One mode at a time, so that a hang in a later mode cannot use up the time of the first.
        runs = sorted(
            ((case, mode) for case, modes in self.plan.values() for mode in modes),
            key=lambda run: run[0].list_modes(gc=True).index(run[1]) > 0,
        )
        diagnoser, timings = Diagnoser(tester, self._gc), []
        try:
            tester.run_plan(command, runs, every_case)
            if not diagnoser.list_failures():
                timings = tester.run_ladder(command, self.timing_cases)
            self._context.activity = f"shrinking the cases that {command} fails"
            diagnoser.diagnose_failures()
        except OutOfTime, KeyboardInterrupt:
            if failures := diagnoser.list_failures():
                yield self._create_grade(command, tester, failures, timings)
            raise
        yield self._create_grade(command, tester, diagnoser.list_failures(), timings)

    def _create_grade(
        self,
        command: str,
        tester: ProgramTester,
        failures: list[Failure],
        timings: list[float | str],
    ) -> Grade:
        has_hang = any(failure.kind == FailureKind.TIMEOUT for failure in failures)
        verdicts = {
            verdict.run.request[:2]: verdict
            for verdict in tester.planned_verdicts
            if has_hang or not may_be_slow(verdict)
        }
        slow_categories = set() if has_hang else tester.slow_categories
        results = tuple(
            _summarize_case(name, case, modes, verdicts, case.category in slow_categories)
            for name, (case, modes) in self.plan.items()
        )
        return Grade(command, results, self._weights, tuple(failures), tuple(timings))


def _summarize_case(
    name: str, case: Case, modes: list[Mode], verdicts: Mapping[Run, RunVerdict], is_slow: bool
) -> CaseResult:
    """Return the first symptom of `case`. It is skipped if it has none but a run has no verdict."""
    finished = [verdicts[case, mode] for mode in modes if (case, mode) in verdicts]
    for verdict in finished:
        for symptom in verdict.symptoms:
            prefix = f"{verdict.run.request.mode}: " if len(case.list_modes(gc=True)) > 1 else ""
            return CaseResult(name, case.category, False, symptom.kind, prefix + symptom.reason)
    has_passed = len(finished) == len(modes)
    return CaseResult(name, case.category, has_passed, is_too_slow=is_slow and not has_passed)
