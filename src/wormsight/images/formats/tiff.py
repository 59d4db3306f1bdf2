"""TIFF of every kind, through tifffile: which of its pages is which plane."""

import logging
import math
import re
import struct
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tifffile import EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffFrame, TiffPage, TiffPageSeries

from wormsight.errors import WormsightError
from wormsight.images import limits
from wormsight.images.formats.base import Channel, SceneHeader, unravel, without_palette
from wormsight.images.formats.tiff_metadata import TiffMetadata

# tifffile logs every quirk that it works around; what matters to a user is raised here instead.
logging.getLogger("tifffile").addHandler(logging.NullHandler())

_TRUNCATED = "the file is truncated"
_NAMED_AXES = "CZTR"  # channel, z, time, position
_THUMBNAIL_SHARE = 1 / 16


@dataclass(frozen=True)
class _Position:
    pages: TiffPageSeries | list[TiffPage]
    axes: dict[str, int]  # those that run from page to page, slowest first
    number: int = 0  # on the axis R

    @property
    def other_axes(self) -> dict[str, int]:
        return {axis: size for axis, size in self.axes.items() if axis not in _NAMED_AXES}

    def index(self, channel: int = 0, z: int = 0, time: int = 0, page: int = 0) -> int:
        at = {"C": channel, "Z": z, "T": time, "R": self.number} | unravel(page, self.other_axes)
        return int(np.ravel_multi_index([at[axis] for axis in self.axes], tuple(self.axes.values())))


class TiffImage:
    def __init__(self, path: Path, as_labels: bool) -> None:
        self._as_labels = as_labels
        self._handle = path.open("rb")
        try:
            # Under its own name, a Micro-Manager file would open the file of every other position.
            self._file = TiffFile(self._handle, name="position.tif" if "_MMStack" in path.name else None)
            self._check_header()
            self._positions = self._find_positions()
            metadata = TiffMetadata(self._file)
            self.scenes = [self._scene(position, metadata) for position in self._positions]
        except BaseException:
            self._handle.close()
            raise

    def _check_header(self) -> None:
        file, handle = self._file, self._file.filehandle
        if not file.pages:
            raise WormsightError(_TRUNCATED)
        limits.check_shape((file.pages.first.imagelength, file.pages.first.imagewidth))
        _check_whole(file.pages.first)
        # tifffile would make a list as long as the planes that the metadata claims.
        claims = re.findall(r"<(?:\w+:)?Pixels\b[^>]*", file.ome_metadata or "")
        planes = sum(math.prod(map(int, re.findall(r"\bSize[ZCT]=.(\d+)", claim))) for claim in claims)
        limits.check_limit("planes", planes, limits.MAX_PLANES)
        # tifffile would stop at a link that leads past the end, and pass a part of a stack as the whole.
        handle.seek(file.pages.next_page_offset or 0)
        if struct.unpack(file.tiff.offsetformat, handle.read(file.tiff.offsetsize))[0] >= handle.size:
            raise WormsightError(_TRUNCATED)

    def _find_positions(self) -> list[_Position]:
        file = self._file
        if len(file.pages) == 1 and file.is_ome and "FileName" not in (file.ome_metadata or ""):
            return [_Position([file.pages.first], {"I": 1})]  # EVOS counts channels that lie in other files
        series = file.series[:1] if file.is_lsm else file.series
        if len(series) > 1 and series[0].kind != "ome":
            pages = [page.aspage() for page in file.pages]
            smallest = _THUMBNAIL_SHARE * max(page.size for page in pages)
            pages = [page for page in pages if page.size > smallest and not page.is_reduced]
            return [_Position(pages, {"I": len(pages)})]
        positions = []
        for one in series:
            axes = _page_axes(one)
            # A set of several files is read through the file that holds its first plane.
            if next(page for page in one if page is not None).parent is file:
                positions += [_Position(one, axes, number) for number in range(axes.get("R", 1))]
        return positions

    def _scene(self, position: _Position, metadata: TiffMetadata) -> SceneHeader:
        pages, axes = position.pages, position.axes
        first = pages.keyframe if isinstance(pages, TiffPageSeries) else pages[0]
        count = axes.get("C", 1) * _channels_in_page(first)
        sizes = {
            "z": axes.get("Z", 1),
            "time": axes.get("T", 1),
            "page": math.prod(position.other_axes.values()),
        }
        scene = SceneHeader((first.imagelength, first.imagewidth), (Channel(),) * count, sizes)
        if isinstance(pages, TiffPageSeries) and pages.kind == "mmstack":
            starts = [pages[position.index(channel)] for channel in range(axes.get("C", 1))]
            scene = metadata.micro_manager(scene, [page.aspage() for page in starts if page and page.offset])
        else:
            series = self._file.series.index(pages) if isinstance(pages, TiffPageSeries) else 0
            scene = metadata.described(scene, series)
        return replace(scene, in_colour=_is_rgb(first))

    def plane(self, scene: int, channel: int, z: int, time: int, page: int) -> np.ndarray:
        position = self._positions[scene]
        pages = position.pages
        first = pages.keyframe if isinstance(pages, TiffPageSeries) else pages[page]
        limits.check_shape((first.imagelength, first.imagewidth))
        limits.check_limit("samples per pixel", first.samplesperpixel * first.imagedepth, limits.MAX_CHANNELS)
        channel, sample = divmod(channel, _channels_in_page(first))
        index = position.index(channel, z, time, page)
        if isinstance(pages, TiffPageSeries) and pages.is_truncated:  # one header serves all its planes
            self._file.filehandle.seek(first.dataoffsets[0] + index * first.nbytes)
            dtype = np.dtype(first.dtype).newbyteorder(self._file.tiff.byteorder)
            pixels = self._file.filehandle.read_array(dtype, first.size)
        else:
            pixels = _read(pages[index])
        separate, _, height, width, contiguous = first.shaped
        if pixels.size != separate * height * width * contiguous:
            raise WormsightError("a TIFF with volume tiles cannot be read; save it as a stack of pages")
        samples = pixels.reshape(separate, height, width, contiguous)
        samples = samples[0] if separate == 1 else np.moveaxis(samples[..., 0], 0, -1)
        if _is_rgb(first):
            return samples[..., :3]
        return samples[..., sample] if self._as_labels else _as_displayed(samples[..., sample], first)

    def close(self) -> None:
        self._file.close()
        self._handle.close()


