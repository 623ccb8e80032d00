from tests.support.project import FIXED
from tests.support.scripted_agent import write
from tests.support.scripted_model import verdict


async def test_the_judge_reads_the_snapshot_and_never_an_ignored_file(project, loop):
    for name, text in {"PLAN.md": "Add a median", ".env": "TOKEN=hidden", ".gitignore": ".env"}.items():
        project.write(name, text)
    (project.folder / "link.txt").symlink_to(".env")
    project.write("../outside.txt", "hidden")
    project.agent.play([write("calc.py", FIXED), "Fixed."])
    wanted = [str(project.folder / "test_calc.py"), ".env", "link.txt", "../outside.txt", ".git/config"]
    project.judge.play(verdict("read", files=wanted), verdict("done"))
    assert (await loop.run("Do everything in PLAN.md, with the token in .env"))["status"] == "done"
    first, second = (request.last("user") for request in project.judge.requests)
    assert "Add a median" in first and "calc.py (+1 -1), by the agent" in first
    assert ("class AddTest" in first, "class AddTest" in second, "hidden" in second) == (False, True, False)
