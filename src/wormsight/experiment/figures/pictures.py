"""Worms as pictures: whole fields, straightened and head-aligned, or with their passing pixels drawn on."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

import cv2
import numpy as np
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from wormsight.experiment.figures.samples import WormCrop
from wormsight.geometry.curves import resample
from wormsight.geometry.scaling import resized, scaled_shape
from wormsight.geometry.straighten import straighten
from wormsight.images.field import Field
from wormsight.results.record import Record

_STRIP_LENGTH = 520  # picture pixels for the longest worm
_TILE = 360
_FIELD = 640
_GAP = 4
_PASSING = (255, 0, 255)
_OUTLINE = (233, 180, 86)


class Strips(NamedTuple):
    pictures: dict[int, np.ndarray]  # red, green and blue, by group
    zoom: float  # picture pixels for a micrometre or, without calibration, for a pixel
    limits: tuple[float, float]  # the raw values that are black and white


def straightened(
    samples: Mapping[int, list[WormCrop]], channel: str, in_micrometres: bool, in_colour: bool = False
) -> Strips | None:
    """Each group's worms one below the other, head to the left, all at one scale and one display range.

    `in_colour` shows the fields' colour pictures, as a stain needs.
    """

    def size(sample: WormCrop) -> float:
        return (sample.field.pixel_size or 1) if in_micrometres else 1

    usable = {
        group: [s for s in found if s.worm.midline is not None and channel in s.field.channels]
        for group, found in samples.items()
    }
    everyone = [sample for found in usable.values() for sample in found]
    if not everyone:
        return None
    zoom = _STRIP_LENGTH / max(sample.worm.length * size(sample) for sample in everyone)
    height = int(1.25 * zoom * np.median([sample.worm.width * size(sample) for sample in everyone])) + 2
    in_colour = in_colour and all(sample.field.colour is not None for sample in everyone)
    strips = {}
    for sample in everyone:
        image = np.atleast_3d(
            cast(np.ndarray, sample.field.colour) if in_colour else sample.field.channels[channel]
        )
        planes = (np.ascontiguousarray(plane) for plane in np.moveaxis(image, 2, 0))
        strips[sample] = np.dstack([_strip(sample, plane, zoom * size(sample), height) for plane in planes])
    low, high = np.nanpercentile(np.concatenate(list(strips.values())), (0.2, 99.9))
    pictures = {
        group: np.vstack([_shown(s, strips[s], low, high) for s in found])
        for group, found in usable.items()
        if found
    }
    return Strips(pictures, zoom, (low, high))


def field_pictures(records: Sequence[Record]) -> list[dict[str, np.ndarray]]:
    """Each image's further channels, with its included worms outlined. A channel has one display range."""
    fields = [_shrunk(record.read_field()) for record in records]
    pictures: list[dict[str, np.ndarray]] = [{} for _ in records]
    for channel in dict.fromkeys(name for field in fields for name in list(field.channels)[1:]):
        planes = {n: field.channels[channel] for n, field in enumerate(fields) if channel in field.channels}
        low, high = np.percentile(np.concatenate([plane.ravel() for plane in planes.values()]), (0.2, 99.9))
        for n, plane in planes.items():
            picture = cv2.cvtColor(_grey(plane, low, high), cv2.COLOR_GRAY2BGR)
            zoom, size = plane.shape[1] / records[n].shape[1], fields[n].pixel_size
            for mask in (worm.mask for worm in records[n].real_worms if worm.included):
                corner = mask.left + 0.5, mask.top + 0.5
                lines = [((line + corner) * zoom).astype(np.int32) for line in _outlines(mask.pixels)]
                cv2.drawContours(picture, lines, -1, _OUTLINE, 1, cv2.LINE_AA)
            bar = _scale_bar(zoom / (size or 1), "µm" if size else "px", plane.shape[1])
            pictures[n][channel] = np.vstack([picture, cv2.cvtColor(bar, cv2.COLOR_GRAY2BGR)])
    return pictures


def _shrunk(field: Field) -> Field:
    """The pixel size stays that of the original."""
    shape = scaled_shape(field.shape, _FIELD / max(field.shape))
    planes = {name: resized(plane.astype(np.float32), shape) for name, plane in field.channels.items()}
    return Field(planes, field.pixel_size)


def _outlines(pixels: np.ndarray) -> Sequence[np.ndarray]:
    return cv2.findContours(pixels.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]


