"""One output: every check that can be made before the work, and then the work."""

import time
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from impasto.errors import require
from impasto.files import formats
from impasto.files.encoding import Encoding
from impasto.files.metadata import Metadata
from impasto.files.scan import Source
from impasto.files.staging import real_path
from impasto.files.write import Tags, write
from impasto.jobs.destination import Originals, check_destination
from impasto.jobs.input import Input
from impasto.jobs.proof import A4, Proof
from impasto.jobs.provenance import Record, as_properties, make_record
from impasto.jobs.sizing import printed_size
from impasto.methods.protocol import Method
from impasto.options import EncodingOptions, Options, Progress, only
from impasto.options.layout import DEFAULT_PPI
from impasto.raster.planes import Pixels
from impasto.raster.region import Size
from impasto.render.executor import Executor
from impasto.render.plan import Plan, Summary
from impasto.render.renderer import rendering
from impasto.render.strips import render_rows


@dataclass(frozen=True)
class Result(Summary):
    """What became of one picture."""

    path: Path
    size: Size
    scale: float
    skipped: bool
    """Whether the file was there already, from the same input and settings."""
    seconds: float
    gpu: str | None
    """The kind of GPU that the networks ran on, if this machine used one."""
    printed: str | None
    """A print's real size in words, in the unit that was given."""


@dataclass(frozen=True)
class _File:
    """The enlargement, its proof, or its map of sources."""

    path: Path
    plan: Plan
    encoding: Encoding
    record: Record
    tags: Tags
    shrink: float = 1


def _overall(progress: Progress, number: int, count: int, done: float) -> None:
    progress((number + done) / count)


def _check_map(path: Path, destination: Path) -> None:
    require(formats.by_suffix(path) == formats.PNG, f"{path}: the map of sources is a PNG; name it so")
    same = str(real_path(path)).casefold() == str(real_path(destination)).casefold()
    require(not same, f"{path}: the result has that name too; choose another for the map")


class Output:
    """Making one reads the input's header, and raises if that rules the job out."""

    def __init__(self, source: Source, destination: Path, options: Options, originals: Originals) -> None:
        self._destination, self._options = destination, options
        self._check = partial(check_destination, originals=originals, overwrite=options["overwrite"])
        self._proof = Proof(options["ppi"] or DEFAULT_PPI) if options["proof"] else None
        lossless = dict.fromkeys(("format", "quality", "pyramid", "base_url")) if self._proof else {}
        self._encoding = Encoding.for_file(destination, **only(options, EncodingOptions) | lossless)
        self._input = Input(source)
        self.size = self._proof.size if self._proof else self._input.geometry(options).sheet.extent.size
        self.work = max(self.size.area, self._input.scan.size.area)
        """In pixels. A print that is resampled down has more in its input."""
        self._encoding.limits.check_size(self.size, destination)
        if options["sources"] is not None:
            _check_map(Path(options["sources"]), destination)

    def make(self, method: Method[Any], executor: Executor | None, progress: Progress) -> Result:
        """Without an executor, everything is decided and checked, and nothing is written."""
        began = time.perf_counter()
        with ThreadPoolExecutor(1) as thread:  # Hashing a large file takes longer than planning it.
            thread.submit(lambda: self._input.scan.identity)
            plan = self._input.plan(method, self._options)
        files = list(self._files(plan))
        losses = list(self._encoding.notices(plan.picture, files[0].tags.provenance))
        due = [file for file in files if not self._is_done(file)]
        if executor:
            for number, file in enumerate(due):
                self._write(file, executor, partial(_overall, progress, number, len(due)))
        summary = plan.summary()
        summary = replace(
            summary,
            notices=(*summary.notices, *losses),
            legend=summary.legend if self._options["sources"] else {},
        )
        seconds, gpu = time.perf_counter() - began, method.gpu if executor and due else None
        printed = printed_size(plan.geometry, self._options)
        printed = f"an A4 proof for {printed}" if self._proof else printed
        return Result(
            self._destination, self.size, plan.geometry.scale, not due, seconds, gpu, printed, **vars(summary)
        )

    def _files(self, plan: Plan) -> Iterator[_File]:
        source, encoding, options = self._input, self._encoding, self._options
        picture, geometry = plan.picture, plan.geometry
        record = make_record(source, plan, encoding, options)
        tags = Tags(
            picture.profile,
            geometry.ppi,
            picture.metadata,
            as_properties(record),
            encoding.linear_profile(picture),
            geometry.sheet.page,
        )
        if self._proof:
            tags = replace(tags, ppi=(self._proof.ppi, self._proof.ppi), page=A4)
        depth = 16 if encoding.is_16bit(picture) else 8
        yield _File(self._destination, replace(plan, depth=depth), encoding, record, tags)
        if options["sources"] is not None and (source_map := plan.source_map()):
            record = make_record(source, source_map, encoding, options) | {"Encoding": "sources"}
            tags = Tags(None, None, Metadata(), as_properties(record))
            source_map = replace(
                source_map, geometry=replace(geometry, sheet=replace(geometry.sheet, colour=()))
            )
            yield _File(
                Path(options["sources"]), source_map, Encoding(formats.PNG), record, tags, geometry.scale
            )

    def _is_done(self, file: _File) -> bool:
        return self._check(file.path, file.encoding.format, file.record)

    def _rows(self, plan: Plan, executor: Executor, progress: Progress) -> Generator[Pixels, None, None]:
        with rendering(self._input.scan.name):
            if self._proof:
                facts = f"{printed_size(plan.geometry, self._options)}, {plan.geometry.scale:.3g}×"
                title = self._input.scan.identity.name, facts, plan.summary().texture
                yield self._proof.draw(plan, self._options, title, executor, progress)
                return
            with closing(render_rows(executor, plan, progress)) as rendered:
                yield from plan.geometry.sheet.lay_out(rendered, plan.layout)

    def _write(self, file: _File, executor: Executor, progress: Progress) -> None:
        def last_check() -> None:
            progress(1)  # Some encoders only start after the last row, and `progress` may cancel the job.
            self._is_done(file)  # A long job gives others time to take the name.

        with closing(self._rows(file.plan, executor, progress)) as rendered:
            write(
                rendered,
                replace(file.plan.layout, size=self.size),
                file.path,
                file.encoding,
                file.tags,
                last_check=last_check,
                shrink=file.shrink,
            )
