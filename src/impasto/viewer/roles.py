"""What an added file is for, and whether it can serve as that."""

from pathlib import Path
from typing import Any, Literal

from impasto.files import formats
from impasto.files.encoding import Encoding
from impasto.files.scan import open_scan
from impasto.upscaler import Input, Upscaler
from impasto.viewer.masks import looks_like_mask

Role = Literal["painting", "reference", "mask", "profile", "any"]
"""`any` is a mask if it looks like one, and otherwise a reference."""


def _painting(path: Path) -> dict[str, Any]:
    scan = Input(path).scan
    scan.pixels(scan.image.subsample(*scan.size))  # Damage shows now, before it replaces another painting.
    usual = Upscaler(method="bicubic").unused_name(path, path.parent)
    return {"size": scan.size._asdict(), "format": formats.choose_format(usual, None).name}


def inspect(path: Path, role: Role, painting: Input | None = None) -> dict[str, Any]:
    """Raises if the file is of no use in that role."""
    if role == "painting":
        return {"role": role, **_painting(path)}
    if role == "profile":
        Encoding.for_file(Path("any.tif"), profile=path)
        return {"role": role}
    scan = open_scan(path)
    if role == "any":
        role = "mask" if looks_like_mask(scan) else "reference"
    if role == "mask" and painting:
        painting.protected_by(path)
    return {"role": role}
