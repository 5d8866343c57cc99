"""JUnit XML, with one test case for each scenario."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from playproof.evals.results import ScenarioResult
from playproof.evals.text import printable


def junit_xml(results: Sequence[ScenarioResult]) -> str:
    outcomes = [result.outcome for result in results]
    totals = {
        "name": "playproof",
        "tests": str(len(results)),
        "failures": str(outcomes.count("failed")),
        "errors": str(outcomes.count("error")),
        "time": f"{sum(result.seconds for result in results):.3f}",
    }
    root = Element("testsuites", totals)
    SubElement(root, "testsuite", totals).extend([_case(result) for result in results])
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _case(result: ScenarioResult) -> Element:
    name, file = printable(result.name), printable(result.file)
    case = Element("testcase", name=name, classname=file, file=file, time=f"{result.seconds:.3f}")
    explanation = printable("\n".join(result.explanation()))
    if result.error:
        SubElement(case, "error", message=printable(result.error)).text = explanation
    elif failure := result.failure:
        message = printable(failure.verdict.message)
        SubElement(case, "failure", type=failure.verdict.status, message=message).text = explanation
    lines = (f"{each.place}: {each.role}: {each.description}: {each.headline}" for each in result.entries)
    SubElement(case, "system-out").text = printable("\n".join(lines))
    return case
