"""Plans whose tasks each ask for one file, and the steps of an agent that does them."""

from goalward.commands.request import RunOptions
from tests.support import scripted_agent as do
from tests.support.workspaces import git


def plan_of(*names):
    """A task is `- [ ] Write a.txt`, and its check is that the file is there."""
    return "# Letters\n\n" + "".join(
        f"- [ ] Write {name}.txt\n  check: test -f {name}.txt\n" for name in names
    )


def making(name):
    return [do.write(f"{name}.txt", f"{name}\n"), f"Wrote {name}."]


def giving_up(*first):
    return [*first, do.goal_tool("update_goal", status="unmet", blocker="It needs a key."), "I need a key."]


def statuses(status):
    return [task["status"] for task in status["tasks"]]


def ticks(project, name="PLAN.md"):
    return [
        line.strip()[3] != " " for line in project.read(name).splitlines() if line.strip().startswith("- [")
    ]


def ready_to_commit(project):
    project.commit_all()
    project.git("config", "user.name", "Test")
    project.git("config", "user.email", "test@example.invalid")


def history(folder):
    """Each commit after the first, oldest first: its subject and its files."""
    commits = git(folder, "rev-list", "--reverse", "HEAD").split()[1:]
    shown = (git(folder, "show", "--format=%s", "--name-only", commit).splitlines() for commit in commits)
    return [(lines[0], lines[2:]) for lines in shown]


def left_over(project):
    """What tasks that ran at once have left: worktrees, their records and their branches."""
    worktrees = git(project.folder, "worktree", "list", "--porcelain").count("worktree ") - 1
    branches = git(project.folder, "branch", "--list", "goalward*").split()
    return [*["a worktree"] * worktrees, *branches, *(project.home.state / "worktrees").glob("*")]


async def start_plan(loop, name="PLAN.md", **options):
    return await loop.do("plan", name, options=RunOptions(**options))


async def run_plan(loop, name="PLAN.md", **options):
    await start_plan(loop, name, **options)
    return await loop.stopped()
