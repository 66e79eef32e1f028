"""An optimiser that learns far more than Adam does from one pass over our features.

They overlap heavily, so the fine distinctions lie in directions that Adam is slow to move in.
This is Shampoo (Gupta, Koren and Singer, 2018) on the side of a layer's inputs alone, which
whitens them. As in Muon, it works on Nesterov momentum and gives every step the same size.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.9
DAMPING = 0.01  # of the mean eigenvalue
POWER = 0.6
SAMPLE_EVERY, SAMPLES_KEPT, REFRESH_EVERY = 16, 32, 512


class Shampoo(torch.optim.Optimizer):
    """`lr` is the root mean square of each step. Whitening is done in `dtype`."""

    def __init__(self, parameters: Iterable[Tensor], dtype: torch.dtype = torch.float32) -> None:
        super().__init__(parameters, {"lr": 1e-3})
        self.dtype, self._roots = dtype, dict[Tensor, Tensor]()

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weights in group["params"]:
            state, gradient = self.state[weights], weights.grad
            if not state:
                state.update(step=torch.zeros((), dtype=torch.int64))
                state.update(momentum=torch.zeros_like(weights))
            step = int(state["step"].add_(1))
            direction = gradient.lerp(state["momentum"].lerp_(gradient, 1 - MOMENTUM), MOMENTUM)
            if weights.ndim == 2:
                _track(state, gradient, step)
                if _refreshes(step) or weights not in self._roots:
                    self._roots[weights] = state["root"].to(self.dtype)
                direction = (direction.to(self.dtype) @ self._roots[weights]).float()
            lengths = torch.linalg.vector_norm(direction, dim=-1, keepdim=True).add_(1e-20)
            weights.addcdiv_(direction, lengths, value=-group["lr"] * weights.shape[-1] ** 0.5)


def _refreshes(step: int) -> bool:
    return step.bit_count() == 1 or step % REFRESH_EVERY == 0


def _track(state: dict[str, Tensor], gradient: Tensor, step: int) -> None:
    """Keep up the gradients' covariance, and now and then its inverse root."""
    if step == 1:
        state["covariance"] = gradient.T @ gradient
    elif step < SAMPLES_KEPT or step % SAMPLE_EVERY == 0:
        state["covariance"].addmm_(gradient.T, gradient, beta=1 - 1 / SAMPLES_KEPT)
    if _refreshes(step):
        covariance = state["covariance"].cpu().double()  # not every GPU has `eigh`
        values, vectors = torch.linalg.eigh(covariance / (covariance.diagonal().mean() + 1e-300))
        root = (vectors * (values + DAMPING) ** -POWER) @ vectors.T
        state["root"] = root.float().to(gradient.device)
