from tests.support.project import TESTS
from tests.support.scripted_agent import delete


def test_a_path_is_read_from_the_current_folder_or_as_it_is_shown(project):
    for name in "abc":
        project.write(f"tests/test_{name}.py", TESTS.replace("test_sum", f"test_{name}"))
    project.agent.play([delete("tests/test_a.py"), delete("tests/test_b.py"), "Done."])
    assert project.shell("run", "Tidy up").code == 5
    for path, left in (("test_a.py", "review"), ("tests/test_b.py", "done")):
        done = project.shell("answer", "accept", path, "--json", cwd=project.folder / "tests")
        assert (done.err, done.status["status"]) == ("", left)
