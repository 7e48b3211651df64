"""Scoring answers. A failure or a refusal scores 0 and stays in the mean, so neither can raise it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import metadata
from importlib.util import find_spec
from statistics import fmean
from types import ModuleType
from typing import Annotated

from pydantic import BeforeValidator, Field, SerializeAsAny

from kbbench.answerers.citations import is_refusal
from kbbench.answerers.wording import MARKER
from kbbench.bench.answers.correctness import graded_correctness, matched_correctness
from kbbench.bench.answers.entailment import ENTAILMENT_MODEL
from kbbench.bench.answers.judgement import Judgement, Sentence
from kbbench.bench.answers.local_judge import judge_locally
from kbbench.code_hash import code_hash
from kbbench.embedders.base import Embedder
from kbbench.endpoint import Endpoint, EndpointError
from kbbench.errors import MissingExtraError, install_extra
from kbbench.inference import model_revision
from kbbench.model.passage import Answer
from kbbench.model.question import Question
from kbbench.model.value import Value, digest
from kbbench.validation import validated

ANSWERER = "answerer"
"""The key in `AnswerScores.failures` for a question that got no answer to judge."""


class Judge(Value):
    """The local judge, or ragas where there is an endpoint."""

    endpoint: Endpoint | None = None
    """The model that ragas asks, and that grades correctness."""
    embedder: Annotated[SerializeAsAny[Embedder], BeforeValidator(Embedder.build)] | None = None
    """What ragas compares questions with for answer relevancy; by default the `local` embedder."""

    @classmethod
    def through(cls, endpoint: Mapping[str, str]) -> "Judge":
        """The judge for an endpoint's options; the local one if there are none."""
        return validated(cls, {"endpoint": endpoint or None})

    def check(self) -> None:
        """Refuse now what would fail for every answer: a missing extra or key."""
        if self.endpoint:
            if not find_spec("ragas"):
                raise MissingExtraError(f"A judge with an endpoint needs ragas. {install_extra('ragas')}")
            self.endpoint.key()

    def fingerprint(self) -> str:
        """Changes whenever a score might: with a setting, a model, ragas or the judge's own code."""
        self.check()
        embedder = self.embedder and self.embedder.fingerprint()
        version = metadata.version("ragas") if self.endpoint else model_revision(ENTAILMENT_MODEL)
        return digest(self.model_dump(mode="json"), embedder, version, code_hash(__name__))

    def judgement(self, question: str, answer: str, contexts: Sequence[str]) -> Judgement:
        """How far the contexts support the answer. A refusal claims nothing, so here it is wholly faithful."""
        if is_refusal(answer):
            return Judgement(faithfulness=float(bool(answer.strip())))
        if not self.endpoint:
            return judge_locally(question, answer, contexts)
        if not any(context.strip() for context in contexts):
            return Judgement(faithfulness=0, sentences=(Sentence(text=answer, support=0, reasons=("no context",)),))
        return Judgement.model_validate(
            self.ragas().faithfulness(self.endpoint, question, MARKER.sub("", answer), contexts)
        )

    def ragas(self) -> ModuleType:
        self.check()
        from kbbench.bench.answers import ragas_judge

        return ragas_judge


class AnswerScores(Value):
    metrics: dict[str, float]
    """Each metric that applies to the question, from 0 to 1. One that failed is 0."""
    failures: dict[str, str] = Field(default_factory=dict)
    """Why, for each metric that failed."""
    sentences: tuple[Sentence, ...] = ()

    @classmethod
    def failure(cls, question: Question, message: str) -> "AnswerScores":
        """The scores of a question on which the answerer, or the search before it, failed."""
        names = ["answered", "faithfulness", "citation_validity"] if question.evidence else ["abstention"]
        names += ["correctness"] if question.evidence and question.answer else []
        return cls(metrics=dict.fromkeys(names, 0.0), failures={ANSWERER: message})


def score_answer(judge: Judge, question: Question, answer: Answer) -> AnswerScores:
    """Every model call behind it is cached. An endpoint's failures are recorded; a wrong set-up is raised."""
    asked, gold, endpoint = question.question, question.answer, judge.endpoint
    contexts = [passage.text for passage in answer.passages if passage.text.strip()]
    answered = answer.answered and not is_refusal(answer.text)
    metrics: dict[str, float] = {}
    failures: dict[str, str] = {}
    sentences: list[Sentence] = []

    def measure(name: str, possible: object, score: Callable[[], float]) -> None:
        try:
            metrics[name] = score() if possible else 0.0
        except EndpointError as error:
            metrics[name], failures[name] = 0.0, str(error)

    def faithfulness() -> float:
        judgement = judge.judgement(asked, answer.text, contexts)
        sentences.extend(judgement.sentences)
        return judgement.faithfulness

    if not question.evidence:
        return AnswerScores(metrics={"abstention": float(not answered)})
    metrics["answered"] = float(answered)
    measure("faithfulness", answered, faithfulness)
    if answered or answer.withheld:
        metrics["citation_validity"] = _citation_validity(answer)
    if endpoint is None:
        if gold:
            measure("correctness", answered, lambda: matched_correctness(asked, gold, answer.text))
    else:
        ragas, embedder = judge.ragas(), judge.embedder or Embedder.build("local")
        plain = MARKER.sub("", answer.text)
        measure("answer_relevancy", answered, lambda: ragas.answer_relevancy(endpoint, embedder, asked, plain))
        if gold:
            measure("correctness", answered, lambda: graded_correctness(endpoint, asked, gold, plain))
            measure("context_precision", contexts, lambda: ragas.context_precision(endpoint, asked, gold, contexts))
            measure("context_recall", contexts, lambda: ragas.context_recall(endpoint, asked, gold, contexts))
    return AnswerScores(metrics=metrics, failures=failures, sentences=tuple(sentences))


def summarise(scores: Iterable[AnswerScores]) -> dict[str, float]:
    """Each metric's mean, and how many answers were scored in full, failed in any part, and were asked for."""
    rows = list(scores)
    names = dict.fromkeys(name for row in rows for name in row.metrics)
    summary = {name: fmean(row.metrics[name] for row in rows if name in row.metrics) for name in names}
    failed = sum(bool(row.failures) for row in rows)
    summary |= {"answers_scored": len(rows) - failed, "answers_failed": failed, "answers_total": len(rows)}
    for name in sorted({name for row in rows for name in row.failures}):
        summary[f"{name}_failed"] = sum(name in row.failures for row in rows)
    return summary


def _citation_validity(answer: Answer) -> float:
    valid = {number for number in answer.citations if 1 <= number <= len(answer.passages)}
    return len(valid) / max(1, len(set(answer.citations)) + len(answer.rejected_citations))
