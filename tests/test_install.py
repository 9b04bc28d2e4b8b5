"""A clean install, with no extras, does the main job outside the checkout."""

import subprocess
import sys
import tomllib
import venv

import pytest
from helpers import ROOT
from PIL import Image

pytestmark = [pytest.mark.download, pytest.mark.linux, pytest.mark.slow]


def oldest_dependencies():
    """They are sure to have wheels for the oldest Python only."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return [each.replace(">=", "==") for each in project["dependencies"] if sys.version_info < (3, 12)]


@pytest.mark.parametrize(("route", "pins"), [("wheel", []), ("git", oldest_dependencies())])
def test_a_clean_install_enlarges_the_sample(here, route, pins):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    if route == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir=dist", ROOT], check=True)
        (package,) = here.glob("dist/*.whl")
        assert package.stat().st_size < 10 * 10**6
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("not a git checkout")
    venv.create("env")
    subprocess.run([*pip, "--python=env/bin/python", "install", "--no-compile", package, *pins], check=True)

    subprocess.run(["env/bin/impasto", "sample"], check=True)
    assert Image.open("sample/landscape-8x.png").size == (1600, 1200)
    training = subprocess.run(
        ["env/bin/impasto", "train", "data", "-o", "run"], capture_output=True, text=True
    )
    assert "[train]" in training.stderr
    scoring = ["env/bin/impasto", "eval", "sample/reference.png", "--truth", "sample/reference.png"]
    assert "psnr 100.00" in subprocess.run(scoring, check=True, capture_output=True, text=True).stdout
