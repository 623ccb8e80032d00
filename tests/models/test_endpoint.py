import contextlib
import json
import socket
import traceback

import pytest

from goalward.goal.evidence import Usage
from goalward.models.endpoint import EndpointModel
from goalward.models.replies import read_completion
from goalward.ports import Completion, ModelError
from tests.support.scripted_model import Answer, Held, HttpError, ScriptedModel

KEY = "sk-" + "5d1e8b7a" * 4


@pytest.fixture
def server():
    with ScriptedModel() as server:
        yield server


@contextlib.asynccontextmanager
async def opened(url, key=KEY, timeout=60):
    model = EndpointModel(url, "judge", key, timeout)
    try:
        yield model
    finally:
        await model.close()


async def complete(url, question="Question", **options):
    async with opened(url, **options) as model:
        return await model.complete("Instructions", question, 500)


async def test_one_plain_request(server):
    server.judge.play(Answer("Ответ 🎉", output_tokens=70, reasoning_tokens=30, cost=0.01, cut_off=True))
    assert await complete(server.url) == Completion("Ответ 🎉", Usage(70, 100, 0.01), truncated=True)
    [request] = server.judge.requests
    assert request.messages == [("system", "Instructions"), ("user", "Question")]
    assert set(request.body) == {"model", "messages", "max_tokens"}
    assert request.headers["authorization"] == f"Bearer {KEY}"


async def test_missing_usage_is_estimated(server):
    server.judge.play(Answer("x" * 40, output_tokens=None))
    assert (await complete(server.url)).usage == Usage(10, 5, estimated=True)


@pytest.mark.parametrize("refused", [["max_tokens"], ["max_tokens", "max_completion_tokens"]])
async def test_a_refused_output_limit_is_renamed_or_dropped_for_good(server, refused):
    def answer(request):
        names = [name for name in refused if name in request.body]
        return HttpError(400, f"Unsupported parameter: '{names[0]}'") if names else "Fine"

    server.judge.play(answer)
    async with opened(server.url) as model:
        assert [(await model.complete("i", "q", 500)).text for _ in range(2)] == ["Fine", "Fine"]
    assert len(server.judge.requests) == len(refused) + 2


@pytest.mark.parametrize(
    ("failure", "fix", "permanent"),
    [
        (HttpError(401, f"Incorrect API key: {KEY}"), "api_key_env", True),
        (HttpError(401, f"Incorrect API key: {KEY[:11]}********{KEY[-8:]}."), "api_key_env", True),
        (HttpError(404, "No such model"), 'goal_judge.model ("judge")', True),
        (HttpError(400, "The maximum context length is 4096 tokens"), "evidence_chars", True),
        (HttpError(429, "You exceeded your current quota"), "Add credit", True),
        (HttpError(429, "Slow down"), "Slow down", False),
        (HttpError(500, f"Crashed on {KEY}"), "HTTP 500: Crashed", False),
    ],
)
async def test_an_error_names_the_fix_and_never_the_key(server, failure, fix, permanent):
    server.judge.play(failure)
    with pytest.raises(ModelError) as error:
        await complete(server.url)
    assert fix in str(error.value) and error.value.permanent == permanent
    assert KEY[3:11] not in "".join(traceback.format_exception(error.value))
    assert len(server.judge.requests) == 1


async def test_the_key_is_kept_out_of_questions_and_answers(server):
    server.judge.play(f"It is {KEY}")
    assert (await complete(server.url, f"A check printed {KEY} and \udcff")).text == "It is [key]"
    assert server.judge.requests[0].last("user") == "A check printed [key] and ?"


@pytest.mark.parametrize("key", [None, KEY])
async def test_openais_variables_do_not_reach_another_server(server, monkeypatch, key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "for-openai")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/for-openai")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: for-openai\nauthorization: Bearer for-openai")
    server.judge.play("Fine")
    await complete(server.url, key=key)
    assert "for-openai" not in repr(server.judge.requests)


async def test_a_server_that_never_answers(server):
    server.judge.play(Held("Late"))
    with pytest.raises(ModelError, match=r"goal_judge\.timeout"):
        await complete(server.url, timeout=0.2)


async def test_a_server_that_is_not_running():
    with socket.socket() as deaf:  # it keeps the port from other tests' servers
        deaf.bind(("127.0.0.1", 0))
        port = deaf.getsockname()[1]
        with pytest.raises(ModelError, match=f"Cannot reach http://127.0.0.1:{port}/v1"):
            await complete(f"http://127.0.0.1:{port}/v1")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("<html>Sign in</html>", "ends in /v1"),
        ('{"choices": []}', "ends in /v1"),
        ('{"choices": "x"}', "ends in /v1"),
        ('{"error": {"message": "Provider is overloaded"}}', "Provider is overloaded"),
    ],
)
def test_a_success_that_holds_no_answer(body, message):
    with pytest.raises(ModelError, match=message):
        read_completion(body, "", "the server")


def test_thinking_is_counted_and_not_read():
    content = [{"type": "thinking", "thinking": "done?"}, {"type": "text", "text": "No"}]
    usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 52, "cost": "free"}
    body = json.dumps({"choices": [{"message": {"content": content}}], "usage": usage})
    assert read_completion(body, "", "the server") == (Completion("No", Usage(42, 10)), 10)
