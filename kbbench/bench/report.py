"""A finished run, read from its folder. Whatever a method returns shows itself in a notebook and prints itself."""

from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from kbbench.bench.decision.contest import Contest
from kbbench.bench.decision.statistics import Comparison
from kbbench.bench.decision.verdict import Rules, Verdict, decide, objection
from kbbench.bench.evaluation import Evaluation
from kbbench.bench.runs.folder import RunFolder
from kbbench.bench.runs.result import AnswerRow, Result
from kbbench.bench.runs.summary import Summary
from kbbench.bench.scoring.causes import Cause
from kbbench.bench.scoring.metrics import DELIVERED, QUALITY
from kbbench.bench.views import tables
from kbbench.display.markup import View
from kbbench.display.table import Table
from kbbench.errors import KbbenchError, NotFoundError, suggest
from kbbench.model.passage import Passage
from kbbench.model.question import Question

if TYPE_CHECKING:
    from pandas import DataFrame

LISTED_CHOICES = 5


@dataclass(frozen=True, repr=False)
class Report:
    folder: Path
    summary: Summary
    questions: tuple[Question, ...]
    results: dict[str, Result]

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        files = RunFolder(Path(folder).expanduser().absolute())
        if not files.path.is_dir():
            raise KbbenchError(f"{folder} is not a run's folder. Make one with: kbbench run EXPERIMENT --out FOLDER")
        summary = Summary.load(files.path)
        results = {name: files.result(name, variant) for name, variant in summary.variants.items()}
        return cls(files.path, summary, files.questions(), results)

    @cached_property
    def variants(self) -> dict[str, Evaluation]:
        """Those that ran."""
        return {name: result.evaluation for name, result in self.results.items() if result.evaluation}

    @cached_property
    def rules(self) -> Rules:
        return Rules.model_validate(self.summary.experiment["decide"])

    @cached_property
    def metric(self) -> str:
        """The one that decides."""
        return self.rules.metric_for(self.questions)

    @cached_property
    def baseline(self) -> str:
        return self.rules.baseline_of(list(self.variants or self.results))

    @cached_property
    def ranked(self) -> list[str]:
        """Best first, with those that cannot be chosen last."""
        scores = {name: result.metrics.get(self.metric, -1) for name, result in self.results.items()}
        return sorted(scores, key=lambda name: (bool(objection(name, self.results)), -scores[name]))

    @cached_property
    def verdict(self) -> Verdict:
        return decide(self.results, self.questions, self.rules)

    def compare(self, metric: str | None = None, baseline: str | None = None) -> dict[str, Comparison]:
        """Each other variant less the baseline, with Holm's correction."""
        if len(self.variants) < 2:
            return {}
        contest = Contest.of(self.variants, self.questions, self._metric(metric))
        return contest.against(self._variant(baseline or self.baseline))

    def passages(self, variant: str, id: str) -> list[Passage]:
        """A question's ranking, before any budget cuts it."""
        return RunFolder(self.folder).passages(self._variant(variant), self._question(id).id)

    def answers(self, variant: str) -> list[AnswerRow]:
        return list(self.results[self._variant(variant)].answers)

    def frame(self) -> "DataFrame":
        """One row for each variant and question."""
        from pandas import DataFrame

        return DataFrame(self.rows())

    def rows(self) -> list[dict[str, object]]:
        rows: list[dict[str, object]] = []
        for name, evaluation in self.variants.items():
            answered = {row.id: row.scores.metrics for row in self.results[name].answers}
            for question, outcome in zip(self.questions, evaluation.outcomes, strict=True):
                about = {"variant": name, "id": question.id, "question": question.question, "tags": list(question.tags)}
                details = outcome.model_dump(mode="json", exclude={"scores"})
                rows.append(about | details | outcome.scores | answered.get(question.id, {}))
        return rows

    def leaderboard(self) -> Table:
        return tables.leaderboard(self)

    def differences(self, metric: str | None = None) -> Table:
        return tables.differences(self, self._metric(metric))

    def slices(self, metric: str | None = None) -> Table:
        return tables.slices(self, self._metric(metric))

    def costs(self) -> Table:
        return tables.costs(self)

    def answer_scores(self) -> Table:
        return tables.answers(self)

    def causes(self, *variants: str) -> Table:
        """What each cause that occurs means, and what to try."""
        return tables.causes(self.variants[self._variant(name)] for name in variants or self.variants)

    def misses(self, variant: str | None = None, cause: str | None = None, limit: int | None = 25) -> Table:
        """The questions that a variant misses; by default, the chosen one."""
        if cause is not None and cause not in list(Cause):
            raise NotFoundError(f"There is no cause '{cause}'. {suggest(cause, Cause)}")
        if not self.variants:
            return Table([], [], "No variant ran.")
        name = self._variant(variant or self.verdict.choice or self.baseline)
        return tables.misses(self, name, Cause(cause) if cause else None, limit)

    def pipelines(self) -> Table:
        return tables.pipelines({name: RunFolder(self.folder).pipeline(name) for name in self.results})

    def provenance(self) -> Table:
        return tables.provenance(self)

    def plot_recall(self) -> View:
        from kbbench.bench.views import charts

        return charts.recall(self)

    def plot_differences(self, metric: str | None = None) -> View:
        from kbbench.bench.views import charts

        return charts.differences(self, self._metric(metric))

    def plot_funnel(self) -> View:
        from kbbench.bench.views import charts

        return charts.funnel(self)

    def plot_frontier(self, metric: str | None = None, cost: str | None = None) -> View:
        """Against tokens, the default metric is the recall of those very tokens."""
        from kbbench.bench.views import charts

        if cost and cost not in (known := {name for result in self.results.values() for name in result.metrics}):
            raise NotFoundError(f"There is no figure '{cost}'. {suggest(cost, known)}")
        cost = cost or self.rules.cost
        default = DELIVERED if cost == "tokens_delivered" else self.metric
        return charts.frontier(self, self._metric(metric) if metric else default, cost)

    def explain(self, id: str | None = None, *variants: str) -> View:
        """A question's evidence beside what came back; by default, for the baseline and the best other variant.

        With no id, it is the first question that one of them finds and the other misses. Reports get shared,
        so one without roles is preferred: its pages are public.
        """
        from kbbench.bench.views.explanation import explain

        if not self.variants:
            return View("<p>No variant ran.</p>", "No variant ran.")
        default = dict.fromkeys([self.baseline, self.verdict.choice or self.baseline, *self.ranked])
        names = list(map(self._variant, variants)) or [name for name in default if name in self.variants][:2]

        def interest(question: Question) -> tuple[bool, int, bool]:
            missed = {self.variants[name].by_id[question.id].cause is not None for name in names}
            return not question.roles, len(missed), any(missed)

        return explain(self, max(self.questions, key=interest) if id is None else self._question(str(id)), names)

    def log(self, mlruns: str | Path | None = "mlruns") -> View:
        """Log the run to MLflow: to `MLFLOW_TRACKING_URI` if it is set, or else a database in `mlruns`. None skips."""
        from kbbench.bench.runs.tracking import Tracker

        if mlruns is None:
            return View("")
        message = f"Logged to MLflow as run {Tracker(Path(mlruns)).log(self)}."
        return View(f"<p>{message}</p>", message)

    def __repr__(self) -> str:
        return f"{self.verdict}\n\n{self.leaderboard()}"

    def _repr_html_(self) -> str:
        return self.verdict._repr_html_() + self.leaderboard()._repr_html_()

    def _metric(self, metric: str | None) -> str:
        known = [name for name in QUALITY if any(name in each.metrics for each in self.variants.values())]
        if metric and metric not in known:
            raise NotFoundError(f"This run has no metric '{metric}'. {suggest(metric, known)}")
        return metric or self.metric

    def _variant(self, name: str) -> str:
        if name not in self.variants:
            raise NotFoundError(f"No variant '{name}' ran. {suggest(name, self.variants)}")
        return name

    def _question(self, id: str) -> Question:
        by_id = {question.id: question for question in self.questions}
        if id not in by_id:
            near = get_close_matches(id, by_id, LISTED_CHOICES, cutoff=0)
            raise NotFoundError(f"There is no question '{id}'. The nearest ids are {', '.join(near)}.")
        return by_id[id]
