"""The attributes that a choice of filter families and scales gives, under Weka's names and in its order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from wormsight.errors import WormsightError
from wormsight.pixels.filters import entropy, gaussian, oriented, smoothing, window

FAMILIES = (
    "Gaussian_blur",
    "Sobel_filter",
    "Hessian",
    "Difference_of_gaussians",
    "Membrane_projections",
    "Variance",
    "Mean",
    "Minimum",
    "Maximum",
    "Median",
    "Anisotropic_diffusion",
    "Bilateral",
    "Lipschitz",
    "Kuwahara",
    "Gabor",
    "Derivatives",
    "Laplacian",
    "Structure",
    "Entropy",
    "Neighbors",
)
MAX_SIGMA = 128


class Filter(NamedTuple):
    """`function(image, *arguments)` gives one plane for each name."""

    names: list[str]
    function: Callable[..., Iterable[np.ndarray]]
    arguments: tuple[float, ...] = ()


@dataclass(frozen=True)
class FilterBank:
    families: tuple[str, ...] = ("Entropy",)
    min_sigma: int = 1
    max_sigma: int = 16

    def __post_init__(self) -> None:
        if unknown := [family for family in self.families if family not in FAMILIES]:
            raise WormsightError(f"No filter family is called {unknown[0]!r}. Use {', '.join(FAMILIES)}.")
        if not 1 <= self.min_sigma <= self.max_sigma <= MAX_SIGMA:
            raise WormsightError(f"The sigma range must rise and lie between 1 and {MAX_SIGMA}.")

    @classmethod
    def named(cls, families: Iterable[str], min_sigma: int, max_sigma: int) -> FilterBank:
        """From names as people type them: in any case, with spaces, or "all"."""
        known = {family.lower(): family for family in FAMILIES}
        chosen = tuple(known.get(name.strip().lower().replace(" ", "_"), name.strip()) for name in families)
        return cls(FAMILIES if "all" in map(str.lower, chosen) else chosen, min_sigma, max_sigma)

    @property
    def names(self) -> list[str]:
        return [name for item in self.filters() for name in item.names]

    def filters(self) -> list[Filter]:
        doublings = (self.max_sigma // self.min_sigma).bit_length()
        scales = [float(self.min_sigma << doubling) for doubling in range(doublings)]
        chosen = [item for item in _every_filter(scales) if item.names[0].startswith(self.families)]
        return [Filter(["original"], lambda image: [image]), *chosen]


_ADDED_IN_TURN = ("Entropy", "Variance", "Hessian", "Laplacian")
SUBSETS = {
    number: FilterBank(_ADDED_IN_TURN[:count], *sigmas)
    for number, (count, sigmas) in enumerate(product((1, 2, 3, 4), ((1, 16), (16, 32))), start=1)
}
RANKING_BANK = FilterBank(FAMILIES, 16, 32)


def _every_filter(scales: list[float]) -> Iterator[Filter]:
    """The order decides ties in the tree."""
    for setting in oriented.GABOR_SETTINGS:
        yield Filter([_name("Gabor", plane, *setting) for plane in (1, 2)], oriented.gabor, setting)
    for pair in product(map(int, scales), (0.1, 0.35)):
        yield Filter([_name("Anisotropic_diffusion_20", *pair, "0.9_1.0")], smoothing.diffusion, pair)
    for radii in product((5.0, 10.0), (50.0, 100.0)):
        yield _single("Bilateral", smoothing.bilateral, *radii)
    for slope in (5.0, 10.0, 15.0, 20.0, 25.0):
        yield _single("Lipschitz_true_true", smoothing.lipschitz, slope)
    for criterion in range(3):
        yield _single("Kuwahara_19_ 10", oriented.kuwahara, criterion)
    if scales[0] < 2:
        yield from _edges(0.0)
    for scale in scales:
        yield from _at_scale(scale, [finer for finer in scales if finer < scale])
    yield Filter([f"Membrane_projections_{plane}_19_1" for plane in range(6)], oriented.membrane_projections)
    for step in map(int, scales):
        yield Filter([_name("Neighbors", step, plane) for plane in range(8)], window.neighbours, (step,))


def _at_scale(scale: float, finer_scales: list[float]) -> Iterator[Filter]:
    yield _single("Gaussian_blur", gaussian.blur, scale)
    yield from _edges(scale)
    for finer in finer_scales:
        yield _single("Difference_of_gaussians", gaussian.difference_of_gaussians, scale, finer)
    for statistic in (window.variance, window.mean, window.minimum, window.maximum, window.median):
        yield _single(statistic.__name__.title(), statistic, scale)
    names = [_name("Derivatives", order, order, scale) for order in gaussian.DERIVATIVE_ORDERS]
    yield Filter(names, gaussian.derivatives, (scale,))
    yield _single("Laplacian", gaussian.laplacian, scale)
    pairs = product(gaussian.INTEGRATION_SCALES, ("largest", "smallest"))
    yield Filter(
        [_name("Structure", which, scale, wide) for wide, which in pairs], gaussian.structure, (scale,)
    )
    radius = int(scale)
    yield Filter([_name("Entropy", radius, top) for top in entropy.CEILINGS], entropy.entropy, (radius,))


def _edges(scale: float) -> Iterator[Filter]:
    yield _single("Sobel_filter", gaussian.sobel, scale)
    yield Filter([f"Hessian{plane}_{scale}" for plane in gaussian.HESSIAN_PLANES], gaussian.hessian, (scale,))


def _single(prefix: str, function: Callable[..., gaussian.Planes], *arguments: float) -> Filter:
    return Filter([_name(prefix, *arguments)], function, arguments)


def _name(*parts: object) -> str:
    return "_".join(map(str, parts))


class Attributes:
    """Of one prepared 8-bit image. With `keep`, no plane is computed twice."""

    def __init__(self, image: np.ndarray, keep: bool = False) -> None:
        self.image = image
        self._keep = keep
        self._kept: dict[str, np.ndarray] = {}

    def planes(
        self, bank: FilterBank, names: Sequence[str] | None = None
    ) -> Iterator[tuple[str, np.ndarray]]:
        """Float32 planes with their names, in the bank's order. Only the filters behind `names` are run."""
        wanted = set(bank.names if names is None else names)
        for item in bank.filters():
            if wanted.isdisjoint(item.names):
                continue
            found = self._kept
            if not all(name in found for name in item.names):
                planes = (np.asarray(p, np.float32) for p in item.function(self.image, *item.arguments))
                found = dict(zip(item.names, planes, strict=True))
                if self._keep:
                    self._kept.update(found)
            yield from ((name, found[name]) for name in item.names if name in wanted)

    def rows(self, bank: FilterBank, pixels: np.ndarray) -> np.ndarray:
        """A row for each of the flat pixel indices, and a column for each attribute."""
        return np.stack([plane.ravel()[pixels] for _, plane in self.planes(bank)], axis=1)
