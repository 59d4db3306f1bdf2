"""Spot counts, sizes and brightness on simulated worms of known truth."""

from dataclasses import replace

import cv2
import numpy as np

from wormsight.geometry.mask import Mask
from wormsight.images.field import Field
from wormsight.measure.assays import Assays
from wormsight.measure.field import measure_field
from wormsight.simulate.spotted import spotted_worm

COUNTS, WORMS = (0, 5, 20, 60), 6
CASES = {
    "peak as the glow": {},
    "peak half the glow": {"peaks": (100, 100)},
    "peak 5 times the glow": {"peaks": (1000, 1000)},
    "peaks tenfold apart in one worm": {"peaks": (100, 1000)},
    "all 10 times dimmer": {"peaks": (40, 40), "glow": 20},
    "all 10 times brighter": {"peaks": (2000, 2000), "glow": 2000},
    "no glow": {"peaks": (50, 500), "glow": 0},
    "SD 0.9 px": {"size": 0.9},
    "SD 3 px, worms 50 wide": {"size": 3, "width": 50},
    "SD 1 px, worms 14 wide": {"size": 1, "width": 14},
    "solid droplets": {"size": 2, "apart": 6, "solid": True, "width": 40},
    "outline 2 px too wide": {"grown": 2},
    "8-bit JPEG": {"jpeg": True},
    "placed at random, so some touch": {"apart": 0},
    "too small: SD 0.45 px": {"size": 0.45, "peaks": (600, 600)},
    "too dense: 3 times as many, at random": {"apart": 0, "times": 3},
    "too dense: 15 times as many": {"apart": 0, "times": 15},
}


def measured(seed: int, count: int, grown: int = 0, jpeg: bool = False, times: int = 1, **options):
    image, worm, truth = spotted_worm(seed, times * count, **options)
    if jpeg:
        image = cv2.imdecode(cv2.imencode(".jpg", (image / 4).clip(0, 255).astype(np.uint8), [1, 85])[1], 0)
    if grown:
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * grown + 1,) * 2)
        worm = replace(worm, mask=Mask.of(cv2.dilate(worm.mask.full(image.shape).view(np.uint8), disc)))
    return measure_field(Field({"gfp": image}), [worm], assays=Assays.of(spots="gfp")), truth


def main() -> None:
    print(f"Counted / true, over {WORMS} worms each; in brackets, the worms that were declared uncountable.")
    for name, options in CASES.items():
        cells, sizes, peaks = [], [], []
        area = np.pi * options.get("size", 1.5) ** 2 * (4 if options.get("solid") else 2 * np.log(2))
        for count in COUNTS:
            runs = [measured(100 * count + seed, count, **options) for seed in range(WORMS)]
            counted = [
                (m.worms[0]["gfp_spots"], len(t)) for m, t in runs if m.worms[0]["gfp_spots"] is not None
            ]
            found, true = np.reshape(counted, (-1, 2)).sum(axis=0).astype(int)
            cells.append(f"{found}/{true}" + f" ({WORMS - len(counted)})" * (len(counted) < WORMS))
            for result, truth in runs:
                sizes += [spot["area_px"] / area for spot in result.spots]
                if result.spots and len(truth):
                    gain = 1 / 4 if options.get("jpeg") else 1
                    peaks.append(result.worms[0]["gfp_spots_mean_peak"] / gain / truth[:, 2].mean())
        ratios = f"area {np.median(sizes):.2f}, peak {np.median(peaks):.2f} of the truth" if peaks else ""
        print(f"{name:38}", *(f"{cell:>12}" for cell in cells), " ", ratios)
    image, worm, _ = spotted_worm(0, 0)
    rng = np.random.default_rng(0)
    for photons, gain, dtype in (
        (0.05, 1, "u1"),
        (0.5, 20, "u1"),
        (3, 1, "u1"),
        (3, 50, "u2"),
        (500, 1, "u2"),
    ):
        fields = (Field({"gfp": (gain * rng.poisson(photons, image.shape)).astype(dtype)}) for _ in range(20))
        counts = [
            measure_field(f, [worm], assays=Assays.of(spots="gfp")).worms[0]["gfp_spots"] for f in fields
        ]
        found = f"{sum(filter(None, counts))} spots in 20 worms ({counts.count(None)})"
        print(f"noise of {photons} photons, gain {gain}: {found}")


if __name__ == "__main__":
    main()
