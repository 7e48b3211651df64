"""A whole run with ragas as the judge, through the notebook and into MLflow."""

import pytest
from click.testing import CliRunner

import kbbench
from kbbench.bench.answers.views import Answers, outcome
from kbbench.cli import main
from kbbench.errors import NotFoundError
from tests.support.answers import ragas_model
from tests.support.endpoint import serve, status
from tests.support.gold_sets import FACTS, STRUCTURAL, write_experiment

KEY = "fictional-key-0123456789"
INVENTED = "<img src=x onerror=alert(1)> Seals are free"


def model(prompt):
    """Answers from the facts, adds an invention about the seals, and as a judge fails on the flights."""
    if not prompt.startswith("Answer the question"):
        fails = "StatementGeneratorOutput" in prompt and "Business class" in prompt
        return status(401, f"Wrong key {KEY}") if fails else ragas_model(prompt)
    for topic, question, fact in (each for facts in FACTS.values() for each in facts):
        if prompt.endswith(question) and fact in prompt:
            return f"{fact} [1-5]" + f" {INVENTED}." * (topic == "Seals")
    return "unanswerable"


@pytest.fixture(scope="module")
def run(tiny_set, tmp_path_factory):
    pytest.importorskip("ragas", reason="needs the ragas extra")
    folder = tmp_path_factory.mktemp("answers")
    with serve(model) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEST_KEY", KEY)
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        patch.chdir(folder)
        endpoint = server.options(key_variable="TEST_KEY")
        variant = {"pipeline": STRUCTURAL, "set": {"answerer": {"use": "endpoint", "endpoint": endpoint}}}
        keys = {"notebook": "answers", "variants": {"served": variant}, "answers": {"judge": {"endpoint": endpoint}}}
        experiment = write_experiment(folder / "e.yaml", tiny_set, **keys)
        result = CliRunner().invoke(main, ["run", str(experiment), "--out", "run"], catch_exceptions=False)
    assert (folder / "run" / "report.html").exists(), result.output
    assert KEY not in result.output
    return folder


def test_ragas_scores_and_failures_reach_mlflow(run):
    from mlflow import MlflowClient

    client = MlflowClient(f"sqlite:///{run}/mlruns/mlflow.db")
    experiments = [experiment.experiment_id for experiment in client.search_experiments()]
    (logged,) = client.search_runs(experiments, "attributes.run_name = 'served'")
    metrics = logged.data.metrics
    assert metrics["faithfulness"] == pytest.approx((4 + 0.5 + 0) / 6)
    assert (metrics["context_recall"], metrics["abstention"]) == (1, 1)
    assert metrics["context_precision"] > 0.5
    assert metrics["answer_relevancy"] > 0
    assert (metrics["answers_scored"], metrics["answers_failed"], metrics["faithfulness_failed"]) == (6, 1, 1)


def test_the_key_is_in_no_artifact(run):
    assert not [path for path in run.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def test_the_report_marks_the_unsupported_sentence_as_text(run):
    page = (run / "run" / "report.html").read_text()
    assert "Seals are free</mark>" in page
    assert "<img src=x" not in page
    assert "HTTP 401" in page


def test_each_answer_ends_in_one_way(run):
    report = kbbench.Report.load(run / "run")
    outcomes = {row.id: outcome(row) for row in report.answers("served")}
    expected = {"meals": "correct", "seals": "unsupported", "flights": "failed", "secret": "rightly declined"}
    assert expected.items() <= outcomes.items()
    with pytest.raises(NotFoundError, match="Did you mean 'seals'"):
        Answers(report).explain("seal")


def test_a_run_without_answers_says_how_to_get_them(tiny_run):
    answers = Answers(tiny_run)
    assert all("answers: true" in repr(view) for view in (answers.outcomes(), answers.table(), answers.explain()))
