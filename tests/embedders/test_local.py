import numpy as np
import pytest

from kbbench.embedders.base import Embedder
from kbbench.embedders.export import load_model

TEXTS = [
    "The pump must be drained before the first frost.",
    "Revenue rose by 12% in 2023, led by the northern region.",
    "Either party may terminate on thirty days' notice. " * 40,
]
E5 = "intfloat/e5-small-v2"


def counting(embedder, sent):
    def encode(texts, role):
        sent.extend(texts)
        return embedder.encode(texts, role)

    return encode


@pytest.mark.parametrize(("model", "prompt"), [("sentence-transformers/all-MiniLM-L6-v2", ""), (E5, "passage: ")])
def test_the_fast_path_agrees_with_sentence_transformers(model, prompt):
    embedder = Embedder.build({"use": "local", "model": model, "precision": "int8"})
    wanted = load_model(model, "cpu").encode([prompt + text for text in TEXTS], normalize_embeddings=True)
    assert np.sum(embedder.embed(TEXTS, "passage") * wanted, axis=1).mean() >= 0.985


def test_a_vector_does_not_depend_on_its_batch():
    embedder = Embedder.build({"use": "local", "precision": "int8"})
    assert np.array_equal(embedder.encode(TEXTS, "passage")[0], embedder.encode(TEXTS[:1], "passage")[0])


def test_no_string_is_embedded_twice(empty_cache):
    embedder, sent = Embedder.build("local"), []
    first = embedder.embed(["a", "b", "a"], "passage", counting(embedder, sent))
    second = embedder.embed(["b", "c"], "passage", counting(embedder, sent))
    assert sent == ["a", "b", "c"]
    assert np.array_equal(first[1], second[0])


def test_prompts_are_applied_by_role_and_kept_apart_in_the_cache():
    prompted = Embedder.build({"use": "local", "model": E5, "precision": "float32"})
    bare = prompted.model_copy(update={"query_prompt": "", "passage_prompt": ""})
    for role in ("query", "passage"):
        assert np.allclose(prompted.embed(["frost"], role), bare.embed([f"{role}: frost"], role), atol=1e-5)
    assert not np.allclose(prompted.embed(["frost"], "query"), bare.embed(["frost"], "query"), atol=1e-3)
    assert (bare.limit(), prompted.limit()) == (510, 508)
