"""The shell's commands and flags, built from the command table."""

import shlex
import sys
from collections.abc import Callable
from typing import Any

import click

from goalward import __version__
from goalward.cli.invocation import invoke, refuse
from goalward.cli.words import GoalCommand
from goalward.commands.table import COMMANDS, Command

JSON = click.Option(["--json", "as_json"], is_flag=True, help="Print JSON Lines, the status object last.")
AGENT = click.Option(
    ["--agent"],
    metavar="NAME_OR_COMMAND",
    help="The ACP agent. Default: the configured one, or the first on PATH.",
)
GOAL = click.Option(["--goal"], metavar="ID", help="The goal, by its id or the start of it. See `list`.")
DETACH = click.Option(["--detach"], is_flag=True, help="Run in the background, and return at once.")
MODEL = click.Option(["--model"], metavar="NAME", help="The agent's model, where it offers a choice.")
FALLBACK = click.Option(
    ["--fallback"],
    metavar="NAME_OR_COMMAND",
    multiple=True,
    help="An agent that takes over at a usage limit or a lasting failure. Repeats.",
)
REVIEWER = click.Option(
    ["--reviewer"],
    metavar="NAME_OR_COMMAND",
    help="A second agent that tries to break finished work, in a copy. Or `none`.",
)
FRESH = click.Option(["--fresh"], is_flag=True, help="Go on in a new conversation, with a short hand-over.")
LIMITS_AND_APPROVALS = [
    click.Option(["--tokens"], metavar="COUNT", help="Limit on generated tokens, such as 100k."),
    click.Option(["--max-turns", "--max-iterations"], metavar="COUNT", help="Limit on turns. Default: 20."),
    click.Option(["--max-time"], metavar="TIME", help="Limit on running time, such as 45m."),
    click.Option(["--max-cost"], metavar="AMOUNT", help="Limit on the cost that the agent reports."),
    click.Option(["--fresh-every"], metavar="COUNT", help="Begin a new conversation after so many turns."),
    click.Option(
        ["--approve"], type=click.Choice(["ask", "edits", "all"]), help="What the agent may do unasked."
    ),
    click.Option(
        ["--allow"], metavar="COMMAND", multiple=True, help="Let commands that start so run unasked."
    ),
]
MEASURE = [
    click.Option(["--measure"], metavar="COMMAND", help="A command whose last printed number is the result."),
    click.Option(["--target"], metavar="TARGET", help='What that must reach: "<= 50", ">= 90" or -20%.'),
]
NEW_GOAL = [
    click.Option(
        ["--file"], type=click.Path(allow_dash=True), help="Read the goal from a file, or - for the input."
    ),
    click.Option(["--check"], metavar="COMMAND", multiple=True, help="A command that must pass. Repeats."),
    click.Option(["--yes"], is_flag=True, help="Take the checks on offer, and a worktree's setup."),
    click.Option(["--prove"], is_flag=True, help="Require a check or a test that failed before to pass."),
    DETACH,
    click.Option(
        ["--worktree"], is_flag=True, help="Run on a branch and in a folder of its own. See `merge`."
    ),
    click.Option(["--commit"], is_flag=True, help="Commit the work once it is done, with the hooks."),
    AGENT,
    MODEL,
    FALLBACK,
    REVIEWER,
    *LIMITS_AND_APPROVALS,
]
DRY_RUN = click.Option(["--dry-run"], is_flag=True, help="Print how the goal is read, and run nothing.")
PLAN = click.Option(["--plan"], type=click.Path(), help="Run a plan's open tasks, each as a goal of its own.")
JOBS = click.Option(
    ["--jobs"],
    type=int,
    metavar="N",
    help="Run up to N tasks at once, each in a worktree. It implies --commit.",
)
TASK = click.Option(["--task"], metavar="ID", multiple=True, help="Run only this task of the plan. Repeats.")
PROPOSE = click.Option(["--propose"], is_flag=True, help="Have the judge's model write the plan's checklist.")
FLAGS = {
    "plan": [TASK, JOBS, PROPOSE, *NEW_GOAL[1:], DRY_RUN],
    "set": [PLAN, TASK, JOBS, PROPOSE, *NEW_GOAL, *MEASURE, DRY_RUN],
    "draft": [*NEW_GOAL, *MEASURE],
    "resume": [DETACH, FRESH, AGENT, MODEL, FALLBACK, REVIEWER, *LIMITS_AND_APPROVALS],
    "doctor": [AGENT],
}


# The everyday commands come first. One that is not named here is listed last.
GROUPS = {
    "Every day": ("run", "status", "show", "diff", "say", "answer", "stop", "resume"),
    "Plans and the morning after": ("plan", "list", "attach", "report", "log", "merge"),
    "Steering": ("pause", "subgoal", "wait", "unwait", "draft", "apply"),
    "Undoing": ("rollback", "back", "clear", "history"),
    "Without an agent": ("verify", "demo"),
}


class Shell(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        grouped = {name for names in GROUPS.values() for name in names}
        rest = [name for name, each in self.commands.items() if not (each.hidden or name in grouped)]
        for title, names in {**GROUPS, "Setting up": rest}.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{name:10}", self.commands[name].get_short_help_str(200)) for name in names]
                )

    def invoke(self, ctx: click.Context) -> Any:
        """A script gets its error record and status object for bad usage too."""
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            if "--json" not in sys.argv:
                raise
            sys.exit(refuse(error.format_message()))


