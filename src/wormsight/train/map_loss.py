"""The loss on per-pixel maps, as in the SegBio paper: cross-entropy plus Dice."""

from collections.abc import Sequence

import torch
from torch.nn.functional import binary_cross_entropy_with_logits


def map_loss(
    logits: torch.Tensor,
    truth: torch.Tensor,
    known: torch.Tensor,
    positive_weights: Sequence[float],
    map_weights: Sequence[float],
    dice_weight: float,
) -> tuple[torch.Tensor, torch.Tensor]:
    """The loss, and each map's Dice score, from (images, maps, height, width).

    Pixels that are not `known` teach nothing. Both results are means over images, so a batch may be split.
    """
    logits = logits.float()
    positive, weights = logits.new_tensor(positive_weights), logits.new_tensor(map_weights)
    entropy = binary_cross_entropy_with_logits(
        logits, truth, pos_weight=positive[:, None, None], reduction="none"
    )
    found, truth = logits.sigmoid() * known, truth * known
    dice = ((2 * (found * truth).sum((2, 3)) + 1) / ((found + truth).sum((2, 3)) + 1)).mean(0)
    per_map = (entropy * known).mean((0, 2, 3)) + dice_weight * (1 - dice)
    return (per_map * weights).sum() / weights.sum(), dice
