"""The one way in. Python programs, the command line, the viewer and `eval` all enlarge through it."""

import os
import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, nullcontext
from copy import copy
from pathlib import Path
from typing import Any, Self, Unpack, overload

import PIL.Image
from numpy.typing import NDArray

from impasto.errors import InputError, PassedOver, needs_extra, require
from impasto.files.scan import Source, StrPath
from impasto.host import library_call
from impasto.jobs.batch import Outcome, run_batch
from impasto.jobs.in_memory import in_form_of
from impasto.jobs.input import Input
from impasto.jobs.naming import assign, unused_name
from impasto.jobs.originals import originals_of
from impasto.jobs.output import Output, Result
from impasto.jobs.preview import Preview
from impasto.methods.catalogue import CATALOGUE
from impasto.methods.reduction import OrReducing
from impasto.methods.selfsimilar.epitome import Epitome
from impasto.methods.selfsimilar.settings import SelfSimilarity
from impasto.options import (
    OPTIONS,
    BatchOptions,
    FileCall,
    FileOptions,
    ImageCall,
    ImageOptions,
    Options,
    Strengths,
    UpscalerCall,
    UpscalerOptions,
    only,
    refuse_others,
    resolve,
)
from impasto.options.layout import WAYS_TO_SIZE, papers
from impasto.render.executor import Executor, on_this_machine
from impasto.render.renderer import rendering
from impasto.render.strips import render_whole

__all__ = ["Epitome", "Input", "Preview", "Result", "SelfSimilarity", "Upscaler", "upscale", "upscale_file"]

References = Source | Iterable[Source] | None


