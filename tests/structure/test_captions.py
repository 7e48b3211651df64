import pytest

from kbbench.model.document import Block, Locator
from kbbench.structure.captions import is_caption, label_captions


@pytest.mark.parametrize(
    "line", ["Figure 3: yields", "Fig. 2. Tides", "TABLE IV", "Table 2.1 Fees by length", "图 3 潮汐"]
)
def test_a_label_makes_a_caption(line):
    assert is_caption(line)


@pytest.mark.parametrize(
    "line", ["Figure 3 shows the tides.", "Table 2.1 lists fees.", "Table of contents", "Figures vary"]
)
def test_a_sentence_about_a_figure_is_none(line):
    assert not is_caption(line)


def test_each_figure_takes_the_caption_under_it_or_else_over_it():
    parts = [(1, ""), (1, "Figure 1: Tides"), (1, ""), (1, "Figure 2: Silt"), (2, "Figure 3: Fees"), (2, ""), (3, "")]
    blocks = [
        Block(kind="paragraph" if text else "figure", text=text, locators=(Locator(page=page),)) for page, text in parts
    ]
    captions = [block.caption for block in label_captions(blocks) if block.kind == "figure"]
    assert captions == ["Figure 1: Tides", "Figure 2: Silt", "Figure 3: Fees", ""]
