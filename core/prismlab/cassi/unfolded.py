"""LSST-U: an unfolded solver whose prior is a small U-Net of LSST blocks.

It solves for coefficient images `c` of a spectral basis `B` that is a function of wavelength, so
one set of weights serves any band count. Each stage takes the step of `data_step.py`, and then

    c = c + prior(c, that step, mask)
"""

import math
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from prismlab.cassi.blocks import LSSTB
from prismlab.cassi.data_step import DataStep
from prismlab.cassi.layers import (
    Conv1x1,
    Conv3x3,
    Downsample,
    Upsample,
    convolve,
    gelu,
    pointwise_by_sample,
)
from prismlab.cassi.lsst import SIZE_MULTIPLE
from prismlab.cassi.snapshot import Snapshots
from prismlab.cassi.strips import by_strips
from prismlab.progress import Progress, silent

# The basis is piecewise linear between knots at these wavelengths.
FIRST_NM, LAST_NM, KNOTS = 400.0, 700.0, 31
# Where training starts: the variance of the n-th coefficient falls as this power of n.
VARIANCE_DECAY = 2.0
FIRST_NOISE = 5e-4
FIRST_GAIN = 4.0
CONDITIONS = 7
# Whole multiples of 16 channels suit both oneDNN and cuDNN.
EXPANSION = 2

Memory = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class Unfolding:
    stages: int = 7
    rank: int = 12
    width: int = 32


