"""LSST, the Lightweight Separate Spectral Transformer: U-shaped stages of LSST blocks."""

from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from prismlab.cassi.attention import GROUPS
from prismlab.cassi.blocks import LSSTB, SSTB
from prismlab.cassi.layers import Conv1x1, Conv3x3, bilinear_double, max_pool, pointwise
from prismlab.cassi.strips import by_strips

SIZE_MULTIPLE = 4


@dataclass(frozen=True)
class Architecture:
    """`blocks` counts the blocks at full, half and quarter size; the flags are Table III's."""

    blocks: tuple[int, int, int] = (1, 1, 2)
    stages: int = 1
    bands: int = 28
    lscb: bool = True
    attention: bool = True

    def __post_init__(self) -> None:
        # JSON gives the blocks back as a list.
        object.__setattr__(self, "blocks", tuple(self.blocks))

    @property
    def width(self) -> int:
        """The band count, rounded up to whole groups."""
        return -(-self.bands // GROUPS) * GROUPS


ARCHITECTURES = {
    "lsst-s": Architecture((1, 1, 2)),
    "lsst-m": Architecture((2, 2, 2)),
    "lsst-l": Architecture((2, 3, 3)),
    "lsst-plus": Architecture((1, 1, 1), stages=3),
}


class UStage(nn.Module):
    """Two encoder levels, a bottleneck and two decoder levels, as a residual on the input."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        widths = [architecture.width << level for level in range(3)]

        def blocks(level: int) -> nn.Sequential:
            return nn.Sequential(
                *(
                    LSSTB(widths[level], 1 << level, architecture.lscb, architecture.attention)
                    for _ in range(architecture.blocks[level])
                )
            )

        self.embed = Conv3x3(architecture.bands, widths[0])
        self.encoders = nn.ModuleList(blocks(level) for level in (0, 1))
        self.downs = nn.ModuleList(Conv1x1(w, 2 * w, bias=False) for w in widths[:2])
        self.bottleneck = blocks(2)
        self.ups = nn.ModuleList(Conv1x1(2 * w, w, bias=False) for w in widths[1::-1])
        self.joins = nn.ModuleList(Conv1x1(w, w) for w in widths[1::-1])
        self.decoders = nn.ModuleList(blocks(level) for level in (1, 0))
        self.output = Conv3x3(widths[0], architecture.bands)
        nn.init.zeros_(self.output.weight)

    def forward(self, x: Tensor) -> Tensor:
        features = by_strips(self.embed, x, halo=1)
        skips = []
        for encoder, down in zip(self.encoders, self.downs, strict=True):
            skips.append(encoder(features))
            features = by_strips(partial(_descend, down), skips[-1])
        features = self.bottleneck(features)
        for up, join, decoder in zip(self.ups, self.joins, self.decoders, strict=True):
            features = by_strips(partial(_ascend, up, join), skips.pop(), features, halo=2)
            features = decoder(features)
        return by_strips(lambda x, features: x + self.output(features), x, features, halo=1)


def _descend(down: nn.Module, fine: Tensor) -> Tensor:
    coarse: Tensor = down(max_pool(fine))
    return coarse


def _ascend(up: nn.Module, join: nn.Module, skip: Tensor, coarse: Tensor) -> Tensor:
    # A 1x1 commutes with bilinear upsampling, and is four times cheaper before it.
    return bilinear_double(up(coarse)).add_(join(skip))


class LSST(nn.Module):
    """Maps a shifted-back measurement and its mask to a cube, all (N, H, W, bands).

    The mask may have one channel for all bands. The features' type follows the input's.
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        bands = architecture.bands
        self.entry = nn.Linear(2 * bands, bands)
        self.stages = nn.ModuleList(UStage(architecture) for _ in range(architecture.stages))
        with torch.no_grad():
            # Start as the identity on the measurement, with every band's mask weighted alike.
            self.entry.weight[:, :bands] = torch.eye(bands)
            self.entry.weight[:, bands:] = 0.1 * torch.randn(bands, 1) / bands
            self.entry.bias.zero_()

    def treat_batch_as_one_scene(self) -> None:
        """Attend over all samples together, so that small crops see a whole scene's statistics."""
        for module in self.modules():
            if isinstance(module, SSTB):
                module.batch_is_one_scene = True

    def forward(self, shifted_back: Tensor, mask: Tensor) -> Tensor:
        _, height, width, bands = shifted_back.shape
        from_measurement, from_mask = self.entry.weight.split(bands, 1)
        if mask.shape[-1] == 1:
            from_mask = from_mask.sum(1, keepdim=True)

        def enter(shifted_back: Tensor, mask: Tensor) -> Tensor:
            seen = pointwise(shifted_back.contiguous(), from_measurement, self.entry.bias)
            return seen.add_(pointwise(mask, from_mask))

        x = by_strips(enter, shifted_back, mask)
        if height % SIZE_MULTIPLE or width % SIZE_MULTIPLE:
            x = F.pad(x, (0, 0, 0, -width % SIZE_MULTIPLE, 0, -height % SIZE_MULTIPLE))
        for stage in self.stages:
            x = stage(x)
        return x[:, :height, :width]
