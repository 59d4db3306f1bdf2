"""The recipe of the shipped model, and of fine-tuning it."""

import torch
from torch import nn

from wormsight.errors import WormsightError
from wormsight.segment.model_file import SHIPPED_MODEL, ModelFile
from wormsight.segment.network import Network
from wormsight.segment.tracing.model import FINDER, KIND, OUTLINER, TRACER
from wormsight.train.eight_bits import to_eight_bit_onnx
from wormsight.train.examples import Example
from wormsight.train.finder import Finder
from wormsight.train.recipe import Batch
from wormsight.train.settings import TracingSettings
from wormsight.train.tracing.lessons import TracingLessons
from wormsight.train.tracing.losses import finder_losses, outliner_losses, tracer_losses
from wormsight.train.tracing.muon import ConvolutionMuon
from wormsight.train.tracing.outliner import Outliner
from wormsight.train.tracing.tracer import Tracer
from wormsight.train.weights import PACKED, load_packed, packed

_WARM_UP_STEPS = 40
_ENCODER_RATE = 0.3  # relative to the rest, so that what ImageNet taught is not lost at once


class TracingRecipe:
    steps = 1500

    def __init__(
        self,
        settings: TracingSettings,
        training: list[Example],
        validation: list[Example],
        start: ModelFile | None,
    ) -> None:
        self.settings = settings
        self.finder, self.tracer, self.outliner = Finder(), Tracer(), Outliner()
        self.all = nn.ModuleDict({"finder": self.finder, "tracer": self.tracer, "outliner": self.outliner})
        self.network: nn.Module = nn.ModuleDict(
            {name: network for name, network in self.all.items() if settings.learner in (name, "all")}
        )
        if start is None and settings.start == "shipped":
            start = ModelFile.read(SHIPPED_MODEL)
        if start is not None:
            if start.kind != KIND:
                raise WormsightError(f"This recipe cannot start from a model of kind {start.kind!r}.")
            load_packed(self.all, start.members[PACKED])
        elif settings.start == "imagenet":
            self.finder.load_imagenet()
        self.keeps_statistics = start is not None and settings.keep_statistics
        tracer = Network(start.members[TRACER], threads=1) if start else None
        self.lessons = TracingLessons(settings, training, validation, tracer)

    def optimizers(self) -> list[torch.optim.Optimizer]:
        rate = self.settings.learning_rate
        encoder, inner, rest = (list[nn.Parameter]() for _ in range(3))
        for name, weight in self.network.named_parameters():
            if weight.ndim < 4 or min(weight.shape[:2]) < 16:
                rest.append(weight)
            else:
                (encoder if name.startswith("finder.layer") else inner).append(weight)
        groups = [{"params": inner, "lr": rate}, {"params": encoder, "lr": rate * _ENCODER_RATE}]
        return [ConvolutionMuon(groups), torch.optim.AdamW(rest, rate, weight_decay=0)]

    def rate_factor(self, step: int, progress: float) -> float:
        return min((step + 1) / _WARM_UP_STEPS, 1, (1 - progress) / 0.7 + 0.01)

    def measures(self, batch: Batch) -> dict[str, torch.Tensor]:
        if self.keeps_statistics:
            self.network.eval()
        losses: dict[str, torch.Tensor] = {}
        if "image" in batch:
            losses |= finder_losses(self.finder(batch["image"].float()), batch)
        if "pixels" in batch:
            losses |= tracer_losses(self.tracer(batch["pixels"].float(), batch["course"].float()), batch)
        if "band" in batch:
            losses |= outliner_losses(self.outliner(batch["band"].float()), batch)
        return {"loss": torch.stack(list(losses.values())).sum(), **losses}

    def model_file(self) -> ModelFile:
        batch = self.lessons.sample()
        members = {
            FINDER: to_eight_bit_onnx(self.finder, [batch["image"]], any_size=True),
            TRACER: to_eight_bit_onnx(self.tracer, [batch["pixels"], batch["course"]]),
            OUTLINER: to_eight_bit_onnx(self.outliner, [batch["band"]]),
            PACKED: packed(self.all),
        }
        return ModelFile(KIND, {}, members)
