import base64
import io
import shutil
from pathlib import Path

import lxml.html
import pytest
from PIL import Image

from kbbench import Experiment, KbbenchError
from tests.support.gold_sets import NAIVE, careful_oracle, questions, write_questions

HOSTILE = '<script>alert(1)</script> costs $5 or $6 \x1b[2J"'
VIEWS = (
    *("leaderboard", "differences", "slices", "costs", "answer_scores", "causes", "misses", "pipelines", "provenance"),
    *("plot_recall", "plot_differences", "plot_funnel", "plot_frontier", "explain"),
)


def shown(report):
    return [report, *(getattr(report, name)() for name in VIEWS)]


def test_text_from_users_files_stays_text(tiny_set, tmp_path):
    data, asked = shutil.copytree(tiny_set, tmp_path / "set"), questions()
    asked[0] |= {"question": HOSTILE, "tags": [HOSTILE], "answer": HOSTILE}
    write_questions(data, asked[:1])
    variants = {"a": lambda query: [{"text": HOSTILE, "source": HOSTILE}], "b": careful_oracle}
    views = shown(Experiment.load({"dataset": data, "variants": variants}).run(tmp_path / "run"))
    page = lxml.html.fromstring("".join(view._repr_html_() for view in views).replace("\x1b", ""))
    assert not page.xpath("//script")
    assert page.text_content().count("<script>alert(1)</script>") >= 5
    assert "\x1b" not in "".join(map(repr, views))


@pytest.mark.parametrize(
    "variant", [careful_oracle, {"pipeline": NAIVE, "set": {"embedder.model": str(Path(__file__).parent)}}]
)
def test_a_run_of_one_variant_still_shows_itself_even_if_that_failed(tiny_set, tmp_path, variant):
    report = Experiment.load({"dataset": tiny_set, "variants": {"only": variant}}).run(tmp_path)
    assert all(view._repr_html_() and repr(view) for view in shown(report))


def test_explain_draws_the_evidence_and_the_passages_for_each_variant(tiny_run):
    view = tiny_run.explain("flights")
    assert "naive: found" in repr(view)
    images = lxml.html.fromstring(view._repr_html_()).xpath("//img")
    assert [image.get("alt") for image in images] == ["travel.pdf, page 2"] * 2
    for image in images:
        pixels = Image.open(io.BytesIO(base64.b64decode(image.get("src").partition(",")[2]))).convert("RGB")
        colours = [colour for _, colour in pixels.getcolors()]
        assert any(red > blue + 100 for red, _, blue in colours)
        assert any(blue > red + 100 for red, _, blue in colours)


def test_a_wrong_name_is_answered_with_the_nearest(tiny_run):
    for call, nearest in [
        (lambda: tiny_run.explain("meal"), "meals"),
        (lambda: tiny_run.explain("meals", "niave"), "naive"),
        (lambda: tiny_run.differences("recal@5"), "recall@5"),
        (lambda: tiny_run.misses(cause="budget"), "cut by the budget"),
    ]:
        with pytest.raises(KbbenchError, match=nearest):
            call()
