import json
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
from helpers import ROOT, decibels, files_in, load, painting, save, shrunk, small
from iiif_rules import check_presentation
from PIL import Image, PngImagePlugin

import impasto
from impasto.files.staging import draft_folder
from impasto.publishing import site as site_module

BASE = "https://example.org/gallery"
QUICK = "-o", "site", "--method=bicubic", "--scale=2"
WHOLE = "full/max/0/default.jpg"
MARKUP = '<img src=x onerror="alert(1)"> & $title'


def captioned(name, **texts):
    info = PngImagePlugin.PngInfo()
    for keyword, text in texts.items():
        info.add_itxt(keyword, text)
    return save(Path(name), pnginfo=info)


def document(name, base=BASE):
    return check_presentation(
        Path("site", name), lambda address: Path("site" + unquote(address.removeprefix(base)))
    )


def text_of(name):
    return Path("site", name).read_text(encoding="utf-8")


def contents():
    return {name: Path(name).read_bytes() for name in files_in(Path())}


def test_a_work_has_a_page_and_a_valid_manifest(cli):
    source = captioned("Été 1.png", Title="Irises", Author="Van Gogh", Copyright="Public domain")
    out = cli("publish", source, *QUICK, "--base-url", f"{BASE}/", "--site-title=Prints").out
    assert "http.server --bind 127.0.0.1 --directory=site" in out
    assert all(text in text_of("works/ete-1/index.html") for text in ("Irises", "Van Gogh", "Public domain"))
    manifest, collection = document("works/ete-1/manifest.json"), document("collection.json")
    assert (collection["label"], collection["items"][0]["id"]) == ({"none": ["Prints"]}, manifest["id"])
    assert "No texture was invented" in manifest["requiredStatement"]["value"]["en"][0]
    choice = manifest["items"][0]["items"][0]["items"][0]["body"]
    assert (choice["type"], [item["width"] for item in choice["items"]]) == ("Choice", [96, 48, 48])
    assert decibels(load(Path("site/works/ete-1/original", WHOLE)), small()) > 33


def test_captions_stay_text(cli):
    source = captioned("a.png", Title=MARKUP, Author=MARKUP)
    cli("publish", source, *QUICK, "--base-url", BASE, "--rights=javascript:alert(1)", "--site-title", MARKUP)
    for page in map(text_of, ("index.html", "works/a/index.html")):
        assert "&lt;img src=x onerror=&quot;alert(1)&quot;&gt; &amp; $title" in page
        assert "<img src=x" not in page
        assert 'href="javascript' not in page
    assert document("works/a/manifest.json")["metadata"][0]["value"]["none"][0].startswith("<span>&lt;img")


@pytest.mark.parametrize("ending", ["", "/", "/deed.de"])
def test_a_licence_is_stated_as_iiif_wants_it(cli, source, ending):
    cli(
        "publish",
        source,
        *QUICK,
        "--base-url",
        BASE,
        f"--rights=https://creativecommons.org/licenses/by/4.0{ending}",
    )
    assert document("works/in/manifest.json")["rights"] == "http://creativecommons.org/licenses/by/4.0/"


def test_nothing_private_is_published(cli, here):
    source = captioned("secret folder/a.png", Title="Irises", Author="Van Gogh")
    cli("publish", source.absolute(), *QUICK, "--metadata=none")
    published = b"".join(content for name, content in contents().items() if name.startswith("site"))
    assert not [word for word in ("secret", "Irises", "Gogh", here.name) if word.encode() in published]


def test_what_is_cropped_away_is_in_no_layer(cli, here, source):
    cli("publish", source, *QUICK, "--crop=8,4,32,24")
    assert decibels(load(here / "site/works/in/original" / WHOLE), small()[4:28, 8:40]) > 33
    assert load(here / "site/works/in/evidence" / WHOLE).shape == (24, 32, 3)


def test_later_runs_add_update_and_withdraw(cli, here, source):
    cli("publish", source, *QUICK, "--title=First")
    (here / "site/works/in/notes.txt").write_text("mine")
    before = contents()
    assert "Already done" in cli("publish", source, *QUICK).out
    assert contents() == before

    cli("publish", save(here / "other/in.png", 255 - small()), *QUICK)
    cli("publish", save(source, small(40, 30)), *QUICK)
    sizes = [load(here / "site/works" / slug / "original" / WHOLE).shape[1] for slug in ("in", "in-2")]
    assert sizes == [40, 48]
    assert "First" in text_of("index.html")
    assert text_of("works/in/notes.txt") == "mine"

    shutil.rmtree("site/works/in-2")
    cli("publish", source, *QUICK)
    assert "in-2" not in text_of("index.html") + json.dumps(json.loads(text_of("impasto-site.json"))["works"])


