"""Random training examples: an augmented crop, a mask and their measurement."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from prismlab.cassi.layers import channels_first, channels_last
from prismlab.cassi.noise import add_noise
from prismlab.cassi.operator import Operator
from prismlab.cassi.recipe import Recipe
from prismlab.cube import interpolation_matrix

RANDOM_MASK_OPEN = (0.3, 0.7)
SHOT_BITS = (8.0, 13.0)
MAX_READ_NOISE = 0.003
# The share of a pixel's light that reaches each neighbour, across and along the dispersion.
MAX_BLUR = (0.12, 0.25)
MAX_PEDESTAL = 0.015


class Batches:
    """Batch number n depends only on the seed and n, which is what makes resuming exact."""

    def __init__(
        self, scenes: Sequence[Tensor], masks: Sequence[Tensor], step: int, recipe: Recipe
    ) -> None:
        self.scenes = scenes
        self.masks = masks
        self.step = step
        self.recipe = recipe

    def __getitem__(self, number: int) -> tuple[Operator, Tensor, Tensor]:
        """The operator, the measurements and the true cubes."""
        rng = np.random.default_rng([self.recipe.seed, number])
        cubes = torch.stack([self._scene(rng) for _ in range(self.recipe.batch)])
        masks = [self._mask(rng).to(cubes.device) for _ in cubes]
        operator = Operator(
            torch.stack(torch.broadcast_tensors(*masks)), cubes.shape[-1], self.step
        )
        return operator, torch.stack([self._expose(y, rng) for y in operator(cubes)]), cubes

    def _scene(self, rng: np.random.Generator) -> Tensor:
        cube = self._crop(rng)
        if rng.random() < self.recipe.mosaic_share:
            seam = rng.integers(cube.shape[1])
            cube[:, seam:] = self._crop(rng)[:, seam:]
        return cube

    def _crop(self, rng: np.random.Generator) -> Tensor:
        height, width = self.recipe.crop
        scene = self.scenes[rng.choice(len(self.scenes))]
        if rng.random() < 0.5 and scene.shape[0] >= width and scene.shape[1] >= height:
            scene = scene.transpose(0, 1)
        zoom = min(rng.choice(self.recipe.zooms), scene.shape[0] / height, scene.shape[1] / width)
        # Of two windows the busier one, as laboratory scenes are largely black cloth.
        windows = [_window(scene, int(height * zoom), int(width * zoom), rng) for _ in range(2)]
        window = max(windows, key=lambda w: float(w[::8, ::8].float().var(correction=0)))
        window = window.to(torch.float32, memory_format=torch.contiguous_format, copy=True)
        cube = channels_last(F.adaptive_avg_pool2d(channels_first(window[None]), (height, width)))[
            0
        ]
        cube = cube.flip([axis for axis in (0, 1) if rng.random() < 0.5])
        return cube @ _recolouring(cube.shape[-1], rng).to(cube) if self.recipe.recolour else cube

    def _mask(self, rng: np.random.Generator) -> Tensor:
        height, width = self.recipe.crop
        if not self.masks or rng.random() < self.recipe.random_mask_share:
            is_open = rng.random((height, width, 1)) < rng.uniform(*RANDOM_MASK_OPEN)
            is_open[0, 0] = True
            return torch.from_numpy(is_open).float()
        return _window(self.masks[rng.choice(len(self.masks))], height, width, rng)

    def _expose(self, measurement: Tensor, rng: np.random.Generator) -> Tensor:
        if rng.random() >= self.recipe.noisy_share:
            return measurement
        if rng.random() < 0.5:
            measurement = _through_real_optics(measurement, rng)
        generator = torch.Generator(measurement.device).manual_seed(int(rng.integers(2**62)))
        bits, read_noise = rng.uniform(*SHOT_BITS), rng.uniform(0, MAX_READ_NOISE)
        return add_noise(measurement, bits, read_noise, generator)


def _window(image: Tensor, height: int, width: int, rng: np.random.Generator) -> Tensor:
    top = rng.integers(image.shape[0] - height + 1)
    left = rng.integers(image.shape[1] - width + 1)
    return image[top : top + height, left : left + width]


def _through_real_optics(measurement: Tensor, rng: np.random.Generator) -> Tensor:
    """Real light falls between the bands and is a little out of focus, on a dark pedestal."""
    taps = [torch.tensor([side, 1 - 2 * side, side]) for side in rng.uniform(0, MAX_BLUR)]
    padded = F.pad(measurement[None], (1, 1, 1, 1), "replicate")
    blurred = F.conv2d(padded, torch.outer(*taps).to(measurement)[None, None])[0]
    return blurred + rng.uniform(0, MAX_PEDESTAL) * blurred.max()


def _recolouring(bands: int, rng: np.random.Generator) -> Tensor:
    """A matrix that slides spectra a little and tints them as another lamp would."""
    position = np.linspace(0, 1, bands)
    slide = interpolation_matrix(position, position + rng.normal(0, 0.04))
    waves = np.cos(np.pi * np.outer([1, 2, 3], position))
    gain = np.exp(rng.normal(0, [0.25, 0.15, 0.08]) @ waves)
    return torch.from_numpy(slide * gain / gain.mean())
