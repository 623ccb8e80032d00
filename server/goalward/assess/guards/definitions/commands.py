"""Following a check's command through makefiles, package scripts and scripts, without running it."""

import json
import posixpath
import re
from collections import deque
from collections.abc import Callable, Sequence

from msgspec import Struct

from goalward.assess.guards import paths
from goalward.assess.guards.definitions.makefile import Makefile, read_makefile
from goalward.workspace.project_files import MAKEFILES

_SEPARATORS = re.compile(r"&&|\|\||[;|\n`]|\$\((?=\w+ )")
_WORD = re.compile(r""""([^"]*)"|'([^']*)'|([^\s"']+)""")
_PREFIX = re.compile(
    r"\w+=.*|-.*|\d+[sm]?|env|exec|time|timeout|nice|command|then|do|if|else|!|uv|poetry|pipenv|pdm|run|npx"
    r"|cross-env|xvfb-run|coverage"
)
_INTERPRETER = re.compile(
    r"(ba|z|da)?sh|source|\.|python[\d.]*|py|node|tsx|ts-node|deno|ruby|perl|pwsh|powershell"
)
_OWN_FOLDER = re.compile(r"""\$\(dirname [^()]*\)|\$\{?\w*(DIR|ROOT|HERE)\w*\}?""", re.IGNORECASE)
_REFERENCE = re.compile(r"\$[({]([\w.-]+)[)}:]|\$\(call ([\w.-]+)|\{\{ ?(\w+)")
_CHECKING_NAME = re.compile(
    r"check|test|verif|valid|lint|smoke|bench|grade|accept|prove|(^|/)(ci|scripts|tools)\b"
)
_VERDICT = re.compile(r"\b(assert|exit|SystemExit|exitCode)")
_RUNNER_FILES = {"nox": "noxfile.py", "task": "Taskfile.yml", "rake": "Rakefile", "invoke": "tasks.py"}
_ALWAYS_USED = ("SHELL", ".SHELLFLAGS", "MAKEFLAGS", ".DEFAULT_GOAL")
_CHECKING_STEP = re.compile(
    r"(npx )?(eslint|tsc|prettier|biome|vitest|jest|ruff|mypy|pyright|flake8|pytest)\b[^;|&<>`$]*"
)
_REWRITES = re.compile(r" (-[uw]|--(fix|write|update|snapshot-update)\S*|format)(?!\S)")
_MOST_STEPS = 2000


class Piece(Struct, frozen=True):
    """Part of a file that a check runs."""

    kind: str
    lines: tuple[str, ...]
    check: str

    def matters(self, old: "Piece | None", new: "Piece | None") -> bool:
        if self.kind == "program":
            # The program may be the very thing to fix, so only its lines that assert or exit have to stay.
            return bool(old and set(old.lines) - set(new.lines if new else ()))
        if (
            old
            and new
            and self.kind in ("the script", "the rule")
            and _only_gains_steps(old.lines, new.lines)
        ):
            return False
        return (old and old.lines) != (new and new.lines)


