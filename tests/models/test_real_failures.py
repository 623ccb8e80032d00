"""Judges that fail as real servers do. The wordings are the providers'; the server is scripted."""

import json
import socket
import threading
import time
from email.utils import formatdate
from functools import partial

import pytest

from goalward.goal.spec import GoalSpec
from goalward.judge.ask import judge
from goalward.judge.case import Case
from goalward.models.context import was_cut
from goalward.models.editor import EditorModel
from goalward.models.endpoint import EndpointModel
from goalward.models.proxies import proxy_for
from goalward.models.replies import read_completion, refusal_within
from goalward.ports import ModelError, RateLimited
from tests.support.scripted_model import Answer, HttpError, ScriptedModel, verdict

LINES = "".join(f"+total_{n} = price({n}) * rate\n" for n in range(200))
DIFF = "".join(f"diff --git a/{n}.py b/{n}.py\n{LINES}" for n in range(25))
DONE = verdict("done")


@pytest.fixture
def server(monkeypatch):
    for name in ("http", "https", "all", "no"):
        monkeypatch.delenv(f"{name}_proxy", raising=False)
        monkeypatch.delenv(f"{name.upper()}_PROXY", raising=False)
    with ScriptedModel() as server:
        yield server


@pytest.fixture
async def model(server):
    model = EndpointModel(server.url, "judge", None, 60)
    yield model
    await model.close()


async def ask(model, goal="Add the totals", spend=lambda _: None):
    return await judge(
        model, Case(GoalSpec(goal), diff=DIFF), evidence_chars=60_000, retry_delay=0, spend=spend
    )


async def ask_at(url, key=None):
    model = EndpointModel(url, "judge", key, 60)
    try:
        return await ask(model)
    finally:
        await model.close()


def cutting(context, request):
    """Like Ollama. Without the start of the question, it says done."""
    tokens = int(len(request.text) / 3.2)
    said = DONE if tokens > context else verdict("continue")
    return Answer(said.text, input_tokens=min(tokens, context))


@pytest.mark.parametrize("context", [2_048, 4_096, 6_000, 16_384])
async def test_a_question_that_was_cut_is_fitted_and_asked_again(server, model, context):
    server.judge.play(partial(cutting, context))
    spent = []
    assert (await ask(model, spend=spent.append)).verdict == "continue"
    assert len(server.judge.requests) == len(spent) == 2
    assert (await ask(model)).verdict == "continue"
    assert len(server.judge.requests) == 3, "the size is remembered"


async def test_a_goal_that_cannot_fit_gets_no_verdict(server, model):
    server.judge.play(partial(cutting, 2_048))
    with pytest.raises(ModelError, match=r"only 2,048 tokens.*OLLAMA_CONTEXT_LENGTH") as error:
        await ask(model, "Add the totals. " * 1_000)
    assert error.value.permanent


@pytest.mark.parametrize(
    ("prompt", "tokens"),
    [("word " * 5_000, 5_010), ("=" * 60_000, 1_100), (" " * 60_000, 1_100), (DIFF, 100)],
)
def test_text_that_packs_well_is_not_taken_for_cut(prompt, tokens):
    assert not was_cut(prompt, tokens)


async def test_an_overflow_is_fitted(server, model):
    def refusing(request):
        tokens = len(request.text) // 3
        said = f"This model's maximum context length is 8192 tokens. However, you requested {tokens} tokens."
        return HttpError(400, said) if tokens > 8_192 else DONE

    server.judge.play(refusing)
    assert (await ask(model)).verdict == "done" and len(server.judge.requests) == 2


async def test_an_answer_that_ran_out_of_room_gets_more(server, model):
    said = "Could not finish the message because max_tokens or model output limit was reached."
    server.judge.play(HttpError(400, said), DONE)
    assert (await ask(model)).verdict == "done"
    assert [request.body["max_tokens"] for request in server.judge.requests] == [2_048, 8_192]


GEMINI = "You exceeded your current quota, please check your plan and billing details. Please retry in 21.5s."


