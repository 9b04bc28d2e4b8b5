"""The record, in each output's XMP, of how it was made."""

import hashlib
from contextlib import suppress
from pathlib import Path

from impasto.errors import InputError, os_reason
from impasto.files import formats, tilesets, vips, xmp
from impasto.files.encoding import Encoding
from impasto.files.folders import is_image
from impasto.files.scan import Scan
from impasto.jobs.commission import Commission
from impasto.jobs.studio import Studio
from impasto.version import __version__

FORMAT = 1
SOURCE_TYPES = "http://cv.iptc.org/newscodes/digitalsourcetype/"
SYNTHETIC = "compositeWithTrainedAlgorithmicMedia"
ENHANCED = "algorithmicallyEnhanced"
LABELS = ("Version", "InputName", "ReferenceNames", "DetailNames", "Legend", "Model")
"""Entries that do not change the pixels."""

Record = dict[str, str | list[str]]


def _encoding_settings(encoding: Encoding) -> str:
    settings = {
        "quality": encoding.quality,
        "depth": encoding.depth,
        "pyramid": encoding.pyramid and "yes",
        "base-url": encoding.base_url,
        "profile-sha256": encoding.profile and hashlib.sha256(encoding.profile).hexdigest(),
    }
    return encoding.format.name + "".join(f" {name}={value}" for name, value in settings.items() if value)


def _source_type(packet: bytes | None) -> str:
    return str(xmp.read(packet, "Iptc4xmpExt").get("DigitalSourceType", ""))


def make_record(scan: Scan, commission: Commission, studio: Studio, encoding: Encoding) -> Record:
    frame, references, details = commission.frame, commission.references, commission.details
    method = studio.method
    zooms = [reference.zoom for reference in references]
    region = "{},{},{},{}".format(frame.region.left, frame.region.top, *frame.region.size)
    # Texture that an earlier enlargement invented is still in the picture.
    synthetic = commission.strength or _source_type(vips.field(scan.image, vips.XMP)).endswith(SYNTHETIC)
    record: dict[str, str | list[str] | None] = {
        "RecordFormat": str(FORMAT),
        "Version": __version__,
        "Method": method.name,
        "Model": studio.model_name if method.model_file else None,
        "ModelSHA256": method.model_file.digest if method.model_file else None,
        "Factor": f"{frame.scale:.8g}",
        "Strength": f"{commission.strength:g}",
        "SelfSimilarity": str(method.self_similarity or ""),
        "Seed": str(method.seed),
        "OriginalSize": "{}x{}".format(*scan.size),
        "EnlargedSize": "{}x{}".format(*frame.size),
        "Region": region if frame.region != frame.size.region else None,
        "PixelsPerInch": "{:.6g}x{:.6g}".format(*frame.ppi) if frame.ppi else None,
        "InputName": scan.identity.name,
        "InputSHA256": scan.identity.sha256,
        "RepairedQuality": str(commission.quality or ""),
        "Surface": commission.palette.surface if commission.palette else None,
        "ReferenceNames": [reference.identity.name for reference in references],
        "ReferenceSHA256s": [reference.identity.sha256 for reference in references],
        "ReferenceZooms": [f"{zoom:g}" for zoom in zooms] if set(zooms) != {1} else None,
        "DetailNames": [detail.identity.name for detail in details],
        "DetailSHA256s": [detail.identity.sha256 for detail in details],
        "ProtectionSHA256": commission.protection.identity.sha256 if commission.protection else None,
        "Encoding": _encoding_settings(encoding),
        "DigitalSourceType": SOURCE_TYPES + (SYNTHETIC if synthetic else ENHANCED),
    }
    return {name: value for name, value in record.items() if value}


def as_properties(record: Record) -> xmp.Properties:
    return {
        f"{'Iptc4xmpExt' if name == 'DigitalSourceType' else 'impasto'}:{name}": value
        for name, value in record.items()
    }


def record_in(packet: bytes | None) -> Record | None:
    record = xmp.read(packet, "impasto")
    return record | {"DigitalSourceType": _source_type(packet)} if record else None


def read_record(path: Path) -> Record | None:
    """The record in an image, a .dzi file, or an IIIF folder or its info.json."""
    if not path.exists():
        raise InputError(f"{path}: no such file or directory; check the path")
    if path.is_dir() or path.suffix == ".json" or formats.by_suffix(path) == formats.DEEP_ZOOM:
        try:
            return record_in(tilesets.read_packet(path))
        except OSError as error:
            raise InputError(f"{path}: not a tile set ({os_reason(error)}); check the path") from error
    with suppress(vips.Error, InputError):  # libvips wrote every output, so what it cannot open is not one.
        return record_in(vips.field(vips.load(path), vips.XMP)) if is_image(path) else None
    return None


def same_job(first: Record, second: Record) -> bool:
    return all(first.get(name) == second.get(name) for name in first | second if name not in LABELS)
