"""A clean install does the main job outside the checkout, and the declared lower bounds are true."""

import os
import re
import subprocess
import sys
import sysconfig
import tomllib
import venv

import pytest
from helpers import ROOT
from PIL import Image

pytestmark = [pytest.mark.download, pytest.mark.linux, pytest.mark.slow]

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PIP = [sys.executable, "-m", "pip", "--quiet"]
WHEELS_ONLY = re.search(r"pip install (--only-binary.*?) \. ", (ROOT / "README.md").read_text())[1].split()


def oldest(requirements):
    """They are sure to have wheels for the oldest Python only."""
    return [each.replace(">=", "==") for each in requirements if sys.version_info < (3, 12)]


@pytest.mark.parametrize(("route", "pins"), [("wheel", []), ("git", oldest(PROJECT["dependencies"]))])
def test_a_clean_install_enlarges_the_sample(here, route, pins):
    if route == "wheel":
        subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir=dist", ROOT], check=True)
        (package,) = here.glob("dist/*.whl")
        assert package.stat().st_size < 16 * 10**6
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("not a git checkout")
    venv.create("env")
    subprocess.run(
        [*PIP, "--python=env/bin/python", "install", "--no-compile", *WHEELS_ONLY, package, *pins], check=True
    )

    subprocess.run(["env/bin/impasto", "sample"], check=True)
    assert Image.open("sample/landscape-8x.png").size == (1600, 1200)
    training = subprocess.run(
        ["env/bin/impasto", "train", "data", "-o", "run"], capture_output=True, text=True
    )
    assert "[train]" in training.stderr
    scoring = ["env/bin/impasto", "eval", "sample/reference.png", "--truth", "sample/reference.png"]
    assert "psnr 100.00" in subprocess.run(scoring, check=True, capture_output=True, text=True).stdout


EXTRAS = {
    "view": [
        "web/viewer/test_serving.py::test_dropped_files_are_closed_before_they_are_deleted",
        "web/test_guard.py::test_on_this_machine",
    ],
    "cluster": ["render/test_cluster.py::test_a_batch_matches_a_local_run_and_uses_both_workers"],
    "heic": ["files/test_reading.py::test_heic"],
    "jxl": ["files/test_more_formats.py::test_jpeg_xl_with_a_profile"],
    "eval": ["evaluation/test_measures.py"],
    "train": ["training/test_training.py::test_the_exported_paper_model_matches_pytorch"],
}


@pytest.mark.parametrize("extra", sorted(PROJECT["optional-dependencies"].keys() - {"dev"}))
def test_each_extra_works_at_its_lower_bounds(here, extra):
    """Its oldest releases are laid over this environment, which supplies pytest and PyTorch."""
    pins = oldest(each for each in PROJECT["optional-dependencies"][extra] if not each.startswith("torch>"))
    if not pins:
        pytest.skip("needs the oldest Python")
    venv.create("env")
    (packages,) = here.glob("env/lib/*/site-packages")
    (packages / "outer.pth").write_text(sysconfig.get_path("purelib"))
    subprocess.run([*PIP, "--python=env/bin/python", "install", "--no-compile", *pins], check=True)
    tests = [ROOT / "tests" / name for name in EXTRAS[extra]]
    command = [
        here / "env/bin/python",
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "-m",
        "not shared",
        *tests,
    ]
    # This environment's pytest plugins may not exist in the older releases.
    variables = {"PYTHONPATH": str(ROOT / "src"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    subprocess.run(command, check=True, env=os.environ | variables)
