"""Spectra as colours on a screen."""

import warnings
from functools import cache
from typing import Any

import numpy as np

from prismlab.cube import Array, Cube, interpolation_matrix

# A true colour needs blue, green and red to have been measured.
TRUE_COLOUR_RANGE = (480, 600)
WHITE_PERCENTILE = 99.9
_SRGB_LEVELS = 4096


@cache
def colour_science() -> Any:
    """The colour-science package, which is slow to import and warns of plotting it cannot do."""
    with warnings.catch_warnings(), np.printoptions():
        warnings.simplefilter("ignore")
        import colour

    return colour


@cache
def _daylight_response() -> tuple[Array, Array]:
    """Wavelengths, and each one's linear sRGB under D65 for the CIE 1931 observer."""
    colour = colour_science()
    grid = np.arange(380.0, 781.0)
    observer = colour.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"][grid]
    lit = observer * colour.SDS_ILLUMINANTS["D65"][grid][:, None]
    return grid, lit @ colour.RGB_COLOURSPACES["sRGB"].matrix_XYZ_to_RGB.T


def has_true_colour(wavelengths: Array | None) -> bool:
    if wavelengths is None:
        return False
    return bool(
        wavelengths.min() <= TRUE_COLOUR_RANGE[0] < TRUE_COLOUR_RANGE[1] <= wavelengths.max()
    )


def colour_weights(wavelengths: Array) -> Array:
    """(bands, 3) weights to linear sRGB, by band width, such that a flat spectrum of 1 is white."""
    grid, response = _daylight_response()
    weights = interpolation_matrix(wavelengths, grid) @ response
    return np.asarray(weights / weights.sum(0), np.float32)


def linear_colour(cube: Cube) -> Array:
    """True colour where the wavelengths allow it; else the last, middle and first band."""
    if cube.wavelengths is not None and has_true_colour(cube.wavelengths):
        return np.asarray(cube.values @ colour_weights(cube.wavelengths))
    return cube.values[..., [-1, cube.bands // 2, 0]]


def white_level(image: Array) -> float:
    """A display maximum that a few highlights or hot pixels do not set."""
    stride = max(1, min(image.shape[:2]) // 128)
    level = float(np.percentile(image[::stride, ::stride], WHITE_PERCENTILE))
    return next((value for value in (level, float(image.max())) if value > 0), 1.0)


def to_srgb(linear: Array) -> Array:
    """Linear light, with white at 1, as 8-bit sRGB."""
    index = (linear.clip(0, 1) * (_SRGB_LEVELS - 1)).astype(np.uint16)
    return np.asarray(_srgb_table()[index])


@cache
def _srgb_table() -> Array:
    encoded = colour_science().cctf_encoding(np.linspace(0, 1, _SRGB_LEVELS), "sRGB")
    return np.asarray(np.round(255 * encoded), np.uint8)


def band_tints(wavelengths: Array | None, bands: int) -> Array:
    """(bands, 3) linear colours of each band's light; white if it is unknown or invisible."""
    tints = np.ones((bands, 3), np.float32)
    if wavelengths is not None:
        grid, response = _daylight_response()
        visible = (wavelengths >= grid[0]) & (wavelengths <= 700)
        pure = interpolation_matrix(grid, wavelengths[visible]).T @ response
        # Spectral colours lie outside sRGB; adding white brings them in and keeps their hue.
        pure -= 0.35 * np.minimum(pure.min(1, keepdims=True), 0)
        tints[visible] = pure.clip(0) / pure.max(1, keepdims=True)
    return tints
