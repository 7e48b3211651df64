"""How well `gold check` finds planted faults, and `gold locate` finds hidden evidence, on labelled data sets.

python benchmarks/gold_tools.py DATASET...
"""

import random
import re
import sys
from collections.abc import Callable
from dataclasses import replace

from kbbench.bench.dataset import Dataset
from kbbench.bench.gold.check import check
from kbbench.bench.gold.locate import Finder
from kbbench.model.question import Evidence

CHANCE = random.Random(0)


def next_page(evidence: Evidence) -> Evidence | None:
    return evidence.model_copy(update={"page": evidence.page + 1}) if evidence.page else None


def reworded(pattern: str, change: Callable[[str], str]) -> Callable[[Evidence], Evidence | None]:
    def plant(evidence: Evidence) -> Evidence | None:
        quote = evidence.quote or ""
        if not (matches := list(re.finditer(pattern, quote))):
            return None
        match = CHANCE.choice(matches)
        return evidence.model_copy(update={"quote": quote[: match.start()] + change(match[0]) + quote[match.end() :]})

    return plant


FAULTS = {
    "page off by one": next_page,
    "one figure changed": reworded(r"\d+", lambda figure: str(int(figure) + 1)),
    "one word changed": reworded(r"[a-z]{4,}", lambda word: "thirty" if word != "thirty" else "sixty"),
    "one word left out": reworded(r"(?<=\w )[a-z]{3,} (?=\w)", lambda _: ""),
}


def measure(dataset: Dataset) -> None:
    print(f"{dataset.name}: {check(dataset, ocr=False).summary}")
    quoted = [(question, piece) for question in dataset.questions for piece in question.evidence if piece.quote]
    planted = [(name, q, fault) for name, plant in FAULTS.items() for q, piece in quoted if (fault := plant(piece))]
    questions = tuple(q.model_copy(update={"id": str(n), "evidence": (e,)}) for n, (_, q, e) in enumerate(planted))
    found = {error.question for error in check(replace(dataset, questions=questions), ocr=False).errors}
    for name in FAULTS:
        caught = [str(n) in found for n, fault in enumerate(planted) if fault[0] == name]
        print(f"  {name}: {sum(caught)} of {len(caught)} found")
    answered = [question for question in dataset.questions if question.answer and question.evidence]
    finder = Finder(dataset, (question.model_copy(update={"evidence": ()}) for question in answered), ocr=False)
    for named in (True, False) if answered else ():
        hidden = [
            q.model_copy(update={"evidence": tuple(Evidence(document=e.document) for e in q.evidence if named)})
            for q in answered
        ]
        first = among = taken = right = 0
        for question, blank in zip(answered, hidden, strict=True):
            gold = {(evidence.document, evidence.page) for evidence in question.evidence}
            hits = [(each.evidence.document, each.evidence.page) in gold for each in finder.propose(blank)]
            first, among = first + any(hits[:1]), among + any(hits)
            if completed := finder.completed(blank):
                taken, right = taken + 1, right + any((e.document, e.page) in gold for e in completed.evidence)
        print(
            f"  locate, document {'named' if named else 'not named'}: a gold page first for {first}, among three for "
            f"{among}, of {len(answered)}; --accept takes {taken}, of which {right} are on a gold page"
        )


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        measure(Dataset.load(folder))
