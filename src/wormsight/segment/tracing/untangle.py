"""From the finder's maps to the set of traced worms that best explains them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from wormsight.geometry.curves import curve_length, resample
from wormsight.geometry.mask import Mask, Shape, coverage
from wormsight.geometry.midline import STATIONS
from wormsight.geometry.scaling import rescaled_mask, rescaled_points
from wormsight.geometry.taper import ADULT_TAPER, taper_at
from wormsight.segment.maps import MapEdits, Maps
from wormsight.segment.strokes import painted
from wormsight.segment.tracing.candidates import Candidate, mask_of
from wormsight.segment.tracing.choose import Choice
from wormsight.segment.tracing.cuts import Cuts
from wormsight.segment.tracing.guides import guides_in, second_guides
from wormsight.segment.tracing.judge import Verdict
from wormsight.segment.tracing.leftovers import leftovers, probably_missed
from wormsight.segment.tracing.peers import Appearance, Peers, weighed
from wormsight.segment.tracing.propose import ANY_WIDTH
from wormsight.segment.tracing.reader import FieldReader
from wormsight.segment.tracing.scale import FOREGROUND, SEED, misfit
from wormsight.segment.tracing.strip import Guide
from wormsight.segment.tracing.trace import Trace
from wormsight.worm import Flag, Worm

_SEEDS = (SEED, 0.3, 0.2)  # by round: a guide follows one branch of a forked piece, and faint worms come last
_SURE = 0.9  # a candidate this probable is not looked at again from another guide
_LEAST_LENGTH = 1.0  # of a guide, in widths
_KEPT_PEERS = 6  # each costs a verdict
_SECOND_LOOK = 0.2  # of the patience that a new guide takes
_PATIENCE = 40  # fruitless guides, beyond two for each fruitful one; this bounds the time on hopeless images


class Untangling:
    def __init__(self, reader: FieldReader, maps: Maps, map_edits: MapEdits, keep: Sequence[Worm]) -> None:
        self.reader, self.maps, self.keep, self.shape = reader, maps, keep, reader.image.shape
        self.cuts = Cuts(map_edits, maps.seed.shape, self.shape)
        self.blocked = self.cuts.blocks if self.cuts else None
        self.strokes = painted(map_edits, "seed", maps.seed.shape, self.shape) > 0
        threshold = FOREGROUND if map_edits.foreground_threshold is None else map_edits.foreground_threshold
        self.foregrounds = {
            scale: (scale.foreground > threshold) & ~self._ruled_out(map_edits, scale.seed.shape)
            for scale in (maps, *maps.other_scales)
        }
        self.choice = Choice([worm.mask for worm in keep])
        self._sure = np.zeros(maps.seed.shape, bool)  # where no further guide is followed
        self._dismissed: dict[Maps, list[Mask]] = {scale: [] for scale in self.foregrounds}
        self._footprints: dict[tuple[Mask, Shape], Mask] = {}
        self._patience: float = _PATIENCE

    def search(self) -> None:
        """Trace and judge, until the choice holds all the candidates that are worth their time."""
        kept, doubted = self.choice.kept, set[Candidate]()
        self._follow_strokes()
        for seed in _SEEDS:
            for guide in self._guides(seed, [*kept, *(c.mask for c in self.choice.best() if c.listed)]):
                candidate = self._follow(guide)
                self._patience += 3 if candidate and candidate.verdict.right > 0.5 else 0
            doubtful = [c for c in self.choice.best() if _deserves_another_look(c) and c not in doubted]
            doubted.update(doubtful)
            for candidate in sorted(doubtful, key=lambda c: c.verdict.nothing):
                for guide in second_guides(candidate.trace):
                    self._follow(guide, _SECOND_LOOK)

    def worms(self) -> list[Worm]:
        self.search()
        terms = self.peer_terms()
        self.choice.candidates[:] = [
            replace(c, verdict=weighed(c.verdict, terms[c])) if terms else c for c in self.choice.candidates
        ]
        listed = [candidate for candidate in self.choice.best() if candidate.listed]
        explained = [*self.choice.kept, *(candidate.mask for candidate in listed)]
        tangles = probably_missed([c for c in self.choice.best() if not c.listed], explained)
        # Beside adults, an egg with its embryo is too little to withhold a count for.
        least_width = max((c.trace.width for c in listed if c.verdict.whole > _SURE), default=0) / 2
        for scale, foreground in self.foregrounds.items():
            unexplained = foreground & ~self._covered([*explained, *tangles], foreground.shape)
            tangles += leftovers(unexplained, scale, self.shape, self.choice.candidates, least_width)
        return [
            *(self._finished(candidate).as_worm() for candidate in listed),
            *(Worm(mask, confidence=0, flags=frozenset({Flag.TANGLE})) for mask in tangles),
            *(candidate.as_worm(rejected=True) for candidate in self.choice.runners_up(listed)),
        ]

    def peer_terms(self) -> dict[Candidate, np.ndarray]:
        best = self.choice.best()
        if not best:
            return {}
        witnesses = [*(c.trace for c in best), *islice(self._kept_traces(), _KEPT_PEERS)]
        peers = Peers([self._judged(trace) for trace in witnesses])
        numbers = {candidate: number for number, candidate in enumerate(best)}
        return {
            c: peers.terms_of(*self._judged(c.trace), [numbers[x] for x in (c, *rivals) if x in numbers])
            for c, rivals in zip(self.choice.candidates, self.choice.rivals(), strict=True)
        }

    def _kept_traces(self) -> Iterator[Trace]:
        """Of the included worms that have their seed in these maps, since the judge reads it."""
        for worm in self.keep:
            if worm.included and worm.midline is not None and worm.widths is not None:
                found = Trace(worm.midline, worm.widths, 0, 0)
                if self._share_on(self._scale_for(found).seed > _SEEDS[-1], found.midline) > 0.5:
                    yield found

    def _scale_for(self, found: Trace) -> Maps:
        return min(self.foregrounds, key=lambda maps: float(misfit(maps, self.shape, found.width)))

    def _judged(self, found: Trace) -> tuple[Verdict, Appearance]:
        verdict, appearance = self.reader.judged(found, self._scale_for(found))
        if self.cuts.touch(found):  # a person has said that the worm ends here
            whole = 1 - verdict.nothing - verdict.cut
            verdict = Verdict(whole=whole, cut=verdict.cut, nothing=verdict.nothing)
        return verdict, appearance

    def _ruled_out(self, map_edits: MapEdits, shape: Shape) -> np.ndarray:
        return Cuts.on(map_edits, shape, self.shape) | (painted(map_edits, "seed", shape, self.shape) < 0)

    def _finished(self, candidate: Candidate) -> Candidate:
        if not candidate.trace.quality:  # a stroke on which the tracer saw no worm stays as it was drawn
            return candidate
        found = self.reader.outlined(candidate.trace, self.blocked)
        mask = self.cuts.trimmed(mask_of(found, self.shape), found.midline)
        return replace(candidate, trace=found, mask=mask) if mask.area else candidate

    def _guides(self, seed: float, explained: list[Mask]) -> list[Guide]:
        """Of all scales. Those that are long, and seen at a size that suits the finder, come first."""
        promise = {}
        for scale, foreground in self.foregrounds.items():
            done = self._covered([*explained, *self._dismissed[scale]], foreground.shape)
            pieces = foreground & (scale.seed > seed) & ~done
            for guide in guides_in(pieces, scale.extra["width"], self.shape, _LEAST_LENGTH):
                length, off = curve_length(guide.points) / guide.width, misfit(scale, self.shape, guide.width)
                # A faint guide, or one at a poor scale, must be longer to be worth tracing.
                if length > _LEAST_LENGTH * (SEED / seed) + 3 * off**2:
                    promise[guide] = min(length, 12) * np.exp(-2 * off**2)
        return sorted(promise, key=promise.__getitem__, reverse=True)

    def _follow(self, guide: Guide, effort: float = 1) -> Candidate | None:
        if self._patience <= 0 or self._share_on(self._sure, guide.points) > 0.85:
            return None
        self._patience -= effort
        return self._add(self.reader.traced(guide, self.blocked))

    def _add(self, found: Trace | None, forced: bool = False) -> Candidate | None:
        if found is None or not (mask := self.cuts.trimmed(mask_of(found, self.shape), found.midline)).area:
            return None
        verdict = self._judged(found)[0]
        if forced or verdict.right > _SURE:
            footprint = self._footprint(mask, self.maps.seed.shape)
            self._sure[footprint.box] |= footprint.pixels
        elif verdict.nothing > _SURE:
            self._dismissed[self._scale_for(found)].append(mask)
        self.choice.candidates.append(candidate := Candidate(found, mask, verdict, forced))
        return candidate

    def _follow_strokes(self) -> None:
        if not self.strokes.any():
            return
        seen = self.maps.extra["width"][self.maps.seed > SEED]
        usual = float(np.median(seen)) if len(seen) else None
        width_map = np.where(
            self.maps.foreground > FOREGROUND, self.maps.extra["width"], usual or ANY_WIDTH[2]
        )
        covered = self._covered((worm.mask for worm in self.keep if not worm.rejected), self.strokes.shape)
        for guide in guides_in(self.strokes, width_map, self.shape, 0):
            if self._share_on(covered, guide.points) > 0.85:
                continue
            found = self.reader.proposed(guide.points, [guide.width] if usual else ANY_WIDTH, self.blocked)
            as_drawn = Trace(
                resample(guide.points, STATIONS), guide.width * taper_at(ADULT_TAPER, STATIONS), 0, 0
            )
            self._add(found or as_drawn, forced=True)

    def _covered(self, masks: Iterable[Mask], shape: Shape) -> np.ndarray:
        return coverage((self._footprint(mask, shape) for mask in masks), shape) > 0

    def _footprint(self, mask: Mask, shape: Shape) -> Mask:
        """The mask at the resolution of a scale's maps."""
        if (mask, shape) not in self._footprints:
            self._footprints[mask, shape] = rescaled_mask(mask, self.shape, shape)
        return self._footprints[mask, shape]

    def _share_on(self, plane: np.ndarray, points: np.ndarray) -> float:
        on_map = rescaled_points(resample(points, 20), self.shape, plane.shape)
        return float(Mask(0, 0, plane).contains(on_map).mean())


def _deserves_another_look(candidate: Candidate) -> bool:
    long = candidate.trace.length > 4 * candidate.trace.width
    return (
        long and not candidate.forced and candidate.verdict.right < _SURE and candidate.verdict.nothing < 0.4
    )
