"""The data-consistency step of LSST-U, on coefficient images `c` of a spectral basis `B`.

    step = V B' A' (A B V B' A' + noise)^-1 (y - A B c)

This is the least change that fits the measurement, if the coefficients have variances `V`. With
the squared mask replaced by its mean, the matrix is a convolution along each row, so one FFT
inverts it. Smooth spectra blur the sensor along the dispersion, and a step without this inverse
would hardly touch the detail there.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from prismlab.cassi.layers import channels_first, channels_last, is_cpu_inference
from prismlab.cassi.snapshot import Snapshots
from prismlab.cassi.strips import by_strips

START_BOX = 5
FFT_MULTIPLE = 64


class DataStep:
    """For snapshots that disperse to the right through a mask whose mean is `1 / bands`.

    `basis` is (N, bands, rank), and coefficients are (N, H, W, rank).
    """

    def __init__(self, snapshots: Snapshots, basis: Tensor) -> None:
        self.snapshots, self.operator, self.basis = snapshots, snapshots.operator, basis
        bands, step = self.operator.bands, self.operator.step
        self.pattern = bands * self.operator.mask.mean(-1, keepdim=True)
        self.energy = (bands * self.operator.mask).square().mean((1, 2, 3))[:, None, None]
        padded = snapshots.measurements.shape[-1] + self.operator.span
        self.length = -(-padded // FFT_MULTIPLE) * FFT_MULTIPLE
        spread = F.pad(basis.mT[..., None] / bands, (0, step - 1)).flatten(2)
        # The power of each basis function's smear, by frequency along a row.
        self.powers = torch.view_as_real(torch.fft.rfft(spread, self.length)).square().sum(-1)
        if self.operator.mask.shape[-1] > 1:
            # What differs between the bands' masks is not smeared, and so is white.
            own = (bands * self.operator.mask - self.pattern).square().mean((1, 2, 3))
            white = own[:, None, None] / self.energy * self.powers.mean(-1, keepdim=True)
            self.powers = self.powers + white
        self.trusted_neighbours = _neighbours(snapshots.trusted, step).clamp_min(1)

    def grey_start(self, weights: Tensor) -> Tensor:
        """Each band as bright as a grey scene that gives its part of the sensor the same light."""
        operator = self.operator
        white = operator(torch.ones_like(operator.mask).expand(-1, -1, -1, operator.bands))
        light, coverage = (
            F.avg_pool2d(image, START_BOX, 1, START_BOX // 2)
            for image in (self.snapshots.measurements, white)
        )
        return self._back(light / (coverage + 0.01), self.basis * weights)

    def misfit(self, coefficients: Tensor) -> Tensor:
        """A pixel that is left out takes the misfit of those one step away, to stay smooth."""
        operator, trusted = self.operator, self.snapshots.trusted

        def project(coefficients: Tensor, mask: Tensor) -> Tensor:
            # Each band of a row is contiguous in memory, which is how the operator walks a cube.
            return operator.with_mask(mask).forward((self.basis[:, None] @ coefficients.mT).mT)

        projected = by_strips(project, coefficients, operator.mask, channels=self.basis.shape[2])
        misfit = trusted * (self.snapshots.measurements - projected)
        filled = _neighbours(misfit, operator.step) / self.trusted_neighbours
        return torch.addcmul(misfit, 1 - trusted, filled)

    def sizes(self, misfit: Tensor) -> Tensor:
        """(N, 2): the misfit and its fine detail, which shows noise, as shares of the light."""
        detail = misfit - _neighbours(misfit, self.operator.step) / 2
        images = torch.stack([self.snapshots.measurements, misfit, detail], 1)
        norms = images.detach().square().mean((2, 3)).sqrt()
        return norms[:, 1:] / norms[:, :1].clamp_min(1e-6)

    def taken_back(self, misfit: Tensor, variances: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        """The step before its factor `V`, and the same with no mask applied on the way back."""
        power = (variances[..., None] * self.powers).sum(1, keepdim=True)
        inverse = 1 / (self.energy * (power + noise[..., None] * power[..., :1]))
        whitened = torch.fft.irfft(torch.fft.rfft(misfit, self.length) * inverse, self.length)
        whitened = whitened[..., : misfit.shape[-1]]
        unmasked = self._back(whitened, self.basis / self.operator.bands)
        if self.operator.mask.shape[-1] == 1:
            return by_strips(torch.mul, unmasked, self.pattern), unmasked
        return self._back(whitened, self.basis, self.operator.mask), unmasked

    def _back(self, images: Tensor, weights: Tensor, *mask: Tensor) -> Tensor:
        """Sensor images shifted back to bands, masked if a mask is given, and combined."""

        def combine(images: Tensor, mask: Tensor | None = None) -> Tensor:
            if mask is None and len(images) == 1 and is_cpu_inference(images):
                # The same sum as a convolution, which takes a CPU a third of the time.
                kernel, dilation = weights[0].T[:, None, None], (1, self.operator.step)
                rows = channels_first(images[..., None])
                return channels_last(F.conv2d(rows, kernel.contiguous(), dilation=dilation))
            cubes = self.operator.shift_back(images)
            cubes = cubes if mask is None else cubes * mask
            return cubes.mT.contiguous().mT @ weights[:, None]

        return by_strips(combine, images, *mask, channels=self.operator.bands)


def _neighbours(images: Tensor, step: int) -> Tensor:
    padded = F.pad(images, (step, step))
    return padded[..., : -2 * step] + padded[..., 2 * step :]
