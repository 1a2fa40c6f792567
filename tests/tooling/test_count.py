"""The last line of ./dev test counts cases, and never says "0 failed" of a failed run."""

import subprocess
import sys
from pathlib import Path

import pytest

COUNT = Path(__file__).parents[2] / ".ci" / "count_tests.py"


def criterion(passing, failing, verdict=""):
    summary = f"Synthesis: Tested: {passing + failing} | Passing: {passing} | Failing: {failing}"
    return f"<testcase>{verdict}<system-out>[====] {summary}</system-out></testcase>"


@pytest.mark.parametrize(
    ("cases", "runner_status", "line", "status"),
    [
        (criterion(30, 0) + criterion(11, 0) + "<testcase/>", 0, "42 passed, 0 failed", 0),
        (criterion(5, 2, "<failure/>"), 1, "5 passed, 2 failed", 1),
        (criterion(5, 0, "<failure/>"), 1, "4 passed, 1 failed", 1),
        ("<testcase/><testcase><error/></testcase>", 1, "1 passed, 1 failed", 1),
        ("<testcase/><testcase><skipped/></testcase>", 0, "1 passed, 0 failed", 0),
        ('<testcase status="notrun"><skipped/></testcase>', 1, "0 passed, 1 failed", 1),
        ("<testcase/>", 1, "1 passed, 1 failed", 1),
        ("", 0, "0 passed, 0 failed", 1),
    ],
    ids=["sum", "failures", "leak", "error", "skip", "no program", "runner", "no tests"],
)
def test_the_count(tmp_path, cases, runner_status, line, status):
    (tmp_path / "report.xml").write_text(f"<testsuite>{cases}</testsuite>")
    command = [sys.executable, COUNT, tmp_path, str(runner_status)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.stdout.splitlines()[-1], result.returncode) == (line, status)
