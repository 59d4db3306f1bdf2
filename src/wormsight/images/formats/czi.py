"""Zeiss CZI, through czifile, which also stitches a scene's tiles."""

import math
from pathlib import Path
from xml.etree import ElementTree

import czifile
import numpy as np

from wormsight.errors import WormsightError
from wormsight.images.calibration import calibration
from wormsight.images.formats.base import Channel, SceneHeader, number_in, unravel

_DIMENSIONS = "Metadata/Information/Image/Dimensions"


class CziImage:
    def __init__(self, path: Path, as_labels: bool) -> None:
        self._file = file = czifile.CziFile(path, squeeze=False)
        try:
            _check_whole(file)
            xml = ElementTree.fromstring(file.metadata() or "<none/>")
            self._images = list(file.scenes.values())
            self.scenes = [_scene(image, index, xml) for index, image in file.scenes.items()]
        except Exception:
            file.close()
            raise

    def plane(self, scene: int, channel: int, z: int, time: int, page: int) -> np.ndarray:
        image = self._images[scene]
        at = {"C": channel, "Z": z, "T": time} | unravel(page, _other_axes(image))
        chosen: dict = {axis: indices[at.get(axis, 0)] for axis, indices in _ranges(image).items()}
        # With one thread, overlapping tiles are laid in the file's order.
        pixels = image(roi=image.bbox, **chosen).asarray(maxworkers=1)
        pixels = pixels.reshape(*self.scenes[scene].shape, -1)
        return pixels[..., 0] if pixels.shape[-1] == 1 else pixels[..., :3]

    def close(self) -> None:
        self._file.close()


def _check_whole(file: czifile.CziFile) -> None:
    """czifile would go on with the planes that it can find, and a stack would lack the rest."""
    directory = czifile.CziSegment(file, file.header.directory_position).data()
    if file.header.update_pending or not isinstance(directory, czifile.CziSubBlockDirectorySegmentData):
        raise WormsightError("it was not written to its end")
    if file.header.file_part or any(entry.file_part for entry in directory.entries):
        raise WormsightError("it is one part of an image in several files. Save it as one file in ZEN")


def _ranges(image: czifile.CziImage) -> dict[str, range]:
    """The stored indices along each axis that does not lie within a plane."""
    axes = zip(image.dims, image.start, image.shape, strict=True)
    return {axis: range(start, start + size) for axis, start, size in axes if axis not in "YXS"}


def _other_axes(image: czifile.CziImage) -> dict[str, int]:
    return {axis: size for axis, size in image.sizes.items() if axis not in "YXSCZT" and size > 1}


def _scene(image: czifile.CziImage, index: int, xml: ElementTree.Element) -> SceneHeader:
    left, top, width, height = image.bbox
    recorded = xml.findall(f"{_DIMENSIONS}/Channels/Channel")
    channels = [
        _channel(recorded[c]) if c < len(recorded) else Channel() for c in _ranges(image).get("C", [0])
    ]
    stack = {
        "z": image.sizes.get("Z", 1),
        "time": image.sizes.get("T", 1),
        "page": math.prod(_other_axes(image).values()),
    }
    x, y = (xml.findtext(f"Metadata/Scaling/Items/Distance[@Id='{axis}']/Value") for axis in "XY")
    described = f"{_DIMENSIONS}/S/Scenes/Scene[@Index='{index}']"
    name, well = (xml.find(path) for path in (described, f"{described}/Shape"))
    tiles = {_rectangle(entry) for entry in image.directory_entries}
    return SceneHeader(
        (height, width),
        tuple(channels),
        stack,
        calibration(x, y, "m"),
        "" if name is None or image.directory_entries[0].scene_index < 0 else name.get("Name", ""),
        image.sizes.get("S", 1) > 1,
        tuple(sorted((y - top, x - left, h, w) for y, x, h, w in tiles)),
        "" if well is None else well.get("Name", ""),
    )


def _rectangle(entry: czifile.CziDirectoryEntryDV) -> tuple[int, int, int, int]:
    y, x = entry.dims.index("Y"), entry.dims.index("X")
    return entry.start[y], entry.start[x], entry.shape[y], entry.shape[x]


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
