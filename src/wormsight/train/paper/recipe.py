"""The paper's network, loss, optimiser and schedule."""

import torch

from wormsight.segment.model_file import ModelFile
from wormsight.train.examples import Example
from wormsight.train.map_loss import map_loss
from wormsight.train.paper.batches import PaperBatches
from wormsight.train.paper.settings import PaperSettings
from wormsight.train.paper.start import continued
from wormsight.train.paper.unet import UNet
from wormsight.train.recipe import Batch, Batches


class PaperRecipe:
    def __init__(
        self,
        settings: PaperSettings,
        training: list[Example],
        validation: list[Example],
        start: ModelFile | None,
    ) -> None:
        self._unet = UNet(settings) if start is None else continued(start, settings)
        self.network: torch.nn.Module = self._unet
        self.settings = self._unet.settings
        self.batches: Batches = PaperBatches(self.settings, training, validation)
        self.steps = settings.epochs * -(-len(training) // settings.batch)

    def optimizers(self) -> list[torch.optim.Optimizer]:
        rate, decay = self.settings.learning_rate, self.settings.weight_decay
        return [torch.optim.AdamW(self.network.parameters(), rate, weight_decay=decay)]

    def rate_factor(self, step: int, progress: float) -> float:
        """A limit on steps or minutes stretches or squeezes the epochs to fit."""
        epoch = round(progress * self.settings.epochs, 6)
        return self.settings.rate_factor ** (epoch // self.settings.rate_step)

    def measures(self, batch: Batch) -> dict[str, torch.Tensor]:
        settings = self.settings
        loss, dice = map_loss(
            self.network(batch["image"]),
            batch["maps"],
            batch["known"],
            [*settings.positive_weights, *(part.positive_weight for part in settings.parts)],
            [*settings.map_weights, *(part.weight for part in settings.parts)],
            settings.dice_weight,
        )
        return {
            "loss": loss,
            **{f"dice_{name}": score for name, score in zip(settings.maps, dice, strict=True)},
        }

    def model_file(self) -> ModelFile:
        return self._unet.model_file()
