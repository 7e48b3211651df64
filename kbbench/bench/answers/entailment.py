"""What a FLAN model thinks follows from a premise, read from the odds of its first word."""

import json
import math
from typing import NamedTuple

from kbbench.inference import load_generator, model_revision
from kbbench.model.value import digest
from kbbench.store import default_store

ENTAILMENT_MODEL = "google/flan-t5-base"
"""The judge's weights were fitted with it. It is the default answerer too, so it costs no more download or memory."""
OPTIONS = "\n\nOPTIONS:\n- yes\n- it is not possible to tell\n- no"


class Odds(NamedTuple):
    """Probabilities that add up to 1."""

    yes: float
    no: float
    unknown: float


def entailment(premise: str, claim: str) -> Odds:
    return _odds(f"Premise: {premise}\n\nHypothesis: {claim}\n\nDoes the premise entail the hypothesis?{OPTIONS}")


def yes_or_no(premise: str, question: str) -> Odds:
    return _odds(f"{premise}\n\nBased on the text above: {question}{OPTIONS}")


def _odds(prompt: str) -> Odds:
    key = digest("entailment", ENTAILMENT_MODEL, model_revision(ENTAILMENT_MODEL), prompt)
    logits = json.loads(default_store().cached(key, lambda: json.dumps(_logits(prompt)).encode()))
    weights = [math.exp(logit - max(logits)) for logit in logits]
    return Odds(*(weight / sum(weights) for weight in weights))


def _logits(prompt: str) -> list[float]:
    import torch

    tokenizer, network = load_generator(ENTAILMENT_MODEL)
    inputs = tokenizer(prompt, return_tensors="pt", verbose=False).to(network.device)
    start = torch.tensor([[network.config.decoder_start_token_id]], device=network.device)
    first_words = [tokenizer.encode(word)[0] for word in ("yes", "no", "it")]
    with torch.inference_mode():
        return list(network(**inputs, decoder_input_ids=start).logits[0, 0, first_words].float().tolist())
