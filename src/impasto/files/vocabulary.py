"""Which metadata describes and credits a work, and which would be false of its enlargement.

Everything is decided by XMP's names. A tag of EXIF, IPTC or PNG counts as the property that it stands for.
"""

import re

from PIL.ExifTags import IFD, Base

from impasto.files.exif import MAIN

_CREDITS = {
    "dc": "title creator contributor publisher rights description subject date"
    " identifier source relation coverage type language",
    "dcterms": "title creator created description subject identifier medium extent provenance"
    " rights rightsHolder license",
    "xmpRights": "Marked Owner UsageTerms WebStatement Certificate",
    "cc": "license attributionName attributionURL morePermissions",
    "photoshop": "Headline Credit Source AuthorsPosition DateCreated Category SupplementalCategories",
    "lr": "hierarchicalSubject",
    "xmp": "CreateDate ModifyDate Identifier",
    "tiff": "Artist Copyright ImageDescription DateTime Make Model",
    "exif": "DateTimeOriginal DateTimeDigitized",
    "exifEX": "LensMake LensModel",
    "aux": "Lens",
    "Iptc4xmpCore": "AltTextAccessibility ExtDescrAccessibility IntellectualGenre SubjectCode",
    "Iptc4xmpExt": "DigitalSourceType AISystemUsed AISystemVersionUsed DigImageGUID"
    " RegistryId RegItemId RegOrgId RegEntryRole ArtworkOrObject AOTitle AOCreator AOCreatorId"
    " AODateCreated AOCircaDateCreated AOSource AOSourceInvNo AOSourceInvURL AOStylePeriod"
    " AOCopyrightNotice AOCurrentCopyrightOwnerName AOCurrentCopyrightOwnerId AOCurrentLicensorName"
    " AOCurrentLicensorId AOContentDescription AOContributionDescription AOPhysicalDescription",
    "plus": "ImageCreator ImageCreatorName ImageCreatorID CopyrightOwner CopyrightOwnerName CopyrightOwnerID"
    " Licensor LicensorName LicensorID LicensorURL ImageSupplier ImageSupplierName ImageSupplierID"
    " ImageSupplierImageID DataMining OtherConstraints",
    "rdf": "value",
}
CREDITS = frozenset(f"{prefix}:{name}" for prefix, names in _CREDITS.items() for name in names.split())
"""All that is carried by default, at any depth."""

FOLDER_PATH = re.compile(r"\s*([a-z]:[\\/]|\\\\|file:/|smb:/|~/|/(users|home|volumes|mnt|media|tmp)/)", re.I)
"""Some scanning programs put the file's own path into its title or source."""

EXIF_NAMES: dict[tuple[int, int], str] = {
    (MAIN, Base.XPTitle): "dc:title",
    (MAIN, Base.XPAuthor): "dc:creator",
    (MAIN, Base.XPKeywords): "dc:subject",
    (MAIN, Base.XPSubject): "dc:description",
    (IFD.Exif, 0xA436): "dc:title",  # ImageTitle
    (IFD.Exif, 0xA437): "dc:creator",  # Photographer
    (MAIN, Base.Artist): "dc:creator",
    (MAIN, Base.Copyright): "dc:rights",
    (MAIN, Base.ImageDescription): "dc:description",
    (MAIN, Base.Make): "tiff:Make",
    (MAIN, Base.Model): "tiff:Model",
    (MAIN, Base.DateTime): "xmp:ModifyDate",
    (IFD.Exif, Base.DateTimeOriginal): "exif:DateTimeOriginal",
    (IFD.Exif, Base.DateTimeDigitized): "xmp:CreateDate",
    (IFD.Exif, Base.LensMake): "exifEX:LensMake",
    (IFD.Exif, Base.LensModel): "exifEX:LensModel",
}
"""Where two tags stand for one property, the later is preferred."""
TIME_ZONES: dict[tuple[int, int], tuple[int, int]] = {
    (MAIN, Base.DateTime): (IFD.Exif, Base.OffsetTime),
    (IFD.Exif, Base.DateTimeOriginal): (IFD.Exif, Base.OffsetTimeOriginal),
    (IFD.Exif, Base.DateTimeDigitized): (IFD.Exif, Base.OffsetTimeDigitized),
}
EXIF_CREDITS = {*EXIF_NAMES, *TIME_ZONES.values()}
WINDOWS_TEXTS = (Base.XPTitle, Base.XPComment, Base.XPAuthor, Base.XPKeywords, Base.XPSubject)