@pytest.mark.parametrize(
    ("failure", "seconds"),
    [
        (HttpError(429, "Slow down", {"Retry-After": 60}), 60),
        (HttpError(429, "Try again in 2s", {"Retry-After": 172_800}), 172_800),
        (HttpError(429, "Slow down", {"retry-after-ms": 1_500, "Retry-After": 2}), 1.5),
        (HttpError(503, "Overloaded", {"Retry-After": 30}), 30),
        (HttpError(429, GEMINI), 21.5),
        (HttpError(429, "Rate limit reached. Please try again in 6m20s. Add credits to raise it."), 380),
        (HttpError(429, "You exceeded your current quota", code="RESOURCE_EXHAUSTED"), None),
        (HttpError(429, "Slow down", {"Retry-After": "soon"}), None),
    ],
)
async def test_a_rate_limit_says_how_long_and_is_not_retried(server, model, failure, seconds):
    server.judge.play(failure, DONE)
    with pytest.raises(RateLimited) as error:
        await ask(model)
    assert (error.value.retry_after, len(server.judge.requests)) == (seconds, 1)


@pytest.mark.parametrize("header", ["Retry-After", "X-RateLimit-Reset"])
async def test_a_reset_given_as_a_moment(server, model, header):
    moment = time.time() + 86_400
    value = formatdate(moment, usegmt=True) if header == "Retry-After" else int(moment * 1_000)
    server.judge.play(HttpError(429, "Slow down", {header: value}))
    with pytest.raises(RateLimited) as error:
        await ask(model)
    assert round(error.value.retry_after / 3_600) == 24


@pytest.mark.parametrize(
    ("status", "said", "headers", "hours"),
    [
        (402, "This request would exceed your available credits.", {"Retry-After": "7200"}, 2),
        (402, "Retry after in-flight requests settle, or add credits.", {}, None),
        (400, "You have reached your API usage limits. You will regain access on {day} UTC.", {}, 48),
        (400, "You have reached your spending limit. You will regain access on {day} UTC.", {}, 48),
        (403, "Your quota is used up. It resets at {day} UTC.", {}, 48),
    ],
)
async def test_a_limit_that_passes_is_not_final(server, model, status, said, headers, hours):
    day = time.strftime("%Y-%m-%d at %H:%M", time.gmtime(time.time() + 48 * 3_600))
    server.judge.play(HttpError(status, said.format(day=day), headers))
    with pytest.raises(RateLimited) as error:
        await ask(model)
    assert (error.value.retry_after and round(error.value.retry_after / 3_600)) == hours


def test_a_rate_limit_inside_a_success():
    refusal = refusal_within(json.dumps({"error": {"code": 429, "message": "Please retry in 5s"}}))
    assert refusal.error("the gateway", "judge", "").retry_after == 5


@pytest.mark.parametrize(
    ("failure", "fix"),
    [
        (HttpError(400, "Your credit balance is too low to access the Anthropic API."), "Add credit"),
        (HttpError(429, "You exceeded your current quota", code="insufficient_quota"), "Add credit"),
        (HttpError(402, "This request requires more credits, or fewer max_tokens."), "Add credit"),
        (HttpError(400, "prompt is too long: 215000 tokens > 200000 maximum"), "larger context"),
        (HttpError(400, "Bad request", code="context_length_exceeded"), "larger context"),
        (HttpError(400, "The input token count (40000) exceeds the maximum (32768)."), "larger context"),
        (
            HttpError(429, "Request too large on tokens per min: Limit 6000, Requested 19000"),
            "larger context",
        ),
        (HttpError(400, "The response was filtered", code="content_filter"), "content filter"),
        (HttpError(403, "This model requires moderation. Your input was flagged."), "content filter"),
    ],
)
async def test_each_lasting_failure_names_its_own_fix(server, model, failure, fix):
    server.judge.play(failure)
    with pytest.raises(ModelError, match=fix) as error:
        await ask(model)
    assert error.value.permanent and "base_url" not in str(error.value)


def test_a_filtered_answer_names_the_filter():
    body = json.dumps({"choices": [{"message": {"content": None}, "finish_reason": "content_filter"}]})
    with pytest.raises(ModelError, match="content filter"):
        read_completion(body, "", "the server")


