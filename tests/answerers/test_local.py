import pytest

from kbbench.answerers import local
from kbbench.answerers.local import Draft, LocalAnswerer
from kbbench.errors import KbbenchError
from tests.support.answers import POLICY, RESULTS, SENSOR, filler, passages


def test_it_answers_and_cites_the_passage():
    answer = LocalAnswerer().answer("What was revenue in 2022?", passages(SENSOR, RESULTS))
    assert (answer.text, answer.citations) == ("4,390 [2]", (2,))


def test_it_reads_past_the_models_window():
    answer = LocalAnswerer(window=128).answer(
        "How much current does the HX-40 draw?", passages(f"{filler(20)} {SENSOR}")
    )
    assert answer.text.startswith("12 mA")


@pytest.mark.parametrize("given", [passages(POLICY), passages(" "), ()])
def test_it_says_when_there_is_no_answer(given):
    answer = LocalAnswerer().answer("Who founded the company?", given)
    assert (answer.answered, answer.citations, answer.passages) == (False, (), given)


def test_a_second_asking_loads_no_model(monkeypatch):
    first = LocalAnswerer().answer("What is the allowance abroad?", passages(POLICY))
    monkeypatch.delattr(local, "load_generator")
    assert LocalAnswerer().answer("What is the allowance abroad?", passages(POLICY)) == first


def test_a_draft_that_no_passage_backs_is_withheld(empty_cache, monkeypatch):
    monkeypatch.setattr(LocalAnswerer, "_generate", lambda self, prompts: [Draft("$90", 0, True)])
    answer = LocalAnswerer().answer("What is the allowance abroad?", passages(POLICY))
    assert (answer.answered, answer.withheld) == (False, "$90")


def test_a_chat_model_works_and_an_answer_that_is_stopped_says_so():
    answerer = LocalAnswerer(model="HuggingFaceTB/SmolLM2-135M-Instruct", answer_tokens=6)
    answer = answerer.answer("What is the meal allowance abroad?", passages(POLICY))
    assert "allowance" in answer.text
    assert answer.text.endswith("… [1]")


def test_a_question_that_fills_the_window_is_refused():
    with pytest.raises(KbbenchError, match=r"raise answerer\.window"):
        LocalAnswerer().answer(filler(50), passages(POLICY))


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(KbbenchError, match="could not be loaded"):
        LocalAnswerer(model=str(tmp_path)).answer("What is the allowance?", passages(POLICY))
