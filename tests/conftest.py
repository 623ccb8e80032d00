import compileall
from pathlib import Path


def pytest_configure(config):
    """Hundreds of processes import Goalward. Where Python may not write bytecode, each would compile it."""
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(Path(__file__).parents[1] / "server", quiet=2)
