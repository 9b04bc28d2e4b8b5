"""Run the learned layers of the drawing network in 8-bit integers, which is up to three times as fast."""

import ast
import logging
import tempfile
from pathlib import Path

import impasto.methods.texture.runtime  # noqa: F401  It turns telemetry off, which only works before the import.

# isort: split

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from impasto.methods.texture.model import setting
from impasto.raster.planes import Planes, to_planes
from impasto.raster.region import Size
from impasto.training.graphics import specimens
from impasto.training.random_wear import random_wear

# The first layer and the sums of colours stay in floats, since 8 bits would lose faint lines there.
MODULES = {"blocks", "coarse", "tail", "luma_tail", "inventor"}
OPERATORS = ["Conv", "Relu", "LeakyRelu", "Add", "Resize", "Concat"]


class _Examples(CalibrationDataReader):  # type: ignore[misc]
    """They set each layer's range. Sharp marks in strong colours reach further than paintings do."""

    def __init__(self) -> None:
        self._truths, self._random = specimens(24, 192), np.random.default_rng(0)

    def get_next(self) -> dict[str, Planes] | None:
        if (truth := next(self._truths, None)) is None:
            return None
        small, wear = random_wear(truth, Size(48, 48), self._random)
        return {"small": to_planes(small)[None], "wear": setting(*wear)[None]}


def _modules(node: onnx.NodeProto) -> set[str]:
    """The outermost modules that a node was exported from."""
    notes = {each.key: each.value for each in node.metadata_props}
    return {
        name.partition(".")[0] for name in ast.literal_eval(notes.get("pkg.torch.onnx.name_scopes", "[]"))
    }


def quantised(model: onnx.ModelProto) -> onnx.ModelProto:
    logging.disable(logging.WARNING)  # It advises steps that PyTorch's exporter has taken.
    try:
        with tempfile.TemporaryDirectory() as folder:
            quantize_static(
                model,
                path := Path(folder, "quantised.onnx"),
                _Examples(),
                op_types_to_quantize=OPERATORS,
                nodes_to_quantize=[node.name for node in model.graph.node if _modules(node) & MODULES],
                per_channel=True,
                reduce_range=True,  # With 8-bit weights, sums overflow on processors that lack VNNI.
                activation_type=QuantType.QUInt8,
                # The mean of the examples' extremes. The very highest would leave faint detail few levels.
                extra_options={"CalibMovingAverage": True},
            )
            return onnx.load(path)
    finally:
        logging.disable(logging.NOTSET)
