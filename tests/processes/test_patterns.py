import os
from contextlib import closing

import pytest

from goalward.processes.logs import LogReader
from goalward.processes.patterns import Matcher


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        ("ready", "server ready!", "READY"),
        ("Done (100%)", "Done (100%)", "Done (10%)"),
        ("oops :(", "oops :(", "oops"),
        (r"^Listening on \d+$", "Listening on 8080", "Not Listening on 8080"),
        ("passed|failed", "3 failed", "3 pending"),
        ("(?i)готово", "ГОТОВО", "готов"),
        ("[ERROR]", "[ERROR] broken", "Running"),
        (r"[WARN] \d", "[WARN] 7", "N 7"),
    ],
)
def test_a_pattern_matches_as_text_or_as_an_expression(pattern, matching, other):
    with closing(Matcher([pattern], {})) as matcher:
        assert matcher.matching_line(f"first\n{other}\n") is None
        assert matcher.matching_line(f"{other}\n{matching}\nlast\n") == matching


def test_a_runaway_expression_is_given_up_and_plain_text_still_matches():
    with closing(Matcher(["(a+)+$", "ready"], {}, time_limit=0.5)) as matcher:
        assert matcher.matching_line("a" * 80 + "!") is None
        assert matcher.gave_up
        assert matcher.matching_line("ready") == "ready"


def test_a_match_in_an_endless_line_is_reported_briefly():
    with closing(Matcher([r"port \d+"], {})) as matcher:
        line = matcher.matching_line("x" * 100_998 + "port 80" + "x" * 100_000)
    assert "port 80" in line
    assert len(line) <= 500


def test_a_line_written_in_parts_is_read_whole(tmp_path):
    log = tmp_path / "log"
    reader = LogReader(log, 0)
    data = "old\n\x1b[32mготово\x1b[0m\n".encode()
    log.write_bytes(data[:12])
    assert reader.read().startswith("old\n")
    assert reader.read() == ""
    log.write_bytes(data)
    assert reader.read() == "готово\n"


@pytest.mark.parametrize("rewritten", ["new\n", "a new run that has already printed more\n"])
def test_a_rewritten_log_is_read_from_its_start(rewritten, tmp_path):
    log = tmp_path / "log"
    log.write_text("the first run\n")
    reader = LogReader(log, 0)
    reader.read()
    log.write_text(rewritten)
    assert reader.read() == rewritten


def test_a_log_that_turns_out_to_be_a_pipe_does_not_block(tmp_path):
    os.mkfifo(tmp_path / "log")
    assert LogReader(tmp_path / "log", 0).read() == ""
