"""Assign each symptom a likely cause, from the features that separate failures from passes."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from cpfill.grading.cases import FILL_MODE, LISTING_MODE, Case, FillCase, Mode
from cpfill.grading.features import (
    UNSOLVABLE_FEATURE,
    find_unusual_input,
    iter_unpadded_cases,
    list_board_features,
    list_case_features,
)
from cpfill.grading.judge import MISSING_SIGNATURE, FailureKind, RunVerdict, Symptom
from cpfill.grading.tester import ProgramTester, may_be_slow
from cpfill.puzzle.board import Board

MIN_SAMPLE_SIZE = 4  # cases; fewer share too many features by coincidence
MAX_TRIGGERS = 3  # per signature
SYNTAX_INPUTS = ("comment", "order")  # a misread line can cause any kind of failure
MAX_BOARDS_PER_CASE = 40  # bounds the cost of computing features


class Cause(NamedTuple):
    """Symptoms with an equal Cause are reported as one bug."""

    kind: FailureKind | None = None
    signature: str = ""
    trigger: str = ""  # a feature with which the program always shows the symptom
    unusual_input: str = ""  # a name from `find_unusual_input`
    mode: Mode | None = None


class CauseClassifier:
    """Learns triggers by greedy set cover: features of failures that no counterexample has.

    Only planned runs support a trigger, since the cases tried while shrinking resemble each other.
    Any run can refute one.
    """

    def __init__(self, tester: ProgramTester) -> None:
        self._tester = tester
        self._list_features = cache(self._compute_features)
        self._get_triggers = cache(self._learn_triggers)

    def forget_triggers(self) -> None:
        """Make the next classification use the runs since the last one."""
        self._get_triggers.cache_clear()

    def classify(self, verdict: RunVerdict, symptom: Symptom) -> Cause:
        request = verdict.run.request
        if padding := self.find_needed_padding(verdict, symptom):
            return Cause(symptom.kind, trigger=padding)
        unusual_input, _ = self.find_unusual_input(request.case) or ("", "")
        if self.hides_missing_board(verdict, symptom):
            return Cause(symptom.kind, symptom.signature, trigger="a solution")
        if trigger := "" if symptom.identifies_cause else self.find_trigger(verdict, symptom):
            return Cause(symptom.kind, symptom.signature, trigger)
        if unusual_input in SYNTAX_INPUTS and not verdict.run.exceeded:
            return Cause(unusual_input=unusual_input)
        if symptom.identifies_cause:
            return Cause(symptom.kind, symptom.signature)
        # Truncated input gives several symptoms, such as an invalid board and a missing one.
        if unusual_input:
            return Cause(symptom.kind, unusual_input=unusual_input)
        return Cause(symptom.kind, symptom.signature, mode=request.mode)

    def hides_missing_board(self, verdict: RunVerdict, symptom: Symptom) -> bool:
        """Return whether a solvable case has the crash or hang that every unsolvable case has."""
        return (
            symptom.identifies_cause
            and symptom.kind != FailureKind.WRONG_ANSWER
            and UNSOLVABLE_FEATURE in self._get_triggers(symptom.signature, False)
            and self._tester.reference.get_expected_count(*verdict.run.request[:2]) > 0
        )

    def find_needed_padding(self, verdict: RunVerdict, symptom: Symptom) -> str:
        """Describe the padding without which the case has no `symptom`, or return "".

        This tells a limit of capacity from another bug with the same symptom.
        """
        case, mode = verdict.run.request[:2]
        for padding, unpadded_case in () if may_be_slow(verdict) else iter_unpadded_cases(case):
            symptoms = self._tester.get_verdict(unpadded_case, mode).symptoms
            if all(other.signature != symptom.signature for other in symptoms):
                return padding
        return ""

    def find_unusual_input(self, case: Case) -> tuple[str, str] | None:
        return find_unusual_input(case, self.count_boards(case))

    def find_trigger(self, verdict: RunVerdict, symptom: Symptom) -> str:
        """Return the trigger that explains `symptom`, or "". One that needs no gc is preferred."""
        if symptom.kind == FailureKind.WRONG_ANSWER and symptom.signature != MISSING_SIGNATURE:
            return ""
        request = verdict.run.request
        features = self._list_features(request.case, symptom.board)
        triggers = [
            trigger
            for connected in sorted({False, request.mode.connected})
            for trigger in self._get_triggers(symptom.signature, connected)
        ]
        return next((trigger for trigger in triggers if trigger in features), "")

    def count_boards(self, case: Case) -> int:
        mode = FILL_MODE if isinstance(case, FillCase) else LISTING_MODE
        return self._tester.reference.get_expected_count(case, mode)

    def _compute_features(self, case: Case, board: Board | None) -> list[str]:
        board_features = list_board_features(case, board) if board else []
        return board_features + list_case_features(case, self.count_boards(case))

    def _learn_triggers(self, signature: str, connected: bool) -> list[str]:
        counterexamples = set(self._iter_counterexamples(signature, connected))
        if len({case for case, _ in counterexamples}) < MIN_SAMPLE_SIZE:
            return []
        refuted = set().union(*(self._list_features(*example) for example in counterexamples))
        examples_by_feature = defaultdict[str, set[tuple[Case, Board | None]]](set)
        for verdict in self._tester.planned_verdicts:
            case, mode = verdict.run.request[:2]
            for symptom in verdict.symptoms if mode.connected == connected else ():
                if symptom.signature == signature:
                    for feature in self._list_features(case, symptom.board):
                        if feature not in refuted:
                            examples_by_feature[feature].add((case, symptom.board))
        triggers, explained = list[str](), set[tuple[Case, Board | None]]()
        while examples_by_feature and len(triggers) < MAX_TRIGGERS:
            case_counts = {
                feature: len({case for case, _ in examples - explained})
                for feature, examples in examples_by_feature.items()
            }
            trigger = max(case_counts, key=case_counts.__getitem__)
            if case_counts[trigger] < MIN_SAMPLE_SIZE:
                break
            triggers.append(trigger)
            explained |= examples_by_feature[trigger]
        return triggers

    def _iter_counterexamples(
        self, signature: str, connected: bool
    ) -> Iterator[tuple[Case, Board | None]]:
        """Yield the boards that were found, or the cases that exited 0 without the symptom."""
        for verdict in self._tester.verdicts.values():
            run = verdict.run
            if run.request.mode.connected != connected:
                continue
            if signature == MISSING_SIGNATURE:
                # With one_solution, the board that was found is unknown.
                if run.request.mode.all_solutions or isinstance(run.request.case, FillCase):
                    for board in verdict.found[:MAX_BOARDS_PER_CASE]:
                        yield run.request.case, board
            elif not run.exit_code and all(s.signature != signature for s in verdict.symptoms):
                yield run.request.case, None
