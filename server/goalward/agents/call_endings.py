"""How a tool call that did not succeed is shown. It was announced before anyone knew."""

from goalward.agents.fields import field
from goalward.ports import FAILED_CALL, Activity


def exit_code_in(*places: object) -> int | None:
    """Agents name it differently, and the protocols leave that to them."""
    codes = (field(place, key) for place in places for key in ("exit_code", "exitCode", "exit"))
    return next((code for code in codes if type(code) is int), None)


def denied(title: str) -> Activity:
    return Activity("tool", f"{FAILED_CALL} denied: {title}")


def failed(title: str, exit_code: int | None) -> Activity:
    how = f"exit code {exit_code}" if exit_code else "failed"
    return Activity("tool", f"{FAILED_CALL} {how}: {title}")
