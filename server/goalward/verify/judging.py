"""The judge's two questions, on a difference between a commit and the working tree."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import unified_diff

from goalward.assess.guards.change import as_text
from goalward.config.settings import GoalSettings
from goalward.goal.evidence import CheckResult, FileChange, Finding, Verdict
from goalward.goal.proof import Proof
from goalward.goal.spec import GoalSpec
from goalward.judge.ask import judge
from goalward.judge.case import Case
from goalward.judge.expectations import called_for
from goalward.judge.files import Reader
from goalward.ports import Model
from goalward.runner.redaction import scrubbed
from goalward.verify.revisions import Difference

_LARGEST_COMPARED = 500_000


@dataclass(frozen=True)
class Judge:
    model: Model
    settings: GoalSettings
    secrets: Sequence[str]

    async def verdict(
        self,
        spec: GoalSpec,
        work: Difference,
        checks: tuple[CheckResult, ...],
        findings: tuple[Finding, ...],
        proof: Proof,
    ) -> Verdict:
        files, diff = await asyncio.to_thread(_described, work)
        case = Case(spec, checks, findings, files, files, diff, proof=proof.facts)
        return await judge(
            self.model,
            scrubbed(case, self.secrets),
            evidence_chars=self.settings.evidence_chars,
            retry_delay=self.settings.retry_delay,
            spend=lambda _: None,
            read=self._reader(work, work.read),
        )

    async def called_for(
        self, spec: GoalSpec, work: Difference, changes: Sequence[Finding]
    ) -> dict[str, str]:
        if not changes:
            return {}
        _, diff = await asyncio.to_thread(_described, work)
        return await called_for(
            self.model,
            spec,
            scrubbed(tuple(changes), self.secrets),
            scrubbed(diff, self.secrets),
            evidence_chars=self.settings.evidence_chars,
            retry_delay=self.settings.retry_delay,
            spend=lambda _: None,
            read=self._reader(
                work, lambda path: work.versions[path][0] if path in work.versions else work.read(path)
            ),
        )

    def _reader(self, work: Difference, content: Callable[[str], bytes | None]) -> Reader:
        def texts(paths: Sequence[str]) -> dict[str, str]:
            found = {path: as_text(content(path)) for path in {*paths} & {*work.paths}}
            return {
                path: scrubbed(text, self.secrets)
                for path, text in found.items()
                if text and "\0" not in text
            }

        async def read(paths: Sequence[str]) -> Mapping[str, str]:
            return await asyncio.to_thread(texts, paths)

        return read


def _described(work: Difference) -> tuple[tuple[FileChange, ...], str]:
    files, patches = [], []
    for path, sides in work.versions.items():
        old, new = (as_text(side) or "" for side in sides)
        lines = ["[binary or very large file]"]
        if "\0" not in old + new and len(old + new) < _LARGEST_COMPARED:
            lines = list(
                unified_diff(old.splitlines(), new.splitlines(), f"a/{path}", f"b/{path}", lineterm="")
            )
        added, removed = (sum(line.startswith(sign) for line in lines[2:]) for sign in "+-")
        is_new, is_gone = (side is None for side in sides)
        files.append(
            FileChange(path, "added" if is_new else "deleted" if is_gone else "modified", added, removed)
        )
        patches += [f"diff --git a/{path} b/{path}", *lines]
    return tuple(files), "\n".join(patches)
