"""SegBio's .pth checkpoints to model files."""

import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from wormsight.errors import Option, WormsightError
from wormsight.extras import require_extra
from wormsight.train.output import check_output, write_model
from wormsight.train.paper.settings import MAPS, PaperSettings

if TYPE_CHECKING:
    import torch

_HEAD = {"name": "head", "stretch": (0, 0.15)}
_WRAPPERS = ("module.", "_orig_mod.")  # what DataParallel and torch.compile put before each name


def convert_checkpoint(
    checkpoint: Path | str, out: Path | str, more_channels: Sequence[str] = ()
) -> PaperSettings:
    """`more_channels` names the inputs after the first. A fourth output is the head, as in the paper."""
    require_extra("train", "Converting a checkpoint")
    from wormsight.train.paper.unet import UNet, depth_and_filters

    checkpoint, out = Path(checkpoint), Path(out)
    check_output(out)
    weights = _weights(checkpoint)
    try:
        inputs, extra_maps = (
            weights["enc0.block.0.weight"].shape[1],
            len(weights["out_conv.bias"]) - len(MAPS),
        )
        if inputs != 1 + len(more_channels):
            raise WormsightError(
                f"{checkpoint}: this network reads {inputs} channel(s). ",
                Option("more-channel"),
                f" must be given {inputs - 1} time(s), to name those after the first.",
            )
        others = [{"name": f"part{number}", "labels": ""} for number in range(1, extra_maps + 1)]
        values = {
            **depth_and_filters(weights),
            "pools_before_bottleneck": False,
            "tone": "full_scale",
            "more_channels": more_channels,
            "parts": [_HEAD] if extra_maps == 1 else others,
        }
        network = UNet(msgspec.convert(values, PaperSettings))
        network.load_state_dict(weights)
    except (KeyError, IndexError, TypeError, RuntimeError, msgspec.ValidationError) as error:
        raise WormsightError(f"{checkpoint}: these are not the weights of SegBio's U-Net.") from error
    write_model(network.model_file(), out)
    return network.settings


def _weights(checkpoint: Path) -> dict[str, torch.Tensor]:
    import torch

    with checkpoint.open("rb") as file:
        try:
            content = torch.load(file, map_location="cpu", weights_only=True)
        except (
            pickle.UnpicklingError,
            RuntimeError,
            EOFError,
            KeyError,
            IndexError,
            ValueError,
            OSError,
        ) as error:
            raise WormsightError(
                f"{checkpoint}: this is no checkpoint, a damaged one, or one that holds more than weights."
                " Code in a checkpoint is never run."
            ) from error
    # A checkpoint from the middle of a run holds the weights beside the optimiser's state.
    for candidate in (content, *content.values()) if isinstance(content, dict) else ():
        if isinstance(candidate, dict) and any(str(name).endswith("out_conv.weight") for name in candidate):
            return {_unwrapped(str(name)): values for name, values in candidate.items()}
    return {}


def _unwrapped(name: str) -> str:
    while name.startswith(_WRAPPERS):
        name = name.partition(".")[2]
    return name
