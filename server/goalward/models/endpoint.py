"""A model behind an OpenAI-compatible chat endpoint."""

import asyncio
import os
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

from goalward import __version__
from goalward.goal.messages import Remedy
from goalward.goal.quantities import format_duration
from goalward.goal.text import one_line
from goalward.models.context import bytes_that_fit, was_cut
from goalward.models.errors import LARGER_CONTEXT, SETTING, Refusal
from goalward.models.proxies import proxy_for
from goalward.models.replies import error_text, read_completion, refusal_within
from goalward.ports import Completion, ModelError, Schema, TooLong

if TYPE_CHECKING:
    import httpx2

_NO_KEY = "none"  # a local server needs none
# OpenAI's own tools read these variables, to choose the account that a call is billed to.
_BILLING = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
_SHORTEST_SECRET = 8  # a shorter key is a placeholder, and hiding it would garble ordinary words
KEY_IN_VARIABLE = Remedy("name_key_variable")


class EndpointModel:
    """Learns which parameters its server refuses, and stops sending those. It never sends a temperature."""

    def __init__(
        self, base_url: str, model: str, key: str | None, timeout: float, key_advice: Remedy = KEY_IN_VARIABLE
    ) -> None:
        self._base_url, _, self._query = base_url.partition("?")
        self._model = model
        self._key = key
        self._key_advice = key_advice
        self._timeout = timeout
        self._host = urlsplit(base_url).hostname or ""
        self._is_openai = self._host == "api.openai.com"
        # The names for the output limit that this server has not refused yet.
        self._limit_names = ["max_tokens", "max_completion_tokens"][self._is_openai :]
        self._takes_schema = True
        self._most_bytes: float | None = None  # known once the server has cut a question
        self._cut = ""
        self._client: httpx2.AsyncClient | None = None
        self._opening = asyncio.Lock()

    async def complete(
        self, instructions: str, question: str, max_tokens: int, schema: Schema | None = None
    ) -> Completion:
        question = self._without_key(question).encode(errors="replace").decode()
        prompt = instructions + question
        size = len(prompt.encode())
        if self._most_bytes and size > self._most_bytes:
            raise TooLong(self._cut, 0.98 * self._most_bytes / size)
        async with self._opening:
            client = self._client = self._client or await asyncio.to_thread(self._open)
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": question}]
        try:
            async with asyncio.timeout(self._timeout):
                body = await self._post(client, messages, max_tokens, schema if self._takes_schema else None)
        except TimeoutError:
            raise ModelError(
                f"{self._base_url} did not answer in {format_duration(self._timeout)}. "
                f"If the model is slow, raise {SETTING}.timeout."
            ) from None
        if body is None:
            return Completion("", truncated=True)
        completion, tokens_read = read_completion(body, prompt, self._base_url)
        if was_cut(prompt, tokens_read):
            self._most_bytes = min(bytes_that_fit(tokens_read), 0.8 * size)
            self._cut = (
                f"{self._base_url} reads only {tokens_read:,} tokens of a question, which is too few. Give "
                f"the model a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH). {LARGER_CONTEXT}"
            )
            raise TooLong(self._cut, 0.98 * self._most_bytes / size, completion.usage)
        return completion

    async def close(self) -> None:
        if client := self._client:
            self._client = None
            await client.aclose()

    def _open(self) -> "httpx2.AsyncClient":
        """Blocking: it imports the library and loads the system's certificates."""
        import httpx2

        key, query = self._key or _NO_KEY, dict(parse_qsl(self._query))
        headers = {
            "Accept": "application/json",
            "Authorization": f"Bearer {key}",
            "User-Agent": f"goalward/{__version__}",
        }
        if self._is_openai:
            headers |= {name: os.environ[each] for name, each in _BILLING.items() if os.environ.get(each)}
        if "api-version" in query or self._host.endswith(".azure.com"):
            headers["api-key"] = key
        try:
            # With a transport of our own, the library reads no proxy from the environment.
            transport = httpx2.AsyncHTTPTransport(proxy=proxy_for(self._base_url))
        except (ValueError, httpx2.InvalidURL):
            raise ModelError(
                "The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY is not an http://, https:// or socks5:// "
                f"address. Correct it, or add {self._host} to NO_PROXY.",
                permanent=True,
            ) from None
        return httpx2.AsyncClient(
            base_url=self._base_url,
            headers=headers,
            params=query,
            transport=transport,
            follow_redirects=True,
            timeout=None,
        )

    async def _post(
        self, client: "httpx2.AsyncClient", messages: list[Any], max_tokens: int, schema: Schema | None
    ) -> str | None:
        """The reply's body, or None if the answer ran out of room."""
        unformatted = False
        while True:
            limit = dict.fromkeys(self._limit_names[:1], max_tokens)
            request: dict[str, Any] = {"model": self._model, "messages": messages, **limit}
            if schema and not unformatted:
                shape = {"name": "answer", "schema": schema}
                request["response_format"] = {"type": "json_schema", "json_schema": shape}
            reply = await self._send(client, request)
            if isinstance(reply, str):
                self._takes_schema &= not unformatted
                return reply
            if reply.ran_out_of_room:
                return None
            if reply.is_bad_request and any(name in reply.said for name in limit):
                self._limit_names = [name for name in self._limit_names if name not in limit]
            elif "response_format" in request and reply.may_be_about_format:
                unformatted = True
            else:
                raise reply.error(self._base_url, self._model, self._key_advice)

    async def _send(self, client: "httpx2.AsyncClient", request: dict[str, Any]) -> str | Refusal:
        try:
            response = await client.post("/chat/completions", json=request)
        except Exception as error:  # the library passes on the errors of TLS and SOCKS as they are
            cause = one_line(self._without_key(str(error) or "Connection error")).rstrip(".")
            proxy = (
                " It is reached through your proxy, so check that too." if proxy_for(self._base_url) else ""
            )
            raise ModelError(
                f"Cannot reach {self._base_url}: {cause}. "
                f"Check that the server is running, and {SETTING}.base_url.{proxy}"
            ) from None
        body = self._without_key(response.text)
        if not response.is_success:
            return Refusal(response.status_code, error_text(body), body, response.headers)
        return refusal_within(body) or body

    def _without_key(self, text: str) -> str:
        secret = self._key and len(self._key) >= _SHORTEST_SECRET
        return text.replace(self._key, "[key]") if self._key and secret else text