@pytest.mark.parametrize(
    "refusal",
    [None, HttpError(400, "This response_format type is unavailable"), HttpError(422, "Extra inputs")],
)
async def test_a_schema_is_sent_where_the_server_takes_one(server, model, refusal):
    server.judge.play(lambda request: refusal if refusal and "response_format" in request.body else DONE)
    assert [(await ask(model)).verdict for _ in range(2)] == ["done", "done"]
    formats = [request.body.get("response_format") for request in server.judge.requests]
    assert "done" in formats[0]["json_schema"]["schema"]["properties"]["verdict"]["enum"]
    assert [bool(each) for each in formats] == ([True, False, False] if refusal else [True, True])


async def test_an_azure_address(server):
    server.judge.play(DONE)
    await ask_at(f"http://127.0.0.1:{server.port}/openai/deployments/gpt?api-version=2025-01-01", "azure-key")
    [request] = server.judge.requests
    assert (request.path, request.query) == (
        "/openai/deployments/gpt/chat/completions",
        "api-version=2025-01-01",
    )
    assert request.headers["api-key"] == "azure-key"


@pytest.mark.parametrize(
    ("name", "scheme"), [("HTTP_PROXY", "http"), ("ALL_PROXY", "socks5"), ("ALL_PROXY", "x")]
)
async def test_a_judge_on_this_machine_is_reached_directly(server, monkeypatch, name, scheme):
    server.judge.play(DONE)
    with ScriptedModel() as proxy:
        monkeypatch.setenv(name, f"{scheme}://127.0.0.1:{proxy.port}")
        assert (await ask_at(server.url)).verdict == "done"
    assert not proxy.judge.requests


def test_which_addresses_go_through_the_proxy(server, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks://127.0.0.1:1080/")
    monkeypatch.setenv("NO_PROXY", "[::1],.inside.test")
    hosts = ["localhost:1", "[::1]:1", "0.0.0.0", "llm.localhost", "a.inside.test", "judge.test"]
    assert [proxy_for(f"http://{host}/v1") for host in hosts] == [*[None] * 5, "socks5://127.0.0.1:1080/"]


def relay_once(listener, port):
    """A SOCKS5 proxy that takes any name to the scripted server."""
    client, _ = listener.accept()
    with client, socket.create_connection(("127.0.0.1", port)) as target:
        for reply in (b"\5\0", b"\5\0\0\1" + bytes(6)):
            client.recv(512)
            client.sendall(reply)

        def copy(source, sink):
            while data := source.recv(65_536):
                sink.sendall(data)

        back = threading.Thread(target=copy, args=(target, client), daemon=True)
        back.start()
        copy(client, target)
        back.join()


async def test_a_socks_proxy(server, monkeypatch):
    server.judge.play(DONE)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay_once, args=(listener, server.port), daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{listener.getsockname()[1]}")
        assert (await ask_at("http://judge.test/v1")).verdict == "done"


async def test_a_proxy_that_cannot_be_used_is_named(server, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks4://user:secret@127.0.0.1:1")
    with pytest.raises(ModelError, match="ALL_PROXY") as error:
        await ask_at("http://judge.test/v1")
    assert "secret" not in str(error.value)


async def test_a_question_is_fitted_to_the_editors_model():
    sizes = []

    async def editor(prompt):
        sizes.append(len(prompt["instructions"] + prompt["question"]))
        too_long = {"error": "It is over the limit", "permanent": False, "share": 0.9 * 12_000 / sizes[-1]}
        return too_long if sizes[-1] > 12_000 else {"text": DONE.text}

    assert (await ask(EditorModel(editor, 60))).verdict == "done"
    assert len(sizes) == 2 and 10_000 < sizes[1] <= 12_000


@pytest.mark.parametrize(
    ("said", "kind", "fix"),
    [
        ("You've reached your monthly chat messages quota.", ModelError, "Choose Judge"),
        ("Sorry, you have been rate-limited. Please try again in 3 minutes.", RateLimited, "rate-limited"),
    ],
)
async def test_the_editors_limits_are_not_retried(said, kind, fix):
    prompts = []

    async def editor(prompt):
        prompts.append(prompt)
        return {"error": said, "permanent": False}

    with pytest.raises(kind, match=fix):
        await ask(EditorModel(editor, 60))
    assert len(prompts) == 1
