"""What turns text into vectors: the interface, and its implementation for sentence models in ONNX.

Every boot imports this, so numpy and the model's libraries are imported only when there is a text to embed.
"""

from __future__ import annotations

import hashlib
import os
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from khive_desktop.model.errors import EmbeddingFailed, KhiveError

if TYPE_CHECKING:
    from khive_desktop.store.vectors import Vectors

_NETWORK_NAMES = ("model_quantized.onnx", "model_quint8_avx2.onnx", "model.onnx")
_NETWORK_FILES = [within + name for name in _NETWORK_NAMES for within in ("onnx/", "")]
_MAX_TOKENS = 512


class Embedder(Protocol):
    """Both members are used off the event loop, from several threads."""

    @property
    def fingerprint(self) -> str:
        """Differs between any two models whose vectors cannot be compared."""

    def embed(self, texts: Sequence[str]) -> Any:
        """One row of numbers for each text."""


def unit_vectors(embedder: Embedder, texts: Sequence[str]) -> Vectors:
    """An embedder may come from any pack, so nothing that it does is taken on trust."""
    import numpy as np

    try:
        vectors = np.asarray(embedder.embed(texts), np.float32)
    except KhiveError:
        raise
    except Exception as error:
        raise EmbeddingFailed(f"the model failed: {error}") from error
    if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
        raise EmbeddingFailed("the model did not give one row of finite numbers for each text")
    unit: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-12))
    return unit


def checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise EmbeddingFailed(f"{path} could not be read: {error.strerror}") from error


class OnnxEmbedder:
    """A transformer whose outputs are averaged over the tokens. It is loaded when it is first needed."""

    def __init__(self, network: Path, tokenizer: Path) -> None:
        self.network, self.tokenizer = network, tokenizer
        self._loading = threading.Lock()

    @classmethod
    def in_folder(cls, folder: Path) -> OnnxEmbedder | None:
        network = next(filter(os.path.isfile, (folder / name for name in _NETWORK_FILES)), None)
        tokenizer = folder / "tokenizer.json"
        return cls(network, tokenizer) if network and tokenizer.is_file() else None

    @cached_property
    def fingerprint(self) -> str:
        return f"{checksum(self.network)}+{checksum(self.tokenizer)}"

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        # It must be set before the import, or onnxruntime writes a device id and tries the network.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        # A text takes one core, and leaves the others to the window.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            session = onnxruntime.InferenceSession(self.network, options, providers=["CPUExecutionProvider"])
            return session, Tokenizer.from_file(str(self.tokenizer)).compile()
        except Exception as error:
            raise EmbeddingFailed(f"the model in {self.tokenizer.parent} could not be loaded: {error}") from error

    def embed(self, texts: Sequence[str]) -> list[Vectors]:
        """One at a time: in a batch, a quantized model's vector for a text depends on the texts beside it."""
        import numpy as np

        with self._loading:
            session, tokenizer = self._loaded
        wanted = [each.name for each in session.get_inputs()]
        vectors = []
        for text in texts:
            *tokens, closing = tokenizer.encode(text, padding=None, truncation=None).ids
            ids = np.array([[*tokens[: _MAX_TOKENS - 1], closing]], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors.append(session.run(None, {name: inputs[name] for name in wanted})[0][0].mean(axis=0))
        return vectors
