import pytest

from kbbench.bench.answers.correctness import matched_correctness
from tests.support.answers import filler


@pytest.mark.parametrize(
    ("question", "gold", "answer", "score"),
    [
        ("What was capex in FY2018?", "$1577.00", "1,577 [3]", 1),
        ("What was PP&E? Answer in USD billions.", "$8.70", "$8,738 million", 1),
        ("What was capex in FY2018?", "$1577.00", "In FY2018 capex was 1,373.", 0),
        ("How many tables?", "3", "Several [3]", 0),
        ("What is the notice period?", "Ninety days", "90 days", 1),
        ("What is the notice period?", "90 days", "30 days", 0),
        ("What is the notice period?", "90 days", "90", 0.75),
        ("Which law governs?", "Ontario law governs.", "The laws of Ontario.", 1),
        ("Which law governs?", "Ontario law governs.", "Quebec law governs.", 0),
        ("Which colours?", "Red and blue", "red", 0.5),
        ("Is it capital-intensive?", "No, its assets are light.", "no", 1),
        ("Is it capital-intensive?", "No, its assets are light.", "Yes, its assets are light.", 0),
        ("What about alcohol?", "It is not reimbursed.", "Alcohol is reimbursed.", 0),
        ("What about alcohol?", "It is reimbursed.", "Alcohol isn't reimbursed.", 0),
        ("How long?", "No more than 30 days", "30 days", 1),
        ("Gold or Silver?", "Gold", "Silver", 0),
        ("Was Japan or Sweden bigger?", "Japan: 1,034 against 853", "Japan [1]", 1),
        ("Was Japan or Sweden bigger?", "Japan: 1,034 against 853", "Sweden was bigger than Japan.", 0),
        ("What were sales?", "£1,474,000", "1,474", 0.5),
        ("Which grade?", "A", "a", 1),
    ],
)
def test_an_answer_is_matched_to_the_gold(question, gold, answer, score):
    assert matched_correctness(question, gold, answer) == pytest.approx(score)


def test_copying_out_the_context_is_not_correct():
    assert matched_correctness("Which law governs?", "Ontario", f"{filler(50)} Ontario.") < 0.1
