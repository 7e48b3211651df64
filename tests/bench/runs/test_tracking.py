import os
import signal
import socket
import subprocess
import sys
import time

import httpx
import pytest
from click.testing import CliRunner

from kbbench.cli import main


@pytest.fixture
def server(tmp_path):
    """A real MLflow server on loopback, which also holds the artifacts."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "mlflow", "server", "--host=127.0.0.1", f"--port={port}", "--workers=1"]
    command += [f"--backend-store-uri=sqlite:///{tmp_path}/server.db", f"--artifacts-destination={tmp_path}/kept"]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, start_new_session=True) as process:
        try:
            while process.poll() is None:
                try:
                    httpx.get(f"http://127.0.0.1:{port}/health")
                    break
                except httpx.TransportError:
                    time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def test_a_finished_run_is_logged_to_a_server_later_and_serves_as_a_baseline(tiny_run, server, monkeypatch):
    from mlflow import MlflowClient

    monkeypatch.setenv("MLFLOW_TRACKING_URI", server)
    logged = CliRunner().invoke(main, ["log", str(tiny_run.folder)])
    parent = logged.stdout.split()[-1].rstrip(".")
    client = MlflowClient(server)
    experiment = client.get_run(parent).info.experiment_id
    children = {r.info.run_name: r for r in client.search_runs([experiment], f"tags.mlflow.parentRunId = '{parent}'")}
    assert children.keys() == {"naive", "structural"}
    naive = children["naive"].data
    assert naive.metrics["recall_at_5"] == tiny_run.results["naive"].metrics["recall@5"]
    assert naive.params["chunker.size"] == "500"
    assert naive.tags["dataset.questions_hash"] == tiny_run.summary.dataset.questions_hash
    assert "version.pypdf" in naive.tags
    table = client.load_table(experiment, "questions.json", [children["naive"].info.run_id])
    assert list(table["id"]) == [question.id for question in tiny_run.questions]
    assert CliRunner().invoke(main, ["gate", str(tiny_run.folder), "--baseline", f"mlflow:{parent}"]).exit_code == 0
    assert CliRunner().invoke(main, ["gate", str(tiny_run.folder), "--baseline", "mlflow:absent"]).exit_code == 2
