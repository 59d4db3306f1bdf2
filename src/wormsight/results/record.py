"""All that is known about one image."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from wormsight.errors import WormsightError
from wormsight.geometry.mask import Mask, Shape
from wormsight.images.field import Field, FieldSource
from wormsight.images.outside import Outside, outside_of
from wormsight.measure.specimen import countable
from wormsight.segment.flags import flagged
from wormsight.segment.maps import MapEdits
from wormsight.segment.settings import Limits, SegmentSettings
from wormsight.worm import Worm


@dataclass(frozen=True, eq=False)
class Record:
    source: FieldSource
    shape: Shape
    worms: tuple[Worm, ...]  # as they are now, rejected objects included
    model_worms: tuple[Worm, ...] | None = None  # as the model found them, once a person has changed `worms`
    guidance: MapEdits = MapEdits()  # format 1 stores them under this name
    model: str | None = None  # the digest of the model that found the worms
    reviewed: bool = False  # imported, or accepted by a person
    complete: bool = True  # every worm in the image is in `worms`
    settings: SegmentSettings = SegmentSettings()
    software: str | None = None  # the version of wormsight that ran the model
    checksums: tuple[str, ...] = ()  # of each channel's pixels; the results folder fills them in
    ignored: tuple[Mask, ...] = ()  # regions that the labels call neither worm nor background
    # What the flags need of the image, so that an edit need not read it. `on` fills them in.
    outside: tuple[Outside, ...] = ()
    pixel_size: float | None = None

    @classmethod
    def blank(cls, source: FieldSource, field: Field) -> Record:
        """For an image that no model has seen."""
        return cls(source, field.shape, (), complete=False).on(field)

    def on(self, field: Field, checksums: tuple[str, ...] = ()) -> Record:
        """With all that it keeps of its image."""
        return replace(
            self,
            checksums=checksums or checksums_of(field),
            outside=outside_of(field, self.worms, self.complete),
            pixel_size=field.pixel_size,
        )

    def flagged(self) -> Record:
        limits = self.settings.limits.in_pixels(self.pixel_size)
        return replace(self, worms=tuple(flagged(self.worms, self.shape, limits, self.outside)))

    @property
    def real_worms(self) -> list[Worm]:
        return [worm for worm in self.worms if not worm.rejected]

    @property
    def countable(self) -> bool:
        """Whether the number of its worms is the number in the image."""
        return countable(self.worms, self.complete, self.ignored)

    @property
    def unexplained(self) -> int:
        """How many objects stand for worm-like matter that nobody has looked at."""
        return 0 if self.reviewed else sum(worm.is_unexplained for worm in self.worms)

    @property
    def edited(self) -> bool:
        """Whether it holds a person's work, reviewed or not."""
        return (
            self.model_worms is not None
            or self.guidance != MapEdits()
            or any(w.origin != "model" or w.excluded or w.restored or w.note for w in self.worms)
        )

    @property
    def protected(self) -> bool:
        """Whether a rerun must keep its worms."""
        return self.reviewed or self.edited

    def within(self, limits: Limits) -> Record:
        """With these limits, and its worms flagged by them. That is no edit."""
        if self.settings.limits == limits:
            return self
        return replace(self, settings=replace(self.settings, limits=limits)).flagged()

    def lies_on(self, checksums: tuple[str, ...]) -> bool:
        """Whether a field with these checksums is the picture on which the worms were outlined."""
        return not self.checksums or self.checksums[0] == checksums[0]

    def read_field(self) -> Field:
        """The image again, unless its file now holds another picture, on which the masks mean nothing."""
        from wormsight.images.read import read_field

        field = read_field(self.source)
        if not self.lies_on(checksums_of(field)):
            raise WormsightError(f"{self.source.path}: this image has changed since its worms were outlined.")
        return field


def checksums_of(field: Field) -> tuple[str, ...]:
    return tuple(
        f"{hashlib.sha256(np.ascontiguousarray(plane).data).hexdigest()[:16]}-{plane.shape[0]}x{plane.shape[1]}"
        for plane in field.channels.values()
    )
