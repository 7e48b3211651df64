"""A folder of plain files for each document."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from kbbench.kb.catalog import Catalog
from kbbench.kb.history import changes
from kbbench.kb.manifest import Manifest
from kbbench.kb.markdown import to_markdown
from kbbench.kb.originals import Originals
from kbbench.kb.row_schema import RowSchema
from kbbench.model.chunk import locate, render
from kbbench.model.document import Block
from kbbench.model.formats import FORMATS
from kbbench.model.record import Record
from kbbench.model.table import to_csv, to_html, typed_table
from kbbench.model.value import Value, digest
from kbbench.page_images import page_image, png
from kbbench.progress import progress
from kbbench.structure.report import extraction_report
from kbbench.writing import new_folder

FIGURE_DPI = 150
LONGEST_NAME = 60
"""In characters, which at four bytes each still fit a file system's 255 with a suffix."""
INDEX = "index.json"


class Exported(Value):
    folders: dict[str, str]
    """By document."""
    violations: tuple[str, ...]
    """Where tables depart from the schema."""


def export(base: Path, catalog: Catalog, records: Sequence[Record], target: Path, schema: RowSchema | None) -> Exported:
    """All or nothing, and into no folder that holds anything: an earlier export may have had wider roles."""
    folders = _folder_names(records)
    violations: list[str] = []
    with new_folder(target, "Export into a new one.") as draft:
        draft.chmod(0o700)  # It holds whatever these roles may read.
        with progress("Exporting documents", len(records)) as advance:
            for record in records:
                manifest = catalog.manifest(record)
                for name, content in _files(manifest, Originals(base).read(record.content_hash), catalog):
                    path = draft / folders[record.id] / name
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(content if isinstance(content, bytes) else content.encode())
                if schema:
                    violations += _violations(manifest, schema)
                advance(1)
        exported = Exported(folders=folders, violations=tuple(violations))
        (draft / INDEX).write_text(exported.model_dump_json(indent=2), encoding="utf-8")
    return exported


def figure_png(record: Record, original: bytes, figure: Block) -> bytes | None:
    """A crop of the page. A web page's images are links, which a base does not follow."""
    place = next((place for place in figure.locators if place.page and place.box), None)
    if record.type != "pdf" or place is None or place.page is None:
        return None
    return png(page_image(original, place.page, box=place.box, dpi=FIGURE_DPI))


def _files(manifest: Manifest, original: bytes, catalog: Catalog) -> Iterator[tuple[str, str | bytes]]:
    record, document = manifest.record, manifest.document
    yield "source" + next(suffix for suffix, name in FORMATS.items() if name == record.type), original
    history = [change.model_dump() for change in changes(catalog.history(record.id))]
    yield "manifest.json", _json({**record.model_dump(), "hash": manifest.hash, "history": history})
    yield "document.json", _json(document.as_json())
    yield "document.md", to_markdown(document)
    if document.native:
        yield "native.json", document.native
    yield "chunks.jsonl", "".join(json.dumps(line) + "\n" for line in _chunk_lines(manifest))
    yield "report.json", extraction_report(document).model_dump_json(indent=2)
    for number, table in enumerate(_of_kind(manifest, "table"), 1):
        typed = typed_table(table, record.language).model_dump()
        yield f"tables/{number}.json", _json({"pages": table.pages, "section_path": table.section_path, **typed})
        # Excel reads a CSV as UTF-8 only behind this mark.
        yield f"tables/{number}.csv", to_csv(table).encode("utf-8-sig")
        yield f"tables/{number}.html", f'<meta charset="utf-8">\n{to_html(table)}\n'
    for number, figure in enumerate(_of_kind(manifest, "figure"), 1):
        yield f"figures/{number}.json", figure.model_dump_json(indent=2, exclude_defaults=True)
        if picture := figure_png(record, original, figure):
            yield f"figures/{number}.png", picture


def _violations(manifest: Manifest, schema: RowSchema) -> Iterator[str]:
    for number, table in enumerate(_of_kind(manifest, "table"), 1):
        for fault in schema.violations(typed_table(table, manifest.record.language)):
            yield f"{manifest.record.id}, table {number}: {fault}"


def _chunk_lines(manifest: Manifest) -> Iterator[dict[str, object]]:
    blocks = manifest.document.blocks
    for row_id, chunk in zip(manifest.chunk_ids, manifest.chunking.chunks, strict=True):
        yield {
            "id": row_id,
            "document": manifest.record.id,
            "text": render(blocks, chunk.spans),
            "pages": sorted({place.page for place in locate(blocks, chunk.spans) if place.page}),
            "section_path": blocks[chunk.spans[-1].block].section_path,
            "access": manifest.record.access,
            **chunk.model_dump(),
        }


def _of_kind(manifest: Manifest, kind: str) -> list[Block]:
    return [block for block in manifest.document.blocks if block.kind == kind]


def _folder_names(records: Sequence[Record]) -> dict[str, str]:
    """An id may be a URL or hold `..`, and two may differ only in case, which some file systems ignore."""
    plain = {r.id: re.sub(r"[^\w.-]+", "_", r.id.split("://")[-1])[-LONGEST_NAME:].strip("._-") for r in records}
    uses = Counter(name.casefold() for name in ("", INDEX, *plain.values()))
    return {id: name if uses[name.casefold()] == 1 else f"{name}_{digest(id)[:12]}" for id, name in plain.items()}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"
