"""The network that says which pixels of a band belong to the worm along its middle."""

import torch
from torch import nn
from torch.nn import functional

from wormsight.segment.tracing.outline import ROWS
from wormsight.train.layers import Residual, Rise, convolution

_CONTEXT = 96


class Outliner(nn.Module):
    """From a band (1, rows, columns) to a logit for each of its pixels."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(convolution(1, 32, 4, 2), convolution(32, 32))
        self.down = nn.Sequential(convolution(32, 64, 2, 2, 0), Residual(64, 64))
        self.fold = convolution(64, _CONTEXT, (ROWS // 4, 1), padding=0)
        self.along = nn.Sequential(
            *(Residual(_CONTEXT, _CONTEXT, size=(1, 3), dilation=(1, reach)) for reach in (1, 4, 8))
        )
        self.unfold = nn.Conv2d(_CONTEXT, 32 * ROWS // 4, 1)
        self.narrow, self.mix = convolution(64, 32, 1, padding=0), convolution(32, 32)
        self.rise = Rise(32, 32, 32)
        self.cells = nn.Conv2d(32, 4, 3, padding=1)

    def forward(self, band: torch.Tensor) -> torch.Tensor:
        half = self.stem(band)
        quarter = self.down(half)
        context, quarter = self.along(self.fold(quarter)), self.narrow(quarter)
        quarter = self.mix(quarter + self.unfold(context).reshape(quarter.shape))
        return functional.pixel_shuffle(self.cells(self.rise(quarter, half)), 2)[:, 0]
