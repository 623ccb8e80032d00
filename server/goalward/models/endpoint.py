"""A model behind an OpenAI-compatible chat endpoint."""

import asyncio
import os
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from goalward.goal.quantities import format_duration
from goalward.goal.text import one_line
from goalward.models.replies import error_text, http_error, read_completion
from goalward.ports import Completion, ModelError

if TYPE_CHECKING:
    import openai

_NO_KEY = "none"  # the library refuses an empty one, and a local server needs none
_SHORTEST_SECRET = 8  # a shorter key is a placeholder, and hiding it would garble ordinary words


class EndpointModel:
    """Sends only what every compatible server takes: no response format and no temperature."""

    def __init__(self, base_url: str, model: str, key: str | None, timeout: float) -> None:
        self._base_url = base_url
        self._model = model
        self._key = key
        self._timeout = timeout
        self._is_openai = urlsplit(base_url).hostname == "api.openai.com"
        # The names for the output limit that this server has not refused yet.
        self._limit_names = ["max_tokens", "max_completion_tokens"][self._is_openai :]
        self._client: openai.AsyncOpenAI | None = None
        self._opening = asyncio.Lock()

    async def complete(self, instructions: str, question: str, max_tokens: int) -> Completion:
        async with self._opening:
            client = self._client = self._client or await asyncio.to_thread(self._open)
        messages = [
            {"role": "system", "content": instructions},
            {"role": "user", "content": self._without_key(question).encode(errors="replace").decode()},
        ]
        try:
            async with asyncio.timeout(self._timeout):
                body = await self._post(client, {"model": self._model, "messages": messages}, max_tokens)
        except TimeoutError:
            raise ModelError(
                f"{self._base_url} did not answer in {format_duration(self._timeout)}. "
                "If the model is slow, raise auxiliary.goal_judge.timeout."
            ) from None
        return read_completion(self._without_key(body), instructions + question, self._base_url)

    async def close(self) -> None:
        if client := self._client:
            self._client = None
            await client.close()

    def _open(self) -> "openai.AsyncOpenAI":
        """Blocking: the import takes about a second."""
        import openai

        key = self._key or _NO_KEY
        headers: dict[str, Any] = {}
        if not self._is_openai:
            # The library fills these from OPENAI_* variables, which are meant for OpenAI alone.
            custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
            names = [line.partition(":")[0].strip() for line in custom if ":" in line]
            headers = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *names], openai.omit)
            headers = {name: value for name, value in headers.items() if name.lower() != "authorization"}
        headers["Authorization"] = f"Bearer {key}"
        return openai.AsyncOpenAI(
            base_url=self._base_url, api_key=key, default_headers=headers, max_retries=0, timeout=None
        )

    async def _post(self, client: "openai.AsyncOpenAI", request: dict[str, Any], max_tokens: int) -> str:
        import openai

        while True:
            limit = dict.fromkeys(self._limit_names[:1], max_tokens)
            try:
                return await client.post("/chat/completions", body=request | limit, cast_to=str)
            except openai.APIStatusError as error:
                said = error_text(self._without_key(error.response.text))
                if error.status_code not in (400, 422) or not any(name in said for name in limit):
                    raise http_error(error.status_code, said, self._base_url, self._model) from None
                self._limit_names = [name for name in self._limit_names if name not in limit]
            except openai.APIError as error:
                cause = one_line(self._without_key(str(error.__cause__ or "") or error.message)).rstrip(".")
                raise ModelError(
                    f"Cannot reach {self._base_url}: {cause}. "
                    "Check that the server is running, and auxiliary.goal_judge.base_url."
                ) from None

    def _without_key(self, text: str) -> str:
        secret = self._key and len(self._key) >= _SHORTEST_SECRET
        return text.replace(self._key, "[key]") if self._key and secret else text
