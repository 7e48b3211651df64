"""The tables of a report."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from kbbench.bench.decision.contest import Contest
from kbbench.bench.decision.statistics import MIN_DOCUMENTS, Comparison, holm
from kbbench.bench.evaluation import Evaluation
from kbbench.bench.scoring.causes import MEANINGS, Cause
from kbbench.bench.scoring.metrics import COVERAGE, DELIVERED, DEPTH, PAGE_RECALL, QUALITY, RECALL, TOP
from kbbench.display.markup import GREEN, RED
from kbbench.display.table import Cell, Styled, Table
from kbbench.text.printing import count, shorten

if TYPE_CHECKING:
    from kbbench.bench.report import Report

BOLD = "font-weight:600"
ALARMS = {
    "leaks": "leaked",
    "failed_queries": "failed to search",
    "failed_documents": "unread",
    "truncated_chunks": "truncated",
    "answers_failed": "failed to answer",
}
"""Counts that should be 0, and their short names."""
MAX_TAGS = 30
MIN_SLICE = 6
"""Fewer questions than this have no interval."""
_HEADINGS = {DELIVERED: "delivered", "tokens_delivered": "tokens", "latency_ms": "ms", "latency_p95_ms": "ms p95"}


def leaderboard(report: "Report") -> Table:
    wanted = dict.fromkeys([report.metric, RECALL, PAGE_RECALL, COVERAGE, f"mrr@{DEPTH}", f"ndcg@{DEPTH}", DELIVERED])
    table = _metrics(report, [*wanted, "tokens_delivered"])
    faults = [_faults(report.results[name].metrics) for name in report.ranked]
    note = "★ the choice. Delivered is the recall of what a search returns, and tokens its mean size."
    note += " Figures include the held-out questions." * bool(report.rules.holdout)
    return Table([*table.columns, "faults"], [[*row, each] for row, each in zip(table.rows, faults, strict=True)], note)


def costs(report: "Report") -> Table:
    names = [
        "tokens_delivered",
        DELIVERED,
        f"tokens@{TOP}",
        "latency_ms",
        "latency_p95_ms",
        "chunks",
        *list(ALARMS)[:-1],
    ]
    table = _metrics(report, names)
    return Table(table.columns, table.rows, "Latency leaves out embedding the question, which variants share.")


def answers(report: "Report") -> Table:
    answered = next((result.answers for result in report.results.values() if result.answers), ())
    if not answered:
        return Table([], [], "No answers were generated in this run.")
    names = list(dict.fromkeys(name for result in report.results.values() for name in result.answer_metrics))
    columns = {name: result.answer_metrics for name, result in report.results.items() if result.answers}
    rows = [[_heading(name), *(_figure(name, column.get(name)) for column in columns.values())] for name in names]
    seed = report.summary.experiment["answers"]["seed"]
    scope = f"{len(answered):,} of {count(len(report.questions), 'question')}"
    note = f"Answers are to {scope}, drawn with seed {seed}: the same for each variant."
    failures = (
        why for result in report.results.values() for row in result.answers for why in row.scores.failures.values()
    )
    if first := next(failures, None):
        note += f" A failure scores 0. The first was: {shorten(first, 300)}"
    return Table(["", *columns], rows, note)


def differences(report: "Report", metric: str) -> Table:
    gaps = report.compare(metric)
    if not gaps:
        return Table([], [], "There is no second variant to compare.")
    rows = [
        [
            name,
            *_gap(gap),
            gap.p_holm,
            f"{gap.wins} / {gap.ties} / {gap.losses}",
            gap.detectable if gap.bounded else None,
        ]
        for name, gap in gaps.items()
    ]
    return Table(
        ["variant", "difference", "95% interval", "p (Holm)", "win / tie / loss", "detectable"],
        rows,
        f"Each variant's {metric} minus that of {report.baseline}, on the same questions. Coloured differences are "
        "significant after correction for the number of comparisons; the intervals are not corrected.",
    )


def slices(report: "Report", metric: str) -> Table:
    """The baseline beside the best of the others, for each of the commonest tags."""
    others = [name for name in report.ranked if name in report.variants and name != report.baseline]
    ours = next((name for name in others if name == report.verdict.choice), others[0] if others else None)
    scored = Contest.of(report.variants, report.questions, metric).questions
    tags = Counter(tag for question in scored for tag in question.tags)
    tags = Counter({tag: size for tag, size in tags.items() if size >= MIN_SLICE})
    if not tags or ours is None:
        return Table([], [], f"Slices need two variants, and a tag with {MIN_SLICE} questions or more.")
    contests = {
        tag: Contest.of(report.variants, [question for question in scored if tag in question.tags], metric)
        for tag, _ in tags.most_common(MAX_TAGS)
    }
    gaps = holm({tag: contest.lead(ours, report.baseline) for tag, contest in contests.items()})
    rows = [[tag, tags[tag], c.mean(report.baseline), c.mean(ours), *_gap(gaps[tag])] for tag, c in contests.items()]
    note = f"{metric} for each tag of {MIN_SLICE} questions or more. Coloured differences are significant (Holm)."
    note += f" A tag on fewer than {MIN_DOCUMENTS} documents speaks only for those documents."
    return Table(["tag", "questions", report.baseline, ours, "difference", "95% interval"], rows, note)


def causes(evaluations: Iterable[Evaluation]) -> Table:
    met = {cause for evaluation in evaluations for cause in evaluation.causes}
    rows = [[cause.value, *MEANINGS[cause]] for cause in Cause if cause in met]
    return Table(["cause", "meaning", "what to try"], rows, "" if rows else "No question was missed.")


def misses(report: "Report", variant: str, cause: Cause | None, limit: int | None) -> Table:
    outcomes = report.variants[variant].by_id
    found_by = {
        question.id: [name for name, each in report.variants.items() if not each.by_id[question.id].cause]
        for question in report.questions
    }
    rows = [
        [question.id, shorten(question.question, 160), why.value, shorten(", ".join(found_by[question.id]), 60) or None]
        for question in report.questions
        if (why := outcomes[question.id].cause) and cause in (None, why)
    ]
    shown = f", of which the first {limit} are shown" if limit is not None and len(rows) > limit else ""
    note = f"{variant} misses {count(len(rows), 'question')}{f' with the cause “{cause}”' if cause else ''}{shown}."
    return Table(["id", "question", "cause", "found by"], rows[:limit], note)


def pipelines(dumps: Mapping[str, Mapping[str, Any]], note: str = "") -> Table:
    """The first variant's stages, and for each of the others what it does differently."""
    first = next((dump for dump in dumps.values() if "parser" in dump), {})
    rows = []
    for name, dump in dumps.items():
        if "parser" not in dump:
            rows.append([name, "an external retriever"])
        elif dump is first:
            rows.append([name, "; ".join(f"{slot} {stage['use']}" for slot, stage in dump.items() if stage)])
        else:
            changes = (_change(slot, first[slot], stage) for slot, stage in dump.items() if stage != first[slot])
            rows.append([name, "; ".join(changes) or "nothing"])
    return Table(["variant", "stages, or what differs from the first"], rows, note)


