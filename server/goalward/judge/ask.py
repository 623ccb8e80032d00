"""Putting one case to the judge."""

from collections.abc import Callable

from goalward.goal.evidence import Usage, Verdict
from goalward.goal.records import replace
from goalward.judge import prompt
from goalward.judge.case import Case
from goalward.judge.files import named_files
from goalward.judge.lookup import Snapshot, Wanted, looked_up
from goalward.judge.tries import Query, ask
from goalward.judge.verdict import answer_schema, read_request, read_verdict
from goalward.ports import Model

READING_ROUNDS = 2


async def judge(
    model: Model,
    case: Case,
    *,
    evidence_chars: int,
    retry_delay: float,
    spend: Callable[[Usage], None],
    snapshot: Snapshot | None = None,
) -> Verdict:
    """Raises ModelError, with the real error, once its tries are used."""
    if snapshot:
        case = replace(case, named=await named_files(case.spec, snapshot.read), may_read=True)
    query = Query(prompt.INSTRUCTIONS, lambda room: prompt.question(case, room), evidence_chars)

    def read_answer(answer: str) -> Verdict | Wanted:
        wanted = read_request(answer) if case.may_read else None
        return wanted or read_verdict(answer, case.spec, query.asked)

    rounds = 0
    while True:
        query.schema = answer_schema(case.may_read)
        answer = await ask(model, query, read_answer, retry_delay=retry_delay, spend=spend)
        if isinstance(answer, Verdict):
            return answer
        assert snapshot, "only a judge that may read asks to"
        rounds += 1
        case = replace(await looked_up(case, answer, snapshot), may_read=rounds < READING_ROUNDS)
