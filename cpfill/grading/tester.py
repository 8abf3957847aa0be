"""Run one program on test cases, with adaptive timeouts, and cache the verdicts."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing

from cpfill.context import SearchContext
from cpfill.errors import InputError
from cpfill.grading import ladder
from cpfill.grading.cases import USER_CATEGORY, Case, Mode
from cpfill.grading.judge import FailureKind, RunVerdict, judge_run
from cpfill.grading.recipes import CAPACITY_CATEGORIES, EXPONENTIAL_CATEGORIES
from cpfill.grading.reference import ReferenceSolver
from cpfill.grading.runner import MEGABYTE, Program, RunRequest, iter_runs

# The default timeout of a run is TIMEOUT_FACTOR times the program's slowest run so far, clamped to
# this range in seconds. Cases run in order of size, so a slow program gets enough time and a hung
# one does not.
MIN_TIMEOUT, MAX_TIMEOUT, TIMEOUT_FACTOR = 5.0, 60.0, 15
# Once a program has hung, and while a timeout is shrunk, small cases get this shorter timeout.
MIN_PROBE_TIMEOUT, PROBE_FACTOR = 0.4, 4
MAX_EXCEEDED_SECONDS = 60  # the remaining runs are skipped after this time in runs over a limit
RUNS_AFTER_FAILURE = 24  # further runs, unless `every_case`
MAX_OUTPUT_RATIO = 10  # to the size of the expected boards, plus one megabyte

Run = tuple[Case, Mode]


class ProgramTester:
    """Runs one program. `verdicts` has the latest verdict of each run."""

    def __init__(
        self,
        program: Program,
        reference: ReferenceSolver,
        run_limit: float | None,
        context: SearchContext,
    ) -> None:
        self._program, self._run_limit = program, run_limit
        self.reference, self.context = reference, context
        self.verdicts: dict[Run, RunVerdict] = {}
        self.planned_verdicts: list[RunVerdict] = []  # excludes the runs for shrinking
        self.max_run_seconds = 0.0  # over the small generated cases that ended normally
        self.slow_categories = set[str]()  # skipped after a timeout for which `may_be_slow` holds
        self._has_hung = False

    def run_plan(self, name: str, runs: Sequence[Run], every_case: bool) -> None:
        """Run `runs` in order.

        Raises:
            InputError: The program could not be started.
        """
        exceeded_seconds, last_number = 0.0, len(runs)
        requests = (
            self.create_request(*run) for run in runs if run[0].category not in self.slow_categories
        )
        with closing(self._iter_verdicts(requests)) as verdicts:
            for number, verdict in enumerate(verdicts, 1):
                self.context.activity = f"{name}: run {number} of {len(runs)}"
                if number == 1 and verdict.has_kind(FailureKind.START_ERROR):
                    raise InputError(verdict.symptoms[0].reason)
                self.planned_verdicts.append(verdict)
                if may_be_slow(verdict):
                    self.slow_categories.add(verdict.run.request.case.category)
                elif verdict.run.exceeded:
                    exceeded_seconds += verdict.run.seconds
                    self._has_hung |= verdict.has_kind(FailureKind.TIMEOUT)
                if verdict.symptoms and not every_case:
                    last_number = min(last_number, number + RUNS_AFTER_FAILURE)
                if number == last_number or exceeded_seconds > MAX_EXCEEDED_SECONDS:
                    break

    def run_ladder(self, name: str, timing_cases: Sequence[ladder.TimingCase]) -> list[float | str]:
        """Return, for each timing case, the run time in seconds or the reason why there is none."""
        timings: list[float | str] = []
        timed_out_modes = set()
        for timing_case in timing_cases:
            self.context.activity = f"timing {name} on {timing_case.name}"
            if timing_case.mode in timed_out_modes and timing_case.case.category != USER_CATEGORY:
                timings.append("not run")
                continue
            verdict = self.time_case(timing_case.case, timing_case.mode)
            if verdict.has_kind(FailureKind.TIMEOUT):
                timed_out_modes.add(timing_case.mode)
                timings.append(f"over {verdict.run.request.timeout:g}")
            elif verdict.symptoms:
                self.planned_verdicts.append(verdict)
                timings.append(verdict.symptoms[0].kind.value)
            else:
                timings.append(verdict.run.seconds)
        return timings

    def time_case(self, case: Case, mode: Mode) -> RunVerdict:
        return self.run_case(case, mode, self._run_limit or ladder.DEFAULT_TIMEOUT)

    def run_case(self, case: Case, mode: Mode, timeout: float | None = None) -> RunVerdict:
        [verdict] = self._iter_verdicts([self.create_request(case, mode, timeout)])
        return verdict

    def get_verdict(self, case: Case, mode: Mode) -> RunVerdict:
        return self.verdicts.get((case, mode)) or self.run_case(case, mode)

    def find_first_verdict(
        self, runs: Iterable[Run], timeout: float, is_match: Callable[[RunVerdict], bool]
    ) -> RunVerdict | None:
        """Return the verdict of the first of `runs` that satisfies `is_match`."""
        cached_matches = []

        def iter_requests() -> Iterator[RunRequest]:
            for run in runs:
                if run not in self.verdicts:
                    yield self.create_request(*run, timeout)
                elif is_match(self.verdicts[run]):
                    cached_matches.append(self.verdicts[run])
                    return

        with closing(self._iter_verdicts(iter_requests())) as verdicts:
            return next(filter(is_match, verdicts), None) or next(iter(cached_matches), None)

    @property
    def probe_timeout(self) -> float:
        timeout = max(MIN_PROBE_TIMEOUT, PROBE_FACTOR * self.max_run_seconds)
        return min(timeout, self.full_timeout) if self.max_run_seconds else self.full_timeout

    @property
    def full_timeout(self) -> float:
        adaptive_timeout = max(MIN_TIMEOUT, round(TIMEOUT_FACTOR * self.max_run_seconds))
        return self._run_limit or min(MAX_TIMEOUT, adaptive_timeout)

    def create_request(self, case: Case, mode: Mode, timeout: float | None = None) -> RunRequest:
        if timeout is None and case.category == USER_CATEGORY:
            timeout = self._run_limit or MAX_TIMEOUT
        elif timeout is None:
            is_probe = self._has_hung and case.category not in CAPACITY_CATEGORIES
            timeout = self.probe_timeout if is_probe else self.full_timeout
        board_count = self.reference.get_expected_count(case, mode) if mode.print_boards else 0
        max_output_bytes = MEGABYTE + MAX_OUTPUT_RATIO * board_count * len(case.grid.cells)
        return RunRequest(case, mode, timeout, max_output_bytes)

    def _iter_verdicts(self, requests: Iterable[RunRequest]) -> Generator[RunVerdict]:
        with closing(iter_runs(self._program, requests, self.context)) as finished:
            for run in finished:
                case, mode = run.request[:2]
                verdict = self.verdicts[case, mode] = judge_run(run, self.reference)
                if not run.exit_code and case.category not in (USER_CATEGORY, *CAPACITY_CATEGORIES):
                    self.max_run_seconds = max(self.max_run_seconds, run.seconds)
                yield verdict


def may_be_slow(verdict: RunVerdict) -> bool:
    """Return whether `verdict` is a timeout that a correct program could have."""
    is_exponential = verdict.run.request.case.category in EXPONENTIAL_CATEGORIES
    return is_exponential and verdict.has_kind(FailureKind.TIMEOUT)
