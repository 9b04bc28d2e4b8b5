"""XMP packets: carry a file's own on, without what enlarging makes stale, and add to it."""

import re
from collections.abc import Iterator, Mapping
from xml.dom import XMLNS_NAMESPACE, minidom
from xml.dom.minidom import Attr, Element
from xml.parsers.expat import ExpatError

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "impasto": "urn:impasto:provenance#",
}
EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{RDF}"/></x:xmpmeta>'
MAX_BYTES = 59_000  # A JPEG holds a packet in one segment, and libvips drops one that nears its size.

ALTERNATIVES = ("dc:title", "dc:description", "dc:rights")
# Sizes, previews and colour spaces, settings that editors would apply again, and history with its folders.
STALE = re.compile(
    r"http://ns\.adobe\.com/(xap/1\.0/mm|camera-raw-settings|hdr-gain-map|xmp/note)/.*"
    r"|http://ns\.google\.com/photos/.*|urn:impasto:.*"
    r"|http://ns\.adobe\.com/tiff/1\.0/(?!Artist|Copyright|ImageDescription|Make|Model).*"
    r"|.*/(Thumbnails|Pixel[XY]Dimension|NativeDigest|ICCProfile|ColorMode|ColorSpace|DocumentAncestors|History|format)"
)
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")

Properties = Mapping[str, str | list[str]]
"""Values under prefixed names, such as dc:title."""


def _parse(packet: bytes | None) -> Element:
    """The rdf:RDF element of a packet, or an empty one if the packet is missing or damaged."""
    try:
        document = minidom.parseString((packet or b"").strip(b"\0 \r\n\t"))
        if not document.doctype and (roots := document.getElementsByTagNameNS(RDF, "RDF")):
            return roots[0]
    except (ExpatError, LookupError, ValueError):
        pass
    return minidom.parseString(EMPTY).getElementsByTagNameNS(RDF, "RDF")[0]


def _children(element: Element) -> list[Element]:
    return [child for child in element.childNodes if isinstance(child, Element)]


def _properties(root: Element) -> Iterator[tuple[Element, Element | Attr]]:
    """Each property with its rdf:Description. XMP allows both attributes and child elements."""
    for description in _children(root):
        for node in (*description.attributes.values(), *_children(description)):
            if isinstance(node, Element | Attr) and node.namespaceURI not in (RDF, XMLNS_NAMESPACE, None):
                yield description, node


def _full_name(node: Element | Attr) -> str:
    return f"{node.namespaceURI}{node.localName}"


def _expand(name: str) -> str:
    prefix, local = name.split(":")
    return NAMESPACES[prefix] + local


def _remove(description: Element, node: Element | Attr) -> None:
    if isinstance(node, Attr):
        description.removeAttributeNode(node)
    else:
        description.removeChild(node)


def _value(node: Element | Attr) -> str | list[str]:
    if isinstance(node, Element) and _children(node):
        return [str(_value(item)) for item in node.getElementsByTagNameNS(RDF, "li")]
    return "".join(child.nodeValue or "" for child in node.childNodes)


def _add(root: Element, properties: Properties) -> None:
    document = root.ownerDocument
    assert document

    def element(parent: Element, name: str, text: str = "") -> Element:
        child = parent.appendChild(document.createElement(name))
        child.appendChild(document.createTextNode(_NOT_XML.sub("\ufffd", text)))
        return child

    description = element(root, "rdf:Description")
    for prefix, namespace in {"rdf": RDF, **NAMESPACES}.items():
        description.setAttribute(f"xmlns:{prefix}", namespace)
    # All descriptions in a packet must be about the same thing.
    description.setAttribute("rdf:about", _children(root)[0].getAttributeNS(RDF, "about"))
    for name, value in properties.items():
        if name in ALTERNATIVES:
            choices = element(element(description, name), "rdf:Alt")
            element(choices, "rdf:li", str(value)).setAttribute("xml:lang", "x-default")
        elif isinstance(value, list):
            items = element(element(description, name), "rdf:Bag" if name == "dc:subject" else "rdf:Seq")
            for item in value:
                element(items, "rdf:li", item)
        else:
            element(description, name, value)


def _serialise(root: Element) -> bytes:
    outer = root.parentNode if isinstance(root.parentNode, Element) else root
    return (
        f'<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>{outer.toxml()}<?xpacket end="w"?>'.encode()
    )


def rewrite(packet: bytes | None, *, defaults: Properties, overrides: Properties) -> bytes:
    """The packet's lasting properties, `defaults` where it has none, and `overrides` in any case."""
    root = _parse(packet)
    replaced = set(map(_expand, overrides))
    carried = []
    for description, node in list(_properties(root)):
        if STALE.fullmatch(_full_name(node)) or _full_name(node) in replaced:
            _remove(description, node)
        else:
            carried.append((description, node))
    present = {_full_name(node) for _, node in carried if any(_value(node))}
    additions = {name: value for name, value in defaults.items() if _expand(name) not in present}
    for description, node in carried.copy():
        if _full_name(node) in map(_expand, additions):  # It is there, but empty.
            _remove(description, node)
            carried.remove((description, node))
    _add(root, additions | dict(overrides))

    # What cannot fit is bulk that editors embed. Credits are short, and so go last.
    excess = len(_serialise(root)) - MAX_BYTES
    sized = [
        (len((node.value if isinstance(node, Attr) else node.toxml()).encode()), parent, node)
        for parent, node in carried
    ]
    for size, description, node in sorted(sized, key=lambda entry: -entry[0]):
        if excess > 0:
            _remove(description, node)
            excess -= size
    return _serialise(root)


def read(packet: bytes | None, prefix: str) -> dict[str, str | list[str]]:
    """The properties of one namespace, under their local names."""
    nodes = [node for _, node in _properties(_parse(packet)) if node.namespaceURI == NAMESPACES[prefix]]
    return {str(node.localName): _value(node) for node in nodes}
