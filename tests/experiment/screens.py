"""Simulated experiments of known truth, for tests and benchmarks."""

import numpy as np
import pandas as pd
from experiment.studies import GFP, study_of

from wormsight.experiment.curves import Curve
from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.experiment.lipid_counts import with_counts
from wormsight.experiment.reshuffling import STEPS, passing_at, steps_around
from wormsight.images.place import well_name
from wormsight.measure.lipids import Histogram

WORMS, PIXELS = 8, 200  # in a well, and in a worm


def null_screen(rng, days, plates=2, compounds=3, wells=4):
    """No compound acts. Days and plates differ by 30 %, wells by 8 % and worms by 15 %."""
    shape = days, plates, compounds + 1, wells, WORMS
    day, plate, group, well, _ = np.indices(shape).reshape(5, -1)
    spreads = {1: 0.3, 2: 0.3, 4: 0.08, 5: 0.15}
    logs = sum(rng.normal(0, sd, shape[:depth] + (1,) * (5 - depth)) for depth, sd in spreads.items())
    pixels = np.rint(300 * np.exp(logs.reshape(-1, 1) + rng.normal(0, 0.5, (len(day), PIXELS)))).astype(int)
    names = [well_name(*place) for place in zip(group, well, strict=True)]
    rows = pd.DataFrame({"well": names, "plate": [f"P{n}" for n in plate], GFP: pixels.mean(axis=1)})
    rows["replicate"] = [f"day {n}" * (days > 1) for n in day]
    rows["condition"] = [f"drug {p}.{g}" if g else "control" for p, g in zip(plate, group, strict=True)]
    study = study_of(rows.assign(image=rows["replicate"] + rows["plate"] + rows["well"]), plates_repeat=True)

    counts = np.zeros((len(study.worms), len(STEPS)), int)
    for _, worms in study.worms.groupby("experiment"):
        own, vehicle = pixels[worms["worm"]], Histogram()
        vehicle.add(own[worms["group"] == 0].ravel())
        steps = steps_around(vehicle.threshold_for(0.02 * vehicle.counts.sum()), vehicle)
        counts[worms.index] = [passing_at(steps, values) for values in own]
    return with_counts(study, counts, "gfp")


def factorial_study(rng, days, interaction=1.0, missing=0):
    """The mutant doubles the signal and heat triples it, in four days or, without any, four wells."""
    rows, entries = [], []
    gains = rng.lognormal(0, 0.3 * bool(days), 4)
    for unit, strain, treatment in list(np.ndindex(4, 2, 2))[missing:]:
        levels, name = (("N2", "mut")[strain], ("cool", "heat")[treatment]), f"{unit}{strain}{treatment}"
        entries.append(Entry(" ".join(levels), name, replicate=str(unit) * bool(days), levels=levels))
        level = 100 * 2**strain * 3**treatment * interaction ** (strain * treatment) * gains[unit]
        signals = level * rng.lognormal(0, 0.08) * rng.lognormal(0, 0.15, 20)
        lengths = rng.logistic(99 + strain + rng.normal(0, 0.3), 1, 20)
        rows += [{"image": name, GFP: y, "length_px": x} for y, x in zip(signals, lengths, strict=True)]
    return study_of(rows, "N2 cool", Layout(tuple(entries), factors=("strain", "treatment")))


def dose_study(rng, days, worms=10, well_scatter=0.05):
    """The signal triples with an EC50 of 7, at which half the worms are longer than 100."""
    rise, rows = Curve(7, slope=1.3, start=0, end=1), []
    for day, gain in enumerate(rng.lognormal(0, 0.3, days)):
        for dose, well in ((dose, well) for dose in (0, 0.3, 1, 3, 10, 30, 100, 300) for well in range(3)):
            design = {"image": f"{day} {dose} {well}", "condition": "drug" if dose else "control"}
            design |= {"dose": dose or np.nan, "replicate": str(day) * (days > 1)}
            share = rise.at(np.float64(dose))
            signals = (
                gain * (100 + 200 * share) * rng.lognormal(0, well_scatter) * rng.lognormal(0, 0.15, worms)
            )
            rows += [design | {GFP: y, "length_px": 90 + 20.0 * (rng.random() < share)} for y in signals]
    return study_of(rows)
