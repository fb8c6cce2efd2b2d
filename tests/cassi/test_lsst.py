import math
from dataclasses import replace

import pytest
import torch

from prismlab import Operator
from prismlab.cassi import strips
from prismlab.cassi.attention import gram_matrix, spectrum_reverse, spectrum_shuffle
from prismlab.cassi.estimate import estimate_cube
from prismlab.cassi.gap_tv import gap_tv
from prismlab.cassi.literal import count_multiply_adds, literal_lsst
from prismlab.cassi.loss import LOSSES, focal_spectrum_loss
from prismlab.cassi.lsst import ARCHITECTURES, LSST, Architecture
from prismlab.cassi.networks import make_network
from prismlab.cassi.snapshot import Snapshots
from prismlab.cassi.unfolded import Unfolding

VARIANTS = {
    **ARCHITECTURES,
    "no-lscb": Architecture(lscb=False),
    "no-attention": Architecture(attention=False),
    "26-bands": Architecture(bands=26),
}


def scrambled(architecture):
    """In float64, with no weight left at a value that would hide a mistake."""
    torch.manual_seed(0)
    network = LSST(architecture).double()
    for parameter in network.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    return network


def inputs(bands, mask_bands):
    return (torch.rand(2, 19, 14, depth, dtype=torch.float64) for depth in (bands, mask_bands))


@pytest.mark.parametrize(
    ("name", "millions", "billions"),
    [
        ("lsst-s", 0.69, 8.37),
        ("lsst-m", 0.85, 13.04),
        ("lsst-l", 1.22, 16.35),
        ("lsst-plus", 1.35, 22.6),
    ],
)
def test_sizes_are_within_five_per_cent_of_the_papers_table(name, millions, billions):
    parameters = sum(p.numel() for p in LSST(ARCHITECTURES[name]).parameters())
    assert parameters == pytest.approx(millions * 1e6, rel=0.05)
    assert count_multiply_adds(ARCHITECTURES[name]) == pytest.approx(billions * 1e9, rel=0.05)


@pytest.mark.parametrize("name", VARIANTS)
def test_the_tuned_path_and_its_gradients_equal_the_literal_form(name):
    network = scrambled(VARIANTS[name])
    x, mask = inputs(VARIANTS[name].bands, 1)
    tuned, literal = network(x, mask), literal_lsst(network, x, mask)
    torch.testing.assert_close(tuned, literal, rtol=1e-8, atol=1e-8)
    # Every weight gets a gradient, or this raises: no stacked LSCB is discarded.
    ours, reference = (
        torch.autograd.grad(out.square().mean(), list(network.parameters()))
        for out in (tuned, literal)
    )
    torch.testing.assert_close(ours, reference, rtol=1e-6, atol=1e-6)


@torch.no_grad()
def test_strips_leave_no_seams(monkeypatch):
    monkeypatch.setattr(strips, "CPU_VALUES", 1)
    network = scrambled(Architecture())
    x, per_band_mask = inputs(28, 28)
    assert strips.strip_height(x) < x.shape[1] / 2
    torch.testing.assert_close(network(x, per_band_mask), literal_lsst(network, x, per_band_mask))


@pytest.mark.parametrize("part", ["lscb", "attention"])
def test_a_part_that_is_switched_off_has_no_weights(part):
    def has_part(architecture):
        return any(part in name for name in LSST(architecture).state_dict())

    assert has_part(Architecture())
    assert not has_part(replace(Architecture(), **{part: False}))


def test_the_shuffle_interleaves_four_groups_and_the_reverse_undoes_it():
    shuffled = spectrum_shuffle(torch.arange(12))
    assert shuffled.tolist() == [0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11]
    assert spectrum_reverse(shuffled).tolist() == list(range(12))


def test_focal_spectrum_loss_is_equations_13_to_15_with_a_detached_weight():
    errors = (0.04, 0.25)
    estimate = torch.tensor(errors).repeat(1, 2, 2, 1).requires_grad_()
    weights = [math.log(error**0.5 + 1) for error in errors]
    loss = focal_spectrum_loss(estimate, torch.zeros(1, 2, 2, 2))
    loss.backward()
    assert loss.item() == pytest.approx((weights[0] * 0.04 + weights[1] * 0.25) / 2)
    assert estimate.grad[0, 0, 0].tolist() == pytest.approx([weight / 8 for weight in weights])


@pytest.mark.parametrize("name", LOSSES)
def test_losses_have_finite_gradients_on_black_pixels(name):
    estimate = torch.zeros(1, 2, 2, 3, requires_grad=True)
    LOSSES[name](estimate, torch.zeros(1, 2, 2, 3)).backward()
    assert estimate.grad.isfinite().all()


@pytest.mark.parametrize("design", [Architecture(), Architecture(attention=False), Unfolding(2)])
def test_every_tensor_follows_the_inputs_device(design):
    network = make_network(design).to("meta")
    operator = Operator(torch.ones(9, 14), 28, direction="up").to("meta")
    frames = torch.empty(2, 63, 14, device="meta")
    snapshots = Snapshots(operator, frames, torch.empty(2, 28, device="meta"), frames)
    estimate_cube(network, snapshots, torch.bfloat16).sum().backward()
    assert all(parameter.grad.is_meta for parameter in network.parameters())
    assert gap_tv(operator, frames[0], iterations=1).is_meta


def test_attention_over_a_batch_is_that_of_its_samples_laid_end_to_end():
    network = scrambled(Architecture())
    block = network.stages[0].encoders[0][0].sstb
    x, _ = inputs(28, 1)
    expected = block.attention_map(x.flatten(0, 1)[None])
    network.treat_batch_as_one_scene()
    torch.testing.assert_close(block.attention_map(x), expected.expand(2, -1, -1))


@torch.no_grad()
def test_the_gram_matrix_of_bfloat16_features_keeps_more_than_bfloat16s_precision():
    torch.manual_seed(0)
    x = (3 + torch.randn(2, 40, 36, 28)).bfloat16()
    pixels = torch.cat([x, torch.ones(2, 40, 36, 1)], -1).flatten(1, 2).double()
    torch.testing.assert_close(gram_matrix(x).double(), pixels.mT @ pixels, rtol=1e-4, atol=0)
