"""What follows from an option's declaration."""

import hashlib
import json
import shlex
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT, load, reference, save, small

import impasto
from impasto.cli import upscale
from impasto.files.icc import srgb_profile
from impasto.jobs import output
from impasto.methods.catalogue import CATALOGUE
from impasto.methods.texture.model_file import SHIPPED, ModelFile
from impasto.option import Option
from impasto.options import OPTIONS, SECTIONS, as_flags, resolve
from impasto.options.method import METHODS

FLAGS = {name: option for name, option in OPTIONS.items() if not option.python_only}
IIIF = "--format=iiif -o set --base-url=https://example.org"

# For each option that leaves its record to another field: a job, and what changes that option alone.
CHANGES = {
    "scale": ("--scale=2", "--scale=2.001"),
    "width": ("--width=100", "--width=101"),
    "height": ("--height=100", "--height=101"),
    "print_size": ("--ppi=300", "--print=1.1x1.1in"),
    "ppi": ("--ppi=300", "--ppi=301"),
    "fill": ("--width=96 --height=90", "--fill"),
    "anchor": ("--width=96 --height=90 --fill", "--anchor=left"),
    "crop": ("--crop=0,0,40,30", "--crop=1,0,40,30"),
    "proof": ("--print=1x1in", "--proof=proof.tif"),
    "intent": ("--profile=srgb", "--intent=perceptual"),
    "region": ("--region=0,0,9,9", "--region=1,0,9,9"),
    "references": ("--ref=a.png", "--ref=b.png"),
    "surface": ("--surface=paper", "--surface=panel"),
    "texture": ("--ref=a.png", "--texture=0.9"),
    "repair": ("--texture=0", "--repair=0.5"),
    "sharpen": ("--texture=0", "--sharpen=0.5"),
    "reference_ppi": ("--ref=a.png --painting-size=4x3in --sizes=sizes.csv", "--ref-ppi=50"),
    "sizes": ("--ref=a.png", "--sizes=sizes.csv"),
    "painting_size": ("--ref=a.png --painting-size=4x3in --ref-ppi=30", "--painting-size=8x6in"),
    "protect": ("--ref=a.png", "--protect=in.png"),
    "model": ("--texture=0", "--model=other.impasto"),
    "format": ("-o out --format=png", "--format=tiff"),
    "quality": ("-o out.jpg", "--quality=80"),
    "profile": ("", "--profile=srgb"),
    "depth": ("", "--depth=16"),
    "pyramid": ("-o out.tif", "--pyramid"),
    "base_url": (IIIF, "--base-url=https://example.org/iiif"),
}


def test_every_method_has_a_class():
    assert tuple(CATALOGUE) == METHODS


def test_help_has_a_section_for_each_group_and_the_manual_names_each_flag(cli):
    printed = cli("upscale", "--help").out
    manual = "".join(page.read_text() for page in ROOT.glob("docs/*.md"))
    assert [heading for heading in SECTIONS if f"\n{heading}:\n" not in printed] == []
    assert [name for name, option in FLAGS.items() if f"  {option.spelling} " not in printed] == []
    assert [name for name, option in FLAGS.items() if option.spelling not in manual] == []


def test_flags_give_back_the_options_that_they_were_made_from():
    given = {"print_size": "60 x 80 cm", "fill": True, "region": (1, 2, 3, 4), "texture": 0.0, "seed": 0}
    parsed = upscale.command.make_context("upscale", ["in.png", *as_flags(given)]).params
    assert resolve(parsed) == resolve(given)


@pytest.mark.parametrize("name", [name for name, option in OPTIONS.items() if option.range])
def test_a_number_outside_its_range_is_refused_by_its_flag(name):
    least, most = OPTIONS[name].range
    for value in (least - 1, most + 1, float("nan"), "1"):
        with pytest.raises(impasto.OptionError, match=OPTIONS[name].spelling):
            resolve({name: value})


def test_numpy_numbers_are_numbers():
    options = resolve({"scale": np.float32(2.5), "seed": np.int64(3), "references": small()})
    assert (options["scale"], options["seed"], len(options["references"])) == (2.5, 3, 1)


@pytest.mark.parametrize("name", [name for name, option in OPTIONS.items() if option.recorded_in])
def test_an_option_that_another_field_records_changes_that_field(cli, name, here, source, monkeypatch):
    save(here / "a.png", reference())
    save(here / "b.png", 255 - reference())
    (here / "sizes.csv").write_text("file,width_in,height_in\nin.png,4,3\na.png,4,4\n")
    if name == "model":
        file = ModelFile.read(SHIPPED)
        (here / "other.impasto").write_bytes(
            replace(file, style=replace(file.style, steepening=0)).to_bytes()
        )
    records, make = [], output.make_record
    monkeypatch.setattr(output, "make_record", lambda *given: records.append(make(*given)) or records[-1])
    job, change = CHANGES[name]
    for flags in (job, f"{job} {change}"):
        cli("upscale", source, "--dry-run", *shlex.split(flags))
    before, after = (record.get(OPTIONS[name].recorded_in) for record in records)
    assert before != after


def test_a_new_option_is_recorded_and_its_file_is_protected(cli, here, source, monkeypatch):
    stamp = save(here / "stamp.png")
    monkeypatch.setitem(OPTIONS, "wet_look", Option("", 0.5, name="wet_look", type=float))
    monkeypatch.setitem(OPTIONS, "stamp", Option("", stamp, name="stamp", names_input=True))
    impasto.upscale_file(source, "out.png", 2, method="bicubic")
    record = json.loads(cli("info", "out.png", "--json").out)
    assert record["WetLook"] == "0.5"
    assert record["StampSHA256"] == hashlib.sha256(stamp.read_bytes()).hexdigest()
    with pytest.raises(impasto.OutputError, match="an input"):
        impasto.upscale_file(source, stamp, 2, method="bicubic", overwrite=True)
    assert load(stamp).shape == (36, 48, 3)


def test_a_profile_is_an_input_too(cli, here, source):
    (here / "paper.icc").write_bytes(srgb_profile(grey=False))
    job = "upscale", source, "--method=bicubic", "--format=tiff", "--profile=paper.icc"
    assert "an input" in cli.refuses(*job, "-o", "paper.icc", "--overwrite")
