"""Local entropy, by a histogram that slides along each row.

With counts n that sum to N, the entropy is (N log N - sum of n log n) / N. A pixel that enters or leaves
the window changes one term, so no histogram is ever scanned. The sums are integers in fixed point: they
do not drift, and N rides along in their low bits.
"""

import numpy as np
from numba import njit

from wormsight.pixels.prepare import stretched

# Weka calls these numbers of bins, but only leaves out the grey levels from that number up.
CEILINGS = (32, 64, 128, 256)
_OUTSIDE = 256
_COUNT_BITS, _FRACTION_BITS = 16, 26  # room for a radius of 128


def entropy(image: np.ndarray, radius: int) -> np.ndarray:
    """One float32 plane for each of the ceilings, in bits."""
    offsets = np.arange(-radius, radius + 1)
    reach = np.sqrt(radius**2 + radius - offsets**2).astype(int)
    # The window starts wholly left of the image, where it is empty.
    margins = (radius, radius), (2 * radius + 1, radius)
    padded = np.pad(stretched(image).astype(np.uint16), margins, constant_values=_OUTSIDE)
    middles = (offsets + radius) * padded.shape[1] + radius + 1
    entering, leaving = (middles + reach).astype(np.uint64), (middles - reach - 1).astype(np.uint64)

    counts = np.arange((2 * reach + 1).sum() + 2)
    n_log_n = np.rint(counts * np.log2(np.maximum(counts, 1)) * 2**_FRACTION_BITS).astype(np.int64)
    terms = (n_log_n << _COUNT_BITS) + counts
    scales = 2.0 ** -(_FRACTION_BITS + _COUNT_BITS) / np.maximum(counts, 1)
    bands = np.searchsorted(CEILINGS, np.arange(_OUTSIDE + 1), side="right").astype(np.uint8)
    planes = np.empty((len(CEILINGS), *image.shape), np.float32)
    _slide(padded, entering, leaving, bands, terms, scales, planes)
    return planes


@njit(cache=True, nogil=True)
def _slide(
    padded: np.ndarray,
    entering: np.ndarray,
    leaving: np.ndarray,
    bands: np.ndarray,
    terms: np.ndarray,
    scales: np.ndarray,
    planes: np.ndarray,
) -> None:
    # Indices are unsigned throughout, which spares a test for negative ones at every access.
    pixels, radius, one = padded.ravel(), len(entering) // 2, np.uint64(1)
    steps = terms[1:] - terms[:-1]
    histogram = np.empty(_OUTSIDE + 1, np.uint64)
    gained, lost = np.empty(5, np.int64), np.empty(5, np.int64)
    for y in range(planes.shape[1]):
        histogram[:], gained[:], lost[:] = 0, 0, 0
        histogram[_OUTSIDE] = len(terms) - 2
        for x in range(-radius, planes.shape[2]):
            corner = np.uint64(y * padded.shape[1] + x + radius)
            for line in range(len(entering)):
                old, new = pixels[corner + leaving[line]], pixels[corner + entering[line]]
                count = histogram[old] - one
                histogram[old] = count
                lost[bands[old]] += steps[count]
                count = histogram[new]
                histogram[new] = count + one
                gained[bands[new]] += steps[count]
            if x >= 0:
                total = 0
                for band in range(4):
                    total += gained[band] - lost[band]
                    inside = np.uint64(total & (2**_COUNT_BITS - 1))
                    planes[band, y, np.uint64(x)] = (terms[inside] - total) * scales[inside]
