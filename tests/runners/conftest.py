import secrets

import pytest


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A real Ray head that has no cores, so all work goes to the nodes that tests add. It stays on loopback."""
    with pytest.MonkeyPatch.context() as patch:
        # Despite its name, this makes Ray use 127.0.0.1 on Linux too, and not probe a public address for its own.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_worker_niceness", "0")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        # Under `uv run`, Ray would upload the working folder.
        patch.setenv("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
        ray = pytest.importorskip("ray")
        from ray.cluster_utils import Cluster

        patch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
        # Even with the dashboard and usage statistics off, this process calls cloud metadata addresses and ray.io.
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        quick = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500, "enable_metrics_collection": False}
        head = {"num_cpus": 0, "no_monitor": True, "include_log_monitor": False, "_system_config": quick}
        started = Cluster(initialize_head=True, head_node_args=head)
        yield started
        ray.shutdown()
        started.shutdown()
