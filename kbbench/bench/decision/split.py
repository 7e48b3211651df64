"""Seeded choices of questions, which depend on neither their order nor the variant."""

from collections import Counter
from collections.abc import Sequence

from kbbench.bench.decision.statistics import groups_of
from kbbench.model.question import Question
from kbbench.model.value import digest

TEST_TAG = "test"


def held_out(questions: Sequence[Question], share: float, seed: int) -> set[str]:
    """The ids of the questions that take no part in a choice, so that they can confirm it.

    They are those tagged `test` if any are, and otherwise whole documents' questions, up to about `share` of all.
    """
    if not share:
        return set()
    scored = [question for question in questions if question.evidence]
    tagged = {question.id for question in scored if TEST_TAG in question.tags}
    if 0 < len(tagged) < len(scored):
        return tagged
    groups = groups_of(scored)
    sizes, chosen, room = Counter(groups), set[str](), share * len(scored)
    for group in sorted(sizes, key=lambda group: digest(seed, group)):
        if sizes[group] < 2 * room and len(chosen) + 1 < len(sizes):
            chosen.add(group)
            room -= sizes[group]
    return {question.id for question, group in zip(scored, groups, strict=True) if group in chosen}


def sample(questions: Sequence[Question], size: int | None, seed: int) -> list[Question]:
    chosen = set(sorted((question.id for question in questions), key=lambda id: digest(seed, id))[:size])
    return [question for question in questions if question.id in chosen]
