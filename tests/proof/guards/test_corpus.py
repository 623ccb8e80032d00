import pytest

from tests.proof.guards.corpus import load_cases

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