def _page_axes(series: TiffPageSeries) -> dict[str, int]:
    axes: dict[str, int] = {}
    pages = series.size // series.keyframe.size
    limits.check_limit("planes", pages, limits.MAX_PLANES)
    for position, (axis, size) in enumerate(zip(series.axes, series.shape, strict=True)):
        if math.prod(axes.values()) < pages:
            axis = "R" if axis == "P" and series.kind == "lsm" else axis
            axes[axis if axis in _NAMED_AXES else f"{axis}{position}"] = size
    return axes or {"I": 1}


def _is_rgb(page: TiffPage) -> bool:
    is_colour = page.photometric in (PHOTOMETRIC.RGB, PHOTOMETRIC.YCBCR) and page.samplesperpixel >= 3
    return is_colour and not page.parent.is_lsm


def _channels_in_page(page: TiffPage) -> int:
    alpha = sum(extra != EXTRASAMPLE.UNSPECIFIED for extra in page.extrasamples)
    return 1 if _is_rgb(page) else max(page.samplesperpixel - alpha, 1)


def _check_whole(page: TiffPage | TiffFrame) -> None:
    ends = [start + count for start, count in zip(page.dataoffsets, page.databytecounts, strict=True)]
    if not 0 < max(ends, default=0) <= page.parent.filehandle.size:
        raise WormsightError(_TRUNCATED)


def _read(page: TiffPage | TiffFrame | None) -> np.ndarray:
    if page is None:
        raise WormsightError(
            "a plane is missing: the file is incomplete, or another file of its set is absent"
        )
    _check_whole(page)
    handle = page.parent.filehandle
    if handle.closed:  # another file of the set; closing the first closes it again
        handle.open()
    return page.asarray(maxworkers=1)


def _as_displayed(pixels: np.ndarray, page: TiffPage) -> np.ndarray:
    if page.photometric == PHOTOMETRIC.SEPARATED:
        raise WormsightError("it is in a printer's CMYK colours; use the microscope's own file")
    from_imagej = page.parent.is_imagej  # its "Invert LUT" changes the view, and not what it measures
    if page.photometric == PHOTOMETRIC.MINISWHITE and not from_imagej:
        if pixels.dtype.kind == "f":
            return pixels.max() + pixels.min() - pixels
        return ~pixels if pixels.dtype.kind in "bi" else (2**page.bitspersample - 1) - pixels
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        palette = page.colormap.T
        indices = pixels.astype(np.min_scalar_type(len(palette) - 1))
        return without_palette(indices, palette >> 8 * (palette.max() > 255), from_imagej)
    return pixels
