"""The picture by which people judge a segmentation: outlines, numbers and heads on the image."""

from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

import cv2
import numpy as np

from wormsight.geometry.mask import coverage
from wormsight.worm import Worm

Colour = tuple[int, int, int]  # blue, green, red

# Okabe and Ito's colours, brightened, without the reds: those mark excluded worms.
_COLOURS = ((255, 200, 70), (60, 235, 250), (140, 215, 0), (225, 150, 255), (255, 150, 140), (0, 175, 255))
_EXCLUDED = (50, 50, 255)
_SPOT_COLOURS = ((255, 60, 255), (60, 255, 60))
_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
_SIDES = (1000, 1600)  # the picture's longer side, where its worms allow
_LONGEST_SIDE = 6000
_LEGIBLE_WIDTH = 10  # of a worm in the picture
_SUBPIXEL_BITS = 3
_NEIGHBOURS = np.arange(-2, 3)[:, None]  # along a contour; their mean hides the pixels' steps
_LEEWAY = 0.5  # pixels by which a drawn outline may cut a corner
_LABEL_STATIONS = np.array([0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8])  # along the body, in order of preference
_LABEL_ROOM = 32
_FONT = cv2.FONT_HERSHEY_SIMPLEX


class SpotMarks(NamedTuple):
    plane: np.ndarray  # the channel in which they were counted
    circles: np.ndarray  # rows of x, y and radius


