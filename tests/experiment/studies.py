"""Experiments without pixels, made from the rows of their worms."""

import numpy as np
import pandas as pd

from wormsight.experiment.checks.collect import checks_of
from wormsight.experiment.layout.dose import Dose
from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.experiment.measures import choose_measures
from wormsight.experiment.study import Study
from wormsight.experiment.tables_in import Tables
from wormsight.images.survey.places import places_of
from wormsight.measure.catalogue import measures_of
from wormsight.measure.declaration import Setup

GFP = "gfp_mean_corrected"
_OF_LAYOUT = {"condition": "", "replicate": "", "dose": np.nan}
_OF_IMAGE = {
    "pixel_size_um": np.nan, "gfp_exposure_ms": np.nan, "gfp_lamp": np.nan, "plate": "", "well": "",
    "field": "", "folder": "", "status": "", "complete": True, "reviewed": False,
    "segmented_channel": "bright", "time": "", "unexplained": 0, "series": "",
}  # fmt: skip
_OF_CHANNEL = {"mean_corrected": 50.0, "background": 100.0, "background_sd": 3.0, "saturated_share": 0.0}


def tables_of(rows, channels=("gfp",)):
    """Rows have `image`, and any columns of worms.csv, images.csv or a layout. Gives that layout too."""
    defaults = {"included": True, "exclusion": "", "head_confidence": 1.0} | _OF_LAYOUT | _OF_IMAGE
    defaults |= {f"{channel}_{key}": value for channel in channels for key, value in _OF_CHANNEL.items()}
    given = pd.DataFrame(rows)
    worms = pd.DataFrame(defaults | {"worm": given.index} | dict(given.fillna(defaults)))
    by_image = worms.astype({"included": bool}).groupby("image", sort=False)
    images = (
        by_image[[*_OF_LAYOUT, *_OF_IMAGE]]
        .first()
        .assign(worms=by_image.size(), included=by_image["included"].sum())
    )
    images = images.reset_index().astype({"complete": bool, "reviewed": bool})
    images["field"] = images["field"].where(images["field"] != "", images["image"])
    images["words"] = [";".join(place.words) for place in places_of(images["image"].tolist()).values()]
    entries = [
        Entry(
            row.condition,
            row.image,
            replicate=row.replicate,
            dose=Dose(None if np.isnan(row.dose) else row.dose),
        )
        for row in images.itertuples()
    ]
    worms = worms.drop(columns=[*_OF_LAYOUT, *_OF_IMAGE]).astype({"included": bool})
    measures = measures_of(Setup(channels, calibrated="length_um" in worms))
    return Tables(worms, images.drop(columns=[*_OF_LAYOUT]), measures, channels), Layout(tuple(entries))


def study_of(rows, control="control", layout=None, channels=("gfp",), **options):
    tables, own = tables_of(rows, channels)
    return Study.of(tables, layout or own, control, **options)


def lines_of(study, measures=()):
    return [check.line(study.groups) for check in checks_of(study, choose_measures(study, measures))]