@click.group(cls=Shell, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, message="%(prog)s %(version)s")
@click.option("--json", "as_json", is_flag=True, hidden=True)
def shell(as_json: bool) -> None:
    """Keep a coding agent working until its goal is proven met.

    \b
    goalward run "Make the parser keep commas" --check "pytest -q"

    `run` and `resume` exit with 0 done, 2 bad usage or configuration, 3 paused, 4 blocked, 5 review.
    """


@shell.command(help="Run the language server on stdio.")
@click.option("--stdio", is_flag=True, hidden=True)
def serve(stdio: bool) -> None:
    from goalward.lsp import server

    sys.exit(server.serve())


@shell.command(params=[JSON], help="Watch the real loop catch a scripted agent. Needs no key or network.")
def demo(as_json: bool) -> None:
    from goalward.cli.demo import run_demo

    sys.exit(run_demo(_wants_json(as_json)))


@shell.command(
    params=[*MEASURE, REVIEWER, JSON],
    short_help="Assess work that is already there.",
    help="Assess the work since a commit: run the checks, the guards and the new tests on the old source. "
    "Nothing is stored. Exits with 0 if all is well, 1 if it is not done, 2 if there is nothing to "
    "verify, and 5 for review.",
)
@click.option("--base", metavar="REV", help="The commit or branch that the work began from.")
@click.option("--check", metavar="COMMAND", multiple=True, help="A command that must pass. Repeats.")
@click.option("--file", type=click.Path(allow_dash=True), help="Read the goal from a file.")
@click.option("--prove", is_flag=True, help="Require a check or a test that failed before to pass.")
@click.option("--static", is_flag=True, help="Only read the changes: run no command.")
@click.option("--trust", is_flag=True, help="Run the checks in .goalward.yaml as it is at the base.")
@click.option("--accept", metavar="ID|PATH|all", multiple=True, help="Findings that are right. Repeats.")
@click.option(
    "--format",
    type=click.Choice(["text", "github"]),
    default="text",
    help="github also writes annotations and a step summary, and finds and fetches the base.",
)
@click.argument("words", nargs=-1, metavar="[GOAL]")
def verify(words: tuple[str, ...], as_json: bool, **flags: Any) -> None:
    from goalward.cli.verify import run_verify

    sys.exit(run_verify(" ".join(words), flags, _wants_json(as_json)))


@shell.command(params=[GOAL, JSON], help="Follow a goal, and answer its questions. Ctrl-C leaves it running.")
@click.argument("named", required=False, metavar="[ID]")
def attach(named: str | None, goal: str | None, as_json: bool) -> None:
    sys.exit(invoke("attach", "", {"goal": goal if named is None else named}, _wants_json(as_json)))


@shell.command(help="Put Goalward's plugin into Claude Code or Codex, so that goals can be set there.")
@click.argument("client", metavar="claude|codex", type=click.Choice(["claude", "codex"]))
@click.option("--remove", is_flag=True, help="Take it out again.")
def install(client: str, remove: bool) -> None:
    from goalward.cli.install import run_install

    sys.exit(run_install(client, remove))


@shell.command(help="Print the completion script for a shell.")
@click.argument("kind", metavar="bash|zsh|fish", type=click.Choice(["bash", "zsh", "fish"]))
def completion(kind: str) -> None:
    from click.shell_completion import shell_complete

    sys.exit(shell_complete(shell, {}, "goalward", "_GOALWARD_COMPLETE", f"{kind}_source"))


def _wants_json(as_json: bool) -> bool:
    return as_json or bool(click.get_current_context().find_root().params["as_json"])


def _callback(command: Command) -> Callable[..., None]:
    def run(words: tuple[str, ...], as_json: bool, **flags: Any) -> None:
        if words == ("-h",):
            click.echo(click.get_current_context().get_help())
        elif command.name == "help" and not _wants_json(as_json) and not words:
            click.echo(click.get_current_context().find_root().get_help())
        elif command.name == "plan":
            sys.exit(invoke("set", "", {**flags, "plan": " ".join(words)}, _wants_json(as_json)))
        else:
            text = shlex.join(words) if command.name == "rollback" else " ".join(words)
            sys.exit(invoke(command.name, text, flags, _wants_json(as_json)))

    return run


def _add(command: Command, name: str, *, hidden: bool = False) -> None:
    words = click.Argument(
        ["words"],
        nargs=-1,
        type=click.UNPROCESSED,
        metavar="FILE" if command.name == "plan" else command.usage,
    )
    shell.add_command(
        (GoalCommand if command.name in ("set", "draft", "plan") else click.Command)(
            name,
            callback=_callback(command),
            params=[words, *FLAGS.get(command.name, []), GOAL, JSON],
            help=command.summary,
            short_help=command.summary,
            hidden=hidden,
            # Flags that are not ours are the user's text, or the command's own words.
            context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
        )
    )


_add(COMMANDS["set"], "run")
for _command in COMMANDS.values():
    _add(_command, _command.name, hidden=_command.name in ("set", "replace"))
