"""A randomisation test for lipid counts, which repeats the choice of the threshold.

The threshold pins the vehicle's count, so a few bright wells make a group read either near 0 or far above
it. Three such readings agree by chance more often than a t-test allows for.
"""

import numpy as np
import pandas as pd

from wormsight.measure.lipids import Histogram

STEPS = 2 ** (np.arange(-16, 33) / 8)  # of the threshold's height above the vehicle's median pixel
OWN_STEP = 16
_SHUFFLES = 2000


def steps_around(threshold: float, vehicle: Histogram) -> np.ndarray:
    median = vehicle.threshold_for(vehicle.counts.sum() / 2)
    return threshold + abs(threshold - median) * (STEPS - 1)


def passing_at(steps: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    bright = np.sort(pixels[pixels >= steps[0]])
    return len(bright) - np.searchsorted(bright, steps)


def reshuffled_p(worms: pd.DataFrame, counts: np.ndarray) -> float:
    """How often wells that change sides within their experiment give as great an effect.

    It is one-sided, since it only confirms the direction that a two-sided t-test has found.
    `worms` are the vehicle's and one other group's, and `counts` has their passing pixels at each step.
    """
    rng, effects = np.random.default_rng(0), np.zeros(_SHUFFLES + 1)
    is_shuffled = np.zeros(_SHUFFLES + 1, bool)
    wells = worms.assign(well=worms["well"].where(worms["well"] != "", worms["field"]))
    for rows in wells.groupby("experiment").indices.values():
        members = wells.iloc[rows].groupby(["group", "well"]).indices
        is_vehicle = np.array([group == 0 for group, _ in members])
        if is_vehicle.all() or not is_vehicle.any():
            continue
        sums = np.array([counts[rows[own]].sum(axis=0) for own in members.values()], float)
        sizes = np.array([[len(own)] for own in members.values()], float)
        sides = np.vstack([is_vehicle, rng.permuted(np.tile(is_vehicle, (_SHUFFLES, 1)), axis=1)])
        is_shuffled |= (sides != is_vehicle).any(axis=1)
        vehicle, other = (side @ sums / (side @ sizes) for side in (sides, ~sides))
        # Of steps that serve equally well, the one nearest to the threshold in use.
        order = np.argsort(np.abs(np.arange(len(STEPS)) - OWN_STEP), kind="stable")
        steps = order[np.abs(vehicle - vehicle[0, OWN_STEP])[:, order].argmin(axis=1)]
        effects += np.log((other + 1) / (vehicle + 1))[np.arange(len(steps)), steps]
    # The true sides do not count, so that a few wells can still confirm what the t-test found.
    as_great = ((effects - effects[0]) * np.sign(effects[0]) > -1e-9) & is_shuffled
    return float(as_great.mean())
