"""From a field's source to its pixels."""

from contextlib import ExitStack
from functools import reduce
from math import isclose, isfinite

import numpy as np

from wormsight.errors import Option, WormsightError
from wormsight.geometry.mask import Mask
from wormsight.images.appearance import COLOURS, signal_colour
from wormsight.images.calibration import PixelSize
from wormsight.images.faults import blaming
from wormsight.images.field import ChannelSource, Field, FieldSource
from wormsight.images.formats import open_image
from wormsight.images.formats.base import Channel, ImageFile, SceneHeader
from wormsight.images.marks import scale_bars
from wormsight.images.options import STACK_AXES
from wormsight.images.stacks import PAGES_ARE_CHANNELS

_COMBINE = {"max": np.maximum, "min": np.minimum}


def read_field(source: FieldSource) -> Field:
    """Raises WormsightError("path: cause") where a file is missing, damaged or past a limit."""
    planes: dict[str, np.ndarray] = {}
    acquisition, sizes, hidden, colour = {}, [], [], None
    with ExitStack() as stack:
        files = {path: stack.enter_context(open_image(path)) for path in {c.path: 0 for c in source.channels}}
        for channel in source.channels:
            file = files[channel.path]
            with blaming(channel.path):
                pixels = read_pixels(file, source, channel)
                plane, bars = _one_plane(pixels, channel)
                first = next(iter(planes.values()), plane)
                if plane.shape != first.shape:
                    raise WormsightError(
                        f"it has {plane.shape[1]} x {plane.shape[0]} pixels, but its partner "
                        f"{source.path.name} has {first.shape[1]} x {first.shape[0]}"
                    )
            planes[channel.name] = plane
            colour = pixels if colour is None and pixels.ndim == 3 else colour
            scene = file.scenes[source.scene]
            recorded = scene.channels[0 if source.page == PAGES_ARE_CHANNELS else channel.index]
            acquisition[channel.name] = _acquisition(recorded, plane)
            hidden += [*bars, *([] if len(planes) > 1 else _unscanned(scene))]
            sizes += [scene.pixel_size] if scene.pixel_size else []
    with blaming(source.path):
        return Field(planes, source.pixel_size or _pixel_size(sizes), acquisition, tuple(hidden), colour)


def read_pixels(file: ImageFile, source: FieldSource, channel: ChannelSource) -> np.ndarray:
    """One channel's chosen plane or projection, in colour if it is stored so."""
    at: dict[str, int | str] = {axis: getattr(source, axis) for axis in STACK_AXES} | {
        "channel": channel.index
    }
    if source.page == PAGES_ARE_CHANNELS:
        at |= {"page": channel.index, "channel": 0}
    if source.scene >= len(file.scenes):
        raise WormsightError(f"it has no position {source.scene + 1}")
    scene = file.scenes[source.scene]
    sizes = dict.fromkeys(STACK_AXES, 1) | scene.sizes | {"channel": len(scene.channels)}
    for axis, choice in at.items():
        if isinstance(choice, int) and choice >= sizes[axis]:
            raise WormsightError(f"it has no {axis} {choice + 1}")

    def projected(at: dict) -> np.ndarray:
        axis = next((axis for axis, choice in at.items() if isinstance(choice, str)), None)
        if axis is None:
            return _in_common_type(file.plane(source.scene, **at))
        planes = (projected(at | {axis: index}) for index in range(sizes[axis]))
        if at[axis] == "mean":
            return (reduce(np.add, (plane.astype(float) for plane in planes)) / sizes[axis]).astype(
                np.float32
            )
        return reduce(_COMBINE[at[axis]], planes)

    return projected(at)


def _in_common_type(pixels: np.ndarray) -> np.ndarray:
    if pixels.dtype.kind == "b":
        return pixels * np.uint8(255)
    if pixels.dtype.kind == "u" and pixels.itemsize <= 2:
        return pixels.astype(f"u{pixels.itemsize}", copy=False)
    if pixels.dtype.kind in "iu" and pixels.min() >= 0 and pixels.max() < 2**16:
        return pixels.astype(np.uint16)
    if pixels.dtype.kind == "c" or not np.isfinite(pixels := pixels.astype(np.float32, copy=False)).all():
        raise WormsightError("some of its pixels are not real numbers (NaN or infinite); use the raw image")
    return pixels


def _one_plane(pixels: np.ndarray, channel: ChannelSource) -> tuple[np.ndarray, list[Mask]]:
    """With the scale bars that hide parts of it."""
    bars = []
    if pixels.ndim == 3:
        colour = channel.colour or signal_colour(pixels, channel.usual_colour)
        if colour:
            bars = scale_bars(pixels, COLOURS.index(colour))
            pixels = pixels[..., COLOURS.index(colour)]
        elif pixels.dtype.kind == "f":
            pixels = pixels.mean(axis=2)
        else:  # the rounded, unweighted mean, as in ImageJ
            pixels = ((pixels[..., 0] + np.uint32(1) + pixels[..., 1] + pixels[..., 2]) // 3).astype(
                pixels.dtype
            )
    return np.ascontiguousarray(pixels), bars


def _unscanned(scene: SceneHeader) -> list[Mask]:
    if len(scene.tiles) < 2:
        return []
    gaps = np.ones(scene.shape, bool)
    for top, left, height, width in scene.tiles:
        gaps[top : top + height, left : left + width] = False
    return [Mask.of(gaps)] if gaps.any() else []


def _acquisition(recorded: Channel, plane: np.ndarray) -> dict[str, float]:
    stored_depth = 8 * plane.itemsize if plane.dtype.kind == "u" else None
    settings = {
        "exposure_ms": recorded.exposure,
        "lamp": recorded.lamp,
        "gain": recorded.gain,
        "binning": recorded.binning,
        "bit_depth": min(filter(None, [recorded.bit_depth, stored_depth]), default=None),
    }
    return {key: float(value) for key, value in settings.items() if value is not None and isfinite(value)}


def _pixel_size(recorded: list[PixelSize]) -> float | None:
    sides = [side for size in recorded for side in size]
    if sides and not isclose(min(sides), max(sides), rel_tol=0.01):
        raise WormsightError(
            f"its pixels are recorded as both {min(sides):.4g} and {max(sides):.4g} µm (they are not square, "
            "or its channels disagree); if one size is right, give it with ",
            Option("pixel-size"),
        )
    return sides[0] if sides else None
