"""Variants side by side on one metric and one set of questions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from kbbench.bench.decision.statistics import Comparison, compare, groups_of, holm
from kbbench.bench.evaluation import Evaluation
from kbbench.model.question import Question


@dataclass(frozen=True)
class Contest:
    """Variants' scores on one metric, over those of some questions that define it."""

    scores: dict[str, list[float]]
    questions: list[Question]

    @classmethod
    def of(cls, evaluations: Mapping[str, Evaluation], questions: Sequence[Question], metric: str) -> "Contest":
        asked = [q for q in questions if all(metric in each.by_id[q.id].scores for each in evaluations.values())]
        return cls({name: [e.by_id[q.id].scores[metric] for q in asked] for name, e in evaluations.items()}, asked)

    def mean(self, name: str) -> float:
        return fmean(self.scores[name])

    def against(self, reference: str) -> dict[str, Comparison]:
        """Each other variant less the reference."""
        groups, theirs = groups_of(self.questions), self.scores[reference]
        return holm({name: compare(ours, theirs, groups) for name, ours in self.scores.items() if name != reference})

    def lead(self, ours: str, theirs: str) -> Comparison:
        return compare(self.scores[ours], self.scores[theirs], groups_of(self.questions))
