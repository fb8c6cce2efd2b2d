import numpy as np
import pytest

from prismlab import Cube, rendering
from prismlab.cube import STANDARD_WAVELENGTHS
from prismlab.data.samples import SAMPLES, lift_to_spectra


@pytest.mark.parametrize(
    "wavelengths", [STANDARD_WAVELENGTHS, np.arange(400, 701), [700, 400, 550]]
)
def test_a_flat_spectrum_is_grey_at_any_band_spacing(wavelengths):
    cube = Cube(np.full((1, 1, len(wavelengths)), 0.18), wavelengths)
    assert rendering.to_srgb(rendering.linear_colour(cube)).ravel().tolist() == [118] * 3


@pytest.mark.filterwarnings("ignore:.*(shape|boundaries)")
def test_colours_agree_with_colour_science():
    colour = rendering.colour_science()
    wavelengths = np.concatenate([np.arange(400, 500, 3), np.arange(500, 701, 10)])
    for name in ("orange", "blue", "green"):
        patch = colour.SDS_COLOURCHECKERS["BabelColor Average"][name]
        xyz = colour.sd_to_XYZ(patch, illuminant=colour.SDS_ILLUMINANTS["D65"]) / 100
        ours = rendering.linear_colour(Cube(patch[wavelengths][None, None], wavelengths))
        np.testing.assert_allclose(ours.ravel(), colour.XYZ_to_RGB(xyz, "sRGB"), atol=0.01)


def test_tints_are_blue_green_red_and_white_for_the_invisible():
    tints = rendering.band_tints(np.array([455.0, 530, 640, 900]), 4)
    assert tints[:3].argmax(1).tolist() == [2, 1, 0]
    assert tints[3].tolist() == [1, 1, 1]


def test_lifted_spectra_render_to_the_photographs_colours():
    pixels = np.array([[[180, 120, 90], [90, 140, 100], [128, 128, 128]]], np.uint8)
    rendered = rendering.to_srgb(rendering.linear_colour(lift_to_spectra(pixels)))
    np.testing.assert_allclose(rendered, pixels, atol=1)


@pytest.mark.parametrize("name", SAMPLES)
def test_samples_are_reflectances_at_the_standard_wavelengths(name):
    cube = SAMPLES[name].make()
    assert tuple(cube.wavelengths) == STANDARD_WAVELENGTHS
    assert 0 <= cube.values.min() < 0.5 < cube.values.max() <= 1
