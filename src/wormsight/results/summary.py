"""What a list of thousands of images needs to know about each, without its masks."""

import uuid

import msgspec

from wormsight.results.record import Record
from wormsight.worm import Flag

_HARMLESS_FLAGS = frozenset({Flag.EDGE, Flag.UNSURE_HEAD, Flag.LIMIT})  # no sign of a wrong outline
_DOUBT_OF_A_FLAG = 0.5


class Summary(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    revision: str  # new at every save; derived files say which one they show
    worms: int
    included: int
    flagged: int  # worms with a flag that hints at a wrong outline
    doubt: float  # 0 to 1: one less the lowest confidence, and at least a half if a worm is `flagged`
    reviewed: bool
    edited: bool
    model: str | None
    checksum: str  # of the segmented channel
    stamp: str = ""  # of the files, model and settings of the batch run that last confirmed the record

    @classmethod
    def of(cls, record: Record, stamp: str = "") -> "Summary":
        worms = record.real_worms
        # What the edge cuts always looks odd, and is left out whatever its outline.
        whole = [worm for worm in worms if worm.included or Flag.EDGE not in worm.flags]
        flagged = sum(bool(worm.flags - _HARMLESS_FLAGS) for worm in whole)
        lowest_confidence = min((float(worm.confidence) for worm in whole), default=1.0)
        return cls(
            name=record.source.name,
            revision=uuid.uuid4().hex,
            worms=len(worms),
            included=sum(worm.included for worm in worms),
            flagged=flagged,
            doubt=max(
                1 - lowest_confidence, _DOUBT_OF_A_FLAG + (1 - lowest_confidence) / 2 if flagged else 0.0
            ),
            reviewed=record.reviewed,
            edited=record.edited,
            model=record.model,
            checksum=record.checksums[0] if record.checksums else "",
            stamp=stamp,
        )

    @property
    def protected(self) -> bool:
        return self.reviewed or self.edited

    @property
    def blank(self) -> bool:
        """Nobody has looked for worms here, so a count of 0 would be no result."""
        return self.model is None and not self.protected
