"""What a list of thousands of images needs to know about each, without its masks."""

import uuid

import msgspec

from wormsight.images.place import Place
from wormsight.results.doubt import doubt_of
from wormsight.results.record import Record
from wormsight.worm import Flag

_HARMLESS_FLAGS = frozenset({Flag.EDGE, Flag.UNSURE_HEAD, Flag.LIMIT})  # no sign of a wrong outline


class Summary(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    revision: str  # new at every save; derived files say which one they show
    worms: int
    included: int
    flagged: int  # worms with a flag that hints at a wrong outline
    doubt: float  # 0 to 1: the greatest chance that one of its worms is wrongly included or left out
    reviewed: bool
    edited: bool
    model: str | None
    checksum: str  # of the segmented channel
    stamp: str = ""  # of the files, model and settings of the batch run that last confirmed the record
    unexplained: int = 0  # patches of worm-like matter without an outline, which leave the count open
    place: Place | None = None
    damaged: bool = False  # the record cannot be read; this is what was last known of it

    @classmethod
    def of(cls, record: Record, stamp: str = "") -> Summary:
        worms = record.real_worms
        # What the edge cuts always looks odd, and is left out whatever its outline.
        whole = [worm for worm in worms if worm.included or Flag.EDGE not in worm.flags]
        flagged = sum(bool(worm.flags - _HARMLESS_FLAGS) for worm in whole)
        return cls(
            name=record.source.name,
            revision=uuid.uuid4().hex,
            worms=len(worms),
            included=sum(worm.included for worm in worms),
            flagged=flagged,
            doubt=max(map(doubt_of, worms), default=0.0),
            reviewed=record.reviewed,
            edited=record.edited,
            model=record.model,
            checksum=record.checksums[0] if record.checksums else "",
            stamp=stamp,
            unexplained=record.unexplained,
            place=record.source.place,
        )

    @property
    def protected(self) -> bool:
        return self.reviewed or self.edited

    @property
    def blank(self) -> bool:
        """Nobody has looked for worms here, so a count of 0 would be no result."""
        return self.model is None and not self.protected
