"""What an experiment has cached and what is left to do, found without parsing or embedding."""

from collections.abc import Mapping
from pathlib import Path

from kbbench.bench.runs.trial import Trial
from kbbench.display.table import Table
from kbbench.kb.report import SyncReport
from kbbench.pipeline import Pipeline
from kbbench.text.printing import count


def plan(trials: Mapping[str, Trial]) -> Table:
    rows: list[list[str]] = []
    rehearsals: dict[Path, SyncReport] = {}
    first: dict[object, str] = {}
    for name, trial in trials.items():
        if trial.base_folder is None or not isinstance(trial.variant, Pipeline):
            rows.append([name, "external", "external", count(len(trial.dataset.questions), "question"), "none"])
            continue
        if trial.base_folder not in rehearsals:
            rehearsals[trial.base_folder] = trial.rehearse()
        work = rehearsals[trial.base_folder]
        searches, answers = trial.pending(work)
        parser, builder = (
            first.setdefault(key, name) for key in (trial.variant.parser.fingerprint(), trial.base_folder)
        )
        embed = [count(work.embedded, "string")] * bool(work.embedded)
        embed += [f"the chunks of {count(work.uncounted, 'document')}"] * bool(work.uncounted)
        rows.append(
            [
                name,
                _left(count(work.parsed, "file") * bool(work.parsed), name, parser),
                _left(" and ".join(embed), name, builder),
                count(searches, "question") if searches else "cached",
                count(answers, "question") if answers else "cached" if trial.answers else "none",
            ]
        )
    note = "A file that cannot be read is tried again each time, and what follows it may still prove to be cached."
    return Table(["variant", "to parse", "to embed", "to search", "to answer"], rows, note)


def _left(work: str, variant: str, done_by: str) -> str:
    return "cached" if not work else work if done_by == variant else f"shared with {done_by}"
