"""Sample worms as pictures: straightened and head-aligned, or with their passing pixels drawn on."""

from dataclasses import dataclass

import cv2
import numpy as np
import pandas as pd
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from wormsight.errors import WormsightError
from wormsight.experiment.study import Study
from wormsight.geometry.curves import resample
from wormsight.geometry.straighten import straighten
from wormsight.images.field import Field
from wormsight.results.folder import ResultsFolder
from wormsight.worm import SURE_HEAD, Worm

MOST_GROUPS = 24
_IMAGES_A_GROUP = 3
_STRIP_LENGTH = 520  # picture pixels for the longest worm
_TILE = 360
_GAP = 4
_PASSING = (255, 0, 255)
_OUTLINE = (233, 180, 86)


@dataclass(frozen=True, eq=False)
class Sample:
    """One worm with the pixels around it, so that its image need not stay in memory."""

    image: str
    worm: Worm
    field: Field  # a box of the image
    corner: tuple[int, int]  # of that box: x, y


def sample_worms(
    folder: ResultsFolder, study: Study, count: int
) -> tuple[dict[int, list[Sample]], list[str]]:
    """Up to `count` included worms of each group, evenly spaced in the table, and the unreadable images.

    Worms with a sure head come first. Brightness and size play no part in the choice.
    """
    samples: dict[int, list[Sample]] = {}
    problems = []
    for group, worms in study.included[study.included["group"] < MOST_GROUPS].groupby("group"):
        sure = worms[worms["head_confidence"] >= SURE_HEAD]
        worms = sure if len(sure) >= min(count / 2, len(worms)) else worms
        images = _evenly(worms["image"].drop_duplicates(), _IMAGES_A_GROUP)
        for image, rows in _evenly(worms[worms["image"].isin(images)], count).groupby("image"):
            try:
                record = folder.read(image)
                field = record.read_field()
            except WormsightError as error:
                problems.append(str(error))
                continue
            chosen = [worm for worm in record.real_worms if worm.number in set(rows["worm"])]
            samples.setdefault(group, []).extend(_cut_out(image, worm, field) for worm in chosen)
    return samples, problems


def _evenly(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    return (
        rows if len(rows) <= count else rows.iloc[((np.arange(count) + 0.5) * len(rows) / count).astype(int)]
    )


def _cut_out(image: str, worm: Worm, field: Field) -> Sample:
    mask, margin = worm.mask, int(worm.width) + 2
    top, left = max(mask.top - margin, 0), max(mask.left - margin, 0)
    box = slice(top, mask.bottom + margin), slice(left, mask.right + margin)
    channels = {name: np.nan_to_num(plane[box].astype(np.float32)) for name, plane in field.channels.items()}
    return Sample(image, worm, Field(channels, field.pixel_size), (left, top))


def galleries(samples: dict[int, list[Sample]], channel: str, in_micrometres: bool) -> dict[int, np.ndarray]:
    """Each group's worms straightened, head to the left, all at one scale and one display range."""

    def size(sample: Sample) -> float:
        return (sample.field.pixel_size or 1) if in_micrometres else 1

    usable = {
        group: [s for s in found if s.worm.midline is not None and channel in s.field.channels]
        for group, found in samples.items()
    }
    everyone = [sample for found in usable.values() for sample in found]
    if not everyone:
        return {}
    zoom = _STRIP_LENGTH / max(sample.worm.length * size(sample) for sample in everyone)
    height = int(1.25 * zoom * np.median([sample.worm.width * size(sample) for sample in everyone])) + 2
    strips = {sample: _strip(sample, channel, zoom * size(sample), height) for sample in everyone}
    low, high = np.nanpercentile(np.concatenate(list(strips.values())), (0.2, 99.9))
    unit = "µm" if in_micrometres else "px"
    return {
        group: np.vstack([*(_shown(s, strips[s], low, high) for s in found), _scale_bar(zoom, unit)])
        for group, found in usable.items()
        if found
    }


def _strip(sample: Sample, channel: str, zoom: float, height: int) -> np.ndarray:
    worm, image = sample.worm, sample.field.channels[channel]
    assert worm.midline is not None
    if zoom < 1:
        image = cv2.GaussianBlur(image, (0, 0), 0.4 / zoom)
    height = max(height, int(1.1 * worm.width * zoom))
    line = resample(worm.midline - sample.corner, int(np.clip(worm.length * zoom, 2, _STRIP_LENGTH)))
    strip = straighten(image, line, (np.arange(height) - (height - 1) / 2) / zoom)
    return np.pad(strip, ((0, _GAP), (0, _STRIP_LENGTH - len(line))), constant_values=np.nan)


def _shown(sample: Sample, strip: np.ndarray, low: float, high: float) -> np.ndarray:
    margin = np.full((len(strip), 16), 255, np.uint8)
    if not sample.worm.head_is_sure:
        _write(margin, "?", 2, len(strip) // 2 + 4)
    return np.hstack([margin, _grey(strip, low, high)])


def _grey(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return (255 * np.nan_to_num((values - low) / (high - low or 1), nan=1).clip(0, 1)).astype(np.uint8)


def _scale_bar(zoom: float, unit: str) -> np.ndarray:
    length = 10.0 ** np.floor(np.log10(0.4 * _STRIP_LENGTH / zoom))
    bar, end = np.full((22, _STRIP_LENGTH + 16), 255, np.uint8), 16 + round(length * zoom)
    bar[9:13, 16:end] = 0
    _write(bar, f"{length:g} {unit}", end + 8, 16)
    return bar


def _write(picture: np.ndarray, text: str, x: int, y: int) -> None:
    canvas = Image.fromarray(picture).copy()
    ImageDraw.Draw(canvas).text((x, y), text, 0, ImageFont.truetype(findfont("DejaVu Sans"), 15), anchor="ls")
    picture[:] = canvas


def passing_pixels(sample: Sample, channel: str, threshold: float) -> np.ndarray:
    """A square tile in blue, green and red planes. Grey runs up to the threshold, with a gamma of 0.5."""
    image, (left, top) = sample.field.channels[channel], sample.corner
    inside = sample.worm.mask.window(top, left, top + image.shape[0], left + image.shape[1])
    zoom, low = _TILE / max(image.shape), float(np.percentile(image, 10))
    size = max(round(image.shape[1] * zoom), 1), max(round(image.shape[0] * zoom), 1)

    def fitted(plane: np.ndarray) -> np.ndarray:
        return cv2.resize(plane.astype(np.float32), size, interpolation=cv2.INTER_AREA)

    shade = np.sqrt(fitted((image - low) / (threshold - low or 1)).clip(0, 1))
    tile = cv2.cvtColor(_grey(0.75 * shade, 0, 1), cv2.COLOR_GRAY2BGR)
    outlines, _ = cv2.findContours(
        (fitted(inside) > 0.5).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE
    )
    cv2.drawContours(tile, outlines, -1, _OUTLINE, 1, cv2.LINE_AA)
    tile[fitted(inside & (image >= threshold)) > 0] = _PASSING  # so that no lone pixel is lost in shrinking
    spare = [((_TILE - side) // 2, (_TILE - side + 1) // 2) for side in tile.shape[:2]]
    return np.pad(np.pad(tile, [*spare, (0, 0)]), [(0, 0), (0, _GAP), (0, 0)], constant_values=255)
