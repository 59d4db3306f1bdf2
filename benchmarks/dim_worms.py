"""Simulated fluorescence in which every second worm is ten times dimmer: are both halves found alike?"""

import argparse
from pathlib import Path

import numpy as np

from wormsight import Field, find_worms, load_model
from wormsight.simulate.field import simulate_field
from wormsight.simulate.noise import blurred

BACKGROUND, READ_NOISE = 100, 3


def field_with_dim_worms(seed: int, width: float, bright: float, touching: bool):
    shape = (round(50 * width), round(66 * width))
    field, worms = simulate_field(seed, shape=shape, count=16, width=width, signal=1000, touching=touching)
    pattern, light = (field.channels["gfp"].astype(np.float32) - 200) / 1000, np.zeros(shape, np.float32)
    for worm in sorted(worms, key=lambda worm: -(worm.number % 2)):
        on = worm.mask.full(shape)
        light[on] = np.maximum(pattern[on], 0) * bright / (10 if worm.number % 2 else 1)
    light = blurred(light, 0.08 * width) + 0.05 * blurred(light, width)
    rng = np.random.default_rng(seed)
    return (rng.poisson(light + BACKGROUND) + rng.normal(0, READ_NOISE, shape)).astype(np.float32), worms


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    model = load_model(parser.parse_args().model)
    for width, bright, touching in ((10, 400, False), (16, 3000, False), (30, 400, False), (14, 1000, True)):
        found, true_means, means = {0: [], 1: []}, [], []
        for seed in range(6):
            image, worms = field_with_dim_worms(seed, width, bright, touching)
            included = [worm for worm in find_worms(Field({"gfp": image}), model) if worm.included]
            for worm in worms:
                found[worm.number % 2].append(any(worm.mask.iou(other.mask) > 0.6 for other in included))
            for values, some in ((true_means, worms), (means, included)):
                values += [image[worm.mask.box][worm.mask.pixels].mean() - BACKGROUND for worm in some]
        print(
            f"{width} px wide, {bright} and {bright // 10} counts{', touching' * touching}: found"
            f" {np.mean(found[0]):.0%} of the bright and {np.mean(found[1]):.0%} of the dim;"
            f" mean {np.mean(means) / np.mean(true_means) - 1:+.1%}"
        )
