"""What the texture method decides about one picture."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from impasto.errors import require
from impasto.files.picture import Picture
from impasto.files.scan import Identity
from impasto.files.stream import Layout
from impasto.methods.texture.protection import Protection
from impasto.methods.texture.references.reference import Reference
from impasto.methods.texture.resolution.real_detail import RealDetail
from impasto.methods.texture.source_map import legend
from impasto.methods.texture.wear import described, jpeg_quality
from impasto.raster.planes import Pixels
from impasto.raster.region import Region
from impasto.raster.wear import Wear
from impasto.render.plan import Fields, Placement, Plan, Summary

if TYPE_CHECKING:
    from impasto.methods.texture.references.detail import Detail


@dataclass(frozen=True)
class AtlasKey:
    """All that an atlas is made from. Pictures with equal keys share one."""

    references: tuple[Reference, ...]
    surface: str | None
    """The built-in surface that is used where there are no references."""
    scale: float
    profile: bytes | None
    neutral: bool
    wear: Wear

    @property
    def name(self) -> str:
        """The same for equal keys, and without their pixels."""
        references = [(each.identity.sha256, each.regions, each.zoom) for each in self.references]
        return repr([references, self.surface, self.scale, self.profile, self.neutral, self.wear])


def _names(images: "tuple[Reference, ...] | tuple[Detail, ...]") -> str:
    return ", ".join(image.identity.name or "an image" for image in images)


@dataclass(frozen=True, eq=False)
class TexturePlan(Plan):
    model_name: str
    model_sha256: str
    seed: int
    wear: Wear
    """What was found in the `source`."""
    repair: float
    sharpen: float
    real_detail: RealDetail | None = None
    """None for a picture whose pixels are all worth enlarging."""
    strength: float = 0
    atlas_key: AtlasKey | None = None
    """None when nothing is to be invented."""
    details: tuple["Detail", ...] = ()
    misses: tuple[tuple[Identity, str], ...] = ()
    """The references that are not true details, and why."""
    protection: Protection | None = None
    is_map: bool = False
    """Whether to render the map of sources in place of the picture."""
    noted: dict[Region, Pixels] | None = None
    """If a map is to follow the picture, what rendering has noted for it. That only saves time."""

    @property
    def source(self) -> Picture:
        return self.real_detail.picture if self.real_detail else self.picture

    @property
    def layout(self) -> Layout:
        return Layout(self.geometry.region.size, 3, False) if self.is_map else super().layout

    @property
    def is_synthetic(self) -> bool:
        return self.atlas_key is not None

    @property
    def repaired(self) -> Wear:
        """The part of the wear that is to be undone."""
        return Wear(*(self.repair * measure for measure in self.wear))

    @property
    def _surface(self) -> str | None:
        return self.atlas_key.surface if self.atlas_key else None

    @property
    def _references(self) -> tuple[Reference, ...]:
        """The user's own images that texture is taken from."""
        return self.atlas_key.references if self.atlas_key else ()

    def summary(self) -> Summary:
        verb = "repaired" if self.repair == 1 else "partly repaired" if self.repair else "found and kept"
        findings = (f"{verb} {described(self.wear)}",) if self.wear else ()
        if self._surface:
            texture = f"built-in {self._surface} texture"
        else:
            texture = f"texture from {_names(self._references)}" if self.atlas_key else Summary.texture
        return Summary(
            notices=self.notices,
            findings=(str(self.real_detail), *findings) if self.real_detail else findings,
            texture=f"{texture}; true detail from {_names(self.details)}" if self.details else texture,
            references=tuple(reference.name for reference in self._references),
            surface=self._surface,
            details=tuple(detail.name for detail in self.details),
            legend=legend(
                [self._surface] if self._surface else [each.identity.name for each in self._references],
                has_details=bool(self.details),
            ),
            placements=tuple(self._placements()),
        )

    def _placements(self) -> Iterator[Placement]:
        textures = {reference.identity for reference in self._references}
        for detail in sorted(self.details, key=lambda detail: detail.identity.name):
            yield Placement(_names((detail,)), detail.place, detail.identity in textures)
        for identity, reason in self.misses:
            yield Placement(identity.name or "an image", None, identity in textures, reason)

    def record(self) -> Fields:
        zooms = [reference.zoom for reference in self._references]
        real = self.real_detail
        return {
            "Model": self.model_name,
            "ModelSHA256": self.model_sha256,
            "Strength": f"{self.strength:g}",
            "Repair": f"{self.repair:g}",
            "Sharpen": f"{self.sharpen:g}",
            "RealDetail": "{}x{}".format(*real.size) if real else None,
            "Removed": ", ".join(real.causes) if real else None,
            "Wear": " ".join(f"{name}={value:g}" for name, value in self.wear._asdict().items() if value),
            "RepairedQuality": str((self.repair and jpeg_quality(self.wear)) or ""),
            "Surface": self._surface,
            "ReferenceNames": [reference.identity.name for reference in self._references],
            "ReferenceSHA256s": [reference.identity.sha256 for reference in self._references],
            "ReferenceZooms": [f"{zoom:g}" for zoom in zooms] if set(zooms) != {1} else None,
            "DetailNames": [detail.identity.name for detail in self.details],
            "DetailSHA256s": [detail.identity.sha256 for detail in self.details],
            "DetailPlaces": [detail.place.as_option() for detail in self.details],
            "ProtectionSHA256": self.protection.identity.sha256 if self.protection else None,
            "Legend": [*map(" ".join, self.summary().legend.items())] if self.is_map else None,
        }

    def with_texture(self, strength: float) -> Self:
        if not strength:
            return replace(self, strength=0, atlas_key=None, protection=None, noted=None)
        require(self.atlas_key, "at a texture of 0 no texture is chosen; start from another strength")
        return replace(self, strength=strength, noted=None)

    def source_map(self) -> Self:
        return replace(self, is_map=True)
