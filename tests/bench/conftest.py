import pytest

import kbbench
from kbbench import stage
from tests.support.gold_sets import NAIVE, STRUCTURAL, write_set


@pytest.fixture
def own_stages(monkeypatch):
    """Stages that the test defines are forgotten after it."""
    for kind in stage.PACKAGES:
        monkeypatch.setitem(stage._registry, kind, stage.stages(kind))


@pytest.fixture(scope="session")
def tiny_set(tmp_path_factory):
    """Not to be changed by a test."""
    return write_set(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def tiny_run(tiny_set, tmp_path_factory):
    experiment = kbbench.Experiment.load({"dataset": tiny_set, "variants": {"naive": NAIVE, "structural": STRUCTURAL}})
    return experiment.run(tmp_path_factory.mktemp("run"))
