"""Installs third-party programs into a cache outside the checkout.

Every function is idempotent, safe to call from several processes, and needs no network once it has succeeded.
"""

import os
import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

CACHE = Path(os.environ.get("GOALWARD_E2E_CACHE") or Path.home() / ".cache" / "goalward-e2e")


def run(*command, cwd=None, env=None):
    """Run an installer, with `env` added to the environment. Its output is shown only if it fails."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words,
        cwd=cwd,
        env={**os.environ, "MAKEFLAGS": "", **(env or {})},  # those of the make that runs the tests
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} exited with {done.returncode}:\n{done.stdout[-4000:]}")
    return done.stdout


def once(name, recipe, build):
    """The folder CACHE/name, filled by `build(folder)` unless it already holds this `recipe`."""
    folder, stamp = CACHE / name, CACHE / f"{name}.recipe"
    with _lock(name):
        if not (folder.exists() and stamp.exists() and stamp.read_text() == recipe):
            stamp.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            build(folder)
            stamp.write_text(recipe)
    return folder


def conda(name, *packages):
    """A conda-forge environment. Its programs are in `bin`."""

    def build(folder):
        if not shutil.which("micromamba"):
            raise RuntimeError("The end-to-end tests need micromamba on PATH.")
        channel = "--override-channels", "-c", "conda-forge"
        with _lock("micromamba"):  # all environments share its downloads
            run("micromamba", "create", "-y", "-p", folder, *channel, *packages)

    return once(name, " ".join(packages), build)


def node24():
    """The prefix of Node 24, which has `bin/node` and `bin/npm`."""
    return conda("node24", "nodejs=24")


def npm(name, *packages):
    """npm packages, installed by Node 24 without their scripts. Programs are in `node_modules/.bin`."""

    def build(folder):
        path = os.pathsep.join([str(node24() / "bin"), os.environ["PATH"]])
        folder.mkdir()
        (folder / "package.json").write_text('{"private": true}')
        flags = ("--ignore-scripts", "--no-audit", "--no-fund", "--save-exact")
        run(node24() / "bin" / "npm", "install", *flags, *packages, cwd=folder, env={"PATH": path})

    return once(name, " ".join(packages), build)


def apt(*packages):
    """Debian packages, installed system-wide if any is missing."""
    with _lock("apt"):
        if all(_debian_has(package) for package in packages):
            return
        apt_get = ["apt-get", "-o", "DPkg::Lock::Timeout=600"]
        if os.geteuid():
            apt_get.insert(0, "sudo")
        run(*apt_get, "update")
        run(*apt_get, "install", "-y", "--no-install-recommends", *packages)


def _debian_has(package):
    query = subprocess.run(["dpkg-query", "-W", "-f=${Status}", package], capture_output=True, text=True)
    return query.stdout.endswith("ok installed")


def _lock(name):
    CACHE.mkdir(parents=True, exist_ok=True)
    return FileLock(CACHE / f"{name}.lock")
