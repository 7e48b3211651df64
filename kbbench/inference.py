"""Loading a transformers model for inference, on the best device at hand."""

import threading
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from kbbench.errors import KbbenchError
from kbbench.hub import model_folder

WEIGHTS = "*.safetensors"

_loading = threading.Lock()


class Loaded(NamedTuple):
    tokenizer: Any
    network: Any


def weights_folder(model: str) -> Path:
    return model_folder(model, WEIGHTS)


def model_revision(model: str) -> object:
    """What tells one set of weights from another, for a cache key: a hub revision, or a folder's file stamps."""
    folder = weights_folder(model)
    if not Path(model).is_dir():
        return folder.name
    return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in sorted(folder.glob(WEIGHTS))]


def load_generator(model: str) -> Loaded:
    """An encoder-decoder or a decoder-only language model."""
    with _loading:
        return _load(model, generates=True)


def load_classifier(model: str) -> Loaded:
    """A model that reads a pair of texts, such as a cross-encoder."""
    with _loading:
        return _load(model, generates=False)


@cache
def _load(model: str, generates: bool) -> Loaded:
    import torch
    import transformers as tf

    folder = weights_folder(model)
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    # bfloat16 is about twice as fast where the hardware has it, and far slower where it is emulated.
    if device.type == "cuda":
        halved = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        halved = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    bars = tf.logging.is_progress_bar_enabled()
    tf.logging.disable_progress_bar()
    try:
        loader: Any = tf.AutoModelForSequenceClassification
        if generates:
            encodes = tf.AutoConfig.from_pretrained(folder).is_encoder_decoder
            loader = tf.AutoModelForSeq2SeqLM if encodes else tf.AutoModelForCausalLM
        network, loading = loader.from_pretrained(
            folder, dtype=torch.bfloat16 if halved else torch.float32, output_loading_info=True
        )
        tokenizer = tf.AutoTokenizer.from_pretrained(folder)
    except (OSError, ValueError) as error:
        raise KbbenchError(f"The model '{model}' could not be loaded: {str(error).splitlines()[0]}") from error
    finally:
        if bars:
            tf.logging.enable_progress_bar()
    if loading["missing_keys"]:
        # transformers fills missing layers at random, and the scores would look like real ones.
        kind = "language model" if generates else "cross-encoder"
        raise KbbenchError(f"The model '{model}' is not a {kind}: it lacks {min(loading['missing_keys'])}.")
    return Loaded(tokenizer, network.to(device).eval())
