"""Small views of pictures, and whether two of them show the same worms in the same places."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from wormsight.errors import WormsightError
from wormsight.geometry.mask import Shape
from wormsight.images.appearance import darkness_of_objects, reduced, signal_colour, thumbnail
from wormsight.images.field import ChannelSource, FieldSource
from wormsight.images.formats import open_image
from wormsight.images.read import read_pixels

_CAPTIONS = 0.15  # the share of the height, at the top and the bottom, where an export has its scale bar
_FAINTEST = 0.08  # of the strongest detail; what is fainter may blur away with the focus
_SIGNATURE = 16  # cells along a side
_JPEG = (".jpg", ".jpeg")
_SMALLEST = 16  # pixels along the side of a picture that can be compared


def pixels_of(source: FieldSource, channel: ChannelSource) -> np.ndarray | None:
    """None for a file that cannot be read, which reading the field will report."""
    try:
        with open_image(channel.path) as file:
            return read_pixels(file, source, channel)
    except WormsightError:
        return None


class Signature(NamedTuple):
    """Both are the same whatever a picture's size, depth and light."""

    objects: np.ndarray  # where it has detail, which is alike for two views of one field
    grain: np.ndarray  # the sign of its finest detail, in which the background outweighs any worms


def signature(source: FieldSource, shape: Shape) -> Signature | None:
    path, pixels = source.path, None
    if path.suffix.lower() in _JPEG and min(shape) >= 32 * _SIGNATURE:  # several times as fast
        scale = cv2.IMREAD_REDUCED_GRAYSCALE_8 if min(shape) >= 1024 else cv2.IMREAD_REDUCED_GRAYSCALE_4
        pixels = cv2.imdecode(np.fromfile(path, np.uint8), scale | cv2.IMREAD_IGNORE_ORIENTATION)
    if pixels is None and (pixels := pixels_of(source, source.channels[0])) is None:
        return None
    small = np.atleast_3d(reduced(pixels, (8 * _SIGNATURE, 8 * _SIGNATURE)))
    fine, middle, coarse = (np.atleast_3d(cv2.blur(small, (size, size))) for size in (2, 4, 8))
    objects = _resized(np.abs(fine - coarse).sum(axis=2), (_SIGNATURE,) * 2)
    grain = np.sign((fine[::4, ::4] - middle[::4, ::4]).sum(axis=2))
    return Signature(_unit(objects.ravel()), grain.ravel().astype(np.int8))


