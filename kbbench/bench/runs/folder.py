"""A run's folder. It lists the files that kbbench wrote in it, and no other file is ever replaced or removed."""

import gzip
import json
import platform
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, TypeVar

import yaml
from filelock import FileLock

from kbbench.bench.decision.verdict import decide
from kbbench.bench.evaluation import Evaluation, Outcome
from kbbench.bench.runs.result import AnswerRow, Ingest, Result
from kbbench.bench.runs.summary import FOUND, MUST_PASS_TAG, SUMMARY, DatasetFacts, Summary, VariantSummary
from kbbench.bench.scoring.metrics import COVERAGE, RECALL
from kbbench.errors import KbbenchError
from kbbench.model.passage import Passage
from kbbench.model.question import Question
from kbbench.model.value import Value
from kbbench.pipeline import SLOTS, Pipeline
from kbbench.writing import write_whole

if TYPE_CHECKING:
    from kbbench.bench.experiment import Experiment

ValueT = TypeVar("ValueT", bound=Value)

LISTING = ".kbbench-files"
NOTEBOOK, PAGE, QUESTIONS, CHOICE = "report.ipynb", "report.html", "asked.jsonl", "choice.yaml"
PIPELINE, RETRIEVED, OUTCOMES, ANSWERS = "pipeline.yaml", "retrieved.jsonl", "outcomes.jsonl", "answers.jsonl"
_RUN_FILES = (SUMMARY, NOTEBOOK, PAGE, QUESTIONS, CHOICE)
_LIBRARIES = ("kbbench", "numpy", "onnxruntime", "sentence-transformers", "tantivy", "tokenizers")
"""Those that bear on every run; each stage names its own."""
_VARIANT_FILES = (PIPELINE, RETRIEVED, OUTCOMES, ANSWERS)


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def check(self, variants: Iterable[str]) -> None:
        names, ours = list(variants), self._listed()
        if taken := [name for name in names if name.casefold() in _RUN_FILES]:
            raise KbbenchError(f"A variant cannot be named '{taken[0]}': the run has a file of that name.")
        for folder in (*self.path.parents, self.path, *(self.path / name for name in names)):
            if folder.exists() and not folder.is_dir():
                raise KbbenchError(f"{folder} is a file, where the run needs a folder. Choose another --out.")
        for file in _files(names):
            if file not in ours and (self.path / file).exists():
                raise KbbenchError(
                    f"{self.path / file} is not from a run, and would be replaced. Choose another --out."
                )

    def write(self, experiment: "Experiment", results: Mapping[str, Result]) -> None:
        """Replace any earlier run. The summary goes first and comes back last, so a folder that has one is whole."""
        summary = _summary(experiment, results)
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / f"{LISTING}.lock"):
            self.check(results)
            self._clear()
            write_whole(self.path / LISTING, "\n".join(_files(results)).encode())
            write_whole(self.path / QUESTIONS, _lines(experiment.dataset.questions))
            for name, result in results.items():
                folder, variant = self.path / name, experiment.variants[name]
                folder.mkdir(exist_ok=True)
                if isinstance(variant, Pipeline):
                    write_whole(folder / PIPELINE, variant.to_yaml().encode())
                    if name == summary.choice:
                        write_whole(self.path / CHOICE, f"# The variant {name}.\n{variant.to_yaml()}".encode())
                if result.evaluation:
                    write_whole(folder / RETRIEVED, gzip.decompress(result.retrieved))
                    write_whole(folder / OUTCOMES, _lines(result.evaluation.outcomes))
                if result.answers:
                    write_whole(folder / ANSWERS, _lines(result.answers))
            write_whole(self.path / SUMMARY, summary.model_dump_json(indent=1).encode())

    def questions(self) -> tuple[Question, ...]:
        return tuple(self._read(Question, self.path / QUESTIONS))

    def result(self, name: str, summary: VariantSummary) -> Result:
        if summary.error:
            return Result(error=summary.error)
        answers = self.path / name / ANSWERS
        return Result(
            Evaluation(outcomes=tuple(self._read(Outcome, self.path / name / OUTCOMES))),
            ingest=Ingest.model_validate(summary.ingest) if summary.ingest else None,
            answers=tuple(self._read(AnswerRow, answers)) if answers.exists() else (),
        )

    def pipeline(self, name: str) -> dict[str, object]:
        """A variant's slots as they were run, even if its stages are not installed here; none if it is external."""
        file = self.path / name / PIPELINE
        return dict(yaml.safe_load(file.read_bytes())) if file.exists() else {}

    def passages(self, name: str, id: str) -> list[Passage]:
        opening = json.dumps({"id": id})[:-1].encode() + b","
        with (self.path / name / RETRIEVED).open("rb") as lines:
            line = next(line for line in lines if line.startswith(opening))
        return [Passage.model_validate(passage) for passage in json.loads(line)["passages"]]

    def _clear(self) -> None:
        for file in sorted(self._listed(), key=lambda file: file != SUMMARY):
            (self.path / file).unlink(missing_ok=True)
            if "/" in file:
                with suppress(OSError):  # It is not empty.
                    (self.path / file).parent.rmdir()

    def _listed(self) -> set[str]:
        listing = self.path / LISTING
        listed = set(listing.read_text("utf-8").splitlines()) if listing.is_file() else set()
        return listed & set(_files(file.partition("/")[0] for file in listed if file[:1].isalnum()))

    @staticmethod
    def _read(model: type[ValueT], file: Path) -> Iterator[ValueT]:
        try:
            yield from map(model.model_validate_json, file.read_bytes().splitlines())
        except ValueError:
            raise KbbenchError(f"{file} is damaged. Run the experiment again.") from None