def overlay_jpeg(image: np.ndarray, worms: Sequence[Worm], spots: Sequence[SpotMarks] = ()) -> bytes:
    return cv2.imencode(".jpg", overlay(image, worms, spots), [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()


def overlay(image: np.ndarray, worms: Sequence[Worm], spots: Sequence[SpotMarks] = ()) -> np.ndarray:
    """Blue, green and red planes. A head is a dot, or a ring if unsure; excluded worms are dashed in red."""
    worms = [worm for worm in worms if not worm.rejected]
    worms.sort(key=lambda worm: not worm.included)  # so that no neighbour's outline hides the dashes
    scale = picture_scale(image.shape, worms)
    picture = backdrop(image, scale)
    if spots:
        _mark_spots(picture, worms, spots, scale)
    colours = _colours(worms)
    for worm, colour in zip(worms, colours, strict=True):
        _outline(picture, worm, scale, colour)
    for worm, colour, point in zip(worms, colours, _label_points(worms, scale), strict=True):
        _mark_head(picture, worm, scale, colour)
        _label(picture, worm, scale, colour, point)
    return picture


def picture_scale(shape: tuple[int, ...], worms: Sequence[Worm]) -> float:
    side = max(shape)
    scale = float(np.clip(side, *_SIDES)) / side
    if worms and scale < 1:
        legible = _LEGIBLE_WIDTH / max(float(np.median([worm.width for worm in worms])), 1)
        scale = max(scale, min(legible, 1, _LONGEST_SIDE / side))
    return scale


def backdrop(image: np.ndarray, scale: float, high: float | None = None) -> np.ndarray:
    """The image in grey, stretched so that dim worms show beside bright ones and hot pixels."""
    size = max(round(image.shape[1] * scale), 1), max(round(image.shape[0] * scale), 1)
    if image.dtype not in (np.uint8, np.uint16):
        image = np.nan_to_num(image.astype(np.float32), copy=False, posinf=0, neginf=0)
    if scale < 1:
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    step = max(round(np.sqrt(image.size) / 250), 1)
    low, middle, brightest = np.percentile(image[::step, ::step], (0.1, 50, 99.9))
    high = high or brightest
    grey = cv2.addWeighted(image, (gain := 255 / (high - low or 1)), image, 0, -low * gain, dtype=cv2.CV_8U)
    if middle - low < (high - low) / 4:  # mostly dark: fluorescence
        grey = cv2.LUT(grey, (255 * np.linspace(0, 1, 256) ** 0.5).astype(np.uint8))
    if scale > 1:
        grey = cv2.resize(grey, size, interpolation=cv2.INTER_LINEAR)
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)


def _colours(worms: Sequence[Worm]) -> list[Colour]:
    """For each worm the colour that its near neighbours have least of."""
    middles = np.array([_middle(worm) for worm in worms])
    chosen = np.zeros(len(worms), int)
    for index, middle in enumerate(middles):
        nearness = 1 / (1 + np.sum((middles[:index] - middle) ** 2, axis=1))
        chosen[index] = np.bincount(chosen[:index], nearness, len(_COLOURS)).argmin()
    return [_COLOURS[i] if worm.included else _EXCLUDED for worm, i in zip(worms, chosen, strict=True)]


def _label_points(worms: Sequence[Worm], scale: float) -> np.ndarray:
    """On the worm itself, since a raft leaves no room beside it, and clear of the other labels."""
    points = np.zeros((len(worms), 2), int)
    for index, worm in enumerate(worms):
        line = _middle(worm)[None] if worm.midline is None else worm.midline
        choices = _placed(line[(_LABEL_STATIONS * len(line)).astype(int)], scale)
        room = np.abs(choices[:, None] - points[:index]).max(axis=2).min(axis=1, initial=_LABEL_ROOM)
        points[index] = choices[room.argmax()]
    return points


def _middle(worm: Worm) -> np.ndarray:
    if worm.midline is not None:
        return worm.midline[len(worm.midline) // 2]
    return np.array([worm.mask.left + worm.mask.right, worm.mask.top + worm.mask.bottom]) / 2


def _placed(points: np.ndarray, scale: float, bits: int = 0) -> np.ndarray:
    return np.rint(((points + 0.5) * scale - 0.5) * 2**bits).astype(np.int32)


def _outline(picture: np.ndarray, worm: Worm, scale: float, colour: Colour) -> None:
    mask = worm.mask
    if not mask.area:
        return
    pixels = np.ascontiguousarray(mask.pixels).view(np.uint8)
    contours, _ = cv2.findContours(pixels, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE, offset=(mask.left, mask.top))
    thickness = 2 if worm.width * scale >= 20 or not worm.included else 1
    for contour in contours:
        at = np.arange(0, len(contour), max(round(4 / scale), 1))
        points = contour[:, 0].take(at + _NEIGHBOURS, axis=0, mode="wrap").mean(axis=0)
        line = _placed(points, scale, _SUBPIXEL_BITS)
        if worm.included:  # a thick line's cost lies in its corners
            lines = [cv2.approxPolyDP(line, _LEEWAY * 2**_SUBPIXEL_BITS, True)]
        else:
            lines = [line[i : i + 3] for i in range(0, len(line), 4)]
        cv2.polylines(picture, lines, worm.included, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)


def _mark_spots(picture: np.ndarray, worms: Sequence[Worm], spots: Sequence[SpotMarks], scale: float) -> None:
    """A mark cannot be judged on another channel, so inside the worms the first spotted one is shown."""
    inside = coverage((worm.mask for worm in worms), spots[0].plane.shape)
    high = (
        float(np.percentile(values, 99.9))
        if len(values := spots[0].plane[::2, ::2][inside[::2, ::2] > 0])
        else None
    )
    inside = cv2.resize(inside, picture.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    cv2.copyTo(backdrop(spots[0].plane, scale, high), inside, picture)
    for marks, colour in zip(spots, cycle(_SPOT_COLOURS)):
        centres = _placed(marks.circles[:, :2], scale, _SUBPIXEL_BITS).tolist()
        radii = np.rint((marks.circles[:, 2] * scale + 2.5) * 2**_SUBPIXEL_BITS).astype(int).tolist()
        for centre, radius in zip(centres, radii, strict=True):
            cv2.circle(picture, centre, radius, colour, 1, cv2.LINE_AA, _SUBPIXEL_BITS)


def _mark_head(picture: np.ndarray, worm: Worm, scale: float, colour: Colour) -> None:
    if worm.midline is None:
        return
    centre = _placed(worm.midline[0], scale).tolist()
    radius = int(np.clip(worm.width * scale / 4, 4, 7))
    cv2.circle(picture, centre, radius + 1, _BLACK, cv2.FILLED, cv2.LINE_AA)
    cv2.circle(picture, centre, radius, colour, cv2.FILLED if worm.head_is_sure else 1, cv2.LINE_AA)


def _label(picture: np.ndarray, worm: Worm, scale: float, colour: Colour, point: np.ndarray) -> None:
    x, y = point
    text, size = str(worm.number), float(np.clip(worm.width * scale / 60, 0.42, 0.65))
    (width, height), _ = cv2.getTextSize(text, _FONT, size, 1)
    left = int(np.clip(x - width // 2, 2, picture.shape[1] - width - 2))
    base = int(np.clip(y + height // 2, height + 2, picture.shape[0] - 3))
    cv2.rectangle(picture, (left - 2, base - height - 1), (left + width + 1, base + 3), _BLACK, cv2.FILLED)
    cv2.putText(picture, text, (left, base), _FONT, size, colour if worm.included else _WHITE, 1, cv2.LINE_AA)
