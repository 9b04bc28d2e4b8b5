"""The Python interface."""

import os
import warnings
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypedDict, Unpack, cast, overload

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from impasto.errors import ImpastoError
from impasto.files.encoding import EncodingOptions
from impasto.files.icc import srgb_profile
from impasto.files.picture import Picture
from impasto.files.scan import Source, StrPath
from impasto.jobs.batch import run_batch
from impasto.jobs.destination import Originals
from impasto.jobs.hiring import hire
from impasto.jobs.naming import assign
from impasto.jobs.output import Output, Result, open_input, rendering
from impasto.jobs.request import PictureOptions, Request, take
from impasto.jobs.sizing import SizeOptions, check_sizing
from impasto.jobs.strips import Progress, render_whole
from impasto.jobs.studio import Studio
from impasto.methods.selfsimilar.epitome import Epitome
from impasto.methods.selfsimilar.settings import SelfSimilarity
from impasto.raster.planes import Pixels

__all__ = ["Epitome", "Result", "SelfSimilarity", "Upscaler", "upscale", "upscale_file"]


class MethodOptions(TypedDict, total=False):
    """See `Upscaler`."""

    method: str
    texture: float
    seed: int
    surface: str
    reference_ppi: float | Sequence[float] | None
    sizes: StrPath | None
    model: StrPath | None
    device: str
    self_similarity: SelfSimilarity | None
    cluster: str | None


class ImageOptions(SizeOptions, PictureOptions): ...


class BatchOptions(SizeOptions, EncodingOptions, total=False):
    overwrite: bool
    progress: Progress


class FileOptions(BatchOptions, PictureOptions, total=False):
    sources: StrPath | None
    """A PNG to draw in which reference each area took its texture from, and how strongly."""


class ImageCall(MethodOptions, ImageOptions): ...


class FileCall(MethodOptions, FileOptions): ...


def _refuse_unknown(options: Iterable[str]) -> None:
    for name in options:
        raise TypeError(f"unexpected keyword argument {name!r}")


