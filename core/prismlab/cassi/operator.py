"""The CASSI camera as a linear operator."""

from typing import Any, Literal, get_args

import torch
from torch import Tensor, nn

from prismlab.cassi.strips import strips_of
from prismlab.cube import size
from prismlab.errors import PrismlabError

Direction = Literal["right", "left", "down", "up"]
DIRECTIONS: tuple[str, ...] = get_args(Direction)
OPPOSITE = {"right": "left", "left": "right", "down": "up", "up": "down"}


class Operator(nn.Module):
    """Single-disperser CASSI (Eq. 1 of the LSST paper). Dispersing to the right,

        y[i, j + step * k] = sum over k of mask[i, j, k] * x[i, j, k]

    Cubes are (..., H, W, bands). Measurements are (..., H, W + span), or (..., H + span, W) for
    down and up, where span = step * (bands - 1). The mask is (..., H, W, 1 or bands).
    """

    mask: Tensor

    def __init__(self, mask: Tensor, bands: int, step: int = 2, direction: str = "right") -> None:
        super().__init__()
        check_dispersion(bands, step, direction)
        mask = mask[..., None] if mask.ndim == 2 else mask
        if mask.shape[-1] not in (1, bands):
            raise PrismlabError(f"The mask has {mask.shape[-1]} bands, but {bands} were asked for.")
        self.register_buffer("mask", mask)
        self.bands = bands
        self.step = step
        self.direction = direction

    @property
    def span(self) -> int:
        return self.step * (self.bands - 1)

    @property
    def axis(self) -> int:
        """The measurement's axis of dispersion."""
        return -2 if self.direction in ("down", "up") else -1

    @property
    def backwards(self) -> bool:
        return self.direction in ("left", "up")

    def forward(self, cube: Tensor) -> Tensor:
        """The noise-free measurement of a cube."""
        if cube.shape[-3:] != (expected := (*self.mask.shape[-3:-1], self.bands)):
            raise PrismlabError(
                f"This camera takes {size(expected)} cubes, not {size(cube.shape)}."
            )
        if cube.requires_grad and not self.mask.requires_grad:
            measurement: Tensor = _Project.apply(cube, self)  # type: ignore[no-untyped-call]
            return measurement
        cube, mask = torch.broadcast_tensors(cube, self.mask)
        shape = list(cube.shape[:-1])
        shape[self.axis] += self.span
        measurement = cube.new_zeros(shape, dtype=torch.result_type(cube, mask))
        # Each band is a pass over the cube, so the passes go over one strip at a time.
        for start, stop in strips_of(cube.new_empty(0, *cube.shape[-3:])):
            sensor = measurement[..., start : stop + (self.span if self.axis == -2 else 0), :]
            bands, masks = (whole[..., start:stop, :, :].unbind(-1) for whole in (cube, mask))
            for band in range(self.bands):
                self.window(sensor, band).addcmul_(bands[band], masks[band])
        return measurement

    def with_mask(self, mask: Tensor) -> "Operator":
        return Operator(mask, self.bands, self.step, self.direction)

    def adjoint(self, measurement: Tensor) -> Tensor:
        return self.shift_back(measurement) * self.mask

    def add_adjoint(self, cube: Tensor, measurement: Tensor) -> None:
        """`cube += adjoint(measurement)`, with no temporary cube."""
        cube.addcmul_(self.shift_back(measurement), self.mask)

    def shift_back(self, measurement: Tensor) -> Tensor:
        """Each band's window of the measurement. No mask is applied, so this is not the adjoint."""
        length = measurement.shape[self.axis] - self.span
        windows = measurement.unfold(self.axis, length, self.step).movedim(-1, self.axis)
        windows = windows.movedim(self.axis - 1, -1)
        return windows.flip(-1) if self.backwards else windows

    def window(self, measurement: Tensor, band: int) -> Tensor:
        """A view of the sensor pixels that one band lands on."""
        offset = self.span - self.step * band if self.backwards else self.step * band
        return measurement.narrow(self.axis, offset, measurement.shape[self.axis] - self.span)

    def energy(self) -> Tensor:
        """A A^T, which is diagonal: the sum of the squared mask on each sensor pixel."""
        return self.forward(self.mask.expand(*self.mask.shape[:-1], self.bands))

    def to_rightward(self, cube: Tensor) -> Tensor:
        """Turn a cube so that this camera's dispersion points to the right."""
        cube = cube.transpose(-3, -2) if self.axis == -2 else cube
        return cube.flip(-2) if self.backwards else cube

    def from_rightward(self, cube: Tensor) -> Tensor:
        """Undo `to_rightward`."""
        cube = cube.flip(-2) if self.backwards else cube
        return cube.transpose(-3, -2) if self.axis == -2 else cube


class _Project(torch.autograd.Function):
    """The gradient is one adjoint, where autograd would copy the cube once for each band."""

    @staticmethod
    def forward(ctx: Any, cube: Tensor, operator: Operator) -> Tensor:
        ctx.operator = operator
        return operator.forward(cube.detach())

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return ctx.operator.adjoint(grad), None


def check_dispersion(bands: int | None, step: int, direction: str) -> None:
    if direction not in DIRECTIONS:
        raise PrismlabError(f"The direction is one of {', '.join(DIRECTIONS)}, not {direction!r}.")
    if step < 1 or step != int(step):
        raise PrismlabError(f"The step is a whole number of pixels, 1 or more, not {step}.")
    if bands is not None and bands < 1:
        raise PrismlabError(f"The band count is 1 or more, not {bands}.")
