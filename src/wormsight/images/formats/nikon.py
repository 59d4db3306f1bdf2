"""Nikon ND2, through nd2."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from nd2 import ND2File
from nd2.structures import XYPosLoop

from wormsight.images.calibration import calibration
from wormsight.images.formats.base import Channel, SceneHeader, number_in, unravel


class Nd2Image:
    def __init__(self, path: Path, as_labels: bool) -> None:
        self._file = ND2File(path)
        try:
            self.scenes = self._read_header()
        except BaseException:
            self.close()
            raise

    def _read_header(self) -> list[SceneHeader]:
        file = self._file
        self._loops = {axis: size for axis, size in file.sizes.items() if axis not in "CYXS"}
        self._other_axes = {axis: size for axis, size in self._loops.items() if axis not in "PZT"}
        count = file.sizes.get("C", 1)
        recorded = [] if file.is_legacy else file.metadata.channels or []
        names = [one.channel.name for one in recorded] if len(recorded) == count else [""] * count
        description = file.text_info.get("description", "")
        times = re.findall(r"^\s*Exposure: ([\d.,]+) (m?s)", description, re.MULTILINE)
        lamps, gains, binnings = (
            _by_channel(setting, description, count) for setting in ("Power", "Gain|PMT HV", "Binning")
        )
        exposures = [float(time.replace(",", ".")) * (1 if unit == "ms" else 1000) for time, unit in times]
        bits = file.attributes.bitsPerComponentSignificant
        channels = tuple(
            Channel(
                name,
                exposures[index] if len(exposures) == count else None,
                bits if bits <= 16 else None,
                lamps[index],
                gains[index],
                binnings[index],
            )
            for index, name in enumerate(names)
        )
        volume = recorded[0].volume if recorded else None
        size = calibration(*volume.axesCalibration[:2], "um") if volume and volume.axesCalibrated[0] else None
        points = [
            p.name for loop in file.experiment if isinstance(loop, XYPosLoop) for p in loop.parameters.points
        ]
        positions = self._loops.get("P", 1)
        stack = {
            "z": self._loops.get("Z", 1),
            "time": self._loops.get("T", 1),
            "page": math.prod(self._other_axes.values()),
        }
        shape = file.sizes.get("Y", 1), file.sizes.get("X", 1)
        return [
            SceneHeader(shape, channels, stack, size, name or "", file.is_rgb)
            for name in (points if len(points) == positions else [""] * positions)
        ]

    def plane(self, scene: int, channel: int, z: int, time: int, page: int) -> np.ndarray:
        at = {"P": scene, "Z": z, "T": time} | unravel(page, self._other_axes)
        index = np.ravel_multi_index([0, *(at[axis] for axis in self._loops)], (1, *self._loops.values()))
        header = self.scenes[scene]
        frame = self._file.read_frame(index).reshape(len(header.channels), *header.shape, -1)[channel]
        # A copy, since the frame is a view of the open file. Nikon stores colours blue first.
        return (frame[..., 0] if frame.shape[-1] == 1 else frame[..., 2::-1]).copy()

    def close(self) -> None:
        self._file.close()


def _by_channel(setting: str, description: str, count: int) -> Sequence[float | None]:
    """A camera's settings stand under their channel; a confocal's are all listed under every channel."""
    found = re.findall(rf"\b(?:{setting})}}?: *(.*)", description)
    own = {count * count: found[:: count + 1], count: found}.get(len(found), [""] * count)
    return [number_in(text.replace(",", ".")) for text in own]
