import asyncio
import json

import pytest

from kbbench.answerers.citations import checked_answer, no_answer
from kbbench.bench.answers.scoring import AnswerScores, Judge, score_answer, summarise
from kbbench.model.passage import Answer
from kbbench.model.question import Evidence, Question
from kbbench.store import default_store, derived_from
from tests.support.answers import POLICY, SENSOR, passages, ragas_model
from tests.support.endpoint import serve, status

GIVEN = passages(SENSOR, POLICY)
MEALS = Question(
    id="q1", question="What is the meal allowance abroad?", answer="$75 a day", evidence=(Evidence(document="2.pdf"),)
)
UNANSWERABLE = Question(id="q2", question="Who founded the company?")
RIGHT = checked_answer(MEALS.question, "$75 a day [2]", GIVEN)
HALF = checked_answer(MEALS.question, "a meal allowance of $75 a day [2]. Hotels are free [1].", GIVEN)


def test_a_right_answer():
    metrics = score_answer(Judge(), MEALS, RIGHT).metrics
    assert metrics.pop("faithfulness") > 0.8
    assert metrics == {"answered": 1, "correctness": 1, "citation_validity": 1}


def test_a_copied_answer_is_faithful_but_not_correct():
    copied = checked_answer(MEALS.question, "Claims must be filed within 30 days of return [2].", GIVEN)
    metrics = score_answer(Judge(), MEALS, copied).metrics
    assert metrics["faithfulness"] > 0.8
    assert metrics["correctness"] == 0


@pytest.mark.parametrize("refusal", [no_answer(GIVEN), Answer(text="I don't know.", passages=GIVEN), Answer(text="")])
@pytest.mark.parametrize("question", [MEALS, UNANSWERABLE])
def test_refusing_never_raises_faithfulness(question, refusal):
    def faithfulness(answer):
        return summarise([score_answer(Judge(), MEALS, RIGHT), score_answer(Judge(), question, answer)])["faithfulness"]

    assert faithfulness(refusal) <= faithfulness(Answer(text="$990", passages=GIVEN))


def test_abstention_is_scored_on_questions_without_an_answer():
    scores = [score_answer(Judge(), UNANSWERABLE, answer) for answer in (no_answer(GIVEN), RIGHT)]
    assert summarise([*scores, AnswerScores.failure(UNANSWERABLE, "Down.")])["abstention"] == pytest.approx(1 / 3)


def test_a_failed_answer_stays_in_the_mean():
    summary = summarise([score_answer(Judge(), MEALS, RIGHT), AnswerScores.failure(MEALS, "Down.")])
    assert summary["correctness"] == 0.5
    assert [summary[f"answers_{count}"] for count in ("scored", "failed", "total")] == [1, 1, 2]


@pytest.fixture
def server(empty_cache):
    pytest.importorskip("ragas", reason="needs the ragas extra")
    with serve(ragas_model) as server:
        server.judge = Judge(
            endpoint=server.endpoint(retries=0), embedder={"use": "endpoint", "endpoint": server.options()}
        )
        yield server


def test_ragas_scores_inside_an_event_loop_and_asks_once(server):
    async def notebook_cell():
        return score_answer(server.judge, MEALS, HALF)

    scores = asyncio.run(notebook_cell())
    assert scores.metrics == pytest.approx(
        {
            "answered": 1,
            "faithfulness": 0.5,
            "citation_validity": 0.5,
            "answer_relevancy": 1,
            "correctness": 1,
            "context_precision": 0.5,
            "context_recall": 1,
        }
    )
    assert [sentence.text for sentence in scores.sentences if not sentence.supported] == ["Hotels are free"]
    asked = len(server.requests)
    assert score_answer(server.judge, MEALS, HALF) == scores
    assert len(server.requests) == asked


def verdicts(*marks):
    return json.dumps({"statements": [{"statement": "s", "reason": "r", "verdict": mark} for mark in marks]})


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([status(429)], "HTTP 429"),
        (["Certainly!"], "not in the form asked for"),
        (['{"statements": []}'], "nothing to judge"),
        (['{"statements": ["a", "b"]}', verdicts(1)], "1 verdicts for 2 statements"),
        (['{"statements": ["a"]}', verdicts(-1)], "neither 0 nor 1"),
    ],
)
def test_a_judges_failure_scores_zero_and_is_counted(server, steps, cause):
    server.script(*steps)
    scores = score_answer(server.judge, MEALS, HALF)
    assert cause in scores.failures["faithfulness"]
    summary = summarise([scores])
    assert (summary["faithfulness"], summary["faithfulness_failed"], summary["context_recall"]) == (0, 1, 1)
    assert not score_answer(server.judge, MEALS, HALF).failures


def test_finding_no_passage_scores_zero_without_a_call(server):
    scores = score_answer(server.judge, MEALS, no_answer([]))
    assert (set(scores.metrics.values()), scores.failures, server.requests) == ({0}, {}, [])


def test_the_judges_cached_replies_are_erased_with_their_document(server, empty_cache):
    with derived_from("a-files-hash"):
        score_answer(server.judge, MEALS, HALF)
    assert any(b"Hotels are free" in path.read_bytes() for path in empty_cache.iterdir())
    default_store().erase({"a-files-hash"})
    assert not any(b"Hotels are free" in path.read_bytes() for path in empty_cache.iterdir())
