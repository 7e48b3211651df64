"""Embeddings from an OpenAI-compatible endpoint."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from kbbench.embedders.base import Embedder, Role, Vectors
from kbbench.endpoint import Endpoint
from kbbench.model.value import digest
from kbbench.tokens import BUDGET_TOKENIZER, Tokens, tokens


class EndpointEmbedder(Embedder):
    """A model behind `/v1/embeddings`."""

    name = "endpoint"

    endpoint: Endpoint
    """The server and its model."""
    max_tokens: int = Field(512, ge=16)
    """The longest passage to send. Longer ones are cut, and counted as truncated."""
    tokenizer: str = BUDGET_TOKENIZER
    """What counts those tokens: the model's own name on the hub, if it has one."""
    query_prompt: str = ""
    """Put before each question."""
    passage_prompt: str = ""
    """Put before each chunk."""

    def tokens(self) -> Tokens:
        return tokens(self.tokenizer)

    def limit(self) -> int:
        return self.max_tokens - self.tokens().special - self.tokens().count(self.passage_prompt)

    def encode(self, texts: Sequence[str], role: Role) -> Vectors:
        prompt, limit = self.query_prompt if role == "query" else self.passage_prompt, self.limit()
        inputs = [prompt + self.tokens().cut(text, limit) for text in texts]
        return np.array(self.endpoint.embed(inputs), np.float32)

    def fingerprint(self) -> str:
        options = self.model_dump(exclude={"endpoint"})
        return digest(self.revision, self.endpoint.url, self.endpoint.model, options)
