from pathlib import Path

import pytest

from kbbench.errors import ParseError
from kbbench.model.formats import File
from kbbench.parsers.html import Html

MANUAL = Path("/usr/share/doc/python3/html/library/struct.html")
PROSE = "Staff who travel for work may claim the cost of meals, within the limits that are set out below for each zone."
CONTENT = f"""<h1>Travel</h1><p>{PROSE}</p><h2 id="forms">Forms</h2>
<ul><li><a href="/a">Claim form</a></li><li><a href="/b">Mileage log</a></li></ul>
<h3>Deadlines</h3><p>Claims reach the finance office within thirty days of the end of the trip, with all receipts.</p>
<h3>See also</h3><ul><li><a href="/c">Visas</a></li></ul>"""
MENU = '<ul><li><a href="/">Home page of the whole intranet</a></li><li><a href="/j">Jobs</a></li></ul>'


def read(markup, **options):
    return Html(**options).read(File("page.html", "html", markup if isinstance(markup, bytes) else markup.encode()))


def texts(markup):
    return [block.text for block in read(f"<main>{markup}</main>").blocks]


@pytest.mark.parametrize(
    "layout",
    [
        f"<header>Site</header><nav>{MENU}</nav><main>{CONTENT}</main><footer>All rights reserved</footer>",
        f'<div id="a">{MENU}</div><div id="b">{CONTENT}</div><div class="site-footer">All rights reserved</div>',
        f'<div class="with-sidebar"><div class="sidebar"><h2>News</h2>{MENU}</div>{CONTENT}</div>',
        f'{MENU}{CONTENT}<div class="cookie-banner">We use cookies</div>',
        f"<form><table><tr><td>{MENU}</td><td>{CONTENT}</td></tr></table></form>",
    ],
    ids=["landmarks", "divs", "sidebar", "flat", "layout table"],
)
def test_main_content_keeps_its_subheadings_and_lists_of_links(layout):
    blocks = read(f"<html><body>{layout}</body></html>").blocks
    assert [(block.level, block.text[:13]) for block in blocks] == [
        (1, "Travel"),
        (None, PROSE[:13]),
        (2, "Forms"),
        (None, "- Claim form"),
        (None, "- Mileage log"),
        (3, "Deadlines"),
        (None, "Claims reach "),
        (3, "See also"),
        (None, "- Visas"),
    ]


def test_every_article_of_a_page_is_content():
    articles = "".join(f"<article><h2>Zone {n}</h2><p>{f'Rule {n}: {PROSE} ' * 5}</p></article>" for n in range(3))
    assert [block.text for block in read(articles).blocks if block.level] == ["Zone 0", "Zone 1", "Zone 2"]


def test_the_whole_page_can_be_read():
    assert [block.text for block in read("<nav>Menu</nav><main>Body</main>", main_content=False).blocks] == [
        "Menu",
        "Body",
    ]


def test_blocks_cite_the_anchor_above_them():
    document = read(
        '<main><section id="s"><h1>A<a href="#a">¶</a></h1><p>one</p></section><h2><a name="b"></a>B</h2><p>two</p>'
        '<h2><span id="c">C</span></h2><h2>D</h2><dl><dt id="f">f(x)</dt><dd>three</dd></dl></main>'
    )
    anchors = {block.text: block.locators[0].anchor for block in document.blocks}
    assert anchors == {"A": "a", "one": "a", "B": "b", "two": "b", "C": "c", "D": None, "f(x)": "f", "three": "f"}


def test_spans_keep_each_value_under_its_own_header():
    caption, table = read(
        """<main><table><caption>Rates</caption>
        <thead><tr><th rowspan=2>Zone<th colspan=2>Meals<tr><th>Lunch<th>Dinner</thead>
        <tfoot><tr><td colspan=3>In euros</tfoot>
        <tbody><tr><td rowspan=0>A<td><td><p>30</p><p>net</p><tr><td>12<td><img alt="None"></table></main>"""
    ).blocks
    assert (caption.kind, table.caption, table.column_names) == (
        "caption",
        "Rates",
        ["Zone", "Meals Lunch", "Meals Dinner"],
    )
    assert table.rows[2:] == (("A", "", "30 net"), ("A", "12", "None"), ("In euros",) * 3)
    assert (0, 1, 1, 2) in table.merged


