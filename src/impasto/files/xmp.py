"""XMP packets as trees of values (ISO 16684-1).

A packet is always written afresh from its tree, so nothing that the tree lacks can travel with it.
"""

import io
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "xml": "http://www.w3.org/XML/1998/namespace",
    "aux": "http://ns.adobe.com/exif/1.0/aux/",
    "cc": "http://creativecommons.org/ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "exifEX": "http://cipa.jp/exif/1.0/",
    "impasto": "urn:impasto:provenance#",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "plus": "http://ns.useplus.org/ldf/xmp/1.0/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpRights": "http://ns.adobe.com/xap/1.0/rights/",
}
RDF, LANGUAGE = f"{{{NAMESPACES['rdf']}}}", f"{{{NAMESPACES['xml']}}}lang"
ARRAYS = {"Alt": "dc:title dc:description dc:rights xmpRights:UsageTerms exif:UserComment"}
ARRAYS |= {"Seq": "dc:creator", "Bag": "dc:subject dc:contributor photoshop:SupplementalCategories"}
ARRAY_KINDS = {name: kind for kind, names in ARRAYS.items() for name in names.split()}
MAX_DEPTH = 16
MAX_NAMESPACE_LENGTH = 500  # The parser copies a namespace into every name that uses it.
END = b'<?xpacket end="w"?>'
# `xml.sax.saxutils` would escape these, but it imports an HTTP client, which slows every start.
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_IN_ATTRIBUTE = _IN_TEXT | str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Text(NamedTuple):
    text: str
    language: str = ""


class Array(NamedTuple):
    kind: str
    items: list["Value"]


Structure: TypeAlias = dict[str, "Value"]
"""Values under prefixed names, such as dc:title."""
Value: TypeAlias = Text | Array | Structure
Properties = Mapping[str, str | list[str]]
"""Plain text, or lists of it, under prefixed names."""


@dataclass(frozen=True)
class Packet:
    properties: Structure = field(default_factory=dict)
    namespaces: Mapping[str, str] = field(default_factory=lambda: NAMESPACES)
    """By prefix. A well-known namespace has its usual prefix, whichever the file used."""
    faults: tuple[str, ...] = ()
    """What could not be read, and why."""

    def full_name(self, name: str) -> str:
        prefix, _, local = name.partition(":")
        return self.namespaces[prefix] + local


class _TooDeepError(Exception):
    pass


class _Reader(ElementTree.TreeBuilder):
    """It builds the XML tree, and then reads values from it in any of the forms that RDF allows."""

    def __init__(self, namespaces: Mapping[str, str]) -> None:
        super().__init__()
        self.namespaces = dict(namespaces)
        self._prefixes = {namespace: prefix for prefix, namespace in namespaces.items()}

    def doctype(self, *_: object) -> None:
        raise ValueError("XMP has no document type, and so no entities")

    def start_ns(self, prefix: str, namespace: str) -> None:
        if len(namespace) > MAX_NAMESPACE_LENGTH:
            raise ValueError("no namespace is that long")
        if namespace not in self._prefixes:
            while not prefix or prefix in self.namespaces:
                prefix += f"ns{len(self.namespaces)}"
            self.namespaces[prefix], self._prefixes[namespace] = namespace, prefix

    def members(self, element: Element) -> Iterator[tuple[str, Element | str]]:
        """The properties in an element, which may be attributes or children."""
        children: list[tuple[str, Element | str]] = [(child.tag, child) for child in element]
        for tag, node in [*element.attrib.items(), *children]:
            namespace, _, local = tag[1:].rpartition("}")
            name = f"{self._prefixes.get(namespace) if namespace else 'xml'}:{local}"
            if name == "rdf:value" or not name.startswith(("rdf:", "xml:")):
                yield name, node

    def value(self, node: Element | str, depth: int = 1) -> Value:
        if depth > MAX_DEPTH:
            raise _TooDeepError
        if isinstance(node, str):
            return Text(node)
        inner = node[0] if len(node) and node[0].tag.startswith(RDF) else None
        kind = "" if inner is None else inner.tag.removeprefix(RDF)
        if inner is not None and kind in ARRAYS:
            return Array(kind, [self.value(item, depth + 1) for item in inner])
        if inner is not None and kind not in ("Description", "value", "type"):
            return self.value(inner, depth + 1)
        members = self.members(node[0] if kind == "Description" else node)
        fields = {name: self.value(member, depth + 1) for name, member in members}
        return fields or Text(node.get(f"{RDF}resource") or node.text or "", node.get(LANGUAGE, ""))


