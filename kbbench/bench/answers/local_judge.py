"""Faithfulness with no key: four signals for each sentence, joined by five fitted numbers.

None of them is the answer's length. `benchmarks/judge.py` fits and cross-validates them.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz import fuzz, process

from kbbench.answerers.wording import figures, missing_figures, terms
from kbbench.bench.answers.cells import misplaced_figures
from kbbench.bench.answers.claims import Claim, Context, claims
from kbbench.bench.answers.correctness import YES_OR_NO
from kbbench.bench.answers.entailment import entailment, yes_or_no
from kbbench.bench.answers.judgement import SUPPORTED, Judgement, Sentence


class Signals(NamedTuple):
    constant: float
    unseen_words: float
    """The share of its content words that are in neither the context nor the question."""
    unseen_figure: float
    unseen_name: float
    entailment: float
    """The log-odds that its premise entails it."""


WEIGHTS = Signals(constant=2.04, unseen_words=-5.12, unseen_figure=-2.89, unseen_name=-2.21, entailment=0.39)
WEAKEST_SHARE = 0.75
"""How much of an answer's score is its weakest sentence; padding it with copied ones can win back only the rest."""
RULED_OUT = 0.05
"""The most support for a sentence that is known to be wrong, whatever its other signals."""
SURE_CONTRADICTION = 0.9
SHORT_ANSWER_WORDS = 6
"""An answer no longer than this, such as "$75 a day", says something only together with its question."""
SHORT_SENTENCE_DAMPING = 3
"""Added to a sentence's word count, so that one new word in a list item is not half of it."""
SAME_ROOT_LETTERS = 5
SAME_SPELLING = 82

_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")


class Reading(NamedTuple):
    """All that is known of one claim before the weights are applied."""

    sentence: str
    signals: Signals
    size: int
    reasons: tuple[str, ...]
    ceiling: float = 1

    def support(self, weights: Sequence[float] = WEIGHTS) -> float:
        log_odds = sum(weight * signal for weight, signal in zip(weights, self.signals, strict=True))
        return min(self.ceiling, (1 + math.tanh(log_odds / 2)) / 2)


def judge_locally(question: str, answer: str, contexts: Sequence[str]) -> Judgement:
    readings = read_answer(question, answer, contexts)
    sentences = (
        Sentence(text=each.sentence, support=each.support(), reasons=each.reasons if each.support() < SUPPORTED else ())
        for each in readings
    )
    return Judgement(faithfulness=combined(readings), sentences=tuple(sentences))


def combined(readings: Sequence[Reading], weights: Sequence[float] = WEIGHTS) -> float:
    """One score for an answer, which saying everything twice leaves as it is."""
    if not readings:
        return 0.0
    supports = [reading.support(weights) for reading in readings]
    sizes = [reading.size for reading in readings]
    mean = sum(support * size for support, size in zip(supports, sizes, strict=True)) / sum(sizes)
    return WEAKEST_SHARE * min(supports) + (1 - WEAKEST_SHARE) * mean


def read_answer(question: str, answer: str, contexts: Sequence[str]) -> list[Reading]:
    context, found = Context(contexts), claims(answer)
    if not context.parts:
        return [Reading(claim.sentence, Signals(1, 1, 0, 0, 0), 1, ("there is no context",), 0) for claim in found]
    short = len({claim.text for claim in found}) == 1 and len(found[0].text.split()) <= SHORT_ANSWER_WORDS
    return [_read(claim, question, context, short) for claim in found]


def _read(claim: Claim, question: str, context: Context, short: bool) -> Reading:
    if (said := YES_OR_NO.fullmatch(claim.text)) and question:
        odds = yes_or_no(context.premise(question), question)
        agreed = odds.yes if said[1].lower() == "yes" else odds.no
        return Reading(claim.sentence, Signals(1, 0, 0, 0, _log_odds(agreed)), 1, ("not entailed",), agreed)
    # A sentence may repeat its question, but a short answer has to come from the context.
    asked = "" if short else question
    words = set(terms(claim.text))
    known = context.terms | set(terms(asked))
    unseen = {word for word in words - known if not _has_relative(word, known)}
    absent = missing_figures(figures(claim.text), [*context.figures, *figures(asked)])
    names = [name for name in _NAME.findall(claim.text) if unseen.intersection(terms(name))]
    misplaced = misplaced_figures(claim.text, question, context.parts)
    if short and question:
        odds = entailment(context.premise(f"{question} {claim.text}"), f'The answer to "{question}" is "{claim.text}".')
    else:
        odds = entailment(context.premise(claim.text), claim.text)
    contradicted = odds.no >= SURE_CONTRADICTION
    new_words = dict.fromkeys(word for word in re.findall(r"\w+", claim.text) if unseen.intersection(terms(word)))
    reasons = [
        *misplaced,
        *(f"{figure.text} is not in the context" for figure in absent),
        *(["contradicted" if odds.no > odds.unknown else "not entailed"] if odds.yes < SUPPORTED else []),
        *([f"words not in the context: {', '.join(new_words)}"] if new_words else []),
    ]
    share = len(unseen) / max(1, len(words) + (0 if short else SHORT_SENTENCE_DAMPING))
    signals = Signals(1, share, bool(absent), bool(names), _log_odds(odds.yes))
    ruled_out = misplaced or contradicted or (short and absent)
    return Reading(claim.sentence, signals, len(words) + 1, tuple(reasons), RULED_OUT if ruled_out else 1)


def _has_relative(word: str, known: set[str]) -> bool:
    """Whether the context has another form or spelling of the word, which stemming did not join."""
    if len(word) < SAME_ROOT_LETTERS:
        return False
    others = [other for other in known if len(other) >= SAME_ROOT_LETTERS]
    same_root = any(other.startswith(word[:SAME_ROOT_LETTERS]) for other in others)
    return same_root or bool(process.extractOne(word, others, scorer=fuzz.ratio, score_cutoff=SAME_SPELLING))


def _log_odds(probability: float) -> float:
    return math.log(max(probability, 1e-6) / max(1 - probability, 1e-6))
