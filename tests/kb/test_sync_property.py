"""Whatever happened to a base on the way, a sync ends where a build from nothing does."""

import os
import random
from contextlib import suppress

import pytest

from kbbench.kb import publisher
from kbbench.kb.knowledge_base import KnowledgeBase
from kbbench.sources.files import Files
from tests.support.bases import EVERYONE, found, interrupt, rows, write

SEEDS = range(int(os.environ.get("KBBENCH_TEST_SEEDS", 4)))
STEPS = 14
WORDS = ["pump", "valve", "seal", "hotel", "flight", "bonus", "invoice", "warranty", "pressure", "director"]
ACCESS = [(), ("hr",), ("staff",), ("hr", "board"), None]
SETTINGS = [
    {"chunker": {"use": "recursive", "size": 60, "overlap": 10}},
    {"chunker": {"use": "parent_child", "parent_size": 64}},
    {"structure": None},
    {"structure": "sections"},
    {"embedder.passage_prompt": "passage: "},
    {"embedder.passage_prompt": ""},
    {"retriever": {"use": "flat", "mode": "keyword"}},
]


class World:
    """A corpus and a pipeline, and the things that people do to them."""

    def __init__(self, root, pipeline, rng):
        self.root, self.pipeline, self.rng = root, pipeline, rng
        self.documents, self.access, self.broken = {}, (), set()
        for _ in range(4):
            self.add()

    def add(self):
        self.documents[self._name()] = {"text": [self._paragraph() for _ in range(3)], "access": None}

    def edit(self):
        text = self._any()["text"]
        text[self.rng.randrange(len(text))] = self._paragraph()

    def shorten(self):
        del self._any()["text"][1:]

    def repeat_a_paragraph(self):
        text = self._any()["text"]
        text.append(text[0])

    def reorder(self):
        self.rng.shuffle(self._any()["text"])

    def move(self):
        self.documents[self._name()] = self.documents.pop(self.rng.choice(list(self.documents)))

    def duplicate(self):
        self.documents[self._name()] = {"text": list(self._any()["text"]), "access": self.rng.choice(ACCESS)}

    def delete(self):
        if len(self.documents) > 1:
            del self.documents[self.rng.choice(list(self.documents))]

    def restrict(self):
        self._any()["access"] = self.rng.choice(ACCESS)

    def restrict_the_source(self):
        self.access = self.rng.choice(ACCESS[:-1])

    def describe(self):
        self._any().update(title=self.rng.choice(["", "Manual"]), metadata={"year": self.rng.choice([2020, 2021])})

    def spoil(self):
        self.broken.add(self.rng.choice(list(self.documents)))

    def reconfigure(self):
        self.pipeline = self.pipeline.with_overrides(self.rng.choice(SETTINGS))

    def change(self):
        actions = [name for name in vars(World) if name[0] != "_" and name not in ("change", "source", "readable")]
        getattr(self, self.rng.choice(actions))()

    def source(self):
        for name, document in self.documents.items():
            path = write(self.root / name, {f"Part {i}": text for i, text in enumerate(document["text"])})
            if name in self.broken:
                path.write_bytes(b"")
        listed = [{"id": name, **{k: v for k, v in d.items() if k != "text"}} for name, d in self.documents.items()]
        return Files(root=self.root, documents=listed, access=self.access)

    def readable(self, roles):
        lists = {name: self.access if d["access"] is None else d["access"] for name, d in self.documents.items()}
        return {name for name, access in lists.items() if not access or set(access) & set(roles)}

    def _any(self):
        return self.rng.choice(list(self.documents.values()))

    def _name(self):
        # Few names, so that one which was removed comes back.
        return self.rng.choice(
            [name for n in range(len(self.documents) + 2) if (name := f"{n}.md") not in self.documents]
        )

    def _paragraph(self):
        return f"The {' '.join(self.rng.choices(WORDS, k=5))}."


@pytest.mark.parametrize("seed", SEEDS)
def test_any_history_ends_as_a_fresh_build(tmp_path, pipeline, fresh, monkeypatch, seed):
    monkeypatch.setattr(publisher, "PUBLISH_TOGETHER", 5)
    rng = random.Random(seed)
    world = World(tmp_path / "docs", pipeline, rng)
    reader = KnowledgeBase(tmp_path / "kb")
    KnowledgeBase(reader.folder, pipeline).sync(world.source())
    for _ in range(STEPS):
        for _ in range(rng.randint(1, 3)):
            world.change()
        report, base, source = None, KnowledgeBase(reader.folder, world.pipeline), world.source()
        with suppress(KeyboardInterrupt), interrupt(rng.choice([None, rng.randint(1, 200)])):
            report = base.sync(source)
        assert reader.verify() == []
        if report:
            assert report.failures.keys() == world.broken & world.documents.keys()
            for roles in ((), ("hr",), ("staff", "board")):
                allowed = world.readable(roles)
                assert allowed - world.broken <= found(reader, "part", roles) <= allowed
            world.broken.clear()

    world.broken.clear()
    base = KnowledgeBase(reader.folder, world.pipeline.with_overrides({"retriever": {"use": "flat", "mode": "dense"}}))
    report = base.sync(world.source())
    built, expected = fresh(world.source(), base.pipeline)
    assert (report.root, report.chunks, report.failures) == (expected.root, expected.chunks, {})
    assert rows(base) == rows(built)
    ours, theirs = ({p.chunk: p.score for p in each.ranking("the pump seal", EVERYONE)} for each in (base, built))
    assert ours == pytest.approx(theirs)
    for name in world.documents:
        assert base.document(name, EVERYONE) == built.document(name, EVERYONE)
        assert base.chunking(name, EVERYONE) == built.chunking(name, EVERYONE)
