"""The methods `hft` and `esr` (Yang et al., AAAI 2016)."""

from dataclasses import dataclass

from impasto.files.picture import Picture
from impasto.files.scan import Scan
from impasto.methods.selfsimilar.render import SelfSimilarPainter
from impasto.methods.selfsimilar.settings import SelfSimilarity
from impasto.options import Options
from impasto.render.plan import Fields, OutputGeometry, Plan
from impasto.render.renderer import Renderer


@dataclass(frozen=True, eq=False)
class SelfSimilarPlan(Plan):
    settings: SelfSimilarity
    seed: int

    def record(self) -> Fields:
        """The settings are stated even when they are the defaults."""
        return {**super().record(), "SelfSimilarity": str(self.settings)}


class SelfSimilarMethod:
    gpu = None

    def __init__(self, *, epitomic: bool) -> None:
        self._epitomic = epitomic

    def plan(
        self, scan: Scan, picture: Picture, geometry: OutputGeometry, options: Options
    ) -> SelfSimilarPlan:
        return SelfSimilarPlan(
            picture, geometry, options["self_similarity"] or SelfSimilarity(), options["seed"]
        )

    def renderer(self, plan: SelfSimilarPlan) -> Renderer:
        pixels, size = plan.picture.pixels, plan.geometry.size
        paint = SelfSimilarPainter(pixels, size, plan.settings, epitomic=self._epitomic, seed=plan.seed)
        return Renderer.finishing(plan, paint)