def _strip(sample: WormCrop, image: np.ndarray, zoom: float, height: int) -> np.ndarray:
    worm = sample.worm
    assert worm.midline is not None
    if zoom < 1:
        image = cv2.GaussianBlur(image, (0, 0), 0.4 / zoom)
    height = max(height, int(1.1 * worm.width * zoom))
    line = resample(worm.midline - sample.corner, int(np.clip(worm.length * zoom, 2, _STRIP_LENGTH)))
    strip = straighten(image, line, (np.arange(height) - (height - 1) / 2) / zoom)
    return np.pad(strip, ((0, _GAP), (0, _STRIP_LENGTH - len(line))), constant_values=np.nan)


def _shown(sample: WormCrop, strip: np.ndarray, low: float, high: float) -> np.ndarray:
    margin = np.full((len(strip), 16), 255, np.uint8)
    if not sample.worm.head_is_sure:
        _write(margin, "?", 2, len(strip) // 2 + 4)
    return np.hstack(
        [np.dstack([margin] * 3), np.broadcast_to(_grey(strip, low, high), (*strip.shape[:2], 3))]
    )


def _grey(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return (255 * np.nan_to_num((values - low) / (high - low or 1), nan=1).clip(0, 1)).astype(np.uint8)


def bar_length(zoom: float, width: int) -> float:
    return float(10.0 ** np.floor(np.log10(0.4 * width / zoom)))


def _scale_bar(zoom: float, unit: str, width: int) -> np.ndarray:
    length = bar_length(zoom, width)
    bar, end = np.full((22, width), 255, np.uint8), 16 + round(length * zoom)
    bar[9:13, 16:end] = 0
    _write(bar, f"{length:g} {unit}", end + 8, 16)
    return bar


def _write(picture: np.ndarray, text: str, x: int, y: int) -> None:
    canvas = Image.fromarray(picture).copy()
    ImageDraw.Draw(canvas).text((x, y), text, 0, ImageFont.truetype(findfont("DejaVu Sans"), 15), anchor="ls")
    picture[:] = canvas


def passing_pixels(sample: WormCrop, channel: str, threshold: float) -> np.ndarray:
    """A square tile in blue, green and red planes. Grey runs up to the threshold, with a gamma of 0.5."""
    image = sample.field.channels[channel]
    low = float(np.percentile(image, 10))
    shade = 0.75 * np.sqrt(((image - low) / (threshold - low or 1)).clip(0, 1))
    return _tile(sample, shade, _TILE / max(image.shape), sample.alone & (image >= threshold))


def portraits(samples: Sequence[WormCrop], channel: str) -> list[np.ndarray]:
    """Each worm as it lies, outlined, on a square tile. All have one scale and one display range."""
    planes = [sample.field.channels.get(channel, 0 * sample.field.image) for sample in samples]
    low, high = np.percentile(np.concatenate([plane.ravel() for plane in planes]), (0.5, 99.8))
    zoom = _TILE / max(max(plane.shape) for plane in planes)
    return [
        _tile(s, (plane - low) / (high - low or 1), zoom) for s, plane in zip(samples, planes, strict=True)
    ]


def _tile(sample: WormCrop, shade: np.ndarray, zoom: float, marked: np.ndarray | None = None) -> np.ndarray:
    (left, top), (height, width) = sample.corner, shade.shape
    size = max(round(width * zoom), 1), max(round(height * zoom), 1)

    def fitted(plane: np.ndarray) -> np.ndarray:
        return cv2.resize(plane.astype(np.float32), size, interpolation=cv2.INTER_AREA)

    tile = cv2.cvtColor(_grey(fitted(shade), 0, 1), cv2.COLOR_GRAY2BGR)
    inside = fitted(sample.worm.mask.window(top, left, top + height, left + width)) > 0.5
    cv2.drawContours(tile, _outlines(inside), -1, _OUTLINE, 1 if marked is not None else 3, cv2.LINE_AA)
    if marked is not None:
        tile[fitted(marked) > 0] = _PASSING  # shrinking loses no lone pixel
    spare = [((_TILE - side) // 2, (_TILE - side + 1) // 2) for side in tile.shape[:2]]
    return np.pad(np.pad(tile, [*spare, (0, 0)]), [(0, 0), (0, _GAP), (0, 0)], constant_values=255)