def _files(variants: Iterable[str]) -> list[str]:
    return [*_RUN_FILES, *(f"{name}/{file}" for name in variants for file in _VARIANT_FILES)]


def _lines(values: Iterable[Value]) -> bytes:
    return "".join(value.model_dump_json() + "\n" for value in values).encode()


def _summary(experiment: "Experiment", results: Mapping[str, Result]) -> Summary:
    dataset = experiment.dataset
    verdict = decide(results, dataset.questions, experiment.settings.decide)
    versions = {"python": platform.python_version()} | {name: metadata.version(name) for name in _LIBRARIES}
    for pipeline in (each for each in experiment.variants.values() if isinstance(each, Pipeline)):
        for stage in filter(None, (getattr(pipeline, slot) for slot in SLOTS)):
            versions |= stage.versions()
    return Summary(
        name=experiment.settings.name,
        verdict=verdict.sentence,
        choice=verdict.choice,
        dataset=DatasetFacts(
            name=dataset.name,
            questions_hash=dataset.questions_hash,
            documents_hash=dataset.documents_hash,
            documents=len(dataset.documents),
            labelled_by=dataset.labelled_by,
            folder=str(dataset.folder),
        ),
        variants={name: _variant_summary(result) for name, result in results.items()},
        skipped=tuple(name for name in experiment.every_variant if name not in results),
        must_pass=tuple(question.id for question in dataset.questions if MUST_PASS_TAG in question.tags),
        questions={question.id: question.question for question in dataset.questions},
        experiment=experiment.settings.model_dump(mode="json", include={"decide", "answers"}),
        versions=versions,
        finished=datetime.now(UTC).isoformat(timespec="seconds"),
    )


def _variant_summary(result: Result) -> VariantSummary:
    outcomes = result.evaluation.outcomes if result.evaluation else ()
    return VariantSummary(
        metrics=result.metrics,
        questions={
            each.id: (
                each.cause or FOUND,
                round(fmean(each.scores[m] for m in (RECALL, COVERAGE) if m in each.scores), 2),
            )
            for each in outcomes
            if each.scores
        },
        leaks={each.id: each.leaked for each in outcomes if each.leaked},
        error=result.error,
        ingest=result.ingest.model_dump() if result.ingest else None,
    )
