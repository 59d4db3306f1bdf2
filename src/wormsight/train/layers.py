"""Building blocks. Their names are those of ImageNet ResNet checkpoints, which therefore load as they are."""

import torch
from torch import nn
from torch.nn import functional

Size = int | tuple[int, int]


def convolution(
    before: int, after: int, size: Size = 3, stride: Size = 1, padding: Size = 1
) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(before, after, size, stride, padding, bias=False), nn.BatchNorm2d(after), nn.ReLU()
    )


class Residual(nn.Module):
    def __init__(self, before: int, after: int, stride: int = 1, size: Size = 3, dilation: Size = 1) -> None:
        super().__init__()
        padding = tuple((torch.tensor(size) // 2 * torch.tensor(dilation)).expand(2).tolist())
        self.conv1 = nn.Conv2d(before, after, size, stride, padding, dilation, bias=False)
        self.bn1 = nn.BatchNorm2d(after)
        self.conv2 = nn.Conv2d(after, after, size, 1, padding, dilation, bias=False)
        self.bn2 = nn.BatchNorm2d(after)
        self.downsample = (
            nn.Sequential(nn.Conv2d(before, after, 1, stride, bias=False), nn.BatchNorm2d(after))
            if stride > 1
            else nn.Identity()
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return (self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())) + self.downsample(x)).relu()


class Rise(nn.Module):
    """One step of a decoder: double the resolution and add the encoder's features of that size."""

    def __init__(self, coarse: int, fine: int, after: int) -> None:
        super().__init__()
        self.coarse = nn.Conv2d(coarse, after, 1, bias=False)
        self.fine = convolution(fine, after, 1, padding=0)
        self.fuse = convolution(after, after)

    def forward(self, coarse: torch.Tensor, fine: torch.Tensor) -> torch.Tensor:
        return self.fuse(functional.interpolate(self.coarse(coarse), scale_factor=2.0) + self.fine(fine))
