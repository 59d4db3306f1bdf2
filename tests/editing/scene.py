"""A picture on which a pixel tree makes known mistakes: it merges two worms and misses a small one."""

from functools import cache

import cv2
import numpy as np
import tifffile

from wormsight.geometry.mask import coverage
from wormsight.images.field import Field
from wormsight.pixels.bank import FilterBank
from wormsight.results.batch import segment
from wormsight.train.pixels.recipe import TreeRecipe
from wormsight.train.pixels.training import ScribbleTrainer
from wormsight.worm import Worm

SHAPE = 300, 520
_BLUNT = (0.6, 1, 1, 1, 0.6)
LEFT = Worm.from_clicks([(30, 60), (140, 45), (252, 60)], 16, SHAPE, _BLUNT)
RIGHT = Worm.from_clicks([(248, 60), (360, 75), (470, 60)], 16, SHAPE, _BLUNT)
LONE = Worm.from_clicks([(40, 150), (140, 130), (250, 160)], 16, SHAPE)
SMALL = Worm.from_clicks([(340, 160), (380, 150), (420, 160)], 9, SHAPE)
JOINT = [(250, 40), (250, 60), (250, 80)]
EMPTY_PLACE = [(60, 240), (130, 225), (200, 245), (270, 235)]


def picture(seed=0):
    worms = coverage([worm.mask for worm in (LEFT, RIGHT, LONE, SMALL)], SHAPE) > 0
    signal = cv2.GaussianBlur(worms * 600.0, (0, 0), 0.6)
    return (np.random.default_rng(seed).normal(200, 5, SHAPE) + signal).astype(np.uint16)


@cache
def tree():
    recipe = TreeRecipe(FilterBank(("Gaussian_blur",), 1, 1), min_area=1000, smoothing=0)
    marks = np.where(coverage([worm.mask for worm in (LEFT, RIGHT, LONE, SMALL)], SHAPE), 1, 2)
    return ScribbleTrainer([Field({"signal": picture()})], recipe).train([marks.astype(np.uint8)])


def results(place, count=1):
    (place / "images").mkdir()
    for number in range(count):
        tifffile.imwrite(place / "images" / f"worms {number}.tif", picture(number))
    return segment(place / "images", place / "results", model=tree()).folder


def match(worms, true):
    """The worm that best covers a true one, if any does so well."""
    best = max(worms, key=lambda worm: worm.mask.iou(true.mask), default=None)
    return best if best and best.mask.iou(true.mask) > 0.7 else None
