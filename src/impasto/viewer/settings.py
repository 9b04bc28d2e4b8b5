"""What the page lets one set, and the options and the command line that say the same."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from impasto.options import as_flags
from impasto.shell import command_line
from impasto.viewer.files import Files


class Settings(BaseModel):
    """Files are given by their numbers. The rest are options, which `Upscaler` checks."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    input: int
    references: tuple[int, ...] = ()
    surface: str | None = None
    method: str | None = None
    texture: float | None = None
    scale: float | None = None
    print_size: str | None = None
    ppi: float | None = None

    @property
    def options(self) -> dict[str, Any]:
        return self.model_dump(exclude={"input", "references"}, exclude_none=True)

    def reference_paths(self, files: Files) -> tuple[Path, ...]:
        return tuple(files[number].path for number in self.references)

    def command(self, files: Files, output: Path) -> str:
        flags = as_flags({"references": [files[number].typed for number in self.references], **self.options})
        return command_line(["impasto", "upscale", files[self.input].typed, *flags, "-o", str(output)])
