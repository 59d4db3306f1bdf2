"""The full-image network: the first half of ResNet-18 with a light decoder."""

import torch
from torch import nn
from torch.nn import functional

from wormsight.errors import WormsightError
from wormsight.train.layers import Residual, Rise

IMAGENET_WEIGHTS = "timm/resnet18.a1_in1k"


class Finder(nn.Module):
    """From a toned image, whose sides are multiples of 16, to four maps at half its size.

    They are the logits of foreground, boundary and seed, and the logarithm of the worm's greatest width.
    """

    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(2, 64, 7, 2, 3, bias=False)
        self.bn1 = nn.BatchNorm2d(64)
        self.layer1 = nn.Sequential(Residual(64, 64), Residual(64, 64))
        self.layer2 = nn.Sequential(Residual(64, 128, 2), Residual(128, 128))
        self.layer3 = nn.Sequential(Residual(128, 256, 2))
        self.rise2, self.rise1, self.rise0 = Rise(256, 128, 96), Rise(96, 64, 48), Rise(48, 64, 16)
        self.maps = nn.Conv2d(16, 4, 3, padding=1)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        half = self.bn1(self.conv1(torch.cat([4 * image - 2, _local_contrast(image)], dim=1))).relu()
        quarter = self.layer1(functional.max_pool2d(half, 3, 2, 1))
        eighth = self.layer2(quarter)
        return self.maps(self.rise0(self.rise1(self.rise2(self.layer3(eighth), eighth), quarter), half))

    def load_imagenet(self) -> None:
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file

        try:
            weights = load_file(hf_hub_download(IMAGENET_WEIGHTS, "model.safetensors"))
        except OSError as error:
            raise WormsightError(f"Cannot download {IMAGENET_WEIGHTS}: {error}") from error
        weights["conv1.weight"] = weights["conv1.weight"].sum(dim=1, keepdim=True).repeat(1, 2, 1, 1) / 2
        self.load_state_dict(weights, strict=False)


def _local_contrast(image: torch.Tensor) -> torch.Tensor:
    """Makes faint worms, and worms in a dim corner, as plain as any other."""

    def surroundings(x: torch.Tensor) -> torch.Tensor:
        mean = functional.avg_pool2d(functional.avg_pool2d(x, 8), 7, 1, 3, count_include_pad=False)
        return functional.interpolate(mean, scale_factor=8.0, mode="bilinear")

    detail = image - surroundings(image)
    return detail / (1.5 * surroundings(detail.abs()) + 0.015)
