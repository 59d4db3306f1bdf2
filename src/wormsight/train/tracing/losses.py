"""How wrong each network is."""

import torch
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from wormsight.segment.tracing.strip import CELL_OFFSETS
from wormsight.train.recipe import Batch

_LINE_SPREAD = 0.08  # of the target around the midline, in widths
_ROUGH_LEEWAY = 0.12  # widths by which an edge may miss a rough label at no cost


def _mean(values: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)


def finder_losses(maps: torch.Tensor, batch: Batch) -> dict[str, torch.Tensor]:
    maps, targets = maps.float(), batch["maps"].float()
    logits, truth, known = maps[:, :3], targets[:, :3], targets[:, 4:]
    found = logits.sigmoid() * known
    dice = (2 * (found * truth).sum((0, 2, 3)) + 1) / ((found**2 + truth**2 * known).sum((0, 2, 3)) + 1)
    foreground = truth[:, 0]
    log_width = targets[:, 3] / foreground.clamp(min=0.01)
    return {
        "maps": 3 * _mean(cross_entropy(logits, truth, reduction="none"), known) + 1 - dice.mean(),
        # Each worm counts alike, whatever its area.
        "scale": _mean((maps[:, 3] - log_width).abs(), foreground * (2.5 - log_width).exp().clamp(max=4)),
    }


def judge_losses(logits: torch.Tensor, batch: Batch) -> dict[str, torch.Tensor]:
    return {"verdict": torch.nn.functional.cross_entropy(logits, batch["verdict"].float())}


def outliner_losses(logits: torch.Tensor, batch: Batch) -> dict[str, torch.Tensor]:
    return {"outline": 10 * cross_entropy(logits.float(), batch["body"].float())}


def tracer_losses(outputs: tuple[torch.Tensor, ...], batch: Batch) -> dict[str, torch.Tensor]:
    cells, reached, verdict = outputs
    line, shift, width = cells.unbind(dim=1)
    true_reached, true_offset, true_width = batch["columns"].unbind(dim=1)
    rows = torch.as_tensor(CELL_OFFSETS, dtype=line.dtype).to(line.device, non_blocking=True)[:, None]
    true_shift = true_offset[:, None] - rows
    nearness = (-((true_shift / _LINE_SPREAD) ** 2) / 2).softmax(dim=1)
    leeway = _ROUGH_LEEWAY * batch["rough"].float()[:, None, None]
    edge_error = sum(
        ((shift - true_shift + side * (width - true_width[:, None])).abs() - leeway).relu()
        for side in (-0.5, 0.5)
    )

    with torch.no_grad():
        best = line.argmax(dim=1, keepdim=True)
        error, found_width = ((x.gather(1, best)[:, 0]) for x in (shift - true_shift, width))
        found_width = found_width.clamp(min=0)
        shared = torch.minimum(
            (found_width + true_width) / 2 - error.abs(), torch.minimum(found_width, true_width)
        )
        shared = (shared.clamp(min=0) * true_reached * (reached > 0)).sum(dim=1)
        union = (
            (found_width * (reached > 0) + true_width * true_reached).sum(dim=1) + batch["missed"] - shared
        )
        iou = (shared / union.clamp(min=1)).clamp(0, 1)

    head = batch["head"].float()
    return {
        "line": _mean(
            (nearness * (nearness.clamp(min=1e-9).log() - line.log_softmax(dim=1))).sum(dim=1), true_reached
        ),
        "edges": 5 * _mean((nearness * edge_error).sum(dim=1), true_reached),
        "tips": 6 * cross_entropy(reached, true_reached),
        "doubt": cross_entropy(verdict[:, 0], iou),
        "head": 0.8 * _mean(cross_entropy(verdict[:, 1], head, reduction="none"), (head != 0.5) * iou),
    }
