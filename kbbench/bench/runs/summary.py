"""`summary.json`: a run's figures, and all that the gate needs. A saved baseline is the same with less in it."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, FiniteFloat, ValidationError

from kbbench.errors import KbbenchError
from kbbench.model.value import Value

SUMMARY = "summary.json"
FOUND = "found"
MUST_PASS_TAG = "must-pass"


class DatasetFacts(Value):
    name: str
    questions_hash: str
    documents_hash: str
    documents: int = 0
    labelled_by: str = ""
    folder: str = ""


class VariantSummary(Value):
    metrics: dict[str, FiniteFloat]
    questions: dict[str, tuple[str, float]] = Field(default_factory=dict)
    """For each question with evidence: `found` or the cause of its miss, and its mean of recall and coverage."""
    leaks: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    error: str | None = None
    ingest: dict[str, Any] | None = None


class Summary(Value):
    format: Literal[1] = 1
    name: str
    verdict: str = ""
    choice: str | None = None
    dataset: DatasetFacts
    variants: dict[str, VariantSummary]
    skipped: tuple[str, ...] = ()
    """The variants that `--only` left out."""
    must_pass: tuple[str, ...] = ()
    questions: dict[str, str] = Field(default_factory=dict)
    experiment: dict[str, Any] = Field(default_factory=dict)
    versions: dict[str, str] = Field(default_factory=dict)
    finished: str = ""

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """From a run's folder, or a saved baseline."""
        file = Path(path) / SUMMARY if Path(path).is_dir() else Path(path)
        if not file.is_file():
            raise KbbenchError(f"{path} is not a finished run or a saved baseline: there is no file {file}.")
        try:
            return cls.model_validate_json(file.read_text("utf-8-sig", errors="replace"))
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"]))
            raise KbbenchError(
                f"{file} is not a run's summary or a baseline ({f'{where}: ' if where else ''}{problem['msg']}). "
                "Save one with: kbbench baseline RUN FILE"
            ) from None
