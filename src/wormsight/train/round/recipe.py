"""The finder network learns the paper's three maps, and each object's diameter."""

import torch
from safetensors.torch import load

from wormsight.segment.model_file import SHIPPED_MODEL, ModelFile
from wormsight.segment.watershed.model import NETWORK, watershed_file
from wormsight.segment.watershed.settings import SplitSettings, WatershedSettings
from wormsight.train.examples import Example
from wormsight.train.finder import Finder
from wormsight.train.map_loss import map_loss
from wormsight.train.recipe import Batch, Batches
from wormsight.train.round.batches import RoundBatches
from wormsight.train.settings import RoundSettings
from wormsight.train.tracing.muon import ConvolutionMuon
from wormsight.train.weights import PACKED, load_onnx, load_weights, to_onnx

_SPLIT = SplitSettings(min_foreground=8, min_seed=2, surface="probability", unseeded_pieces=True)
_WARM_UP_STEPS = 20
_SIZE_WEIGHT = 0.1


class RoundRecipe:
    steps = 3000

    def __init__(
        self,
        settings: RoundSettings,
        training: list[Example],
        validation: list[Example],
        start: ModelFile | None,
    ) -> None:
        self.settings = settings
        self.network: torch.nn.Module = Finder()
        if start is None and SHIPPED_MODEL.exists():
            start = ModelFile.read(SHIPPED_MODEL)
        if start is not None:
            if start.kind == "watershed":
                load_onnx(self.network, start.members[NETWORK])
            else:
                load_weights(torch.nn.ModuleDict({"finder": self.network}), load(start.members[PACKED]))
        batches = RoundBatches(settings, training, validation)
        self.batches: Batches = batches
        self._diameter = batches.diameter

    def optimizers(self) -> list[torch.optim.Optimizer]:
        rate, weights = self.settings.learning_rate, list(self.network.parameters())
        wide = {weight for weight in weights if weight.ndim == 4 and min(weight.shape[:2]) >= 16}
        return [
            ConvolutionMuon([{"params": [weight for weight in weights if weight in wide], "lr": rate}]),
            torch.optim.AdamW([weight for weight in weights if weight not in wide], rate, weight_decay=0),
        ]

    def rate_factor(self, step: int, progress: float) -> float:
        return min((step + 1) / _WARM_UP_STEPS, 1.01 - progress)

    def measures(self, batch: Batch) -> dict[str, torch.Tensor]:
        outputs = self.network(batch["image"]).float()
        loss, dice = map_loss(outputs[:, :3], batch["maps"], batch["known"], (1, 1, 1), (1, 1, 1), 0.25)
        seed = batch["maps"][:, 2]
        size_error = ((outputs[:, 3] - batch["sizes"]).abs() * seed).sum() / seed.sum().clamp(min=1)
        return {
            "loss": loss + _SIZE_WEIGHT * size_error,
            "dice_foreground": dice[0],
            "size_error": size_error,
        }

    def model_file(self) -> ModelFile:
        network = to_onnx(self.network, torch.zeros(1, 1, 64, 96), any_size=True)
        return watershed_file(WatershedSettings("round", _SPLIT, diameter=self._diameter), network)