@pytest.mark.parametrize(
    "callout",
    [
        '<div class="admonition warning"><p class="admonition-title">Warning</p><p>Hot.</p><p>Wait.</p></div>',
        '<div class="alert alert-warning"><p>Hot.</p><p>Wait.</p></div>',
        '<div class="warning"><h3 class="title">Warning</h3><p>Hot.</p><p>Wait.</p></div>',
        '<aside role="note"><p><b>Warning:</b> Hot.</p><p>Wait.</p></aside>',
        '<div class="admonitionblock warning"><table><tr><td>Warning</td><td>Hot.<br>Wait.</td></tr></table></div>',
    ],
)
def test_a_callout_is_one_block_under_its_label(callout):
    assert texts(f"{callout}<p>After</p>") == ["Warning: Hot.\nWait.", "After"]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<ol start="3"><li><p>a</p><ol type="i"><li>b</ol><li>c</ol>', ["3. a", "i. b", "4. c"]),
        ('<pre><span class="lineno">1</span>if a:\n    <b>b</b> &lt; 1\n</pre>', ["if a:\n    b < 1"]),
        ("<p>24.91<sup>2</sup> on the 1<sup>st</sup></p>", ["24.91^2 on the 1st"]),
        ("<p>re<b>im</b>burse&shy;ment&nbsp;form</p>one<br><br>two", ["reimbursement form", "one", "two"]),
        ("<p>Now <del>10</del> 8</p>", ["Now [struck out: 10] 8"]),
        ('<p>a<span hidden>x</span><script>x</script></p><p style="display: none">x</p><!-- x -->', ["a"]),
        ('<button aria-controls="p">Why?</button><div id="p" hidden>Because</div>', ["Why?", "Because"]),
        ('<p><input type="checkbox" checked>Yes <input type="checkbox">No</p>', ["[x] Yes [ ] No"]),
        ('<p>So <math alttext="x^2"><mi>x</mi><mn>2</mn></math></p>', ["So x^2"]),
        ("<p>a</p></body></html><p>b</p>", ["a", "b"]),
        ("<div>" * 480 + "deep", ["deep"]),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_text_reads_as_it_is_shown(markup, expected):
    assert texts(markup) == expected


def test_metadata_is_what_the_page_declares():
    head = '<title>Travel | Intranet</title><meta property="article:published_time" content="2026-03-04T10:00:00Z">'
    document = read(f'<html lang="de-CH"><head>{head}</head><main><h1>Travel</h1></main>')
    assert (document.title, document.date, document.language) == ("Travel", "2026-03-04", "de")
    assert read("<main>© 2019</main>").date == ""


@pytest.mark.parametrize(
    ("text", "declared", "encoding"),
    [
        ("Café – €45", "utf-8", "utf-8-sig"),
        ("Café – €45", "iso-8859-1", "utf-8"),
        ("Café – €45", "iso-8859-1", "cp1252"),
        ("Café – €45", "utf-16", "utf-16"),
        ("出張の規則", "shift_jis", "shift_jis"),
    ],
)
def test_encodings(text, declared, encoding):
    assert read(f'<meta charset="{declared}"><main>{text}</main>'.encode(encoding)).blocks[0].text == text


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        ("<div>" * 200_000 + "x", "nested more than 512"),
        ("<table>" + "<tr><th colspan=1000 rowspan=0>some words" * 3000, "spreads to more"),
        ("%PDF-1.7", "it is a PDF"),
        ('<div id="app"></div><script>render()</script>', "no text"),
    ],
    ids=["nesting", "spans", "pdf", "script only"],
)
def test_refusals(markup, cause):
    with pytest.raises(ParseError, match=rf"page\.html.*{cause}"):
        read(markup)


@pytest.mark.skipif(not MANUAL.exists(), reason="needs Debian's python3-doc")
def test_a_page_of_a_real_manual():
    blocks = read(MANUAL.read_bytes()).blocks
    headings = {block.text: block.locators[0].anchor for block in blocks if block.kind == "heading"}
    assert headings["Format Characters"] == "format-characters"
    assert not {"Navigation", "Table of Contents", "This Page"} & set(headings)
    assert any(block.rows and ("h", "short", "integer", "2") in [row[:4] for row in block.rows] for block in blocks)
    assert any(block.kind == "code" and block.text.startswith(">>> ") for block in blocks)
    assert any(block.text.startswith("Note: ") for block in blocks)
