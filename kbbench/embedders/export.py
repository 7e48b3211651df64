"""Turning a sentence-transformers model into an int8 ONNX file, once, and checking it against the original."""

import logging
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from filelock import FileLock

from kbbench.embedders.model_card import model_card
from kbbench.embedders.onnx_encoder import OnnxEncoder
from kbbench.errors import KbbenchError
from kbbench.inference import WEIGHTS, quiet_loading, weights_folder
from kbbench.store import cache_folder

FAITHFUL_COSINE = 0.99
"""Separates an export that stands in for the model from one that quantization has damaged."""
_PROBES = (
    "refund",
    "How long is the warranty on the pump?",
    "|Year|Revenue|Margin|\n|2021|$1,204|12.5%|\n|2022|$1,377|(3.1)%|",
    "Either party may end this agreement on ninety days' written notice, unless a statement of work is still open.",
    "Hold the reset button until the light blinks, then connect the cable and choose the network from the list. " * 8,
)


@quiet_loading()
def load_model(model: str, device: str | None) -> Any:
    from sentence_transformers import SentenceTransformer

    folder = weights_folder(model)
    return SentenceTransformer(str(folder if any(folder.glob(WEIGHTS)) else model), device=device)


def exported(model: str) -> Path:
    """The fastest ONNX form of the model that is faithful to it."""
    path = cache_folder() / "models" / f"{model_card(model).revision}.onnx"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with TemporaryDirectory(dir=path.parent) as scratch:
                _export(model, Path(scratch)).replace(path)
    return path


def _export(model: str, scratch: Path) -> Path:
    from onnxruntime.quantization import quantize_dynamic

    card, loaded = model_card(model), load_model(model, device="cpu")
    wanted = loaded.encode(list(_PROBES), prompt="", normalize_embeddings=True, show_progress_bar=False)
    full, quantized = scratch / "float32.onnx", scratch / "int8.onnx"
    refusal = f"The model '{model}' has no faithful ONNX form. Set embedder.precision to float32."
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            _trace(loaded, full)
            # Seven-bit weights cannot overflow on processors that lack VNNI.
            quantize_dynamic(full, quantized, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
    except Exception as error:
        raise KbbenchError(f"{refusal} ({error})") from error
    finally:
        logging.disable(logging.NOTSET)
    for candidate in (quantized, full):
        vectors = OnnxEncoder(candidate, card.folder / "tokenizer.json", card.max_tokens)(_PROBES)
        if np.mean(np.sum(vectors * wanted, axis=1) / np.linalg.norm(vectors, axis=1)) >= FAITHFUL_COSINE:
            return candidate
    raise KbbenchError(refusal)


def _trace(loaded: Any, path: Path) -> None:
    import torch

    class Pooled(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = loaded

        def forward(self, input_ids: torch.Tensor) -> Any:
            features = {"input_ids": input_ids, "attention_mask": torch.ones_like(input_ids)}
            return self.model(features)["sentence_embedding"]

    loaded[0].auto_model.set_attn_implementation("eager")
    example = torch.tensor([loaded.tokenizer(_PROBES[1])["input_ids"]])
    axes = {"input_ids": {1: "tokens"}}
    torch.onnx.export(Pooled().eval(), (example,), path, input_names=list(axes), dynamic_axes=axes, dynamo=False)
