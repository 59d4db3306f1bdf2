"""From the finder's maps to the set of traced worms that best explains them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from wormsight.geometry.curves import resample
from wormsight.geometry.mask import Mask
from wormsight.geometry.midline import STATIONS
from wormsight.geometry.scaling import Pyramid, rescaled_mask, rescaled_points
from wormsight.geometry.taper import ADULT_TAPER, taper_at
from wormsight.segment.maps import Guidance, Maps
from wormsight.segment.network import Network
from wormsight.segment.strokes import painted
from wormsight.segment.tracing.candidates import Candidate, mask_of
from wormsight.segment.tracing.choose import LEAST_SCORE, chosen
from wormsight.segment.tracing.cuts import Cuts
from wormsight.segment.tracing.guides import guides_in
from wormsight.segment.tracing.leftovers import SEED, Leftovers
from wormsight.segment.tracing.merges import Merges, halves
from wormsight.segment.tracing.outline import outlined
from wormsight.segment.tracing.propose import ANY_WIDTH, proposed
from wormsight.segment.tracing.strip import Guide
from wormsight.segment.tracing.trace import Trace, trace
from wormsight.segment.tracing.verdict import doubts, is_scrap, rejects_among, worm_of
from wormsight.worm import Worm

_FOREGROUND = 0.4
_FAINT_SEED = 0.35
_SURE = 0.75  # a candidate this good is not looked at again from another guide
_MORE_ROUNDS = 3  # a guide follows one branch of a forked piece, so the others need rounds of their own
_PATIENCE = 25  # fruitless guides, beyond two for each fruitful one; this bounds the time on hopeless images


class Untangling:
    def __init__(
        self,
        tracer: Network,
        outliner: Network,
        image: Pyramid,
        maps: Maps,
        guidance: Guidance,
        keep: Sequence[Worm],
    ) -> None:
        self.tracer, self.outliner, self.image, self.maps, self.keep = tracer, outliner, image, maps, keep
        self.cuts = Cuts(guidance, maps.seed.shape, image.shape)
        self.blocked = self.cuts.blocks if self.cuts else None
        self.seed_paint = painted(guidance, "seed", maps.seed.shape, image.shape)
        threshold = _FOREGROUND if guidance.foreground_threshold is None else guidance.foreground_threshold
        self.foreground = (maps.foreground > threshold) & ~self.cuts.on_map & (self.seed_paint >= 0)
        self.candidates: list[Candidate] = []
        self._footprints: dict[Mask, Mask] = {}

    def worms(self) -> list[Worm]:
        kept = [worm.mask for worm in self.keep]
        self._follow_strokes()
        self._follow(self._guides(self.maps.seed > SEED, 0.7), [*kept, *(c.mask for c in self.candidates)])
        picked = chosen(self.candidates, kept)

        merges = Merges.among([candidate.trace for candidate in picked], self.image.shape)
        if suspects := [c for c in picked if merges.suspect(c.trace) and not c.forced and not self.cuts]:
            for half in (half for whole in suspects for half in halves(self.tracer, self.image, whole.trace)):
                candidate = Candidate.of(half, self.maps, self.cuts)
                self.candidates += [candidate] if candidate.mask.area else []
            picked = chosen(self.candidates, kept)

        # A worm that was passed over, or followed only in part, leaves foreground that none explains.
        for _ in range(_MORE_ROUNDS):
            unexplained = ~self._covered([*kept, *(c.mask for c in picked)])
            if not (guides := self._guides(unexplained & (self.maps.seed > _FAINT_SEED), 0.9)):
                break
            self._follow(guides, kept)
            before, picked = picked, chosen(self.candidates, kept)
            if picked == before:
                break

        picked = [candidate for candidate in picked if not is_scrap(candidate, merges.length)]
        unexplained = self.foreground & ~self._covered([*kept, *(c.mask for c in picked)])
        leftovers = Leftovers(unexplained, self.maps, self.image.shape)
        return [
            *(worm_of(self._finished(c), doubts(c, merges, leftovers)) for c in picked),
            *leftovers.tangles(),
            *rejects_among(self.candidates, picked, kept),
        ]

    def _finished(self, candidate: Candidate) -> Candidate:
        if not candidate.trace.quality:  # a stroke on which the tracer saw no worm stays as it was drawn
            return candidate
        found = outlined(self.outliner, self.image, candidate.trace, self.blocked)
        mask = self.cuts.trimmed(mask_of(found, self.image.shape), found.midline)
        return replace(candidate, trace=found, mask=mask) if mask.area else candidate

    def _guides(self, pieces: np.ndarray, least_length: float) -> list[Guide]:
        return guides_in(pieces & self.foreground, self.maps.extra["width"], self.image.shape, least_length)

    def _follow(self, guides: list[Guide], explained: list[Mask]) -> None:
        covered, patience = self._covered(explained), _PATIENCE
        for guide in guides:
            if patience <= 0:
                return
            if self._share_on(covered, guide.points) > 0.85:
                continue
            found = trace(self.tracer, self.image, guide, self.blocked)
            candidate = found and Candidate.of(found, self.maps, self.cuts)
            patience += 2 if candidate and candidate.score > LEAST_SCORE else -1
            if candidate and candidate.mask.area:
                self.candidates.append(candidate)
                if candidate.score > _SURE:
                    self._covered([candidate.mask], covered)

    def _follow_strokes(self) -> None:
        if not (strokes := self.seed_paint > 0).any():
            return
        seen = self.maps.extra["width"][self.maps.seed > SEED]
        usual = float(np.median(seen)) if len(seen) else None
        width_map = np.where(
            self.maps.foreground > _FOREGROUND, self.maps.extra["width"], usual or ANY_WIDTH[2]
        )
        covered = self._covered(worm.mask for worm in self.keep if not worm.rejected)
        for guide in guides_in(strokes, width_map, self.image.shape, 0):
            if self._share_on(covered, guide.points) > 0.85:
                continue
            found = proposed(
                self.tracer, self.image, guide.points, [guide.width] if usual else ANY_WIDTH, self.blocked
            )
            as_drawn = Trace(
                resample(guide.points, STATIONS), guide.width * taper_at(ADULT_TAPER, STATIONS), 0, 0
            )
            candidate = Candidate.of(found or as_drawn, self.maps, self.cuts, forced=True)
            if candidate.mask.area:
                self.candidates.append(candidate)

    def _covered(self, masks: Iterable[Mask], plane: np.ndarray | None = None) -> np.ndarray:
        """The masks at the maps' resolution, added to `plane` if one is given."""
        plane = np.zeros_like(self.foreground) if plane is None else plane
        for mask in masks:
            if mask not in self._footprints:
                self._footprints[mask] = rescaled_mask(mask, self.image.shape, plane.shape)
            plane[self._footprints[mask].box] |= self._footprints[mask].pixels
        return plane

    def _share_on(self, plane: np.ndarray, points: np.ndarray) -> float:
        on_map = rescaled_points(resample(points, 20), self.image.shape, plane.shape)
        return float(Mask(0, 0, plane).contains(on_map).mean())
