import compileall
import signal
from pathlib import Path

import pytest


def pytest_configure(config):
    """Hundreds of processes import Goalward. Where Python may not write bytecode, each would compile it."""
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(Path(__file__).parents[1] / "server", quiet=2)


def pytest_sessionstart():
    """Under `nohup` or `&` these are ignored, and the processes that the tests signal would inherit that."""
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)


@pytest.fixture(scope="session", autouse=True)
def plain_pytest_in_checks():
    """A sample project's pytest would load this suite's plugins, and take five times as long to start."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        yield
