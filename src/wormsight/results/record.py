"""All that is known about one image."""

from dataclasses import dataclass

from wormsight.geometry.mask import Shape
from wormsight.images.field import FieldSource
from wormsight.segment.maps import Guidance
from wormsight.worm import Worm


@dataclass(frozen=True, eq=False)
class Record:
    source: FieldSource
    shape: Shape
    worms: tuple[Worm, ...]  # as they are now, rejected objects included
    model_worms: tuple[Worm, ...] | None = None  # as the model found them, once a person has changed `worms`
    guidance: Guidance = Guidance()
    model: str | None = None  # the digest of the model that found the worms
    reviewed: bool = False  # imported, or accepted by a person
    complete: bool = True  # every worm in the image is in `worms`

    @property
    def real_worms(self) -> list[Worm]:
        return [worm for worm in self.worms if not worm.rejected]
