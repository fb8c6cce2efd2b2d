import numpy as np
import pytest

from prismlab.ui import figures


@pytest.mark.parametrize(
    ("positions", "runs"),
    [
        ([400], [[0]]),
        ([400, 410, 420, 500, 510, 520], [[0, 1, 2], [3, 4, 5]]),
        ([520, 510, 500, 420, 410, 400], [[5, 4, 3], [2, 1, 0]]),
        # Two spectrometers that overlap.
        ([400, 410, 420, 430, 440, 432, 442, 452, 462], [[0, 1, 2, 3, 5, 4, 6, 7, 8]]),
        # Sparse bands would vanish from a line if each stood alone.
        ([440, 490, 560, 665, 705, 740, 780, 1375, 1610, 2190], [list(range(10))]),
    ],
)
def test_a_spectrum_is_split_only_where_bands_were_removed(positions, runs):
    assert [run.tolist() for run in figures.unbroken_runs(np.array(positions))] == runs


def test_neither_a_line_nor_its_shade_crosses_a_gap():
    positions, values = np.array([1, 2, 12, 13]), np.array([5, 6, 7, 8])
    line = figures.spectral_line(positions, values)
    np.testing.assert_array_equal(line["x"], [1, 2, np.nan, 12, 13])
    np.testing.assert_array_equal(line["y"], [5, 6, np.nan, 7, 8])
    shade = figures.shade(positions, values, 10 * values, "grey")
    np.testing.assert_array_equal(shade.x, [1, 2, 2, 1, np.nan, 12, 13, 13, 12])
    np.testing.assert_array_equal(shade.y, [5, 6, 60, 50, np.nan, 7, 8, 80, 70])
