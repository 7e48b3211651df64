import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from kbbench import Dataset, KnowledgeBase, Pipeline, evaluate
from kbbench.bench.external import ExternalRetriever
from kbbench.chunkers.recursive import RecursiveChunker
from kbbench.model.chunk import Chunking
from kbbench.parsers.base import Parser
from tests.support.gold_sets import FACTS, NAIVE, careful_oracle, oracle, questions, write_set

SCORER = Path(__file__).parents[3] / "shared" / "tools" / "score.py"
MEALS = FACTS["travel.pdf"][0][2]


def scored(folder, tmp_path, **overrides):
    dataset = Dataset.load(folder)
    base = KnowledgeBase(tmp_path / "kb", Pipeline.load(NAIVE, overrides))
    base.sync(dataset.sources)
    return evaluate(base, dataset)


def test_the_benchmark_scores_what_a_search_returns(tiny_set, tiny_run, tmp_path):
    base = KnowledgeBase(tmp_path / "kb", Pipeline.load(tiny_run.folder / "structural" / "pipeline.yaml"))
    base.sync(Dataset.load(tiny_set).sources)
    for question in tiny_run.questions:
        served = [passage.text for passage in base.search(question.question, question.roles)]
        delivered = tiny_run.variants["structural"].by_id[question.id].passages_delivered
        assert [passage.text for passage in tiny_run.passages("structural", question.id)[:delivered]] == served != []


@pytest.mark.skipif(not SCORER.exists(), reason="The independent scorer is not here.")
def test_page_recall_equals_that_of_the_independent_scorer(tiny_set, tiny_run):
    for name, evaluation in tiny_run.variants.items():
        command = [sys.executable, SCORER, "retrieval", tiny_set, tiny_run.folder / name / "retrieved.jsonl"]
        assert json.loads(subprocess.check_output(command))["page_recall@5"] == round(
            evaluation.metrics["page_recall@5"], 3
        )


def test_a_failed_query_scores_zero_and_stays_in_the_mean(tiny_set):
    def flaky(query, roles):
        if "pump" in query:
            raise TimeoutError("no reply")
        return careful_oracle(query, roles)

    evaluation = evaluate(flaky, Dataset.load(tiny_set))
    counts = [evaluation.metrics[name] for name in ("questions", "questions_scored", "failed_queries")]
    assert (evaluation.metrics["recall@5"], counts) == (pytest.approx(5 / 6), [7, 6, 1])
    failed = evaluation.by_id["pressure"]
    assert (failed.cause, failed.error) == ("query failed", "TimeoutError: no reply")


def test_leaks_are_counted_from_the_data_sets_own_access_lists(tiny_set, tiny_run):
    evaluation = evaluate(oracle, Dataset.load(tiny_set))
    assert (evaluation.metrics["leaks"], evaluation.by_id["secret"].leaked) == (1, ("pay.pdf",))
    assert [each.metrics["leaks"] for each in tiny_run.variants.values()] == [0, 0]


def test_a_retriever_without_pages_is_not_scored_down(tiny_set):
    metrics = evaluate(careful_oracle, Dataset.load(tiny_set)).metrics
    assert (metrics["recall@5"], metrics["page_recall@5"], metrics["coverage@2000t"]) == (1, 1, 1)


@pytest.mark.parametrize(
    "item",
    [
        {"text": MEALS, "source": "/srv/library/Travel.PDF"},
        {"text": MEALS, "source": "https://files.example/docs/travel.pdf?v=2", "page": 0},
        {"text": MEALS, "document": "C:\\library\\travel.pdf", "page": "7"},
        SimpleNamespace(page_content=MEALS, metadata={"source": "travel", "page": 0}),
    ],
)
def test_sources_and_pages_are_matched_however_a_retriever_names_them(tiny_set, item):
    (passage,) = ExternalRetriever(lambda query: [item], Dataset.load(tiny_set)).ranking("?", (), {})
    assert (passage.document, passage.pages) == ("travel.pdf", (1,))


