"""The main job: execute the notebook, publish the report, log to MLflow."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kbbench.bench.runs import notebook
from kbbench.bench.runs.tracking_process import TrackingProcess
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
    with TrackingProcess() if track else nullcontext() as tracking:
        with notebook.kernel() as kernel, ThreadPoolExecutor(1) as background:
            from kbbench.bench.report import Report
            from kbbench.bench.runs.summary import SUMMARY

            experiment = load()
            folder, source = experiment.out(out), experiment.notebook()
            earlier = _stamp(folder / SUMMARY)
            if tracking:
                tracking.connect()
            # Two threads that import the same packages can each see the other's half done.
            import_module("papermill")
            exporter = background.submit(notebook.exporter)
            executed = notebook.execute(experiment, folder, kernel)
        if _stamp(folder / SUMMARY) == earlier:
            raise KbbenchError(f"{source} wrote no run. It must call Experiment.load(experiment).run(out).")
        report = Report.load(folder)
        notebook.publish(executed, folder, f"{report.summary.name} on {report.summary.dataset.name}", exporter.result())
        try:
            return Finished(report, tracking.log(folder) if tracking else None)
        except KbbenchError as error:
            return Finished(report, mlflow_error=str(error))


def _stamp(file: Path) -> int | None:
    return file.stat().st_mtime_ns if file.exists() else None
