"""A result in memory, in the form that its input had."""

from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from impasto.files.icc import srgb_profile
from impasto.files.scan import Source
from impasto.raster.planes import Pixels
from impasto.render.plan import Plan


def in_form_of(source: Source, pixels: Pixels, plan: Plan) -> NDArray[Any] | PIL.Image.Image:
    pixels, profile = plan.picture.as_stored(plan.geometry.sheet.lay_out_whole(pixels, plan.layout))
    is_flat = pixels.shape[2] == 1 and not (isinstance(source, np.ndarray) and source.ndim == 3)
    array = pixels[..., 0] if is_flat else pixels
    if isinstance(source, PIL.Image.Image):
        image = PIL.Image.fromarray(array)
        image.info["icc_profile"] = profile or srgb_profile(grey=pixels.shape[2] < 3)
        if plan.geometry.ppi:
            image.info["dpi"] = plan.geometry.ppi
        return image
    if isinstance(source, np.ndarray) and source.dtype.kind == "f":
        return (array / np.float32(np.iinfo(array.dtype).max)).astype(source.dtype, copy=False)
    return array
