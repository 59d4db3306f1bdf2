"""The network that reads one worm from a strip of image straightened along a guide."""

import torch
from torch import nn

from wormsight.segment.tracing.strip import ROWS
from wormsight.train.layers import Residual, Rise, convolution

CONTEXT = 128


class StripEncoder(nn.Module):
    def __init__(self, planes: int) -> None:
        super().__init__()
        self.stem = convolution(planes, 32, 4, 2)
        self.down1 = nn.Sequential(convolution(32, 48, 4, 2), Residual(48, 48))
        self.down2 = nn.Sequential(convolution(48, 96, 2, 2, 0), Residual(96, 96))
        # With the strip's height folded into channels, seeing the whole length is cheap.
        self.fold = convolution(96, CONTEXT, (ROWS // 8, 1), padding=0)
        self.along = nn.Sequential(
            *(Residual(CONTEXT, CONTEXT, size=(1, 3), dilation=(1, reach)) for reach in (1, 2, 4, 8, 1))
        )

    def encoded(self, strip: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """Features at a half, a quarter and an eighth of its size, and one row that has seen all of it."""
        half = self.stem(strip)
        quarter = self.down1(half)
        eighth = self.down2(quarter)
        return half, quarter, eighth, self.along(self.fold(eighth))


class Tracer(StripEncoder):
    """Takes a strip's pixels (1, rows, columns) and its course (2, 1, columns); returns three things.

    - At half the strip's size: the logit that the midline passes through a cell, its offset from the cell's
      middle and the worm's width there, both in guide widths.
    - For each of those columns, the logit that the worm reaches it.
    - Two logits: how well all this matches a whole worm, and whether the head comes first.
    """

    def __init__(self) -> None:
        super().__init__(planes=3)
        self.unfold = nn.Conv2d(CONTEXT, 96 * ROWS // 8, 1)
        self.mix = convolution(96, 96)
        self.rise1, self.refine, self.rise0 = Rise(96, 48, 48), convolution(48, 48), Rise(48, 32, 16)
        self.cells = nn.Conv2d(16, 4, 3, padding=1)
        self.quality = nn.Sequential(nn.Linear(2 * CONTEXT, 64), nn.ReLU(), nn.Linear(64, 1))
        self.headness = nn.Sequential(convolution(CONTEXT, 64, 1, padding=0), nn.Conv2d(64, 1, 1))

    def forward(self, pixels: torch.Tensor, course: torch.Tensor) -> tuple[torch.Tensor, ...]:
        strip = torch.cat([pixels, course.expand(-1, -1, ROWS, -1)], dim=1)
        half, quarter, eighth, context = self.encoded(strip)
        eighth = self.mix(eighth + self.unfold(context).reshape(eighth.shape))
        features = self.rise0(self.refine(self.rise1(eighth, quarter)), half)
        summary = torch.cat([context.mean(dim=(2, 3)), context.amax(dim=(2, 3))], dim=1)
        # Sixteen bits are too coarse for sub-pixel offsets.
        with torch.autocast(pixels.device.type, enabled=False):
            cells = self.cells(features.float())
            reached = (cells[:, 0].softmax(dim=1).detach() * cells[:, 3]).sum(dim=1)
            head = _first_over_last(self.headness(context.float()).flatten(1), reached.detach().sigmoid())
            return cells[:, :3], reached, torch.cat([self.quality(summary.float()), head], dim=1)


def _first_over_last(headness: torch.Tensor, reached: torch.Tensor) -> torch.Tensor:
    """How much more the worm's first end looks like a head than its last does.

    "Is this end a head?" is the same question at both ends, and is learnt far sooner than a direction.
    """
    presence = reached.unflatten(1, (headness.shape[1], -1)).mean(dim=2)
    position = (presence.cumsum(dim=1) - presence / 2) / (presence.sum(dim=1, keepdim=True) + 0.01)
    return (headness * presence * (1 - 2 * position)).sum(dim=1, keepdim=True) / 2
