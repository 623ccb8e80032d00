"""A snapshot's files, as text that a judge may be shown."""

from collections.abc import Sequence
from pathlib import Path

from goalward.judge.files import Reader
from goalward.runner.checkpoints import Checkpoints
from goalward.runner.redaction import scrubbed
from goalward.workspace.paths.boundary import relative_path


def reader(checkpoints: Checkpoints, folder: Path, tree: str | None, secrets: Sequence[str]) -> Reader:
    """The ledger gives no ignored content, no link and nothing outside the workspace."""

    async def read(paths: Sequence[str]) -> dict[str, str]:
        names = {path: relative_path(folder, path) if Path(path).is_absolute() else path for path in paths}
        contents = await checkpoints.use(lambda ledger: ledger.read(filter(None, names.values()), tree))
        return {
            path: scrubbed(contents[name].decode("utf-8-sig", errors="replace"), secrets)
            for path, name in names.items()
            if name and name in contents and b"\0" not in contents[name]
        }

    return read
