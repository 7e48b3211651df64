"""The gate, as an assertion for a project's own pytest suite."""

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from kbbench.bench.experiment import Experiment
from kbbench.bench.gate.formats import as_text
from kbbench.bench.gate.rules import MARGIN, gate, load_run
from kbbench.bench.report import Report


def assert_no_regression(
    run: str | Path | Experiment | Report,
    baseline: str | Path,
    margin: float = MARGIN,
    margins: Mapping[str, float] | None = None,
    floors: Mapping[str, float] | None = None,
    must_pass: Iterable[str] = (),
) -> None:
    """Fail as `kbbench gate` would. `run` is a finished run or its folder, or an experiment or its file, to run now."""
    __tracebackhide__ = True
    before = load_run(baseline)
    if isinstance(run, str | Path) and Path(run).suffix in (".yaml", ".yml"):
        run = Experiment.load(run, answers=False)
    if isinstance(run, Experiment):
        with tempfile.TemporaryDirectory() as folder:
            run = run.run(folder)
    result = gate(run.summary if isinstance(run, Report) else load_run(run), before, margin, margins, floors, must_pass)
    if result.status != "passed":
        raise AssertionError(f"{result.headline}\n\n{as_text(result)}")
