"""A pixel tree as a model: its regions, sized and flagged, are the worms."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from wormsight.errors import WormsightError
from wormsight.geometry.scaling import resized
from wormsight.images.field import Field
from wormsight.pixels.bank import Attributes
from wormsight.pixels.classifier import Preparation, TreeSettings, regions_of, worm_probability
from wormsight.pixels.j48.tree import Tree
from wormsight.pixels.prepare import noise_share
from wormsight.pixels.regions import flag_touching, stands_out
from wormsight.segment.maps import MapEdits, Maps
from wormsight.segment.model_file import ModelFile
from wormsight.segment.watershed.settings import SplitSettings
from wormsight.segment.watershed.split import split_regions
from wormsight.worm import Flag, Worm

KIND = "tree"
_TREE = "tree.json"
_ONLY_NOISE = 0.8  # the `noise_share` of pure noise is 0.93
_SPECK = 0.25  # of the size filter: a tree finds thousands of smaller regions, and they are not recorded


class TreeModel:
    def __init__(self, file: ModelFile, threads: int = 0) -> None:
        if file.kind != KIND:
            raise WormsightError("This model is a network, not a pixel tree.")
        self.file = file
        try:
            self.settings = msgspec.convert(file.settings, TreeSettings)
            self.tree = Tree.from_json(file.members[_TREE])
        except (KeyError, ValueError, OverflowError) as error:
            raise WormsightError(f"This tree model is damaged: {error}.") from error
        if unknown := set(self.tree.names) - set(self.settings.bank.names):
            raise WormsightError(f"This tree model is damaged: no filter gives {min(unknown)!r}.")

    @classmethod
    def of(cls, tree: Tree, settings: TreeSettings) -> TreeModel:
        return cls(ModelFile(KIND, msgspec.to_builtins(settings), {_TREE: tree.to_json()}))

    def predict(self, field: Field, worm_width: float | None = None) -> Maps:
        settings, own_width = self.settings, self.settings.sizes.typical_width
        scale = own_width / worm_width if own_width and worm_width else None

        def probability_after(preparation: Preparation) -> np.ndarray:
            attributes = Attributes(preparation.apply(field, scale))
            return worm_probability(self.tree, attributes, settings.bank, settings.smoothing)

        probability = probability_after(settings.preparation)
        # Adjusting gives a dim well's glow and noise the contrast of worms.
        if settings.sizes.is_flood(regions_of(probability)[1].max()) and (
            calmer := settings.preparation.calmed(field, probability.shape)
        ):
            probability = probability_after(calmer)
        return maps_of(probability)

    def decode(self, field: Field, maps: Maps, map_edits: MapEdits, keep: Sequence[Worm] = ()) -> list[Worm]:
        sizes, to_image = self.settings.sizes, field.image.size / maps.foreground.size
        typical_area = sizes.typical_area and sizes.typical_area * to_image
        split = SplitSettings(unseeded_pieces=True, min_foreground=max(_SPECK * sizes.min_area, 4))
        certainty, worms = resized(maps.foreground, field.shape), []
        for mask, basis in split_regions(maps, map_edits, field.shape, split, keep):
            if sizes.is_flood(mask.area / to_image) and basis != "stroke":
                is_empty = noise_share(field.image) > _ONLY_NOISE or not np.ptp(field.image)
                worms.append(Worm(mask, confidence=0.0, flags=frozenset({Flag.TANGLE}), rejected=is_empty))
                continue
            real = basis == "stroke" or (
                mask.area >= sizes.min_area * to_image and stands_out(mask, field.image)
            )
            confidence = float(certainty[mask.box][mask.pixels].mean())
            if not real:  # only one that just misses the size filter may be a worm after all
                share = mask.area / to_image / max(sizes.min_area, 1)
                confidence *= share**3 / 2 if share < 1 else 0
            worm = replace(Worm.from_mask(mask), confidence=confidence, rejected=not real)
            worms.append(flag_touching(worm, typical_area, field.shape))
        return worms

    def summary(self) -> str:
        settings, preparation, sizes = self.settings, self.settings.preparation, self.settings.sizes
        side, levels = preparation.longest_side, preparation.levels
        scaled = f"to {side} pixels on the longer side" if side else f"by {preparation.scale:.3g}"
        adjusted = f"adjusted to mean {levels.mean:.1f} and SD {levels.sd:.1f}" if levels else "not adjusted"
        typical = f"; a typical worm has {sizes.typical_area:.0f}" if sizes.typical_area else ""
        return (
            f"Images are scaled {scaled} and {adjusted}.\n"
            f"The tree has {self.tree.leaves} leaves and tests {len(self.tree.names)} of"
            f" {len(settings.bank.names)} attributes.\n"
            f"Regions under {sizes.min_area:.0f} pixels of the scaled image are rejected{typical}."
        )


def maps_of(probability: np.ndarray) -> Maps:
    """A tree knows no boundaries and no seeds: those come from a person's strokes alone."""
    return Maps(probability, np.zeros_like(probability), np.zeros_like(probability))
