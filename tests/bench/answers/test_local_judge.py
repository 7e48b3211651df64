import pytest

from kbbench.bench.answers.local_judge import judge_locally
from tests.support.answers import POLICY, RESULTS, SENSOR, filler

CONTEXTS = [filler(80), POLICY, RESULTS, SENSOR, filler(80)]
MEALS = "What is the meal allowance abroad?"
TRUE = "Employees can claim $75 a day for meals when travelling abroad."


@pytest.mark.parametrize(
    ("question", "answer", "supported"),
    [
        (MEALS, TRUE, True),
        (MEALS, "Based on the passages, the allowance abroad is $75 a day [2].", True),
        (MEALS, TRUE.replace("$75", "$95"), False),
        (MEALS, "The allowance was set by Harlow Freight after a union ballot.", False),
        (MEALS, "Employees travelling abroad may not claim a meal allowance.", False),
        (MEALS, "The passages do not say, but hotels usually serve a free breakfast buffet.", False),
        (MEALS, "$75 a day", True),
        (MEALS, "$95", False),
        (MEALS, "Paris", False),
        ("Is alcohol reimbursed?", "No.", True),
        ("Is alcohol reimbursed?", "Yes.", False),
        ("What was revenue in 2023?", "Revenue for 2023 was $4,812 million in all.", True),
        ("What was revenue in 2023?", "Revenue for 2023 was $4,390 million in all.", False),
        ("What was revenue in 2023?", "4,812", True),
        ("What was revenue in 2023?", "4,390", False),
        ("What was revenue?", "|Item|2022|2023|\n|---|---|---|\n|Revenue|4,812|4,390|", False),
    ],
)
def test_support_in_a_long_context(question, answer, supported):
    verdict = judge_locally(question, answer, CONTEXTS)
    assert verdict.faithfulness > 0.7 if supported else verdict.faithfulness < 0.5


def test_it_points_to_the_sentence_and_says_why():
    first, second = judge_locally(MEALS, f"{TRUE} Claims must be filed within 65 days.", [POLICY]).sentences
    assert (first.supported, second.supported) == (True, False)
    assert "65 is not in the context" in second.reasons


def test_length_neither_helps_nor_hurts():
    assert judge_locally(MEALS, f"{TRUE} " * 8, [POLICY]).faithfulness == pytest.approx(
        judge_locally(MEALS, TRUE, [POLICY]).faithfulness
    )


def test_padding_does_not_hide_an_invention():
    assert judge_locally(MEALS, f"{POLICY} " * 5 + "Hotels cost up to $310.", [POLICY]).faithfulness < 0.5


def test_nothing_is_supported_without_a_context():
    assert judge_locally(MEALS, TRUE, []).faithfulness == 0
