"""The Python interface."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypedDict, Unpack, cast, overload

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from impasto.imaging.encoding import EncodingOptions
from impasto.imaging.icc import srgb_profile
from impasto.imaging.picture import Picture
from impasto.imaging.planes import Pixels
from impasto.imaging.scan import Source, StrPath
from impasto.jobs.crew import Commission
from impasto.jobs.destination import Originals
from impasto.jobs.hiring import hire
from impasto.jobs.output import Output, Request, Result, open_input, rendering
from impasto.jobs.sizing import SizeOptions, check_sizing
from impasto.jobs.strips import Progress, render_whole
from impasto.jobs.studio import Studio

__all__ = ["Result", "Upscaler", "upscale", "upscale_file"]


class MethodOptions(TypedDict, total=False):
    """See `Upscaler`."""

    method: str
    texture: float
    seed: int
    model: StrPath | None
    device: str
    cluster: str | None


class FileOptions(SizeOptions, EncodingOptions, total=False):
    overwrite: bool
    progress: Progress


class ImageCall(MethodOptions, SizeOptions): ...


class FileCall(MethodOptions, FileOptions): ...


def _take(options: Any, kind: Any) -> Any:
    """Remove and return the options that a TypedDict names."""
    return {name: options.pop(name) for name in kind.__annotations__ if name in options}


def _refuse_unknown(options: Iterable[str]) -> None:
    for name in options:
        raise TypeError(f"unexpected keyword argument {name!r}")


class Upscaler:
    """Reads a model and references once, and enlarges any number of images with them.

    Args:
        references: Sharp images to take texture from. Without any, nothing is invented.
        scale: The factor for calls that give no size of their own; 8 by default.
        method: `texture` (Zhang et al., ECCV 2020) or `bicubic`.
        texture: How strongly texture is laid, from 0 (nothing invented) to 2.
        seed: Picks among equally good matches. The same seed repeats a result.
        model: A file from `impasto train`, in place of the shipped one.
        device: `auto`, `cpu`, `cuda`, `rocm` or `directml`.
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
        model: StrPath | None = None,
        device: str = "auto",
        cluster: str | None = None,
    ) -> None:
        check_sizing(scale)
        single = isinstance(references, str | os.PathLike | np.ndarray | PIL.Image.Image)
        listed = cast("list[Source]", [references] if single else list(references or ()))  # type: ignore[arg-type]
        self._studio = Studio(listed, method, texture, seed, model, device)
        self._scale, self._cluster = scale, cluster

    def _request(self, scale: float | None, options: Any) -> Request:
        sizing, encoding = _take(options, SizeOptions), _take(options, EncodingOptions)
        overwrite = options.pop("overwrite", False)
        _refuse_unknown(options)
        if scale is None and all(sizing.get(name) is None for name in ("width", "height", "print_size")):
            scale = self._scale
        return Request(scale, sizing, encoding, overwrite)

    @overload
    def upscale(
        self, image: PIL.Image.Image, scale: float | None = None, **options: Unpack[SizeOptions]
    ) -> PIL.Image.Image: ...
    @overload
    def upscale(
        self, image: NDArray[Any] | StrPath, scale: float | None = None, **options: Unpack[SizeOptions]
    ) -> NDArray[Any]: ...
    def upscale(
        self, image: Source, scale: float | None = None, **options: Unpack[SizeOptions]
    ) -> NDArray[Any] | PIL.Image.Image:
        """Enlarge in memory.

        A Pillow image gives a Pillow image, and an array gives an array of its own type and channels.
        A path gives an array in the file's own depth and colour space.
        """
        _refuse_unknown(options.keys() - SizeOptions.__annotations__)
        request = self._request(scale, options)
        scan, frame = open_input(image, request.scale, request.sizing, self._studio)
        for notice in scan.notices:
            warnings.warn(f"{scan.name}: {notice}", stacklevel=2)
        picture = Picture.of(scan)
        commission = Commission(picture, frame, np.uint16 if picture.is_deep else np.uint8)
        with hire(self._studio, self._cluster) as crew, rendering(scan.name):
            pixels = render_whole(crew, commission)
        if isinstance(image, PIL.Image.Image):
            return _as_pillow(pixels, picture.profile, frame.ppi)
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
        sources = [Path(source)] if isinstance(source, str | os.PathLike) else []
        output = Output(
            source, Path(destination), request, self._studio, Originals(sources + self._studio.protected)
        )
        with hire(self._studio, self._cluster) as crew:
            return output.make(crew, progress)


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
    return Upscaler(references, **_take(options, MethodOptions)).upscale(image, scale, **options)


def upscale_file(
    source: Source,
    destination: StrPath,
    scale: float | None = None,
    references: References = None,
    **options: Unpack[FileCall],
) -> Result:
    """Enlarge one image into a file, by 8 unless a size is given. See `Upscaler` and its `upscale_file`."""
    upscaler = Upscaler(references, **_take(options, MethodOptions))
    return upscaler.upscale_file(source, destination, scale, **cast("FileOptions", options))
