"""What a user would write without kbbench, each at its library's defaults and with chunks that fit the model.

    python benchmarks/peers.py plain FOLDER [--size CHARACTERS] [--questions FILE]
    python benchmarks/peers.py llamaindex FOLDER

It imports nothing of kbbench, so that a process that runs it times the peer alone.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MODEL_TOKENS = 254


def plain(folder: Path, size: int, questions: Path | None) -> int:
    """pypdf, LangChain's splitter and sentence-transformers. No overlap and no index, both in its favour."""
    from langchain_text_splitters import RecursiveCharacterTextSplitter
    from pypdf import PdfReader
    from sentence_transformers import SentenceTransformer, util

    splitter = RecursiveCharacterTextSplitter(chunk_size=size, chunk_overlap=0)
    pages = (page for path in sorted(folder.rglob("*.pdf")) for page in PdfReader(path).pages)
    chunks = [chunk for page in pages for chunk in splitter.split_text(page.extract_text())]
    model = SentenceTransformer(MODEL)
    vectors = model.encode(chunks, convert_to_tensor=True)
    if questions:
        asked = [json.loads(line)["question"] for line in questions.read_text().splitlines()]
        util.semantic_search(model.encode(asked, convert_to_tensor=True), vectors, top_k=10)
    return len(chunks)


def llamaindex(folder: Path) -> int:
    """`IngestionPipeline` with its cache. The file's metadata is left out of what is embedded, in its favour."""
    from llama_index.core import SimpleDirectoryReader
    from llama_index.core.ingestion import IngestionPipeline
    from llama_index.core.node_parser import SentenceSplitter
    from llama_index.embeddings.huggingface import HuggingFaceEmbedding
    from transformers import AutoTokenizer

    documents = SimpleDirectoryReader(folder, required_exts=[".pdf"], recursive=True).load_data()
    for document in documents:
        document.metadata = {}
    tokenize = AutoTokenizer.from_pretrained(MODEL).tokenize
    splitter = SentenceSplitter(chunk_size=MODEL_TOKENS, chunk_overlap=0, tokenizer=tokenize)
    pipeline = IngestionPipeline(transformations=[splitter, HuggingFaceEmbedding(MODEL)])
    nodes = pipeline.run(documents=documents)
    with TemporaryDirectory() as cache:
        pipeline.persist(cache)
    return len(nodes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer", choices=["plain", "llamaindex"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=600)
    parser.add_argument("--questions", type=Path)
    given = parser.parse_args()
    chunks = plain(given.folder, given.size, given.questions) if given.peer == "plain" else llamaindex(given.folder)
    print(json.dumps({"chunks": chunks}))


if __name__ == "__main__":
    main()
