"""Cleaning, widening and measuring binary planes."""

import cv2
import numpy as np

from wormsight.geometry.mask import pieces_of


def without_small(plane: np.ndarray, min_area: float) -> np.ndarray:
    if min_area <= 1:
        return plane
    labels, areas = pieces_of(plane)
    return (areas >= min_area)[labels]


def markers_per_piece(pieces: np.ndarray, markers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each piece, how many different markers lie on it, and one of them."""
    both = (pieces > 0) & (markers > 0)
    base, size = int(markers.max()) + 1, int(pieces.max()) + 1
    piece, marker = np.divmod(np.unique(pieces[both].astype(np.int64) * base + markers[both]), base)
    one = np.zeros(size, np.int32)
    one[piece] = marker
    return np.bincount(piece, minlength=size), one


def widened(plane: np.ndarray, radius: int = 1) -> np.ndarray:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)
    return cv2.dilate(plane.view(np.uint8), disc).view(bool)


def depth_of(plane: np.ndarray) -> np.ndarray:
    """Each pixel's distance to the nearest one that is not set."""
    return cv2.distanceTransform(plane.view(np.uint8), cv2.DIST_L2, 5)
