"""GAP-TV (Yuan, ICIP 2016): the baseline that needs no weights and fits any rig."""

import torch
from torch import Tensor

from prismlab.cassi.estimate import TINY, scene_brightness
from prismlab.cassi.operator import Operator
from prismlab.progress import Progress, silent

# The TV weight falls geometrically between these, as a share of the scene's brightness.
FIRST_WEIGHT = 0.3
LAST_WEIGHT = 0.04
ITERATIONS = 100
# As a share of the mean of A A^T; keeps pixels that see almost no light from dividing by zero.
ENERGY_FLOOR = 0.01
DUAL_STEP = 1 / 8
CACHED_VALUES = 300_000


def gap_tv(
    operator: Operator,
    measurement: Tensor,
    iterations: int = ITERATIONS,
    progress: Progress = silent,
    trusted: Tensor | float = 1.0,
) -> Tensor:
    """Alternate the accelerated projection onto `A x = y` with TV denoising of each band.

    Sensor pixels where `trusted` is 0 are left out.
    """
    brightness = scene_brightness(operator, measurement[None])[0]
    scaled = measurement / brightness.clamp_min(TINY)
    energy = operator.energy()
    weights = trusted / (energy + ENERGY_FLOOR * energy.mean())
    # Each band is contiguous in memory, which is how both the operator and TV walk the cube.
    cube = measurement.new_zeros(operator.bands, *operator.mask.shape[:2]).permute(1, 2, 0)
    # Bands are denoised apart, so on a CPU a few at a time, which stay in the cache.
    at_once = max(1, CACHED_VALUES // cube[..., 0].numel()) if cube.is_cpu else operator.bands
    denoisers = [TotalVariation(bands) for bands in cube.split(at_once, -1)]
    target = torch.zeros_like(scaled)
    for iteration in range(iterations):
        projected = operator(cube)
        target += scaled - projected
        operator.add_adjoint(cube, (target - projected) * weights)
        done = (iteration + 1) / iterations
        for denoiser in denoisers:
            denoiser.step(FIRST_WEIGHT * (LAST_WEIGHT / FIRST_WEIGHT) ** done)
        progress(done, f"iteration {iteration + 1} of {iterations}")
    return cube.mul_(brightness)


class TotalVariation:
    """Projected gradient on the dual of anisotropic TV denoising, for each band of a cube.

    The dual is kept between calls, so one step is enough while the input changes slowly.
    """

    def __init__(self, cube: Tensor) -> None:
        height, width, bands = cube.shape
        self.cube = cube
        # With a border of zeros, and laid out like the cube.
        self.down = cube.new_zeros(bands, height + 1, width).permute(1, 2, 0)
        self.across = cube.new_zeros(bands, height, width + 1).permute(1, 2, 0)
        self.rows = max(1, CACHED_VALUES // (width * bands)) if cube.is_cpu else height

    def step(self, weight: float) -> None:
        """Move the cube, in place, towards the minimiser of `|x - cube|^2 / 2 + weight TV(x)`."""
        smooth = None
        for start in range(0, len(self.cube), self.rows):
            stop, above = start + self.rows, smooth
            smooth = self._add_divergence(self.cube[start : stop + 1].clone(), start)
            if above is not None:
                # The strip above found this row before it moved the dual that they share.
                smooth[0] = above[-1]
            own = smooth[: self.rows]
            for dual, slope in (
                (self.down[start + 1 : start + len(smooth)], smooth[1:] - smooth[:-1]),
                (self.across[start:stop, 1:-1], own[:, 1:] - own[:, :-1]),
            ):
                dual.add_(slope, alpha=DUAL_STEP).clamp_(-weight, weight)
            self._add_divergence(self.cube[start:stop], start)

    def _add_divergence(self, rows: Tensor, start: int) -> Tensor:
        down = self.down[start : start + len(rows) + 1]
        across = self.across[start : start + len(rows)]
        return rows.add_(down[1:]).sub_(down[:-1]).add_(across[:, 1:]).sub_(across[:, :-1])
