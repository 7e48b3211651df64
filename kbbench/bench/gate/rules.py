"""What a run must keep of its baseline. A drop past the margin fails whether or not it is significant."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from kbbench.bench.runs.summary import FOUND, Summary, VariantSummary
from kbbench.bench.scoring.metrics import COVERAGE, DELIVERED, QUALITY, RECALL
from kbbench.errors import KbbenchError, suggest
from kbbench.text.printing import count
from kbbench.writing import write_whole

MARGIN = 0.02
MLFLOW_PREFIX = "mlflow:"
ROUNDING = 1e-6
"""Separates a drop of exactly the margin, or a baseline's rounding, from a drop beyond it."""
_COSTS = ("tokens", "latency", "chunks", "questions", "answers_", "failed_", "truncated_", "leaks")
"""How the names begin of the figures in which more is not better."""

Status = Literal["passed", "failed", "not comparable"]


class Check(NamedTuple):
    variant: str
    name: str
    passed: bool
    detail: str


class Loss(NamedTuple):
    variant: str
    id: str
    question: str
    cause: str
    lost: bool
    """It was found and is not; otherwise it only scores lower."""


@dataclass(frozen=True)
class GateResult:
    checks: tuple[Check, ...] = ()
    losses: tuple[Loss, ...] = ()
    notes: tuple[str, ...] = ()
    obstacle: str | None = None
    """Why the run and the baseline are not comparable."""

    @property
    def status(self) -> Status:
        return "not comparable" if self.obstacle else "passed" if all(c.passed for c in self.checks) else "failed"

    @property
    def headline(self) -> str:
        failed = sum(not check.passed for check in self.checks)
        if self.obstacle:
            return f"Not comparable: {self.obstacle}"
        return f"The gate failed {failed} of {len(self.checks)} checks." if failed else "The gate passed."


def load_run(where: str | Path) -> Summary:
    """A run's folder, a saved baseline, or `mlflow:RUN_ID`."""
    if str(where).startswith(MLFLOW_PREFIX):
        from kbbench.bench.runs.tracking import Tracker

        return Tracker().summary(str(where).removeprefix(MLFLOW_PREFIX).strip("/"))
    return Summary.load(where)


def save_baseline(run: Summary, file: Path) -> None:
    """Scores and question ids alone, with no text, path or timing, so that it can be committed."""

    if failed := [name for name, each in run.variants.items() if each.error or each.metrics.get("failed_queries")]:
        raise KbbenchError(f"{failed[0]} failed in this run, so anything would pass against it. Mend it and run again.")
    if file.exists():
        try:
            Summary.load(file)
        except KbbenchError:
            raise KbbenchError(f"{file} exists and is not a baseline. Choose another name.") from None
    variants = {
        name: {
            "metrics": {key: round(value, 7) for key, value in variant.metrics.items() if "latency" not in key},
            "questions": variant.questions,
        }
        for name, variant in run.variants.items()
    }
    kept = run.model_dump(include={"format", "name", "dataset"}, exclude={"dataset": {"folder"}})
    # A question keeps to one line, so that a review of the file's changes can be read.
    text = json.dumps(kept | {"variants": variants}, indent=1).replace("\n     ", "").replace("\n    ]", "]")
    file.parent.mkdir(parents=True, exist_ok=True)
    write_whole(file, text.encode() + b"\n")


