"""Simulated screens in which plates and days differ, and the compounds do nothing."""

import numpy as np
import pandas as pd
from experiment.studies import GFP, study_of

from wormsight.experiment.lipid_counts import with_counts
from wormsight.images.place import well_name
from wormsight.measure.lipids import Histogram

WORMS, PIXELS = 8, 200  # in a well, and in a worm


def null_screen(rng, days, plates=2, compounds=3, wells=4):
    """Each plate has its own compounds. Days and plates differ by 30 %, wells by 8 % and worms by 15 %."""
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

    counts = pd.Series(0.0, study.worms.index)
    for _, worms in study.worms.groupby("experiment"):
        own, vehicle = pixels[worms["worm"]], Histogram()
        vehicle.add(own[worms["group"] == 0].ravel())
        counts[worms.index] = (own >= vehicle.threshold_for(0.02 * vehicle.counts.sum())).sum(axis=1)
    return with_counts(study, counts, "gfp")
