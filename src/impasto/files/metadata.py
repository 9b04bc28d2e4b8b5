"""What a file says about its picture, in XMP, EXIF, IPTC and plain text, and what of it an output carries."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Self, TypeVar

from PIL.ExifTags import Base

from impasto.errors import OutputError
from impasto.files import exif, iptc, vips, vocabulary, xmp
from impasto.files.formats import Format

MAX_BLOCK_BYTES = 60_000  # For EXIF and IPTC, each of which must fit in one segment of a JPEG.
NAMED_IN_NOTICE = 5
IIM_FRAME = (iptc.CHARACTER_SET, iptc.VERSION)

Key = TypeVar("Key")
Item = TypeVar("Item")


def _typed(key: tuple[int, int], tag: exif.Tag) -> exif.Tag | None:
    """A credit in the type that the standard gives it, if it is text at all. Other tags stay as they are."""
    if key not in vocabulary.EXIF_CREDITS:
        return None if tag.type > 12 else tag  # Those types are places in the old file.
    if tag.type not in (exif.BYTE, exif.ASCII, exif.UNDEFINED, exif.UTF8):
        return None
    if key[1] in vocabulary.WINDOWS_TEXTS:
        return exif.Tag(exif.BYTE, tag.content)
    return exif.Tag(exif.ASCII, tag.content.rstrip(b"\0") + b"\0")


def _tag_texts(code: int, tag: exif.Tag) -> list[str]:
    if code in vocabulary.WINDOWS_TEXTS:
        text = tag.content.decode("utf-16-le", "replace").partition("\0")[0]
        return text.split(";") if code in (Base.XPAuthor, Base.XPKeywords) else [text]
    parts = tag.content.decode("utf-8", "replace").split("\0")
    return ["; ".join(filter(str.strip, parts)) if code == Base.Copyright else parts[0]]  # It has two parts.


def _iso_date(text: str) -> str:
    """From the form of EXIF, IPTC or PNG. Empty if it is no date, as a camera without a clock writes."""
    with suppress(ValueError):
        moment = datetime.fromisoformat(re.sub(r"^(\d{4}):(\d\d):", r"\1-\2-", text))
        return moment.isoformat() if len(text) > 10 else moment.date().isoformat()
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(text).isoformat()
    return ""


def _is_public(text: str) -> bool:
    return not vocabulary.FOLDER_PATH.match(text)


def _fitted(
    items: Mapping[Key, Item], room: int, size: Callable[[Key, Item], int], is_credit: Callable[[Key], bool]
) -> tuple[dict[Key, Item], list[Key]]:
    """Those that fit, and the others' keys. Credits go first, and short ones before long ones."""
    sizes = {key: size(key, item) for key, item in items.items()}
    left_out: dict[Key, None] = {}
    for key in sorted(items, key=lambda key: (not is_credit(key), sizes[key])):
        if sizes[key] <= room:
            room -= sizes[key]
        else:
            left_out[key] = None
    return {key: item for key, item in items.items() if key not in left_out}, list(left_out)


