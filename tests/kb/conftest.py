import pytest

from kbbench.kb.knowledge_base import KnowledgeBase
from kbbench.store import using_store
from tests.support.bases import PAY, PUMP, TRAVEL, small_pipeline, write
from tests.support.indexes import INDEXES


@pytest.fixture(params=INDEXES)
def index(request):
    """The `index` slot, as in a pipeline's YAML, of every base in these tests."""
    return request.param


@pytest.fixture
def pipeline(index):
    return small_pipeline(index)


@pytest.fixture
def base(tmp_path, pipeline):
    return KnowledgeBase(tmp_path / "kb", pipeline)


@pytest.fixture
def docs(tmp_path):
    for name, sections in {"travel": TRAVEL, "pump": PUMP, "pay": PAY}.items():
        write(tmp_path / "docs" / f"{name}.md", sections, name.title())
    return tmp_path / "docs"


@pytest.fixture
def fresh(tmp_path_factory):
    """Builds a new base from an empty store, and gives it with its report."""

    def build(sources, pipeline):
        folder = tmp_path_factory.mktemp("fresh")
        with using_store(folder / "cache"):
            base = KnowledgeBase(folder / "kb", pipeline)
            return base, base.sync(sources)

    return build
