import pytest

from kbbench.errors import ParseError
from kbbench.model.formats import File
from kbbench.parsers.markdown import Markdown

GUIDE = """---
title: Café guide
date: 2026-03-04
---
## Meal *limits*
> [!WARNING]
> Don’t exceed **€45**.
>
> Ask first.

- [x] Keep receipts[^1]

| Zone | Lunch |
|-|-|
| A | |

```html
<p>  as typed</p>
```
[^1]: Photos will do.
"""


def read(text, encoding="utf-8"):
    return Markdown().read(File("guide.md", "markdown", text.encode(encoding)))


def test_blocks_and_front_matter():
    document = read(GUIDE)
    assert (document.title, document.date) == ("Café guide", "2026-03-04")
    assert (document.blocks[0].level, document.blocks[1].locators[0].anchor) == (2, "meal-limits")
    assert [(block.kind, block.text) for block in document.blocks] == [
        ("heading", "Meal limits"),
        ("paragraph", "Warning: Don’t exceed €45.\nAsk first."),
        ("list_item", "- [x] Keep receipts[1]"),
        ("table", "|Zone|Lunch|\n|-|-|\n|A||"),
        ("code", "<p>  as typed</p>"),
        ("footnote", "1. Photos will do."),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_as_windows_saves_it(encoding):
    assert read(GUIDE.replace("\n", "\r\n"), encoding) == read(GUIDE)


def test_text_between_two_opening_rules_is_not_front_matter():
    assert [block.text for block in read("---\nRead this first.\n\n---\nThen this.").blocks] == [
        "Read this first.",
        "Then this.",
    ]


def test_a_word_in_angle_brackets_is_text():
    text = "Use List<String> or <your name>, and set the <title> and <select> of the page."
    assert [block.text for block in read(f"{text}\n\nPress <kbd>Enter</kbd>.").blocks] == [text, "Press Enter."]


def test_nesting_that_would_lose_text_is_refused():
    assert read(">" * 40 + " deep").blocks[0].text == "deep"
    with pytest.raises(ParseError, match="nested"):
        read(">" * 5000 + " deep")
