import random

import pytest
from reportlab.pdfgen.canvas import Canvas

from kbbench.errors import KbbenchError
from kbbench.kb.knowledge_base import KnowledgeBase
from kbbench.tokens import tokens
from tests.support.documents import paragraph
from tests.support.searchable import base_of, retuned


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    rng = random.Random(0)
    crowded = "\n\n".join(f"Gasket {i} seals the gasket housing." for i in range(130))
    sections = "\n\n".join(f"## Part {i}\n\n{paragraph(rng, 45)}" for i in range(5))
    rows = "\n".join(f"| Depot {i} | {i * 7} |" for i in range(70))
    documents = {
        "gaskets.md": f"# Gaskets\n\n{crowded}",
        "manual.md": f"# Manual\n\n{sections}",
        "depots.md": f"# Depots\n\n| Depot | Lorries |\n|---|---|\n{rows}",
    }
    return base_of(tmp_path_factory.mktemp("hydrators"), documents, {"chunker.children": "sentences"})


def test_children_that_collapse_into_one_parent_still_give_k_distinct_parents(base):
    passages = retuned(base, {"hydrator": "parents", "retriever": "flat"}).search("gasket housing", k=5)
    assert passages[0].text.count("seals the gasket") == 130
    assert len({passage.text for passage in passages}) == 5


@pytest.mark.parametrize("hydrator", ["focused", "parents", "chunks"])
def test_a_whole_ranking_delivers_each_row_once_and_as_json_too(base, hydrator):
    passages = list(retuned(base, {"hydrator": hydrator}).ranking("lorries", filters={"document": "depots.md"}))
    rows = [row for passage in passages for table in passage.tables for row in table]
    assert sorted(rows, key=lambda row: int(row["Lorries"])) == [
        {"Depot": f"Depot {i}", "Lorries": str(i * 7)} for i in range(70)
    ]
    assert sum(passage.text.count("|Depot 33|231|") for passage in passages) == 1
    assert not any("Table:" in passage.text for passage in passages)


def test_a_focused_passage_is_a_whole_table_but_only_the_best_part_of_prose(base):
    assert len(base.search("How many lorries has depot 12?", k=1)[0].tables[0]) == 70
    assert 1 <= base.search("gasket 77", k=1)[0].text.count("seals") <= 3


@pytest.mark.parametrize("budget", [5, 300, 2000])
def test_a_search_keeps_to_its_budget(base, budget):
    passages = retuned(base, {"hydrator": {"use": "parents", "budget": budget}}).search("pump pressure")
    assert 0 < sum(tokens().counts([passage.text for passage in passages])) <= budget


def test_a_reranker_orders_the_best_chunks(base):
    reranked = retuned(base, {"reranker": {"use": "cross_encoder", "depth": 4}, "hydrator": "chunks"})
    passages = reranked.search("gasket 77", k=8)
    assert passages[0].text.startswith("Gasket 77")
    assert [passage.score for passage in passages] == sorted((passage.score for passage in passages), reverse=True)


@pytest.mark.parametrize(("query", "cause"), [(" ", "empty"), ("x" * 10_001, "limit")], ids=["empty", "long"])
def test_an_unusable_query_is_refused(base, query, cause):
    with pytest.raises(KbbenchError, match=cause):
        base.search(query)


def test_one_row_of_five_thousand_is_found_and_delivered_under_its_header(tmp_path):
    rows = "".join(f"|P-{number:05}|{3 * number}.50|\n" for number in range(5000))
    base = base_of(tmp_path, {"parts.md": f"# Parts\n\n|Part|Price|\n|-|-|\n{rows}"})
    best = base.search("price of part P-04993")[0]
    assert "|Part|Price|" in best.text
    assert {"Part": "P-04993", "Price": "14979.50"} in best.tables[0]


def test_a_chunk_that_crosses_pages_is_cited_on_the_page_that_matches(tmp_path):
    pdf = Canvas(str(tmp_path / "notes.pdf"))
    for line in ("Visitors sign the book at the front desk and wear a badge all day.", "Bicycles go in the shed."):
        pdf.drawString(72, 400, line)
        pdf.showPage()
    pdf.save()
    base = KnowledgeBase(tmp_path / "kb")
    base.sync(tmp_path / "notes.pdf")
    assert [(passage.page, passage.pages) for passage in base.search("bicycle shed")] == [(2, (1, 2))]
    assert [passage.page for passage in base.search("visitor badge")] == [1]