def kept(
    value: Value, name_test: Callable[[str], object], text_test: Callable[[str], object]
) -> Value | None:
    """The names and the texts that pass their tests, at every depth. None if nothing is left."""
    if isinstance(value, Text):
        return value if text_test(value.text) else None
    if isinstance(value, Array):
        items = [item for each in value.items if (item := kept(each, name_test, text_test))]
        return Array(value.kind, items) if items else None
    fields = {name: kept(each, name_test, text_test) for name, each in value.items() if name_test(name)}
    return {name: each for name, each in fields.items() if each} or None


def shaped(name: str, value: Value | str | list[str]) -> Value:
    """Plain text in the kind of array that its property calls for."""
    kind = ARRAY_KINDS.get(name)
    if isinstance(value, Array | dict):
        return value
    if isinstance(value, list):
        items: list[Value] = [Text(text, "x-default" if kind == "Alt" else "") for text in value]
        return Array(kind or "Seq", items[:1] if kind == "Alt" else items)
    text = value if isinstance(value, Text) else Text(value)
    return shaped(name, [text.text]) if kind else text


def parse(content: bytes | None, earlier: Packet | None = None) -> Packet:
    """Whatever can be read of a packet, added to an `earlier` one. The time is in line with its size."""
    earlier, content = earlier or Packet(), (content or b"").strip(b"\0 \r\n\t")
    if not content:
        return earlier
    reader = _Reader(earlier.namespaces)
    try:
        document = ElementTree.parse(io.BytesIO(content), ElementTree.XMLParser(target=reader))
    except (ElementTree.ParseError, LookupError, ValueError):
        return replace(earlier, faults=(*earlier.faults, "its XMP is damaged, and was left out"))
    properties, too_deep = dict(earlier.properties), []
    for description in next(document.iter(f"{RDF}RDF"), ()):
        for name, node in reader.members(description):
            try:
                if name != "rdf:value" and (value := kept(reader.value(node), bool, str.strip)):
                    properties.setdefault(name, shaped(name, value))
            except _TooDeepError:
                too_deep.append(f"its XMP is nested more than {MAX_DEPTH} deep in {name}, which was left out")
    return Packet(properties, reader.namespaces, (*earlier.faults, *too_deep[:1]))


def _quoted(attribute: str) -> str:
    return f'"{attribute.translate(_IN_ATTRIBUTE)}"'


def _element(name: str, value: Value, prefixes: set[str]) -> str:
    prefixes.add(name.partition(":")[0])
    if isinstance(value, Text):
        attribute = f" xml:lang={_quoted(value.language)}" if value.language else ""
        content = _NOT_XML.sub("\ufffd", value.text).translate(_IN_TEXT)
    elif isinstance(value, Array):
        items = "".join(_element("rdf:li", item, prefixes) for item in value.items)
        attribute, content = "", f"<rdf:{value.kind}>{items}</rdf:{value.kind}>"
    else:
        attribute = ' rdf:parseType="Resource"'
        content = "".join(_element(inner, each, prefixes) for inner, each in value.items())
    return f"<{name}{attribute}>{content}</{name}>"


def _description(properties: Structure, namespaces: Mapping[str, str]) -> bytes:
    prefixes: set[str] = set()
    content = "".join(_element(name, value, prefixes) for name, value in properties.items())
    declared = "".join(f" xmlns:{each}={_quoted(namespaces[each])}" for each in sorted(prefixes - {"rdf"}))
    return f'<rdf:Description rdf:about=""{declared}>{content}</rdf:Description>'.encode()


def size(name: str, value: Value, namespaces: Mapping[str, str]) -> int:
    """The most bytes that a property adds to a packet."""
    return len(_description({name: value}, namespaces)) - len(_description({}, namespaces))


def serialise(packet: Packet) -> bytes:
    start = (
        '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">'
    )
    return (
        start.encode() + _description(packet.properties, packet.namespaces) + b"</rdf:RDF></x:xmpmeta>" + END
    )


def padded(packet: bytes, length: int) -> bytes:
    """A serialised packet, brought to `length` with the spaces that XMP allows before its end."""
    return packet.removesuffix(END).ljust(length - len(END)) + END


def _plain(value: Value) -> str | list[str]:
    if isinstance(value, Array):
        return [str(_plain(item)) for item in value.items]
    return value.text if isinstance(value, Text) else _plain(value.get("rdf:value", Text("")))


def read(content: bytes | None, prefix: str) -> dict[str, str | list[str]]:
    """The properties of one namespace, as plain text under their local names."""
    named = ((name.partition(":"), value) for name, value in parse(content).properties.items())
    return {local: _plain(value) for (own, _, local), value in named if own == prefix}