def _only_gains_steps(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether the only additions are more tools that must pass and that rewrite no files."""
    before, after = ([step.strip() for line in lines for step in line.split("&&")] for lines in (old, new))
    added = [step for step in after if step not in before]
    kept = [step for step in after if step in before]
    return kept == before and all(
        _CHECKING_STEP.fullmatch(step) and not _REWRITES.search(step) for step in added
    )


class Reach:
    """What the checks run. `pieces` are keyed by file and name; `words` are those of every command met."""

    def __init__(
        self, checks: Sequence[str], read: Callable[[str], str | None], *, whole_programs: bool = False
    ) -> None:
        self._whole_programs = whole_programs
        self.pieces: dict[tuple[str, str], Piece] = {}
        self.words: set[str] = set()
        self.commands: list[str] = []
        self.folders = {"."}
        self._reader = read
        self._pending: deque[tuple[str, str]] = deque()
        for self._check in checks:
            self._pending = deque([(self._check, ".")])
            for _ in range(_MOST_STEPS):
                if not self._pending:
                    break
                self._follow(*self._pending.popleft())

    def _read(self, folder: str, name: str) -> tuple[str, str | None]:
        path = posixpath.normpath(posixpath.join(folder, name.replace("\\", "/")))
        is_plain = len(path) < 250 and not re.search(r"^(/|\.\.(/|$)|\.$|~)|[\0$*:]", path)
        return path, self._reader(path) if is_plain else None

    def _record(self, path: str, name: str, kind: str, lines: Sequence[str]) -> bool:
        is_new = (path, name) not in self.pieces
        self.pieces.setdefault((path, name), Piece(kind, tuple(lines), self._check))
        return is_new

    def _follow(self, command: str, folder: str) -> None:
        self.commands.append(command)
        self.words.update(re.findall(r"[a-z][\w-]*", command))
        for simple in _SEPARATORS.split(command)[:_MOST_STEPS]:
            words = ["".join(groups) for groups in _WORD.findall(simple.strip("@+-({}) \t"))]
            start = next((index for index, word in enumerate(words) if not _PREFIX.fullmatch(word)), None)
            if start is None:
                continue
            program, arguments = words[start], words[start + 1 :]
            name = posixpath.basename(program)
            if name == "cd" and arguments:
                folder = posixpath.normpath(posixpath.join(folder, arguments[0]))
                self.folders.add(folder)
            elif name in MAKEFILES:
                self._make(name, arguments, folder)
            elif name in ("npm", "yarn", "pnpm", "bun", "run-s", "run-p", "npm-run-all"):
                self._package_scripts(arguments, folder)
            elif name in _RUNNER_FILES:
                self._script(_RUNNER_FILES[name], folder)
            elif _INTERPRETER.fullmatch(name):
                self._interpreted(name, arguments, folder)
            elif "/" in program or "." in program:
                self._script(program, folder)

    def _interpreted(self, interpreter: str, arguments: list[str], folder: str) -> None:
        operand = next((word for word in arguments if not word.startswith("-") and word != "run"), None)
        options = arguments[: arguments.index(operand)] if operand else []
        if operand is None or "--test" in options:
            return
        if interpreter.endswith("sh") and any(re.fullmatch(r"-\w*c", option) for option in options):
            self._pending.append((operand, folder))
        else:
            self._script(operand.replace(".", "/") + ".py" if "-m" in options else operand, folder)

    def _script(self, name: str, folder: str) -> None:
        path, source = self._read(folder, name)
        if source is None or "\0" in source or (paths.is_collected(path) and not self._whole_programs):
            return
        lines = [
            line for raw in source.split("\n") if (line := raw.strip()) and not line.startswith(("# ", "//"))
        ]
        if not paths.language_of(path):
            if self._record(path, "", "script", lines):
                here = posixpath.relpath(posixpath.dirname(path) or ".", folder)
                self._pending.append((_OWN_FOLDER.sub(lambda _: here, "\n".join(lines)), folder))
        elif self._whole_programs or _CHECKING_NAME.search(path) or name in _RUNNER_FILES.values():
            self._record(path, "", "script", lines)
            self.words.update(re.findall(r"[a-z][\w-]*", source))
        else:
            self._record(path, "", "program", [line for line in lines if _VERDICT.search(line)])

    def _package_scripts(self, arguments: list[str], folder: str) -> None:
        folders, names = _split_options(arguments, ("--prefix", "-C", "--cwd", "--dir", "-w", "--workspace"))
        folder = posixpath.join(folder, *folders.values())
        path, source = self._read(folder, "package.json")
        try:
            scripts = dict(json.loads(source or "{}")["scripts"])
        except (ValueError, KeyError, TypeError, RecursionError):
            return
        for given in names:
            wanted = "test" if given == "t" else given
            matching = (
                [name for name in scripts if name.startswith(wanted[:-1])]
                if wanted.endswith("*")
                else [wanted]
            )
            for name in (prefix + each for each in matching for prefix in ("pre", "", "post")):
                if name in scripts and self._record(path, name, "the script", [str(scripts[name])]):
                    self._pending.append((str(scripts[name]), folder))

    def _make(self, tool: str, arguments: list[str], folder: str) -> None:
        options, operands = _split_options(arguments, ("-C", "-f"))
        folder = posixpath.join(folder, options.get("-C", "."))
        names = [options["-f"]] if "-f" in options else MAKEFILES[tool]
        to_read = deque([name for name in names if self._read(folder, name)[1] is not None][:1])
        files: dict[str, Makefile] = {}
        while to_read:
            path, source = self._read(folder, to_read.popleft())
            if source is not None and path not in files:
                files[path] = read_makefile(source, indented_recipes=tool == "just")
                to_read += files[path].includes
        first = [target for makefile in files.values() for target in makefile.rules if target[0] != "."][:1]
        targets = deque([*([word for word in operands if "=" not in word] or first), ".IGNORE", ".ONESHELL"])
        for name in (*_ALWAYS_USED, *(name for makefile in files.values() for name in makefile.exported)):
            self._variable(name, files, 0)
        while targets:
            target = targets.popleft()
            for path, makefile in files.items():
                if target in makefile.rules:
                    needed, recipe = makefile.prerequisites[target], makefile.rules[target]
                    # Prerequisites that are files change whenever a source is added, so only those that are
                    # rules count.
                    rules = [name for name in needed if "." not in name]
                    if self._record(path, target, "the rule", [*rules, *recipe]):
                        targets += self._expand(" ".join(rules), files, 0).split()
                        self._pending += [(self._expand(line, files, 0), folder) for line in recipe]

    def _variable(self, name: str, files: dict[str, Makefile], depth: int) -> str:
        value = "make" if name == "MAKE" else ""
        for path, makefile in files.items():
            if lines := makefile.variables.get(name):
                is_new = self._record(path, name, "the variable", lines)
                value = self._expand(" ".join(lines), files, depth + 1) if is_new else " ".join(lines)
        return value[:1000]

    def _expand(self, line: str, files: dict[str, Makefile], depth: int) -> str:
        if depth > 20:
            return line
        return _REFERENCE.sub(lambda match: self._variable("".join(match.groups("")), files, depth), line)


def _split_options(arguments: list[str], valued: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The values of the options in `valued`, and the operands."""
    options, operands = {}, []
    words = iter(arguments)
    for word in words:
        name, _, value = word.partition("=")
        if name in valued:
            options[name] = value or next(words, "")
        elif not word.startswith("-"):
            operands.append(word)
    return options, operands
