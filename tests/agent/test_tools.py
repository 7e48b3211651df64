import io

import pytest
from PIL import Image

from kbbench.agent import tools as tools_module
from kbbench.agent.tools import Tools
from kbbench.errors import KbbenchError, NotFoundError
from kbbench.kb.knowledge_base import KnowledgeBase
from tests.support.bases import PAY, TRAVEL, pdf, report_pdf, small_pipeline, write

PAGE = """<title>Guide</title><main><h1>Guide</h1>
<h2 id="pumps">Pumps</h2><h3 id="pump-care">Care</h3><p>Don’t run the pump dry (see 4.2).</p>
<h2 id="valves">Valves</h2><h3>Care</h3><p>Grease each valve monthly.</p></main>"""
PARTS = [["Part", "Stock"], *([f"Bolt {n}", str(n)] for n in range(60))]


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    docs = write(tmp_path_factory.mktemp("docs") / "travel.md", TRAVEL).parent
    (docs / "pay.pdf").write_bytes(report_pdf())
    (docs / "parts.pdf").write_bytes(pdf(["# Parts", PARTS]))
    (docs / "guide.html").write_text(PAGE)
    base = KnowledgeBase(tmp_path_factory.mktemp("kb"), small_pipeline().with_overrides({"chunker.parent_size": 1500}))
    assert not base.sync(docs).failures
    return Tools(base)


def test_a_chunk_comes_with_its_parent_and_neighbours(tools):
    found = tools.get_chunk(tools.search_documents("May I fly business class?", k=1).passages[0].chunk)
    (before,), (after,) = found.before, found.after
    assert [each.text.splitlines()[-1] for each in (before, found.chunk, after)] == list(TRAVEL.values())
    assert all(text in found.parent.text for text in TRAVEL.values())
    assert tools.get_chunk(after.chunk).after == ()


def test_a_section_is_found_by_the_end_of_its_path(tools):
    assert tools.get_section("guide.html", "guide").subsections == ("Pumps", "Valves")
    section = tools.get_section("guide.html", ["valves", "Care"])
    assert (section.section_path, section.text) == (("Guide", "Valves", "Care"), "Care\n\nGrease each valve monthly.")
    assert [(each.number, each.caption) for each in tools.get_section("pay.pdf", "Salaries").tables] == [
        (1, "Table 1. Pay by grade")
    ]
    with pytest.raises(NotFoundError, match="several such sections"):
        tools.get_section("guide.html", "Care")
    with pytest.raises(NotFoundError, match="Did you mean 'Pumps'"):
        tools.get_section("guide.html", "Pmups")


@pytest.mark.parametrize("size", [7, 45, 100])
def test_a_long_section_is_read_in_parts_that_lose_nothing(tools, monkeypatch, size):
    whole = tools.get_section("travel.md").text
    monkeypatch.setattr(tools_module, "MOST_CHARACTERS", size)
    parts, start = [], 0
    while start is not None:
        section = tools.get_section("travel.md", start=start)
        parts.append(section.text)
        start = section.next_start
    assert len(parts) > 1
    assert "".join("".join(parts).split()) == "".join(whole.split())


def test_pages_hold_their_own_part_of_a_table_under_its_header(tools, monkeypatch):
    first, second = tools.get_pages("parts.pdf", 1, 99).pages
    assert "|Part|Stock|" in second.text
    assert [(first.text + second.text).count(f"|{name}|") for name, _ in PARTS[1:]] == [1] * 60
    assert "Bolt 59" not in first.text
    monkeypatch.setattr(tools_module, "MOST_CHARACTERS", 10)
    assert tools.get_pages("parts.pdf", 1, 2).next_page == 2
    with pytest.raises(NotFoundError, match="use get_section"):
        tools.get_pages("guide.html", 1)


def test_a_table_in_each_form(tools, monkeypatch):
    assert "|Fitter|31,500|2.5%|" in tools.get_table("pay.pdf").text
    assert "<td>Fitter</td>" in tools.get_table("pay.pdf", page=1, format="html").text
    assert tools.get_table("pay.pdf", format="rows").rows[1] == {"Grade": "Engineer", "Salary": 48250, "Bonus": 4}
    monkeypatch.setattr(tools_module, "MOST_ROWS", 59)
    rest = tools.get_table("parts.pdf", start=tools.get_table("parts.pdf").next_start)
    assert (rest.text, rest.row_count, rest.next_start) == ("|Part|Stock|\n|-|-|\n|Bolt 59|59|", 60, None)
    with pytest.raises(NotFoundError, match=r"Page 2 of pay\.pdf has no table 1"):
        tools.get_table("pay.pdf", page=2)


def test_a_figure_is_a_crop_of_its_page(tools):
    figure = tools.get_figure("pay.pdf")
    picture = Image.open(io.BytesIO(figure.png))
    assert (figure.page, figure.caption) == (2, "Figure 1. The three bonus tiers")
    assert picture.width > picture.height
    assert (255, 0, 0) in {color for _, color in picture.getcolors(1 << 16)}


def test_exact_search_is_literal(tools):
    (match,) = tools.find_exact("qx-7741").matches
    assert (match.document, match.page, match.section_path) == ("pay.pdf", 1, ("Salaries",))
    assert tools.find_exact("don't  run the\npump dry (see 4.2)").matches[0].document == "guide.html"
    for nothing in (
        {"text": "qx-7741", "match_case": True},
        {"text": "QX-.*"},
        {"text": "QX", "filters": {"type": "html"}},
    ):
        assert tools.find_exact(**nothing).matches == ()
    assert (len((bolts := tools.find_exact("Bolt", limit=5)).matches), bolts.more) == (5, True)
    assert tools.find_exact("Bolt 59").matches[0].page == 2


def test_a_citation_is_a_page_and_box_or_a_url_and_anchor(tools):
    (place,) = tools.cite(document="pay.pdf", quote=PAY["Bonus"].upper()).places
    assert (place.page, place.url[-14:]) == (2, "pay.pdf#page=2")
    assert place.box == pytest.approx((78, 106, 296, 118), abs=4)
    chunk = tools.search_documents("run the pump dry", k=1).passages[0].chunk
    assert tools.cite(chunk).places[-1].url.endswith("guide.html#pump-care")
    assert tools.cite(chunk, quote="Care Don't run").quote == "Care\n\nDon’t run"
    with pytest.raises(NotFoundError, match="does not hold that quote"):
        tools.cite(document="pay.pdf", quote="The bonus pool is five percent")


def test_bad_arguments_are_refused_by_name(tools):
    with pytest.raises(KbbenchError, match="argument k"):
        tools.search_documents("pump", k=10_000)
    with pytest.raises(KbbenchError, match="argument roles"):
        tools.search_documents("pump", roles=["hr"])
    assert tools.list_documents({"type": "pdf"}).total == 2
