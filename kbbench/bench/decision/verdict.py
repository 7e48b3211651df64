"""Which variant to use, and how sure the questions let one be."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import Literal

from pydantic import Field

from kbbench.bench.decision.contest import Contest
from kbbench.bench.decision.split import held_out
from kbbench.bench.decision.statistics import ALPHA, Comparison, by_document
from kbbench.bench.evaluation import Evaluation
from kbbench.bench.runs.result import Result
from kbbench.bench.scoring.metrics import COVERAGE, DELIVERED, PAGE_RECALL, QUALITY, score
from kbbench.display.markup import BLUE, GREEN, MUTED, html, join, shield
from kbbench.errors import ConfigError, suggest
from kbbench.model.question import Question
from kbbench.model.value import Value
from kbbench.text.printing import count, printable

SAME_COST = 1.1
"""The ratio that separates a cheaper variant from one that costs about the same."""
COSTS = {"tokens_delivered": "tokens delivered a question", "latency_ms": "ms a search", "chunks": "chunks indexed"}


class Rules(Value):
    """How an experiment is decided."""

    metric: str | None = None
    """By default one that passage size cannot buy: coverage, or page recall where most questions have no quote."""
    baseline: str | None = None
    """What the other variants are measured against. By default, the first."""
    cost: Literal["tokens_delivered", "latency_ms", "chunks"] = "tokens_delivered"
    holdout: float = Field(0, ge=0, le=0.5)
    """The share of questions that take no part in the choice, and then test it."""
    seed: int = 0

    def check(self, variants: Sequence[str], questions: Sequence[Question]) -> None:
        if self.baseline is not None and self.baseline not in variants:
            raise ConfigError(f"decide.baseline: no variant is '{self.baseline}'. {suggest(self.baseline, variants)}")
        defined = {name for question in questions for name in score(question.evidence, [], [])}
        if not defined:
            raise ConfigError("no question of the data set has evidence, so nothing can be scored.")
        if self.metric is not None and self.metric not in defined:
            cause = "the data set's labels do not define" if self.metric in QUALITY else "there is no metric"
            raise ConfigError(f"decide.metric: {cause} '{self.metric}'. {suggest(self.metric, defined)}")

    def metric_for(self, questions: Sequence[Question]) -> str:
        quoted = [any(piece.quote for piece in question.evidence) for question in questions if question.evidence]
        return self.metric or (COVERAGE if fmean(quoted) >= 0.5 else PAGE_RECALL)

    def baseline_of(self, variants: Sequence[str]) -> str:
        return self.baseline if self.baseline and self.baseline in variants else variants[0]


@dataclass(frozen=True, repr=False)
class Verdict:
    sentence: str
    notes: list[str] = field(default_factory=list)
    choice: str | None = None
    """The cheapest variant that is not shown to be worse than the best."""
    clear: bool = False
    """The choice is shown to be better than every other variant that could be chosen."""

    def __repr__(self) -> str:
        return printable("\n".join([self.sentence, *(f"- {note}" for note in self.notes)]))

    def _repr_html_(self) -> str:
        return shield(
            html(
                '<div style="border-left:4px solid {};padding:.2em 0 .2em 1em;margin:.6em 0">'
                '<p style="font-size:1.3em;line-height:1.4;font-weight:600;margin:0 0 .4em">{}</p>{}</div>',
                GREEN if self.clear else BLUE if self.choice else MUTED,
                self.sentence,
                join(html('<p style="margin:.3em 0">{}</p>', note) for note in self.notes),
            )
        )


def decide(results: Mapping[str, Result], questions: Sequence[Question], rules: Rules) -> Verdict:
    barred = {name: reason for name in results if (reason := objection(name, results))}
    objections = [f"{name} cannot be chosen: {reason}." for name, reason in barred.items()]
    scored = {name: result.evaluation for name, result in results.items() if result.evaluation}
    sound = {name: evaluation for name, evaluation in scored.items() if name not in barred}
    if not sound:
        return Verdict("No variant can be recommended.", objections)
    metric = rules.metric_for(questions)
    test_ids = held_out(Contest.of(sound, questions, metric).questions, rules.holdout * (len(sound) > 1), rules.seed)
    development = [question for question in questions if question.id not in test_ids]
    contest = Contest.of(scored, development, metric)
    if not any(map(contest.mean, sound)):
        return Verdict(f"No variant can be recommended: none that could be chosen scores on {metric}.", objections)

    cost = {name: results[name].metrics.get(rules.cost, math.inf) for name in sound}
    ranked, level, choice = _choose(sound, development, metric, cost)
    best, asked = ranked[0], count(len(contest.questions), "development question" if test_ids else "question")
    # With one variant left, the reader still wants to know how it compares with those that were ruled out.
    rival = (
        choice
        if choice != best
        else max((level[1:] or ranked[1:] or sorted(scored.keys() - {best})), key=contest.mean, default=None)
    )
    if rival is None:
        sentence = f"{best} scores {contest.mean(best):.2f} on {metric} over {asked}, with no other variant to beat."
        return Verdict(sentence, objections, best)

    lead, notes = contest.lead(best, rival), []
    figures = f"{metric} is {contest.mean(best):.2f} against {contest.mean(rival):.2f} for {rival}"
    beaten = lead.significant and lead.difference > 0 and not results[rival].metrics["failed_queries"]
    clear = len(level) == 1 and beaten
    if clear:
        among = " of those that can be chosen" * (contest.mean(best) < max(map(contest.mean, scored)))
        sentence = f"{best} retrieves best{among}: {figures}, a gain of {_interval(lead)} over {asked}."
    elif len(ranked) == 1:
        sentence = f"No clear winner, but only {best} can be chosen: {figures}, a difference of {_interval(lead)}."
    else:
        others = rival if len(level) <= 2 else count(len(level) - 1, "other variant")
        sentence = f"No clear winner: {asked} cannot tell {best} from {others}. "
        sentence += f"The cheapest variant that is not shown to be worse is {choice}."
        notes.append(f"For {best}, {figures}, a gap of {_interval(lead)}.")
        if beaten:
            notes[-1] += " That gap is not significant once the number of variants is allowed for."
    notes += [_as_served(results, [best, rival], rules.cost), *_limits(contest, best, lead)]
    if test_ids:
        baseline = rules.baseline_of(list(scored))
        other = baseline if baseline != choice else next(name for name in ranked if name != choice)
        test = Contest.of(scored, [question for question in questions if question.id in test_ids], metric)
        check = test.lead(choice, other)
        notes.append(
            f"On {count(len(test.questions), 'held-out question')}, {choice} scores {test.mean(choice):.2f} and "
            f"{other} {test.mean(other):.2f}, a difference of {_interval(check)}."
        )
        if check.difference < 0 and check.significant:
            sentence = f"No variant can be recommended: {choice} was chosen on {asked}, but loses on those held out."
            return Verdict(sentence, objections + notes)
        if clear and check.difference <= 0:
            sentence, clear = f"No clear winner: {choice} leads on {asked}, but not on those held out.", False
    return Verdict(sentence, objections + notes, choice, clear)


def _choose(
    sound: Mapping[str, Evaluation], questions: Sequence[Question], metric: str, cost: Mapping[str, float]
) -> tuple[list[str], list[str], str]:
    """The variants from the best down, those of them that are not shown to be worse, and the cheapest of these."""
    contest, delivery = (Contest.of(sound, questions, name) for name in (metric, DELIVERED))
    best, *rest = sorted(sound, key=lambda name: (-contest.mean(name), -delivery.mean(name), cost[name]))
    gaps = contest.against(best)
    level = [best, *(name for name in rest if not gaps[name].significant)]
    # Correcting for many variants guards a claim to have won. It must not excuse one whose own interval shows it to
    # be worse, nor is one a bargain that is cheap only because it delivers too little of its ranking.
    close = [name for name in level if name == best or gaps[name].p > ALPHA]
    fullest = max(close, key=delivery.mean)
    enough = [name for name in close if name == fullest or delivery.lead(fullest, name).p > ALPHA]
    least = min(cost[name] for name in enough)
    return [best, *rest], level, next(name for name in enough if cost[name] <= SAME_COST * least)


def _as_served(results: Mapping[str, Result], names: Sequence[str], cost: str) -> str:
    """The deciding metric reads a ranking to a fixed depth, which a variant's own `k` and budget may not reach."""
    parts = (
        f"{name} delivers {figures[DELIVERED]:.0%} of the evidence in {figures['tokens_delivered']:,.0f} tokens"
        + (f" ({figures[cost]:,.0f} {COSTS[cost]})" if cost != "tokens_delivered" and cost in figures else "")
        for name in names
        if "tokens_delivered" in (figures := results[name].metrics)
    )
    return f"As configured, {', and '.join(parts)}."


