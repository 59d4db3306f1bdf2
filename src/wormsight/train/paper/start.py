"""Fine-tuning: a network that goes on from a stored one."""

from typing import Any

from msgspec.structs import replace

from wormsight.errors import WormsightError
from wormsight.segment.model_file import ModelFile
from wormsight.segment.watershed.model import NETWORK, settings_of
from wormsight.train.paper.settings import MAPS, PaperSettings, PartSettings
from wormsight.train.paper.unet import UNet, depth_and_filters
from wormsight.train.weights import stored_weights


def continued(start: ModelFile, settings: PaperSettings) -> UNet:
    """The stored network's shape and input hold. Parts may be added or left out."""
    stored, weights = settings_of(start), stored_weights(start.members[NETWORK])
    fixed: dict[str, Any] = depth_and_filters(weights)
    for name in ("size", "tone", "pools_before_bottleneck", "more_channels"):
        fixed[name] = getattr(stored, name)
    for name, value in fixed.items():
        if getattr(settings, name) not in (value, getattr(PaperSettings(), name)):
            raise WormsightError(f"The starting model has {name} = {value}, which training cannot change.")
    stretches = tuple(PartSettings(part.name, part.stretch) for part in stored.parts if part.stretch)
    network = UNet(replace(settings, **fixed, parts=settings.parts or stretches))

    state, old_maps = network.state_dict(), [*MAPS, *(part.name for part in stored.parts)]
    for name, values in state.items():
        if not name.startswith("out_conv."):
            values.copy_(weights[name])
            continue
        for row, output in zip(values, network.settings.maps, strict=True):
            if output in old_maps:
                row.copy_(weights[name][old_maps.index(output)])
    return network
