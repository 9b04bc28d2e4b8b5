"""The model file: a zip of a JSON manifest, ONNX graphs, a prior, and weights for further training."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from impasto.errors import ModelError, os_reason
from impasto.methods.texture.bands import BandModel
from impasto.methods.texture.drawing import DrawingModel
from impasto.methods.texture.features import FeatureModel
from impasto.methods.texture.model import Geometry, Kind, Model
from impasto.methods.texture.prior import SURFACES, Prior, migrated_weights
from impasto.methods.texture.style import FORMAT_1_STYLE, Style

FORMAT = 2
MAX_BYTES = 2**30
SHIPPED = Path(__file__).parents[2] / "models" / "default.impasto"
KINDS: dict[Kind, type[Model]] = {"drawing": DrawingModel, "bands": BandModel, "features": FeatureModel}


@dataclass(frozen=True)
class ModelFile:
    kind: Kind
    geometry: Geometry
    style: Style
    graphs: Mapping[str, bytes]
    weights: bytes
    """The same networks in safetensors form."""
    recipe: Mapping[str, Any]
    """The settings that it was trained with."""
    prior: Prior

    @cached_property
    def digest(self) -> str:
        """Of all that decides a result."""
        settings = json.dumps([asdict(self.style), self.prior.weights]).encode()
        members = {**self.graphs, **self.prior.sheets, "settings": settings}
        return hashlib.sha256(b"".join(members[name] for name in sorted(members))).hexdigest()

    def to_bytes(self) -> bytes:
        manifest = {
            "format": FORMAT,
            "kind": self.kind,
            "geometry": asdict(self.geometry),
            "style": asdict(self.style),
            "recipe": self.recipe,
            "surfaces": self.prior.weights,
        }
        members = {"model.json": json.dumps(manifest, indent=2).encode(), "weights.safetensors": self.weights}
        members |= {f"{name}.onnx": graph for name, graph in self.graphs.items()}
        members |= {f"{surface}.png": sheet for surface, sheet in self.prior.sheets.items()}
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content)
        return buffer.getvalue()

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise ModelError(f"{path}: a model may unpack to 1 GB at most")
                manifest = json.loads(archive.read("model.json"))
                if manifest["format"] > FORMAT:
                    raise ModelError(f"{path}: made by a newer Impasto; upgrade to use it")
                if manifest["format"] == 1:
                    manifest |= {
                        "style": asdict(FORMAT_1_STYLE),
                        "surfaces": migrated_weights(manifest["surfaces"]),
                    }
                kind, style = manifest["kind"], Style.of(manifest["style"])
                graphs = {name: archive.read(f"{name}.onnx") for name in KINDS[kind].network_names}
                weights = archive.read("weights.safetensors")
                surfaces = manifest["surfaces"]
                prior = Prior(
                    {name: archive.read(f"{name}.png") for name in SURFACES if name in surfaces}, surfaces
                )
                return cls(
                    kind, Geometry(**manifest["geometry"]), style, graphs, weights, manifest["recipe"], prior
                )
        except OSError as error:
            raise ModelError(f"{path}: {os_reason(error)}") from error
        except (ModelError, MemoryError):
            raise
        except Exception as error:  # Encryption, damage and bad JSON surface as almost any type.
            raise ModelError(f"{path}: damaged, or not a model that `impasto train` wrote") from error
