import json
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest

from impasto.methods.texture.model_file import SHIPPED, ModelFile
from impasto.methods.texture.runtime import choose_device, onnxruntime


def test_the_shipped_model_is_small_and_names_no_folder():
    content = SHIPPED.read_bytes()
    assert len(content) < 16 * 10**6
    assert b".py" not in b"".join(ModelFile.read(SHIPPED).graphs.values())
    assert ModelFile.read(SHIPPED).to_bytes() == content


def test_unusable_models_are_refused(cli, here, source):
    with zipfile.ZipFile("newer.impasto", "w") as archive:
        archive.writestr("model.json", json.dumps({"format": 3}))
    (here / "cut.impasto").write_bytes(SHIPPED.read_bytes()[:9999])
    (here / "junk.impasto").write_bytes(
        replace(
            ModelFile.read(SHIPPED), graphs=dict.fromkeys(("estimator", "upscaler", "fuser"), b"x")
        ).to_bytes()
    )
    causes = {
        "newer": "newer Impasto",
        "cut": "damaged",
        "junk": "cannot be loaded",
        "absent": "no such file",
    }
    for name, cause in causes.items():
        assert cause in cli.refuses("upscale", source, "--model", f"{name}.impasto")


@pytest.mark.parametrize(
    ("providers", "device"),
    [(["Azure", "CPU"], "cpu"), (["Tensorrt", "CUDA", "CPU"], "cuda"), (["Dml", "CPU"], "directml")],
)
def test_auto_takes_a_gpu_and_never_a_remote_provider(monkeypatch, providers, device):
    monkeypatch.setattr(
        onnxruntime, "get_available_providers", lambda: [f"{name}ExecutionProvider" for name in providers]
    )
    assert choose_device("auto") == device


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_gpu_that_cannot_start_is_passed_over_unless_it_was_named(monkeypatch, cli, source):
    providers = ["CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: providers)
    assert "cuda cannot start" in cli.refuses("upscale", source, "--texture=0", "--device=cuda")
    assert "Wrote" in cli("upscale", source, "--texture=0").out


def test_enlarging_needs_no_torch_and_switches_telemetry_off_first():
    script = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
def audit(event, arguments):
    assert not event.startswith("socket.")
    if event == "import" and arguments[0] == "onnxruntime":
        assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
sys.addaudithook(audit)
import impasto, numpy
impasto.upscale(numpy.ones((9, 9)), 2, [numpy.ones((64, 64))])
assert "onnxruntime" in sys.modules and "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
