"""The ratio of two reporters, in whole worms and in a region, on simulated worms of known truth."""

import cv2
import numpy as np

from wormsight.images.field import Field
from wormsight.measure.assays import Assays
from wormsight.measure.field import measure_field
from wormsight.simulate.spotted import spotted_worm

RATIOS, GLOWS, WORMS = (0.25, 1, 4), (100, 1000), 20


def measured_ratios(seed: int, ratio: float, glow: float) -> list[float]:
    """Each channel has its own offset, sloping background and photon noise."""
    rng, worm = np.random.default_rng(seed), spotted_worm(seed, 0)[1]
    shape = worm.mask.bottom + 60, worm.mask.right + 20
    light = glow * cv2.GaussianBlur(worm.mask.full(shape).astype(np.float32), (0, 0), 1.5)
    slope = np.linspace(0, 1, shape[1])
    channels = {
        "gfp": rng.poisson(ratio * light + 40 + 10 * slope) + 100,
        "red": rng.poisson(light + 25 - 5 * slope) + 500,
    }
    field = Field({name: plane.astype(np.uint16) for name, plane in channels.items()})
    (row,) = measure_field(field, [worm], assays=Assays.of("head=0-15")).worms
    return [row[f"gfp{part}_mean_corrected"] / row[f"red{part}_mean_corrected"] for part in ("", "_head")]


def main() -> None:
    for glow in GLOWS:
        for ratio in RATIOS:
            errors = np.array([measured_ratios(seed, ratio, glow) for seed in range(WORMS)]) / ratio - 1
            whole, head = (f"{100 * e.mean():+.1f} % (SD {100 * e.std():.1f})" for e in errors.T)
            print(f"{glow:5} photons, ratio {ratio:4}: the worms are off by {whole}, their heads by {head}")


if __name__ == "__main__":
    main()
