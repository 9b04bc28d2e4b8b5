import pytest

from impasto import InputError
from impasto.files.sizes import read_sizes


def read(here, text, encoding="utf-8"):
    (here / "sizes.csv").write_bytes(text.encode(encoding))
    return read_sizes(here / "sizes.csv")


@pytest.mark.parametrize(
    "text",
    [
        "file,width_cm,height_cm\nÉté.jpg,63.5,127\n",
        "\ufeffFile;Width (cm);Height (cm)\r\nÉté.jpg;63,5;127\r\n;;\r\n",
        'sep=,\nOur paintings, 2026\n\nFile name,Title,Height [in],Width [in]\n"Été.jpg","a, b\nc",50,25\n',
        "file\twidth\theight\tunit\n E\u0301te\u0301.JPG \t25\t50\tinches\nother.jpg\t\t\t\n",
        "file,width_px,height_px,physical width,physical height\nÉté.jpg,9,9,635 mm,1.27m\nb.jpg,9,9,n/a,?\n",
        'file,width,height\nÉté.jpg,"24 4/4""",50 in.\n',
        'file,width in cm,height in cm\nÉté.jpg,"63,5",127\nÉté.jpg,63.5,127.0\nshort row',
    ],
)
def test_spreadsheets_ways_give_the_same_sizes(here, text):
    assert read(here, text) == {"été.jpg": pytest.approx((25, 50))}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,width,height\na.jpg,60,80", "line 2: '60' has no unit"),
        ("file;width_mm;height_mm\na.jpg;1.234;800", "thousands"),
        ("file,width_cm,height_cm\na.jpg,wide,80", "'wide' is not a length"),
        ("file,width_cm,height_cm\na.jpg,-3,80", "not a length"),
        ("file,width_cm,height_cm\na.jpg,0,80", "a side is 0"),
        ("file,width_cm,height_cm\na.jpg,63,5,80", "line 2: it has more cells"),
        ("file,width_cm,height_cm\na.jpg,1,2\na.jpg,2,2", "line 3: a.jpg has another size"),
        ("file,size\na.jpg,60x80", "headings"),
    ],
)
def test_what_is_unclear_is_named(here, text, cause):
    with pytest.raises(InputError, match=cause):
        read(here, text)


def test_other_encodings_are_named(here):
    with pytest.raises(InputError, match="CSV UTF-8"):
        read(here, "file,width_cm,height_cm\nÉté.jpg,1,2", "cp1252")
