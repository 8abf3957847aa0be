"""Format grades for autograders: JUnit XML, as in Jenkins's junit-10.xsd, and Gradescope's JSON."""

import json
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cpfill.grading.grades import CaseResult, Grade
from cpfill.grading.judge import FailureKind
from cpfill.grading.text_report import escape_line, format_grade

ASSERTION_KINDS = (FailureKind.WRONG_ANSWER, FailureKind.FORMAT_ERROR)  # others are JUnit errors


def format_junit(grades: Sequence[Grade]) -> str:
    root = Element("testsuites", name="cpfill test")
    for grade in grades:
        results, report = list(grade.results), format_grade(grade)
        if grade.failure and not grade.total.failed:  # only a timing run failed
            reason = grade.failure.reasons[0]
            results.append(CaseResult("ladder", "ladder", False, grade.failure.kind, reason))
        suite = SubElement(root, "testsuite", name=escape_line(grade.program))
        for result in results:
            test = SubElement(suite, "testcase", name=result.name, classname=result.category)
            if result.kind:
                tag = "failure" if result.kind in ASSERTION_KINDS else "error"
                message = escape_line(result.reason)
                SubElement(test, tag, type=result.kind.value, message=message).text = message
            elif not result.passed:
                SubElement(test, "skipped")
        SubElement(suite, "system-out").text = report
        suite.set("skipped", str(len(suite.findall(".//skipped"))))
    for element in [root, *root]:
        for name, tag in [("tests", "testcase"), ("failures", "failure"), ("errors", "error")]:
            element.set(name, str(len(element.findall(f".//{tag}"))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def format_gradescope(grade: Grade) -> str:
    tests = []
    for category, counts in grade.passes.items():
        lines = [f"{counts.passed} of {counts.cases} cases passed."]
        lines += [
            f"{result.name}: {result.kind or 'skipped'}. {escape_line(result.reason)}".rstrip()
            for result in grade.results
            if result.category == category and not result.passed
        ]
        tests.append(
            {
                "name": category,
                "score": grade.points_by_kind[category],
                "max_score": grade.weights[category],
                "output": "\n".join(lines),
            }
        )
    # Only a test's output is shown in a fixed-width font, which the report's columns need.
    report = {"name": "report", "score": 0, "max_score": 0, "output": format_grade(grade)}
    report["status"] = "passed" if grade.passed else "failed"
    summary = format_grade(grade).partition("\n")[0]
    document = {"score": grade.points, "output": summary, "tests": [report, *tests]}
    return json.dumps(document, indent=2) + "\n"
