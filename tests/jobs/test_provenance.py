import hashlib
import json
import shutil

import pytest
from helpers import ROOT, save

import impasto
from impasto.jobs import provenance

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


def marked(form):
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
    <rdf:Description xmlns:e="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" {form}</rdf:Description>
    </rdf:RDF></x:xmpmeta>""".encode()


@pytest.mark.parametrize("term", ["trainedAlgorithmicMedia", "algorithmicMedia", "compositeSynthetic"])
@pytest.mark.parametrize(
    "form",
    [
        f'e:DigitalSourceType="{TYPES}{{}}">',
        f'><e:DigitalSourceType rdf:resource="{TYPES.replace("http", "https")}{{}}"/>',
        "><e:DigitalSourceType> digsrctype:{} </e:DigitalSourceType>",
    ],
    ids=["attribute", "resource", "prefix"],
)
def test_a_mark_of_synthetic_origin_is_never_weakened(cli, here, term, form):
    source = save(here / "in.jpg", xmp=marked(form.format(term)))
    cli("upscale", source, "-o", "out.png", "--scale=2", "--method=bicubic")
    assert json.loads(cli("info", "out.png", "--json").out)["DigitalSourceType"] == TYPES + term
    assert "already marked" in cli("info", "out.png").out


@pytest.mark.parametrize(
    ("before", "after"),
    [("trainedAlgorithmicMedia",) * 2, ("digitalCapture", "compositeWithTrainedAlgorithmicMedia")],
)
def test_added_texture_only_strengthens_a_mark(cli, here, reference_file, before, after):
    source = save(here / "in.jpg", xmp=marked(f'e:DigitalSourceType="{TYPES}{before}">'))
    cli("upscale", source, "-o", "out.png", "--scale=2", "--ref", reference_file)
    assert json.loads(cli("info", "out.png", "--json").out)["DigitalSourceType"] == TYPES + after


def test_another_releases_result_does_not_count_as_done(cli, source, monkeypatch):
    job = "upscale", source, "--method=bicubic"
    cli(*job)
    assert "Already done" in cli(*job).out
    monkeypatch.setattr(provenance, "__version__", "9.0")
    assert "--overwrite" in cli.refuses(*job)


@pytest.mark.parametrize("name", ["record-1.png", "record-1.dzi"])
def test_a_record_of_format_1_is_read_whole(cli, name):
    """Release 0.1.0 wrote these files, and printed the JSON for each."""
    stored = ROOT / "tests/stored"
    shutil.copy(stored / name, name)
    assert json.loads(cli("info", name, "--json").out) == json.loads((stored / f"{name}.json").read_text())
    assert "not the artist's own" in cli("info", name).out
