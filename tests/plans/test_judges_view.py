from tests.support.scripted_agent import write


async def test_the_judge_has_the_tasks_that_are_done(project, loop):
    titles = [f"Add feature {letter}" for letter in "ABCDEFGHIJ"]
    project.write(
        "PLAN.md",
        "".join(f"- [x] {title}\n" for title in titles[:-1])
        + f"- [ ] {titles[-1]}\n- [ ] Log all of the above\n",
    )
    project.commit_all()
    project.agent.play([write("work{turn}.txt", "x"), "Done."])
    assert (await loop.run("--plan PLAN.md"))["status"] == "done"
    listing = project.judge.requests[-1].last("user").partition("tasks that were done before this one")[2]
    assert all(title in listing for title in titles)


async def test_a_task_starts_from_what_the_benchmark_printed_after_the_last(project, loop):
    project.write("time.txt", "0")
    project.write(
        "PLAN.md", "check: sed 's/.*/lasted & ms/' time.txt\n\n- [ ] Make it fast\n- [ ] Make it faster\n"
    )
    project.commit_all()
    project.agent.play([write("time.txt", "90"), "Done."], [write("time.txt", "5"), "Done."])
    assert (await loop.run("--plan PLAN.md"))["status"] == "done"
    assert "lasted 90 ms" in project.agent.prompts[1] and "lasted 90 ms" in project.judge.requests[1].text
