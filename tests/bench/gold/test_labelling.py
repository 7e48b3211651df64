import json

import nbformat
import papermill
import pytest

from kbbench import Dataset, KbbenchError
from kbbench.bench.gold.check import check
from kbbench.bench.gold.draft import draft, read_drafts
from kbbench.bench.gold.locate import Finder
from kbbench.bench.gold.review import Review
from kbbench.bench.gold.versions import record_versions
from kbbench.model.question import Evidence
from kbbench.resources import shipped
from tests.support.endpoint import serve
from tests.support.labelled import FEE, LAW, NOTICE, asked, labelled, write_pdf

LONG_PAGE = f"{FEE} {NOTICE} {LAW} " * 2
RESTRICTED = [{"id": "terms.pdf", "access": ["hr"]}]


def reply(question="What does the service cost?", quote=FEE):
    return f"```json\n{json.dumps({'question': question, 'answer': '450 euros', 'quote': quote})}\n```"


def test_an_answer_is_located_however_its_number_is_written(tmp_path):
    data = labelled(tmp_path, {"question": "How do we cancel?", "answer": "90 days"}, pages=["Terms", LAW, LONG_PAGE])
    completed = Finder(data, data.questions).completed(data.questions[0])
    assert completed.evidence == (Evidence(document="terms.pdf", page=3, quote=NOTICE),)
    assert completed.tags == ("unreviewed",)


@pytest.mark.parametrize(
    ("answer", "options"),
    [("Brazil", {}), ("Portugal", {"documents": RESTRICTED}), ("Portugal", {"pages": [LAW, LAW]})],
)
def test_what_is_absent_forbidden_or_in_two_places_is_not_taken_unseen(tmp_path, answer, options):
    data = labelled(tmp_path, {"question": "Which law governs?", "answer": answer}, **options)
    assert Finder(data, data.questions).completed(data.questions[0]) is None


def test_only_drafts_with_a_true_quote_are_kept_and_none_is_scored_yet(tmp_path):
    data = labelled(tmp_path, pages=[f"Part {n}. {LONG_PAGE}" for n in range(5)])
    with serve() as server:
        server.script("Sorry.", reply(quote=FEE.replace("450", "500")), reply(question=FEE), reply(), reply())
        drafts = draft(data, server.endpoint(), count=2)
    [question] = drafts.questions
    assert (question.tags, question.evidence[0].quote) == (("model-labelled",), FEE)
    assert list(drafts.discarded.values()) == [1, 1, 1, 1]
    assert read_drafts(tmp_path) == [question] and not Dataset.load(tmp_path, unfinished=True).questions


def test_a_restricted_document_is_sent_only_for_one_of_its_roles(tmp_path):
    data = labelled(tmp_path, pages=[LONG_PAGE], documents=RESTRICTED)
    with serve(lambda _: reply()) as server:
        with pytest.raises(KbbenchError, match="that these roles may read"):
            draft(data, server.endpoint())
        assert not server.requests
        assert draft(data, server.endpoint(), roles=["hr"]).questions[0].roles == ("hr",)


def test_the_form_refuses_a_false_quote_and_saves_each_decision(tmp_path):
    labelled(tmp_path, asked("a", 3, FEE), asked("b", answer="Portugal"), asked("c", 2, "Dogs are welcome on Fridays"))
    view = Review(tmp_path).view
    assert view.page.value == 2 and bytes(view.image.value).startswith(b"\x89PNG")
    view.quote.value = "<b>Not there</b> at all"
    view.accept.click()
    assert "Not saved" in view.status.value and "<b>" not in view.status.value
    view.quote.value = FEE
    view.accept.click()
    view.answer.value = "Portuguese law"
    view.accept.click()
    view.reject.click()
    a, b, c = (data := Dataset.load(tmp_path)).questions
    assert (a.evidence[0].page, b.evidence[0].quote, b.answer) == (2, LAW, "Portuguese law")
    assert (c.evidence, c.tags) == ((), ("unanswerable",))
    assert not check(data).findings and "none left" in view.heading.value


def test_an_accepted_draft_joins_the_set_and_a_dropped_one_is_gone(tmp_path):
    data = labelled(tmp_path, pages=[f"One. {LONG_PAGE}", f"Two. {LONG_PAGE}"])
    with serve() as server:
        server.script(reply(), reply("How much is it a year?"))
        first, _ = draft(data, server.endpoint(), count=2).questions
    view = Review(tmp_path).view
    view.accept.click()
    view.reject.click()
    assert Dataset.load(tmp_path).questions == (first,) and read_drafts(tmp_path) == []


def test_stale_labels_are_offered_as_they_now_read(tmp_path):
    data = labelled(tmp_path, asked("a", 1, "fee is 450 euros", answer="€450"), asked("b", 1), pages=[FEE])
    record_versions(data)
    write_pdf(data.path("terms.pdf"), [FEE.replace("450", "480")])
    view = Review(tmp_path).view
    assert view.quote.value == "fee is 480 euros"
    view.accept.click()
    assert "the answer still says 450" in view.status.value
    view.answer.value = "€480"
    view.accept.click()
    view.accept.click()
    assert not check(Dataset.load(tmp_path)).findings


def test_the_notebook_runs_and_shows_the_form(tmp_path):
    labelled(tmp_path / "set", asked("a", 3, FEE))
    notebook, parameters = shipped("notebooks") / "gold_review.ipynb", {"dataset": str(tmp_path / "set")}
    papermill.execute_notebook(notebook, tmp_path / "out.ipynb", parameters, progress_bar=False)
    shown = nbformat.read(tmp_path / "out.ipynb", 4).cells[-1].outputs[-1].data
    assert shown["text/plain"] == "1 label to review in set." and "application/vnd.jupyter.widget-view+json" in shown
