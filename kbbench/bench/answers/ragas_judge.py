"""ragas's metrics, with its calls sent through `Endpoint`: cached, retried, checked and free of keys."""

import asyncio
import math
import re
from collections.abc import Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

from pydantic import BaseModel
from ragas.embeddings.base import BaseRagasEmbedding
from ragas.llms.base import InstructorBaseRagasLLM
from ragas.metrics.collections import AnswerRelevancy, ContextPrecisionWithReference, ContextRecall, Faithfulness

from kbbench.bench.answers.judgement import Judgement, Sentence
from kbbench.embedders.base import Embedder
from kbbench.endpoint import Endpoint, EndpointError


def faithfulness(endpoint: Endpoint, question: str, answer: str, contexts: Sequence[str]) -> Judgement:
    model = _Model(endpoint)
    score = _run(Faithfulness(llm=model).ascore(question, answer, list(contexts)))
    sentences = (
        Sentence(text=each.statement, support=each.verdict, reasons=() if each.verdict else (each.reason,))
        for each in model.last.statements
    )
    return Judgement(faithfulness=score, sentences=tuple(sentences))


def answer_relevancy(endpoint: Endpoint, embedder: Embedder, question: str, answer: str) -> float:
    # ragas asks the same thing `strictness` times, and a cached reply would come back the same each time.
    metric = AnswerRelevancy(llm=_Model(endpoint), embeddings=_Embeddings(embedder), strictness=1)
    return _run(metric.ascore(question, answer))


def context_precision(endpoint: Endpoint, question: str, gold: str, contexts: Sequence[str]) -> float:
    return _run(ContextPrecisionWithReference(llm=_Model(endpoint)).ascore(question, gold, list(contexts)))


def context_recall(endpoint: Endpoint, question: str, gold: str, contexts: Sequence[str]) -> float:
    return _run(ContextRecall(llm=_Model(endpoint)).ascore(question, list(contexts), gold))


def _run(scoring: Coroutine[Any, Any, Any]) -> float:
    # A notebook's own thread already runs an event loop. Not waiting at shutdown lets Ctrl-C through at once.
    # The context carries which files the cached replies quote, so that they can be erased with them.
    thread = ThreadPoolExecutor(1)
    try:
        score = float(thread.submit(copy_context().run, asyncio.run, scoring).result().value)
    finally:
        thread.shutdown(wait=False)
    if not math.isfinite(score):
        raise EndpointError("ragas could not score the model's replies. Use a more capable model as the judge.")
    return round(min(max(score, 0), 1), 6)


class _Model(InstructorBaseRagasLLM):
    """Serves one metric of one answer, and refuses the replies that ragas would turn into NaN or a flattering score."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.last: Any = None

    def generate(self, prompt: str, response_model: Any) -> Any:
        def read(text: str) -> BaseModel:
            # Models wrap their JSON in code fences and courtesies.
            reply: BaseModel = response_model.model_validate_json(re.sub(r"\A[^{]*", "", text[: text.rfind("}") + 1]))
            self._check(reply.model_dump())
            return reply

        self.last = self.endpoint.chat_as(read, prompt)
        return self.last

    async def agenerate(self, prompt: str, response_model: Any) -> Any:
        return self.generate(prompt, response_model)

    def _check(self, reply: dict[str, Any]) -> None:
        items = reply.get("statements", reply.get("classifications", [reply]))
        if not items or reply.get("question") == "":
            raise ValueError("it found nothing to judge")
        asked = getattr(self.last, "statements", items)
        if len(items) != len(asked):
            raise ValueError(f"it gave {len(items)} verdicts for {len(asked)} statements")
        marks = (item.get(key, 0) for item in items if isinstance(item, dict) for key in ("verdict", "attributed"))
        if not set(marks) <= {0, 1}:
            raise ValueError("a verdict is neither 0 nor 1")


class _Embeddings(BaseRagasEmbedding):
    def __init__(self, embedder: Embedder) -> None:
        super().__init__()
        self.embedder = embedder

    def embed_text(self, text: str, **_: Any) -> list[float]:
        return list(self.embedder.embed([text], "query")[0].tolist())

    async def aembed_text(self, text: str, **_: Any) -> list[float]:
        return self.embed_text(text)
