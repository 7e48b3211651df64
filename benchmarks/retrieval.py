"""The shipped pipelines beside LlamaIndex's hierarchical retriever, which is scored as an external variant.

    python benchmarks/retrieval.py DATASET OUT

It prints each variant's means, and its differences from `naive` with 95% intervals, and leaves the run in OUT.
"""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from llama_index.core import Document, StorageContext, VectorStoreIndex
from llama_index.core.base.embeddings.base import BaseEmbedding
from llama_index.core.node_parser import HierarchicalNodeParser, get_leaf_nodes
from llama_index.core.retrievers import AutoMergingRetriever
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters

import kbbench as kb
from kbbench.bench.scoring.metrics import PAGE_RECALL
from kbbench.kb.reading import read_document
from kbbench.resources import shipped

PIPELINES = shipped("configs") / "pipelines"
NAIVE = kb.Pipeline.load(PIPELINES / "naive.yaml")


class SameModel(BaseEmbedding):
    """The vectors that every other variant has, so that only chunking and retrieval differ."""

    def _get_query_embedding(self, query: str) -> list[float]:
        return list(NAIVE.embedder.embed([query], "query")[0].tolist())

    async def _aget_query_embedding(self, query: str) -> list[float]:
        return self._get_query_embedding(query)

    def _get_text_embedding(self, text: str) -> list[float]:
        return self._get_text_embeddings([text])[0]

    def _get_text_embeddings(self, texts: list[str]) -> list[list[float]]:
        return list(NAIVE.embedder.embed(texts, "passage").tolist())


def hierarchical(data: kb.Dataset) -> Callable[..., list[dict[str, str]]]:
    """pypdf's pages under their file's name, in LlamaIndex's default three levels, with auto-merging."""
    pages = [
        Document(text=block.text, metadata={"file_name": document.id})
        for document in data.documents
        for block in read_document(data.path(document.id), NAIVE).blocks
    ]
    nodes = HierarchicalNodeParser.from_defaults().get_nodes_from_documents(pages, show_progress=True)
    storage = StorageContext.from_defaults()
    storage.docstore.add_documents(nodes)
    model = SameModel(embed_batch_size=512)
    index = VectorStoreIndex(get_leaf_nodes(nodes), storage_context=storage, embed_model=model, show_progress=True)

    def search(query: str, filters: Mapping[str, Any], k: int) -> list[dict[str, str]]:
        named = [MetadataFilter(key="file_name", value=filters["document"])] if filters else []
        leaves = index.as_retriever(similarity_top_k=k, filters=MetadataFilters(filters=[*named]) if named else None)
        found = AutoMergingRetriever(leaves, storage).retrieve(query)  # type: ignore[arg-type]
        return [{"text": each.get_content(), "source": each.metadata["file_name"]} for each in found]

    return search


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("out", type=Path)
    given = parser.parse_args()
    variants: dict[str, Any] = {name: str(PIPELINES / f"{name}.yaml") for name in ("naive", "flat", "structural")}
    variants["llamaindex"] = hierarchical(kb.Dataset.load(given.dataset))
    report = kb.Experiment.load({"dataset": str(given.dataset), "variants": variants}).run(given.out)
    print(report.leaderboard(), *map(report.differences, dict.fromkeys([PAGE_RECALL, report.metric])), sep="\n\n")


if __name__ == "__main__":
    main()
