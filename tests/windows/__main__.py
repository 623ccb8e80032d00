"""Runs this folder's tests in Windows Python under Wine. Arguments go to pytest in place of the folder."""

import sys
from concurrent.futures import ThreadPoolExecutor

from tests.e2e.sandbox import leave_the_network
from tests.windows import toolchain
from tests.windows.wine import PYTHON, run, wine


def main():
    with ThreadPoolExecutor() as pool:
        packages = pool.submit(toolchain.packages)
        toolchain.debian_packages()
        git, python = pool.submit(toolchain.git), pool.submit(toolchain.python)
    leave_the_network()
    with wine(python.result(), packages.result(), git.result()) as env:
        chosen = sys.argv[1:] or ["-v", "tests/windows"]
        return run(env, PYTHON, "-m", "pytest", "-p", "no:cacheprovider", *chosen)


sys.exit(main())