def _limits(contest: Contest, best: str, lead: Comparison) -> Iterator[str]:
    # Two variants that are nearly the same have a narrow interval, which would flatter the questions.
    detectable = max(lead.detectable, median(gap.detectable for gap in contest.against(best).values()))
    if not lead.bounded:
        yield "There are too few questions to detect any difference."
    elif detectable:
        yield f"The smallest difference that these questions can reliably detect is about {detectable:.2f}."
    if not by_document(contest.questions):
        yield "Documents are few, so questions were resampled: the result may not carry over to other documents."


def objection(name: str, results: Mapping[str, Result]) -> str | None:
    """Why a variant's scores cannot be trusted or served."""
    result = results[name]
    if result.evaluation is None:
        return f"it failed ({result.error})"
    if leaks := result.metrics["leaks"]:
        return f"it leaked restricted text on {count(leaks, 'question')}"
    if errors := [outcome.error for outcome in result.evaluation.outcomes if outcome.error]:
        return f"its search failed on {count(len(errors), 'question')} ({errors[0]})"
    # A document that is left out cannot distract, which would flatter the variant that dropped it.
    ingests = [each.ingest for each in results.values() if each.ingest]
    dropped = [id for id in result.failures if any(id not in ingest.failures for ingest in ingests)]
    return f"it failed on {count(len(dropped), 'document')} that another variant read" if dropped else None


def _interval(comparison: Comparison) -> str:
    return f"{comparison.difference:.2f} (95% interval {comparison.low:.2f} to {comparison.high:.2f})"
