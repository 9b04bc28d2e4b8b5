"""One output: every check that can be made before the work, and then the work."""

import os
import time
from collections.abc import Collection, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from impasto.errors import ImpastoError, InputError, OptionError, OutputError, RenderError
from impasto.imaging import formats
from impasto.imaging.encoding import Encoding, EncodingOptions
from impasto.imaging.folders import is_tile_folder
from impasto.imaging.picture import Picture
from impasto.imaging.planes import Pixels
from impasto.imaging.region import Size
from impasto.imaging.scan import Scan, Source, open_scan
from impasto.imaging.stream import Layout
from impasto.imaging.tilesets import tiles_of
from impasto.imaging.write import Tags, write
from impasto.jobs.crew import Commission, Crew
from impasto.jobs.provenance import as_properties, make_record, read_record, same_job
from impasto.jobs.sizing import MAX_INPUT_PIXELS, Frame, SizeOptions, check_sizing, frame
from impasto.jobs.strips import Progress, render_bands
from impasto.jobs.studio import Studio


@dataclass(frozen=True)
class Request:
    """What is asked of each picture."""

    scale: float | None
    sizing: SizeOptions
    encoding: EncodingOptions
    overwrite: bool

    def __post_init__(self) -> None:
        check_sizing(self.scale, **self.sizing)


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


def open_input(
    source: Source, scale: float | None, sizing: SizeOptions, studio: Studio
) -> tuple[Scan, Frame]:
    scan = open_scan(source, MAX_INPUT_PIXELS)
    try:
        framed = frame(scan.size, scan.ppi, scale, **sizing)
    except OptionError as error:
        raise OptionError(f"{scan.name}: {error}") from error
    studio.check(framed.scale)
    return scan, framed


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


def file_id(path: Path) -> tuple[int, int] | None:
    """What two names of one file share, whatever their spelling or links."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


class Originals:
    """Files that no output may replace, and the folders that hold them."""

    def __init__(self, paths: Collection[Path]) -> None:
        folders = {folder for path in paths for folder in path.resolve().parents}
        self._ids = set(map(file_id, (*paths, *folders))) - {None}

    def __contains__(self, path: Path) -> bool:
        return file_id(path) in self._ids


class Output:
    """Making one reads the input's header and hash, and raises if the job cannot or must not be done."""

    def __init__(
        self, source: Source, destination: Path, request: Request, studio: Studio, originals: Originals
    ) -> None:
        self._request = request
        self.destination = destination
        self._encoding = Encoding.for_file(destination, **request.encoding)
        self._scan, self.frame = open_input(source, request.scale, request.sizing, studio)
        self._encoding.format.check_size(self.frame.region.size, destination)
        self._record = make_record(self._scan, self.frame, studio, self._encoding)
        self._originals = originals
        try:
            self.is_done = self._check_destination()
        except OSError as error:
            raise OutputError(f"{destination}: {str(error.strerror).lower()}; choose another name") from error

    def _check_destination(self) -> bool:
        """Whether this very result is there already."""
        destination, format = self.destination, self._encoding.format
        places = [destination, *[tiles_of(destination)] * (format == formats.DEEP_ZOOM)]
        for place in places:
            if place in self._originals and not (place.is_dir() and not format.tiled):
                raise OutputError(f"{place}: it is, or holds, an input or a reference; choose another name")
            if place.is_dir() and not (format.tiled and is_tile_folder(place)):
                raise OutputError(
                    f"{place}: a folder has that name; choose another name or remove the folder"
                )
        folder = next(parent for parent in destination.resolve().parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
            raise OutputError(f"{destination}: {folder} is not a folder that can be written; choose another")
        taken = [place for place in places if os.path.lexists(place)]
        if self._request.overwrite or not taken:
            return False
        with suppress(InputError):
            if taken == places and same_job(read_record(destination) or {}, self._record):
                return True
        raise OutputError(
            f"{taken[0]}: it exists and is not this job's result; choose another name or pass --overwrite"
        )

    def foresee(self) -> Result:
        """The result as far as it is known before the work."""
        return Result(
            self.destination, self.frame.region.size, self.frame.scale, self.is_done, 0, self._scan.notices
        )

    def make(self, crew: Crew, progress: Progress) -> Result:
        began = time.perf_counter()
        notices = list(self._scan.notices)
        if not self.is_done:
            picture = Picture.of(self._scan)
            deep = picture.pixels.itemsize > 1
            notices += self._encoding.notices(has_alpha=picture.alpha is not None, input_is_deep=deep)
            layout = Layout(
                self.frame.region.size, picture.channels, self._encoding.is_deep(input_is_deep=deep)
            )
            tags = Tags(picture.profile, self.frame.ppi, picture.metadata, as_properties(self._record))

            def bands() -> Generator[Pixels, None, None]:
                with rendering(self._scan.name):
                    yield from render_bands(
                        crew, Commission(picture, self.frame, layout.dtype), layout, progress
                    )

            with closing(bands()) as rows:
                # A long job gives others time to take the name.
                write(
                    rows, layout, self.destination, self._encoding, tags, last_check=self._check_destination
                )
        return replace(self.foresee(), seconds=time.perf_counter() - began, notices=tuple(notices))