class Upscaler:
    """Reads a model and references once, and enlarges any number of images with them.

    `references` are sharp images to take texture from, or folders to pick them from. A `scale` given here
    serves the calls that give no size of their own. `impasto.options` describes every option.
    """

    def __init__(self, references: References = None, **options: Unpack[UpscalerCall]) -> None:
        refuse_others(options, UpscalerCall)
        resolved = resolve({**options, "references": references})
        self._own = {name: resolved.get(name) for name in (*options, "references")}
        with library_call():
            self._method = OrReducing(CATALOGUE[resolved["method"]](resolved))

    def adjusted(self, **options: Unpack[Strengths]) -> Self:
        """With other strengths. It shares the model and the references, so nothing is read again."""
        refuse_others(options, Strengths)
        other = copy(self)
        other._own = self._own | options
        return other

    def _resolve(self, scale: float | None, options: Mapping[str, Any], group: type) -> Options:
        """One call's options, together with this upscaler's own."""
        refuse_others(options, group)
        given = {**options, "scale": scale}
        if not any(OPTIONS[name].values(given.get(name)) for name in WAYS_TO_SIZE):
            del given["scale"]
        return resolve(self._own | given)

    def _executor(self, options: Options) -> AbstractContextManager[Executor]:
        if options["cluster"] is None:
            return on_this_machine(self._method.renderer)
        with needs_extra("cluster"):
            from impasto.render.cluster import on_cluster
        return on_cluster(self._method.renderer, options["cluster"])

    def _writer(self, options: Options) -> AbstractContextManager[Executor | None]:
        return nullcontext() if options["dry_run"] else self._executor(options)

    @overload
    def upscale(
        self, image: PIL.Image.Image, scale: float | None = None, **options: Unpack[ImageOptions]
    ) -> PIL.Image.Image: ...
    @overload
    def upscale(
        self, image: NDArray[Any] | StrPath, scale: float | None = None, **options: Unpack[ImageOptions]
    ) -> NDArray[Any]: ...
    def upscale(
        self, image: Source, scale: float | None = None, **options: Unpack[ImageOptions]
    ) -> NDArray[Any] | PIL.Image.Image:
        """Enlarge in memory.

        A Pillow image gives a Pillow image, and an array gives an array of its own type and channels.
        A path gives an array in the file's own depth and colour space.
        """
        resolved, opened = self._resolve(scale, options, ImageOptions), Input(image)
        with library_call(), self._executor(resolved) as executor:
            plan = opened.plan(self._method, resolved)
            for notice in plan.notices:
                warnings.warn(f"{opened.scan.name}: {notice}", stacklevel=2)
            with rendering(opened.scan.name):
                return in_form_of(image, render_whole(executor, plan), plan)

    @library_call()
    def preview(
        self, image: Source | Input, scale: float | None = None, **options: Unpack[ImageOptions]
    ) -> Preview:
        """Plan an enlargement, and render parts of it on demand. Previews of one `Input` share its pixels."""
        resolved = self._resolve(scale, options, ImageOptions)
        opened = image if isinstance(image, Input) else Input(image)
        return Preview(opened.scan.name, opened.plan(self._method, resolved), self._method.renderer)

    @library_call()
    def upscale_file(
        self, source: Source, destination: StrPath, scale: float | None = None, **options: Unpack[FileOptions]
    ) -> Result:
        """Enlarge into a file, in memory that does not grow with its size.

        The file appears only when it is complete, with the source's profile and credits and a record of
        how it was made. If that very result is there already, nothing is done. With `proof`,
        that file is written and not `destination`.
        """
        resolved = self._resolve(scale, options, FileOptions)
        path = Path(resolved["proof"] or destination)
        output = Output(source, path, resolved, originals_of([source], [path], resolved))
        with self._writer(resolved) as executor:
            return output.make(self._method, executor, resolved["progress"])

    def upscale_files(
        self,
        inputs: StrPath | Iterable[StrPath],
        folder: StrPath | None = None,
        scale: float | None = None,
        **options: Unpack[BatchOptions],
    ) -> dict[Path, Outcome]:
        """Enlarge files, and the images in folders, into a folder or else beside themselves.

        Each input maps to its result, or to the error that stopped it and no other. Calling again resumes.
        A picture in a folder whose format cannot be read is left out, with a warning.
        """
        is_range = len(papers(self._resolve(scale, options, BatchOptions))) > 1
        require(not is_range, "several print sizes make several files; use Upscaler.upscale_range")
        return dict(self._outcomes(inputs, folder, scale, options))

    def upscale_range(
        self,
        inputs: StrPath | Iterable[StrPath],
        folder: StrPath | None = None,
        **options: Unpack[BatchOptions],
    ) -> dict[Path, list[Outcome]]:
        """As `upscale_files`, for several sizes in `print_size`. Each input maps to their outcomes."""
        refuse_others(options, BatchOptions)
        results: dict[Path, list[Outcome]] = {}
        for path, outcome in self._outcomes(inputs, folder, None, options):
            results.setdefault(path, []).append(outcome)
        return results

    def _outcomes(
        self,
        inputs: StrPath | Iterable[StrPath],
        folder: StrPath | None,
        scale: float | None,
        options: BatchOptions,
    ) -> Iterator[tuple[Path, Outcome]]:
        output = None if folder is None else f"{Path(folder)}{os.sep}"
        with closing(self.upscale_each(inputs, output, scale, **options)) as outcomes:
            for path, outcome in outcomes:
                if isinstance(outcome, PassedOver):
                    warnings.warn(str(outcome), stacklevel=3)
                else:
                    yield path, outcome

    def upscale_each(
        self,
        inputs: StrPath | Iterable[StrPath],
        output: str | None = None,
        scale: float | None = None,
        **options: Unpack[FileOptions],
    ) -> Generator[tuple[Path, Outcome], None, None]:
        """As `upscale_files`, but each input is yielded with its outcome as soon as that is known.

        `output` is read as the command's `-o` is: it names one input's result, or else a folder.
        With several print sizes, an input is yielded once for each.
        A picture in a folder whose format cannot be read is yielded with `PassedOver`.
        """
        resolved = self._resolve(scale, options, FileOptions)
        paths = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else [*map(Path, inputs)]
        unread: dict[Path, InputError] = {}
        with library_call():
            assignments = assign(paths, output, resolved, unread.__setitem__)
            yield from unread.items()
            if not assignments:
                raise InputError(f"{', '.join(map(str, paths))}: no images there to enlarge")
            with self._writer(resolved) as executor:
                yield from run_batch(assignments, resolved, self._method, executor)

    def unused_name(
        self, source: StrPath, folder: StrPath, scale: float | None = None, **options: Unpack[FileOptions]
    ) -> Path:
        """The name in a folder that the command would give this result, with a number if that is taken."""
        return unused_name(Path(source), Path(folder), self._resolve(scale, options, FileOptions))


@overload
def upscale(
    image: PIL.Image.Image,
    scale: float | None = None,
    references: References = None,
    **options: Unpack[ImageCall],
) -> PIL.Image.Image: ...
@overload
def upscale(
    image: NDArray[Any] | StrPath,
    scale: float | None = None,
    references: References = None,
    **options: Unpack[ImageCall],
) -> NDArray[Any]: ...
def upscale(
    image: Source, scale: float | None = None, references: References = None, **options: Unpack[ImageCall]
) -> NDArray[Any] | PIL.Image.Image:
    """Enlarge one image in memory, by 8 unless a size is given. See `Upscaler` and its `upscale`."""
    refuse_others(options, ImageCall)
    upscaler = Upscaler(references, **only(options, UpscalerOptions))
    return upscaler.upscale(image, scale, **only(options, ImageOptions))


def upscale_file(
    source: Source,
    destination: StrPath,
    scale: float | None = None,
    references: References = None,
    **options: Unpack[FileCall],
) -> Result:
    """Enlarge one image into a file, by 8 unless a size is given. See `Upscaler` and its `upscale_file`."""
    refuse_others(options, FileCall)
    upscaler = Upscaler(references, **only(options, UpscalerOptions))
    return upscaler.upscale_file(source, destination, scale, **only(options, FileOptions))
