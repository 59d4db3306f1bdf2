"""A tree, with all that it needs to treat a new image as it treated the training images."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from wormsight.errors import WormsightError
from wormsight.geometry.mask import Shape, pieces_of
from wormsight.geometry.scaling import scaled_shape
from wormsight.images.field import Field
from wormsight.pixels.bank import Attributes, FilterBank
from wormsight.pixels.j48.tree import Tree
from wormsight.pixels.prepare import Levels, background_offset, noise_share, prepared, resized

MAX_VALUES = 2**29  # pixels times planes, in memory at once
MAX_ENLARGEMENT = 8
_FLOOD = 10  # times a typical worm's area


@dataclass(frozen=True)
class Preparation:
    levels: Levels | None
    scale: float = 1.0
    pixel_size: float | None = None  # micrometres, of the images that `scale` was meant for
    longest_side: int | None = None  # if set, it replaces the two above
    noise: float | None = None  # the greatest `noise_share` of the training images
    background: float = 0.0  # their median `background_offset`

    def scale_of(self, field: Field) -> float:
        if self.longest_side:
            return self.longest_side / max(field.shape)
        if self.pixel_size and field.pixel_size:
            return self.scale * field.pixel_size / self.pixel_size
        return self.scale

    def apply(self, field: Field, scale: float | None = None) -> np.ndarray:
        scale = scale or self.scale_of(field)
        if scale > MAX_ENLARGEMENT:
            raise WormsightError(
                f"The image would have to be enlarged {scale:.0f} times for this tree; the limit is"
                f" {MAX_ENLARGEMENT}. Check the pixel size and the worm width."
            )
        shape = scaled_shape(field.shape, scale)
        check_size(shape, planes=8)  # preparing and filtering hold about as much as that
        return prepared(field.image, shape, self.levels)

    def calmed(self, field: Field, shape: Shape) -> Preparation | None:
        """With the levels that give a noisier image the training images' background and noise."""
        image = resized(field.image, shape)
        if not (self.levels and self.noise and (noise := noise_share(image)) > self.noise):
            return None
        sd = self.levels.sd * self.noise / noise
        mean = self.levels.mean + self.background * self.levels.sd - background_offset(image) * sd
        return replace(self, levels=Levels(min(max(mean, 0), 255), sd))


@dataclass(frozen=True)
class Sizes:
    """In pixels of the prepared image. The typical ones are unknown if training showed no whole worm."""

    min_area: float
    typical_area: float | None = None
    typical_width: float | None = None

    def is_flood(self, area: float) -> bool:
        """Whether a region is so large that it is more likely the background than worms that touch."""
        return area > _FLOOD * (self.typical_area or np.inf)


@dataclass(frozen=True)
class TreeSettings:
    preparation: Preparation
    bank: FilterBank
    smoothing: float  # the SD in pixels of a blur of the probabilities; 0 for none
    sizes: Sizes


def worm_probability(tree: Tree, attributes: Attributes, bank: FilterBank, smoothing: float) -> np.ndarray:
    """A float32 plane. Only the attributes that the tree tests are computed."""
    shape = attributes.image.shape
    check_size(shape, len(tree.names))
    planes = np.empty((len(tree.names), attributes.image.size), np.float32)
    for name, plane in attributes.planes(bank, tree.names):
        planes[tree.names.index(name)] = plane.ravel()
    probability = tree.worm_probability(planes.T).astype(np.float32).reshape(shape)
    return cv2.GaussianBlur(probability, (0, 0), smoothing) if smoothing else probability


def regions_of(probability: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The label image of the 8-connected worm regions, and the area of each label (0 for the background)."""
    return pieces_of(probability >= 0.5)


def check_size(shape: Shape, planes: int) -> None:
    if shape[0] * shape[1] * planes > MAX_VALUES:
        raise WormsightError(
            f"The scaled image has {shape[1]} x {shape[0]} pixels; a tree with these attributes takes at most"
            f" {MAX_VALUES / planes / 1e6:.0f} million. Crop the image, or train at a smaller scale."
        )
