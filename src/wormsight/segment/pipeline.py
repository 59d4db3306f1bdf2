"""One field through a model, to numbered and flagged worms."""

from dataclasses import replace

from wormsight.images.field import Field
from wormsight.images.outside import outside_of
from wormsight.segment.flags import flagged
from wormsight.segment.head_marker import headed_by_marker
from wormsight.segment.maps import MapEdits
from wormsight.segment.model import Model
from wormsight.segment.settings import SegmentSettings
from wormsight.worm import Worm


def find_worms(field: Field, model: Model, settings: SegmentSettings = SegmentSettings()) -> list[Worm]:
    """Numbered from the top of the image down, with the rejected objects last."""
    limits = settings.limits.in_pixels(field.pixel_size)
    worms = model.decode(field, model.predict(field, settings.worm_width), MapEdits())
    if settings.head_marker:
        worms = headed_by_marker(worms, field, settings.head_marker)
    worms.sort(key=lambda worm: (worm.rejected, worm.mask.top + worm.mask.bottom, worm.mask.left))
    numbered = [replace(worm, number=number) for number, worm in enumerate(worms, start=1)]
    return flagged(numbered, field.shape, limits, outside_of(field, numbered))
