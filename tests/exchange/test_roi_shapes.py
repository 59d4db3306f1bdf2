"""The areas are those of the masks that ImageJ 1.53t fills for the same ROIs."""

import numpy as np
import pytest
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from wormsight.errors import WormsightError
from wormsight.exchange.polygons import filled
from wormsight.exchange.roi_shapes import rings_of_roi

KNOTS = np.column_stack(
    [[12, 40, 70, 100, 125, 148, 128, 100, 70, 42, 25, 15], [60, 35, 55, 75, 50, 40, 64, 88, 70, 49, 58, 66]]
)
CURVES = [0, 10, 50, 3, 40, 10, 90, 100, 150, 40, 2, 110, 100, 70, 70, 1, 40, 52, 4]


def area(roi):
    return filled(rings_of_roi(roi), (120, 160)).area


def composite(path):
    return ImagejRoi(roitype=ROI_TYPE.RECT, multi_coordinates=np.array(path, np.float32))


def test_a_fitted_spline():
    roi = ImagejRoi.frompoints(KNOTS)
    assert area(roi) == 1680
    roi.options |= ROI_OPTIONS.SPLINE_FIT
    assert area(roi) == pytest.approx(1940, abs=3)


def test_curves_ovals_and_round_corners():
    assert area(composite(CURVES)) == pytest.approx(1821, rel=0.01)
    box = {"left": 20, "top": 30, "right": 120}
    assert area(ImagejRoi(roitype=ROI_TYPE.OVAL, bottom=43, **box)) == 1024
    assert area(ImagejRoi(roitype=ROI_TYPE.RECT, bottom=50, rounded_rect_arc_size=18, **box)) == 1932


def test_a_damaged_path_is_refused():
    with pytest.raises(WormsightError, match="damaged"):
        area(composite([1, 5, 5, 4]))
