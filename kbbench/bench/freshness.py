"""What it costs to keep a base fresh: each edit synced, and set against a build from nothing."""

import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from matplotlib.figure import Figure

from kbbench.bench.views.charts import FAINT, WIDTH, chart
from kbbench.display.markup import BLUE, View
from kbbench.display.table import Table
from kbbench.errors import KbbenchError
from kbbench.kb.knowledge_base import KnowledgeBase
from kbbench.kb.report import SyncReport
from kbbench.pipeline import Pipeline
from kbbench.progress import announce
from kbbench.sources.folder import Folder
from kbbench.store import using_store


@dataclass(frozen=True)
class Cost:
    report: SyncReport
    seconds: float


@dataclass(frozen=True)
class Step:
    name: str
    sync: Cost
    rebuild: Cost


class Freshness:
    """It works on a copy of the documents, with a cache of its own. Each edit syncs, and gives the report."""

    def __init__(self, documents: str | Path, pipeline: Pipeline | None = None) -> None:
        if not Path(documents).is_dir():
            raise KbbenchError(f"There is no folder {documents}.")
        self._scratch = TemporaryDirectory(prefix="kbbench-")
        self._folder = Path(self._scratch.name)
        self._source = Folder(path=str(shutil.copytree(documents, self._folder / "docs")))
        self.base = KnowledgeBase(self._folder / "kb", pipeline or Pipeline.default())
        self.first_sync = self._timed(self._folder).report
        """It also loads the models, so it is not one of the steps."""
        self.steps: list[Step] = []

    def touch(self) -> SyncReport:
        for path in Path(self._source.path).rglob("*"):
            path.touch()
        return self._step("New times on all files")

    def edit(self, document: str, old: str, new: str) -> SyncReport:
        """Replace words in a web page, Markdown or text file."""
        data = self._path(document).read_bytes()
        if old.encode() not in data:
            raise KbbenchError(f"{document} does not hold '{old}'. For a PDF, use replace with a revised file.")
        self._path(document).write_bytes(data.replace(old.encode(), new.encode()))
        return self._step("A few words edited")

    def replace(self, document: str, revision: str | Path) -> SyncReport:
        shutil.copyfile(revision, self._path(document))
        return self._step("One file revised")

    def remove(self, document: str) -> SyncReport:
        self._path(document).unlink()
        return self._step("One file removed")

    def restrict(self, roles: Sequence[str]) -> SyncReport:
        self._source = Folder.model_validate({"path": self._source.path, "access": roles})
        return self._step("Access restricted")

    def reconfigure(self, overrides: Mapping[str, Any]) -> SyncReport:
        self.base = KnowledgeBase(self.base.folder, self.base.pipeline.with_overrides(overrides))
        return self._step(f"Another {' and '.join(dict.fromkeys(path.split('.')[0] for path in overrides))}")

    def chart(self) -> View:
        return _chart(self.steps)

    def table(self) -> Table:
        rows = [
            [
                step.name,
                *(f"{getattr(step.sync.report, n):,} of {getattr(step.rebuild.report, n):,}" for n in _WORK),
                "yes" if step.sync.report.root == step.rebuild.report.root else "NO",
            ]
            for step in self.steps
        ]
        columns = ["Change", *_WORK.values(), "Same root"]
        return Table(columns, rows, "Each sync's work, out of what a rebuild from an empty cache does.")

    def _path(self, document: str) -> Path:
        """Only a document's id leads to a file, so nothing outside the copy is ever changed."""
        return Path(self._source.path) / self.base.record(document, self._source.access or ()).id

    def _step(self, name: str) -> SyncReport:
        sync = self._timed(self._folder)
        announce("Building from nothing, to compare.")
        with TemporaryDirectory(dir=self._folder) as empty:
            self.steps.append(Step(name, sync, self._timed(Path(empty))))
        return sync.report

    def _timed(self, folder: Path) -> Cost:
        with using_store(folder / "cache"):
            started = time.perf_counter()
            report = KnowledgeBase(folder / "kb", self.base.pipeline).sync(self._source)
            return Cost(report, time.perf_counter() - started)


_WORK = {"parsed": "Files parsed", "embedded": "Strings embedded", "written": "Rows written"}


@chart
def _chart(steps: Sequence[Step]) -> Figure | str:
    if not steps:
        return "Nothing has been changed yet."
    figure = Figure(figsize=(WIDTH, 1 + 0.55 * len(steps)))
    strings, seconds = figure.subplots(1, 2, sharey=True)
    for label, color, offset in (("sync", BLUE, -0.19), ("rebuild", FAINT, 0.19)):
        costs: list[Cost] = [getattr(step, label) for step in steps]
        places = [place + offset for place in range(len(steps))]
        bars = strings.barh(places, [cost.report.embedded for cost in costs], 0.36, color=color, label=label)
        strings.bar_label(bars, fmt="{:,.0f}", padding=3)
        bars = seconds.barh(places, [cost.seconds for cost in costs], 0.36, color=color)
        seconds.bar_label(bars, fmt="{:,.2f}", padding=3)
    for axes, title in ((strings, "Strings embedded"), (seconds, "Seconds")):
        axes.set_title(title)
        axes.margins(x=0.12)
    strings.set_yticks(range(len(steps)), [step.name for step in steps])
    strings.invert_yaxis()
    figure.legend(loc="outside lower center", ncols=2)
    return figure
