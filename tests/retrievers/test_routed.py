import pytest

from kbbench.model.corpus import Corpus
from kbbench.retrievers.base import Retriever
from kbbench.retrievers.routed.routing import Routing
from tests.support.searchable import base_of, retuned

SUPPLIERS = {"Harrowgate Castings": 30, "Velmont Optics": 45, "Quillon Freight": 60, "Ashby Textiles": 90}


def contract(supplier, days):
    return f"""# Supply Agreement

This Supply Agreement is made between Nordwick Mills and {supplier}.

## Notices

Letters go to Nordwick Mills, and to {supplier} at its registered office.

## Ending the agreement

Either side may cancel by giving {days} days of warning in writing.

## Signatures

Signed for Nordwick Mills. Signed for {supplier}, under this Supply Agreement.
"""


def report(year):
    rows = "\n".join(f"| {label} | {year - 2000}{i} |" for i, label in enumerate(["Wages", "Rent", "Fuel", "Dye"]))
    return f"""# Tessaly report {year}

## Note 1 Outlook

Tessaly expects wages and rent to rise, as Note 2 explains.

## Note 2 Leases

Two warehouses are let until 2040.

## Costs

| Item | Amount |
|---|---|
{rows}
"""


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    documents = {f"{i}.md": contract(*terms) for i, terms in enumerate(SUPPLIERS.items())}
    documents |= {f"tessaly-{year}.md": report(year) for year in (2021, 2022, 2023)}
    documents["kitchen.md"] = "# Kitchen rules\n\nRinse your mug. The oven is cleaned on Fridays."
    return base_of(tmp_path_factory.mktemp("routed"), documents)


def topic_of(base, question):
    class Recorder(Retriever):
        name = "recorder"

        def rank(self, query, corpus: Corpus, depth):
            routing = Routing(query, corpus)
            topics.append(routing.topic(list(routing.evidence)[:1]))
            return []

    topics = []
    retuned(base, {"retriever": "recorder"}).search(question)
    return topics[0]


@pytest.mark.parametrize(("supplier", "days"), SUPPLIERS.items())
@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_the_names_choose_the_document_and_the_rest_chooses_the_passage(base, supplier, days, case):
    question = case(f"How much warning to cancel the Supply Agreement between Nordwick Mills and {supplier}")
    assert f"{days} days" in base.search(question, k=1)[0].text


def test_only_naming_words_leave_the_topic(base):
    assert topic_of(base, "can velmont optics cancel in writing") == "can cancel in writing"
    assert topic_of(base, "When is the oven cleaned?") == "When is the oven cleaned?"
    assert topic_of(base, "Velmont Optics") == "Velmont Optics"


def test_a_question_that_names_two_documents_finds_both(base):
    passages = base.search("Compare the days of warning to cancel for Quillon Freight and Ashby Textiles", k=2)
    assert {passage.document for passage in passages if "days" in passage.text} == {"2.md", "3.md"}


def test_no_document_is_ruled_out(base):
    assert "kitchen.md" in {passage.document for passage in base.search("Velmont Optics: rinse your mug?", k=3)}


@pytest.mark.parametrize("question", ["Tessaly's fuel in FY22", "Tessaly fuel change from 2021 to 2022"])
def test_the_latest_year_named_picks_the_report(base, question):
    (passage,) = base.search(question, k=1)
    assert passage.document == "tessaly-2022.md"
    assert {"Item": "Fuel", "Amount": "222"} in passage.tables[0]


def test_a_section_named_by_number_beats_a_mention_of_it(base):
    (passage,) = base.search("What does Note 2 say?", filters={"document": "tessaly-2023.md"}, k=1)
    assert "warehouses" in passage.text


@pytest.mark.parametrize(
    "retriever", ["flat", "routed", {"use": "routed", "dense": 0}, {"use": "routed", "keyword": 0}]
)
def test_every_retriever_ranks_best_first_inside_the_filter(base, retriever):
    passages = retuned(base, {"retriever": retriever}).search("Velmont agreement", filters={"document": "0.md"}, k=9)
    assert {passage.document for passage in passages} == {"0.md"}
    assert [passage.score for passage in passages] == sorted((passage.score for passage in passages), reverse=True)
