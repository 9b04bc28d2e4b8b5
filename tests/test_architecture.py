import ast
import re

import pytest
from helpers import ROOT

SOURCE = ROOT / "src" / "impasto"
PACKAGES = sorted(path.parent.name for path in SOURCE.glob("*/__init__.py"))


def layers():
    """From the top down, as the architecture page lists them."""
    page = (ROOT / "docs" / "architecture.md").read_text()
    sentence = re.search(r"Imports point one way: (.*?)\.", page, re.DOTALL)[1]
    return [re.findall(r"`(\w+)`", layer) for layer in sentence.split("→")]


@pytest.mark.parametrize("package", PACKAGES)
def test_imports_point_one_way(package):
    depth = {name: number for number, layer in enumerate(layers()) for name in layer}
    trees = [ast.parse(path.read_text()) for path in (SOURCE / package).rglob("*.py")]
    modules = {node.module for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    imported = {module.split(".")[1] for module in modules if module.startswith("impasto.")}
    assert {name for name in imported & depth.keys() if depth[name] <= depth[package]} <= {package}
