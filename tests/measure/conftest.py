from tests.support.fixtures import loop, project

__all__ = ["loop", "project"]
