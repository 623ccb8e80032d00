"""Builds dist/goalward.vsix: the extension, with the server's wheel and its locked requirements inside."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CLIENT = ROOT / "client-vscode"


def without_local_links(markdown: str) -> str:
    """A store page cannot follow a link into the repository, and vsce refuses one."""
    return re.sub(r"\[([^\]]+)\]\((?!https?:)[^)]+\)", r"\1", markdown)


def main() -> None:
    bundle = CLIENT / "server"
    shutil.rmtree(bundle, ignore_errors=True)
    build_wheel = [
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "--target",
        "wheel",
        "--directory",
        str(bundle),
    ]
    subprocess.run(build_wheel, cwd=ROOT, check=True)
    shutil.copy(ROOT / "requirements.txt", bundle)
    shutil.copy(ROOT / "LICENSE", CLIENT)
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    (CLIENT / "CHANGELOG.md").write_text(without_local_links(changelog), encoding="utf-8")
    (ROOT / "dist").mkdir(exist_ok=True)
    subprocess.run([shutil.which("npm") or "npm", "run", "package"], cwd=CLIENT, check=True)


if __name__ == "__main__":
    main()
