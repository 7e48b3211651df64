import pytest

from kbbench.errors import KbbenchError
from tests.support.bases import write
from tests.support.endpoint import raw, serve, stall, status
from tests.support.searchable import base_of


def test_a_base_is_built_and_searched_with_an_endpoints_vectors(tmp_path):
    with serve(lambda prompt: "Which depot has the most lorries.") as server:
        overrides = {
            "embedder": {"use": "endpoint", "endpoint": server.options()},
            "chunker.table_describer": server.options(),
            "retriever": {"use": "flat", "mode": "dense"},
        }
        documents = {"a.md": "Rinse your mug.", "b.md": "| Place | Count |\n|---|---|\n| North | 7 |"}
        base = base_of(tmp_path, documents, overrides)
        assert base.search("rinse mug", k=1)[0].document == "a.md"
        # The generated description finds the table, and only the table is delivered.
        assert base.search("depot lorries", k=1)[0].text == "|Place|Count|\n|-|-|\n|North|7|"


@pytest.mark.parametrize("fault", [stall, status(429), raw(b"<html>"), raw({"data": [{"embedding": [1.0, 2.0]}]})])
def test_an_endpoint_that_misbehaves_leaves_nothing_behind(tmp_path, empty_cache, fault):
    with serve() as server:
        embedder = {"use": "endpoint", "endpoint": server.options(timeout=2, retries=0)}
        base = base_of(tmp_path, {"a.md": "Rinse your mug."}, {"embedder": embedder})
        write(tmp_path / "more" / "b.md", {"Gate": "Lock the gate."})
        server.script(fault)
        with pytest.raises(KbbenchError, match="endpoint"):
            base.sync(tmp_path / "more")
        assert base.sync(tmp_path / "more").added == 1
        assert (base.search("gate", k=1)[0].document, base.verify()) == ("b.md", [])
