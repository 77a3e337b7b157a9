from collections.abc import Sequence
from xml.etree import ElementTree

from memoryadmin.probe.checks import Check


def table(checks: Sequence[Check]) -> str:
    width = max(len(check.asker) for check in checks)
    lines = [f"{'Asked as':{width}}  Should  Places  Result"]
    for check in checks:
        should = "find" if check.should_find else "miss"
        lines.append(f"{check.asker:{width}}  {should:6}  {len(check.places):6}  {_result(check)}")
    return "\n".join(lines)


def junit(checks: Sequence[Check]) -> str:
    """A test case for each asker and place: a leak is a failure, and a blind spot an error."""
    suite = ElementTree.Element(
        "testsuite",
        name="memoryadmin probe",
        tests=str(sum(len(check.places) for check in checks)),
        failures=str(sum(len(check.leaks) for check in checks)),
        errors=str(sum(len(check.blind_spots) for check in checks)),
    )
    for check in checks:
        for place in check.places:
            case = ElementTree.SubElement(suite, "testcase", classname=check.asker, name=place)
            if place in check.leaks:
                ElementTree.SubElement(case, "failure", message="The codename leaked.")
            elif place in check.blind_spots:
                ElementTree.SubElement(case, "error", message="The codename should be here.")
    ElementTree.indent(suite)
    return ElementTree.tostring(suite, encoding="unicode")


def _result(check: Check) -> str:
    if check.leaks:
        return f"LEAK in {', '.join(check.leaks)}"
    return f"NOT FOUND in {', '.join(check.blind_spots)}" if check.blind_spots else "ok"
