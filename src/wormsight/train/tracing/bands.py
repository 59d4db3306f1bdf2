"""Examples for the outliner: a band around a slightly wrong trace, and the worm within it."""

import numpy as np
from numpy.random import Generator

from wormsight.geometry.curves import normals, smooth, tangents
from wormsight.geometry.scaling import Pyramid
from wormsight.geometry.straighten import straighten
from wormsight.geometry.tube import tube_mask
from wormsight.segment.tracing.outline import Band, standardised
from wormsight.simulate.noise import log_uniform, wander

_FINE_WIDTH = 24  # pixels across the worm in the mask that the target is read from
_TIP = 8  # stations that are replaced by a straight end


def band_example(
    rng: Generator, image: Pyramid, midline: np.ndarray, widths: np.ndarray
) -> dict[str, np.ndarray | float]:
    width = float(widths.max())
    guess = width * np.exp(rng.normal(-0.04, 0.09 if rng.random() < 0.85 else 0.2))
    band = Band.around(_as_traced(rng, midline, width)[:: rng.choice([-1, 1])], guess)
    values = np.maximum(band.values(image), 0) ** np.exp(rng.normal(0, 0.1), dtype=np.float32)

    zoom, corner = _FINE_WIDTH / width, midline.min(axis=0) - width
    size = ((midline.max(axis=0) + width - corner) * zoom).astype(int)
    mask = tube_mask((midline - corner) * zoom, widths * zoom, (size[1], size[0]))
    curve = (band.curve - corner) * zoom - (mask.left - 1, mask.top - 1)
    body = straighten(np.pad(mask.pixels, 1).view(np.uint8) * np.uint8(255), curve, band.offsets * zoom) / 255
    side = rng.choice([-1, 1])
    return {"band": standardised(values[::side]), "body": body[::side]}


def _as_traced(rng: Generator, midline: np.ndarray, width: float) -> np.ndarray:
    line = smooth(midline, 2)
    error = log_uniform(rng, 0.025, 0.14) * (wander(rng, len(line), rng.uniform(3, 8)) + rng.normal(0, 0.5))
    line = line + normals(line) * width * error[:, None]
    for _ in range(2):
        end = line[-1] - line[-1 - _TIP]
        end += tangents(line)[-1] * width * rng.normal(0, 0.3 if rng.random() < 0.8 else 0.6)
        end += normals(line)[-1] * width * rng.normal(0, 0.06)
        kept = line[:-_TIP]
        forwards = end @ tangents(kept)[-1] > 0
        line = (np.vstack([kept, kept[-1] + end]) if forwards else kept)[::-1]
    return line