def gate(
    run: Summary,
    baseline: Summary,
    margin: float = MARGIN,
    margins: Mapping[str, float] | None = None,
    floors: Mapping[str, float] | None = None,
    must_pass: Iterable[str] = (),
) -> GateResult:
    """`margin` is for recall@5, coverage and delivered recall. `margins` and `floors` are by metric."""
    margins, floors, required = dict(margins or {}), dict(floors or {}), {*run.must_pass, *must_pass}
    for value in (margin, *margins.values(), *floors.values()):
        if not (math.isfinite(value) and 0 <= value <= 1):
            raise KbbenchError(f"Margins and floors are from 0 to 1, as in 0.02 for two points, and not {value}.")
    if obstacle := _obstacle(run, baseline):
        return GateResult(obstacle=obstacle)
    known = {name for side in (run, baseline) for each in side.variants.values() for name in each.metrics}
    gated = {name for name in known if name in QUALITY or not (name.startswith(_COSTS) or name.endswith("_failed"))}
    for name in (name for name in (*margins, *floors) if name not in gated):
        raise KbbenchError(f"There is no score '{name}' to gate. {suggest(name, gated)}")
    if run.questions and (unknown := required - run.questions.keys()):
        raise KbbenchError(f"There is no question '{min(unknown)}' that could have to pass.")

    checks, losses, notes = list[Check](), list[Loss](), list[str]()
    margins = {name: margin for name in (RECALL, COVERAGE, DELIVERED) if name in known} | margins
    for name, now in run.variants.items():
        before = baseline.variants.get(name)
        checks += (Check(name, *check) for check in _checks(now, before, margins, floors, required))
        if before is None:
            notes.append(f"{name} is not in the baseline, so only its leaks, failures and floors are checked.")
        elif not now.error:
            losses += (
                Loss(name, id, run.questions.get(id, ""), cause, lost) for id, cause, lost in _losses(now, before)
            )
    notes += (f"{name} was not run, so it is not checked." for name in baseline.variants if name not in run.variants)
    if run.dataset.documents_hash != baseline.dataset.documents_hash:
        notes.append("The documents have changed since the baseline.")
    return GateResult(tuple(checks), tuple(losses), tuple(notes))


def _obstacle(run: Summary, baseline: Summary) -> str | None:
    if run.dataset.questions_hash != baseline.dataset.questions_hash:
        return "the questions or their labels have changed. Save a new baseline with: kbbench baseline RUN FILE"
    if not run.variants.keys() & baseline.variants.keys():
        return f"the run has {', '.join(run.variants)}, and the baseline {', '.join(baseline.variants)}."
    for name, variant in baseline.variants.items():
        if name not in run.variants and name not in run.skipped:
            return f"the baseline's variant {name} is no longer in the experiment. Save a new baseline."
        if name in run.variants and (variant.error or RECALL not in variant.metrics):
            return f"{name} has no scores in the baseline."
    return None


def _checks(
    now: VariantSummary,
    before: VariantSummary | None,
    margins: Mapping[str, float],
    floors: Mapping[str, float],
    required: set[str],
) -> Iterator[tuple[str, bool, str]]:
    if now.error:
        yield "runs", False, now.error
        return
    old = before.metrics if before else {}
    for name, margin in margins.items() if before else ():
        if name in now.metrics and name in old:
            change = now.metrics[name] - old[name]
            detail = f"{old[name]:.3f} → {now.metrics[name]:.3f} ({round(change, 6) + 0:+.3f}, margin {margin:g})"
            yield name, change >= -margin - ROUNDING, detail
        else:
            yield name, False, f"not measured in the {'baseline' if name in now.metrics else 'run'}"
    for name, floor in floors.items():
        value = now.metrics.get(name)
        detail = "not measured" if value is None else f"{value:.3f}, floor {floor:g}"
        yield f"{name} floor", value is not None and value >= floor - ROUNDING, detail
    leaked = "".join(f"; {id} got {', '.join(documents)}" for id, documents in list(now.leaks.items())[:5])
    yield "leaks", not now.metrics.get("leaks"), count(now.metrics.get("leaks", 0), "question") + leaked
    for name in ("failed_queries", "failed_documents"):
        if failed := now.metrics.get(name, 0):
            yield name.replace("_", " "), failed <= old.get(name, 0), f"{old.get(name, 0):.0f} → {failed:.0f}"
    if before and required:
        lost = [id for id, _, gone in _losses(now, before) if gone and id in required]
        yield "must-pass questions", not lost, f"lost {', '.join(lost)}" if lost else "none lost"


def _losses(now: VariantSummary, before: VariantSummary) -> Iterator[tuple[str, str, bool]]:
    for id, (cause, score) in now.questions.items():
        old_cause, old_score = before.questions.get(id, (cause, score))
        if old_cause == FOUND != cause:
            yield id, cause, True
        elif score < old_score:
            yield id, f"{'still found' if cause == FOUND else cause}; score {old_score:.2f} → {score:.2f}", False
