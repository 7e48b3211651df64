"""Running one variant. Ingest is cached by the knowledge base; what is kept here is only finished results."""

import gzip
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from kbbench.bench.answers.scoring import AnswerScores, score_answer
from kbbench.bench.dataset import Dataset
from kbbench.bench.decision.split import sample
from kbbench.bench.evaluation import Evaluation, describe, evaluate
from kbbench.bench.external import ExternalRetriever
from kbbench.bench.runs.result import AnswerRow, Ingest, Result
from kbbench.bench.runs.settings import AnswerSettings
from kbbench.bench.runs.variants import External, Variant
from kbbench.code_hash import package_hash
from kbbench.errors import KbbenchError
from kbbench.kb.knowledge_base import KnowledgeBase
from kbbench.kb.report import SyncReport
from kbbench.model.passage import Passage
from kbbench.model.question import Question
from kbbench.model.value import digest
from kbbench.pipeline import Pipeline
from kbbench.progress import announce, progress
from kbbench.store import cache_folder, default_store, derived_from


@dataclass(frozen=True)
class Trial:
    dataset: Dataset
    variant: Variant
    answers: AnswerSettings | None = None

    @cached_property
    def base_folder(self) -> Path | None:
        """One for all the variants that ingest alike. An edit to the documents is then an ordinary sync."""
        if isinstance(self.variant, External):
            return None
        return cache_folder() / "bases" / digest(self.dataset.folder, self.variant.ingest_fingerprint())[:32]

    def run(self) -> Result:
        try:
            if isinstance(self.variant, External):
                return self._run_external(self.variant)
            return self._run_pipeline(self.variant)
        except Exception as error:  # A user's stage may raise anything, and the other variants go on.
            return Result(error=describe(error))

    def rehearse(self) -> SyncReport:
        """What a sync of its base would do."""
        assert isinstance(self.variant, Pipeline)
        with self._base(self.variant) as base:
            return base.sync(self.dataset.sources, dry_run=True)

    def pending(self, rehearsal: SyncReport) -> tuple[int, int]:
        """How many questions are still to be searched, and how many to be answered."""
        assert isinstance(self.variant, Pipeline)
        key, store = self._search_key(self.variant, self._ingest(rehearsal)), default_store()
        asked = self._answer_keys(self.variant, key)
        return 0 if store.get(key) else len(self.dataset.questions), len(asked) - len(store.get_many(asked.values()))

    def _run_external(self, external: External) -> Result:
        evaluation, retrieved = self._evaluate(ExternalRetriever(external.function(), self.dataset, external.k))
        return Result(evaluation, retrieved=retrieved)

    def _run_pipeline(self, pipeline: Pipeline) -> Result:
        with self._base(pipeline) as base:
            ingest = self._ingest(base.sync(self.dataset.sources))
            for id, message in ingest.failures.items():
                announce(f"  could not read {id}: {message.removeprefix(f'{id}: ')}")
            if len(ingest.failures) >= len(self.dataset.documents):
                raise KbbenchError(f"no document could be ingested: {next(iter(ingest.failures.values()))}")
            key, store = self._search_key(pipeline, ingest), default_store()
            if len(kept := store.get_many([key, f"{key} retrieved"])) == 2:
                evaluation, retrieved = Evaluation.model_validate_json(kept[key]), kept[f"{key} retrieved"]
            else:
                evaluation, retrieved = self._evaluate(base, self._content_key(pipeline, ingest))
                if not evaluation.metrics["failed_queries"]:
                    roles = {role for document in self.dataset.documents for role in document.access}
                    with derived_from(*(record.content_hash for record in base.records(roles))):
                        store.put_many({key: evaluation.model_dump_json().encode(), f"{key} retrieved": retrieved})
            return Result(evaluation, None, ingest, tuple(self._answer(base, pipeline, key)), retrieved)

    @contextmanager
    def _base(self, pipeline: Pipeline) -> Iterator[KnowledgeBase]:
        assert self.base_folder
        default_store()  # It makes the cache's folder, readable by its owner alone.
        lock = FileLock(self.base_folder.with_suffix(".lock"))
        try:
            lock.acquire(timeout=1)
        except TimeoutError:
            announce("  waiting for another run that uses the same knowledge base")
            lock.acquire()
        try:
            yield KnowledgeBase(self.base_folder, pipeline)
        finally:
            lock.release()

    @staticmethod
    def _ingest(report: SyncReport) -> Ingest:
        return Ingest(root=report.root, chunks=report.chunks, truncated=report.truncated, failures=report.failures)

    def _content_key(self, pipeline: Pipeline, ingest: Ingest) -> str:
        documents = self.dataset.documents_hash
        return digest(package_hash(), documents, pipeline.ingest_fingerprint(), ingest.root, sorted(ingest.failures))

    def _search_key(self, pipeline: Pipeline, ingest: Ingest) -> str:
        stages = (pipeline.retriever, pipeline.reranker, pipeline.hydrator)
        fingerprints = [stage and stage.fingerprint() for stage in stages]
        return digest("evaluation", self._content_key(pipeline, ingest), fingerprints, self.dataset.questions)

    def _evaluate(
        self, retriever: KnowledgeBase | ExternalRetriever, content_key: str | None = None
    ) -> tuple[Evaluation, bytes]:
        buffer = io.BytesIO()
        with gzip.GzipFile(fileobj=buffer, mode="wb", compresslevel=1) as lines:

            def keep(question: Question, ranking: list[Passage]) -> None:
                passages = [passage.model_dump(exclude={"uri"}) for passage in ranking]
                lines.write(json.dumps({"id": question.id, "passages": passages}).encode() + b"\n")

            evaluation = evaluate(retriever, self.dataset, keep=keep, content_key=content_key)
        return evaluation, buffer.getvalue()

    def _answer_keys(self, pipeline: Pipeline, search_key: str) -> dict[str, str]:
        if self.answers is None:
            return {}
        prefix = digest("answer", search_key, pipeline.answerer.fingerprint(), self.answers.judge.fingerprint())
        chosen = sample(self.dataset.questions, self.answers.sample, self.answers.seed)
        return {question.id: digest(prefix, question.id) for question in chosen}

    def _answer(self, base: KnowledgeBase, pipeline: Pipeline, search_key: str) -> Iterator[AnswerRow]:
        if self.answers is None:
            return
        keys, store = self._answer_keys(pipeline, search_key), default_store()
        with progress("Answering", len(keys)) as advance:
            for question in (question for question in self.dataset.questions if question.id in keys):
                kept = store.get(keys[question.id])
                yield (
                    AnswerRow.model_validate_json(kept)
                    if kept
                    else _answered(base, question, self.answers, keys[question.id])
                )
                advance(1)


def _answered(base: KnowledgeBase, question: Question, settings: AnswerSettings, key: str) -> AnswerRow:
    answer = None
    try:
        answer = base.ask(question.question, question.roles, question.filters)
        with derived_from(*(base.record(each.document, question.roles).content_hash for each in answer.passages)):
            row = AnswerRow(id=question.id, answer=answer, scores=score_answer(settings.judge, question, answer))
            if not row.scores.failures:
                default_store().put(key, row.model_dump_json().encode())
    except Exception as error:  # It is counted as failed, and the retrieval scores stand.
        message = describe(error)
        return AnswerRow(id=question.id, answer=answer, scores=AnswerScores.failure(question, message), error=message)
    return row
