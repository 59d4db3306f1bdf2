"""The networks at work on one image."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wormsight.segment.maps import Maps
from wormsight.segment.network import Network
from wormsight.segment.tone import TonedPyramid
from wormsight.segment.tracing.judge import Verdict, judged
from wormsight.segment.tracing.outline import outlined
from wormsight.segment.tracing.peers import Appearance
from wormsight.segment.tracing.propose import proposed
from wormsight.segment.tracing.scale import finder_maps
from wormsight.segment.tracing.strip import Guide
from wormsight.segment.tracing.trace import Barrier, Trace, trace


class Networks(NamedTuple):
    finder: Network
    tracer: Network
    judge: Network
    outliner: Network


class FieldReader:
    """It remembers its answers, since the search for the scale and each decoding ask for many of the same."""

    def __init__(self, networks: Networks, pixels: np.ndarray) -> None:
        self.networks, self.image = networks, TonedPyramid(pixels)
        self._traces: dict[tuple[bytes, float], Trace | None] = {}
        self._judged: dict[tuple[bytes, tuple[int, ...]], tuple[Verdict, Appearance]] = {}

    def maps(self, worm_width: float | None) -> Maps:
        def probe(guide: Guide, maps: Maps) -> Verdict:
            return self.judged(found, maps)[0] if (found := self.traced(guide)) else Verdict(nothing=1)

        return finder_maps(self.networks.finder, self.image, worm_width, probe)

    def traced(self, guide: Guide, blocked: Barrier | None = None) -> Trace | None:
        if blocked:
            return trace(self.networks.tracer, self.image, guide, blocked)
        key = guide.points.tobytes(), guide.width
        if key not in self._traces:
            self._traces[key] = trace(self.networks.tracer, self.image, guide)
        return self._traces[key]

    def proposed(
        self, points: np.ndarray, widths: Sequence[float], blocked: Barrier | None = None
    ) -> Trace | None:
        return proposed(self.networks.tracer, self.image, points, widths, blocked)

    def judged(self, found: Trace, maps: Maps) -> tuple[Verdict, Appearance]:
        key = found.midline.tobytes() + found.widths.tobytes(), maps.seed.shape
        if key not in self._judged:
            verdict, features = judged(self.networks.judge, self.image, maps, found)
            self._judged[key] = verdict, Appearance.of(self.image, found, features)
        return self._judged[key]

    def outlined(self, found: Trace, blocked: Barrier | None = None) -> Trace:
        return outlined(self.networks.outliner, self.image, found, blocked)
