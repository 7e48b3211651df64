"""Running an int8 model on the CPU."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from kbbench.embedders.base import Vectors
from kbbench.machine import cores


class OnnxEncoder:
    """One text a call and one single-threaded call a core.

    That is faster than padded batches, and int8 scales depend on all of a call's input, so it is also what keeps a
    vector independent of its neighbours.
    """

    def __init__(self, model: Path, tokenizer: Path, max_tokens: int) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_tokens)

    def __call__(self, texts: Sequence[str]) -> Vectors:
        ids = [encoding.ids for encoding in self._tokenizer.encode_batch_fast([text.strip() for text in texts])]
        if len(ids) == 1:
            return self._encode(ids[0])[np.newaxis]
        with ThreadPoolExecutor(cores()) as pool:
            return np.stack(list(pool.map(self._encode, ids)))

    def _encode(self, ids: list[int]) -> Vectors:
        row = np.array([ids], np.int64)
        feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        output: Vectors = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        # A published export gives a vector for each token; one made here has the model's own pooling built in.
        return output.mean(axis=0) if output.ndim == 2 else output
