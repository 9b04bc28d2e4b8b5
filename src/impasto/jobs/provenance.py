"""The record, in each output's XMP, of how it was made."""

import hashlib
from contextlib import suppress
from pathlib import Path

from impasto.errors import InputError, os_reason
from impasto.files import formats, pdf, tilesets, vips, xmp
from impasto.files.encoding import Encoding
from impasto.files.folders import is_image
from impasto.files.units import MM_PER_INCH
from impasto.jobs import source_type
from impasto.jobs.cropping import Crop
from impasto.jobs.input import Input
from impasto.options import OPTIONS, Options
from impasto.render.plan import Fields, Plan
from impasto.version import __version__

FORMAT = 1
LABELS = ("InputName", "ReferenceNames", "DetailNames", "Legend", "Model", "Wear", "RepairedQuality")
"""Fields that change no pixels, or follow from the others. The version is neither: a release may differ."""

Record = dict[str, str | list[str]]


def _encoding_settings(encoding: Encoding) -> str:
    settings = {
        "quality": encoding.quality,
        "depth": encoding.depth,
        "intent": encoding.intent != "relative" and encoding.intent,
        "pyramid": encoding.pyramid and "yes",
        "base-url": encoding.base_url,
        "profile-sha256": encoding.profile and hashlib.sha256(encoding.profile).hexdigest(),
    }
    return encoding.format.name + "".join(f" {name}={value}" for name, value in settings.items() if value)


def _option_fields(options: Options) -> Fields:
    """A field for each option whose effect no other field states. A file is known by its hash alone."""
    fields = {}
    for name, option in OPTIONS.items():
        if option.changes_result and not option.recorded_in and option.applies_to(options["method"]):
            field, values = name.title().replace("_", ""), option.values(options.get(name))
            if option.names_input:
                field += "SHA256"
                values = [hashlib.sha256(Path(value).read_bytes()).hexdigest() for value in values]
            fields[field] = " ".join(option.text(value) for value in values if value is not False)
    return fields


def make_record(source: Input, plan: Plan, encoding: Encoding, options: Options) -> Record:
    scan, crop, geometry, sheet = source.scan, source.crop(options), plan.geometry, plan.geometry.sheet
    packet = vips.field(scan.image, vips.XMP)
    record: Fields = {
        "RecordFormat": str(FORMAT),
        "Version": __version__,
        "InputName": scan.identity.name,
        "InputSHA256": scan.identity.sha256,
        "OriginalSize": "{}x{}".format(*scan.size),
        "Crop": crop.region.as_option() if isinstance(crop, Crop) else None,
        "Factor": f"{geometry.scale:.8g}",
        "EnlargedSize": "{}x{}".format(*geometry.size),
        "Region": sheet.extent.as_option() if sheet.extent != geometry.size.region else None,
        "Trim": sheet.trim.as_option() if sheet.trim != sheet.extent else None,
        "PrintedSize": "{:.6g}x{:.6g}mm".format(*(side * MM_PER_INCH for side in sheet.page[:2]))
        if sheet.page
        else None,
        "Proof": "A4" if options["proof"] else None,
        "PixelsPerInch": "{:.6g}x{:.6g}".format(*geometry.ppi) if geometry.ppi else None,
        **_option_fields(options),
        **plan.record(),
        "Encoding": _encoding_settings(encoding),
        "DigitalSourceType": source_type.of_output(packet, is_synthetic=plan.is_synthetic),
    }
    return {name: value for name, value in record.items() if value}


def as_properties(record: Record) -> xmp.Properties:
    return {
        f"{'Iptc4xmpExt' if name == 'DigitalSourceType' else 'impasto'}:{name}": value
        for name, value in record.items()
    }


def record_in(packet: bytes | None) -> Record | None:
    record = xmp.read(packet, "impasto")
    return record | {"DigitalSourceType": source_type.stated_in(packet)} if record else None


def read_record(path: Path) -> Record | None:
    """The record in an image, a .dzi file, or an IIIF folder or its info.json."""
    if not path.exists():
        raise InputError(f"{path}: no such file or directory; check the path")
    if path.is_dir() or path.suffix == ".json" or formats.by_suffix(path) == formats.DEEP_ZOOM:
        try:
            return record_in(tilesets.read_packet(path))
        except OSError as error:
            raise InputError(f"{path}: not a tile set ({os_reason(error)}); check the path") from error
    if path.is_file() and (packet := pdf.read_packet(path)):
        return record_in(packet)
    with suppress(vips.Error, InputError):  # libvips wrote every output, so what it cannot open is not one.
        return record_in(vips.field(vips.load(path), vips.XMP)) if is_image(path) else None
    return None


def same_job(first: Record, second: Record) -> bool:
    return all(first.get(name) == second.get(name) for name in first | second if name not in LABELS)
