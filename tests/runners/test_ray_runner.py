"""On a real cluster on this machine. Its GPU is one in name only, so it shows where work goes and not how it runs."""

import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import numpy as np
import psutil
import pytest
from reportlab.pdfgen.canvas import Canvas
from tenacity import Retrying, retry_if_not_result, stop_after_delay, wait_fixed

from kbbench.embedders.base import Embedder
from kbbench.embedders.local import LocalEmbedder
from kbbench.errors import KbbenchError
from kbbench.kb.knowledge_base import KnowledgeBase
from kbbench.parsers.base import Parser
from kbbench.pipeline import Pipeline
from kbbench.runners.base import Runner, WorkerLostError

pytestmark = pytest.mark.ray
ray = pytest.importorskip("ray")
PATIENCE = 120


@pytest.fixture(scope="module")
def add_node(cluster, tmp_path_factory):
    def add(**resources):
        """With a cache of its own, as on another machine."""
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("KBBENCH_CACHE", str(tmp_path_factory.mktemp("node")))
            return cluster.add_node(**resources)

    add()
    return add


@pytest.fixture
def runner(cluster, add_node):
    return {"use": "ray", "address": cluster.address}


@pytest.fixture
def sync(tmp_path, monkeypatch):
    """Syncs eight PDFs and a broken one into a new base, with nothing cached."""
    (docs := tmp_path / "docs").mkdir()
    (docs / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    for number in range(8):
        canvas = Canvas(str(docs / f"{number}.pdf"))
        for line in range(30):
            canvas.drawString(72, 760 - 15 * line, f"Pump {number} has its seal {line} replaced every {line} months.")
        canvas.save()

    def run(runner):
        name = runner["use"]
        monkeypatch.setenv("KBBENCH_CACHE", str(tmp_path / f"cache-{name}"))
        base = KnowledgeBase(tmp_path / name, Pipeline.default().with_overrides({"runner": runner}))
        report = base.sync(docs)
        assert report.added == 8
        return report.root, report.embedded, report.failures, base.search("seal 12 of pump 5")

    return run


def wait_until(condition):
    Retrying(retry=retry_if_not_result(bool), wait=wait_fixed(0.05), stop=stop_after_delay(PATIENCE))(condition)


def kill(cluster, node):
    """With its workers, which would outlive it by seconds, as when a machine loses power."""
    workers = psutil.Process(node.all_processes["raylet"][0].process.pid).children(recursive=True)
    cluster.remove_node(node, allow_graceful=False)
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            worker.kill()


def test_a_cluster_that_is_not_there_is_named(cluster):
    ray.shutdown()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
    with pytest.raises(KbbenchError, match=address), Runner.build({"use": "ray", "address": address}).start():
        pass


def test_two_nodes_give_the_local_result(cluster, add_node, runner, sync):
    second = add_node()
    assert sync(runner) == sync({"use": "local"})
    with Runner.build(runner).start() as workers:
        assert workers.width == 2
    cluster.remove_node(second)


def test_a_node_killed_in_mid_sync_costs_only_a_retry(cluster, add_node, runner, sync, monkeypatch):
    from kbbench.runners.cluster.workers import ClusterWorkers

    victim, call, files = add_node(), ClusterWorkers.call, count(1)

    def kill_at_the_fourth_file(workers, *arguments):
        if next(files) == 4:
            kill(cluster, victim)
        return call(workers, *arguments)

    monkeypatch.setattr(ClusterWorkers, "call", kill_at_the_fourth_file)
    result = sync(runner)
    assert victim not in cluster.worker_nodes
    assert result == sync({"use": "local"})
    wait_until(lambda: ray.cluster_resources()["CPU"] == 1)


def test_a_call_that_was_running_on_a_killed_node_is_run_again(cluster, add_node, runner, tmp_path):
    def work(name):
        (tmp_path / name).write_text(node := os.environ["KBBENCH_CACHE"])
        while not (tmp_path / "killed").exists():
            time.sleep(0.05)
        return node

    victim = add_node()
    with ThreadPoolExecutor() as threads, Runner.build(runner).start() as workers:
        calls = [threads.submit(workers.call, work, name) for name in "ab"]
        wait_until(lambda: len({path.read_text() for path in tmp_path.iterdir()} - {""}) == 2)
        kill(cluster, victim)
        wait_until(lambda: ray.cluster_resources()["CPU"] == 1)
        (tmp_path / "killed").touch()
        assert len({call.result(PATIENCE) for call in calls}) == 1


def test_errors_crashes_and_hangs_are_as_in_the_local_pool(runner):
    with Runner.build(runner).start() as workers:
        with pytest.raises(ValueError, match=r"^invalid literal"):
            workers.call(int, "x")
        with pytest.raises(WorkerLostError, match=r"^crashed"):
            workers.call(os._exit, 1)
    with (
        Runner.build(runner | {"timeout": 0.5}).start() as workers,
        pytest.raises(WorkerLostError, match=r"more than 0\.5 seconds"),
    ):
        workers.call(time.sleep, 600)


def test_leaving_stops_work_that_is_under_way(runner, tmp_path):
    with ThreadPoolExecutor() as threads:
        with Runner.build(runner).start() as workers:
            call = threads.submit(workers.call, lambda: (tmp_path / "begun").touch() or time.sleep(600))
            wait_until((tmp_path / "begun").exists)
        with pytest.raises(WorkerLostError):
            call.result(PATIENCE)
    with Runner.build(runner).start() as workers:
        assert workers.call(abs, -2) == 2


def test_a_node_with_other_libraries_is_refused(runner, monkeypatch):
    monkeypatch.setattr("kbbench.stage._version", lambda library: "0.0")
    with Runner.build(runner).start() as workers, pytest.raises(KbbenchError, match="another version of the parser"):
        workers.call(repr, Parser.build("pypdf"))


def test_strings_come_back_in_order_with_the_vectors_that_they_have_here(runner):
    embedder, texts = Embedder.build("local"), [f"seal {number}" for number in range(150)]
    with Runner.build(runner).start() as workers:
        assert np.array_equal(workers.encode(embedder, texts, "passage"), embedder.encode(texts, "passage"))


def gpu_counter(precision):
    """The nodes cannot import it, like a stage that a notebook defines."""

    class CountsGpus(LocalEmbedder):
        def encode(self, texts, role):
            return np.full((len(texts), 1), len(ray.get_gpu_ids()))

    return CountsGpus(precision=precision)


def test_float32_goes_to_a_gpu_node_and_to_the_others_when_that_dies(cluster, add_node, runner):
    def gpus_used(precision):
        return workers.encode(gpu_counter(precision), ["seal"], "passage").item()

    with Runner.build(runner).start():
        node = add_node(num_cpus=0, num_gpus=1)
        wait_until(lambda: "GPU" in ray.available_resources())
    with Runner.build(runner).start() as workers:
        assert (gpus_used("float32"), gpus_used("int8")) == (1, 0)
        kill(cluster, node)
        assert gpus_used("float32") == 0
