"""One export: where it goes, what is said of it, and the command that does the same."""

from pathlib import Path
from typing import Any

from impasto import summary
from impasto.errors import ImpastoError
from impasto.files.formats import IIIF
from impasto.options import FileOptions, Progress, as_flags, only
from impasto.publishing.options import OWN
from impasto.publishing.publisher import publish
from impasto.shell import command_line
from impasto.upscaler import Result
from impasto.viewer.files import Files
from impasto.viewer.form import SITE
from impasto.viewer.previews import Previews
from impasto.viewer.settings import Settings


class Job:
    """It is a file, a proof, or a page of the site in the folder."""

    def __init__(self, settings: Settings, files: Files, previews: Previews, folder: Path) -> None:
        settings, _ = previews.usable(settings)
        self._files, self._source = files, files[settings.input]
        self._inputs = [files[number] for number in settings.files]
        self._upscaler, self._settings = previews.upscaler(settings), settings.without("format", "proof")
        self.is_site, self.is_proof = settings.get("format") == SITE, "proof" in settings
        format = "pdf" if self.is_proof else settings.get("format")
        self.path = folder.absolute() / SITE if self.is_site else self._unused_name(folder.absolute(), format)
        self._more: dict[str, Any] = {"proof": self.path} if self.is_proof else {}
        if format == IIIF.name:  # Its name has no suffix to say so.
            self._more["format"] = format

    def _unused_name(self, folder: Path, format: str | None) -> Path:
        source = self._source.path
        named = source.with_stem(f"{source.stem}-proof") if self.is_proof else source
        options = only(self._settings.options(self._files.path_of) | {"format": format}, FileOptions)
        return self._upscaler.unused_name(named, folder, self._settings.get("scale"), **options)

    def run(self, progress: Progress | None = None) -> Result:
        """Without `progress` it is a dry run: everything is decided and checked, and nothing is written."""
        options = self._settings.options(self._files.path_of) | self._more
        options |= {"progress": progress, "dry_run": progress is None}
        if not self.is_site:
            call = only(options, FileOptions)
            return self._upscaler.upscale_file(self._source.path, self.path, options.get("scale"), **call)
        (outcome,) = publish(self._source.path, self.path, **options).values()
        if isinstance(outcome, ImpastoError):
            raise outcome
        return outcome

    def keep_inputs(self) -> None:
        """Copy what was added on the page to where the command names it."""
        for file in self._inputs:
            file.keep()

    def _command(self) -> str:
        options = self._settings.options(lambda number: self._files[number].lasting_path) | self._more
        own = [word for name in OWN if self.is_site for word in OWN[name].words(options.pop(name, None))]
        verb, output = "publish" if self.is_site else "upscale", ["-o", str(self.path)] * (not self.is_proof)
        source = str(self._source.lasting_path)
        return command_line(["impasto", verb, source, *as_flags(options), *own, *output])

    def report(self, result: Result) -> dict[str, Any]:
        """It has a command only once every file that the command names is there."""
        tidy = self._files.tidy
        return {
            "path": tidy(str(result.path)),
            "facts": tidy(summary.facts(result)),
            "accounts": [*map(tidy, summary.accounts(result))],
            "notices": [*map(tidy, result.notices)],
            "command": tidy(self._command()) if all(file.is_kept for file in self._inputs) else None,
        }
