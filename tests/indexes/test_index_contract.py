"""What holds for every index."""

from dataclasses import replace
from uuid import uuid4

import numpy as np
import pytest

from kbbench.indexes.base import Index, Row, Scope
from kbbench.model.value import digest

EAST, NORTH = np.eye(2, dtype=np.float32)


@pytest.fixture(params=["embedded"])
def opener(request, tmp_path):
    index, name = Index.build(request.param), f"index_{uuid4().hex}"
    yield lambda: index.open(name, tmp_path)
    index.open(name, tmp_path).drop()


@pytest.fixture
def collection(opener):
    return opener()


def row(text, document="a.pdf", access=(), vector=EAST):
    return Row(digest(text, document, access)[:32], document, "chunk", access, text, vector)


def found(collection, scope, text="pump", limit=10):
    """The ids that both kinds of search give, which must agree."""
    dense = {hit.id for hit in collection.dense(EAST, scope, limit)}
    assert {hit.id for hit in collection.keyword(text, scope, limit)} == dense
    assert collection.count(scope) == len(dense)
    return dense


def test_an_empty_collection_finds_nothing(collection):
    assert found(collection, Scope()) == set()


def test_dense_search_gives_cosines_best_first(collection):
    rows = [row("north", vector=NORTH), row("between", vector=np.array([0.6, 0.8], np.float32)), row("east")]
    collection.add(rows)
    hits = collection.dense(EAST, Scope(), 2)
    assert [hit.id for hit in hits] == [rows[2].id, rows[1].id]
    assert [hit.score for hit in hits] == pytest.approx([1, 0.6], abs=1e-3)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("inspections", "Valves are inspected"),
        ("FY22", "in fiscal 2022"),
        ("水泵", "这台水泵需要维护"),
        ("1,577", "paid (1,577)"),
        ("cafe", "the Café"),
        ('title:"seal" AND (-x* OR', "a worn seal"),
    ],
)
def test_keyword_search_matches_words_as_people_write_them(collection, query, text):
    collection.add([wanted := row(text), row("something else 577 in 2021")])
    assert [hit.id for hit in collection.keyword(query, Scope(), 5)] == [wanted.id]


def test_roles_match_exactly_and_no_roles_see_only_public_rows(collection):
    lists = [(), ("hr",), ("hr-admin",), ("HR",), ("eng", "hr"), ("public",)]
    public, hr, _, _, either, _ = rows = [row("pump", f"{i}.pdf", access) for i, access in enumerate(lists)]
    collection.add(rows)
    assert found(collection, Scope()) == {public.id}
    assert found(collection, Scope(roles=("hr",))) == {public.id, hr.id, either.id}


def test_documents_match_exactly_and_an_empty_list_matches_none(collection):
    collection.add([first := row("pump", "a.pdf"), row("pump", "a-v2.pdf"), row("pump", "A.pdf")])
    assert found(collection, Scope(documents=frozenset({"a.pdf"}))) == {first.id}
    assert found(collection, Scope(documents=frozenset())) == set()


def test_filters_apply_before_ranking(collection):
    poor = row("a long text that names a pump only once", "public.pdf", vector=NORTH)
    collection.add([poor, *(row(f"pump pump {i}", "secret.pdf", ("board",)) for i in range(200))])
    assert found(collection, Scope(), limit=1) == {poor.id}


def test_adding_again_changes_nothing_and_another_reader_sees_each_write(opener):
    writer, reader = opener(), opener()
    kept, removed = row("pump one"), row("pump two")
    writer.add([kept, removed])
    writer.add([kept])
    assert found(reader, Scope()) == {kept.id, removed.id}
    writer.delete([removed.id, "0" * 32])
    writer.erase()
    assert found(reader, Scope()) == set(reader.ids()) == {kept.id}


def test_cards_are_a_layer_apart(collection):
    card = replace(row("pump manual"), layer="card", vector=None)
    collection.add([chunk := row("pump"), card])
    assert found(collection, Scope()) == {chunk.id}
    assert [hit.id for hit in collection.keyword("pump", Scope(layer="card"), 5)] == [card.id]
    assert collection.count(Scope(layer="card"), "manual") == 1
    assert collection.count(Scope(), "manual") == 0


def test_a_terms_spread_counts_only_rows_in_scope(collection):
    collection.add([row("pump 1", "A b.pdf"), row("pump 2", "A b.pdf"), row("pump", "7"), row("valve", "c.pdf")])
    collection.add([row("pump", "secret.pdf", ("board",))])
    assert collection.spread(Scope(), "pump") == {"A b.pdf": 2, "7": 1}
