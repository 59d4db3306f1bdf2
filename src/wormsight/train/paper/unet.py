"""The paper's U-Net. Its layers have the names that SegBio's checkpoints use."""

from collections.abc import Mapping

import torch
from torch import nn
from torch.nn import functional

from wormsight.segment.model_file import ModelFile
from wormsight.segment.watershed.model import watershed_file
from wormsight.train.paper.settings import PaperSettings
from wormsight.train.weights import to_onnx

_MOST_GROUPS = 8


class _DoubleConvolution(nn.Module):
    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        groups = max(count for count in range(1, _MOST_GROUPS + 1) if after % count == 0)
        self.block = nn.Sequential()
        for inputs in (before, after):
            self.block += nn.Sequential(
                nn.Conv2d(inputs, after, 3, padding=1, bias=False), nn.GroupNorm(groups, after), nn.ReLU()
            )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.block(x)


class UNet(nn.Module):
    def __init__(self, settings: PaperSettings) -> None:
        super().__init__()
        self.settings = settings
        widths = [settings.filters * 2**level for level in range(settings.depth)]
        self.enc0 = _DoubleConvolution(1 + len(settings.more_channels), widths[0])
        self.downs = nn.ModuleList(
            nn.Sequential(nn.MaxPool2d(2), _DoubleConvolution(width // 2, width)) for width in widths[1:]
        )
        self.bottleneck = _DoubleConvolution(widths[-1], 2 * widths[-1])
        self.upconvs = nn.ModuleList(nn.ConvTranspose2d(2 * width, width, 2, 2) for width in widths[::-1])
        self.decoders = nn.ModuleList(_DoubleConvolution(2 * width, width) for width in widths[::-1])
        self.out_conv = nn.Conv2d(widths[0], len(settings.maps), 1)
        # Most pixels are in no map. Left to learn that, the network would spend a short run on it.
        nn.init.constant_(self.out_conv.get_parameter("bias"), -2)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        skips = [self.enc0(image)]
        for down in self.downs:
            skips.append(down(skips[-1]))
        x = functional.max_pool2d(skips[-1], 2) if self.settings.pools_before_bottleneck else skips[-1]
        x = self.bottleneck(x)
        for up, decoder, skip in zip(self.upconvs, self.decoders, skips[::-1], strict=True):
            x = decoder(torch.cat([skip, _fitted(up(x), skip)], dim=1))
        return self.out_conv(x)

    def model_file(self) -> ModelFile:
        example = torch.zeros(1, 1 + len(self.settings.more_channels), self.settings.size, self.settings.size)
        return watershed_file(self.settings.for_model(), to_onnx(self, example))


def depth_and_filters(weights: Mapping[str, torch.Tensor]) -> dict[str, int]:
    return {
        "depth": sum(name.startswith("upconvs.") and name.endswith(".weight") for name in weights),
        "filters": len(weights["enc0.block.0.weight"]),
    }


def _fitted(x: torch.Tensor, skip: torch.Tensor) -> torch.Tensor:
    """Padded, or cut to its centre, to the skip connection's size."""
    rows, columns = skip.shape[2] - x.shape[2], skip.shape[3] - x.shape[3]
    if not rows and not columns:
        return x
    return functional.pad(x, [columns // 2, columns - columns // 2, rows // 2, rows - rows // 2])
