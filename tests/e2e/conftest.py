"""Real editors and agents, on a scripted model.

A test module that needs programs has a function `install()`. Those of the selected modules are called
first, and then the whole run leaves the network.
"""

from pathlib import Path

import pytest

from tests.e2e.sandbox import leave_the_network
from tests.support.scripted_model import ScriptedModel


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session):
    modules = {item.module: None for item in session.items if Path(__file__).parent in item.path.parents}
    if session.config.option.collectonly or not modules:
        return
    for module in modules:
        if hasattr(module, "install"):
            module.install()
    leave_the_network()


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted
