"""The marker-controlled watershed."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from wormsight.geometry.mask import Mask, Shape, pieces_of
from wormsight.segment.maps import MapEdits, Maps
from wormsight.segment.watershed.outlines import full_size_masks
from wormsight.segment.watershed.pieces import depth_of, markers_per_piece, widened, without_small
from wormsight.segment.watershed.planes import Planes, planes_of
from wormsight.segment.watershed.settings import SplitSettings
from wormsight.worm import Worm

Basis = Literal["stroke", "seed", "piece", "unseeded"]


class Basin(NamedTuple):
    mask: Mask
    basis: Basis  # what made it an object; `unseeded` foreground is none, by the settings


def split_regions(
    maps: Maps, map_edits: MapEdits, image_shape: Shape, settings: SplitSettings, keep: Sequence[Worm]
) -> list[Basin]:
    """The objects in the maps, at the image's full resolution, other than the worms in `keep`."""
    planes = planes_of(maps, map_edits, image_shape, settings, keep)
    markers, bases = _markers(planes, settings)
    markers[planes.kept & planes.foreground & ~planes.cut] = len(bases) + 1
    labels = _flooded(markers, maps, planes, settings)
    if planes.cut.any():
        _refill_cuts(labels, planes)
    labels[labels > len(bases)] = 0
    masks = full_size_masks(labels, maps.foreground, planes.threshold, image_shape)
    return [Basin(mask, bases[label - 1]) for label, mask in masks.items()]


def _markers(planes: Planes, settings: SplitSettings) -> tuple[np.ndarray, list[Basis]]:
    """A label image of where each object starts, and the basis of each label from 1."""
    markers, areas = pieces_of(planes.forced)
    bases: list[Basis] = ["stroke"] * (len(areas) - 1)

    def add(pieces: np.ndarray, chosen: np.ndarray, basis: Basis) -> None:
        if chosen.any():
            numbers = np.where(chosen, len(bases) + np.cumsum(chosen), 0).astype(np.int32)
            np.maximum(markers, numbers[pieces], out=markers)
            bases.extend([basis] * int(chosen.sum()))

    if planes.seed.any():
        # A stroke joins the seeds that it touches. Several strokes on one seed replace it, and so split it.
        seeds, areas = pieces_of(planes.seed)
        strokes, stroke = markers_per_piece(seeds, markers)
        np.maximum(markers, np.where(strokes == 1, stroke, 0)[seeds], out=markers)
        add(seeds, (strokes == 0) & (areas >= max(settings.min_seed, 1)), "seed")

    free = without_small(planes.foreground & ~planes.cut & ~planes.taken, settings.min_foreground)
    pieces, areas = pieces_of(free)
    empty = (markers_per_piece(pieces, markers)[0] == 0) & (areas > 0)
    wanted = np.full(len(areas), settings.unseeded_pieces)
    wanted[pieces[widened(planes.cut)]] = True  # a person who cuts something off means it to stand alone
    add(pieces, empty & wanted, "piece")
    add(pieces, empty & ~wanted, "unseeded")
    return markers, bases


def _flooded(markers: np.ndarray, maps: Maps, planes: Planes, settings: SplitSettings) -> np.ndarray:
    pieces, _ = pieces_of(planes.foreground & ~planes.cut)
    count, marker = markers_per_piece(pieces, markers)
    labels = marker[pieces]
    if count.max() > 1:
        from skimage.segmentation import watershed

        shared = (count > 1)[pieces]
        labels[shared] = watershed(_surface(maps, planes, settings), markers, 2, mask=shared)[shared]
    return labels


def _surface(maps: Maps, planes: Planes, settings: SplitSettings) -> np.ndarray:
    """Low inside objects and high between them."""
    if settings.surface == "probability":
        surface = maps.boundary * planes.band + planes.boundary - maps.seed - maps.foreground
    else:
        surface = -depth_of(planes.foreground & ~planes.boundary & ~planes.cut)
    # Outside the boundary runs a gutter, along which one object would flow round its neighbours.
    sure = planes.foreground & ((maps.foreground > 0.5) | planes.forced)
    surface[~sure | (planes.band & (depth_of(sure) <= depth_of(planes.band) + 1))] = surface.max()
    return surface


def _refill_cuts(labels: np.ndarray, planes: Planes) -> None:
    """The pixels under a cut go to whatever is nearest, so that a thick brush takes no area away."""
    from scipy.ndimage import distance_transform_edt

    box = Mask.of(widened(planes.cut)).box
    nearest = distance_transform_edt(planes.cut[box], return_distances=False, return_indices=True)
    labels[box] = labels[box][tuple(nearest)] * planes.foreground[box]
