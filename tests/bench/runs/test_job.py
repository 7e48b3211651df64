"""`kbbench run` as a user starts it: a real kernel, papermill and MLflow."""

import os
import signal
import socket
import subprocess
import sys
import time

import lxml.html
import nbformat
import papermill
import pytest
from click.testing import CliRunner

from kbbench import Report
from kbbench.cli import main
from kbbench.resources import shipped
from tests.support.gold_sets import NAIVE, write_experiment

PLUGIN = """
import pathlib, time
from kbbench.chunkers.recursive import RecursiveChunker

class Mine(RecursiveChunker):
    name = "mine"

def stuck(query):
    pathlib.Path("asked").touch()
    time.sleep(600)
"""


def start(folder, *arguments, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "MLFLOW_TRACKING_URI"} | variables
    command = [sys.executable, "-m", "kbbench", "run", *map(str, arguments)]
    return subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def test_the_main_job_writes_a_report_and_logs_it(tiny_set, tmp_path):
    from mlflow import MlflowClient

    arguments = ["--dataset", tiny_set, "--out", "a {b}", "--no-answers", "--set", "hydrator.k=3"]
    process = start(tmp_path, shipped("configs") / "compare.yaml", *arguments)
    printed, progress = process.communicate()
    assert process.returncode == 0, progress
    report = Report.load(tmp_path / "a {b}")
    assert "[2/2] structural" in progress
    assert report.verdict.sentence in printed
    assert {outcome.passages_delivered for outcome in report.variants["naive"].outcomes} == {3}

    page = lxml.html.parse(report.folder / "report.html").getroot()
    assert page.xpath("//body//p")[0].text == report.verdict.sentence
    assert {link[:5] for link in page.xpath("//@src | //@href")} == {"data:"}
    assert not page.xpath("//script")

    client = MlflowClient(f"sqlite:///{tmp_path}/mlruns/mlflow.db")
    parent = client.get_run(printed.split()[-1])
    assert len(client.search_runs([parent.info.experiment_id])) == 3
    kept = next((tmp_path / "mlruns").rglob("report.ipynb"))
    assert kept.read_bytes() == (report.folder / "report.ipynb").read_bytes()


def test_results_survive_a_tracking_server_that_is_down_and_a_plugin_reaches_the_kernel(tiny_set, tmp_path):
    (tmp_path / "my_stages.py").write_text(PLUGIN)
    variants = {"naive": NAIVE, "mine": {"pipeline": NAIVE, "set": {"chunker": "mine"}}}
    file = write_experiment(tmp_path / "e.yaml", tiny_set, variants=variants, plugins=["my_stages"], notebook="sweep")
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        uri = f"http://user:s3cr3t@127.0.0.1:{unserved.getsockname()[1]}"
        process = start(tiny_set.parent, file, "--out", tmp_path / "run", MLFLOW_TRACKING_URI=uri)
        _, warnings = process.communicate()
    assert process.returncode == 0, warnings
    assert "kbbench log" in warnings
    assert "s3cr3t" not in warnings
    assert list(Report.load(tmp_path / "run").variants) == ["naive", "mine"]


def test_ctrl_c_stops_the_kernel_and_says_how_to_go_on(tiny_set, tmp_path):
    (tmp_path / "my_stages.py").write_text(PLUGIN)
    file = write_experiment(tmp_path / "e.yaml", tiny_set, variants={"live": {"python": "my_stages:stuck"}})
    process = start(tmp_path, file, "--no-mlflow")
    while process.poll() is None and not (tmp_path / "asked").exists():
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    # The kernel shares these pipes, so they close only once it has gone too.
    _, message = process.communicate(timeout=120)
    assert (process.returncode, "Traceback" in message, "run the same command" in message) == (130, False, True)
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize("name", ["ablation", "diagnose"])
def test_the_other_notebooks_run_under_papermill(tiny_set, tmp_path, name):
    parameters = {"experiment": str(write_experiment(tmp_path / "e.yaml", tiny_set)), "out": str(tmp_path / "run")}
    executed = papermill.execute_notebook(shipped("notebooks") / f"{name}.ipynb", None, parameters | {"mlruns": None})
    assert "Where each question ends" in nbformat.writes(executed)


def test_init_copies_a_workspace_that_runs_and_keeps_the_users_edits(tmp_path):
    assert CliRunner().invoke(main, ["init", str(tmp_path)]).exit_code == 0
    plan = CliRunner().invoke(main, ["run", str(tmp_path / "configs" / "sweep.yaml"), "--dry-run"])
    assert "shared with layout_fixed_dense" in plan.stdout
    (tmp_path / "configs" / "compare.yaml").write_text("mine")
    assert "Copied 0 files" in CliRunner().invoke(main, ["init", str(tmp_path)]).stdout
    assert (tmp_path / "configs" / "compare.yaml").read_text() == "mine"
