"""Sensor noise, apart from the operator."""

import math

import torch
from torch import Tensor

from prismlab.errors import PrismlabError

MAX_BITS = 24


def add_noise(
    measurement: Tensor,
    shot_bits: float | None = None,
    read_noise: float = 0.0,
    generator: torch.Generator | None = None,
) -> Tensor:
    """Add shot and read noise to measurements (..., H, W), each exposed to fill the sensor.

    The brightest pixel collects `2 ** shot_bits` electrons on average. `read_noise` is the
    standard deviation of Gaussian noise, as a share of that pixel.
    """
    if shot_bits is not None and not 1 <= shot_bits <= MAX_BITS:
        raise PrismlabError(f"Shot noise needs a bit depth from 1 to {MAX_BITS}, not {shot_bits}.")
    if not 0 <= read_noise < math.inf:
        raise PrismlabError(f"Read noise is a share of the peak, 0 or more, not {read_noise}.")
    peak = measurement.amax((-2, -1), keepdim=True).clamp_min(1e-20)
    if shot_bits is not None:
        electron = peak / 2**shot_bits
        measurement = torch.poisson(measurement.clamp_min(0) / electron, generator) * electron
    if read_noise:
        gaussian = torch.empty_like(measurement).normal_(generator=generator)
        measurement = measurement + read_noise * peak * gaussian
    return measurement