IIM_NAMES = {
    (2, 5): "dc:title",
    (2, 15): "photoshop:Category",
    (2, 20): "photoshop:SupplementalCategories",
    (2, 25): "dc:subject",
    (2, 40): "photoshop:Instructions",
    (2, 55): "photoshop:DateCreated",
    (2, 80): "dc:creator",
    (2, 85): "photoshop:AuthorsPosition",
    (2, 90): "photoshop:City",
    (2, 92): "Iptc4xmpCore:Location",
    (2, 95): "photoshop:State",
    (2, 100): "Iptc4xmpCore:CountryCode",
    (2, 101): "photoshop:Country",
    (2, 103): "photoshop:TransmissionReference",
    (2, 105): "photoshop:Headline",
    (2, 110): "photoshop:Credit",
    (2, 115): "photoshop:Source",
    (2, 116): "dc:rights",
    (2, 120): "dc:description",
    (2, 122): "photoshop:CaptionWriter",
}
TEXT_NAMES = {
    "title": "dc:title",
    "artist": "dc:creator",
    "author": "dc:creator",
    "copyright": "dc:rights",
    "description": "dc:description",
    "keywords": "dc:subject",
    "disclaimer": "xmpRights:UsageTerms",
    "creation time": "xmp:CreateDate",
    "make": "tiff:Make",
    "model": "tiff:Model",
    "software": "xmp:CreatorTool",
    "comment": "exif:UserComment",
}
"""For a PNG's text chunks and a JPEG's comment, by their keywords in lower case."""
DATES = ("xmp:ModifyDate", "xmp:CreateDate", "exif:DateTimeOriginal", "photoshop:DateCreated")

STALE_XMP = re.compile(
    r"http://ns\.adobe\.com/(camera-raw-settings|hdr-gain-map|xmp/note)/.*"
    r"|http://ns\.google\.com/photos/.*|http://ns\.apple\.com/HDRGainMap/.*|urn:impasto:.*"
    r"|http://ns\.adobe\.com/tiff/1\.0/(?!Artist|Copyright|DateTime|ImageDescription|Make|Model|Software).*"
    r"|http://ns\.adobe\.com/.*/(Thumbnails|Pixel[XY]Dimension|ICCProfile|ColorMode|ColorSpace|Gamma"
    r"|NativeDigest|LegacyIPTCDigest|InstanceID)|http://purl\.org/dc/elements/1\.1/format"
)
"""Sizes, previews, colour spaces and digests, and settings that an editor would apply a second time."""
_LASTING_MAIN = {Base.DocumentName, Base.PageName, Base.Software, Base.HostComputer, Base.ImageID}
_LASTING_MAIN |= {Base.Rating, Base.RatingPercent, Base.CameraSerialNumber, *WINDOWS_TEXTS}
_SUBJECT_AREA = 0x9214
_STALE_CAMERA = {Base.ExifImageWidth, Base.ExifImageHeight, Base.SubjectLocation, _SUBJECT_AREA}
_STALE_CAMERA |= {Base.MakerNote}  # It holds previews, and places in the old file.
_STALE_CAMERA |= {Base.ColorSpace, Base.Gamma, Base.ComponentsConfiguration, Base.CompressedBitsPerPixel}


def is_lasting_tag(directory: int, code: int) -> bool:
    """The main directory is mostly about how the pixels are stored, and the others about the photograph."""
    if directory == MAIN:
        return (directory, code) in EXIF_NAMES or code in _LASTING_MAIN
    return directory == IFD.GPSInfo or (directory == IFD.Exif and code not in _STALE_CAMERA)


def is_lasting_dataset(record: int, dataset: int) -> bool:
    """Records past the second, and that one's datasets from 200 up, are previews and other binary data."""
    return record == 1 or (record == 2 and dataset < 200)
