import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from prismlab import Operator, PrismlabError
from prismlab.cassi.noise import add_noise
from prismlab.cassi.operator import DIRECTIONS


@st.composite
def cameras(draw):
    height, width, bands = (draw(st.integers(1, 9)) for _ in range(3))
    generator = torch.Generator().manual_seed(draw(st.integers(0, 99)))
    depth = draw(st.sampled_from([1, bands]))
    mask = torch.rand(height, width, depth, dtype=torch.float64, generator=generator)
    cube = torch.randn(height, width, bands, dtype=torch.float64, generator=generator)
    return Operator(mask, bands, draw(st.integers(1, 4)), draw(st.sampled_from(DIRECTIONS))), cube


@pytest.mark.parametrize(
    ("direction", "shape", "landing"),
    [
        ("right", (4, 14), (1, 5)),
        ("left", (4, 14), (1, 8)),
        ("down", (13, 5), (4, 2)),
        ("up", (13, 5), (7, 2)),
    ],
)
def test_an_impulse_lands_where_a_hand_calculation_puts_it(direction, shape, landing):
    # Four bands at step 3 span 9 pixels. Band 1 moves 3 from band 0, which sits at 0 or at 9.
    cube, mask = torch.zeros(4, 5, 4), torch.full((4, 5), 0.9)
    cube[1, 2, 1], mask[1, 2] = 8.0, 0.25
    expected = torch.zeros(shape)
    expected[landing] = 2.0
    assert torch.equal(Operator(mask, 4, 3, direction)(cube), expected)


@given(cameras())
def test_the_adjoint_passes_the_dot_test(camera):
    operator, x = camera
    forward = operator(x)
    y = torch.from_numpy(np.random.default_rng(0).normal(size=forward.shape))
    difference = (forward * y).sum() - (x * operator.adjoint(y)).sum()
    assert abs(difference) < 1e-13 * forward.norm() * y.norm()


@given(cameras())
def test_the_adjoint_inverts_the_camera_on_its_range(camera):
    operator, x = camera
    y = operator(x)
    least_norm = operator.adjoint(y / operator.energy().clamp_min(1e-300))
    torch.testing.assert_close(operator(least_norm), y)


@given(cameras())
def test_every_direction_is_a_turned_rightward_camera(camera):
    operator, x = camera
    rightward = Operator(operator.to_rightward(operator.mask), operator.bands, operator.step)
    shifted_back = rightward.shift_back(rightward(operator.to_rightward(x)))
    torch.testing.assert_close(
        operator.from_rightward(shifted_back), operator.shift_back(operator(x))
    )


def test_shift_back_applies_no_mask():
    operator = Operator(torch.zeros(1, 3), bands=2, step=2)
    assert operator.shift_back(torch.arange(5.0)[None]).tolist() == [[[0, 2], [1, 3], [2, 4]]]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"step": 0}, "step"), ({"step": 1.5}, "whole"), ({"direction": "north"}, "north")],
)
def test_impossible_dispersion_is_refused(settings, cause):
    with pytest.raises(PrismlabError, match=cause):
        Operator(torch.ones(2, 2), 3, **settings)


def test_noise_has_the_variance_of_its_electrons_and_its_read_out():
    clean = torch.full((400, 400), 2.0)
    clean[0, 0] = 8.0
    generator = torch.Generator().manual_seed(0)
    shot = add_noise(clean, shot_bits=10, generator=generator)[1:]
    read = add_noise(clean, read_noise=0.01, generator=generator)[1:]
    # A quarter of a 1,024-electron well is 256 electrons, give or take 16, each worth 8 / 1024.
    assert shot.mean() == pytest.approx(2.0, rel=1e-3)
    assert shot.std() == pytest.approx(16 * 8 / 1024, rel=0.01)
    assert read.std() == pytest.approx(0.08, rel=0.01)
