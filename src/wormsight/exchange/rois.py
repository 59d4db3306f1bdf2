"""Reading ImageJ ROIs: outlines as masks, and lines as midlines."""

import base64
import re
import zipfile
from dataclasses import replace
from pathlib import Path, PurePosixPath

import msgspec
from roifile import ROI_TYPE, ImagejRoi

from wormsight.errors import Message, Option, WormsightError
from wormsight.exchange import polygons
from wormsight.exchange.attributes import WormAttributes, worm_of
from wormsight.exchange.labels import Outlines
from wormsight.exchange.lines import width_of_line
from wormsight.exchange.roi_shapes import points_of_roi, rings_of_roi
from wormsight.geometry.curves import spline_through
from wormsight.geometry.midline import STATIONS
from wormsight.images import limits
from wormsight.images.field import Field
from wormsight.segment.watershed.roundness import are_round
from wormsight.worm import Worm

_LINES = (ROI_TYPE.LINE, ROI_TYPE.POLYLINE, ROI_TYPE.FREELINE)
_BACKGROUND = re.compile(r"(background|bg|bkg|bkgd|blank)(?![a-z])", re.IGNORECASE)
_OWN_NAME = re.compile(r"worm (\d{1,9})")
_STATE = re.compile(r"^wormsight: (\S+)$", re.MULTILINE)
_HEAD = re.compile(r"^head: (\S+) (\S+) (\S+)$", re.MULTILINE)


def read_rois(path: Path, field: Field, worm_width: float | None = None) -> Outlines:
    """A ROI's name becomes its worm's note."""
    worms, exported, notes, complete = [], set(), set(), True
    for name, roi in _named_rois(path):
        if roi.roitype in (ROI_TYPE.POINT, ROI_TYPE.ANGLE) or roi.text:
            notes.add("Points, angles and text among the ROIs were left out.")
            continue
        stored = _STATE.search(roi.props or "")
        if roi.roitype in _LINES:
            # People trace midlines on the worms that suit them, so the others must not pass for background.
            complete, points = False, points_of_roi(roi, closed=False)
            drawn = roi.float_stroke_width or roi.stroke_width
            width = worm_width or (drawn if drawn > 3 else None)
            if width is None:
                notes.add(
                    Message(
                        "Lines got their width from the image: check the overlays, or give ",
                        Option("worm-width"),
                        ".",
                    )
                )
                width = width_of_line(field, spline_through(points, STATIONS))
            worm = replace(Worm.from_clicks(points.tolist(), width, field.shape), origin="imported")
        else:
            is_complete, state = _decoded(stored[1]) if stored else (True, WormAttributes())
            worm, complete = _outlined(name, roi, field, state), complete and is_complete
        own = _OWN_NAME.fullmatch(name)
        worms.append(replace(worm, number=int(own[1])) if own else replace(worm, note=name))
        if stored:
            exported.add(worms[-1])
    if not are_round(worms):
        worms = [worm if worm in exported else _unless_background(worm) for worm in worms]
    return Outlines(worms, complete, tuple(notes))


def _decoded(text: str) -> tuple[bool, WormAttributes]:
    """Whether all of the image's worms had an outline, and this one's state."""
    return msgspec.json.decode(base64.b64decode(text), type=tuple[bool, WormAttributes])


def _unless_background(worm: Worm) -> Worm:
    """Those who measure by hand add a patch of background to the worms' outlines."""
    if _BACKGROUND.match(worm.note):
        return replace(worm, rejected=True)
    is_patch = worm.note and are_round([worm])  # or a tightly coiled worm, so it stays in the tables
    return replace(worm, excluded="probably background, and no worm") if is_patch else worm


def _named_rois(path: Path) -> list[tuple[str, ImagejRoi]]:
    limits.check_file(path, limits.MAX_LABEL_BYTES)
    if path.suffix.lower() == ".roi":
        contents = [(path.stem, path.read_bytes())]
    else:
        with zipfile.ZipFile(path) as archive:
            entries = [
                e for e in archive.infolist() if re.search(r"(^|/)(?!\._)[^/]*\.roi$", e.filename, re.I)
            ]
            if not entries and archive.infolist():
                raise WormsightError("the archive holds no ImageJ ROIs")
            limits.check_limit("objects", len(entries), limits.MAX_OBJECTS)
            limits.check_limit("unpacked bytes", sum(e.file_size for e in entries), limits.MAX_LABEL_BYTES)
            contents = [(PurePosixPath(entry.filename).stem, archive.read(entry)) for entry in entries]
    rois = [(name, ImagejRoi.frombytes(content)) for name, content in contents]
    return [(roi.name or name, roi) for name, roi in rois]


def _outlined(name: str, roi: ImagejRoi, field: Field, state: WormAttributes) -> Worm:
    mask = polygons.filled(rings_of_roi(roi), field.shape)
    if not mask.area:
        raise WormsightError(f"the ROI {name!r} covers no pixel of the image")
    if roi.right > 1.1 * field.shape[1] + 2 or roi.bottom > 1.1 * field.shape[0] + 2:
        raise WormsightError(f"the ROI {name!r} runs far past the image's edge, so it is of another image")
    if not (head := _HEAD.search(roi.props or "")):
        return worm_of(mask, state, None)
    if state.head_set_by is None:  # only this property was stored
        state.head_confidence = float(head[3])
    return worm_of(mask, state, (float(head[1]), float(head[2])))
