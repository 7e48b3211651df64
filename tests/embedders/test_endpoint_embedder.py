from tests.support.endpoint import serve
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
