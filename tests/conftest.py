from pathlib import Path
from typing import NamedTuple

import pytest
import pyvips
from helpers import SHARED, reference, save
from hypothesis import settings

import impasto
from impasto.cli import run

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


def pytest_runtest_setup(item):
    if item.get_closest_marker("shared") and not SHARED.is_dir():
        pytest.skip("needs ../shared")
    if item.get_closest_marker("linux") and not Path("/proc/self/status").exists():
        pytest.skip("needs Linux")


class Finished(NamedTuple):
    status: int
    out: str
    err: str


class CommandLine:
    def __init__(self, capture):
        self._capture = capture

    def attempt(self, *arguments):
        self._capture.readouterr()
        status = run([str(argument) for argument in arguments])
        return Finished(status, *self._capture.readouterr())

    def __call__(self, *arguments):
        finished = self.attempt(*arguments)
        assert finished.status == 0, finished.err
        return finished

    def refuses(self, *arguments):
        """The one line that it fails with."""
        finished = self.attempt(*arguments)
        assert finished.status != 0
        assert len(finished.err.splitlines()) == 1, finished.err
        return finished.err


@pytest.fixture
def cli(capfd):
    return CommandLine(capfd)


@pytest.fixture(autouse=True, scope="session")
def shared_cache(tmp_path_factory):
    """Tests share the built-in surfaces' atlases, and leave the user's cache alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", f"{tmp_path}-cache")
    return Path(f"{tmp_path}-cache")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """Each test works in an empty folder of its own."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def source(here):
    return save(here / "in.png")


@pytest.fixture(scope="session")
def reference_file(tmp_path_factory):
    return save(tmp_path_factory.mktemp("references") / "detail.png", reference())


@pytest.fixture
def method():
    """The quickest method, since all share the reading and writing. `every_method` overrides it."""
    return "bicubic"


@pytest.fixture
def interface():
    """`every_interface` overrides it."""
    return "command"


@pytest.fixture
def enlarge(method, interface, reference_file, cli):
    """Enlarge a file. Returns the output's path."""
    references = [reference_file] * (method == "texture")

    def enlarge(source, name="out.png", scale=4, region=None):
        if interface == "python":
            result = impasto.upscale_file(source, name, scale, references, method=method, region=region)
            enlarge.notices = " ".join(result.notices)
        else:
            options = ["--method", method, *(f"--ref={path}" for path in references)]
            proof = ["--region", ",".join(map(str, region))] if region else []
            enlarge.notices = cli("upscale", source, "-o", name, "--scale", scale, *options, *proof).err
        return Path(name)

    def refusal(source, name="out.png"):
        if interface == "command":
            return cli.refuses("upscale", source, "-o", name, "--scale=4", "--method", method)
        with pytest.raises(impasto.ImpastoError) as caught:
            enlarge(source, name)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    enlarge.refusal = refusal
    return enlarge


@pytest.fixture(scope="session")
def press(tmp_path_factory):
    """The CMYK profile that comes with libvips."""
    inks = pyvips.Image.black(1, 1, bands=3).icc_transform("cmyk", input_profile="srgb")
    path = tmp_path_factory.mktemp("profiles") / "press.icc"
    path.write_bytes(inks.get("icc-profile-data"))
    return path
