"""Has a model propose tasks for a plan. Unasked, it does so only at a terminal or with --yes."""

import asyncio

from goalward.app.adapters import AdapterFactory
from goalward.app.splitting import propose, prose_of
from goalward.cli.offers import ask, has_keyboard
from goalward.cli.output import Output
from goalward.commands.request import Request
from goalward.config.home import Home
from goalward.goal.errors import GoalwardError

_CHOICES = {"yes": "[Y]es", "no": "[n]o"}


def with_tasks(home: Home, request: Request, output: Output) -> Request:
    if not (request.options.propose or request.options.yes or has_keyboard()):
        return request
    if (prose := prose_of(request)) is None:
        return request
    output.line("Making a checklist of the plan.", dim=True)
    proposal = asyncio.run(propose(AdapterFactory(home, None), request, prose))
    listing = "\n".join([proposal.said, *(f"  {n}. {title}" for n, title in enumerate(proposal.titles, 1))])
    if request.options.yes:
        output.line(listing)
    elif not has_keyboard():
        output.line(listing)
        raise GoalwardError(proposal.kept)
    elif ask(f"{listing}\nRun them?", _CHOICES) == "no":
        raise GoalwardError(proposal.kept)
    return proposal.running(request)
