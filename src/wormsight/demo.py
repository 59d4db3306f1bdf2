"""The whole job on a simulated experiment: a drug that brightens a reporter and stunts the worms."""

import io
from pathlib import Path

import numpy as np
import tifffile

from wormsight.atomic import write_atomically
from wormsight.errors import WormsightError
from wormsight.experiment.analysis import Analysis, analyze
from wormsight.experiment.layout.dose import Dose
from wormsight.experiment.layout.layout import Entry, Layout
from wormsight.progress import Progress, unwatched
from wormsight.results.batch import segment
from wormsight.simulate.field import simulate_field

CONTROL = "vehicle"
# By micromolar dose: the true GFP signal and body size, relative to the vehicle.
TRUE_EFFECTS = {0: (1.0, 1.0), 1: (1.1, 1.0), 10: (1.6, 0.95), 100: (2.5, 0.85)}
_GAIN_OF_DAY = (1.0, 1.3, 0.8)
_WELL_SCATTER = 0.04
_WORM_WIDTH, _PIXEL_SIZE = 16.0, 4.5
_IMAGES, _LAYOUT = "demo-images", "demo-layout.csv"


def demo(out: Path | str, progress: Progress = unwatched) -> Analysis:
    """Make the images, segment them with the shipped model and analyse them, all inside `out`."""
    out = Path(out)
    if out.is_file() or (any(out.glob("[!.]*")) and not (out / _LAYOUT).is_file()):
        raise WormsightError(f"{out} holds other files. Give the demo a new or empty folder.")

    def stage(number: int) -> Progress:
        return lambda done, total: progress(100 * number + 100 * done // max(total, 1), 300)

    layout = _layout()
    layout.save(out / _LAYOUT)
    for seed, entry in enumerate(layout.entries):
        write_atomically(out / _IMAGES / f"{entry.well}.ome.tif", _image(seed, entry))
        stage(0)(seed + 1, len(layout.entries))
    if problems := segment(out / _IMAGES, out, progress=stage(1)).problems:
        raise WormsightError("\n".join(problems))
    return analyze(out, layout, CONTROL, progress=stage(2))


def _layout() -> Layout:
    return Layout(
        tuple(
            Entry("drug" if dose else CONTROL, well=f"{row}{column:02}", replicate=str(day), dose=_dose(dose))
            for day, row in enumerate("BCD", start=1)
            for column, dose in enumerate(TRUE_EFFECTS, start=2)
        )
    )


def _dose(micromolar: float) -> Dose:
    return Dose(micromolar, "µM") if micromolar else Dose()


def _image(seed: int, entry: Entry) -> bytes:
    signal, size = TRUE_EFFECTS[int(entry.dose.amount or 0)]
    gain = _GAIN_OF_DAY[int(entry.replicate) - 1] * np.random.default_rng(seed).lognormal(0, _WELL_SCATTER)
    field, _ = simulate_field(seed, width=_WORM_WIDTH * size, signal=100 * signal * gain)
    metadata = {
        "axes": "CYX",
        "Channel": {"Name": list(field.channels)},
        "PhysicalSizeX": _PIXEL_SIZE,
        "PhysicalSizeY": _PIXEL_SIZE,
    }
    stream = io.BytesIO()
    tifffile.imwrite(stream, np.stack(list(field.channels.values())), ome=True, metadata=metadata)
    return stream.getvalue()