def provenance(report: "Report") -> Table:
    summary, dataset, asked = report.summary, report.summary.dataset, count(len(report.questions), "question")
    facts = {
        "data set": f"{dataset.name}: {count(dataset.documents, 'document')}, {asked}",
        "labelled by": dataset.labelled_by or "not stated",
        "hashes": f"questions {dataset.questions_hash[:12]}, documents {dataset.documents_hash[:12]}",
        "versions": ", ".join(f"{name} {version}" for name, version in summary.versions.items()),
        "finished": summary.finished,
    }
    for name, result in report.results.items():
        facts |= {
            f"{name} could not read {id}": message.removeprefix(f"{id}: ") for id, message in result.failures.items()
        }
    return Table(["run", summary.name], list(facts.items()))


def _metrics(report: "Report", names: list[str]) -> Table:
    names = [name for name in names if any(name in result.metrics for result in report.results.values())]
    best = {n: max(result.metrics.get(n, 0) for result in report.results.values()) for n in names if n in QUALITY}
    rows = []
    for variant in report.ranked:
        result = report.results[variant]
        mark = " ★" if variant == report.verdict.choice else " (failed)" if result.error else ""
        figures = [_figure(name, result.metrics.get(name), best.get(name)) for name in names]
        rows.append([Styled(variant + mark, f"{BOLD};white-space:nowrap"), *figures])
    return Table(["variant", *map(_heading, names)], rows)


def _faults(metrics: Mapping[str, float]) -> Cell:
    faults = [f"{metrics[name]:,.0f} {words}" for name, words in ALARMS.items() if metrics.get(name)]
    return Styled(", ".join(faults), f"color:{RED};white-space:normal") if faults else "none" if metrics else None


def _heading(name: str) -> str:
    return _HEADINGS.get(name, name if name in QUALITY else name.replace("_", " "))


def _figure(name: str, value: float | None, best: float | None = None) -> Cell:
    if value is None:
        return None
    if name in ALARMS or name.endswith("_failed"):
        return Styled(round(value), f"color:{RED};{BOLD}" if value else "")
    if name.startswith(("tokens", "latency", "chunks", "answers_")):
        return round(value)
    return Styled(value, BOLD if value == best else "")


def _gap(gap: Comparison) -> list[Cell]:
    style = f"color:{GREEN if gap.difference > 0 else RED};{BOLD}" if gap.significant else ""
    return [Styled(gap.difference, style), f"{gap.low:+.2f} to {gap.high:+.2f}"]


def _change(slot: str, old: Mapping[str, Any] | None, new: Mapping[str, Any] | None) -> str:
    if not new:
        return f"no {slot}"
    if not old or old["use"] != new["use"]:
        return f"{slot} {new['use']}" + (f" of size {new['size']}" if "size" in new else "")
    return "; ".join(f"{slot}.{key}={json.dumps(value)}" for key, value in new.items() if value != old.get(key))
