"""What an export says of a worm beyond its outline, so that importing it gives the worm as it was."""

import zlib
from dataclasses import replace

import msgspec
import numpy as np

from wormsight.errors import WormsightError
from wormsight.geometry.mask import Mask
from wormsight.worm import MODEL_DOUBTS, Flag, HeadSource, Point, Worm


class WormAttributes(msgspec.Struct, kw_only=True):
    """The defaults are for other programs' labels."""

    worm: int = 0
    flags: list[str] | dict[str, object] | None = None  # LabelMe's are a mapping
    included: bool = True
    excluded: str = ""
    note: str = ""
    cut: bool = False
    head_confidence: float = 1.0
    head_set_by: HeadSource | None = None
    # A mask does not tell how a coiled worm runs. These hold until another program changes the outline.
    midline_and_widths: list[tuple[float, float, float]] = []
    outline_checksum: int | None = None


def attributes_of(worm: Worm) -> WormAttributes:
    body = np.empty(0) if worm.midline is None or worm.widths is None else np.c_[worm.midline, worm.widths]
    return WormAttributes(
        worm=worm.number,
        flags=sorted(worm.flags),
        included=worm.included,
        excluded=worm.excluded,
        note=worm.note,
        cut=worm.cut,
        head_confidence=float(worm.head_confidence),
        head_set_by=worm.head_set_by,
        midline_and_widths=body.astype(float).round(3).tolist(),
        outline_checksum=_checksum(worm.mask),
    )


def worm_of(mask: Mask, attributes: WormAttributes, head: Point | None) -> Worm:
    if attributes.outline_checksum != _checksum(mask):
        worm = Worm.from_mask(mask, "imported")
    elif len(body := np.array(attributes.midline_and_widths)) < 2:
        worm = Worm(mask, origin="imported")
    elif np.isfinite(body).all() and body[:, 2].max() > 0 and np.ptp(body[:, :2], axis=0).any():
        worm = Worm(mask, body[:, :2], body[:, 2], "imported")
    else:
        raise WormsightError(f"the midline of worm {attributes.worm} is damaged")
    if head:
        by = attributes.head_set_by or ("person" if attributes.head_confidence == 1 else "model")
        worm = worm.with_head_near(head, attributes.head_confidence, by)
    # Flags that only a model or a run's limits set would be lost, and a tangle would then count as a worm.
    flags = set(attributes.flags or ())
    reasons = "" if attributes.included else ";".join(sorted(flags & (MODEL_DOUBTS | {Flag.LIMIT})))
    return replace(
        worm,
        number=attributes.worm,
        excluded=attributes.excluded or reasons,
        note=attributes.note,
        cut=attributes.cut or Flag.EDGE in flags,
        restored=attributes.included and Flag.EDGE in flags,
    )


def _checksum(mask: Mask) -> int:
    box = f"{mask.top} {mask.left} {mask.pixels.shape}".encode()
    return zlib.crc32(box + np.packbits(mask.pixels).tobytes())