@dataclass(frozen=True)
class Metadata:
    packet: xmp.Packet = field(default_factory=xmp.Packet)
    tags: exif.Tags = field(default_factory=dict)
    records: iptc.Records = field(default_factory=dict)
    texts: Mapping[str, str] = field(default_factory=dict)
    notices: tuple[str, ...] = ()

    @classmethod
    def of(cls, image: vips.Image, texts: Mapping[str, str]) -> Self:
        """All that stays true of the picture when it is enlarged."""
        packet = xmp.parse(vips.field(image, vips.EXTENDED_XMP), xmp.parse(vips.field(image, vips.XMP)))
        stale = {name for name in packet.properties if vocabulary.STALE_XMP.fullmatch(packet.full_name(name))}
        properties = {name: value for name, value in packet.properties.items() if name not in stale}
        faults = list(packet.faults)
        tags = {
            key: _typed(key, tag) for key, tag in exif.parse(vips.field(image, vips.EXIF), faults).items()
        }
        records = iptc.parse(vips.field(image, vips.IPTC))
        return cls(
            replace(packet, properties=properties),
            {key: tag for key, tag in tags.items() if tag and vocabulary.is_lasting_tag(*key)},
            {key: values for key, values in records.items() if vocabulary.is_lasting_dataset(*key)},
            texts,
            tuple(faults),
        )

    def for_output(self, level: str, format: Format, record: xmp.Properties) -> "Metadata":
        """What an output carries for `credits`, `all` or `none`, with its record and notices of any loss."""
        chosen = self if level == "all" else Metadata() if level == "none" else self._credits()
        return chosen._gathered()._within(format, {name: xmp.shaped(name, record[name]) for name in record})

    def _credits(self) -> "Metadata":
        properties = xmp.kept(self.packet.properties, vocabulary.CREDITS.__contains__, _is_public)
        tags = {
            key: tag
            for key, tag in self.tags.items()
            if key in vocabulary.EXIF_CREDITS and all(map(_is_public, _tag_texts(key[1], tag)))
        }
        records = {
            key: [value for value in values if _is_public(value.decode("latin-1"))]
            for key, values in self.records.items()
            if key in IIM_FRAME or vocabulary.IIM_NAMES.get(key) in vocabulary.CREDITS
        }
        texts = {
            keyword: text
            for keyword, text in self.texts.items()
            if vocabulary.TEXT_NAMES.get(keyword.lower()) in vocabulary.CREDITS and _is_public(text)
        }
        packet = replace(self.packet, properties=properties if isinstance(properties, dict) else {})
        return Metadata(packet, tags, records, texts, self.notices)

    def _stated_elsewhere(self) -> Iterator[tuple[str, list[str]]]:
        """What plain text, EXIF and IPTC say, under XMP's names and in rising order of authority."""
        for keyword, text in self.texts.items():
            if name := vocabulary.TEXT_NAMES.get(keyword.lower()):
                yield name, re.split("[,;]", text) if name == "dc:subject" else [text]
        for key, name in vocabulary.EXIF_NAMES.items():
            if tag := self.tags.get(key):
                zone = self.tags.get(vocabulary.TIME_ZONES.get(key, (0, 0)))
                offset = _tag_texts(0, zone)[0].strip(" :") if zone else ""
                yield name, [text + offset for text in _tag_texts(key[1], tag)]
        encoding = iptc.encoding(self.records)
        for key, name in vocabulary.IIM_NAMES.items():
            yield name, [value.decode(encoding, "replace") for value in self.records.get(key, ())]

    def _gathered(self) -> "Metadata":
        """With all of that in the XMP too, which alone survives in every format."""
        stated: xmp.Structure = {}
        for name, texts in self._stated_elsewhere():
            tidy = _iso_date if name in vocabulary.DATES else str
            if texts := list(dict.fromkeys(filter(None, (tidy(text.strip("\0 \r\n")) for text in texts)))):
                stated[name] = xmp.shaped(name, texts if name in xmp.ARRAY_KINDS else texts[0])
        return replace(self, packet=replace(self.packet, properties=stated | self.packet.properties))

    def _within(self, format: Format, record: xmp.Structure) -> "Metadata":
        """With the record, and as much else as the format has room for."""
        room = format.max_xmp - len(xmp.serialise(xmp.Packet(record)))
        if room < 0:
            raise OutputError(f"{format.title} has no room for the record of so many references; use TIFF")
        properties, lost = _fitted(
            {name: value for name, value in self.packet.properties.items() if name not in record},
            room,
            lambda name, value: xmp.size(name, value, self.packet.namespaces),
            vocabulary.CREDITS.__contains__,
        )
        tags, lost_tags = _fitted(
            self.tags,
            MAX_BLOCK_BYTES,
            lambda _, tag: 14 + len(tag.content),
            vocabulary.EXIF_CREDITS.__contains__,
        )
        records, lost_datasets = _fitted(
            self.records,
            MAX_BLOCK_BYTES,
            lambda key, values: len(iptc.serialise({key: values})),
            vocabulary.IIM_NAMES.__contains__,
        )
        texts, lost_texts = _fitted(self.texts, format.max_xmp, lambda key, text: len(key + text), bool)
        # What the XMP has taken over is not lost.
        lost += [f"EXIF tag {key[1]:#06x}" for key in lost_tags if key not in vocabulary.EXIF_NAMES]
        lost += ["IPTC {}:{}".format(*key) for key in lost_datasets if key not in vocabulary.IIM_NAMES]
        lost += [keyword for keyword in lost_texts if keyword.lower() not in vocabulary.TEXT_NAMES]
        listed = ", ".join(lost[:NAMED_IN_NOTICE]) + " and more" * (len(lost) > NAMED_IN_NOTICE)
        notices = (f"left out metadata that is too long for {format.title}: {listed}",) if lost else ()
        has_content = any(values for key, values in records.items() if key not in IIM_FRAME)
        packet = replace(self.packet, properties=properties | record)
        return Metadata(packet, tags, records if has_content else {}, texts, self.notices + notices)
