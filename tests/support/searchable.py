"""Small real knowledge bases, made from Markdown."""

from kbbench.kb.knowledge_base import KnowledgeBase
from kbbench.pipeline import Pipeline


def base_of(folder, documents, overrides=None):
    """`documents` maps a file's name to its text."""
    (folder / "docs").mkdir()
    for name, text in documents.items():
        (folder / "docs" / name).write_text(text)
    base = KnowledgeBase(folder / "kb", Pipeline.default().with_overrides(overrides or {}))
    assert not base.sync(folder / "docs").failures
    return base


def retuned(base, overrides):
    """The same base, searched with other settings."""
    return KnowledgeBase(base.folder, base.pipeline.with_overrides(overrides))
