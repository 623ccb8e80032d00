"""What the reviewer is asked. It does not get the working agent's words, so that it looks for itself."""

from collections.abc import Collection, Sequence

from goalward.assess.review.collecting import MOST_TESTS
from goalward.assess.review.reply import FORM
from goalward.goal.objections import Objection, Round, every
from goalward.goal.spec import GoalSpec
from goalward.goal.text import fenced
from goalward.judge.quoting import Quoter

_TASK = """\
You are reviewing another agent's work. Its checks pass. Find out whether it does only part of what the goal \
asks, or breaks something that used to work.

Your folder is a throwaway copy of the project, with the work in it. It has the installed packages and no \
other ignored file, so a test that needs one may fail here. Stay inside it, and fix nothing."""

_METHOD = f"""\
# How to review
Try the goal's own examples. Then try their siblings: other inputs of the same kind, and other callers of \
the changed code. Then try what worked before the change.

An objection counts only with a test that fails now, and that one of the checks runs. It also needs grounds: \
either quote the words of the goal that call for that behaviour, or the test must pass on the old code. Ask \
for nothing beyond the goal. Goalward runs each test itself, and gives those that fail to the other agent.

- Give at most {MOST_TESTS} objections. Finding none is a good result, if you have tried.
- Put each test in a new test file of its own, in the project's style, where the checks will find it. If \
they run only certain files, add new tests to one of those, and change none of its lines.
- Run it, and see that it fails for the reason that you claim. It must need no other new or changed file: \
all else in this copy is thrown away.
- Nobody is there to approve a request. You may read and edit files here, and run the checks or their test \
runner. Other commands may be refused, so try things out as tests. If your own sandbox cannot start here, \
ask to run those commands outside it."""

_ANSWER = f"""\
# Your answer
End with this JSON object. `claim` says in a sentence what goes wrong, and `test` is the file with the test. \
Leave `quote` empty for something that used to work. `opinions` are for what you cannot show with a test: \
the user reads them, and they hold nothing up. Either list may be empty.
{FORM}"""


def question(spec: GoalSpec, diff: str, earlier: Sequence[Round], wrong: Collection[str]) -> str:
    quoter = Quoter()
    goal = [f"[{name}]\n{text}" for name, text in spec.criteria().items()]
    parts = [_TASK, "# The goal", *(goal or ["None was given, so look only for what used to work."])]
    if spec.context:
        parts.append(
            f"It is one task of a plan. This is background, and no part of the goal:\n{spec.context}"
        )
    parts += ["# The checks\n" + fenced("\n".join(spec.checks)), f"# The work\n{quoter.notice}"]
    parts.append(quoter.quote(diff.strip("\n")))
    if points := [_settled(each, wrong) for each in every(earlier)]:
        parts.append("# An earlier review\nDo not raise these again.\n" + quoter.quote("\n".join(points)))
    return "\n\n".join([*parts, _METHOD, _ANSWER])


def _settled(objection: Objection, wrong: Collection[str]) -> str:
    if not objection.was_shown:
        return f"- Noted as an opinion: {objection.claim}"
    return f"- {'Overruled by the user' if objection.is_among(wrong) else 'Mended'}: {objection.claim}"
