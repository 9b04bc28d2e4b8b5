"""The default model: one network draws a picture of any wear, and texture is moved in bands."""

from impasto.methods.texture.bands import BandModel
from impasto.methods.texture.model import setting
from impasto.raster.planes import Planes
from impasto.raster.wear import Wear


class DrawingModel(BandModel):
    network_names = ("estimator", "upscaler", "fuser")
    input_multiple = 4

    def draw(self, wear: Wear, planes: Planes) -> Planes:
        told = wear._replace(compression=self.style.told(wear.compression))
        return self.networks["upscaler"](planes, setting(*told))
