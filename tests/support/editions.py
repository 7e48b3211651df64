"""A corpus whose every paragraph names its edition, and processes that sync it and come to harm.

python -m tests.support.editions sync KB DOCS [--rebuild]
python -m tests.support.editions fill FOLDER INDEX_JSON disk|limit
"""

import json
import os
import re
import resource
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

from kbbench.errors import KbbenchError
from kbbench.kb import publisher
from kbbench.kb.knowledge_base import KnowledgeBase
from tests.support.bases import small_pipeline, text_of, write

TOPICS = ("pumps", "valves", "seals", "motors", "filters", "gauges")


def write_edition(docs, edition):
    """Documents grow and shrink from one edition to the next."""
    for topic in TOPICS:
        parts = range(sections_in(edition))
        write(docs / f"{topic}.md", {f"Part {n}": f"Edition {edition} says rule {n} for {topic}." for n in parts})


def sections_in(edition):
    return 2 + edition % 3


def edition_found(base, document):
    """The one edition of which a search gives every section, by keyword and by vector."""
    passages = base.search("edition rule", filters={"document": document}, k=50)
    said = re.findall(r"Edition (\d+) says rule (\d+)", " ".join(passage.text for passage in passages))
    (edition,) = {int(edition) for edition, _ in said}
    assert sorted(int(rule) for _, rule in said) == list(range(sections_in(edition)))
    return edition


def editions(base):
    """Checks that each document is wholly of one edition: in its text, its original and the index."""
    held = []
    for topic in TOPICS:
        held.append(edition := edition_found(base, f"{topic}.md"))
        for text in (text_of(base, f"{topic}.md"), base.original(f"{topic}.md").decode()):
            assert re.findall(r"Edition (\d+)", text) == [str(edition)] * sections_in(edition)
    return held


def _sync(folder, docs, *flags):
    publisher.PUBLISH_TOGETHER = 4  # Many commits, so that a signal can fall between any two steps.
    base = KnowledgeBase(folder)
    base.pipeline.embedder.encode(["warm"], "query")
    base.sync(docs, dry_run=True)  # Imports are over before the clock starts.
    print("ready", flush=True)
    base.sync(docs, rebuild="--rebuild" in flags)
    print("done", flush=True)


def _fill(folder, index, how):
    folder, refusals = Path(folder), 0
    os.environ["KBBENCH_CACHE"] = str(folder / "cache")
    base, docs = KnowledgeBase(folder / "kb", small_pipeline(json.loads(index))), folder / "docs"
    write_edition(docs, 0)
    base.sync(docs)
    for edition, kilobytes in enumerate((0, 36, 70, 130, 260, 400, 550, 700, 900, 1200), 1):
        write_edition(docs, edition)
        if edition % 2:
            # With the cache warm, it is the base's own files that find no room.
            KnowledgeBase(folder / "twin", base.pipeline).sync(docs)
        with (_disk_left if how == "disk" else _file_limit)(folder, kilobytes << 10):
            try:
                assert not base.sync(docs).failures
            except KbbenchError as error:
                refusals += 1
                assert str(folder) in str(error)
        assert set(editions(base)) <= {edition - 1, edition}
        assert base.verify() == []
        assert not base.sync(docs).failures
        assert set(editions(base)) == {edition}
    print(refusals)


@contextmanager
def _disk_left(folder, size):
    with suppress(OSError), (folder / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(1 << 16))
    os.truncate(folder / "filler", (folder / "filler").stat().st_size - size)
    yield
    (folder / "filler").unlink()


@contextmanager
def _file_limit(_folder, size):
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, hard))
    yield
    resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))


if __name__ == "__main__":
    {"sync": _sync, "fill": _fill}[sys.argv[1]](*sys.argv[2:])
