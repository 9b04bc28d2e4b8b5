import hashlib
import json

import pytest
from helpers import save

import impasto

TYPES = "http://cv.iptc.org/newscodes/digitalsourcetype/"


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp", "a.avif", "a.dzi", "a"])
def test_every_format_carries_the_record(cli, here, reference_file, name):
    source = save(here / "private" / "<b>&\"é']]>.png")
    iiif = ["--format=iiif", "--base-url=https://example.org"] * (name == "a")
    cli(
        "upscale",
        source,
        "-o",
        name,
        "--ref",
        reference_file,
        "--scale=2.5",
        "--texture=0.8",
        "--seed=7",
        *iiif,
    )
    printed = cli("info", name, "--json").out
    expected = {
        "Version": impasto.__version__,
        "Method": "texture",
        "Model": "default.impasto",
        "Factor": "2.5",
        "Strength": "0.8",
        "Seed": "7",
        "OriginalSize": "48x36",
        "InputName": source.name,
        "InputSHA256": hashlib.sha256(source.read_bytes()).hexdigest(),
        "ReferenceNames": ["detail.png"],
        "ReferenceSHA256s": [hashlib.sha256(reference_file.read_bytes()).hexdigest()],
        "DigitalSourceType": TYPES + "compositeWithTrainedAlgorithmicMedia",
    }
    assert expected.items() <= json.loads(printed).items()
    assert "private" not in printed
    assert "not the artist's own" in cli("info", name).out


@pytest.mark.parametrize("options", [["--method=bicubic"], ["--texture=0"], ["--method=esr"]])
def test_without_texture_it_is_only_enhanced(cli, source, options):
    cli("upscale", source, *options)
    assert TYPES + "algorithmicallyEnhanced" in cli("info", "in-8x.png").out


def test_invented_texture_is_still_declared_after_a_second_enlargement(cli, source, reference_file):
    cli("upscale", source, "-o", "once.png", "--scale=2", "--ref", reference_file)
    cli("upscale", "once.png", "-o", "twice.png", "--scale=2", "--method=bicubic")
    assert "not the artist's own" in cli("info", "twice.png").out


def test_other_files_have_no_record(cli, source):
    assert "no record" in cli.refuses("info", source)
    assert "absent.dzi" in cli.refuses("info", "absent.dzi")