def test_a_site_moves_without_new_tiles(cli, here, source):
    cli("publish", source, save(here / "b.png"), *QUICK)
    assert not list(here.rglob("manifest.json"))
    for base in (BASE, "https://example.com"):
        assert "Already done" in cli("publish", source, *QUICK, "--base-url", base).out
        assert document("works/b/manifest.json", base)["id"].startswith(base)


@pytest.mark.parametrize(
    "name",
    ["index.html", "impasto/stage.js", "works/in/index.html", "works/in/original/a.txt", "impasto-site.json"],
)
def test_other_files_are_never_touched(cli, here, source, name):
    (here / "site" / name).parent.mkdir(parents=True)
    (here / "site" / name).write_text("mine")
    before = contents()
    assert Path(name).parts[0] in cli.refuses("publish", source, *QUICK, "--overwrite")
    assert contents() == before


def test_an_edited_page_is_kept_unless_told(cli, here, source):
    cli("publish", source, *QUICK)
    (here / "site/index.html").write_text("edited")
    assert "--overwrite" in cli.refuses("publish", source, *QUICK)
    assert text_of("index.html") == "edited"
    cli("publish", source, *QUICK, "--overwrite")
    assert "works/in/" in text_of("index.html")


def test_a_run_that_stops_among_the_pages_can_be_resumed(cli, source, monkeypatch):
    def interrupted(path, content, write=site_module.write_whole):
        write(path, content)
        if path.name == "index.html":
            raise KeyboardInterrupt

    cli("publish", source, *QUICK)
    with monkeypatch.context() as patch:
        patch.setattr(site_module, "write_whole", interrupted)
        assert cli.attempt("publish", source, *QUICK, "--title=Second").status == 130
    cli("publish", source, *QUICK, "--title=Third")
    assert "Third" in text_of("index.html")


def test_two_runs_do_not_share_a_site(cli, here, source):
    with draft_folder(here / "site/works"):
        assert "another run" in cli.refuses("publish", source, *QUICK)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("missing.png", "missing.png"),
        ("in.png --base-url=example.org", "--base-url"),
        ("in.png --base-url=https://me:word@example.org", "password"),
        ("in.png b.png --title=Both", "--title"),
        ("in.png -o b.png", "a site is a folder"),
        ("in.png --format=png", "--format"),
    ],
)
def test_bad_input_writes_nothing(cli, here, source, words, cause):
    save(here / "b.png")
    assert cause in cli.refuses("publish", *QUICK, *words.split())
    assert not (here / "site").exists()


def test_from_python_each_picture_has_its_own_outcome(here):
    deep = np.dstack([small()[..., 0], np.full((36, 48), 200, np.uint8)])
    save(here / "in/clear.png", deep)
    Image.fromarray(small()[..., 0].astype(np.uint16) * 257).save(here / "in/deep.png")
    (here / "in/bad.png").write_text("no picture")
    impasto.publish("in", "site", 2, method="bicubic", dry_run=True)
    assert not (here / "site").exists()
    bad, *good = impasto.publish("in", "site", 2, method="bicubic", base_url=BASE).values()
    assert isinstance(bad, impasto.InputError)
    assert [result.path for result in good] == [
        Path(f"site/works/{name}/index.html") for name in ("clear", "deep")
    ]
    assert len(document("collection.json")["items"]) == 2
    assert decibels(load(here / "site/works/deep/original" / WHOLE)[..., :1], small()[..., :1]) > 33


def test_the_map_tells_photographed_from_invented_and_protected(here):
    mask = np.zeros((72, 96), np.uint8)
    mask[:, 80:] = 255
    source = save(here / "a.png", shrunk(painting(), 4))
    impasto.publish(source, "site", 4, [painting()[55:215, 95:255]], protect=mask)
    evidence = load(here / "site/works/a/evidence" / WHOLE).astype(int)
    warmth = evidence[..., 0] - evidence[..., 2]
    assert warmth[22:46, 32:56].max() < -100
    assert warmth[:, :16].min() > 100
    assert np.abs(warmth[:, 86:]).max() < 10
    page = text_of("works/a/index.html")
    assert 15 <= int(re.search(r"real detail of (\d+)%", page)[1]) <= 23  # Its edges fade.
    assert re.search("Elsewhere the fine texture is invented.*protected", page)


def test_a_stored_ledger_opens(cli, here, source):
    (here / "site/works/irises/enlargement").mkdir(parents=True)
    shutil.copy(ROOT / "tests/stored/site-1.json", "site/impasto-site.json")
    cli("publish", source, *QUICK)
    assert "Van Gogh" in text_of("works/irises/index.html")
