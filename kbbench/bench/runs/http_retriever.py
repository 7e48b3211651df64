"""A retriever behind an HTTP endpoint, as a function."""

import json
from typing import Any

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from kbbench.errors import KbbenchError
from kbbench.model.remote import key_in
from kbbench.replies import TooLargeError, read_body, retry_after

ATTEMPTS = 3
RETRIED = (429, 502, 503, 504)
MAX_WAIT_SECONDS = 30
MAX_REPLY_BYTES = 32 << 20
GIVE_UP_AFTER = 5
"""Unanswered queries in a row that separate a bad moment from an endpoint that is down."""


class HttpRetriever:
    """POSTs `{"query", "roles", "filters", "k"}` and reads `{"passages": [...]}`, or the bare list."""

    def __init__(self, url: str, key_variable: str | None, timeout: float) -> None:
        key = key_variable and key_in(key_variable, f"The endpoint {url}")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._url, self._timeout, self._unanswered = url, timeout, 0
        self._client = httpx.Client(headers=headers, timeout=timeout)

    def __call__(self, query: str, **options: Any) -> list[Any]:
        if self._unanswered >= GIVE_UP_AFTER:
            raise KbbenchError(f"{self._url} was not asked: it had failed to answer {GIVE_UP_AFTER} queries in a row.")
        retrying = Retrying(
            retry=retry_if_exception(_busy), stop=stop_after_attempt(ATTEMPTS), wait=_wait, reraise=True
        )
        try:
            body = retrying(self._post, {"query": query, **options})
        except httpx.HTTPStatusError as error:
            self._unanswered = self._unanswered + 1 if _busy(error) else 0
            raise KbbenchError(f"{self._url} answered with status {error.response.status_code}.") from None
        except TooLargeError as error:
            raise KbbenchError(f"The reply of {self._url} cannot be used: {error}.") from None
        except (httpx.HTTPError, TimeoutError) as error:
            self._unanswered += 1
            # Only the type is told, since a message may quote the header that holds the key.
            raise KbbenchError(f"{self._url} did not answer: {type(error).__name__}.") from None
        self._unanswered = 0
        try:
            reply = json.loads(body)
        except ValueError:
            reply = None
        passages = reply.get("passages") if isinstance(reply, dict) else reply
        if not isinstance(passages, list):
            raise KbbenchError(f'{self._url} did not answer with JSON like {{"passages": [{{"text", "source"}}]}}.')
        return passages

    def _post(self, request: dict[str, Any]) -> bytes:
        with self._client.stream("POST", self._url, json=request) as response:
            response.raise_for_status()
            return read_body(response.iter_bytes(), MAX_REPLY_BYTES, self._timeout)


def _busy(error: BaseException) -> bool:
    return isinstance(error, httpx.HTTPStatusError) and error.response.status_code in RETRIED


def _wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = (
        retry_after(error.response.headers.get("Retry-After", "")) if isinstance(error, httpx.HTTPStatusError) else None
    )
    return min(state.attempt_number if asked is None else asked, MAX_WAIT_SECONDS)
