import pytest

from goalward.commands.request import Request
from goalward.commands.specifying import specify
from tests.support.workspaces import write


@pytest.mark.parametrize(
    ("goal", "files", "offers"),
    [
        ("make tests pass", {"tests/test_a.py": ""}, ()),
        ("make check digits optional", {"Makefile": "test:\n"}, ()),
        ("Get make check to pass", {"GNUmakefile": "check: lint\n"}, ("make check",)),
        ("Get cd web && make lint to pass", {"web/Makefile": "lint:\n"}, ("cd web && make lint",)),
        ("Get `make check` to pass", {}, ("make check",)),
        ("just test the login, then go build a page", {}, ()),
        ("Get just test and go vet to pass", {"justfile": "test:\n", "go.mod": ""}, ("just test", "go vet")),
    ],
)
def test_words_are_a_command_only_if_the_project_has_it(tmp_path, goal, files, offers):
    write(tmp_path, files)
    assert specify(Request("set", goal, tmp_path))[0].checks == offers