class Look:
    def __init__(self, path: Path, pixels: np.ndarray) -> None:
        self.small, self.shape, self.type = thumbnail(pixels), pixels.shape, pixels.dtype
        self.is_lossy = path.suffix.lower() in _JPEG
        self.is_for_display = self.is_lossy or path.suffix.lower() in (".png", ".bmp")
        self.plane = self.small.mean(axis=2) if pixels.ndim == 3 else self.small
        step = max(1, max(pixels.shape[:2]) // 512)
        self._sample = pixels[::step, ::step].copy()

    @cached_property
    def _grid(self) -> np.ndarray:
        band = int(_CAPTIONS * len(self._sample))
        return (
            np.atleast_3d(self._sample[band : len(self._sample) - band]).sum(axis=2, dtype=np.float32).ravel()
        )

    @cached_property
    def colour(self) -> str | None:
        """Of a fluorescence picture's signal."""
        return signal_colour(self._sample) if self._sample.ndim == 3 else None

    @cached_property
    def darkness(self) -> float:
        """Of its objects: above 0 in bright-field, and 0 without any."""
        return darkness_of_objects(self.plane)

    @cached_property
    def detail(self) -> np.ndarray:
        return _detail(self.plane)

    @property
    def signal(self) -> float:
        """The light above the background, which focusing does not change."""
        return float(np.maximum(self.plane - np.median(self.plane), 0).mean())

    @property
    def has_grain(self) -> bool:
        """Enough grey levels that another picture cannot follow them by chance."""
        return len(np.unique(self._grid[::7])) > 64

    def is_stored_like(self, other: Look) -> bool:
        return (self.shape, self.type, self.is_lossy) == (other.shape, other.type, other.is_lossy)

    def is_a_rescaling_of(self, other: Look) -> bool:
        """Whether its values follow from the other's, pixel by pixel and noise and all."""

        def follows(step: int) -> bool:
            own, theirs = self._grid[::step], other._grid[::step]
            return bool((np.diff(own[np.lexsort((own, theirs))]) >= 0).all())

        return self.shape[:2] == other.shape[:2] and follows(101) and follows(1)  # most fail the quick test


def likeness(first: Look, second: Look) -> float:
    """From 0 to 1: how far two pictures have their objects in the same places, in any light."""
    if first.plane.shape != second.plane.shape:
        return 0.0
    a, b = first.detail, second.detail
    # A reporter in a few cells has no worm's outline, but lies where the worms are.
    near_a, near_b = (_detail(np.sqrt(_nearby(x * x)), 1, 12) for x in (a, b))
    return max(abs(correlation(a, b)), correlation(near_a, near_b))


class Imitation:
    """A picture, beside the best imitation of it that can be mixed from others.

    One that was `exported` may have gained captions, and lost what is faint.
    """

    def __init__(self, picture: Look, others: Sequence[Look], exported: bool = False) -> None:
        size = min(look.plane.shape for look in (picture, *others))
        band = int(_CAPTIONS * size[0]) * exported

        def detail(plane: np.ndarray) -> np.ndarray:
            return np.atleast_3d(_detail(_resized(plane, size)[band : size[0] - band]))

        self._seen = detail(picture.small if len(others) > 1 else picture.plane)
        basis = np.dstack([detail(other.plane) for other in others])
        rows, seen = (planes.reshape(-1, planes.shape[2]) for planes in (basis, self._seen))
        weights = np.maximum(np.linalg.lstsq(rows.T @ rows, rows.T @ seen, rcond=1e-5)[0], 0)
        self._mixed = (rows @ weights.astype(np.float32)).reshape(self._seen.shape)
        self._faintest = 0.25 if exported else _FAINTEST
        (height, width), (other_height, other_width) = picture.shape[:2], others[0].shape[:2]
        fits = abs(height * other_width / (width * other_height) - 1) < 0.03 and min(size) >= _SMALLEST
        self.agreement = correlation(self._seen, self._mixed) if fits else 0.0

    @property
    def is_one_scene(self) -> bool:
        """A shared background proves nothing, so neither may have anything that the other lacks."""
        return (
            self.agreement > 0.7
            and not _is_an_object(_lacking(self._seen, self._mixed))
            and not _is_an_object(_lacking(self._mixed, self._seen, self._faintest))
        )


def is_only_background(picture: Look, others: Sequence[Look]) -> bool:
    """Whether all that it shows is also in fields with other worms. One of those may hide a part of it."""
    own, lacking = picture.detail, np.ones(picture.plane.shape, bool)
    band = int(_CAPTIONS * len(own))
    for other in (other.detail for other in others if other.shape == picture.shape):
        if _is_an_object(_lacking(other, own)[band : len(own) - band]):
            lacking &= _lacking(own, other)
    return not _is_an_object(lacking)


def _lacking(a: np.ndarray, b: np.ndarray, faintest: float = _FAINTEST) -> np.ndarray:
    """Where `a` has detail, and `b` has none or other."""
    aa, bb, ab = (_nearby(np.atleast_3d(x * y).sum(axis=2)) for x, y in ((a, a), (b, b), (a, b)))
    strength = np.sqrt(aa)
    quiet, strongest = np.percentile(strength[::2, ::2], [10, 99.9])
    return (strength > max(4 * quiet, faintest * strongest)) & (ab <= 0.5 * strength * np.sqrt(bb))


def _is_an_object(pixels: np.ndarray) -> bool:
    return bool(np.count_nonzero(pixels) > 12)


def _resized(pixels: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    return cv2.resize(pixels, (shape[1], shape[0]), interpolation=cv2.INTER_AREA)


def _detail(plane: np.ndarray, fine: float = 1, coarse: float = 4) -> np.ndarray:
    return cv2.GaussianBlur(plane, (0, 0), fine) - cv2.GaussianBlur(plane, (0, 0), coarse)


def _nearby(plane: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(plane, (0, 0), 3)


def _unit(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean()
    return centred / max(float(np.linalg.norm(centred)), 1e-20)


def correlation(a: np.ndarray, b: np.ndarray) -> float:
    return float(_unit(a.ravel()) @ _unit(b.ravel()))
