"""The Muon optimiser for convolutions. PyTorch's own takes only matrices, and one at a time."""

from collections import defaultdict

import torch

from wormsight.train.hardware import half_type_of

_MOMENTUM = 0.95
_WEIGHT_DECAY = 0.05
_QUINTIC = (3.4445, -4.7750, 2.0315)  # the Newton-Schulz coefficients published with Muon


class ConvolutionMuon(torch.optim.Optimizer):
    """Steps along the orthogonalised momentum, scaled so that AdamW's learning rates apply."""

    def __init__(self, groups: list[dict]) -> None:
        super().__init__(groups, {})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            by_shape = defaultdict(list)
            for weight in group["params"]:
                by_shape[weight.shape].append(weight)
            for weights in by_shape.values():
                # A batch may hold no example for one of the networks.
                gradients = torch.stack([torch.zeros_like(w) if w.grad is None else w.grad for w in weights])
                state = self.state[weights[0]]
                momentum = state.setdefault("momentum", gradients.clone()).lerp_(gradients, 1 - _MOMENTUM)
                matrices = gradients.lerp(momentum, _MOMENTUM).flatten(2)
                updates = _orthogonalised(matrices).reshape(gradients.shape).float()
                size = 0.2 * max(matrices.shape[1:]) ** 0.5
                torch._foreach_mul_(weights, 1 - group["lr"] * _WEIGHT_DECAY)
                torch._foreach_add_(weights, list(updates), alpha=-group["lr"] * size)


def _orthogonalised(matrices: torch.Tensor) -> torch.Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = x.bfloat16() if half_type_of(x.device) == torch.bfloat16 else x
    a, b, c = _QUINTIC
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
