"""Builds dist/goalward.vsix: the extension, with the server's wheel and its locked requirements inside."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CLIENT = ROOT / "client-vscode"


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
    (ROOT / "dist").mkdir(exist_ok=True)
    subprocess.run([shutil.which("npm") or "npm", "run", "package"], cwd=CLIENT, check=True)


if __name__ == "__main__":
    main()
