"""An OpenAI-compatible endpoint, as an option of any stage that can use one."""

import base64
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pydantic import Field

from kbbench.errors import KbbenchError
from kbbench.model.value import Value, digest
from kbbench.store import default_store

if TYPE_CHECKING:
    from openai import OpenAI


class Endpoint(Value):
    url: str
    """The base URL, usually ending in `/v1`."""
    model: str
    key_variable: str | None = None
    """The environment variable that holds the key, which itself is never part of a configuration."""
    timeout: float = Field(60, gt=0)
    retries: int = Field(3, ge=0)

    def key(self) -> str:
        if self.key_variable is None:
            return "none"
        if not os.environ.get(self.key_variable):
            raise KbbenchError(f"The endpoint {self.url} takes its key from {self.key_variable}, which is not set.")
        return os.environ[self.key_variable]

    def client(self) -> "OpenAI":
        from openai import OpenAI

        return OpenAI(base_url=self.url, api_key=self.key(), timeout=self.timeout, max_retries=self.retries)

    def chat(self, prompt: str, images: Sequence[bytes] = ()) -> str:
        """The model's reply to a prompt and any PNG images. Replies are cached; failures are not."""
        urls = [f"data:image/png;base64,{base64.b64encode(image).decode()}" for image in images]
        parts = [{"type": "text", "text": prompt}, *({"type": "image_url", "image_url": {"url": url}} for url in urls)]
        messages: Any = [{"role": "user", "content": parts if urls else prompt}]

        def call() -> bytes:
            from openai import OpenAIError

            try:
                reply = self.client().chat.completions.create(model=self.model, messages=messages, temperature=0)
            except OpenAIError as error:
                raise KbbenchError(f"The endpoint {self.url} failed: {error}".replace(self.key(), "***")) from None
            return (reply.choices[0].message.content or "").encode()

        return default_store().cached(digest("chat", self.url, self.model, messages), call).decode()