def test_a_reply_of_the_wrong_shape_fails_its_query_with_the_reason(tiny_set):
    evaluation = evaluate(lambda query: [{"body": MEALS}], Dataset.load(tiny_set))
    assert "needs `text` and `source`, but one has: body" in evaluation.outcomes[0].error


def test_labels_and_filters_are_blamed_before_the_pipeline(tmp_path):
    meals, flights, hotels, pressure, _, bonus, _ = asked = questions()
    meals["evidence"][0]["quote"] = "Nothing of the kind is written in this document."
    flights["evidence"][0]["document"] = "absent.pdf"
    hotels["evidence"] = [{"document": "travel.pdf", "page": 40}]
    pressure["filters"] = {"document": "travel.pdf"}
    bonus["roles"] = ["hr-admin"]
    evaluation = scored(write_set(tmp_path / "set", asked), tmp_path)
    assert [each.cause for each in evaluation.outcomes] == [*["bad label"] * 3, "filtered", None, "filtered", None]
    assert evaluation.metrics["recall@5"] == pytest.approx(1 / 6)


def test_evidence_that_a_parser_loses_is_a_miss_and_stays_in_the_mean(tiny_set, tmp_path, own_stages):
    class FirstPageOnly(Parser):
        name = "first_page_only"
        formats = ("pdf",)

        def parse(self, file):
            document = Parser.build("pypdf").read(file)
            return document.model_copy(update={"blocks": tuple(b for b in document.blocks if b.pages == [1])})

    evaluation = scored(tiny_set, tmp_path, parser="first_page_only")
    assert (evaluation.causes, evaluation.metrics["recall@5"]) == ({"lost in parsing": 3}, 0.5)


def test_evidence_that_is_in_no_chunk_is_cut_by_chunking(tiny_set, tmp_path, own_stages):
    class FirstChunkOnly(RecursiveChunker):
        name = "first_chunk_only"

        def chunk(self, document, context):
            return Chunking(chunks=super().chunk(document, context).chunks[:1])

    assert scored(tiny_set, tmp_path, chunker="first_chunk_only").causes == {"cut by chunking": 3}


def test_evidence_in_fragments_is_cut_by_chunking(tiny_set, tmp_path):
    causes = scored(tiny_set, tmp_path, chunker={"use": "recursive", "size": 28, "overlap": 0}).causes
    assert causes.most_common(1)[0][0] == "cut by chunking"


def test_evidence_that_is_ranked_but_not_delivered_is_cut_by_the_budget(tiny_set, tmp_path):
    evaluation = scored(tiny_set, tmp_path, hydrator={"use": "parents", "budget": 3})
    assert evaluation.causes == {"cut by the budget": 6}
    assert (evaluation.metrics["recall@5"], evaluation.metrics["recall@delivered"]) == (1, 0)


def test_the_wrong_document_is_told_from_the_wrong_place_in_the_right_one(tiny_set):
    evaluation = evaluate(lambda query: [{"text": MEALS, "source": "travel.pdf"}], Dataset.load(tiny_set))
    assert evaluation.causes == {"ranked low": 2, "wrong document": 3}


def test_a_filter_that_only_forbidden_documents_pass_finds_nothing_and_is_no_failure(tmp_path):
    meals, *_, bonus, secret = asked = questions()
    bonus["filters"] = secret["filters"] = {"team": "people"}
    meals["filters"] = {"taem": "people"}
    folder = write_set(tmp_path / "set", asked)
    (folder / "documents.jsonl").write_text('{"id": "pay.pdf", "access": ["hr"], "metadata": {"team": "people"}}')
    evaluation = scored(folder, tmp_path)
    assert [each.id for each in evaluation.outcomes if each.error] == ["meals"]
    assert (evaluation.by_id["secret"].passages_delivered, evaluation.by_id["bonus"].cause) == (0, None)
