"""Whether files that are named like one field's channels are that, by the pixels of a few of them."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from wormsight.images.listing import sample_of
from wormsight.images.names import GUID
from wormsight.images.survey.files import Files
from wormsight.images.survey.groups import ChannelSet
from wormsight.images.survey.looks import Imitation, Look, likeness
from wormsight.images.survey.parts import USER
from wormsight.images.survey.spellings import CHANNELS, INSTRUMENTS, WEAK_CHANNELS, says_bright_field

# The least likeness of one field's channels. BBBC010 and BBBC012 have 0.3, and their different wells 0.05.
_BEYOND_OTHER_FIELDS, _LIKELY_ALONE, _SURE_ALONE = 0.15, 0.3, 0.6
_OTHER_LIGHT = 1.5  # times the signal; bleaching and focus change it less


class ChannelVerdict(IntEnum):
    """The clearest first."""

    BRIGHT_AND_DARK = 0
    CHANNELS = 1
    DOUBTFUL = 2
    SEPARATE = 3


@dataclass(frozen=True)
class Evidence:
    sample: list[ChannelSet]
    darkness: dict[str, float]  # of each channel's objects
    lit: set[str]  # the channels that are bright-field, counting those that look like empty agar
    shown: list[dict[str, Look]]  # by field and channel, the pictures that show anything
    readable: set[str]
    sizes_differ: bool

    @classmethod
    def of(cls, files: Files, groups: list[ChannelSet]) -> Evidence:
        sample = sample_of(groups)
        darkness = {value: files.darkness([g.paths[value] for g in sample]) for value in sample[0].values}
        looks = [{v: look for v, path in g.paths.items() if (look := files.look(path))} for g in sample]
        levels = {value: float(np.median(look.plane)) for value, look in looks[0].items()}
        lit = {value for value in darkness if darkness[value] > 0}
        agar = min((levels[value] for value in lit if value in levels), default=np.inf)
        lit |= {value for value, level in levels.items() if not darkness[value] and level > 0.7 * agar}
        shown = [{value: look for value, look in field.items() if look.darkness} for field in looks]
        sizes_differ = all(len({look.shape[:2] for look in field.values()}) > 1 for field in looks)
        return cls(sample, darkness, lit, shown, set().union(*looks), sizes_differ)

    @property
    def swapped(self) -> bool:
        """Bright-field is one channel in some fields, and another in others."""
        lit = [{value for value, look in field.items() if look.darkness > 0} for field in self.shown]
        mixed = [
            values for values, field in zip(lit, self.shown, strict=True) if 0 < len(values) < len(field)
        ]
        return bool(mixed) and not set.intersection(*mixed)

    @cached_property
    def _pairs(self) -> list[tuple[Look, list[Look]]]:
        """For each field, a channel and those to compare with it: bright-field, and fluorescence if any."""
        pairs = []
        for field in self.shown:
            first, *others = sorted(field, key=lambda value: value not in self.lit) or [""]
            if others := [value for value in others if value not in self.lit] or others:
                pairs.append((field[first], [field[value] for value in others]))
        return pairs

    def _likenesses(self, shift: int) -> list[float]:
        """Within each field, or with a shift between it and another."""
        pairs = self._pairs
        return [max(likeness(a, b) for b in pairs[n - shift][1]) for n, (a, _) in enumerate(pairs)]

    @cached_property
    def _likeness(self) -> float:
        return float(np.median(self._likenesses(0)))

    @cached_property
    def same_worms(self) -> bool | None:
        """None where the pictures show too little to tell. What other fields share too is no evidence."""
        if len(self._pairs) > 1:
            # The lower quartile, since some of the others may be planes of the same field.
            between = np.percentile(self._likenesses(len(self._pairs) // 2), 25)
            return bool(self._likeness - between > _BEYOND_OTHER_FIELDS)
        return self._likeness > _LIKELY_ALONE if self._pairs else None

    @property
    def _same_picture(self) -> bool:
        return all(Imitation(a, [b]).is_one_scene for a, others in self._pairs for b in others)

    @property
    def verdict(self) -> ChannelVerdict:
        kind, count = self.sample[0].kind, len(self.darkness)
        if kind == USER:
            return ChannelVerdict.BRIGHT_AND_DARK
        if kind not in INSTRUMENTS and (kind not in CHANNELS or kind in WEAK_CHANNELS):
            return self._of_unknown_part(kind in WEAK_CHANNELS)
        group, bright = self.sample[0], sum(value > 0 for value in self.darkness.values())
        is_a_microscopes = (
            kind in (*INSTRUMENTS, "channel")
            or all(GUID.search(path.name) for path in group.marks)
            or len(set(map(says_bright_field, group.values))) > 1
        )
        mixed = 0 < bright < count and (is_a_microscopes or kind == "word" or len(self.lit) < count)
        # What else differs may be a time stamp, but also the number of another field.
        is_loose = group.is_loose and kind not in (*INSTRUMENTS, "wavelength")
        if self.swapped:
            return ChannelVerdict.DOUBTFUL
        if self.sizes_differ or (is_loose and not self.same_worms):
            return ChannelVerdict.DOUBTFUL if mixed else ChannelVerdict.SEPARATE
        if mixed:
            return ChannelVerdict.BRIGHT_AND_DARK
        if not bright:
            return (
                ChannelVerdict.CHANNELS
                if is_a_microscopes or self.same_worms is not False
                else ChannelVerdict.DOUBTFUL
            )
        if is_a_microscopes:
            is_one_field = self.same_worms and (len(self.sample) > 1 or self._same_picture)
            return ChannelVerdict.CHANNELS if is_one_field else ChannelVerdict.DOUBTFUL
        return ChannelVerdict.DOUBTFUL if self._pairs and self._same_picture else ChannelVerdict.SEPARATE

    def _of_unknown_part(self, is_spelled: bool) -> ChannelVerdict:
        """Only other light makes channels. The same worms in the same light are copies or planes."""
        group = self.sample[0]
        if self.sizes_differ or self.lit >= self.readable:
            return ChannelVerdict.SEPARATE
        if self.swapped:
            return ChannelVerdict.DOUBTFUL if is_spelled else ChannelVerdict.SEPARATE
        if self.lit:
            is_regular = len(self.lit) == 1 and not group.is_loose
            if is_regular and group.kind == "d":
                return ChannelVerdict.BRIGHT_AND_DARK
            if self.same_worms:
                is_sure = is_spelled or len(self._pairs) > 1 or self._likeness > _SURE_ALONE
                return (
                    ChannelVerdict.BRIGHT_AND_DARK
                    if is_sure and len(self.lit) == 1
                    else ChannelVerdict.DOUBTFUL
                )
            is_doubtful = is_regular and (
                is_spelled or len(self.sample) > 1 or group.kind.startswith("folder")
            )
            return ChannelVerdict.DOUBTFUL if is_doubtful else ChannelVerdict.SEPARATE
        if not self.same_worms:
            return ChannelVerdict.SEPARATE
        if all(len({look.colour for look in field.values()} - {None}) == len(field) for field in self.shown):
            return ChannelVerdict.CHANNELS
        if self._same_picture and not is_spelled:
            ratios = [b.signal / a.signal for a, others in self._pairs for b in others if a.is_stored_like(b)]
            is_other_light = ratios and np.median(np.abs(np.log(ratios))) > np.log(_OTHER_LIGHT)
            return ChannelVerdict.DOUBTFUL if is_other_light else ChannelVerdict.SEPARATE
        return ChannelVerdict.DOUBTFUL if is_spelled or len(self._pairs) > 1 else ChannelVerdict.SEPARATE


def segmented_first(darkness: dict[str, float]) -> list[str]:
    """Bright-field, or else the first channel that shows anything."""

    def merit(name: str) -> tuple[bool, bool, float]:
        value = darkness[name]
        return value > 0, says_bright_field(name), value if value > 0 else value < 0

    first = max(darkness, key=merit)
    return [first, *(name for name in darkness if name != first)]
