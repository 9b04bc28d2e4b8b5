"""One output: every check that can be made before the work, and then the work."""

import os
import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from impasto.errors import ImpastoError, OptionError, RenderError, require
from impasto.files import formats
from impasto.files.encoding import Encoding
from impasto.files.metadata import Metadata
from impasto.files.picture import Picture
from impasto.files.scan import Scan, Source, open_scan
from impasto.files.write import Tags, write
from impasto.jobs.commission import Commission
from impasto.jobs.crew import Crew
from impasto.jobs.destination import Originals, check_destination
from impasto.jobs.planner import Method
from impasto.jobs.provenance import Record, as_properties, make_record
from impasto.jobs.request import Request
from impasto.jobs.sizing import MAX_INPUT_PIXELS, Frame, frame
from impasto.jobs.source_map import legend
from impasto.jobs.strips import Progress, render_rows
from impasto.jobs.studio import Studio
from impasto.raster.planes import Pixels
from impasto.raster.region import Size


@dataclass(frozen=True)
class Result:
    """What became of one picture."""

    path: Path
    size: Size
    scale: float
    skipped: bool
    """Whether the file was there already, from the same input and settings."""
    seconds: float
    notices: tuple[str, ...]
    texture: str
    """The next three, in a few words."""
    references: tuple[str, ...]
    """Those that lent texture."""
    surface: str | None
    """The built-in one that did so in their place."""
    details: tuple[str, ...]
    """References that show a part of the picture itself, and were laid there."""
    legend: Mapping[str, str]
    """The colours in the map of sources, if one was asked for."""


def frame_for(scan: Scan, request: Request) -> Frame:
    try:
        return frame(scan.size, scan.ppi, request.scale, **request.sizing)
    except OptionError as error:
        raise OptionError(f"{scan.name}: {error}") from error


def open_input(source: Source, request: Request) -> tuple[Scan, Frame]:
    scan = open_scan(source, MAX_INPUT_PIXELS)
    return scan, frame_for(scan, request)


@contextmanager
def rendering(name: str) -> Iterator[None]:
    """Turn a fault in any block into one line."""
    try:
        yield
    except (ImpastoError, MemoryError):
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise RenderError(f"{name}: rendering failed ({cause}); nothing was written") from error


@dataclass(frozen=True)
class _File:
    """The enlargement, or its map."""

    path: Path
    encoding: Encoding
    commission: Commission
    record: Record


def _overall(progress: Progress, number: int, count: int, done: float) -> None:
    progress((number + done) / count)


def _check_map(path: Path, destination: Path, method: Method) -> None:
    require(method.model_file, f"the method {method.name} takes texture from nowhere; ask for no map")
    require(formats.by_suffix(path) == formats.PNG, f"{path}: the map of sources is a PNG; name it so")
    same = os.fspath(path.resolve()).casefold() == os.fspath(destination.resolve()).casefold()
    require(not same, f"{path}: the result has that name too; choose another for the map")


class Output:
    """Making one reads the input's header, and raises if that rules the job out."""

    def __init__(
        self, source: Source, destination: Path, request: Request, studio: Studio, originals: Originals
    ) -> None:
        self._destination, self._request, self._studio = destination, request, studio
        self._check = partial(check_destination, originals=originals, overwrite=request.overwrite)
        self._encoding = Encoding.for_file(destination, **request.encoding)
        self._scan, self._frame = open_input(source, request)
        self.size = self._frame.region.size
        self._encoding.format.check_size(self.size, destination)
        if request.sources is not None:
            _check_map(Path(request.sources), destination, studio.method)

    def make(self, crew: Crew | None, progress: Progress) -> Result:
        """Without a crew, everything is decided and checked, and nothing is written."""
        began, notices = time.perf_counter(), list(self._scan.notices)
        is_due = self._request.overwrite or not self._destination.exists()
        announce = crew.prepare if crew and is_due else None
        commission = self._studio.commission(
            self._scan, Picture.of(self._scan), self._frame, self._request.picture, notices, announce
        )
        due = [file for file in self._files(commission) if not self._is_done(file)]
        if crew:
            for number, file in enumerate(due):
                self._write(file, crew, partial(_overall, progress, number, len(due)))
        return Result(
            path=self._destination,
            size=self.size,
            scale=self._frame.scale,
            skipped=not due,
            seconds=time.perf_counter() - began,
            notices=(*notices, *self._encoding.notices(commission.picture)),
            texture=commission.credit,
            references=tuple(reference.name for reference in commission.references),
            surface=commission.palette.surface if commission.palette else None,
            details=tuple(detail.name for detail in commission.details),
            legend=legend(commission) if self._request.sources else {},
        )

    def _files(self, commission: Commission) -> Iterator[_File]:
        encoding = self._encoding
        commission = replace(commission, deep=encoding.is_deep(commission.picture))
        record = make_record(self._scan, commission, self._studio, encoding)
        yield _File(self._destination, encoding, commission, record)
        if self._request.sources is not None:
            colours = [" ".join(entry) for entry in legend(commission).items()]
            yield _File(
                Path(self._request.sources),
                Encoding(formats.PNG),
                replace(commission, deep=False, is_map=True),
                record | {"Encoding": "sources"} | ({"Legend": colours} if colours else {}),
            )

    def _is_done(self, file: _File) -> bool:
        return self._check(file.path, file.encoding.format, file.record)

    def _write(self, file: _File, crew: Crew, progress: Progress) -> None:
        commission, picture = file.commission, file.commission.picture
        tags = Tags(picture.profile, self._frame.ppi, picture.metadata, as_properties(file.record))
        if commission.is_map:
            tags = Tags(None, None, Metadata(), tags.provenance)

        def rows() -> Generator[Pixels, None, None]:
            with rendering(self._scan.name):
                yield from render_rows(crew, commission, progress)

        with closing(rows()) as rendered:
            # Checked again at the end, because a long job gives others time to take the name.
            write(
                rendered,
                commission.layout,
                file.path,
                file.encoding,
                tags,
                last_check=partial(self._is_done, file),
                shrink=self._frame.scale if commission.is_map else 1,
            )
