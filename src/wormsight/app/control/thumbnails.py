"""Small pictures of single worms, level and with the head at the left. Only those near the view are made."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from wormsight.app.control.display import DisplayRange, outlines_of
from wormsight.errors import WormsightError
from wormsight.images.field import Field
from wormsight.images.listing import sample_of
from wormsight.results.folder import ResultsFolder
from wormsight.results.record import Record
from wormsight.worm import Worm

WIDTH, HEIGHT = 360, 180
_MARGIN = 2.0  # worm widths around it, in which the rest of a broken worm would show
_MOST_KEPT = 600
_SAMPLED = 6  # images that set the contrast of a measured channel


class ThumbnailId(NamedTuple):
    image: str
    number: int
    channel: str  # empty for the segmented one


@dataclass(frozen=True, eq=False)
class Thumbnail:
    pixels: np.ndarray  # raw values
    contrast: DisplayRange
    channel: str
    outline: list[np.ndarray]  # (x, y) in the picture, as are the next two
    neighbours: list[np.ndarray]
    head: np.ndarray | None
    zoom: float
    pixel_size: float | None


class Thumbnails:
    """One thread runs `make`, while the window reads `get` and calls `want`."""

    def __init__(self, folder: ResultsFolder) -> None:
        self._folder = folder
        self.made = 0  # it rises whenever there is something new to show
        self._kept: dict[ThumbnailId, tuple[str, Thumbnail | str]] = {}  # with the record's revision
        self._wanted: dict[ThumbnailId, str] = {}
        self._last: tuple[tuple[object, ...], Field] | None = None
        self._common: dict[str, DisplayRange] = {}

    def get(self, key: ThumbnailId) -> Thumbnail | str | None:
        """Or why there is none. That of an earlier revision serves until the new one is made."""
        return self._kept.get(key, ("", None))[1]

    def want(self, revisions: dict[ThumbnailId, str]) -> bool:
        """The most urgent first. True if `make` has work."""
        self._wanted = dict(list(revisions.items())[: _MOST_KEPT // 2])
        return bool(self._missing())

    def make(self, is_stopped: Callable[[], bool]) -> None:
        while not is_stopped() and (missing := self._missing()):
            name = next(iter(missing)).image
            keys = {key: revision for key, revision in missing.items() if key.image == name}
            for (key, revision), made in zip(keys.items(), self._of(name, list(keys)), strict=True):
                self._kept.pop(key, None)
                self._kept[key] = revision, made
            wanted = self._wanted
            for key in [key for key in self._kept if key not in wanted][
                : max(len(self._kept) - _MOST_KEPT, 0)
            ]:
                del self._kept[key]
            self.made += 1

    def _missing(self) -> dict[ThumbnailId, str]:
        kept = self._kept
        return {key: wanted for key, wanted in self._wanted.items() if kept.get(key, ("",))[0] != wanted}

    def _of(self, name: str, keys: Sequence[ThumbnailId]) -> list[Thumbnail | str]:
        try:
            record = self._folder.read(name)
            field = self._field(record)
        except WormsightError:
            return ["The image cannot be read"] * len(keys)
        worms, made = {worm.number: worm for worm in record.worms}, list[Thumbnail | str]()
        for _, number, channel in keys:
            if number not in worms or not worms[number].mask.area:
                made.append("")
            elif channel and channel not in field.channels:
                made.append(f"No {channel} in this image")
            else:
                common = self._contrast(channel, field) if channel else None
                made.append(thumbnail(field, worms[number], record.real_worms, channel, common))
        return made

    def _field(self, record: Record) -> Field:
        identity = record.source, record.checksums
        if self._last is None or self._last[0] != identity:
            self._last = identity, record.read_field()
        return self._last[1]

    def _contrast(self, channel: str, field: Field) -> DisplayRange:
        """One for all pictures, so that a brighter worm looks brighter."""
        if channel not in self._common:
            found = [DisplayRange.suiting(field.channels[channel])]
            for name in sample_of(self._folder.names(), _SAMPLED):
                with suppress(WormsightError, KeyError):
                    found.append(DisplayRange.suiting(self._folder.read(name).read_field().channels[channel]))
            gamma = float(np.median([contrast.gamma for contrast in found]))
            self._common[channel] = DisplayRange(
                min(c.black for c in found), max(c.white for c in found), gamma
            )
        return self._common[channel]


def thumbnail(
    field: Field, worm: Worm, others: Sequence[Worm], channel: str = "", contrast: DisplayRange | None = None
) -> Thumbnail:
    channel, outline = channel or next(iter(field.channels)), outlines_of(worm.mask)
    placing = _placing(worm, np.concatenate(outline))
    zoom = float(np.hypot(*placing[0, :2]))

    def placed(points: np.ndarray) -> np.ndarray:
        return points @ placing[:, :2].T + placing[:, 2]

    frame = np.array([[[0, 0], [WIDTH, 0], [0, HEIGHT], [WIDTH, HEIGHT]]], float)
    corners = cv2.transform(frame, cv2.invertAffineTransform(placing))[0]
    left, top = np.clip(corners.min(axis=0).astype(int) - 2, 0, None)
    right, bottom = corners.max(axis=0).astype(int) + 3
    patch = field.channels[channel][top:bottom, left:right]
    # Averaged first, or the noise of a large image would show as grain.
    smooth = cv2.blur(patch, (2 * int(0.5 / zoom) + 1,) * 2)
    shifted = np.column_stack([placing[:, :2], placed(np.array([left, top]))])
    masks = (other.mask for other in others if other is not worm)
    near = (m for m in masks if left < m.right and m.left < right and top < m.bottom and m.top < bottom)
    return Thumbnail(
        cv2.warpAffine(smooth, shifted, (WIDTH, HEIGHT)),
        contrast or DisplayRange.suiting(patch),
        channel,
        [placed(line) for line in outline],
        [placed(line) for mask in near for line in outlines_of(mask)],
        None if worm.midline is None else placed(worm.midline[0]),
        zoom,
        field.pixel_size,
    )


def _placing(worm: Worm, points: np.ndarray) -> np.ndarray:
    """The affine map from the image to the picture."""
    along = np.linalg.eigh(np.cov(points.T, bias=True))[1][:, -1]
    if worm.midline is not None and along @ (worm.midline[-1] - worm.midline[0]) < 0:
        along = -along
    turn = np.array([along, [-along[1], along[0]]])
    turned = points @ turn.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    margin = min(_MARGIN * worm.width, (high - low).max() / 2) + 2
    zoom = min(np.array([WIDTH, HEIGHT]) / (high - low + margin * np.array([2, 1])))
    return np.column_stack([zoom * turn, np.array([WIDTH, HEIGHT]) / 2 - zoom * (low + high) / 2])
