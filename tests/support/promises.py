"""What must hold at every `done` and after every rollback. It looks at the files, not at the records."""

import subprocess

from tests.support.workspaces import tree


def texts(folder):
    return {name: content.decode() for name, (_, content) in tree(folder).items() if content is not None}


def assert_done_is_true(project, start, check, outputs=()):
    """`start` is `texts` of the workspace before the goal. The judge's last question is the evidence."""
    now, evidence = texts(project.folder), project.judge.requests[-1].text
    assert subprocess.run(check, shell=True, cwd=project.folder, capture_output=True).returncode == 0
    for name in (start.keys() | now.keys()) - set(outputs):
        old, new = (set(files.get(name, "").splitlines()) for files in (start, now))
        assert name in evidence or start.get(name) == now.get(name), f"{name} was not in the evidence"
        for line in [f"+{line}" for line in new - old] + [f"-{line}" for line in old - new]:
            assert line in evidence, f"{name}: {line} was not in the evidence"


def assert_rollback_loses_nothing(project, goalward, target, untouchable, exposed=(), outputs=()):
    """Lines that are `untouchable` stay. Those that are `exposed` may go, and then an undo returns them."""

    def files():
        return {name: text for name, text in texts(project.folder).items() if name not in outputs}

    def lines():
        return {(name, line) for name, text in files().items() for line in text.splitlines()}

    before, had = files(), lines()
    moves = [
        record
        for record in goalward("rollback", str(target))
        if record.get("action") in ("restore", "delete")
    ]
    after = files()
    assert not {(name, line) for name, line in had - lines() if line in untouchable}, "the user's lines went"
    assert {move["path"] for move in moves} - set(outputs) == {
        name for name in before.keys() | after.keys() if before.get(name) != after.get(name)
    }
    assert all((move["action"] == "delete") == (move["path"] not in texts(project.folder)) for move in moves)
    if moves:
        goalward("rollback", "undo")
        assert files() == before
        assert {line for _, line in had if line in exposed} <= {line for _, line in lines()}
    return after
