"""Run a model file's networks with ONNX Runtime."""

import contextlib
import os
import threading
from functools import cached_property

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, when the runtime is imported.

import numpy as np
import onnxruntime

from impasto.errors import ModelError, OptionError
from impasto.imaging.planes import Planes
from impasto.texture.model import Model
from impasto.texture.model_file import KINDS, ModelFile

onnxruntime.disable_telemetry_events()  # For a program that imported the runtime before Impasto.

PROVIDERS = {
    "cuda": "CUDAExecutionProvider",
    "rocm": "MIGraphXExecutionProvider",
    "directml": "DmlExecutionProvider",
    "cpu": "CPUExecutionProvider",
}


def choose_device(device: str) -> str:
    """The device to run on. `auto` takes a GPU if the installed runtime has one."""
    usable = [
        name for name, provider in PROVIDERS.items() if provider in onnxruntime.get_available_providers()
    ]
    if device == "auto":
        return usable[0]
    if device not in PROVIDERS:
        raise OptionError(f"unknown device {device!r}; use auto, {', '.join(PROVIDERS)}")
    if device not in usable:
        raise OptionError(
            f"this ONNX Runtime cannot use {device}; install its GPU build, or use the device cpu"
        )
    return device


class _Session:
    """It loads when it is first called, since a job needs only some of a model's networks."""

    def __init__(self, graph: bytes, device: str) -> None:
        self._graph, self._device = graph, device
        # DirectML allows only one call at a time.
        self._turn = threading.Lock() if device == "directml" else contextlib.nullcontext()

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Blocks run side by side, which scales better than operators do.
        options.enable_mem_pattern = False  # It is planned per shape, and blocks have many.
        options.enable_cpu_mem_arena = False  # Memory that NumPy has just freed is warm, and costs no more.
        options.log_severity_level = 4
        providers = list(dict.fromkeys([PROVIDERS[self._device], PROVIDERS["cpu"]]))
        try:
            return onnxruntime.InferenceSession(self._graph, options, providers)
        except Exception as error:  # The runtime's errors share no narrower base.
            raise ModelError(f"the model cannot be loaded: {str(error).splitlines()[0]}") from error

    def __call__(self, *arrays: Planes) -> Planes:
        names = [argument.name for argument in self._session.get_inputs()]
        batches = [np.ascontiguousarray(array[None], np.float32) for array in arrays]
        with self._turn:
            return self._session.run(None, dict(zip(names, batches, strict=True)))[0][0]


def start(file: ModelFile, device: str) -> Model:
    device = choose_device(device)
    return KINDS[file.kind](
        file.geometry, {name: _Session(graph, device) for name, graph in file.graphs.items()}
    )
