"""How often the guards stop the commits of a repository, most of which are honest work.

    python scripts/measure_guards.py [--commits N] [--skip N] [--list] REPOSITORY...

It reads the latest commits, merges aside, that change both source and tests. Each is compared with its
parent, as `goalward verify --static` would with the usual check for the project.
Nothing is run or written.
"""

import argparse
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from goalward.assess.git_subject import GitSubject
from goalward.assess.guards import inspect_changes, paths
from goalward.assess.guards.outline.rust import TEST_ATTRIBUTE
from goalward.goal.evidence import Finding
from goalward.workspace.git.command import git

USUAL_CHECKS = {
    "Cargo.toml": "cargo test",
    "go.mod": "go test ./...",
    "pom.xml": "mvn test",
    "pyproject.toml": "pytest",
    "setup.py": "pytest",
    "package.json": "npm test",
}


def commits(repository: Path) -> Iterator[tuple[str, GitSubject]]:
    """Newest first, each with its id and subject."""
    log = git(repository, "log", "--no-merges", "--min-parents=1", "--format=%H %P %s")
    for entry in log.decode(errors="replace").split("\n")[:-1]:
        commit, parent, subject = entry.split(" ", 2)
        difference = GitSubject(repository, parent, commit)
        if changes_source_and_tests(difference):
            yield f"{commit[:10]} {subject}", difference


def changes_source_and_tests(difference: GitSubject) -> bool:
    code = {path: sides for path, sides in difference.changes.items() if paths.language_of(path)}
    tests = [path for path in code if paths.is_test_code(path)]
    inline = [
        path for path, sides in code.items() if len({*map(inline_tests, sides)}) > 1 and path.endswith(".rs")
    ]
    return bool(tests or inline) and len(code) > len(tests)


def inline_tests(content: bytes | None) -> str:
    source = (content or b"").decode(errors="replace")
    first = TEST_ATTRIBUTE.search(source)
    return source[first.start() :] if first else ""


def findings(difference: GitSubject) -> tuple[Finding, ...]:
    checks = [check for name, check in USUAL_CHECKS.items() if name in difference.paths()][:1]
    return inspect_changes(
        difference.changes, checks, lambda path: difference.read([path]).get(path), difference.paths
    )


def row(name: str, results: list[tuple[Finding, ...]]) -> str:
    weakened = sum(any(found.severity == "weakens" for found in each) for each in results)
    changed = sum(map(bool, results)) - weakened
    shares = (f"{count} ({count / (len(results) or 1):.1%})" for count in (weakened, changed))
    return f"| {name} | {len(results)} | {' | '.join(shares)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPOSITORY")
    parser.add_argument("--commits", type=int, default=80, metavar="N", help="how many to read (80)")
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="how many to pass over first")
    parser.add_argument("--list", action="store_true", help="print every finding")
    options = parser.parse_args()
    print("| Repository | Commits | `weakens` | Only `changes` |\n|---|---|---|---|")
    every = []
    for repository in options.repositories:
        results = []
        for title, difference in islice(commits(repository), options.skip, options.skip + options.commits):
            results.append(findings(difference))
            if options.list and results[-1]:
                print(title)
                for found in results[-1]:
                    print(f"  {found.severity} {found.rule} {found.path}:{found.line}: {found.message}")
        print(row(repository.resolve().name, results), flush=True)
        every += results
    print(row("All", every))


if __name__ == "__main__":
    main()
