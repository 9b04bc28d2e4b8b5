"""The files that a job reads, and that no output may therefore replace."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from impasto.files.folders import images_in, is_folder
from impasto.files.scan import Source, paths_among
from impasto.jobs.destination import Originals
from impasto.jobs.provenance import read_record
from impasto.options import OPTIONS, Options


def _files_at(path: Path, output_names: set[str]) -> Iterator[Path]:
    """An earlier result that lies in a folder of references is not one of them."""
    if not is_folder(path):
        return iter([path])
    images = images_in(path, lambda *_: None)  # The references' reader tells the user.
    return (image for image in images if not (image.name in output_names and read_record(image)))


def originals_of(sources: Iterable[Source], destinations: Iterable[Path], options: Options) -> Originals:
    """The inputs, and all that the options name."""
    inputs = [option for option in OPTIONS.values() if option.names_input]
    named = paths_among(value for option in inputs for value in option.values(options.get(option.name)))
    output_names = {path.name for path in (*destinations, *paths_among([options["sources"]]))}
    return Originals([*sources, *(file for path in named for file in _files_at(path, output_names))])
