"""Guides that a tracer itself ends on. Where they are wrong they look right to it, so it must learn them."""

import numpy as np
from numpy.random import Generator

from wormsight.geometry.curves import arc_lengths
from wormsight.geometry.scaling import Pyramid
from wormsight.segment.network import Network
from wormsight.segment.tracing.strip import Guide, within
from wormsight.segment.tracing.trace import guide_after, trace
from wormsight.simulate.painting import Body
from wormsight.train.tracing.prompts import Prompt, distances
from wormsight.train.tracing.scenes import Scene

_RIGHT_SHARE = 0.3  # of the right traces are kept; the wrong ones all are
_NEAR = 0.6  # widths


def own_prompt(rng: Generator, tracer: Network, scene: Scene, first: Guide) -> Prompt | None:
    found = trace(tracer, Pyramid(scene.image), first)
    if found is None or not within(middle := found.midline[len(found.midline) // 2], scene.image.shape):
        return None
    guide = guide_after(found, first.width)
    gaps = {body: distances(found.midline, body.midline) / body.width for body in scene.bodies}
    under: list[Body] = [body for body in gaps if gaps[body][len(found.midline) // 2].min() < _NEAR]
    if not under:
        on_a_worm = any((gap.min(axis=1) < _NEAR).mean() > 0.3 for gap in gaps.values())
        return Prompt(guide) if scene.known[int(middle[1]), int(middle[0])] and not on_a_worm else None
    body = min(under, key=lambda body: np.minimum(gaps[body].min(axis=1), 1).mean())
    shown = gaps[body][:, within(body.midline, scene.image.shape)]
    if not shown.size:
        return None
    is_right = shown.min(axis=0).max() < 1 and shown.min(axis=1).max() < 1
    if is_right and abs(np.log(found.width / body.width)) < 0.25 and rng.random() > _RIGHT_SHARE:
        return None
    return Prompt(guide, body, arc_lengths(body.midline)[gaps[body][len(found.midline) // 2].argmin()])