class Upscaler:
    """Reads a model and references once, and enlarges any number of images with them.

    Args:
        references: Sharp images to take texture from, or folders to pick them from.
        scale: The factor for calls that give no size of their own; 8 by default.
        method: `texture` (Zhang et al., ECCV 2020), `esr` or `hft` (Yang et al., AAAI 2016), or `bicubic`.
        texture: How strongly texture is laid, from 0 (nothing invented) to 2.
        seed: Picks among equally good matches. The same seed repeats a result.
        surface: The built-in texture, used without references: `canvas`, `panel`, `paper` or `auto`.
        reference_ppi: Pixels per inch of canvas, for all references or for each. It needs `painting_size`.
        sizes: A CSV of real sizes, for inputs and references, in place of those two.
        model: A file from `impasto train`, in place of the shipped one.
        device: `auto`, `cpu`, `cuda`, `rocm` or `directml`.
        self_similarity: The parameters of `esr` and `hft`.
        cluster: The address of a Dask scheduler whose workers are to do the rendering.
    """

    def __init__(
        self,
        references: Source | Iterable[Source] | None = None,
        *,
        scale: float | None = None,
        method: str = "texture",
        texture: float = 1.0,
        seed: int = 0,
        surface: str = "auto",
        reference_ppi: float | Sequence[float] | None = None,
        sizes: StrPath | None = None,
        model: StrPath | None = None,
        device: str = "auto",
        self_similarity: SelfSimilarity | None = None,
        cluster: str | None = None,
    ) -> None:
        check_sizing(scale)
        single = isinstance(references, str | os.PathLike | np.ndarray | PIL.Image.Image)
        listed = cast("list[Source]", [references] if single else list(references or ()))  # type: ignore[arg-type]
        self._studio = Studio(
            listed,
            method=method,
            strength=texture,
            seed=seed,
            surface=surface,
            reference_ppi=reference_ppi,
            sizes=sizes,
            model=model,
            device=device,
            self_similarity=self_similarity,
        )
        self._scale, self._cluster = scale, cluster

    def _request(self, scale: float | None, options: Any) -> Request:
        if scale is None and all(options.get(name) is None for name in ("width", "height", "print_size")):
            scale = self._scale
        request = Request.take(scale, options)
        _refuse_unknown(options)
        return request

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
        _refuse_unknown(options.keys() - ImageOptions.__annotations__)
        request = self._request(scale, options)
        scan, frame = open_input(image, request)
        notices = list(scan.notices)
        with hire(self._studio, self._cluster) as crew:
            commission = self._studio.commission(
                scan, Picture.of(scan), frame, request.picture, notices, crew.prepare
            )
            for notice in notices:
                warnings.warn(f"{scan.name}: {notice}", stacklevel=2)
            with rendering(scan.name):
                pixels = render_whole(crew, commission)
        if isinstance(image, PIL.Image.Image):
            return _as_pillow(pixels, commission.picture.profile, frame.ppi)
        return _as_array(pixels, image)

    def upscale_file(
        self, source: Source, destination: StrPath, scale: float | None = None, **options: Unpack[FileOptions]
    ) -> Result:
        """Enlarge into a file, in memory that does not grow with its size.

        The file appears only when it is complete, with the source's profile and credits and a record of
        how it was made. If that very result is there already, nothing is done.
        """
        progress = options.pop("progress", lambda _done: None)
        request = self._request(scale, options)
        originals = Originals([source, request.picture.get("protect"), *self._studio.originals])
        output = Output(source, Path(destination), request, self._studio, originals)
        with hire(self._studio, self._cluster) as crew:
            return output.make(crew, progress)

    def upscale_files(
        self,
        inputs: StrPath | Iterable[StrPath],
        folder: StrPath | None = None,
        scale: float | None = None,
        **options: Unpack[BatchOptions],
    ) -> dict[Path, Result | ImpastoError]:
        """Enlarge files, and the images in folders, into a folder or else beside themselves.

        Each input maps to its result, or to the error that stopped it and no other. Calling again resumes.
        """
        progress = options.pop("progress", lambda _done: None)
        request = self._request(scale, options)
        paths = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else [*map(Path, inputs)]
        assignments = assign(paths, None if folder is None else f"{Path(folder)}{os.sep}", request)
        with (
            hire(self._studio, self._cluster) as crew,
            closing(run_batch(assignments, request, self._studio, crew, progress)) as batch,
        ):
            return {assignment.source: result for assignment, result in batch}


def _as_array(pixels: Pixels, like: NDArray[Any] | StrPath) -> NDArray[Any]:
    flat = like.ndim == 2 if isinstance(like, np.ndarray) else pixels.shape[2] == 1
    array = pixels[..., 0] if flat else pixels
    if isinstance(like, np.ndarray) and like.dtype.kind == "f":
        return (array / np.float32(np.iinfo(array.dtype).max)).astype(like.dtype, copy=False)
    return array


def _as_pillow(pixels: Pixels, profile: bytes | None, ppi: tuple[float, float] | None) -> PIL.Image.Image:
    image = PIL.Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    image.info["icc_profile"] = profile or srgb_profile(grey=pixels.shape[2] < 3)
    if ppi:
        image.info["dpi"] = ppi
    return image


References = Source | Iterable[Source] | None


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
    image: Source, scale: float | None = None, references: References = None, **options: Any
) -> NDArray[Any] | PIL.Image.Image:
    """Enlarge one image in memory, by 8 unless a size is given. See `Upscaler` and its `upscale`."""
    return Upscaler(references, **take(options, MethodOptions)).upscale(image, scale, **options)


def upscale_file(
    source: Source,
    destination: StrPath,
    scale: float | None = None,
    references: References = None,
    **options: Unpack[FileCall],
) -> Result:
    """Enlarge one image into a file, by 8 unless a size is given. See `Upscaler` and its `upscale_file`."""
    upscaler = Upscaler(references, **take(options, MethodOptions))
    return upscaler.upscale_file(source, destination, scale, **cast("FileOptions", options))
