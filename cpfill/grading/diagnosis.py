"""Group a program's failures by likely cause, and shrink one case for each cause."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from cpfill.errors import OutOfTime
from cpfill.grading.cases import Case, FillCase
from cpfill.grading.causes import Cause, CauseClassifier
from cpfill.grading.grades import Failure
from cpfill.grading.judge import FailureKind, RunVerdict, Symptom
from cpfill.grading.shrinking import MAX_MINIMAL_WORDS, Reducer, list_reducers
from cpfill.grading.tester import ProgramTester, Run, may_be_slow

MAX_FAILURES = 8  # reported for one program
# A case with an unusual input may shrink to a known cause, although another one shows a new bug.
MAX_ATTEMPTS_PER_CAUSE = 3
# Seconds to shrink one case: SHRINK_TIMEOUT plus the time of SHRINK_RUNS of the slowest run.
SHRINK_TIMEOUT, SHRINK_RUNS = 20, 200
# A reduction can make a case much harder, so it may not exceed this or the original board count.
MAX_BOARDS_WHILE_SHRINKING = 1000
# A shrunk timeout is a hang if it persists with this multiple of the probe timeout. A slow program
# would end, since it ended in time on every slightly smaller case.
CONFIRMATION_FACTOR = 12
MAX_REASONS = 3


class _Example(NamedTuple):
    verdict: RunVerdict
    symptom: Symptom

    @property
    def run(self) -> Run:
        return self.verdict.run.request[:2]


class Diagnoser:
    """Finds the distinct bugs behind the failing runs of `tester`."""

    def __init__(self, tester: ProgramTester, gc: bool) -> None:
        self._tester, self._reference, self._gc = tester, tester.reference, gc
        self._classifier = CauseClassifier(tester)
        self._failures: dict[Cause, Failure] = {}

    def list_failures(self) -> list[Failure]:
        """Return the failures so far, wrong answers first. If none is shrunk, return one as is."""
        failures = (
            list(self._failures.values())
            or [
                self._create_failure(_Example(verdict, verdict.symptoms[0]))
                for verdict in self._tester.planned_verdicts
                if verdict.symptoms and not may_be_slow(verdict)
            ][:1]
        )
        return sorted(failures, key=lambda failure: list(FailureKind).index(failure.kind))

    def diagnose_failures(self) -> None:
        """Shrink the simplest example of each cause.

        Shrinking may only move to a less specific cause with the same signature, such as the same
        error in a simpler mode. It stops if that cause is already reported.
        """
        attempt_counts, attempted = Counter[Cause](), set[tuple[Cause, Case]]()
        queue = deque(
            sorted(_list_examples(self._tester.planned_verdicts), key=self._get_complexity)
        )
        signatures = {example.symptom.signature for example in queue}
        while queue and len(self._failures) < MAX_FAILURES:
            example = queue.popleft()
            cause = self._classifier.classify(*example)
            max_attempts = MAX_ATTEMPTS_PER_CAUSE if cause.unusual_input else 1
            if (
                cause not in self._failures
                and attempt_counts[cause] < max_attempts
                and (cause, example.run[0]) not in attempted
                and not self._is_derived(example)
            ):
                attempt_counts[cause] += 1
                attempted.add((cause, example.run[0]))
                self._diagnose_example(example)
                # A reduced case can expose a bug that no planned case does.
                for found in _list_examples(list(self._tester.verdicts.values())):
                    if found.symptom.signature not in signatures and not found.verdict.run.exceeded:
                        signatures.add(found.symptom.signature)
                        queue.append(found)

    def _diagnose_example(self, original: _Example) -> None:
        example, is_minimal = self._shrink_example(original)
        if (cause := self._classifier.classify(*example)) in self._failures:
            return
        hints = []
        if cause.kind == FailureKind.TIMEOUT:
            timeout = CONFIRMATION_FACTOR * self._tester.probe_timeout
            if not may_be_slow(original.verdict):
                timeout = min(timeout, original.verdict.run.request.timeout)
            confirmed = self._tester.run_case(*example.run, timeout)
            if may_be_slow(original.verdict) and not (is_minimal and confirmed.run.exceeded):
                return
            if confirmed.run.exceeded:
                example = _Example(confirmed, confirmed.symptoms[0])
            else:
                example, is_minimal = original, False
                hints.append("It answers smaller cases, so it may be slow rather than stuck.")
        self._failures[cause] = replace(self._create_failure(example), is_minimal=is_minimal)
        hints += self._iter_hints(example)
        self._failures[cause] = replace(self._failures[cause], hints=tuple(hints))

    def _get_complexity(self, example: _Example) -> tuple[float, ...]:
        """Return a sort key that prefers informative modes and small cases."""
        case, mode = example.run
        return (
            may_be_slow(example.verdict),
            -example.verdict.run.request.timeout if example.verdict.run.exceeded else 0,
            case.list_modes(gc=True).index(mode),
            self._classifier.find_unusual_input(case) is not None,
            len(case.lengths),
            len(case.grid.cells),
        )

    def _is_derived(self, example: _Example) -> bool:
        """Return whether a wrong answer probably follows from one in a mode that shows more."""
        case, mode = example.run
        if example.symptom.kind != FailureKind.WRONG_ANSWER or isinstance(case, FillCase):
            return False
        printing_mode = mode._replace(print_boards=True)
        verdicts = (
            self._tester.get_verdict(case, other)
            for other in (printing_mode._replace(all_solutions=True), printing_mode)
            if other != mode and self._reference.can_check(case, other)
        )
        # A crash hides the boards, whose errors may already be reported.
        has_wrong_answer = any(cause.kind == FailureKind.WRONG_ANSWER for cause in self._failures)
        return any(
            verdict.has_kind(FailureKind.WRONG_ANSWER)
            or (verdict.run.exit_code and has_wrong_answer)
            for verdict in verdicts
        )

    def _shrink_example(self, example: _Example) -> tuple[_Example, bool]:
        """Shrink greedily. Return the smallest example found, and whether it is minimal."""
        tester = self._tester
        timeout = tester.probe_timeout
        if example.symptom.kind != FailureKind.TIMEOUT:
            timeout = max(
                tester.create_request(*example.run).timeout, 3 * example.verdict.run.seconds
            )
        is_minimal = False
        time_limit = SHRINK_TIMEOUT + SHRINK_RUNS * tester.max_run_seconds
        with suppress(OutOfTime), tester.context.limit_time(time_limit):
            start = None
            while start != (start := (example.run, self._classifier.classify(*example))):
                for reducer in [None, *list_reducers()]:
                    while smaller := self._find_smaller_example(example, reducer, timeout):
                        example = smaller
                        if self._classifier.classify(*example) in self._failures:
                            return example, False
                self._classifier.forget_triggers()
            is_minimal = len(example.run[0].words) <= MAX_MINIMAL_WORDS
        tester.context.check_deadline()
        return example, is_minimal

    def _find_smaller_example(
        self, example: _Example, reducer: Reducer | None, timeout: float
    ) -> _Example | None:
        """Try the cases of `reducer` or, if it is None, the simpler modes."""
        case, mode = example.run
        modes = case.list_modes(gc=True)
        runs: Iterable[Run] = [
            (case, simpler)
            for simpler in modes[: modes.index(mode)]
            if simpler.connected <= mode.connected
        ]
        if reducer:
            runs = ((smaller, mode) for smaller in reducer(case, example.symptom.board))
        max_boards = max(MAX_BOARDS_WHILE_SHRINKING, self._classifier.count_boards(case))
        checkable_runs = (
            run
            for run in runs
            if self._classifier.count_boards(run[0]) <= max_boards
            and self._reference.can_check(*run)
        )
        verdict = self._tester.find_first_verdict(
            checkable_runs, timeout, lambda verdict: any(self._iter_matches(verdict, example))
        )
        return verdict and next(self._iter_matches(verdict, example))

    def _iter_matches(self, verdict: RunVerdict, example: _Example) -> Iterator[_Example]:
        """Yield the symptoms of `verdict` that have the signature and trigger of `example`."""
        trigger = self._classifier.classify(*example).trigger
        for symptom in verdict.symptoms:
            if (
                symptom.signature == example.symptom.signature
                and self._classifier.classify(verdict, symptom).trigger == trigger
                and not self._is_derived(_Example(verdict, symptom))
            ):
                yield _Example(verdict, symptom)

    def _create_failure(self, example: _Example) -> Failure:
        (case, mode), run, kind = example.run, example.verdict.run, example.symptom.kind
        symptoms = [example.symptom, *example.verdict.symptoms]
        reasons = [*dict.fromkeys(symptom.reason for symptom in symptoms if symptom.kind == kind)]
        expected = self._reference.format_expected_output(case, mode)
        return Failure(
            kind, tuple(reasons[:MAX_REASONS]), (), case, mode, expected, run.output, run.errors
        )

    def _iter_hints(self, example: _Example) -> Iterator[str]:
        """Yield the mode arguments and features on which the failure depends."""
        case, mode = example.run
        alternative_modes = {
            "without gc": mode._replace(connected=False),
            "with all_solutions": mode._replace(all_solutions=True),
            "with print_boards": mode._replace(print_boards=True),
        }
        for name, alternative in alternative_modes.items():
            if (
                alternative != mode
                and alternative in case.list_modes(self._gc)
                and self._reference.can_check(case, alternative)
                and not self._tester.get_verdict(case, alternative).symptoms
            ):
                yield f"It gets this case right {name}."
        trigger = self._classifier.find_trigger(*example)
        with_gc = " with gc" if mode.connected else ""
        unusual_input = self._classifier.find_unusual_input(case)
        if unusual_input and (padding := self._classifier.find_needed_padding(*example)):
            yield f"This case has {unusual_input[1]}. The error needs its {padding}."
        elif self._classifier.hides_missing_board(*example):
            yield "It fails like this whenever there is no solution, so it may miss this one."
        elif trigger and example.symptom.board:
            yield f"In all the cases tried{with_gc}, it found no board that has {trigger}."
        elif trigger:
            yield f"It failed every case tried{with_gc} that has {trigger}."
        elif unusual_input:
            yield f"This case has {unusual_input[1]}."


def _list_examples(verdicts: list[RunVerdict]) -> list[_Example]:
    return [_Example(verdict, symptom) for verdict in verdicts for symptom in verdict.symptoms]
