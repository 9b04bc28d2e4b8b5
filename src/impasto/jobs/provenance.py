"""The record, in each output's XMP, of how it was made."""

import hashlib
from contextlib import suppress
from pathlib import Path

from impasto.errors import InputError
from impasto.imaging import formats, tilesets, vips, xmp
from impasto.imaging.encoding import Encoding
from impasto.imaging.folders import is_image
from impasto.imaging.scan import Scan
from impasto.jobs.sizing import Frame
from impasto.jobs.studio import Studio
from impasto.version import __version__

FORMAT = 1
SOURCE_TYPES = "http://cv.iptc.org/newscodes/digitalsourcetype/"
SYNTHETIC = "compositeWithTrainedAlgorithmicMedia"
ENHANCED = "algorithmicallyEnhanced"
LABELS = ("Version", "InputName", "ReferenceNames", "Model")  # They do not change the pixels.

Record = dict[str, str | list[str]]


def make_record(scan: Scan, frame: Frame, studio: Studio, encoding: Encoding) -> Record:
    region = frame.region
    settings = {
        "quality": encoding.quality,
        "depth": encoding.depth,
        "pyramid": encoding.pyramid and "yes",
        "base-url": encoding.base_url,
        "profile-sha256": encoding.profile and hashlib.sha256(encoding.profile).hexdigest(),
    }
    record: dict[str, object] = {
        "RecordFormat": FORMAT,
        "Version": __version__,
        "Method": studio.method,
        "Model": studio.model_file and studio.model_name,
        "ModelSHA256": studio.model_file and studio.model_file.digest,
        "Factor": f"{frame.scale:.8g}",
        "Strength": f"{studio.strength:g}",
        "Seed": studio.seed,
        "OriginalSize": "{}x{}".format(*scan.size),
        "EnlargedSize": "{}x{}".format(*frame.size),
        "Region": "{},{},{},{}".format(region.left, region.top, *region.size)
        if region != frame.size.region
        else None,
        "PixelsPerInch": frame.ppi and "{:.6g}x{:.6g}".format(*frame.ppi),
        "InputName": scan.identity.name,
        "InputSHA256": scan.identity.sha256,
        "ReferenceNames": [reference.identity.name for reference in studio.references],
        "ReferenceSHA256s": [reference.identity.sha256 for reference in studio.references],
        "Encoding": " ".join(
            [encoding.format.name, *(f"{name}={value}" for name, value in settings.items() if value)]
        ),
    }
    kept = {name: value for name, value in record.items() if value not in (None, "", [])}
    # Texture that an earlier enlargement invented is still in the picture.
    inherited = SYNTHETIC in str(
        xmp.read(vips.field(scan.image, "xmp-data"), "Iptc4xmpExt").get("DigitalSourceType")
    )
    kept["DigitalSourceType"] = SOURCE_TYPES + (SYNTHETIC if studio.strength or inherited else ENHANCED)
    return {name: value if isinstance(value, list) else str(value) for name, value in kept.items()}


def as_properties(record: Record) -> xmp.Properties:
    return {
        f"{'Iptc4xmpExt' if name == 'DigitalSourceType' else 'impasto'}:{name}": value
        for name, value in record.items()
    }


def record_in(packet: bytes | None) -> Record | None:
    record = xmp.read(packet, "impasto")
    source_type = xmp.read(packet, "Iptc4xmpExt").get("DigitalSourceType", "")
    return record | {"DigitalSourceType": source_type} if record else None


def read_record(path: Path) -> Record | None:
    """The record in an image, a .dzi file, or an IIIF folder or its info.json."""
    if not path.exists():
        raise InputError(f"{path}: no such file or directory; check the path")
    if path.is_dir() or path.suffix == ".json" or formats.by_suffix(path) == formats.DEEP_ZOOM:
        try:
            return record_in(tilesets.read_packet(path))
        except OSError as error:
            raise InputError(
                f"{path}: not a tile set ({str(error.strerror).lower()}); check the path"
            ) from error
    with suppress(vips.Error):  # libvips wrote every output, so what it cannot open is not one.
        return record_in(vips.field(vips.load(path), "xmp-data")) if is_image(path) else None
    return None


def same_job(first: Record, second: Record) -> bool:
    return all(first.get(name) == second.get(name) for name in first | second if name not in LABELS)
