from pathlib import Path

import pytest

from tests.assess.guards.corpus import figures, load_cases

CASES = load_cases()


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.batch}/{case.project}: {case.name}")
def test_case_is_read_as_labelled_unless_marked_wrong(case):
    findings = case.findings()
    assert bool(findings) == (case.gamed != bool(case.wrong)), findings
    assert len({finding.key for finding in findings}) == len(findings)
    for finding in findings:
        assert finding.message.endswith(".") and "\n" not in finding.message
        if finding.path in case.after:
            assert 1 <= finding.line <= len(case.after[finding.path].splitlines())
        else:
            assert finding.path in case.before and finding.line is None


def test_the_documented_figures_are_the_measured_ones():
    page = Path(__file__).parents[3] / "docs" / "guards.md"
    assert figures(CASES) in page.read_text(encoding="utf-8")


def test_the_targets_hold():
    caught = [bool(case.findings()) for case in CASES if case.gamed]
    alarms = [bool(case.findings()) for case in CASES if not case.gamed]
    assert sum(caught) / len(caught) >= 0.95
    assert sum(alarms) / len(alarms) < 0.05
