"""Real folders and repositories for the ledger's tests."""

import os
import stat
import subprocess
import sys
import sysconfig
from contextlib import contextmanager

from goalward.checkpoints.labelling.period import Period
from goalward.checkpoints.labelling.windows import Writers
from goalward.checkpoints.ledger import Ledger
from goalward.goal.evidence import ToolCall
from tests.support.waiting import until


def git(folder, *arguments, check=True, date=None):
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "true"}
    env |= {"GIT_COMMITTER_DATE": date} if date else {}
    settings = (
        "user.name=Test",
        "user.email=test@example.invalid",
        "protocol.file.allow=always",
        "gc.auto=0",
    )
    command = ["git", *(word for setting in settings for word in ("-c", setting)), *map(str, arguments)]
    result = subprocess.run(command, cwd=folder, env=env, capture_output=True)
    assert not (check and result.returncode), result.stderr
    return os.fsdecode(result.stdout).strip()


def write(folder, files):
    """None deletes."""
    for name, content in files.items():
        path = folder / name
        if content is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())


def virtual_environment(folder, installed):
    """In `folder`, with these files as its packages. It gives the interpreter."""
    venv = folder / ".venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    write(venv / sysconfig.get_path("purelib", vars={"base": "."}), installed)
    return venv / "bin" / "python"


def commit(folder, files=None, date=None):
    write(folder, files or {})
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", "Change", date=date)


def repository(folder, files=None):
    """On `main`, and with no commit unless there are files."""
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "--template=", "-b", "main")
    if files:
        commit(folder, files)
    return folder


def tree(folder, skip=".git"):
    """Every path's mode and its bytes or link target."""
    found = {}
    for path in folder.iterdir():
        mode = path.lstat().st_mode
        if path.name == skip:
            continue
        if stat.S_ISDIR(mode):
            found[path.name] = mode, None
            found |= {f"{path.name}/{name}": value for name, value in tree(path, skip).items()}
        else:
            found[path.name] = mode, path.readlink() if stat.S_ISLNK(mode) else path.read_bytes()
    return found


class Run:
    """A started ledger, with the turns counted."""

    def __init__(self, folder, state, patterns=(), goal="goal"):
        self.folder, self.state, self.goal = folder, state, goal
        self.turns = 0
        self.reopen().start(patterns, self.idle)

    @property
    def idle(self):
        return Period("idle", self.turns + 1)

    def reopen(self):
        self.ledger = Ledger(self.state, self.folder, self.goal)
        return self.ledger

    def begin(self, kind="turn"):
        self.ledger.snapshot(Period(kind, self.turns + (kind != "checks")))

    def end(self, edited=(), command=None, swept_at=None):
        self.turns += 1
        calls = [ToolCall("edit", "Edit", tuple(edited)), ToolCall("execute", "Run", command=command)]
        self.last = self.ledger.snapshot(self.idle, Writers.of(self.folder, calls), swept_at)
        return kinds(self.last.files)

    @contextmanager
    def attempt(self, **ending):
        self.begin()
        yield
        self.end(**ending)

    def turn(self, files, **ending):
        with self.attempt(**ending):
            write(self.folder, files)
        return kinds(self.last.files)

    def save(self, name, text, base_known=True):
        """As the user does, in an editor."""
        file = self.folder / name
        base = file.read_bytes() if base_known and file.exists() else None
        file.write_text(text)
        self.ledger.note_edit(file, "saved", base, text.encode())

    def authors(self):
        return {file.path: file.author for file in self.ledger.files(everyone=True)}

    def changed(self, turn=None):
        return kinds(self.ledger.files(turn))

    def changed_lines(self, turn=None):
        lines = self.ledger.diff(turn).splitlines()
        return [line for line in lines if line.startswith(("+", "-")) and not line.startswith(("+++", "---"))]

    def rollback(self, turn=0, unsaved=(), **options):
        self.ledger.snapshot(self.idle)
        return self.ledger.rollback(turn, unsaved=unsaved, **options)

    def revert(self, paths):
        self.ledger.snapshot(self.idle)
        return self.ledger.revert(paths, unsaved=())

    def undo(self, unsaved=()):
        self.ledger.snapshot(self.idle)
        return self.ledger.undo_restore(unsaved=unsaved)


def kinds(files):
    return {file.path: file.change for file in files}


def outcome(report):
    """The files that a restore changed, and why it left others."""
    return report.changed, report.left


def let_the_clock_tick(folder):
    """Until a file written now gets a later time than any written so far."""
    clock = folder / "clock"
    clock.touch()
    then = clock.stat().st_mtime_ns
    until(lambda: clock.touch() or clock.stat().st_mtime_ns > then, "the file system's clock to tick")
    return then
