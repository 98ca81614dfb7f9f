"""Text to vectors, by a sentence model in ONNX form whose token vectors are averaged."""

import os
from binascii import crc32
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from tokenizers import Tokenizer, Truncation

from zeref.model.errors import InputError

LENGTH = 300
"""Of a whole text's vector. Its parts are then one-byte integers, so they are small and their products exact."""
LONGEST = 256
"""Tokens of a text that the model reads."""


class Encoding(NamedTuple):
    whole: bytes
    pieces: Any
    """An array with a vector for each word piece."""


def open_encoder(network: Path, tokenizer: Path) -> "Encoder":
    """Loading is slow, so a process does it once for as long as the file is the same."""
    found = network.stat()
    return _loaded(network, tokenizer, crc32(os.fsencode(f"{network} {found.st_size} {found.st_mtime_ns}")))


class Encoder:
    def __init__(self, network: Path, tokenizer: Path, name: int) -> None:
        self.name = name
        """It changes with the model's file."""
        self.encode = lru_cache(maxsize=64)(self._encode)  # A new claim is compared, and then stored.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            settings = Tokenizer.from_file(str(tokenizer))
            settings.padding, settings.truncation = None, Truncation(max_length=LONGEST)
            self._tokenizer = settings.compile()
            self._session = onnxruntime.InferenceSession(str(network), options, providers=["CPUExecutionProvider"])
            self._inputs = [given.name for given in self._session.get_inputs()]
            self.width = len(self.encode("a trial").whole)
        except Exception as error:  # onnxruntime's errors have no base class of their own.
            reason = str(error).partition("\n")[0][:200]
            raise InputError(f"The model in {tokenizer.parent} does not run ({reason}).", "Try another.") from None

    def _encode(self, text: str) -> Encoding:
        """One text at a time: in a batch, a quantised model's answer depends on the other texts."""
        ids = np.array([self._tokenizer.encode(text[: LONGEST * 16]).ids or [0]], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        vector = output.mean(axis=0)
        scaled = vector * LENGTH / (np.linalg.norm(vector) or 1)
        pieces = output[1:-1] if len(output) > 2 else output  # Less the marks for start and end.
        return Encoding(scaled.round().clip(-127, 127).astype(np.int8).tobytes(), pieces)


_loaded = lru_cache(maxsize=1)(Encoder)
