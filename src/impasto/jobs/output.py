"""One output: every check that can be made before the work, and then the work."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from impasto.errors import ImpastoError, OptionError, RenderError
from impasto.imaging.encoding import Encoding, EncodingOptions
from impasto.imaging.picture import Picture
from impasto.imaging.planes import Pixels
from impasto.imaging.region import Size
from impasto.imaging.scan import Scan, Source, open_scan
from impasto.imaging.stream import Layout
from impasto.imaging.write import Tags, write
from impasto.jobs.crew import Commission, Crew
from impasto.jobs.destination import Originals, check_destination
from impasto.jobs.provenance import as_properties, make_record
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


class Output:
    """Making one reads the input's header and hash, and raises if the job cannot or must not be done."""

    def __init__(
        self, source: Source, destination: Path, request: Request, studio: Studio, originals: Originals
    ) -> None:
        self._encoding = Encoding.for_file(destination, **request.encoding)
        self._scan, self._frame = open_input(source, request.scale, request.sizing, studio)
        format, size = self._encoding.format, self._frame.region.size
        format.check_size(size, destination)
        self._record = make_record(self._scan, self._frame, studio, self._encoding)
        self._check = partial(
            check_destination, destination, format, self._record, originals, overwrite=request.overwrite
        )
        self.expected = Result(destination, size, self._frame.scale, self._check(), 0, self._scan.notices)
        """The result, as far as it is known before the work."""

    def make(self, crew: Crew, progress: Progress) -> Result:
        if self.expected.skipped:
            return self.expected
        began = time.perf_counter()
        picture, encoding = Picture.of(self._scan), self._encoding
        layout = Layout(self.expected.size, picture.channels, encoding.is_deep(picture))
        tags = Tags(picture.profile, self._frame.ppi, picture.metadata, as_properties(self._record))
        commission = Commission(picture, self._frame, layout.dtype)

        def bands() -> Generator[Pixels, None, None]:
            with rendering(self._scan.name):
                yield from render_bands(crew, commission, layout, progress)

        with closing(bands()) as rows:
            # Checked again at the end, because a long job gives others time to take the name.
            write(rows, layout, self.expected.path, encoding, tags, last_check=self._check)
        notices = (*self.expected.notices, *encoding.notices(picture))
        return replace(self.expected, seconds=time.perf_counter() - began, notices=notices)
