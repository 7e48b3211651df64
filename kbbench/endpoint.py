"""An OpenAI-compatible endpoint, as an option of any stage that can use one.

The `openai` client retries refused connections, time-outs, 429 and 5xx, and honours Retry-After. This module adds
what it leaves out: a reply that trickles in for ever, one that is not what was asked for, and one that was cut off.
"""

import base64
import json
import re
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from kbbench.errors import KbbenchError
from kbbench.model.remote import Address, KeyVariable, key_in
from kbbench.model.value import Value, digest
from kbbench.replies import read_body
from kbbench.store import default_store

if TYPE_CHECKING:
    from openai import OpenAI

T = TypeVar("T")

EMBEDDING_BATCH = 32
"""The smallest limit among common servers (Text Embeddings Inference)."""
MAX_REPLY_BYTES = 32 * 2**20
MAX_CAUSE_CHARACTERS = 300
SHORTEST_SECRET = 12
"""A shorter key is a placeholder such as `ollama`, and masking it in replies would damage ordinary words."""
OUTAGE_CALLS = 3
"""After this many calls in a row found it down, an endpoint is left alone for a while: a run then ends in minutes."""
OUTAGE_SECONDS = 60

_outages: defaultdict["Endpoint", list[float]] = defaultdict(list)


class EndpointError(KbbenchError):
    """One call failed, after its retries. The message never holds the key."""


