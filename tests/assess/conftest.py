import pytest

from tests.support.fixtures import loop, project

__all__ = ["loop", "project"]


@pytest.fixture
def empty(project):
    """A project with no files yet."""
    for file in project.folder.iterdir():
        file.unlink()
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    return project
