"""From a measurement to a cube through a network: the one path of training and inference."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

from prismlab.cassi.operator import Operator
from prismlab.cassi.snapshot import Snapshots
from prismlab.cassi.strips import by_strips
from prismlab.cassi.unfolded import LSSTU
from prismlab.progress import Progress, silent

# Stored in checkpoints: weights only make sense with the scaling that they were trained on.
INPUT_SCALING = "box8-peak-at-4"
PEAK_BOX = 8
# Puts a typical pixel near 1, the size of the mask input and of each block's update.
PEAK_LEVEL = 4.0
TINY = 1e-30
_PER_MASK = (-3, -2, -1)

EndToEnd = Callable[[Tensor, Tensor], Tensor]


def estimate_cube(
    network: EndToEnd | LSSTU,
    snapshots: Snapshots,
    dtype: torch.dtype,
    one_scene: bool = False,
    progress: Progress = silent,
) -> Tensor:
    """Reconstruct snapshots as cubes (N, H, W, bands) in the units of their measurements.

    The scale is undone on the output, so a measurement multiplied by a constant gives the cube
    multiplied by it. With `one_scene` the samples share a scale, as the parts of a scene do.
    """
    operator, measurement = snapshots.operator, snapshots.measurements
    brightness = scene_brightness(operator, measurement)
    unit = (brightness.max() if one_scene else brightness) / PEAK_LEVEL
    scaled = measurement / (unit * _light_per_pixel(operator)).clamp_min(TINY)

    def rightward(image: Tensor) -> Tensor:
        return operator.to_rightward(image.expand(len(measurement), -1, -1, -1))

    if isinstance(network, LSSTU):
        mask = rightward(operator.mask / _light_per_pixel(operator)[..., None]).contiguous()
        scaled, trusted = (
            rightward(x[..., None])[..., 0].contiguous() for x in (scaled, snapshots.trusted)
        )
        turned = Operator(mask, operator.bands, operator.step)
        cube = network(Snapshots(turned, scaled, snapshots.wavelengths, trusted), dtype, progress)
    else:
        centred_mask = 2 * operator.mask / open_level(operator.mask) - 1
        shifted_back = operator.shift_back(scaled.to(dtype))
        cube = network(rightward(shifted_back), rightward(centred_mask.to(dtype)).contiguous())
    return by_strips(
        lambda part: part.to(unit.dtype) * unit[..., None], operator.from_rightward(cube)
    )


def match_brightness(cube: Tensor, snapshot: Snapshots) -> tuple[Tensor, Tensor]:
    """Multiply a cube, in place, by the one gain that best reproduces its measurement.

    A network's overall level drifts by several per cent with the kind of mask. The cube is
    returned with its projection.
    """
    projected, measurement = snapshot.operator(cube), snapshot.measurements[0]
    weights = snapshot.trusted[0] * projected / projected.abs().max().clamp_min(TINY)
    gain = (weights * measurement).mean() / (weights * projected).mean().clamp_min(TINY)
    gain = gain.clamp_min(0)
    return cube.mul_(gain), gain * projected


def scene_brightness(operator: Operator, measurement: Tensor) -> Tensor:
    """The brightest 8x8 box of measurements (N, H', W') in the cube's units, as (N, 1, 1).

    A box, unlike a maximum, is hardly moved by a hot pixel.
    """
    peak = F.avg_pool2d(measurement.abs(), PEAK_BOX, ceil_mode=True).amax((-2, -1), keepdim=True)
    return peak / _light_per_pixel(operator)


def _light_per_pixel(operator: Operator) -> Tensor:
    return (operator.bands * operator.mask.mean(_PER_MASK, keepdim=True)[..., 0]).clamp_min(TINY)


def open_level(mask: Tensor) -> Tensor:
    """The transmission of a mask's open cells: 1 for a binary mask, whatever share is open."""
    light = mask.sum(_PER_MASK, keepdim=True)
    return (mask.square().sum(_PER_MASK, keepdim=True) / light.clamp_min(TINY)).clamp_min(TINY)
