"""Makes the multilingual model's network from its weights, for where the published ONNX file cannot be had.

`python -m benchmarks.multilingual_model FOLDER`. Install `onnx` and `safetensors` first: nothing else needs them.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from khive_desktop.search.models import MULTILINGUAL

_INPUTS = ("input_ids", "token_type_ids")


class _Bert:
    """The encoder's operations, for one text without padding."""

    def __init__(self, weights: dict[str, Any], config: dict[str, Any]) -> None:
        self._weights, self._config = weights, config
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def _constant(self, value: Any) -> str:
        from onnx import numpy_helper

        self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)

    def _op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        from onnx import helper

        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self.nodes.append(helper.make_node(kind, names, [f"value{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def _dense(self, x: str, name: str) -> str:
        return self._op("Add", self._op("MatMul", x, self._weights[f"{name}.weight"].T), self._weights[f"{name}.bias"])

    def _normalized(self, x: str, added: str, name: str) -> str:
        scale, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        epsilon = self._config["layer_norm_eps"]
        return self._op("LayerNormalization", self._op("Add", x, added), scale, bias, epsilon=epsilon)

    def _attention(self, x: str, name: str) -> str:
        heads = self._config["num_attention_heads"]
        query, key, value = (
            self._op("Transpose", self._op("Reshape", self._dense(x, f"{name}.{part}"), [0, 0, heads, -1]), perm=order)
            for part, order in (("query", [0, 2, 1, 3]), ("key", [0, 2, 3, 1]), ("value", [0, 2, 1, 3]))
        )
        scores = self._op(
            "Div", self._op("MatMul", query, key), np.float32((self._config["hidden_size"] / heads) ** 0.5)
        )
        mixed = self._op("MatMul", self._op("Softmax", scores), value)
        return self._op("Reshape", self._op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, -1])

    def output(self) -> str:
        words, places, kinds = (
            self._weights[f"embeddings.{part}_embeddings.weight"] for part in ("word", "position", "token_type")
        )
        used = self._op("Slice", places, [0], self._op("Shape", "input_ids", start=1))
        x = self._op("Add", self._op("Gather", words, "input_ids"), self._op("Gather", kinds, "token_type_ids"))
        x = self._normalized(x, used, "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._dense(self._attention(x, f"{layer}.attention.self"), f"{layer}.attention.output.dense")
            x = self._normalized(x, attended, f"{layer}.attention.output")
            wide = self._op("Gelu", self._dense(x, f"{layer}.intermediate.dense"))
            x = self._normalized(x, self._dense(wide, f"{layer}.output.dense"), f"{layer}.output")
        return x


def export(folder: Path) -> None:
    """Quantized to eight bits, as the published file is."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download
    from onnx import TensorProto, helper
    from onnxruntime.quantization import quantize_dynamic
    from safetensors.numpy import load_file

    def fetched(name: str, into: str | Path) -> str:
        return hf_hub_download(MULTILINGUAL.repository, name, revision=MULTILINGUAL.revision, local_dir=into)

    fetched("tokenizer.json", folder)
    with tempfile.TemporaryDirectory() as scratch:
        config = json.loads(Path(fetched("config.json", scratch)).read_text())
        bert = _Bert(load_file(fetched("model.safetensors", scratch)), config)
    output = helper.make_tensor_value_info(bert.output(), TensorProto.FLOAT, [1, "tokens", config["hidden_size"]])
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in _INPUTS]
    graph = helper.make_graph(bert.nodes, "encoder", inputs, [output], bert.constants)
    network = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    (folder / MULTILINGUAL.network).parent.mkdir(exist_ok=True)
    quantize_dynamic(network, folder / MULTILINGUAL.network, per_channel=True, reduce_range=True)


if __name__ == "__main__":
    export(Path(sys.argv[1]))
