"""What came of one variant."""

from dataclasses import dataclass, field
from functools import cached_property

from kbbench.bench.answers.scoring import AnswerScores, summarise
from kbbench.bench.evaluation import Evaluation
from kbbench.model.passage import Answer
from kbbench.model.value import Value


class Ingest(Value):
    root: str
    chunks: int
    truncated: int
    """Chunks that are longer than the embedder reads."""
    failures: dict[str, str]


class AnswerRow(Value):
    id: str
    answer: Answer | None
    scores: AnswerScores
    error: str | None = None


@dataclass(frozen=True)
class Result:
    evaluation: Evaluation | None = None
    """None if the variant could not run."""
    error: str | None = None
    ingest: Ingest | None = None
    answers: tuple[AnswerRow, ...] = ()
    retrieved: bytes = field(default=b"", repr=False)
    """`retrieved.jsonl` in gzip, on its way to the run's folder."""

    @property
    def failures(self) -> dict[str, str]:
        return self.ingest.failures if self.ingest else {}

    @cached_property
    def metrics(self) -> dict[str, float]:
        metrics = dict(self.evaluation.metrics) if self.evaluation else {}
        if self.ingest:
            metrics |= {
                "chunks": self.ingest.chunks,
                "truncated_chunks": self.ingest.truncated,
                "failed_documents": len(self.failures),
            }
        return metrics | self.answer_metrics

    @cached_property
    def answer_metrics(self) -> dict[str, float]:
        return summarise([row.scores for row in self.answers]) if self.answers else {}
