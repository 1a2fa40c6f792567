"""Adds up the test cases in the JUnit reports of ctest and pytest.

Usage: count_tests.py REPORT_FOLDER STATUS_OF_THE_RUNNERS
"""

import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

CRITERION_SUMMARY = re.compile(r"Synthesis: Tested: \d+ \| Passing: (\d+) \| Failing: (\d+)")


def outcome(case: ElementTree.Element) -> str:
    # ctest says "notrun" of a program that it could not find, and marks it as skipped.
    if case.get("status") == "notrun" or any(part.tag in ("failure", "error") for part in case):
        return "failed"
    return "passed" if case.find("skipped") is None else "skipped"


def count_case(case: ElementTree.Element) -> Counter[str]:
    """To ctest a whole Criterion program is one case, so its own summary is what counts."""
    summaries = CRITERION_SUMMARY.findall(case.findtext("system-out", ""))
    if not summaries:
        return Counter([outcome(case)])
    passed, failed = map(int, summaries[-1])
    if failed == 0 and outcome(case) == "failed":
        # A leak shows only once its test has been counted as passing.
        return Counter(passed=max(passed - 1, 0), failed=1)
    return Counter(passed=passed, failed=failed)


def main(folder: Path, runners_failed: bool) -> int:
    total: Counter[str] = Counter()
    for report in folder.glob("*.xml"):
        for case in ElementTree.parse(report).iter("testcase"):
            total += count_case(case)
    if total["failed"] == 0 and runners_failed:
        print("A test runner failed outside any test.")
        total["failed"] = 1
    if total["skipped"]:
        print(f"{total['skipped']} skipped")
    print(f"{total['passed']} passed, {total['failed']} failed")
    return 0 if total["passed"] > 0 and total["failed"] == 0 else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2] != "0"))
