import pytest

from kbbench.errors import KbbenchError
from kbbench.kb.filters import Directory
from kbbench.model.record import Record


def record(name, **fields):
    return Record(**{"id": name, "source": "s", "type": "pdf", "uri": name, "content_hash": "", "fetched": ""} | fields)


DIRECTORY = Directory(
    [
        record("a", published="2024-05-01T09:00:00", metadata={"year": 2024, "tags": ["x", "y"], "draft": True}),
        record("b", type="html", language="de", metadata={"year": 2025.0, "tags": ["y"]}),
        record("c", metadata={"year": 999, "type": "contract"}),
        record("d", access=["hr"], metadata={"year": 2024, "band": 3}),
    ]
)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, "abc"),
        ({"year": "2025"}, "b"),
        ({"year": [2024, 999]}, "ac"),
        ({"year": {"gt": "1000", "lte": 2024}}, "a"),
        ({"tags": "y", "language": "de"}, "b"),
        ({"draft": "true"}, "a"),
        ({"type": "contract"}, "c"),
        ({"published": {"lte": "2024-05-01"}}, "a"),
        ({"document": ["a", "d"], "year": 2024}, "a"),
        ({"year": []}, ""),
    ],
)
def test_what_a_filter_admits(filters, expected):
    assert "".join(each.id for each in DIRECTORY.admitted((), filters)) == expected


def test_a_slip_is_refused_without_naming_a_forbidden_field():
    with pytest.raises(KbbenchError, match="Did you mean 'year'") as refusal:
        DIRECTORY.admitted((), {"yaer": 2024})
    assert "band" not in str(refusal.value)
    with pytest.raises(KbbenchError, match="unknown bound"):
        DIRECTORY.admitted((), {"year": {"from": 2024}})
