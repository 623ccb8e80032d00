"""A new Wine installation, in which Windows Python imports this checkout."""

import os
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

from tests.e2e.sandbox import clean_env
from tests.windows.toolchain import ROOT

# As users install it. There, `python.exe` is a launcher, and the interpreter is its child.
ENVIRONMENT = "with space"
PYTHON = rf"C:\{ENVIRONMENT}\Scripts\python.exe"
# Nothing is to be downloaded or shown, or to hold a crashed program. The mount manager slows every `stat`.
_TURNED_OFF = ("mscoree", "mshtml", "winemenubuilder.exe", "winedbg.exe", "mountmgr.sys")


@contextmanager
def wine(python, packages, git):
    """Yields the environment to run `wine` in. Whatever is still running afterwards is ended."""
    with tempfile.TemporaryDirectory(prefix="goalward-wine-") as home:
        env = clean_env(home) | {
            "WINEPREFIX": f"{home}/prefix",
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": ",".join(_TURNED_OFF) + "=",
            "WINEPATH": ";".join(map(_on_windows, (python, python / "Library" / "bin", git))),
        }
        del env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]  # here it is the suite itself that runs
        Path(env["WINEPREFIX"]).mkdir()
        subprocess.run(["wineserver", "--persistent"], env=env, check=True)
        try:
            # This starts Wine's services too, which would hold a pipe open.
            quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            subprocess.run(["wine", "winecfg", "-v", "win10"], env=env, check=True, **quiet)
            if run(env, python / "python.exe", "-m", "venv", "--without-pip", rf"C:\{ENVIRONMENT}"):
                raise RuntimeError("Windows Python does not run under this Wine.")
            site = Path(env["WINEPREFIX"], "drive_c", ENVIRONMENT, "Lib", "site-packages")
            lines = (
                f"import site; site.addsitedir({_on_windows(packages)!r})",
                _on_windows(ROOT / "server"),
                "import _winapi; vars(_winapi).pop('CopyFile2', None)",  # Wine 8 lacks it
            )
            (site / "goalward.pth").write_text("\n".join(lines), encoding="utf-8")
            yield env
        finally:
            subprocess.run(["wineserver", "--kill"], env=env)
            subprocess.run(["wineserver", "--wait"], env=env)


def run(env, *words):
    """The exit code. Python cannot start with a Linux file as a standard stream, so it gets pipes."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    program = subprocess.Popen(["wine", *words], cwd=ROOT, env=env, **pipes)
    program.stdin.close()

    def show():
        while printed := program.stdout.read1():
            os.write(1, printed)

    reader = threading.Thread(target=show, daemon=True)
    reader.start()
    code = program.wait()
    reader.join(2)  # a stray process may have inherited the pipe
    return code


def _on_windows(path):
    return "Z:" + str(path).replace("/", "\\")
