import pytest

from kbbench.errors import KbbenchError
from kbbench.rerankers import cross_encoder
from kbbench.rerankers.cross_encoder import CrossEncoder
from tests.support.answers import POLICY, RESULTS, SENSOR, filler

QUERY = "How much can I spend on food on a foreign trip?"


def test_the_answering_text_scores_highest():
    sensor, policy, results, empty = CrossEncoder().score(QUERY, [SENSOR, POLICY, RESULTS, ""])
    assert policy > max(sensor, results, empty)


def test_text_past_the_models_limit_counts():
    with_answer, without = CrossEncoder().score("meal allowance abroad", [f"{filler(60)} {POLICY}", filler(64)])
    assert with_answer > without + 2


def test_a_pair_is_scored_once_whatever_the_depth_or_its_neighbours(monkeypatch):
    _, score = CrossEncoder().score(QUERY, [SENSOR, POLICY])
    monkeypatch.delattr(cross_encoder, "load_classifier")
    assert CrossEncoder(depth=50).score(QUERY, [POLICY, POLICY]) == [score, score]


def test_a_model_that_was_not_trained_on_pairs_is_refused():
    with pytest.raises(KbbenchError, match="not a cross-encoder"):
        CrossEncoder(model="sentence-transformers/all-MiniLM-L6-v2").score(QUERY, [POLICY])


def test_a_model_that_is_trained_again_in_place_changes_the_fingerprint(tmp_path):
    (tmp_path / "model.safetensors").write_text("first")
    before = CrossEncoder(model=str(tmp_path)).fingerprint()
    (tmp_path / "model.safetensors").write_text("retrained")
    assert CrossEncoder(model=str(tmp_path)).fingerprint() != before
