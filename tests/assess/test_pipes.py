"""A failure before a pipe fails the check, in every shell."""

import shutil

import pytest

from goalward.assess.checks import run_check
from goalward.assess.pipes import watching_pipes

FAILING = [
    "false | tail -5",
    "sh -c 'echo FAILED; exit 1' 2>&1 | tail -5",
    "true && false 2>&1 | tee /dev/null | tail -5",
    "true | false 2>&1 | cat",
    "false | tail -5 && true",
    "false | yes | head -1",
    "yes | head -1 && false",
    "false | cat || exit 1",
]
PASSING = [
    "yes | head -1",
    "yes | cat | head -1 && true",
    "echo 'a | b' | grep -q '|'",
    "false || true 2>&1 | cat",
    "false | cat || true",
    "! echo a | grep b | grep c",
]
POSIX = {
    "(cd . && false) | cat": "failed",
    "for n in 1 2; do false; done | cat": "failed",
    "X=1 false |\n  cat": "failed",
    "exit 3 | cat": "failed",
    'test -z "$(grep absent /dev/null | cat)"': "passed",
    "if grep absent /dev/null | grep x; then false; fi": "passed",
    "cat <<EOF | grep -q a\na\nEOF": "passed",
}


async def outcome(command, folder):
    return (await run_check(command, folder, timeout=120, env={})).outcome


@pytest.mark.parametrize(
    "shell", [name for name in ("sh", "dash", "bash", "zsh", "fish") if shutil.which(name)]
)
async def test_only_a_reader_that_left_early_is_forgiven(shell, tmp_path, monkeypatch):
    monkeypatch.setenv("SHELL", shell)
    expected = (
        dict.fromkeys(FAILING, "failed")
        | dict.fromkeys(PASSING, "passed")
        | (POSIX if shell != "fish" else {})
    )
    assert {command: await outcome(command, tmp_path) for command in expected} == expected


async def test_the_result_has_the_command_as_written_and_the_hidden_exit_code(tmp_path):
    result = await run_check("sh -c 'echo oh; exit 7' | cat", tmp_path, timeout=120, env={})
    assert (result.command, result.exit_code, result.output) == ("sh -c 'echo oh; exit 7' | cat", 7, "oh")


def test_the_windows_shell_gets_its_own_syntax():
    assert (
        watching_pipes("pytest 2>&1 | more", "cmd.exe")
        == '(pytest 2>&1  || echo 1 >>"%GOALWARD_PIPE_CODES%") | more'
    )
