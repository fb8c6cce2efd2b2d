import pytest
import torch
from torch.nn import functional as F

from prismlab import PrismlabError
from prismlab.cassi import strips
from prismlab.cassi.estimate import estimate_cube
from prismlab.cassi.layers import channels_first, channels_last
from prismlab.cassi.literal import literal_lsst
from prismlab.cassi.lsst import Architecture
from prismlab.cassi.networks import make_network
from prismlab.cassi.operator import DIRECTIONS, Operator
from prismlab.cassi.snapshot import Snapshots
from prismlab.cassi.unfolded import Unfolding


@pytest.fixture
def narrow(monkeypatch):
    monkeypatch.setattr(strips, "CPU_VALUES", 1)


@torch.no_grad()
@pytest.mark.parametrize("height", [6, 16, 22, 50])
def test_strips_give_what_the_whole_image_gives(height, narrow):
    full, half = torch.rand(2, height, 6, 3), torch.rand(2, height // 2, 3, 3)
    heights = []

    def work(full, half):
        heights.append(full.shape[1])
        blurred = F.avg_pool2d(channels_first(full), 5, 1, 2)
        return channels_last(F.avg_pool2d(blurred, 2)) + half

    torch.testing.assert_close(strips.by_strips(work, full, half, halo=2), work(full, half))
    assert max(heights[:-1]) <= strips.FEWEST_ROWS + 4


@pytest.mark.parametrize("mask_bands", [1, 20])
def test_lsst_u_has_no_seams(mask_bands, narrow):
    torch.manual_seed(0)
    network = make_network(Unfolding(2)).double().eval()
    for parameter in network.parameters():
        parameter.data += 0.02 * torch.randn_like(parameter)
    operator = Operator(torch.rand(77, 15, mask_bands).double(), 20)
    snapshot = Snapshots.of(operator, operator(torch.rand(77, 15, 20).double()))
    whole = estimate_cube(network, snapshot, torch.float64)
    with torch.no_grad():
        torch.testing.assert_close(estimate_cube(network, snapshot, torch.float64), whole)


@torch.no_grad()
def test_a_device_out_of_memory_gets_smaller_strips_and_then_a_message():
    image, tried = torch.empty(1, 2048, 2048, 32, device="meta"), []

    def work(most_rows):
        tried.append(strips.strip_height(image))
        if tried[-1] > most_rows:
            raise torch.OutOfMemoryError
        return image

    assert strips.within_memory(lambda: work(100), lambda: work(100)) is image
    assert tried == [2048, 128, 16]
    with pytest.raises(PrismlabError, match="too little free memory"):
        strips.within_memory(lambda: work(1), lambda: work(1))
    assert strips.strip_height(image) == 2048


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_a_projection_in_strips_is_the_whole_one(direction, narrow):
    operator = Operator(torch.rand(2, 21, 9, 1).double(), 5, 3, direction)
    cubes = torch.rand(2, 21, 9, 5).double()
    whole = operator(cubes)
    with torch.no_grad():
        assert len(strips.strips_of(cubes)) == 3
        torch.testing.assert_close(operator(cubes), whole)


@torch.no_grad()
@pytest.mark.parametrize("height", [19, 24, 41])
def test_one_frame_through_lsst_has_no_seams(height, narrow):
    torch.manual_seed(0)
    network = make_network(Architecture()).double().eval()
    for parameter in network.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    x, mask = (torch.rand(1, height, 10, bands).double() for bands in (28, 1))
    torch.testing.assert_close(network(x, mask), literal_lsst(network, x, mask))
