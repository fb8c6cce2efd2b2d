"""SOAP (Vyas et al., 2024): Adam in the eigenbasis of each matrix's gradient covariances."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
AVERAGING = 0.99
REFRESH_STEPS = 20
# A longer side is left unrotated: its basis would cost more time than it saves.
LONGEST_ROTATED = 256
EPSILON = 1e-12


class Soap(torch.optim.Optimizer):
    """Each parameter is treated as a matrix with one row for each output channel."""

    def __init__(self, parameters: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(parameters, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for parameter in group["params"]:
                update = self._update(parameter.grad.flatten(1), self.state[parameter])
                parameter.mul_(1 - group["lr"] * group["weight_decay"])
                parameter.sub_(update.view_as(parameter), alpha=group["lr"])

    def _update(self, gradient: Tensor, state: dict[str, Tensor]) -> Tensor:
        if not state:
            state.update(step=torch.zeros(()), mean=0 * gradient, square=0 * gradient)
            for side, length in enumerate(gradient.shape):
                if length <= LONGEST_ROTATED:
                    state[f"covariance{side}"] = gradient.new_zeros(length, length)
                    state[f"basis{side}"] = torch.eye(length).to(gradient)
        step = int(state["step"].add_(1))
        left, right = state.get("basis0"), state.get("basis1")

        both = torch.stack([gradient, state["mean"].lerp_(gradient, 1 - MOMENTUM)])
        both = both if left is None else left.T @ both
        rotated, mean = both if right is None else both @ right
        state["square"].lerp_(rotated.square(), 1 - AVERAGING)
        update: Tensor = mean / state["square"].sqrt().add_(EPSILON)
        update = update if left is None else left @ update
        update = update if right is None else update @ right.T

        for side, rows in enumerate((gradient, gradient.T)):
            if (covariance := state.get(f"covariance{side}")) is not None:
                covariance.addmm_(rows, rows.T, beta=AVERAGING, alpha=1 - AVERAGING)
                if step % REFRESH_STEPS == 0 or step < REFRESH_STEPS:
                    _refresh(state, side)
        return update * (math.sqrt(1 - AVERAGING**step) / (1 - MOMENTUM**step))


def _refresh(state: dict[str, Tensor], side: int) -> None:
    """One power iteration on a basis, with the second moments carried over to the new one."""
    basis = state[f"basis{side}"]
    stretched = state[f"covariance{side}"] @ basis
    order = (basis * stretched).sum(0).argsort(descending=True, stable=True)
    fresh = torch.linalg.qr(stretched[:, order].cpu()).Q.contiguous().to(basis.device)
    overlap = (fresh.T @ basis).square()
    state["square"] = state["square"] @ overlap.T if side else overlap @ state["square"]
    state[f"basis{side}"] = fresh
