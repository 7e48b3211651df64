"""MLflow: a parent run with the report, and one child for each variant."""

import json
import os
import re
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from kbbench.bench.runs.folder import CHOICE, NOTEBOOK, PAGE, PIPELINE, RunFolder
from kbbench.bench.runs.summary import SUMMARY, Summary
from kbbench.errors import KbbenchError

if TYPE_CHECKING:
    from kbbench.bench.report import Report

TABLE = "questions.json"
MAX_PARAMETER = 6000
_DEFAULTS = {
    # MLflow's own seven retries keep a run waiting for minutes on a server that is down.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "30",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
}


def import_mlflow() -> ModuleType:
    for variable, value in _DEFAULTS.items():
        os.environ.setdefault(variable, value)
    return import_module("mlflow")


class Tracker:
    """Talks to `MLFLOW_TRACKING_URI`, or else to a database in a folder, which it creates."""

    def __init__(self, mlruns: Path = Path("mlruns")) -> None:
        self.uri = os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{mlruns.resolve() / 'mlflow.db'}"
        file = re.fullmatch(r"sqlite:///([^?]+)", self.uri)
        self._database = Path(file[1]).resolve() if file else None
        with self._reporting():
            mlflow = import_mlflow()
            with self._turn():
                if self._database and not self._database.exists():
                    # Creating it takes seconds, and MLflow cannot open one that an interrupt left half made.
                    partial = self._database.with_name(f".{self._database.name}.partial")
                    partial.unlink(missing_ok=True)
                    mlflow.MlflowClient(f"sqlite:///{partial}")
                    partial.replace(self._database)
                self._client = mlflow.MlflowClient(self.uri)

    def log(self, report: "Report") -> str:
        """The id of the new parent run."""
        summary, files = report.summary, RunFolder(report.folder)
        tags = {f"dataset.{key}": value for key, value in summary.dataset.model_dump(exclude={"folder"}).items()}
        tags |= {f"version.{library}": version for library, version in summary.versions.items()}
        described = tags | {"choice": summary.choice or "", "mlflow.note.content": summary.verdict}
        rows = report.rows()
        with self._reporting():
            experiment = self._experiment(f"kbbench {summary.dataset.name}")
            with self._run(experiment, summary.name, described) as parent:
                self._record(parent, summary.experiment | {"variants": ", ".join(report.results)}, {})
                self._name_dataset(parent, summary)
                self._attach(parent, *(report.folder / name for name in (SUMMARY, NOTEBOOK, PAGE, CHOICE)))
                for name, result in report.results.items():
                    own = (
                        tags | {"mlflow.parentRunId": parent} | ({"error": result.error[:1000]} if result.error else {})
                    )
                    with self._run(experiment, name, own, failed=bool(result.error)) as child:
                        self._record(child, files.pipeline(name), result.metrics)
                        self._attach(child, report.folder / name / PIPELINE)
                        self._table(child, [row for row in rows if row["variant"] == name])
        return parent

    def summary(self, run: str) -> Summary:
        """That of a parent run, or of a child's parent."""
        with self._reporting(), tempfile.TemporaryDirectory() as folder:
            parent = self._client.get_run(run).data.tags.get("mlflow.parentRunId", run)
            return Summary.load(self._client.download_artifacts(parent, SUMMARY, folder))

    def _experiment(self, name: str) -> str:
        with self._turn():
            if found := self._client.get_experiment_by_name(name):
                if found.lifecycle_stage == "deleted":
                    raise KbbenchError(f"The MLflow experiment '{name}' is deleted. Restore it, or run mlflow gc.")
                return str(found.experiment_id)
            artifacts = (self._database.parent / "artifacts").as_uri() if self._database else None
            kind = {"mlflow.experimentKind": "custom_model_development"}
            return str(self._client.create_experiment(name, artifacts, kind))

    @contextmanager
    def _run(self, experiment: str, name: str, tags: dict[str, Any], failed: bool = False) -> Iterator[str]:
        run = self._client.create_run(experiment, tags={k: str(v) for k, v in tags.items()}, run_name=name).info.run_id
        status = "FAILED"
        try:
            yield run
            status = "FAILED" if failed else "FINISHED"
        finally:
            self._client.set_terminated(run, status)

    def _record(self, run: str, parameters: Mapping[str, Any], metrics: Mapping[str, float]) -> None:
        from mlflow.entities import Metric, Param

        now = int(time.time() * 1000)
        self._client.log_batch(
            run,
            [Metric(legal_name(name), value, now, 0) for name, value in metrics.items()],
            [Param(legal_name(name), value[:MAX_PARAMETER]) for name, value in _flatten(parameters)],
        )

    def _name_dataset(self, run: str, summary: Summary) -> None:
        from mlflow.entities import Dataset, DatasetInput

        facts = summary.dataset
        short = f"{facts.questions_hash[:12]}-{facts.documents_hash[:12]}"
        dataset = Dataset(facts.name, short, "local", json.dumps({"uri": facts.folder}))
        self._client.log_inputs(run, [DatasetInput(dataset)])

    def _attach(self, run: str, *files: Path) -> None:
        for file in filter(Path.exists, files):
            self._client.log_artifact(run, str(file))

    def _table(self, run: str, rows: list[dict[str, object]]) -> None:
        if columns := dict.fromkeys(column for row in rows for column in row):
            self._client.log_table(run, {column: [row.get(column) for row in rows] for column in columns}, TABLE)

    def _turn(self) -> "FileLock | nullcontext[None]":
        """Two processes that create the database, or an experiment in it, at once would crash."""
        return FileLock(f"{self._database}.lock") if self._database else nullcontext()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except KbbenchError:
            raise
        except Exception as error:  # MLflow passes on whatever its database driver or artifact store raises.
            message = f"MLflow at {self.uri} failed: {str(error).splitlines()[0] if str(error) else repr(error)}"
            raise KbbenchError(re.sub(r"//[^/@\s]+@", "//", message)) from None


def legal_name(name: str) -> str:
    """`recall@5` is `recall_at_5` in MLflow."""
    return re.sub(r"[^\w.\- ]", "_", name.replace("@", "_at_"))


def _flatten(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value if isinstance(value, str) else json.dumps(value)
