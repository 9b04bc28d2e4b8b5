"""What the page lets one set, and the job and the command line that say the same."""

import shlex
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from impasto.jobs.request import Request
from impasto.jobs.studio import MAX_STRENGTH, Studio
from impasto.viewer.files import Files


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    input: int
    references: tuple[int, ...] = ()
    surface: str = "auto"
    method: str = "texture"
    texture: float = Field(1, ge=0, le=MAX_STRENGTH)
    scale: float | None = None
    print_size: str | None = None
    ppi: float | None = None

    def request(self, format: str | None = None) -> Request:
        return Request(self.scale, {"print_size": self.print_size, "ppi": self.ppi}, {"format": format})

    def studio(self, files: Files) -> Studio:
        references = [files[number].path for number in self.references]
        return Studio(references, method=self.method, strength=self.texture, surface=self.surface)

    def command(self, files: Files, output: Path) -> str:
        words = ["impasto", "upscale", files[self.input].typed]
        for number in self.references:
            words += ["--ref", files[number].typed]
        for name, value in self.model_dump(exclude={"input", "references"}, exclude_defaults=True).items():
            words += [f"--{name.removesuffix('_size')}", str(value).removesuffix(".0")]
        return shlex.join([*words, "-o", str(output)])
