"""The recipe of the shipped model, and of fine-tuning it."""

import torch
from safetensors.torch import load
from torch import nn

from wormsight.errors import WormsightError
from wormsight.segment.model_file import SHIPPED_MODEL, ModelFile
from wormsight.segment.tracing.model import KIND
from wormsight.train.eight_bits import to_eight_bit_onnx
from wormsight.train.examples import Example
from wormsight.train.finder import Finder
from wormsight.train.recipe import Batch
from wormsight.train.settings import TracingSettings
from wormsight.train.tracing.batches import TracingBatches
from wormsight.train.tracing.judge import Judge
from wormsight.train.tracing.losses import finder_losses, judge_losses, outliner_losses, tracer_losses
from wormsight.train.tracing.muon import ConvolutionMuon
from wormsight.train.tracing.outliner import Outliner
from wormsight.train.tracing.replay import Replay
from wormsight.train.tracing.tracer import Tracer
from wormsight.train.weights import PACKED, load_weights, packed

_INPUTS = {
    "finder": ["image"],
    "tracer": ["pixels", "course"],
    "judge": ["planes", "planes_course"],
    "outliner": ["band"],
}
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
        self.finder, self.tracer, self.judge, self.outliner = Finder(), Tracer(), Judge(), Outliner()
        self.all = nn.ModuleDict({"finder": self.finder, "tracer": self.tracer, "outliner": self.outliner})
        if start is None and settings.start == "shipped":
            start = ModelFile.read(SHIPPED_MODEL)
        if start is not None:
            self._load(start)
        elif settings.start == "imagenet":
            self.finder.load_imagenet()
        self.network: nn.Module = nn.ModuleDict(
            {name: self.all[name] for name in self.all if name in settings.networks}
        )
        if not len(self.network):
            raise WormsightError(
                "The judge learns from a model's own outlines, so it needs a model to start from."
            )
        self.keeps_statistics = start is not None and settings.keep_statistics
        self.batches = TracingBatches(settings, training, validation, start)
        self.replay = Replay(settings)

    def _load(self, start: ModelFile) -> None:
        """A judge that the model lacks is the shipped one, or a new one if `start` says not to use that."""
        if start.kind != KIND:
            raise WormsightError(f"This recipe cannot start from a model of kind {start.kind!r}.")
        weights = load(start.members[PACKED])
        if "judge.onnx" not in start.members and self.settings.start == "shipped":
            weights = load(ModelFile.read(SHIPPED_MODEL).members[PACKED]) | weights
        load_weights(self.all, weights)
        if any(name.startswith("judge.") for name in weights):
            self.all["judge"] = self.judge
            load_weights(self.all, weights)
        elif "judge" in self.settings.networks:
            self.judge.start_from(self.tracer)
            self.all["judge"] = self.judge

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
        if torch.is_grad_enabled():  # and not for the images set aside
            batch = self.replay.mixed_with(batch)
        losses: dict[str, torch.Tensor] = {}
        if "image" in batch:
            losses |= finder_losses(self.finder(batch["image"].float()), batch)
        if "pixels" in batch:
            losses |= tracer_losses(self.tracer(batch["pixels"].float(), batch["course"].float()), batch)
        if "planes" in batch:
            logits, _ = self.judge(batch["planes"].float(), batch["planes_course"].float())
            losses |= judge_losses(logits, batch)
        if "band" in batch:
            losses |= outliner_losses(self.outliner(batch["band"].float()), batch)
        return {"loss": torch.stack(list(losses.values())).sum(), **losses}

    def model_file(self) -> ModelFile:
        members = dict(self.batches.start.members) if self.batches.start else {}
        changed = [
            name for name in self.all if name in self.settings.networks or f"{name}.onnx" not in members
        ]
        batch = self.batches.sample(changed)
        for name in changed:
            inputs = [batch[key] for key in _INPUTS[name]]
            members[f"{name}.onnx"] = to_eight_bit_onnx(self.all[name], inputs, any_size=name == "finder")
        return ModelFile(KIND, {}, members | {PACKED: packed(self.all)})
