"""Every measure that can be had here, and the reason for each that cannot."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from statistics import fmean

from impasto.errors import ImpastoError, InputError, ModelError, OptionError, needs_extra
from impasto.evaluation.pixel import SSIM_WINDOW, psnr, ssim
from impasto.pretrained.hub import locate
from impasto.raster.planes import Planes, size_of

HIGHER_IS_BETTER = {"psnr": True, "ssim": True, "niqe": False, "pi": False, "lpips": False, "dists": False}
NIQE_REPOSITORY, NIQE_FILE = "chaofengc/IQA-PyTorch-Weights", "niqe_modelparameters.mat"

Scores = dict[str, float]
Measure = Callable[[Planes, Planes], float]


def format_score(name: str, value: float) -> str:
    return f"{value:.2f}" if name in ("psnr", "niqe", "pi") else f"{value:.3f}"


def mean_scores(rows: Sequence[Mapping[str, float]]) -> Scores:
    """The measures that every row has."""
    return {name: fmean(row[name] for row in rows) for name in rows[0] if all(name in row for row in rows)}


def _ma_score() -> Callable[[Planes], float]:
    """Ma et al. (2017), from pyiqa. Its licence is non-commercial, so only the user may install it."""
    try:
        import pyiqa
        import torch

        metric = pyiqa.create_metric("nrqm", device="cpu")
    except ModuleNotFoundError as error:
        raise ModelError(
            "it needs Ma's score from pyiqa, which is not installed (its licence is non-commercial)"
        ) from error
    except Exception as error:  # pyiqa passes on whatever its downloads raise.
        raise ModelError(f"pyiqa could not load Ma's score ({type(error).__name__})") from error
    return lambda planes: float(metric(torch.from_numpy(planes.copy())[None]))


class Measures:
    """Scores results against truths.

    Measures that are named, or whose model is named, must load. Others are left out if they cannot, and
    `left_out` says why.
    """

    def __init__(
        self,
        names: Sequence[str] = (),
        *,
        shave: int = 0,
        vgg: str | None = None,
        niqe_model: str | None = None,
    ) -> None:
        for name in set(names) - HIGHER_IS_BETTER.keys():
            raise OptionError(f"unknown measure {name!r}; use {', '.join(HIGHER_IS_BETTER)}")
        self.left_out: dict[str, str] = {}
        self._shave, self._vgg, self._niqe_model = shave, vgg, niqe_model
        self._measures: dict[str, Measure] = {}
        insisted = {*names, *["niqe"] * bool(niqe_model), *["lpips", "dists"] * bool(vgg)}
        for name in HIGHER_IS_BETTER:
            try:
                if name in names or not names:
                    self._measures[name] = self._load(name)
            except ImpastoError as error:
                if name in insisted:
                    raise
                self.left_out[name] = str(error)

    def _load(self, name: str) -> Measure:
        match name:
            case "niqe":
                niqe = self._niqe
                return lambda result, _truth: niqe(result)
            case "pi":
                ma, niqe = _ma_score(), self._niqe
                return lambda result, _truth: (10 - ma(result) + niqe(result)) / 2
            case "lpips" | "dists":
                return getattr(self._perceptual, name)
            case _:
                return psnr if name == "psnr" else ssim

    @cached_property
    def _niqe(self) -> Callable[[Planes], float]:
        with needs_extra("eval"):
            from impasto.evaluation.niqe import Niqe

            return Niqe.read(locate(self._niqe_model or NIQE_REPOSITORY, NIQE_FILE))

    @cached_property
    def _perceptual(self) -> object:
        with needs_extra("eval"):
            from impasto.evaluation.perceptual import Perceptual

            return Perceptual(self._vgg or "vgg16")

    def __call__(self, result: Planes, truth: Planes, name: str) -> Scores:
        size = size_of(truth)
        if size_of(result) != size:
            raise InputError(
                f"{name}: it is {size_of(result)} but its truth is {size}; they must be the same size"
            )
        kept = size.region.grown(-self._shave)
        if min(kept.size) < SSIM_WINDOW:
            raise InputError(
                f"{name}: {size} less a shave of {self._shave} leaves under {SSIM_WINDOW} pixels a side"
            )
        scores = {}
        for measure_name, measure in self._measures.items():
            try:
                scores[measure_name] = measure(result[:, *kept.slices], truth[:, *kept.slices])
            except InputError as error:
                self.left_out.setdefault(measure_name, f"{name}: {error}")
        return scores
