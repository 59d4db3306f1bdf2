"""Writing worms as a set of ImageJ ROIs."""

import base64
import io
import re
import zipfile
from collections import Counter
from collections.abc import Sequence

import msgspec
import numpy as np
from roifile import ROI_TYPE, ImagejRoi

from wormsight.exchange import polygons
from wormsight.exchange.attributes import attributes_of
from wormsight.worm import Worm

_MOVE_TO, _LINE_TO, _CLOSE = 0, 1, 4  # the steps of a composite ROI's path
_RED = b"\xff\xff\0\0"  # alpha first
_MOST_POINTS = 2**15 - 1  # that a plain polygon's header can count


def roi_set(worms: Sequence[Worm], complete: bool = True) -> bytes:
    """A ZIP for ImageJ's ROI Manager, which lists each ROI under its entry's name."""
    content, seen = io.BytesIO(), Counter[str]()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for worm in worms:
            name = worm.note if worm.origin == "imported" and worm.note else f"worm {worm.number}"
            entry = re.sub(r"[/\\\x00-\x1f]", "_", name)[:100]
            seen[entry] += 1
            entry += f" (worm {worm.number})" if seen[entry] > 1 else ""
            archive.writestr(f"{entry}.roi", _roi(worm, name, complete).tobytes())
    return content.getvalue()


def _roi(worm: Worm, name: str, complete: bool) -> ImagejRoi:
    rings, mask = polygons.rings_of(worm.mask), worm.mask
    if len(rings) == 1 and len(rings[0]) <= _MOST_POINTS:
        roi = ImagejRoi.frompoints(rings[0], name=name)
        roi.roitype = ROI_TYPE.TRACED
    else:
        path = [
            number
            for first, *others in rings
            for number in (_MOVE_TO, *first, *(n for point in others for n in (_LINE_TO, *point)), _CLOSE)
        ]
        roi = ImagejRoi(roitype=ROI_TYPE.RECT, name=name, shape_roi_size=len(path))
        roi.multi_coordinates = np.array(path, np.float32)
    roi.left, roi.top, roi.right, roi.bottom = mask.left, mask.top, mask.right, mask.bottom
    # In base 64, since ImageJ would take a backslash in a property for an escape.
    state = base64.b64encode(msgspec.json.encode((complete, attributes_of(worm)))).decode()
    roi.props = f"wormsight: {state}\n"
    if not worm.included:
        roi.stroke_color = _RED
    if worm.midline is not None:
        roi.props += f"head: {worm.midline[0, 0]:.1f} {worm.midline[0, 1]:.1f} {worm.head_confidence:.3f}\n"
    return roi
