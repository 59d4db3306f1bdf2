"""Finding an image's worms again after a correction, from maps that are computed only once."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

from wormsight.editing.masks import stroke_mask
from wormsight.editing.records import as_found, swapped
from wormsight.geometry.mask import Mask, coverage
from wormsight.geometry.scaling import rescaled_mask
from wormsight.images.field import Field
from wormsight.results.record import Record
from wormsight.segment.maps import MapEdits, Maps, Stroke
from wormsight.segment.model import Model
from wormsight.worm import Worm

_COMPARED = 3  # worms; a model may have to look at each


class Resegmenter:
    """For one image and one model. Every worm that a person drew or corrected is kept as it is."""

    def __init__(self, model: Model, field: Field, worm_width: float | None = None) -> None:
        self.model, self.field, self._worm_width = model, field, worm_width
        self.known_maps: Maps | None = None
        self._lock = threading.Lock()

    def maps(self) -> Maps:
        """Slow the first time, which may be in another thread."""
        with self._lock:
            self.known_maps = self.known_maps or self.model.predict(self.field, self._worm_width)
            return self.known_maps

    def stroke(self, record: Record, stroke: Stroke) -> Record:
        """Add a stroke to the boundary or the seed layer. Only the worms that it touches change."""
        reach = stroke_mask(stroke.points, stroke.radius + (2 if stroke.erase else 0), record.shape)
        if not reach.area:
            return record
        revives = stroke.layer == "seed" and not stroke.erase
        released = [
            worm
            for worm in record.worms
            if worm.mask.shared_area(reach) and ((revives and worm.rejected) or not by_hand(worm))
        ]
        record = replace(
            record, guidance=replace(record.guidance, strokes=(*record.guidance.strokes, stroke))
        )
        found = [
            worm
            for worm in self._decoded(record, released, self._maps_around(record, reach, released))
            if worm.mask.shared_area(reach)
            or sum(worm.mask.shared_area(old.mask) for old in released) > 0.2 * worm.mask.area
        ]
        return swapped(record, released, _numbered_like(found, released))

    def everything(self, record: Record, threshold: float | None = None) -> Record:
        """The whole image at a foreground threshold, by default the model's own."""
        if record.model is None:
            originals = self._decoded(replace(record, guidance=MapEdits()), record.worms)
            record = replace(
                record,
                model=self.model.file.digest,
                model_worms=tuple(replace(worm, number=n) for n, worm in enumerate(originals, start=1)),
                software=version("wormsight"),
                complete=record.complete or not record.reviewed,
            )
        record = replace(record, guidance=replace(record.guidance, foreground_threshold=threshold))
        released = [worm for worm in record.worms if not by_hand(worm)]
        return swapped(record, released, _numbered_like(self._decoded(record, released), released))

    def _maps_around(self, record: Record, reach: Mask, released: Sequence[Worm]) -> Maps:
        """Without the seeds elsewhere, which would only cost time. Some worms' stay, to compare with."""
        maps, by_width = self.maps(), sorted(record.real_worms, key=lambda worm: worm.width)
        masks = [reach, *(worm.mask for worm in [*released, *by_width[len(by_width) // 2 :][:_COMPARED]])]

        def seeded(maps: Maps) -> Maps:
            near = coverage((rescaled_mask(m, record.shape, maps.seed.shape) for m in masks), maps.seed.shape)
            return replace(
                maps, seed=maps.seed * (near > 0), other_scales=tuple(map(seeded, maps.other_scales))
            )

        return seeded(maps)

    def _decoded(self, record: Record, released: Sequence[Worm], maps: Maps | None = None) -> list[Worm]:
        keep = [worm for worm in record.worms if worm not in released]
        worms = self.model.decode(self.field, maps or self.maps(), record.guidance, keep)
        return as_found(worms, record, self.field)


def by_hand(worm: Worm) -> bool:
    """Whether a person made this worm, or decided anything about it."""
    return bool(
        worm.origin != "model" or worm.excluded or worm.restored or worm.note or worm.head_set_by == "person"
    )


def _numbered_like(found: Sequence[Worm], released: Sequence[Worm]) -> list[Worm]:
    """Each old number goes to the new worm that covers most of its owner."""
    overlaps = [
        (area, index, old.number)
        for index, worm in enumerate(found)
        for old in released
        if (area := worm.mask.shared_area(old.mask)) and worm.rejected == old.rejected
    ]
    numbers: dict[int, int] = {}
    for _, index, number in sorted(overlaps, reverse=True):
        if index not in numbers and number not in numbers.values():
            numbers[index] = number
    return [replace(worm, number=numbers.get(index, 0)) for index, worm in enumerate(found)]
