"""Leica LIF, through liffile. Each image, and each tile of an unmerged mosaic, is a scene."""

import math
from pathlib import Path

import numpy as np
from liffile import LifFile
from liffile import LifImage as Series

from wormsight.images import limits
from wormsight.images.calibration import calibration
from wormsight.images.formats.base import Channel, SceneHeader, number_in, unravel


class LifImage:
    def __init__(self, path: Path, as_labels: bool) -> None:
        self._file = LifFile(path)
        try:
            images = [i for i in self._file.images if isinstance(i, Series) and {"X", "Y"} <= set(i.dims)]
            limits.check_limit("planes", sum(image.sizes.get("M", 1) for image in images), limits.MAX_PLANES)
            self._tiles = [(image, tile) for image in images for tile in range(image.sizes.get("M", 1))]
            self.scenes = [_scene(image, tile) for image, tile in self._tiles]
        except BaseException:
            self.close()
            raise

    def plane(self, scene: int, channel: int, z: int, time: int, page: int) -> np.ndarray:
        image, tile = self._tiles[scene]
        at = {"M": tile, "C": channel, "Z": z, "T": time} | unravel(page, _other_axes(image))
        return image.frame(out=None, **{axis: index for axis, index in at.items() if axis in image.sizes})

    def close(self) -> None:
        self._file.close()


def _other_axes(image: Series) -> dict[str, int]:
    return {axis: size for axis, size in image.sizes.items() if axis not in "XYSMCZT"}


def _scene(image: Series, tile: int) -> SceneHeader:
    sizes, xml = image.sizes, image.xml_element
    count = sizes.get("C", 1)
    described = xml.findall("Data/Image/ImageDescription/Channels/ChannelDescription")
    settings = xml.findall("Data/Image/Attachment/ATLCameraSettingDefinition//WideFieldChannelInfo")
    detectors = xml.findall("Data/Image/Attachment/ATLConfocalSettingDefinition//Detector[@IsActive='1']")
    channels = []
    for index in range(count):
        channel = described[index].attrib if len(described) == count else {}
        camera = settings[index].attrib if len(settings) == count else {}
        name = camera.get("UserDefName") or channel.get("LUTName", "")
        exposure = 1000 * float(camera.get("ExposureTime", 0))
        bits = int(channel.get("Resolution", 0)) or None
        gain = detectors[index].get("Gain") if len(detectors) == count else camera.get("Gain")
        channels.append(
            Channel(name, exposure or None, bits, number_in(camera.get("Intensity")), number_in(gain))
        )
    # A dimension's length runs from the centre of its first pixel to that of its last.
    steps = {
        axis.get("DimID"): abs(float(axis.get("Length", 0)))
        / max(int(axis.get("NumberOfElements", 1)) - 1, 1)
        for axis in xml.findall("Data/Image/ImageDescription/Dimensions/DimensionDescription[@Unit='m']")
    }
    return SceneHeader(
        (sizes["Y"], sizes["X"]),
        tuple(channels),
        {"z": sizes.get("Z", 1), "time": sizes.get("T", 1), "page": math.prod(_other_axes(image).values())},
        calibration(steps.get("1"), steps.get("2"), "m"),
        image.path + (f" tile {tile + 1}" if "M" in sizes else ""),
        "S" in sizes,
    )
