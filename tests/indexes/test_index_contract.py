"""What holds for every index."""

from collections import Counter
from dataclasses import replace
from uuid import uuid4

import numpy as np
import pytest

from kbbench.errors import KbbenchError
from kbbench.indexes.base import Index, Scope
from tests.support.indexes import INDEXES
from tests.support.rows import EAST, NORTH, random_rows, row


@pytest.fixture(params=INDEXES)
def opener(request, tmp_path):
    index, name = Index.build(request.param), f"index_{uuid4().hex}"
    yield lambda: index.open(name, tmp_path)
    index.open(name, tmp_path).drop()


@pytest.fixture
def collection(opener):
    return opener()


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


NAMES = [
    "a b",
    " a b",
    "a b ",
    "a%20b",
    "a*",
    "the",
    "報告.pdf",
    "2024-01-01T00:00:00Z",
    "https://x.example/?q=1&r=\"'",
]


def test_names_match_whatever_characters_they_hold(collection):
    collection.add(rows := [row("pump", name, (name,)) for name in NAMES])
    for each in rows:
        assert found(collection, Scope(each.access)) == {each.id}
        assert found(collection, Scope(tuple(NAMES), frozenset({each.document}))) == {each.id}
    assert collection.spread(Scope(tuple(NAMES)), "pump") == dict.fromkeys(NAMES, 1)


def test_a_terms_rarity_is_that_within_the_scope(collection):
    """Over all rows `acme` is the rarer term, and inside its own contract it is the commoner."""
    own = [row(f"acme clause {i}", "acme.pdf") for i in range(5)]
    wanted = row("notice clause 9", "acme.pdf")
    collection.add([*own, wanted, *(row(f"notice clause {i}", "other.pdf") for i in range(50))])
    assert collection.keyword("acme notice", Scope(), 1)[0].id != wanted.id
    assert collection.keyword("acme notice", Scope(documents=frozenset({"acme.pdf"})), 1)[0].id == wanted.id


@pytest.mark.parametrize("documents", [None, {"3.pdf"}, {f"{i}.pdf" for i in range(0, 20_000, 4)}])
def test_dense_search_finds_the_nearest_rows_in_scope(collection, documents):
    collection.add(rows := random_rows(1200))
    scope, query = Scope(("eng",), documents and frozenset(documents)), rows[0].vector
    admitted = [each for each in rows if each.access != ("hr",) and each.document in (documents or [each.document])]
    cosines = {each.id: each.vector @ query for each in admitted}
    hits = collection.dense(query, scope, 10)
    assert [cosines[hit.id] for hit in hits] == pytest.approx(sorted(cosines.values())[:-11:-1], abs=1e-3)


def test_more_than_ten_thousand_rows_are_listed_and_deleted(collection):
    rows = [row("pump"), *(replace(row(f"pump {i}"), layer="card", vector=None) for i in range(10_200))]
    collection.add(rows)
    assert sorted(collection.ids()) == sorted(each.id for each in rows)
    collection.delete([each.id for each in rows[1:]])
    assert found(collection, Scope()) == set(collection.ids()) == {rows[0].id}


def test_a_deleted_row_can_be_added_again(collection):
    collection.add(rows := [row(f"pump {i}") for i in range(8)])
    collection.delete([rows[0].id])
    assert len(found(collection, Scope())) == 7
    collection.add([rows[0], rows[0]])
    assert found(collection, Scope()) == {each.id for each in rows}


def test_a_row_of_only_stop_words_is_kept(collection):
    collection.add([only := row("to be or not to be")])
    collection.erase()
    assert [hit.id for hit in collection.dense(EAST, Scope(), 5)] == [only.id]
    assert collection.keyword("to be", Scope(), 5) == []


def test_a_vector_of_another_length_is_refused(collection):
    collection.add([row("pump")])
    longer = np.array([1, 0, 0], np.float32)
    with pytest.raises(KbbenchError, match="another length"):
        collection.dense(longer, Scope(), 5)
    with pytest.raises(KbbenchError, match="another length"):
        collection.add([row("valve", vector=longer)])


@pytest.mark.parametrize("documents", [None, range(3), range(0, 4000, 2)])
def test_counts_are_of_the_rows_in_scope_for_common_and_rare_terms(collection, documents):
    collection.add(rows := random_rows(300))
    scope = Scope(("eng",), documents and frozenset(f"{number}.pdf" for number in documents))
    admitted = [
        each for each in rows if each.access != ("hr",) and each.document in (scope.documents or [each.document])
    ]
    for term in ("bnx", "mzx", "mvx", "absent"):
        wanted = Counter(each.document for each in admitted if term in each.text.split())
        assert (collection.spread(scope, term), collection.count(scope, term)) == (wanted, wanted.total())
