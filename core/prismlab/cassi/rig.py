"""From a mask as people have it, and a measurement's size, to an operator."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import torch

from prismlab.cassi.operator import Operator, check_dispersion
from prismlab.cube import LARGEST_FRACTION, Array, require_finite, size
from prismlab.errors import PrismlabError

MAX_CUBE_VALUES = 2**28
LARGEST_SUGGESTED_STEP = 4
# A shifted mask is dark outside each band's window, up to this share of its light.
STRAY_SHARE = 0.005


@dataclass(frozen=True)
class Rig:
    """An operator, and what kind of mask it was made from."""

    operator: Operator
    mask_kind: str


def fit_rig(
    mask: Array,
    measurement_shape: tuple[int, ...],
    bands: int | None = None,
    step: int = 2,
    direction: str = "right",
) -> Rig:
    """Recognise a 2-D, per-band or already shifted mask; the sizes give the band count.

    A mask in camera counts is divided by its peak. No mask is ever thresholded.
    """
    check_dispersion(bands, step, direction)
    require_finite(mask, "The mask")
    if mask.ndim == 3 and 1 in (mask.shape[0], mask.shape[2]):
        mask = mask[..., 0] if mask.shape[2] == 1 else mask[0]
    axis = 0 if direction in ("down", "up") else 1
    for layout in [mask] if mask.ndim == 2 else [mask, np.moveaxis(mask, 0, -1)]:
        span = measurement_shape[axis] - layout.shape[axis]
        count = layout.shape[2] if layout.ndim == 3 else bands or max(2, span // step + 1)
        is_shifted = layout.ndim == 3 and span == 0 and layout.shape[axis] > step * (count - 1)
        same_breadth = layout.shape[1 - axis] == measurement_shape[1 - axis]
        if same_breadth and bands in (None, count) and (is_shifted or span == step * (count - 1)):
            break
    else:
        raise PrismlabError(_misfit(mask.shape, measurement_shape, bands, step, direction))
    if math.prod(layout.shape[:2]) * count > MAX_CUBE_VALUES:
        raise PrismlabError(
            f"A {size((*layout.shape[:2], count))} cube is past the limit of "
            f"{MAX_CUBE_VALUES:,} values."
        )

    values = torch.from_numpy(np.array(np.atleast_3d(layout), np.float32, order="C"))
    if values.sum() <= 0:
        raise PrismlabError("The mask lets no light through: its values must be transmissions.")
    kind = "2-D" if layout.ndim == 2 else "already shifted" if is_shifted else "per-band"
    if (peak := float(values.max())) > LARGEST_FRACTION:
        values, kind = values / peak, f"{kind}, in counts (divided by {peak:g})"
    if is_shifted:
        values = _unshifted(values, step, direction)
    if (values == values[..., :1]).all():
        values = values[..., :1].contiguous()
    return Rig(Operator(values, count, step, direction), kind)


def rig_of_mask(mask: Array, bands: int, step: int = 2, direction: str = "right") -> Rig:
    """`fit_rig` with no measurement to go by: a mask dark outside its windows is a shifted one."""
    image = (
        mask.shape[1:] if mask.ndim == 3 and mask.shape[0] == bands != mask.shape[2] else mask.shape
    )
    with suppress(PrismlabError):
        return fit_rig(mask, image[:2], bands, step, direction)
    return fit_rig(mask, sensor_shape(image, bands, step, direction), bands, step, direction)


def sensor_shape(image: tuple[int, ...], bands: int, step: int, direction: str) -> tuple[int, int]:
    """The size of the measurement of a scene."""
    span = step * (bands - 1)
    return (
        (image[0] + span, image[1]) if direction in ("down", "up") else (image[0], image[1] + span)
    )


def _unshifted(shifted: torch.Tensor, step: int, direction: str) -> torch.Tensor:
    operator = Operator(shifted, shifted.shape[-1], step, direction)
    mask = torch.stack(
        [operator.window(shifted[..., band], band) for band in range(operator.bands)], -1
    )
    if mask.abs().sum() < (1 - STRAY_SHARE) * shifted.abs().sum():
        raise PrismlabError(
            f"The mask is as large as the measurement, so it is already shifted, but not by step "
            f"{step}, direction {direction}: it has light outside those bands' windows."
        )
    return mask


def _misfit(
    mask: tuple[int, ...],
    measurement: tuple[int, ...],
    bands: int | None,
    step: int,
    direction: str,
) -> str:
    asked = f"{bands} bands at step {step}" if bands else f"step {step}"
    message = (
        f"The {size(mask)} mask does not fit the {size(measurement)} measurement "
        f"with {asked}, direction {direction}."
    )
    for axis, directions in ((1, "right or left"), (0, "down or up")):
        span = measurement[axis] - mask[axis]
        options = [
            f"{span // pixels + 1} bands at step {pixels}"
            for pixels in range(1, span + 1)
            if span % pixels == 0
            and (span // pixels + 1 == mask[2] if mask[2:] else pixels <= LARGEST_SUGGESTED_STEP)
        ]
        if options and mask[1 - axis] == measurement[1 - axis]:
            return f"{message} These would fit, with direction {directions}: {', '.join(options)}."
    count = bands or (mask[2] if mask[2:] else 28)
    needed = sensor_shape(measurement, count, -step, direction)
    message += " No band count or step fits these sizes."
    if min(needed) > 0:
        message += f" {count} bands at step {step} would need a {size(needed)} mask."
    return message
