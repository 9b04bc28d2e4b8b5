"""Whatever is wrong with a model file, it gets one line."""

import json
import zipfile

import pytest

from impasto.methods.texture.model_file import SHIPPED


def with_manifest(change):
    with zipfile.ZipFile(SHIPPED) as shipped, zipfile.ZipFile("bad.impasto", "w") as archive:
        for name in shipped.namelist():
            content = shipped.read(name)
            archive.writestr(name, change(json.loads(content)) if name == "model.json" else content)


@pytest.mark.parametrize(
    ("offset", "value"), [(8, 1), (10, 99), (10, 14)], ids=["encrypted", "method", "lzma"]
)
def test_a_zip_that_cannot_be_unpacked(cli, here, source, offset, value):
    with zipfile.ZipFile("bad.impasto", "w") as archive:
        archive.writestr("model.json", "\0\0\5\0" + "x" * 99)
    content = bytearray((here / "bad.impasto").read_bytes())
    content[content.index(b"PK\1\2") + offset] = value
    (here / "bad.impasto").write_bytes(content)
    assert "bad.impasto: damaged" in cli.refuses("upscale", source, "--model=bad.impasto")


@pytest.mark.parametrize("text", ["{", "[]", "[" * 100_000], ids=["cut", "a list", "deep"])
def test_bad_json(cli, source, text):
    with_manifest(lambda _: text)
    assert "bad.impasto: damaged" in cli.refuses("upscale", source, "--model=bad.impasto")


@pytest.mark.parametrize(
    "change",
    [
        {"surfaces": {"canvas": "x"}},
        {"geometry": {"factor": 0, "upscaler_margin": None, "fuser_margin": "x"}},
    ],
    ids=["surfaces", "geometry"],
)
def test_a_manifest_with_bad_values(cli, source, change):
    with_manifest(lambda manifest: json.dumps(manifest | change))
    assert cli.refuses("upscale", source, "--model=bad.impasto")
