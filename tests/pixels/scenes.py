"""Small fluorescence pictures of worms at chosen places, and scribbles on them."""

import cv2
import numpy as np

from wormsight.geometry.mask import coverage
from wormsight.images.field import Field
from wormsight.worm import Worm

SHAPE = (200, 300)


def worm_at(x, y):
    return Worm.from_clicks([(x, y), (x + 40, y + 8), (x + 80, y - 8), (x + 120, y)], 12, SHAPE)


def field_of(worms, seed=0, gain=1.0):
    random = np.random.default_rng(seed)
    glow = coverage((worm.mask for worm in worms), SHAPE) * random.uniform(150, 450, SHAPE)
    return Field({"red": (gain * (glow + random.normal(100, 4, SHAPE))).astype(np.uint16)})


def scribbles_on(worms):
    """Along each midline, in a ring around each worm, and on one line of plain background."""
    bodies = coverage((worm.mask for worm in worms), SHAPE)
    marks = np.zeros(SHAPE, np.uint8)
    marks[np.abs(cv2.distanceTransform(1 - bodies, cv2.DIST_L2, 3) - 2.5) < 1] = 2
    marks[190:194] = 2
    return cv2.polylines(marks, [worm.midline[5:-5].round().astype(np.int32) for worm in worms], False, 1, 2)
