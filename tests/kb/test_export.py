import json

import pytest
from markdown_it import MarkdownIt
from PIL import Image

from kbbench.errors import KbbenchError
from kbbench.kb.knowledge_base import KnowledgeBase
from kbbench.kb.markdown import to_markdown
from kbbench.model.document import Block, Document
from kbbench.sources.files import Files
from tests.support.bases import PAY, report_pdf, rows, run, small_pipeline, write
from tests.support.site import serve_site

ROW = {"type": "object", "required": ["Grade"], "properties": {"Salary": {"type": "number", "maximum": 50_000}}}
STRICT = ROW | {"properties": {"Salary": {"maximum": 40_000}}}


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    (folder / "pay.pdf").write_bytes(report_pdf())
    base = KnowledgeBase(folder / "kb", small_pipeline())
    base.sync(folder / "pay.pdf")
    return base


def test_a_folder_holds_everything_about_its_document(reports, tmp_path):
    folder = tmp_path / reports.export(tmp_path).folders["pay.pdf"]
    read = {path.name: json.loads(path.read_text()) for path in folder.glob("*.json")}
    assert (folder / "source.pdf").read_bytes() == report_pdf()
    assert read["manifest.json"]["history"][0]["causes"] == ["added"]
    assert read["report.json"]["page_coverage"] == 1
    assert len(read["document.json"]["pages"]) == 2
    assert (folder / "document.md").read_text().startswith("# Salaries\n\nSalaries are reviewed")
    chunks = [json.loads(line) for line in (folder / "chunks.jsonl").read_text().splitlines()]
    assert {chunk["id"] for chunk in chunks} < rows(reports)
    assert [chunk["pages"] for chunk in chunks if PAY["Bonus"] in chunk["text"]] == [[2]]
    assert json.loads((folder / "tables/1.json").read_text())["rows"][0] == {
        "Grade": "Fitter",
        "Salary": 31500,
        "Bonus": 2.5,
    }
    assert (folder / "tables/1.csv").read_text("utf-8-sig").splitlines()[1] == 'Fitter,"31,500",2.5%'
    assert (255, 0, 0) in {color for _, color in Image.open(folder / "figures/1.png").getcolors(1 << 16)}
    with pytest.raises(KbbenchError, match="not empty"):
        reports.export(tmp_path)


def test_any_id_gets_a_folder_of_its_own_inside_the_target(base, tmp_path):
    ids = ["../up.md", "a/b.md", "a_b.md", "A_B.md", "..", "index.json", "https://example.org/?q=" + "é" * 300]
    write(tmp_path / "docs" / "pay.md", PAY)
    base.sync(Files(root=tmp_path / "docs", documents=[{"id": name, "path": "pay.md"} for name in ids]))
    folders = base.export(tmp_path / "out").folders
    assert len({name.casefold() for name in folders.values()}) == len(ids)
    assert {json.loads(path.read_text())["id"] for path in tmp_path.glob("out/*/manifest.json")} == set(ids)


def test_rows_are_checked_against_a_schema(reports, tmp_path):
    assert reports.export(tmp_path / "a", schema=ROW).violations == ()
    (violation,) = reports.export(tmp_path / "b", schema={"type": "array", "items": STRICT}).violations
    assert violation == "pay.pdf, table 1: row 2, column 'Salary': 48250 is greater than the maximum of 40000"
    (schema := tmp_path / "row.json").write_text(json.dumps(STRICT), encoding="utf-16")
    result = run("table", reports.folder, "pay.pdf", "--schema", schema)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "row 2, column 'Salary'" in result.stderr
    assert run("export", reports.folder, tmp_path / "c", "--schema", schema).exit_code == 1
    assert json.loads(run("table", reports.folder, "pay.pdf").stdout)["rows"][1]["Salary"] == 48250


def test_a_bad_schema_is_refused_and_nothing_is_fetched_or_written(reports, tmp_path):
    with serve_site({}) as site:
        for schema, cause in (({"type": "row"}, "not a JSON Schema"), ({"$ref": f"{site.url}/row"}, "not part of it")):
            with pytest.raises(KbbenchError, match=cause):
                reports.export(tmp_path / "out", schema=schema)
    assert (site.log, list(tmp_path.iterdir())) == ([], [])
    (schema := tmp_path / "row.json").write_text('{"maximum": NaN}')
    assert "NaN is not a number" in run("table", reports.folder, "pay.pdf", "--schema", schema).stderr


def test_text_stays_text_in_markdown():
    text = "# <img src=x> ![a](b) *stars* _under_ snake_case `ticks` &amp; C:\\new"
    blocks = [Block(kind="paragraph", text=text), Block(kind="code", text="```\nx"), Block.table([["a|b"], ["<i>"]])]
    page = MarkdownIt().enable("table").render(to_markdown(Document(blocks=blocks)))
    assert "<p># &lt;img src=x&gt; ![a](b) *stars* _under_ snake_case `ticks` &amp;amp; C:\\new</p>" in page
    assert all(part in page for part in ("<code>```\nx\n</code>", "<th>a|b</th>", "<td>&lt;i&gt;</td>"))
