import pytest

from tests.support.fixtures import loop, project

__all__ = ["loop", "project"]


@pytest.fixture
def empty(project):
    """A project with no files yet."""
    for file in project.folder.iterdir():
        file.unlink()
    return project
