import numpy as np
import pytest
import torch
from skimage.restoration import denoise_tv_chambolle

from prismlab import reconstruct, simulate
from prismlab.cassi import gap_tv
from prismlab.cassi.gap_tv import TotalVariation


def test_the_denoiser_converges_to_scikit_images():
    # Stripes vary along one axis, where isotropic and anisotropic TV are the same.
    profile = np.random.default_rng(0).random(24)
    expected = denoise_tv_chambolle(profile, weight=0.2, eps=0, max_num_iter=5000)
    for shape in ((24, 1, 1), (1, 24, 1)):
        noisy = torch.from_numpy(profile).view(shape).expand(24, 24, 1)
        denoiser = TotalVariation(cube := noisy.clone())
        for _ in range(3000):
            cube.copy_(noisy)
            denoiser.step(0.2)
        np.testing.assert_allclose(
            cube, np.broadcast_to(expected.reshape(shape), cube.shape), atol=2e-3
        )


@pytest.mark.parametrize("rows", [1, 5, 6, 12])
def test_strips_leave_no_seams(rows, monkeypatch):
    whole = torch.rand(13, 7, 2, generator=torch.Generator().manual_seed(0))
    denoisers = [TotalVariation(whole)]
    monkeypatch.setattr(gap_tv, "CACHED_VALUES", rows * 7 * 2)
    denoisers.append(TotalVariation(in_strips := whole.clone()))
    for denoiser in 3 * denoisers:
        denoiser.step(0.05)
    torch.testing.assert_close(in_strips, whole)


@pytest.mark.parametrize(
    ("bands", "step", "direction"), [(4, 1, "up"), (6, 3, "left"), (5, 2, "down")]
)
def test_a_piecewise_flat_scene_is_recovered_on_any_rig(bands, step, direction):
    rng = np.random.default_rng(0)
    cube = np.kron(rng.random((2, 2, bands)), np.ones((25, 31, 1)))
    mask = rng.random(cube.shape[:2]) < 0.5
    rig = {"step": step, "direction": direction}
    result = reconstruct(simulate(cube, mask, **rig), mask, "gap-tv", truth=cube, **rig)
    assert result.scores().psnr > 28
