import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from prismlab import metrics

RNG = np.random.default_rng(0)
TRUTH = gaussian_filter(RNG.random((30, 41, 5)), (1, 1, 0))
ESTIMATE = TRUTH + RNG.normal(size=TRUTH.shape) * [0.002, 0.01, 0.02, 0.05, 0.08]


def test_psnr_and_ssim_are_scikit_images_by_band():
    scores = metrics.score(ESTIMATE, TRUTH)
    psnr = [
        peak_signal_noise_ratio(TRUTH[..., k], ESTIMATE[..., k], data_range=1) for k in range(5)
    ]
    ssim = structural_similarity(
        TRUTH,
        ESTIMATE,
        data_range=1,
        channel_axis=2,
        gaussian_weights=True,
        use_sample_covariance=False,
    )
    assert scores.psnr == pytest.approx(np.mean(psnr))
    assert scores.ssim == pytest.approx(ssim, abs=1e-4)


def test_the_eight_bit_psnr_scales_by_256_and_peaks_at_255():
    # 0.5 is level 128, and 0.51 is 130.56, which rounds to 131.
    psnr = metrics.psnr_by_band(np.full((2, 2, 1), 0.51), np.full((2, 2, 1), 0.5), "8-bit")
    assert psnr == pytest.approx([20 * np.log10(255 / 3)])


def test_the_eight_bit_ssim_pads_with_zeros():
    padded = (np.pad(image, ((5, 5), (5, 5), (0, 0))) for image in (ESTIMATE, TRUTH))
    assert metrics.ssim(ESTIMATE, TRUTH, "8-bit") == pytest.approx(metrics.ssim(*padded), abs=1e-5)


def test_spectral_angles_by_hand():
    truth = np.array([[[1.0, 0], [1, 0], [1, 0], [0, 0]]])
    estimate = np.array([[[0.5, 0], [1, 1], [0, 0], [1, 0]]])
    np.testing.assert_allclose(metrics.sam_map(estimate, truth), [[0, 45, 90, np.nan]])
    assert metrics.score(estimate, truth).sam == pytest.approx(45)


def test_the_estimate_is_clipped_and_unmeasurable_scores_are_none():
    black = np.zeros((4, 4, 2))
    assert metrics.score(black - 1, black) == metrics.Scores(metrics.MAX_PSNR, None, None)
