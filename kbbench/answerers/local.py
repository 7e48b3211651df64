"""Answers from a generative model on this machine, with no key."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import Field

from kbbench.answerers.base import Answerer
from kbbench.answerers.citations import backing, is_refusal, no_answer
from kbbench.answerers.reading import statements, windows
from kbbench.errors import KbbenchError
from kbbench.inference import load_generator, model_revision
from kbbench.model.passage import Answer, Passage
from kbbench.model.value import digest
from kbbench.store import default_store

PROMPT = (
    "{context}\n\nPlease answer a question about this article. "
    'If the question is unanswerable, say "unanswerable". {question}'
)
"""The wording that FLAN models were taught to abstain with; chat models follow it too."""
SMALLEST_CONTEXT = 64
WINDOWS_AT_ONCE = 8


class Draft(NamedTuple):
    text: str
    confidence: float
    finished: bool


class LocalAnswerer(Answerer):
    """A transformers model reads every passage, a window at a time. Its surest answer that a passage backs is given."""

    name = "local"
    libraries = ("transformers", "torch")

    model: str = "google/flan-t5-base"
    """An encoder-decoder or chat model with safetensors weights: a name on the Hugging Face hub, or a folder."""
    window: int = Field(512, ge=128)
    """The tokens read at once, question included. Raise it for a model that was trained on longer prompts."""
    answer_tokens: int = Field(48, ge=1)
    """The longest answer. One that is stopped there ends in an ellipsis."""

    def fingerprint(self) -> str:
        return digest(super().fingerprint(), model_revision(self.model))

    def answer(self, question: str, passages: Sequence[Passage]) -> Answer:
        texts = [passage.text for passage in passages]
        if not any(map(statements, texts)):
            return no_answer(passages)
        key = digest("drafts", self.fingerprint(), question, texts)
        stored = default_store().cached(key, lambda: json.dumps(self._drafts(question, texts)).encode())
        drafts = [draft for draft in map(Draft._make, json.loads(stored)) if not is_refusal(draft.text)]
        drafts.sort(key=lambda draft: -draft.confidence)
        for draft in drafts:
            backed = {n: text for n, text in enumerate(texts, 1) if backing(draft.text, question, {n: text})}
            if cited := backing(draft.text, question, backed):
                text = f"{draft.text}{'' if draft.finished else '…'} [{cited[0]}]"
                return Answer(text=text, passages=tuple(passages), citations=(cited[0],))
        return no_answer(passages, withheld=drafts[0].text if drafts else None)

    def _drafts(self, question: str, texts: list[str]) -> list[Draft]:
        tokenizer, network = load_generator(self.model)
        positions = getattr(network.config, "max_position_embeddings", None)
        window = min(self.window, positions - self.answer_tokens) if positions else self.window
        room = window - len(tokenizer(self._prompt("", question), verbose=False).input_ids)
        if room < SMALLEST_CONTEXT:
            raise KbbenchError(
                f"The question leaves no room for passages in a window of {window} tokens. "
                "Shorten it, or raise answerer.window."
            )
        contexts = windows([piece for text in texts for piece in statements(text)], tokenizer, room)
        prompts = [self._prompt(context, question) for context in contexts]
        batches = (prompts[start : start + WINDOWS_AT_ONCE] for start in range(0, len(prompts), WINDOWS_AT_ONCE))
        return [draft for batch in batches for draft in self._generate(batch)]

    def _prompt(self, context: str, question: str) -> str:
        tokenizer = load_generator(self.model).tokenizer
        prompt = PROMPT.format(context=context, question=question)
        if not tokenizer.chat_template:
            return prompt
        messages = [{"role": "user", "content": prompt}]
        return str(tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))

    def _generate(self, prompts: list[str]) -> list[Draft]:
        import torch

        tokenizer, network = load_generator(self.model)
        encodes = network.config.is_encoder_decoder
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        inputs = tokenizer(
            prompts,
            padding=True,
            padding_side="right" if encodes else "left",
            add_special_tokens=not tokenizer.chat_template,
            return_tensors="pt",
            verbose=False,
        ).to(network.device)
        with torch.inference_mode():
            output = network.generate(
                **inputs,
                max_new_tokens=self.answer_tokens,
                do_sample=False,
                num_beams=1,
                pad_token_id=tokenizer.pad_token_id,
                output_scores=True,
                return_dict_in_generate=True,
            )
            chances = network.compute_transition_scores(output.sequences, output.scores, normalize_logits=True)
        stops = torch.tensor(network.generation_config.eos_token_id).flatten().tolist()
        drafts = []
        for written, scores in zip(output.sequences[:, -chances.shape[1] :].tolist(), chances, strict=True):
            end = next((at + 1 for at, token in enumerate(written) if token in stops), None)
            text = " ".join(tokenizer.decode(written[:end], skip_special_tokens=True).split())
            drafts.append(Draft(text, float(scores[:end].mean()), finished=end is not None))
        return drafts
