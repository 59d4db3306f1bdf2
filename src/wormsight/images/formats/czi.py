"""Zeiss CZI, through pylibCZIrw, which also stitches a scene's tiles."""

import math
from collections import defaultdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from pylibCZIrw.czi import CziReader

from wormsight.images.calibration import calibration
from wormsight.images.formats.base import Channel, Scene, number_in, unravel


class CziImage:
    def __init__(self, path: Path, as_labels: bool) -> None:
        self._file = file = CziReader(str(path))
        self._ranges = {axis: range(*ends) for axis, ends in file.total_bounding_box.items()}
        sizes = {axis: len(indices) for axis, indices in self._ranges.items()}
        self._other_axes = {axis: size for axis, size in sizes.items() if axis not in "XYCZT" and size > 1}
        self._boxes = file.scenes_bounding_rectangle_no_pyramid or {
            None: file.total_bounding_rectangle_no_pyramid
        }

        xml = ElementTree.fromstring(file.raw_metadata or "<none/>")
        dimensions = "Metadata/Information/Image/Dimensions"
        recorded = xml.findall(f"{dimensions}/Channels/Channel")
        channels = tuple(_channel(recorded[c]) if c < len(recorded) else Channel() for c in self._ranges["C"])
        x, y = (xml.findtext(f"Metadata/Scaling/Items/Distance[@Id='{axis}']/Value") for axis in "XY")
        names = {
            scene.get("Index"): scene.get("Name", "") for scene in xml.findall(f"{dimensions}/S/Scenes/Scene")
        }
        wells = {
            scene.get("Index"): shape.get("Name", "")
            for scene in xml.findall(f"{dimensions}/S/Scenes/Scene")
            for shape in scene.findall("Shape")
        }
        stack = {"z": sizes["Z"], "time": sizes["T"], "page": math.prod(self._other_axes.values())}
        in_colour = any(kind.startswith("Bgr") for kind in file.pixel_types.values())
        tiles = self._tiles()
        self.scenes = [
            Scene(
                (box.h, box.w),
                channels,
                stack,
                calibration(x, y, "m"),
                names.get(str(index), ""),
                in_colour,
                tuple((y - box.y, x - box.x, h, w) for x, y, w, h in tiles.get(index, ())),
                wells.get(str(index or 0), ""),
            )
            for index, box in self._boxes.items()
        ]

    def _tiles(self) -> dict[int | None, set[tuple[int, int, int, int]]]:
        """By scene, the rectangles that were scanned."""
        tiles = defaultdict(set)

        def note(_: int, block: Any) -> bool:
            scene, box = block.coordinate.to_dict().get("S"), block.logicalRect
            tiles[None if None in self._boxes else scene].add((box.x, box.y, box.w, box.h))
            return True

        self._file.enumerate_subblocks_subset(note, only_layer0=True)
        return tiles

    def plane(self, scene: int, channel: int, z: int, time: int, page: int) -> np.ndarray:
        at = {"C": channel, "Z": z, "T": time} | unravel(page, self._other_axes)
        number, box = list(self._boxes.items())[scene]
        pixels = self._file.read(box, {axis: self._ranges[axis][index] for axis, index in at.items()}, number)
        return pixels[..., 0] if pixels.shape[-1] == 1 else pixels[..., 2::-1]

    def close(self) -> None:
        self._file.close()


def _channel(element: ElementTree.Element) -> Channel:
    nanoseconds, bits = element.findtext("ExposureTime", ""), element.findtext("ComponentBitCount")
    exposure = int(nanoseconds) / 1e6 if nanoseconds.isdecimal() else None  # it may be a range
    return Channel(
        element.get("Name", ""),
        exposure,
        int(bits) if bits else None,
        lamp=number_in(element.findtext("LightSourcesSettings/LightSourceSettings/Intensity")),
        gain=number_in(
            element.findtext("DetectorSettings/Gain") or element.findtext("DetectorSettings/EMGain")
        ),
        binning=number_in(element.findtext("DetectorSettings/Binning")),
    )
