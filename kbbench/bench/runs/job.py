"""The main job: execute the notebook, publish the report, log to MLflow."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kbbench.bench.runs import notebook
from kbbench.errors import KbbenchError

if TYPE_CHECKING:
    from kbbench.bench.experiment import Experiment
    from kbbench.bench.report import Report


class Finished(NamedTuple):
    report: "Report"
    mlflow_run: str | None = None
    mlflow_error: str | None = None


def run_job(load: Callable[[], "Experiment"], out: Path | None, track: bool = True) -> Finished:
    """Starting a kernel, MLflow and nbconvert is most of a cached run, so each starts while other work goes on."""
    with notebook.kernel() as kernel, ThreadPoolExecutor(1) as background:
        from kbbench.bench.report import Report
        from kbbench.bench.runs.summary import SUMMARY
        from kbbench.bench.runs.tracking import Tracker

        experiment = load()
        folder = experiment.out(out)
        experiment.notebook()
        earlier = _stamp(folder / SUMMARY)
        # Two threads that import the same packages can each see the other's half done.
        import_module("papermill")
        tracker = background.submit(Tracker) if track else None
        exporter = background.submit(notebook.exporter)
        executed = notebook.execute(experiment, folder, kernel)
        if _stamp(folder / SUMMARY) == earlier:
            raise KbbenchError(
                f"{experiment.notebook()} wrote no run. It must call Experiment.load(experiment).run(out)."
            )
        report = Report.load(folder)
        notebook.publish(executed, folder, f"{report.summary.name} on {report.summary.dataset.name}", exporter.result())
    try:
        return Finished(report, tracker.result().log(report) if tracker else None)
    except KbbenchError as error:
        return Finished(report, mlflow_error=str(error))


def _stamp(file: Path) -> int | None:
    return file.stat().st_mtime_ns if file.exists() else None
