"""From a cube and a mask to the snapshot that a CASSI camera would take."""

import numpy as np
import torch

from prismlab.cassi.noise import add_noise
from prismlab.cassi.operator import check_dispersion
from prismlab.cassi.rig import fit_rig, sensor_shape
from prismlab.cube import Array, Cube, require_finite, size
from prismlab.data.read import Source, read_array, read_cube
from prismlab.errors import PrismlabError


def simulate(
    cube: Source,
    mask: Source,
    *,
    step: int = 2,
    direction: str = "right",
    shot_bits: float | None = None,
    read_noise: float = 0.0,
    seed: int = 0,
) -> Array:
    """The plain sum of the masked, shifted bands, in the cube's units, with optional noise."""
    pattern = read_array(mask, "mask")
    values = read_cube(cube, image_shape=pattern.shape[:2]).values
    require_finite(values, "The cube")
    bands = values.shape[2]
    check_dispersion(bands, step, direction)
    shape = sensor_shape(values.shape, bands, step, direction)
    if not {pattern.shape[:2], pattern.shape[-2:]} & {values.shape[:2], shape}:
        raise PrismlabError(
            f"The {size(pattern.shape)} mask does not fit the {size(values.shape)} cube, which "
            f"needs a {size(values.shape[:2])} mask, or {size((*shape, bands))} if already shifted."
        )
    operator = fit_rig(pattern, shape, bands, step, direction).operator
    clean = operator(torch.from_numpy(np.array(values, np.float32)))
    generator = torch.Generator().manual_seed(seed % 2**63)
    return add_noise(clean, shot_bits, read_noise, generator).numpy()


def fit_to_mask(cube: Cube, mask: Array) -> tuple[Cube, Array]:
    """Average the cube down while it still covers the mask, then keep the centre they share."""
    factor = min(c // m for c, m in zip(cube.values.shape[:2], mask.shape[:2], strict=True))
    cube = cube.binned(factor) if factor > 1 else cube
    height, width = map(min, cube.values.shape[:2], mask.shape[:2])

    def centre(image: Array) -> Array:
        top, left = (image.shape[0] - height) // 2, (image.shape[1] - width) // 2
        return image[top : top + height, left : left + width]

    return Cube(centre(cube.values), cube.wavelengths), centre(mask)


def random_mask(height: int, width: int, seed: int = 0) -> Array:
    """A binary mask with each pixel open at even odds."""
    return (np.random.default_rng(seed).random((height, width)) < 0.5).astype(np.float32)
