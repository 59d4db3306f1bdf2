"""Labelled images, reduced once to what scenes are made from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wormsight.geometry.mask import Mask, Shape, coverage
from wormsight.geometry.scaling import Pyramid, rescaled_points, resized
from wormsight.geometry.taper import taper_at
from wormsight.geometry.tube import tube_mask
from wormsight.measure.background import surely_empty
from wormsight.segment.network import Network
from wormsight.segment.tone import TonedPyramid
from wormsight.segment.tracing.strip import within
from wormsight.segment.tracing.trace import head_logit
from wormsight.simulate.skins import Skin, lifted_skin
from wormsight.train.examples import Example
from wormsight.worm import Worm

_KEPT_WIDTH = 26  # pixels across a worm: the most that a scene needs
_LEAST_FIT = 0.9  # a mask that its own tube fits worse than this is torn, or has eggs stuck to it
_LEAST_ROUGH_FIT = 0.8
_STOUTEST_ROUGH = 7.5  # length / width; a stouter rough label takes in ground, or a second worm
_ROUGH_SKIN = 0.85  # of a rough label's width is surely worm
_BLACK = 0.02
_SURE_LOGIT = 2.0


@dataclass(frozen=True, eq=False)
class Label:
    midline: np.ndarray
    widths: np.ndarray
    head_first: bool
    cut: bool


@dataclass(frozen=True, eq=False)
class Source:
    image: Pyramid  # light from just above 0 to about 1
    known: np.ndarray  # 1 where the labels tell worm from background
    labels: list[Label]
    width: float  # of its median worm
    skins: list[Skin]
    worm_level: float  # as `Optics.level`
    glows: bool
    collection: int
    rough: bool  # the labels say which worms there are, but not exactly where their edges lie

    @cached_property
    def as_seen(self) -> Pyramid:
        """The image as a model in use gets it."""
        return TonedPyramid(self.image.level(1))


def source_of(example: Example, usual_width: float, tracer: Network | None, rough: bool) -> Source:
    """`usual_width` stands in where the image has no worm. A `tracer` supplies the heads that labels lack."""
    record, pixels = example.record, example.read().image
    good = [worm for worm in record.real_worms if _is_tube(worm, record.shape, rough)]
    poor = [worm for worm in record.real_worms if worm not in good]
    if tracer and not rough:
        seen = TonedPyramid(pixels)
        good = [worm if worm.head_is_sure else _with_modelled_head(worm, tracer, seen) for worm in good]
    width = float(np.median([worm.width for worm in good])) if good else usual_width
    scale = min(1.0, _KEPT_WIDTH / width)
    image = Pyramid(pixels.astype(np.float32)).at(scale)
    low, high = np.percentile(image, [0.02, 99.98])
    image = np.maximum((image - low) / max(high - low, 1e-9), 0).astype(np.float32) + _BLACK

    def area_of(masks: list[Mask]) -> np.ndarray:
        return resized(np.float32(255) * (coverage(masks, record.shape) > 0), image.shape) > 127

    labelled = area_of([worm.mask for worm in good])
    known = ~area_of([*(worm.mask for worm in poor), *record.ignored])
    if not record.complete:
        known &= surely_empty(image, labelled, width * scale)
    labels = [
        Label(
            rescaled_points(worm.midline, record.shape, image.shape),
            worm.widths * scale,
            worm.head_is_sure,
            worm.cut or not within(worm.midline, record.shape, margin=2).all(),
        )
        for worm in good
        if worm.midline is not None and worm.widths is not None
    ]
    inside, around = _levels(image, labelled)
    glows = inside > 1.1 * around
    skins = [
        Skin(
            lifted_skin(image, label.midline, label.widths * (_ROUGH_SKIN if rough else 1)),
            taper_at(label.widths, len(label.widths)),
            worm.length / worm.width,
            label.head_first,
            glows,
        )
        for worm, label in zip(good, labels, strict=True)
        if not label.cut
    ]
    level = inside - around if glows else inside / around
    known = (known | labelled).astype(np.float32)
    return Source(
        Pyramid(image), known, labels, width * scale, skins, level, glows, example.collection, rough
    )


def _is_tube(worm: Worm, shape: Shape, rough: bool) -> bool:
    if worm.midline is None or worm.widths is None:
        return False
    if rough and not worm.cut and worm.length < _STOUTEST_ROUGH * worm.width:
        return False
    return tube_mask(worm.midline, worm.widths, shape).iou(worm.mask) >= (
        _LEAST_ROUGH_FIT if rough else _LEAST_FIT
    )


def _with_modelled_head(worm: Worm, tracer: Network, image: Pyramid) -> Worm:
    """Taught back under every distortion, the heads that a model is sure of steady its other guesses."""
    assert worm.midline is not None
    logit = head_logit(tracer, image, worm.midline, worm.width)
    return worm.with_head_near(worm.midline[0 if logit > 0 else -1]) if abs(logit) > _SURE_LOGIT else worm


def _levels(image: np.ndarray, labelled: np.ndarray) -> tuple[float, float]:
    """The light on the worms, and on the background between them."""
    rows, columns = np.nonzero(labelled)
    if not len(rows) or labelled.all():
        return 0.4, 1.0
    box = np.s_[max(rows.min() - 1, 0) : rows.max() + 2, max(columns.min() - 1, 0) : columns.max() + 2]
    return float(np.median(image[labelled])), float(np.median(image[box][~labelled[box]]))
