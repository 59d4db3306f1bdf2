"""A network that gives the paper's three maps, and the watershed that splits them."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from wormsight.errors import WormsightError
from wormsight.geometry.curves import curve_length
from wormsight.geometry.mask import Shape
from wormsight.geometry.scaling import rescaled_points, resized
from wormsight.images.field import Field
from wormsight.segment.flags import fails_limits
from wormsight.segment.maps import MapEdits, Maps
from wormsight.segment.model_file import ModelFile
from wormsight.segment.network import Network, sigmoid
from wormsight.segment.watershed.inputs import network_input
from wormsight.segment.watershed.parts import with_part
from wormsight.segment.watershed.scale import input_shape, measured_diameter
from wormsight.segment.watershed.settings import WatershedSettings
from wormsight.segment.watershed.split import Basin, split_regions
from wormsight.worm import Flag, Worm

NETWORK = "network.onnx"
_SCALE_TOLERANCE = 0.15  # further from the expected diameter, an image gets a second pass at its own


def settings_of(file: ModelFile) -> WatershedSettings:
    try:
        settings = msgspec.convert(file.settings, WatershedSettings)
    except msgspec.ValidationError as error:
        raise WormsightError(f"This model is damaged, or needs a newer wormsight: {error}") from error
    if NETWORK not in file.members or not (settings.size or settings.diameter):
        raise WormsightError("This model is damaged: it lacks its network or the size of its input.")
    return settings


def watershed_file(settings: WatershedSettings, network: bytes) -> ModelFile:
    return ModelFile("watershed", msgspec.json.decode(msgspec.json.encode(settings)), {NETWORK: network})


class WatershedModel:
    def __init__(self, file: ModelFile, threads: int = 0) -> None:
        self.file = file
        self.settings = settings_of(file)
        self._network = Network(file.members[NETWORK], threads)

    def predict(self, field: Field, worm_width: float | None = None) -> Maps:
        if size := self.settings.size:
            return self._maps(self._network(network_input(field, self.settings, (size, size)))[0])
        expected = worm_width or self.settings.diameter
        assert expected
        logits = self._logits(field, expected)
        measured = worm_width or measured_diameter(logits, field.shape)
        if measured and abs(np.log(measured / expected)) > _SCALE_TOLERANCE:
            logits = self._logits(field, measured)
        return self._maps(logits)

    def decode(self, field: Field, maps: Maps, map_edits: MapEdits, keep: Sequence[Worm] = ()) -> list[Worm]:
        if np.ptp(field.image) == 0:
            maps = replace(maps, foreground=np.zeros_like(maps.foreground))
        regions = split_regions(maps, map_edits, field.shape, self.settings.split, keep)
        certainty = resized(maps.foreground, field.shape)
        return [self._worm(region, maps, certainty) for region in regions]

    def _logits(self, field: Field, diameter: float) -> np.ndarray:
        image = network_input(field, self.settings, input_shape(field.shape, diameter))
        return self._network.tiled(image, multiple=16, stride=2)

    def _maps(self, logits: np.ndarray) -> Maps:
        foreground, boundary, seed, *others = sigmoid(logits)
        parts = {part.name: plane for part, plane in zip(self.settings.parts, others, strict=False)}
        return Maps(foreground, boundary, seed, parts)

    def _worm(self, region: Basin, maps: Maps, certainty: np.ndarray) -> Worm:
        mask, shape, map_shape = region.mask, certainty.shape, maps.foreground.shape
        forced = region.basis == "stroke"
        speck = mask.area * maps.foreground.size / certainty.size < self.settings.min_object
        worm = replace(
            Worm(mask) if self.settings.recipe == "round" else Worm.from_mask(mask),
            confidence=float(certainty[mask.box][mask.pixels].mean()),
            rejected=not forced and (speck or region.basis == "unseeded"),
        )
        for part in self.settings.parts:
            worm = with_part(worm, part, maps.extra[part.name], shape)
        if not forced and fails_limits(_as_in_maps(worm, shape, map_shape), self.settings.limits):
            worm = replace(worm, flags=frozenset({Flag.MODEL_LIMIT}))
        return worm


def _as_in_maps(worm: Worm, shape: Shape, map_shape: Shape) -> Worm:
    """Its length and width in the squashed copy, where the paper states its limits."""
    if worm.midline is None or worm.widths is None:
        return worm
    midline = rescaled_points(worm.midline, shape, map_shape)
    area_ratio = np.prod(map_shape) / np.prod(shape)
    return replace(
        worm, midline=midline, widths=worm.widths * area_ratio * worm.length / curve_length(midline)
    )
