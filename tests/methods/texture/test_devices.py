"""A GPU, by emulation: sessions that claim to be CUDA's, and run on the CPU."""

import pytest

from impasto.methods.texture.runtime import onnxruntime


@pytest.fixture
def cuda(monkeypatch):
    """Returns what happens, in order. With "no cuDNN" in that list, a CUDA session opens and cannot run."""
    events, real = [], onnxruntime.InferenceSession

    class Session(real):
        def __init__(self, graph, options, providers, **keywords):
            super().__init__(graph, options, ["CPUExecutionProvider"], **keywords)
            self.claimed = providers[0][0]
            events.append(self.claimed)

        def get_providers(self):
            return [self.claimed]

        def run(self, *arguments):
            if self.claimed.startswith("CUDA") and "no cuDNN" in events:
                raise RuntimeError("cuDNN is unavailable")
            return super().run(*arguments)

    providers = ["CUDAExecutionProvider", "CPUExecutionProvider"]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: providers)
    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: events.append("preload"))
    return events


def test_the_summary_names_a_gpu_that_was_used(cli, source, cuda):
    assert cli("upscale", source, "--texture=0").out.endswith(" s on cuda\n")
    assert cuda[:2] == ["preload", "CUDAExecutionProvider"]


def test_a_gpu_that_fails_at_its_first_inference_is_passed_over_unless_it_was_named(cli, source, cuda):
    cuda.append("no cuDNN")
    assert "cuda cannot start" in cli.refuses("upscale", source, "--texture=0", "--device=cuda")
    assert cli("upscale", source, "--texture=0").out.endswith(" s\n")
