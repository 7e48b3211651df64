"""A site, through a real sync and search."""

from kbbench import KnowledgeBase, Pipeline
from kbbench.sources.resolve import as_source
from tests.support.samples import pdf
from tests.support.site import page, serve_site


def test_a_site_is_searched_refreshed_and_pruned(tmp_path):
    pages = {
        "/": page("Welcome to the handbook.", "parking", "travel.pdf"),
        "/parking": '<main><h1>Parking</h1><h2 id="bikes">Bicycles</h2><p>Bicycles go in the east shed.</p></main>',
        "/travel.pdf": (200, {"Content-Type": "application/pdf"}, pdf()),
    }
    base = KnowledgeBase(tmp_path / "kb", Pipeline.default())
    with serve_site(pages) as site:
        source = as_source(site.url, delay=0, retries=0, metadata={"site": "handbook"})
        assert base.sync(source).added == 3
        best = base.search("Where do bicycles go?", filters={"site": "handbook"})[0]
        assert (best.document, best.locators[-1].anchor) == (f"{site.url}/parking", "bikes")
        again = base.sync(source)
        assert (again.unchanged, again.embedded) == (3, 0)
        assert ("/parking", 304) in site.log
        pages |= {"/parking": (500, {}, ""), "/travel.pdf": (404, {}, "")}
        last = base.sync(source)
    assert (last.removed, list(last.failures)) == (1, [f"{site.url}/parking"])
    assert base.search("Where do bicycles go?")[0].text == best.text
