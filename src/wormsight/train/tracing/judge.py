"""The network that says whether an outline is one whole worm."""

import torch
from torch import nn

from wormsight.segment.tracing.judge import Verdict
from wormsight.segment.tracing.strip import ROWS
from wormsight.train.tracing.tracer import CONTEXT, StripEncoder, Tracer

_BODY_ROWS = slice(2, 6)  # of eight: within a width of the midline


class Judge(StripEncoder):
    """From a strip's five planes and its course to a logit for each kind of verdict, and to features.

    The features are those of a middle layer, averaged along the outline. Later layers hold little but the
    verdict, and so cannot tell one kind of doubtful thing from another.
    """

    def __init__(self) -> None:
        super().__init__(planes=7)
        self.verdict = nn.Sequential(
            nn.Linear(3 * CONTEXT, 96), nn.ReLU(), nn.Linear(96, len(Verdict._fields))
        )

    def forward(self, planes: torch.Tensor, course: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        strip = torch.cat([planes[:, :1], course.expand(-1, -1, ROWS, -1), planes[:, 1:]], dim=1)
        *_, eighth, context = self.encoded(strip)
        context = context.flatten(2)
        outlined = course[:, 0].unflatten(2, (context.shape[2], -1)).mean(dim=3)
        along_outline = (context * outlined).sum(dim=2) / outlined.sum(dim=2)
        with torch.autocast(planes.device.type, enabled=False):
            summary = torch.cat([along_outline, context.mean(dim=2), context.amax(dim=2)], 1)
            features = (eighth[:, :, _BODY_ROWS].mean(dim=2) * outlined).sum(dim=2)
            return self.verdict(summary.float()), nn.functional.normalize(features.float())

    def start_from(self, tracer: Tracer) -> None:
        """The tracer already knows worms. The planes that it lacks start without weight."""
        weights = tracer.state_dict()
        stem = weights["stem.0.weight"]
        weights["stem.0.weight"] = nn.functional.pad(stem, (0, 0, 0, 0, 0, 7 - stem.shape[1]))
        self.load_state_dict(weights, strict=False)
