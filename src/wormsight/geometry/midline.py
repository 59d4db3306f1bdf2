"""From a mask to a sub-pixel midline that reaches both tips, and the widths along it."""

import cv2
import numpy as np

from wormsight.geometry.curves import curve_length, normals, resample, smooth
from wormsight.geometry.mask import Mask
from wormsight.geometry.straighten import sample, straighten
from wormsight.geometry.tube import tube_mask

STATIONS = 101  # points on a stored midline
_MARGIN = 3
_STEP = 0.25  # pixels between the samples that look for an edge


def midline_of(mask: Mask) -> tuple[np.ndarray, np.ndarray] | None:
    """Evenly spaced midline points and widths, either end first. None for an object with no long axis."""
    pixels = np.pad(mask.pixels, _MARGIN).view(np.uint8)
    depth = cv2.distanceTransform(pixels, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    radius = float(depth.max())
    path = _longest_skeleton_path(pixels, depth, radius)
    if len(path) < 4 or curve_length(path) < 2 * radius:
        return None
    body = pixels.astype(np.float32)
    count = int(np.clip(3 * curve_length(path) / radius, 12, 300))
    line = smooth(resample(path, count), 3)
    for _ in range(3):
        # A skeleton veers into a corner at a blunt end, so each end is cut back and found anew.
        line, widths = (smooth(values, 2)[2:-2] for values in _centred(body, radius, line))
        # A tip that touches the worm's own body ends there.
        middle = tube_mask(line[1:-1], widths[1:-1] + 1, body.shape)
        free = body.copy()
        np.copyto(free[middle.box], 0, where=middle.pixels)
        line = resample(_to_tip(free, _to_tip(free, line, radius)[::-1], radius), count)
    line = resample(smooth(line, 1), STATIONS)
    widths = _without_pixel_steps(_centred(body, radius, line)[1], curve_length(line) / STATIONS)
    return line + np.array([mask.left, mask.top]) - _MARGIN, widths


def _without_pixel_steps(widths: np.ndarray, spacing: float) -> np.ndarray:
    """The steps would inflate the greatest width. The tips, where width changes fast, keep their detail."""
    fine, coarse = smooth(widths, 2), smooth(widths, float(np.clip(12 / spacing, 3, 8)))
    middle = np.sin(np.linspace(0, np.pi, len(widths))) ** 2
    return np.maximum(fine + middle * (coarse - fine), 0.5)


def _longest_skeleton_path(pixels: np.ndarray, depth: np.ndarray, radius: float) -> np.ndarray:
    """A loop, where a worm touches itself, is opened at its thinnest place."""
    from scipy.sparse import coo_array, csgraph
    from scipy.spatial import KDTree
    from skimage.morphology import skeletonize

    # Pinholes would each make a loop, and a thick mask is slow to thin.
    shrink = max(1, int(radius / 5))
    soft = cv2.GaussianBlur(pixels * 255, (0, 0), max(0.3, radius / 12))
    points = np.argwhere(skeletonize(soft[::shrink, ::shrink] > 127))
    if len(points) < 2:
        return points
    a, b = KDTree(points).query_pairs(1.5, output_type="ndarray").T
    thickness = depth[tuple(points.T * shrink)]
    cost = 1 / (1 + thickness[a] + thickness[b])
    tree = csgraph.minimum_spanning_tree(coo_array((cost, (a, b)), shape=(len(points),) * 2))
    tree = tree + tree.T  # once, and not in each search
    pieces = csgraph.connected_components(tree, connection="strong")[1]
    end = int(np.argmax(pieces == np.bincount(pieces).argmax()))
    for _ in range(2):
        order, parents = csgraph.breadth_first_order(tree, end)
        end = order[-1]
    path = [end]
    while parents[path[-1]] >= 0:
        path.append(parents[path[-1]])
    return points[path, ::-1] * float(shrink)


def _distance_to_edge(values: np.ndarray) -> np.ndarray:
    """For each column of samples that run outwards, where they first fall through one half."""
    values = np.concatenate([values, np.zeros_like(values[:1])])
    np.maximum(values[0], 0.51, out=values[0])
    outside, columns = np.argmax(values < 0.5, axis=0), np.arange(values.shape[1])
    before, after = values[outside - 1, columns], values[outside, columns]
    return (outside - 1 + (before - 0.5) / (before - after)) * _STEP


def _centred(body: np.ndarray, radius: float, line: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point moved to the middle of its cross-section, and that section's length."""
    offsets = np.arange(0, 2 * radius + 2, _STEP)
    sections = straighten(body, line, np.concatenate([-offsets, offsets])).reshape(2, len(offsets), -1)
    left, right = map(_distance_to_edge, sections)
    # Where the worm touches itself, a section runs on into the other stretch of body.
    limit = 1.5 * np.minimum(left, right) + 2
    left, right = np.minimum(left, limit), np.minimum(right, limit)
    return line + normals(line) * ((right - left) / 2)[:, None], left + right


def _to_tip(body: np.ndarray, line: np.ndarray, radius: float) -> np.ndarray:
    """The line, continued at its last point to the end of the mask, bending with the tip."""
    direction = line[-1] - line[-3]
    heading = np.arctan2(direction[1], direction[0])
    turns = np.linspace(-0.6, 0.6, 25)
    reach = np.arange(0, 3 * radius + 3, _STEP)[:, None]
    x, y = np.cos(heading + turns), np.sin(heading + turns)
    distances = _distance_to_edge(sample(body, line[-1, 0] + reach * x, line[-1, 1] + reach * y))
    best = np.argmax(distances * np.cos(turns) ** 3)
    return np.vstack([line, line[-1] + distances[best] * np.array([x[best], y[best]])])
