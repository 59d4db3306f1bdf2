"""Connected pieces of a binary plane."""

import cv2
import numpy as np


def pieces_of(plane: np.ndarray, connectivity: int = 8) -> tuple[np.ndarray, np.ndarray]:
    """The label image, and each label's area. Label 0 is the rest, and its area is given as 0."""
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(
        plane.view(np.uint8), connectivity=connectivity
    )
    areas = statistics[:, cv2.CC_STAT_AREA]
    areas[0] = 0
    return labels, areas