class Endpoint(Value):
    model_config = ConfigDict(hide_input_in_errors=True)

    url: Address
    """The base URL, usually ending in `/v1`."""
    model: str
    """The name by which the server knows it."""
    key_variable: KeyVariable | None = None
    """The environment variable that holds the key, which itself is never part of a configuration."""
    timeout: float = Field(60, gt=0)
    """Seconds to wait for a reply to begin, and again for it to end."""
    retries: int = Field(3, ge=0)
    """Further tries after a time-out, a 429, a server error or a reply that cannot be used."""
    temperature: float | None = Field(0, ge=0)
    """`null` sends none, for models that accept only their own."""

    def key(self) -> str:
        return key_in(self.key_variable, f"The endpoint {self.url}") if self.key_variable else "none"

    def chat(self, prompt: str, images: Sequence[bytes] = (), *, cached: bool = True) -> str:
        """The model's reply to a prompt and any PNG images. A failure is never cached."""
        return self.chat_as(str, prompt, images, cached=cached)

    def chat_as(self, read: Callable[[str], T], prompt: str, images: Sequence[bytes] = (), *, cached: bool = True) -> T:
        """What `read` makes of the reply. One that it refuses with a ValueError is asked for again, and not cached."""
        urls = [f"data:image/png;base64,{base64.b64encode(image).decode()}" for image in images]
        parts = [{"type": "text", "text": prompt}, *({"type": "image_url", "image_url": {"url": url}} for url in urls)]
        request: dict[str, Any] = {"messages": [{"role": "user", "content": parts if urls else prompt}]}
        if self.temperature is not None:
            request["temperature"] = self.temperature

        def checked(body: bytes) -> bytes:
            choice = _Completion.model_validate_json(body).choices[0]
            if choice.finish_reason in ("length", "content_filter"):
                raise ValueError(f"it was cut off (finish_reason: {choice.finish_reason})")
            # Reasoning models on self-hosted servers put their notes in front of the reply.
            text = re.sub(r"\A\s*<think>.*?</think>", "", choice.message.content or "", flags=re.DOTALL).strip()
            if not text:
                raise ValueError("it is empty")
            text = self._masked(text) if len(self.key()) >= SHORTEST_SECRET else text
            read(text)
            return text.encode()

        def ask() -> bytes:
            return self._call(lambda c: c.chat.completions, request, checked)

        key = digest("chat", self.url, self.model, request)
        return read((default_store().cached(key, ask) if cached else ask()).decode())

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """A vector for each text, in order, as the server gave it. Embedders cache by string, so this does not."""
        batches = (list(texts[start : start + EMBEDDING_BATCH]) for start in range(0, len(texts), EMBEDDING_BATCH))
        vectors = [vector for batch in batches for vector in self._embed(batch)]
        if len({len(vector) for vector in vectors}) > 1:
            raise self._error("its vectors differ in length. Check that one model serves every request")
        return vectors

    def _embed(self, texts: list[str]) -> list[list[float]]:
        def checked(body: bytes) -> list[list[float]]:
            rows = sorted(_Embeddings.model_validate_json(body).data, key=lambda row: row.index)
            if [row.index for row in rows] != list(range(len(texts))):
                raise ValueError(f"its {len(rows)} vectors do not match the {len(texts)} texts sent")
            if not all(any(row.embedding) for row in rows):
                raise ValueError("a vector is empty or all zeros")
            return [row.embedding for row in rows]

        return self._call(lambda client: client.embeddings, {"input": texts, "encoding_format": "float"}, checked)

    def _call(self, route: Callable[["OpenAI"], Any], request: dict[str, Any], read: Callable[[bytes], T]) -> T:
        from openai import APIConnectionError, APIStatusError, APITimeoutError
        from tenacity import Retrying, retry_if_exception_type, stop_after_attempt

        client = _client(self.url, self.key(), self.timeout, self.retries)
        outage = _outages[self]
        if len(outage) >= OUTAGE_CALLS and time.monotonic() - outage[-1] < OUTAGE_SECONDS:
            raise self._error(f"it was down for {len(outage)} calls in a row. Run again once it is back")

        def attempt() -> T:
            with route(client).with_streaming_response.create(model=self.model, **request) as response:
                return read(self._body(response))

        again = retry_if_exception_type((ValueError, TimeoutError))
        try:
            result = Retrying(retry=again, stop=stop_after_attempt(self.retries + 1), reraise=True)(attempt)
        except (APITimeoutError, TimeoutError):
            down, cause = True, f"no whole reply came within {self.timeout:g} s. Check the server, or raise timeout"
        except APIConnectionError as error:
            down, cause = True, f"it could not be reached ({error.__cause__}). Check url and the server"
        except APIStatusError as error:
            down = error.status_code in (429, 502, 503, 504)
            said = error.body if isinstance(error.body, str) else json.dumps(error.body)
            remedy = {401: "Check key_variable", 404: "Check url and model", 429: "Try later, or raise retries"}
            cause = (
                f"HTTP {error.status_code}: {self._quoted(said)}. {remedy.get(error.status_code, 'Check the server')}"
            )
        except ValidationError as error:
            problem = error.errors()[0]
            fault = self._quoted(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}".removeprefix(": "))
            down, cause = False, f"its reply is not in the form asked for ({fault}). Check url and model"
        except ValueError as error:
            down, cause = False, f"its reply cannot be used: {self._quoted(str(error))}"
        else:
            outage.clear()
            return result
        if down:
            outage.append(time.monotonic())
        # Raised outside the handlers, so that it is not chained to an error that may quote the key.
        raise self._error(cause)

    def _body(self, response: Any) -> bytes:
        from httpx2 import RequestError, TimeoutException

        try:
            return read_body(response.iter_bytes(), MAX_REPLY_BYTES, self.timeout)
        except TimeoutException:
            raise TimeoutError from None
        except RequestError as error:
            raise ValueError(f"it was cut off ({error})") from None

    def _masked(self, text: str) -> str:
        return text.replace(self.key(), "***") if self.key_variable else text

    def _quoted(self, text: str) -> str:
        # Masked before it is cut, or the start of a key could remain.
        return " ".join(self._masked(text).split())[:MAX_CAUSE_CHARACTERS]

    def _error(self, cause: str) -> EndpointError:
        return EndpointError(f"The endpoint {self.url} (model {self.model}) failed: {cause}.")


@cache
def _client(url: str, key: str, timeout: float, retries: int) -> "OpenAI":
    from openai import OpenAI

    return OpenAI(base_url=url, api_key=key, timeout=timeout, max_retries=retries)


class _Reply(BaseModel, defer_build=True):
    """The parts of a reply that are read. The client's own types accept anything."""


class _Message(_Reply):
    content: str | None = None


class _Choice(_Reply):
    message: _Message
    finish_reason: str | None = None


class _Completion(_Reply):
    choices: Annotated[list[_Choice], Field(min_length=1)]


class _Embedding(_Reply):
    index: int = 0  # Servers built on protocol buffers leave a zero out.
    embedding: list[FiniteFloat]


class _Embeddings(_Reply):
    data: list[_Embedding]
