"""Fit the local judge on labelled answers, and cross-validate it by question.

    python benchmarks/judge.py LABELLED.jsonl

Each line has id, question, answer, contexts and faithful (true or false).
"""

import argparse
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold

from kbbench.answerers.citations import is_refusal
from kbbench.bench.answers.files import read_answers
from kbbench.bench.answers.judgement import SUPPORTED
from kbbench.bench.answers.local_judge import WEIGHTS, Reading, Signals, combined, read_answer
from kbbench.errors import KbbenchError
from kbbench.progress import progress

Array = NDArray[np.float64]
Answers = list[list[Reading] | None]
"""None stands for a refusal, which claims nothing."""

FOLDS = 5
RIDGE = 0.1
RESAMPLES = 1000


def scores(answers: Answers, weights: Array) -> Array:
    plain = weights.tolist()
    return np.array([1.0 if readings is None else combined(readings, plain) for readings in answers])


def fit(answers: Answers, labels: NDArray[np.bool_], used: Array) -> Array:
    """The weights under which the labels are likeliest, with those that are not `used` held at 0."""

    def loss(weights: Array) -> float:
        predicted = scores(answers, weights * used).clip(1e-6, 1 - 1e-6)
        return float(-np.log(np.where(labels, predicted, 1 - predicted)).sum() + RIDGE * (weights[1:] ** 2).sum())

    return np.asarray(minimize(loss, np.zeros(len(used)), method="L-BFGS-B").x * used)


def held_out(answers: Answers, labels: NDArray[np.bool_], questions: NDArray[np.str_], used: Array) -> Array:
    predicted = np.zeros(len(answers))
    for train, test in GroupKFold(FOLDS).split(labels, groups=questions):
        predicted[test] = scores([answers[at] for at in test], fit([answers[at] for at in train], labels[train], used))
    return predicted


def interval(labels: NDArray[np.bool_], predicted: Array, questions: NDArray[np.str_]) -> Array:
    """95%, resampling whole questions."""
    groups = [np.flatnonzero(questions == question) for question in np.unique(questions)]
    draws = np.random.default_rng(0).integers(len(groups), size=(RESAMPLES, len(groups)))
    samples = (np.concatenate([groups[at] for at in draw]) for draw in draws)
    return np.asarray(np.nanpercentile([roc_auc_score(labels[at], predicted[at]) for at in samples], [2.5, 97.5]))


def main(path: Path) -> None:
    given = read_answers(path)
    if unlabelled := [each.id for each in given if not isinstance(each.record.get("faithful"), bool)]:
        raise KbbenchError(f"{path}: the answer '{unlabelled[0]}' needs faithful: true or false.")
    answers: Answers = []
    started = time.perf_counter()
    with progress("Reading answers", len(given)) as advance:
        for each in given:
            answers.append(None if is_refusal(each.answer) else read_answer(each.question, each.answer, each.contexts))
            advance(1)
    print(f"{len(given)} answers, {(time.perf_counter() - started) / len(given):.2f} s each (less if cached)")
    labels = np.array([each.record["faithful"] for each in given])
    questions = np.array([each.question for each in given])
    lengths = np.array([len(each.answer) for each in given])
    bands = np.digitize(lengths, np.quantile(lengths, [1 / 3, 2 / 3]))
    every = np.ones(len(WEIGHTS))
    predicted = held_out(answers, labels, questions, every)
    shipped = scores(answers, np.array(WEIGHTS))
    rows = {"Cross-validated": predicted, "Shipped weights": shipped}
    for position, name in enumerate(Signals._fields[1:], 1):
        rows[f"Without {name}"] = held_out(answers, labels, questions, every - np.eye(len(every))[position])
    rows["Length alone"] = -lengths.astype(float)
    rows["Sentence count alone"] = np.array([-len(readings or ()) for readings in answers], float)
    print(f"{'AUROC':24}  all  short middle long")
    for name, values in rows.items():
        within = (roc_auc_score(labels[bands == band], values[bands == band]) for band in range(3))
        print(f"{name:24}{roc_auc_score(labels, values):.3f}", *(f"{value:.3f}" for value in within))
    print("95% interval:", interval(labels, predicted, questions).round(3))
    flagged = predicted < SUPPORTED
    print(f"Below {SUPPORTED}: {flagged[~labels].mean():.0%} of unfaithful, {flagged[labels].mean():.0%} of faithful")
    print("Fitted on all:", Signals(*fit(answers, labels, every).round(2).tolist()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labelled", type=Path)
    try:
        main(parser.parse_args().labelled)
    except KbbenchError as error:
        parser.error(str(error))
