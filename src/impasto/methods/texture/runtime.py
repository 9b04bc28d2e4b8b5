"""Run a model file's networks with ONNX Runtime."""

import os
import threading
from collections.abc import Sequence
from contextlib import nullcontext

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, when the runtime is imported.

import numpy as np
import onnxruntime

from impasto import host
from impasto.errors import ModelError, require
from impasto.methods.texture.model import Model
from impasto.methods.texture.model_file import KINDS, SHIPPED, ModelFile
from impasto.raster.planes import Planes

FATAL = 4
PROVIDERS = {
    "cuda": "CUDAExecutionProvider",
    "rocm": "MIGraphXExecutionProvider",
    "directml": "DmlExecutionProvider",
    "cpu": "CPUExecutionProvider",
}
# By default CUDA rounds colours to 11 bits, and times every algorithm for each new shape.
PROVIDER_OPTIONS = {"cuda": {"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"}}

onnxruntime.disable_telemetry_events()  # For a program that imported the runtime before Impasto.
if host.is_own_process:
    onnxruntime.set_default_logger_severity(FATAL)
_directml_turn = threading.Lock()  # It bears only one call at a time, even to different sessions.


def choose_device(device: str) -> str:
    """The device to try. `auto` takes a GPU if the installed runtime was built for one."""
    built = onnxruntime.get_available_providers()
    usable = [name for name, provider in PROVIDERS.items() if provider in built]
    if device == "auto":
        return usable[0]
    require(device in usable, f"this ONNX Runtime cannot use {device}; install its GPU build, or use the cpu")
    return device


def _load(graph: bytes, device: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Blocks run side by side, which scales better than operators do.
    options.enable_mem_pattern = False  # It is planned per shape, and blocks have many.
    options.log_severity_level = FATAL
    providers = [(PROVIDERS[device], PROVIDER_OPTIONS.get(device, {}))]
    try:
        return onnxruntime.InferenceSession(graph, options, providers, enable_fallback=False)
    except Exception as error:  # The runtime's errors share no narrower base.
        raise ModelError(f"the model cannot be loaded: {str(error).splitlines()[0]}") from error


def _run(session: onnxruntime.InferenceSession, arrays: Sequence[Planes]) -> Planes:
    names = [argument.name for argument in session.get_inputs()]
    batches = [np.ascontiguousarray(array[None], np.float32) for array in arrays]
    return session.run(None, dict(zip(names, batches, strict=True)))[0][0]


def _load_on_gpu(graph: bytes, device: str, trial: Sequence[Planes]) -> onnxruntime.InferenceSession | None:
    """Only if it can run the trial. Without cuDNN, a CUDA session opens and fails at its first use."""
    try:
        if device == "cuda" and hasattr(onnxruntime, "preload_dlls"):  # From ONNX Runtime 1.21 on.
            onnxruntime.preload_dlls()  # It finds the CUDA libraries that pip installed.
        session = _load(graph, device)
        _run(session, trial)
    except Exception:  # The runtime's errors share no narrower base.
        return None
    return session if PROVIDERS[device] in session.get_providers() else None  # It may take the CPU unasked.


class _Session:
    """It loads when it is first called, since a job needs only some of a model's networks."""

    def __init__(self, graph: bytes, device: str) -> None:
        self._graph, self._device, self._is_named = graph, choose_device(device), device != "auto"
        self._loading = threading.Lock()
        self._session: onnxruntime.InferenceSession | None = None
        self.gpu: str | None = None

    def _loaded(self, trial: Sequence[Planes]) -> onnxruntime.InferenceSession:
        if (device := self._device) != "cpu":
            if session := _load_on_gpu(self._graph, device, trial):
                self.gpu = device
                return session
            require(not self._is_named, f"{device} cannot start; check its libraries, or use the cpu")
        return _load(self._graph, "cpu")

    def __call__(self, *arrays: Planes) -> Planes:
        with _directml_turn if self._device == "directml" else nullcontext():
            with self._loading:
                self._session = self._session or self._loaded(arrays)
            return _run(self._session, arrays)


def gpu_of(model: Model) -> str | None:
    """The device that one of its networks has run on, unless all have run on the CPU."""
    return next(
        (each.gpu for each in model.networks.values() if isinstance(each, _Session) and each.gpu), None
    )


def start(file: ModelFile, device: str) -> Model:
    graphs = dict(file.graphs)
    if KINDS[file.kind].repairs and "estimator" not in graphs:  # A bands model learns none of its own.
        graphs["estimator"] = ModelFile.read(SHIPPED).graphs["estimator"]
    networks = {name: _Session(graph, device) for name, graph in graphs.items()}
    return KINDS[file.kind](file.geometry, file.style, networks)
