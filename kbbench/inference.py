"""Loading a transformers model for inference, on the best device at hand."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from kbbench.errors import KbbenchError
from kbbench.hub import model_folder, revision

WEIGHTS = "*.safetensors"
USUAL_POSITIONS = 512

_loading = threading.Lock()


class Loaded(NamedTuple):
    tokenizer: Any
    network: Any


def weights_folder(model: str) -> Path:
    return model_folder(model, WEIGHTS)


def model_revision(model: str) -> str:
    return revision(model, WEIGHTS)


@contextmanager
def quiet_loading() -> Iterator[None]:
    """Without transformers' progress bars, and its reports of weights that a checkpoint has to spare."""
    logging: Any = import_module("transformers.utils.logging")
    bars, verbosity = logging.is_progress_bar_enabled(), logging.get_verbosity()
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def load_generator(model: str) -> Loaded:
    """An encoder-decoder or a decoder-only language model."""
    with _loading:
        return _load(model, generates=True)


def load_classifier(model: str) -> Loaded:
    """A model that reads a pair of texts, such as a cross-encoder."""
    with _loading:
        return _load(model, generates=False)


def pair_limit(model: str) -> int:
    """The most tokens that a classifier reads of two texts together."""
    tokenizer, network = load_classifier(model)
    limit = min(tokenizer.model_max_length, getattr(network.config, "max_position_embeddings", USUAL_POSITIONS))
    return int(limit - tokenizer.num_special_tokens_to_add(pair=True))


def pair_logits(model: str, first: str, second: str) -> list[float]:
    """A classifier's outputs for a pair that fits. Pairs go singly, so no score depends on a batch."""
    import torch

    tokenizer, network = load_classifier(model)
    # Asking for truncation would change the tokenizer under any other thread that is using it.
    inputs = tokenizer([first], [second], return_tensors="pt")
    with torch.inference_mode():
        return list(network(**inputs.to(network.device)).logits[0].float().tolist())


@cache
@quiet_loading()
def _load(model: str, generates: bool) -> Loaded:
    import torch
    import transformers

    folder = weights_folder(model)
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    # bfloat16 is about twice as fast where the hardware has it, and far slower where it is emulated.
    if device.type == "cuda":
        halved = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        halved = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    try:
        loader: Any = transformers.AutoModelForSequenceClassification
        if generates:
            encodes = transformers.AutoConfig.from_pretrained(folder).is_encoder_decoder
            loader = transformers.AutoModelForSeq2SeqLM if encodes else transformers.AutoModelForCausalLM
        network, loading = loader.from_pretrained(
            folder, dtype=torch.bfloat16 if halved else torch.float32, output_loading_info=True
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    except (OSError, ValueError) as error:
        raise KbbenchError(f"The model '{model}' could not be loaded: {str(error).splitlines()[0]}") from error
    if loading["missing_keys"]:
        # transformers fills missing layers at random, and the scores would look like real ones.
        kind = "language model" if generates else "cross-encoder"
        raise KbbenchError(f"The model '{model}' is not a {kind}: it lacks {min(loading['missing_keys'])}.")
    if not generates:
        # In bfloat16 a score has under three digits, and close chunks would tie.
        head = [module for module in network.modules() if isinstance(module, torch.nn.Linear)][-1]
        head.float().register_forward_pre_hook(lambda _, inputs: inputs[0].float())
    return Loaded(tokenizer, network.to(device).eval())
