"""Channel names, acquisition settings and pixel size, as each kind of microscope TIFF records them."""

import re
from dataclasses import replace
from xml.etree import ElementTree

from tifffile import RESUNIT, TiffFile, TiffPage

from wormsight.images.calibration import PixelSize, calibration
from wormsight.images.formats.base import Channel, SceneHeader, number_in

_MILLISECONDS = {"s": 1e3, "ms": 1.0, "µs": 1e-3, "us": 1e-3, "ns": 1e-6}
_COARSEST_PLAIN_TAG = 20  # micrometres; a coarser resolution tag, with nothing to back it, is for printing


class TiffMetadata:
    def __init__(self, file: TiffFile) -> None:
        self._file = file
        self._ome_images = []
        if file.is_ome and not file.is_mmstack:
            self._ome_images = ElementTree.fromstring(file.ome_metadata or "").findall("{*}Image")

    def described(self, scene: SceneHeader, series: int) -> SceneHeader:
        file = self._file
        if series < len(self._ome_images):
            return _from_ome(scene, self._ome_images[series])
        if "MicroManagerMetadata" in file.pages.first.tags and len(scene.channels) == 1:
            return self.micro_manager(scene, [file.pages.first])
        if file.is_stk or file.is_metaseries:
            return self._from_metamorph(scene)
        if file.is_imagej:
            return self._from_imagej(scene)
        if lsm := file.lsm_metadata:
            scene = _named(scene, (lsm.get("ChannelColors") or {}).get("ColorNames", []))
            return replace(scene, pixel_size=calibration(lsm["VoxelSizeX"], lsm["VoxelSizeY"], "m"))
        unit = file.pages.first.resolutionunit
        size = self._resolution(unit.name if isinstance(unit, RESUNIT) else None)
        return replace(scene, pixel_size=size if size and size[0] < _COARSEST_PLAIN_TAG else None)

    def micro_manager(self, scene: SceneHeader, first_pages: list[TiffPage]) -> SceneHeader:
        """`first_pages` holds one page of each channel."""
        planes = [page.tags.valueof("MicroManagerMetadata") or {} for page in first_pages]
        if len(planes) != len(scene.channels):
            return scene
        channels = tuple(map(_from_micro_manager, planes))
        size = planes[0].get("PixelSizeUm", planes[0].get("PixelSize_um"))
        name = str(planes[0].get("PositionName", ""))
        scene = replace(scene, channels=channels, pixel_size=calibration(size, size, "um"), name=name)
        return _named(scene, (self._file.micromanager_metadata or {}).get("Summary", {}).get("ChNames", []))

    def _from_imagej(self, scene: SceneHeader) -> SceneHeader:
        metadata = self._file.imagej_metadata or {}
        labels = metadata.get("Labels")
        names = labels[: len(scene.channels)] if isinstance(labels, list) else []
        # Most labels are not channel names, but "c:1/2 - worm.nd2" or the name of a merged file.
        if all(re.fullmatch(r"[\w +-]{1,20}", name) for name in names):
            scene = _named(scene, names)
        return replace(scene, pixel_size=self._resolution(metadata.get("unit")))

    def _from_metamorph(self, scene: SceneHeader) -> SceneHeader:
        if stk := self._file.stk_metadata:
            keys = "SpatialCalibration", "XCalibration", "YCalibration", "CalibrationUnits"
            is_on, x, y, unit = map(stk.get, keys)
        else:
            plane = (self._file.metaseries_metadata or {}).get("PlaneInfo", {})
            is_on, x, y, unit = (
                plane.get(f"spatial-calibration-{key}") for key in ("state", "x", "y", "units")
            )
        description = self._file.pages.first.description
        time = re.search(r"Exposure: ([\d.]+) (m?s)", description)
        gain, binning = (re.search(rf"\b{name}: ([^&\r\n]*)", description) for name in ("Gain", "Binning"))
        channel = Channel(
            exposure=float(time[1]) * _MILLISECONDS[time[2]] if time else None,
            gain=gain and number_in(gain[1]),
            binning=binning and number_in(binning[1]),
        )
        size = calibration(x, y, unit) if is_on else None
        return replace(scene, channels=(channel,) * len(scene.channels), pixel_size=size)

    def _resolution(self, unit: str | None) -> PixelSize | None:
        page = self._file.pages.first
        x, y = page.resolution
        return calibration(1 / x, 1 / y, unit) if x and y and "XResolution" in page.tags else None


def _named(scene: SceneHeader, names: list[str]) -> SceneHeader:
    if len(names) != len(scene.channels):
        return scene
    channels = tuple(replace(channel, name=name) for channel, name in zip(scene.channels, names, strict=True))
    return replace(scene, channels=channels)


def _from_micro_manager(plane: dict) -> Channel:
    gain = plane.get(f"{plane.get('Camera')}-Gain")
    return Channel(
        exposure=float(plane.get("Exposure-ms", 0)) or None,
        bit_depth=int(plane.get("BitDepth", 0)) or None,
        gain=number_in(gain.get("PropVal") if isinstance(gain, dict) else gain),
        binning=number_in(plane.get("Binning")),
    )


def _ome_setting(owners: list[ElementTree.Element], tag: str, attribute: str) -> float | None:
    found = (element.get(attribute) for owner in owners for element in owner.findall(f"{{*}}{tag}"))
    return number_in(next(found, None))


def _from_ome(scene: SceneHeader, image: ElementTree.Element) -> SceneHeader:
    pixels = image.find("{*}Pixels")
    if pixels is None:
        return scene
    exposures = {
        int(plane.get("TheC", 0)): float(time) * _MILLISECONDS.get(plane.get("ExposureTimeUnit", "s"), 0)
        for plane in reversed(pixels.findall("{*}Plane"))
        if (time := plane.get("ExposureTime"))
    }
    if len(scene.channels) == len(exposures) == 1:  # EVOS numbers a lone channel by its filter cube
        exposures = {0: exposures.popitem()[1]}
    bits = int(pixels.get("SignificantBits", 0))
    described, channels = pixels.findall("{*}Channel"), []
    for index in range(len(scene.channels)):
        owners = [*described[index : index + 1], image]  # EVOS gives its settings to the image
        blocked = _ome_setting(owners, "LightSourceSettings", "Attenuation")
        channels.append(
            Channel(
                exposure=exposures.get(index) or None,
                bit_depth=bits if 0 < bits <= 16 else None,
                lamp=_ome_setting(owners, "LightSource", "Intensity") if blocked is None else 1 - blocked,
                gain=_ome_setting(owners, "DetectorSettings", "Gain"),
                binning=_ome_setting(owners, "DetectorSettings", "Binning"),
            )
        )
    unit = pixels.get("PhysicalSizeXUnit", "µm")
    same_unit = pixels.get("PhysicalSizeYUnit", "µm") == unit
    size = calibration(pixels.get("PhysicalSizeX"), pixels.get("PhysicalSizeY") if same_unit else None, unit)
    label = image.find("{*}StageLabel")
    name = (image if label is None else label).get("Name", "")
    scene = replace(scene, channels=tuple(channels), pixel_size=size, name=name)
    return _named(scene, [channel.get("Name", "") for channel in described])
