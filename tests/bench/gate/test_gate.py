import shutil
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from kbbench import Experiment
from kbbench.bench.gate.rules import gate, load_run
from kbbench.bench.testing import assert_no_regression
from kbbench.cli import main
from tests.support.gold_sets import NAIVE, careful_oracle, oracle, questions, write_experiment, write_questions


def kbbench(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def without(*words):
    return lambda query, roles: [] if any(word in query for word in words) else careful_oracle(query, roles)


@pytest.fixture
def run(tiny_set, tmp_path):
    def run(out, dataset=tiny_set, only=(), **variants):
        return Experiment.load({"dataset": dataset, "variants": variants}, only=only).run(tmp_path / out).folder

    return run


def test_an_unchanged_pipeline_passes_and_a_damaged_one_fails(run, tmp_path):
    baseline = tmp_path / "ci" / "baseline.json"
    assert kbbench("baseline", run("before", served=NAIVE), baseline).exit_code == 0
    assert kbbench("gate", run("same", served=NAIVE), "--baseline", baseline).exit_code == 0

    damaged = run("damaged", served={"pipeline": NAIVE, "set": {"chunker.size": 28, "chunker.overlap": 0}})
    junit, markdown = tmp_path / "reports" / "gate.xml", tmp_path / "gate.md"
    result = kbbench("gate", damaged, "--baseline", baseline, "--junit", junit, "--markdown", markdown)
    assert result.exit_code == 1
    assert ElementTree.parse(junit).find(".//testcase[@name='recall@5']/failure") is not None
    assert "cut by chunking" in markdown.read_text()
    assert "allowance" not in baseline.read_text()
    assert str(tmp_path.parent) not in baseline.read_text()


def test_starving_the_budget_fails_though_the_ranking_is_the_same(run):
    starved = run("after", served={"pipeline": NAIVE, "set": {"hydrator.budget": 3}})
    result = kbbench("gate", starved, "--baseline", run("before", served=NAIVE))
    assert (result.exit_code, "cut by the budget" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    ("retriever", "options", "code"),
    [
        (without("pump"), [], 1),
        (without("pump"), ["--margin", "0.2"], 0),
        (without("pump"), ["--margin", str(1 / 6)], 0),
        (without("pump"), ["--margin", "0.2", "--margin", "mrr@10=0.1"], 1),
        (without("pump"), ["--margin", "0.2", "--floor", "recall@5=0.9"], 1),
        (without("pump"), ["--margin", "0.2", "--must-pass", "pressure"], 1),
        (without("meal"), ["--margin", "0.2"], 1),
        (oracle, [], 1),
        (lambda query: 1 / 0, ["--margin", "1"], 1),
        (careful_oracle, ["--floor", "recal@5=0.9"], 2),
        (careful_oracle, ["--floor", "latency_ms=0.9"], 2),
        (careful_oracle, ["--margin", "nan"], 2),
        (careful_oracle, ["--margin", "2"], 2),
        (careful_oracle, ["--must-pass", "absent"], 2),
    ],
)
def test_margins_floors_must_pass_questions_and_leaks(run, retriever, options, code):
    before, after = run("before", live=careful_oracle), run("after", live=retriever)
    assert kbbench("gate", after, "--baseline", before, *options).exit_code == code


def test_a_leak_fails_even_if_the_baseline_had_it(run):
    leaky = run("leaky", live=oracle)
    result = kbbench("gate", leaky, "--baseline", leaky)
    assert (result.exit_code, "secret got pay.pdf" in result.stdout) == (1, True)


def test_changed_questions_are_not_comparable(run, tiny_set, tmp_path):
    easier = shutil.copytree(tiny_set, tmp_path / "easier")
    write_questions(easier, questions()[1:])
    before, after = run("before", live=careful_oracle), run("after", easier, live=careful_oracle)
    result = kbbench("gate", after, "--baseline", before, "--junit", tmp_path / "gate.xml")
    assert (result.exit_code, "Not comparable" in result.stdout) == (2, True)
    assert ElementTree.parse(tmp_path / "gate.xml").getroot().get("errors") == "1"


def test_a_variant_may_be_skipped_on_purpose_but_not_vanish(run):
    before = load_run(run("before", a=careful_oracle, b=careful_oracle))
    assert gate(load_run(run("only", only=["a"], a=careful_oracle, b=careful_oracle)), before).status == "passed"
    assert gate(load_run(run("renamed", a=careful_oracle, c=without("?"))), before).status == "not comparable"


def test_a_file_that_is_no_baseline_is_neither_read_nor_replaced(run, tmp_path):
    good, other = run("run", live=careful_oracle), tmp_path / "package.json"
    other.write_text("{}")
    assert kbbench("gate", good, "--baseline", other).exit_code == 2
    assert kbbench("baseline", good, other).exit_code == 2
    assert other.read_text() == "{}"


def test_a_questions_text_stays_text_in_the_summary_and_in_junit(run, tiny_set, tmp_path):
    data, asked = shutil.copytree(tiny_set, tmp_path / "set"), questions()
    asked[0]["question"] = "a | b <img src=x> [link](http://example.com) `tick` \x01 @team"
    write_questions(data, asked)
    finding = lambda query: oracle(questions()[0]["question"])  # noqa: E731
    before, after = run("before", data, live=finding), run("after", data, live=lambda query: [])
    kbbench("gate", after, "--baseline", before, "--markdown", tmp_path / "a.md", "--junit", tmp_path / "a.xml")
    rendered = MarkdownIt().enable("table").render((tmp_path / "a.md").read_text())
    assert "<td><code>a | b &lt;img src=x&gt; [link](http://example.com) `tick` \ufffd @team</code></td>" in rendered
    assert "<img src=x>" in ElementTree.parse(tmp_path / "a.xml").find(".//failure").text


def test_the_pytest_helper_runs_an_experiment_and_names_what_was_lost(run, tiny_set, tmp_path):
    baseline = run("before", served=NAIVE)
    assert_no_regression(write_experiment(tmp_path / "ci.yaml", tiny_set, variants={"served": NAIVE}), baseline)
    with pytest.raises(AssertionError, match=r"pressure.*wrong document"):
        assert_no_regression(run("after", served=without("pump")), baseline)
