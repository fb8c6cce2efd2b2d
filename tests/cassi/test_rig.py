import numpy as np
import pytest

from prismlab import PrismlabError, simulate
from prismlab.cassi.rig import fit_rig, rig_of_mask

GREY = np.random.default_rng(0).uniform(0.005, 1, (6, 9)).astype(np.float32)
GREY[0, 0] = 1
PER_BAND = np.random.default_rng(1).random((6, 9, 4), np.float32)


def shifted(mask, step, direction):
    """Written with np.pad, apart from the operator."""
    span, bands = step * (mask.shape[2] - 1), []
    for band in range(mask.shape[2]):
        pad = (step * band, span - step * band)[:: -1 if direction in ("left", "up") else 1]
        bands.append(
            np.pad(mask[..., band], ((0, 0), pad)[:: -1 if direction in ("down", "up") else 1])
        )
    return np.stack(bands, -1)


def test_a_grey_mask_is_kept_as_it_is_and_gives_the_band_count():
    rig = fit_rig(GREY, (6, 9 + 46))
    assert (rig.mask_kind, rig.operator.bands) == ("2-D", 24)
    np.testing.assert_array_equal(rig.operator.mask[..., 0], GREY)


@pytest.mark.parametrize("direction", ["right", "left", "down", "up"])
@pytest.mark.parametrize("bands_first", [False, True])
def test_per_band_and_shifted_masks_give_the_same_camera(direction, bands_first):
    already = shifted(PER_BAND, 3, direction)
    for mask, kind in ((PER_BAND, "per-band"), (already, "already shifted")):
        mask = np.moveaxis(mask, -1, 0) if bands_first else mask
        for rig in (
            fit_rig(mask, already.shape[:2], step=3, direction=direction),
            rig_of_mask(mask, 4, 3, direction),
        ):
            assert rig.mask_kind == kind
            np.testing.assert_array_equal(rig.operator.mask, PER_BAND)


def test_simulating_through_a_shifted_mask_is_the_sum_of_shifted_bands():
    cube = np.random.default_rng(2).random((6, 9, 4), np.float32)
    expected = shifted(cube * PER_BAND, 2, "right").sum(-1)
    np.testing.assert_allclose(simulate(cube, shifted(PER_BAND, 2, "right")), expected, rtol=1e-6)


def test_a_mask_in_counts_becomes_transmissions():
    rig = fit_rig(np.round(GREY * 4095).astype(np.uint16), (6, 15))
    assert "counts" in rig.mask_kind
    np.testing.assert_allclose(rig.operator.mask[..., 0], GREY, atol=2e-4)


@pytest.mark.parametrize(
    ("mask", "shape", "settings", "words"),
    [
        ((256, 256), (660, 714), {}, ["256×256", "660×714", "need a 660×660 mask"]),
        ((256, 256), (256, 283), {}, ["28 bands at step 1", "10 bands at step 3"]),
        ((256, 256), (310, 256), {}, ["down or up", "28 bands at step 2"]),
        ((256, 256), (256, 310), {"bands": 24}, ["24 bands at step 2,", "28 bands at step 2"]),
        ((256, 256, 28), (256, 337), {}, ["28 bands at step 3"]),
        ((256, 256), (256, 256), {}, ["No band count or step fits"]),
    ],
)
def test_a_misfit_names_both_sizes_and_what_would_fit(mask, shape, settings, words):
    with pytest.raises(PrismlabError) as error:
        fit_rig(np.ones(mask, np.float32), shape, **settings)
    assert [word for word in words if word not in str(error.value)] == []


def test_a_mask_shifted_the_other_way_is_refused():
    with pytest.raises(PrismlabError, match="not by step 2, direction right"):
        fit_rig(shifted(PER_BAND, 2, "left"), (6, 15))


def test_an_opaque_mask_is_refused():
    with pytest.raises(PrismlabError, match="no light"):
        fit_rig(np.zeros((6, 9)), (6, 15))


def test_a_cube_past_the_limit_is_refused_before_it_is_made():
    with pytest.raises(PrismlabError, match="limit"):
        fit_rig(np.ones((1000, 1000), bool), (1000, 2000))
