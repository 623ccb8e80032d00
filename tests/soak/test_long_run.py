import subprocess

import psutil
import pytest

from tests.support.project import Project
from tests.support.scripted_agent import hold, say, write
from tests.support.scripted_model import ScriptedModel, verdict
from tests.support.waiting import until

TURNS = 500
MEGABYTE = 1024 * 1024


@pytest.mark.timeout(900)
def test_memory_open_files_and_prompts_stay_flat_over_500_turns(tmp_path):
    busy = [write("notes.txt", "turn {turn}"), say("A long account of turn {turn}. ", times=400)]
    with ScriptedModel() as model:
        project = Project(tmp_path, model)
        project.agent.play(
            *[busy] * 99, [hold("early"), *busy], *[busy] * (TURNS - 101), [hold("late"), *busy]
        )
        project.judge.play(*[verdict("continue", "Not yet.")] * (TURNS - 1), verdict("done"))
        goal = f"Keep going --max-turns {TURNS}\ncheck: seq 2000; cat notes.txt; grep -q {TURNS} notes.txt"
        goal += "\nconstraints: add no file"  # so the judge is asked although the check fails
        owner = project.start("run", goal, stdout=subprocess.DEVNULL, stderr=None)
        try:
            readings = []
            for name in ("early", "late"):
                marker = project.agent.folder / "agent.taken"
                turn = 100 if name == "early" else TURNS
                until(lambda at=turn, file=marker: file.exists() and file.stat().st_size >= at, name, 800)
                until(lambda held=name: project.agent.holding(held))
                process = psutil.Process(owner.pid)
                readings.append((process.memory_info().rss, process.num_fds(), len(process.children(True))))
                project.agent.release(name)
            assert owner.wait() == 0
        finally:
            project.close()

    (early_memory, *early_handles), (late_memory, *late_handles) = readings
    assert late_memory - early_memory < 4 * MEGABYTE
    assert all(late <= early + 1 for early, late in zip(early_handles, late_handles, strict=True))
    for prompts in (project.agent.prompts, [request.text for request in project.judge.requests]):
        assert len(prompts) == TURNS
        assert max(map(len, prompts[100:-1])) <= len(prompts[100]) * 1.02
