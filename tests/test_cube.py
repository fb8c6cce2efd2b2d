import numpy as np
import pytest

from prismlab import Cube, PrismlabError


def test_resampling_handles_uneven_wavelengths_out_of_order():
    cube = Cube(np.array([[[4.0, 0, 1]]]), [700, 400, 500]).resampled([450, 650])
    assert cube.values.ravel().tolist() == pytest.approx([0.5, 3.25])


def test_resampling_never_extrapolates_or_guesses():
    with pytest.raises(PrismlabError, match="covers 500-600 nm"):
        Cube(np.ones((1, 1, 2)), [500, 600]).resampled([450, 550])
    with pytest.raises(PrismlabError, match="no wavelengths"):
        Cube(np.ones((1, 1, 3))).resampled([450, 550])


def test_binning_averages_and_drops_the_remainder():
    cube = Cube(np.arange(15, dtype=np.uint8).reshape(3, 5, 1) + 240)
    assert cube.binned(2).values.ravel().tolist() == [243, 245]


@pytest.mark.parametrize(
    ("peak", "dtype", "white"),
    [
        (0.4, float, 1),
        (1.1, float, 1),
        (900.0, float, 900),
        (3000, np.uint16, 4095),
        (38400, np.uint16, 65535),
    ],
)
def test_white(peak, dtype, white):
    assert Cube(np.full((1, 1, 1), peak, dtype)).full_scale == white
