import pytest

from kbbench.answerers.reading import parts
from kbbench.bench.answers.cells import misplaced_figures
from tests.support.answers import RESULTS

BY_YEAR = "|Year|Revenue|Staff|\n|---|---|---|\n|2023|4,812|950|\n|2022|4,390|910|"
TIERS = "|Limit|Gold|Silver|\n|---|---|---|\n|Storage|500|200|\n|Seats|40|15|"


@pytest.mark.parametrize(
    ("context", "question", "claim", "right"),
    [
        (RESULTS, "", "Revenue was $4,812 million in 2023.", True),
        (RESULTS, "", "Revenue was $4,390 million in 2023.", False),
        (RESULTS, "", "Revenue was $4.4 billion in FY23.", False),
        (RESULTS, "", "Revenue was 4,390 in 2021.", False),
        (RESULTS, "", "Revenue was 4,812 in 2023 and 4,390 in 2022.", True),
        (RESULTS, "", "Revenue was 4,390 in 2023 and 4,812 in 2022.", False),
        (RESULTS, "", "Revenue rose from 4,390 to 4,812 in 2023.", True),
        (RESULTS, "", "In 2023, revenue was 4,812 and net income 377.", False),
        (RESULTS, "", "In 2023, revenue was 4,812 and net income 402.", True),
        (RESULTS, "", "Revenue was 4,812 in 2023, and in 2022 net income was 377.", True),
        (RESULTS, "", "Revenue was 4,812 in 2023, up from 2022.", True),
        (RESULTS, "", "Revenue was 4,390 in 2023, up from 2022.", False),
        (RESULTS, "", "Net income was 611 in 2023.", False),
        (RESULTS, "What was revenue in 2023?", "4,812", True),
        (RESULTS, "What was revenue in 2023?", "4,390", False),
        (RESULTS, "What was revenue in 2023?", "The year before, it was 4,390.", True),
        (RESULTS, "What was revenue in 2023?", "Sales in 2022 were 4,390.", True),
        (f"{RESULTS}\n\nIn 2023 we shipped 540 engines.", "", "540 engines were shipped in 2023.", True),
        (BY_YEAR, "", "Revenue was 4,390 in 2022.", True),
        (BY_YEAR, "", "Revenue was 4,390 in 2023.", False),
        (BY_YEAR, "", "Revenue was 4,812 in 2023 and 4,390 in 2022.", True),
        (RESULTS, "", "Revenue was $4,390,000,000 in 2023.", False),
        (TIERS, "", "Gold has 40 seats.", True),
        (TIERS, "", "Gold has 15 seats.", False),
    ],
)
def test_a_figure_must_come_from_the_cell_that_the_claim_names(context, question, claim, right):
    assert (not misplaced_figures(claim, question, list(parts(context)))) is right
