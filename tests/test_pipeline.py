import re
import subprocess
import sys

import pytest

from kbbench.chunkers.base import Chunker
from kbbench.errors import ConfigError, MissingExtraError
from kbbench.model.chunk import Chunking
from kbbench.pipeline import Pipeline, parse_override
from kbbench.resources import shipped

PIPELINES = shipped("configs") / "pipelines"
NAIVE = PIPELINES / "naive.yaml"


@pytest.mark.parametrize("path", sorted(PIPELINES.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_resolved_pipeline_loads_back_as_itself(path, tmp_path):
    pipeline = Pipeline.load(path)
    (tmp_path / "resolved.yaml").write_text(pipeline.to_yaml())
    assert Pipeline.load(tmp_path / "resolved.yaml") == pipeline


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("parser: pypdf\nchunkr: fixed", "chunkr: unknown slot. Did you mean 'chunker'?"),
        ("parser: pypdf\nchunker: {use: recursiv}", "no chunker 'recursiv'. Did you mean 'recursive'?"),
        ("parser: pypdf\nchunker: {use: fixed, sise: 9}", "chunker.sise: unknown option. Did you mean 'size'?"),
        ("parser: pypdf\nchunker: {use: fixed, size: big}", "chunker.size: Input should be a valid integer"),
        ("parser: pypdf\nchunker: {use: page, summarizer: {url: x, modle: y}}", "Did you mean 'model'?"),
        ("parser: pypdf", "chunker: expected {use: NAME"),
        ("parser: pypdf\nparser: layout", "line 2: not valid YAML: 'parser' is given twice"),
        ("parser: [", "not valid YAML"),
        ("", "expected lines of"),
    ],
)
def test_a_mistake_is_refused_with_its_file_key_and_nearest_name(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(ConfigError, match=rf"(?s)mine\.yaml.*{re.escape(message)}"):
        Pipeline.load(tmp_path / "mine.yaml")


def test_an_override_sets_an_option_or_replaces_a_stage():
    resized = Pipeline.load(NAIVE, dict([parse_override("chunker.size=800"), parse_override("hydrator.k=3")]))
    replaced = resized.with_overrides(dict([parse_override("chunker={use: fixed, overlap: 0}")]))
    assert (resized.chunker.size, resized.chunker.overlap, resized.hydrator.k) == (800, 50, 3)
    assert (replaced.chunker.name, replaced.chunker.size) == ("fixed", 200)


def test_only_ingest_stages_change_the_ingest_fingerprint():
    naive = Pipeline.load(NAIVE)
    assert naive.with_overrides({"retriever.mode": "hybrid"}).ingest_fingerprint() == naive.ingest_fingerprint()
    assert naive.with_overrides({"chunker.size": 501}).ingest_fingerprint() != naive.ingest_fingerprint()


def test_a_stage_is_registered_by_defining_it_and_editing_it_changes_its_fingerprint():
    class Mine(Chunker):
        name = "mine"

        def chunk(self, document, context):
            return Chunking(chunks=())

    first = Pipeline.load(NAIVE, {"chunker": "mine"}).ingest_fingerprint()

    class Mine(Chunker):  # noqa: F811
        name = "mine"

        def chunk(self, document, context):
            return Chunking(chunks=(), parents=())

    assert Pipeline.load(NAIVE, {"chunker": "mine"}).ingest_fingerprint() != first


def test_a_missing_extra_is_an_error_with_the_install_command():
    class Needy(Chunker):
        name, libraries, extra = "needy", ("not-installed-anywhere",), "needy"

        def chunk(self, document, context): ...

    with pytest.raises(MissingExtraError, match=r"pip install '\.\[needy\]'"):
        Pipeline.load(NAIVE, {"chunker": "needy"})


def test_a_package_adds_a_stage_by_its_entry_point(tmp_path):
    (tmp_path / "plugin.py").write_text(
        "from kbbench.chunkers.whole import PageChunker\nclass Sheets(PageChunker):\n    name = 'sheets'\n"
    )
    (info := tmp_path / "plugin-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[kbbench.stages]\nsheets = plugin\n")
    code = "import kbbench; print(*kbbench.stages('chunker'))"
    assert "sheets" in subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()


def test_help_and_import_load_nothing_heavy():
    code = "import sys, kbbench, kbbench.cli; print(*{'torch', 'mlflow', 'pandas', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