class Prior(nn.Module):
    """Convolutions at full size around LSST blocks at half and quarter size."""

    def __init__(self, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        self.embed = Conv3x3(inputs, width)
        self.to_half, self.to_quarter = Downsample(width, width), Downsample(width, 2 * width)
        self.recall_half = Conv1x1(width, width)
        self.recall_quarter = Conv1x1(2 * width, 2 * width)
        self.encoder = LSSTB(width, 1, expansion=EXPANSION)
        self.bottleneck = LSSTB(2 * width, 2, expansion=EXPANSION)
        self.decoder = LSSTB(width, 1, expansion=EXPANSION)
        self.from_quarter, self.from_half = Upsample(2 * width, width), Upsample(width, width)
        self.output = Conv3x3(width, -(-outputs // 16) * 16)
        self.outputs = outputs
        nn.init.zeros_(self.output.weight)

    def forward(self, full: Tensor, shift: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        """From the output of `embed`: the correction, and the features the next stage recalls."""

        def down(full: Tensor, recalled: Tensor) -> Tensor:
            return self.to_half.forward(full).add_(self.recall_half(recalled)).add_(shift)

        def further_down(half: Tensor, recalled: Tensor) -> Tensor:
            return self.to_quarter.forward(half).add_(self.recall_quarter(recalled))

        def up(full: Tensor, half: Tensor) -> Tensor:
            # The spare outputs that round up the kernel would only slow a CPU.
            kernel = self.output.kernel()[: self.outputs if full.is_cpu else None]
            return convolve(gelu(self.from_half.added_to(full, half)), kernel)[..., : self.outputs]

        half = self.encoder(by_strips(down, full, memory[0]))
        quarter = self.bottleneck(by_strips(further_down, half, memory[1]))
        half = self.decoder(by_strips(self.from_quarter.added_to, half, quarter))
        return by_strips(up, full, half, halo=2), (half, quarter)


class Stage(nn.Module):
    """A data step and a prior. The rig and the misfit so far choose the step's settings."""

    def __init__(self, unfolding: Unfolding, number: int) -> None:
        super().__init__()
        rank, width = unfolding.rank, unfolding.width
        log_variances = -VARIANCE_DECAY * torch.arange(1.0, rank + 1).log()
        # The misfit shrinks from stage to stage, and the prior should still see it at about 1.
        log_gains = math.log(min(FIRST_GAIN * 1.4**number, 5 * FIRST_GAIN)) + log_variances / 2
        first = [
            torch.tensor([math.log(FIRST_NOISE), -0.5]),
            log_variances,
            log_gains,
            torch.zeros(width),
        ]
        self.lengths = [1, 1, rank, rank, width]
        last = nn.Linear(16, sum(self.lengths))
        nn.init.zeros_(last.weight)
        last.bias.data = torch.cat(first)
        self.settings = nn.Sequential(nn.Linear(CONDITIONS, 16), nn.Tanh(), last)
        self.prior = Prior(2 * rank + rank // 2 + 2, width, rank)

    def advance(
        self, coefficients: Tensor, memory: Memory, step: DataStep, rig: Tensor, marks: Tensor
    ) -> tuple[Tensor, Memory]:
        misfit = step.misfit(coefficients)
        conditions = torch.cat([rig, (step.sizes(misfit) + 1e-3).log() + 4], 1)
        noise, rate, variances, gain, shift = self.settings(conditions).split(self.lengths, 1)
        variances = variances.exp()
        masked, unmasked = step.taken_back(misfit, variances, noise.exp())
        settings = torch.cat([2 * rate.sigmoid() * variances, gain.exp(), shift], 1)[:, None, None]
        result: tuple[Tensor, Memory] = self(
            coefficients, masked, unmasked, marks, settings, memory
        )
        return result

    def forward(
        self,
        coefficients: Tensor,
        masked: Tensor,
        unmasked: Tensor,
        marks: Tensor,
        settings: Tensor,
        memory: Memory,
    ) -> tuple[Tensor, Memory]:
        """The part of `advance` whose shapes are the same for every camera, so it compiles once."""
        _, height, width, rank = coefficients.shape
        rates, gain, shift = settings.tensor_split([rank, 2 * rank], -1)
        coefficients = by_strips(partial(torch.addcmul, tensor2=rates), coefficients, masked)
        dtype = marks.dtype
        gains = F.pad(torch.cat([gain, gain[..., : rank // 2]], -1), (rank, 2), value=1).to(dtype)

        def inputs(coefficients: Tensor, masked: Tensor, unmasked: Tensor, marks: Tensor) -> Tensor:
            # Only the part of the step that varies with the mask says which band a misfit is in.
            varying, plain = (masked - unmasked).to(dtype), unmasked.to(dtype)[..., : rank // 2]
            return torch.cat([coefficients.to(dtype), varying, plain, marks], -1) * gains

        x = by_strips(inputs, coefficients, masked, unmasked, marks, channels=3 * rank)
        if height % SIZE_MULTIPLE or width % SIZE_MULTIPLE:
            x = F.pad(x, (0, 0, 0, -width % SIZE_MULTIPLE, 0, -height % SIZE_MULTIPLE))
        # Embedded here, so that the inputs are freed before the blocks run.
        x = by_strips(self.prior.embed, x, halo=1)
        correction, memory = self.prior(x, shift.to(dtype), memory)
        return by_strips(_corrected, coefficients, correction[:, :height, :width]), memory


class LSSTU(nn.Module):
    """Maps snapshots that disperse to the right, in rising wavelength, to cubes (N, H, W, bands).

    The mask's mean is `1 / bands`, so that a measurement is about as large as its cube.
    """

    def __init__(self, architecture: Unfolding) -> None:
        super().__init__()
        self.architecture = architecture
        position = (torch.arange(KNOTS) + 0.5) / KNOTS
        cosines = torch.cos(math.pi * position[:, None] * torch.arange(architecture.rank))
        self.basis = nn.Parameter(cosines / cosines.square().mean(0).sqrt())
        self.first_memory = nn.Parameter(torch.zeros(3 * architecture.width))
        self.stages = nn.ModuleList(Stage(architecture, n) for n in range(architecture.stages))

    def forward(
        self, snapshots: Snapshots, dtype: torch.dtype, progress: Progress = silent
    ) -> Tensor:
        """The priors compute in `dtype`; coefficients and data steps stay in the input's type."""
        wavelengths = snapshots.wavelengths
        basis = knot_weights(wavelengths) @ self.basis
        step = DataStep(snapshots, basis)
        rig = _describe_rig(snapshots, step.pattern)
        covered = ((wavelengths[:, -1] - wavelengths[:, 0]) / (LAST_NM - FIRST_NM)).clamp(0.3, 1)
        coefficients = step.grey_start(covered[:, None, None] / snapshots.operator.bands)
        memory = self._empty_memory(coefficients, dtype)
        # The mask, and a 1 by which the priors find the image's edge.
        marks = F.pad(step.pattern - 1, (0, 1), value=1).to(dtype)
        for number, stage in enumerate(self.stages):
            assert isinstance(stage, Stage)
            progress(number / len(self.stages), f"stage {number + 1} of {len(self.stages)}")
            coefficients, memory = stage.advance(coefficients, memory, step, rig, marks)
        return by_strips(partial(pointwise_by_sample, weights=basis), coefficients)

    def _empty_memory(self, coefficients: Tensor, dtype: torch.dtype) -> Memory:
        count = len(coefficients)
        height, width = (-(-length // SIZE_MULTIPLE) for length in coefficients.shape[1:3])
        half, quarter = self.first_memory.to(dtype).tensor_split([self.architecture.width])
        return half.repeat(count, 2 * height, 2 * width, 1), quarter.repeat(count, height, width, 1)


def knot_weights(wavelengths: Tensor) -> Tensor:
    """Interpolates from the knots, holding the ends: (..., bands) to (..., bands, knots)."""
    position = ((wavelengths - FIRST_NM) / (LAST_NM - FIRST_NM)).clamp(0, 1) * (KNOTS - 1)
    knots = torch.arange(KNOTS, device=wavelengths.device)
    return (1 - (position[..., None] - knots).abs()).clamp_min(0)


def _corrected(coefficients: Tensor, correction: Tensor) -> Tensor:
    return correction.to(coefficients.dtype).add_(coefficients)


def _describe_rig(snapshots: Snapshots, pattern: Tensor) -> Tensor:
    operator, wavelengths = snapshots.operator, snapshots.wavelengths
    first, last = wavelengths[:, 0], wavelengths[:, -1]
    columns = [
        torch.full_like(first, operator.step - 2),
        torch.full_like(first, 3 * math.log(operator.bands / 28)),
        (first - 450) / 50,
        (last - 650) / 50,
        (3 * pattern.std((1, 2, 3), correction=0) - 2.5).expand_as(first),
    ]
    return torch.stack(columns, 1)
