"""Paired comparisons that allow for questions about one document rising and falling together.

Documents are resampled by taking random halves (Hartigan, "Using subsample values as typical values", 1969). That is
the sign-flip permutation test turned into an interval, so an interval leaves out 0 exactly when the test is
significant. Unlike a percentile bootstrap, it keeps its level with a dozen documents.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from kbbench.model.question import Question

ALPHA = 0.05
POWER = 0.8
RESAMPLES = 8192
MIN_DOCUMENTS = 10
"""With fewer, resampling documents could show next to nothing, so questions are resampled and the verdict says so."""
MAX_GROUPS = 256
"""More groups are pooled, which is as valid and bounds time and memory."""
TIE = 1e-9
"""Separates a difference from rounding error."""


@dataclass(frozen=True)
class Comparison:
    """How much better one variant is than another on the same questions."""

    difference: float
    low: float
    high: float
    p: float
    p_holm: float
    """`p`, corrected for the other comparisons that were made with this one."""
    wins: int
    ties: int
    losses: int

    @property
    def significant(self) -> bool:
        return self.p_holm <= ALPHA

    @property
    def bounded(self) -> bool:
        """False where the interval holds every difference that there could be."""
        return (self.low, self.high) != (-1, 1)

    @property
    def detectable(self) -> float:
        """The smallest true difference that these questions would show four times in five, before any correction."""
        z = NormalDist().inv_cdf
        return (self.high - self.low) / 2 * (1 + z(POWER) / z(1 - ALPHA / 2))


def groups_of(questions: Sequence[Question]) -> list[str]:
    """What is resampled for each question: its first evidence's document, or itself where documents are few."""
    documents = [question.evidence[0].document if question.evidence else question.id for question in questions]
    return documents if by_document(questions) else [question.id for question in questions]


def by_document(questions: Sequence[Question]) -> bool:
    return len({question.evidence[0].document for question in questions if question.evidence}) >= MIN_DOCUMENTS


def compare(ours: Sequence[float], theirs: Sequence[float], groups: Sequence[str]) -> Comparison:
    """The mean of `ours` less `theirs`, which are scores from 0 to 1, with its 95% interval."""
    differences = np.subtract(ours, theirs)
    differences[np.abs(differences) < TIE] = 0
    group = np.unique(groups, return_inverse=True)[1] % MAX_GROUPS
    halves = _halves(int(group.max()) + 1)
    means = np.sort(halves @ np.bincount(group, differences) / (halves @ np.bincount(group)))
    draws = len(means) + 1
    p = min(1.0, 2 * (1 + int(min(np.sum(means <= TIE), np.sum(means >= -TIE)))) / draws)
    tail = int(draws * ALPHA / 2)
    low, high = (float(means[tail - 1]), float(means[-tail])) if tail else (-1.0, 1.0)
    wins, ties, losses = (int(np.sum(np.sign(differences) == sign)) for sign in (1, 0, -1))
    return Comparison(float(differences.mean()), low, high, p, p, wins, ties, losses)


def holm(comparisons: dict[str, Comparison]) -> dict[str, Comparison]:
    """The comparisons, corrected so that the chance of any false finding among them stays within `ALPHA`."""
    corrected, floor = {}, 0.0
    for place, name in enumerate(sorted(comparisons, key=lambda name: comparisons[name].p)):
        floor = max(floor, min(1.0, comparisons[name].p * (len(comparisons) - place)))
        corrected[name] = replace(comparisons[name], p_holm=floor)
    return {name: corrected[name] for name in comparisons}


@lru_cache(maxsize=4)
def _halves(groups: int) -> NDArray[np.float64]:
    """Which groups each resample holds: every subset if they are few, and otherwise a seeded draw."""
    if 2**groups <= RESAMPLES:
        chosen = np.arange(2**groups)[:, None] >> np.arange(groups) & 1
    else:
        chosen = np.random.default_rng(0).integers(0, 2, (RESAMPLES, groups))
    return np.asarray(chosen[chosen.any(axis=1)], dtype=np.float64)
