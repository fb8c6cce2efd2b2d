"""The LSST block: an LSCB and an SSTB side by side, fused by a 1x1 and GELU.

Linear maps that follow each other are multiplied together first, so the pixels pass through
each branch once. `literal.py` runs the same weights layer by layer.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from prismlab.cassi.attention import SeparateSpectralAttention, gram_matrix
from prismlab.cassi.layers import (
    LAYER_NORM_EPS,
    after_norm,
    convolve,
    gated,
    gelu,
    normalise_centred,
    pointwise,
    pointwise_by_sample,
    wide_depthwise,
)
from prismlab.cassi.strips import Rows, by_rows, strip_height

FEED_FORWARD_EXPANSION = 2.66
LSCB_EXPANSION = 4
LSCB_REACH = 3

# A weight and perhaps a bias, by layer.
Folded = dict[str, tuple[Tensor, Tensor | None]]


class LSCB(nn.Module):
    """Lightweight Spatial Convolution Block (Eq. 12), with a LayerNorm after its 7x7."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.depthwise = nn.Conv2d(width, width, 2 * LSCB_REACH + 1, padding="same", groups=width)
        self.norm = nn.LayerNorm(width, eps=LAYER_NORM_EPS)
        self.expand = nn.Linear(width, LSCB_EXPANSION * width)
        self.reduce = nn.Linear(LSCB_EXPANSION * width, width)

    def fold(self, fuse: Tensor) -> Folded:
        centring = torch.eye(len(fuse), dtype=fuse.dtype, device=fuse.device) - 1 / len(fuse)
        return {
            "spread": (self.depthwise.weight, self.depthwise.bias),
            "centre": (centring, None),
            "expand": after_norm(self.norm, self.expand),
            "reduce": (fuse @ self.reduce.weight, fuse @ self.reduce.bias),
        }

    def update_rows(self, x: Tensor, folded: Folded) -> Rows:
        """A function from a range of rows to `fuse @ (LSCB(x) - x)` there."""

        def rows(start: int, stop: int) -> Tensor:
            halo = min(start, LSCB_REACH)
            spread = wide_depthwise(x[:, start - halo : stop + LSCB_REACH], *folded["spread"])
            centred = pointwise(spread[:, halo : halo + stop - start], *folded["centre"])
            expanded = pointwise(normalise_centred(centred), *folded["expand"])
            return pointwise(gelu(expanded), *folded["reduce"])

        return rows


class SSTB(nn.Module):
    """Separate Spectral Transformer Block: SS-MSA, LayerNorm, a gated depthwise feed-forward."""

    def __init__(self, width: int, heads: int, attention: bool, expansion: float) -> None:
        super().__init__()
        hidden = int(expansion * width)
        self.attention = SeparateSpectralAttention(width, heads) if attention else None
        self.norm = nn.LayerNorm(width, eps=LAYER_NORM_EPS)
        self.gate = nn.Linear(width, hidden, bias=False)
        self.gate_depthwise = nn.Conv2d(hidden, hidden, 3, padding=1, groups=hidden)
        self.value = nn.Linear(width, hidden, bias=False)
        self.value_depthwise = nn.Conv2d(hidden, hidden, 3, padding=1, groups=hidden)
        self.reduce = nn.Linear(hidden, width, bias=False)
        self.batch_is_one_scene = False

    def attention_map(self, x: Tensor) -> Tensor:
        """The map (N, C+1, C) that takes `[x, 1]` to the attended features."""
        count, _, _, width = x.shape
        if self.attention is None:
            identity = torch.eye(width + 1, width, dtype=self.norm.weight.dtype, device=x.device)
            return identity.expand(count, -1, -1)
        grams = [gram_matrix(strip) for strip in x.split(strip_height(x), 1)]
        gram = sum(grams[1:], grams[0])
        affine: Tensor = self.attention(gram.sum(0)[None] if self.batch_is_one_scene else gram)
        return affine.expand(count, -1, -1)

    def fold(self, fuse: Tensor) -> Folded:
        return {
            "gate": after_norm(self.norm, self.gate),
            "gate_depthwise": (self.gate_depthwise.weight, self.gate_depthwise.bias),
            "value": after_norm(self.norm, self.value),
            "value_depthwise": (self.value_depthwise.weight, self.value_depthwise.bias),
            "gated": (fuse @ self.reduce.weight, None),
        }

    def update_rows(self, x: Tensor, attention: Tensor, folded: Folded) -> Rows:
        """A function from a range of rows to `fuse @ feed_forward(attended x)` there."""
        centred, hidden = attention - attention.mean(-1, keepdim=True), self.gate.out_features

        def rows(start: int, stop: int) -> Tensor:
            halo = min(start, 1)
            normalised = normalise_centred(apply_affine(x[:, start - halo : stop + 1], centred))
            gate, value = (
                convolve(pointwise(normalised, *folded[path]), *folded[f"{path}_depthwise"], hidden)
                for path in ("gate", "value")
            )
            return pointwise(gated(gate, value), *folded["gated"])[:, halo : halo + stop - start]

        return rows


class LSSTB(nn.Module):
    """`x + GELU(fuse([SSTB(x), LSCB(x)]))`; a zero `fuse` makes it the identity."""

    def __init__(
        self,
        width: int,
        heads: int,
        lscb: bool = True,
        attention: bool = True,
        expansion: float = FEED_FORWARD_EXPANSION,
    ) -> None:
        super().__init__()
        self.sstb = SSTB(width, heads, attention, expansion)
        self.lscb = LSCB(width) if lscb else None
        self.fuse = nn.Linear(2 * width if lscb else width, width, bias=False)
        self._kept: dict[tuple[torch.dtype, torch.device], Folded] = {}

    def forward(self, x: Tensor) -> Tensor:
        width = x.shape[-1]
        fuse_spectral, fuse_spatial = self.fuse.weight[:, :width], self.fuse.weight[:, width:]
        attention, folded = self.sstb.attention_map(x), self._folded(x)
        residuals = attention @ fuse_spectral.T
        branches = [self.sstb.update_rows(x, attention, folded)]
        if self.lscb is not None:
            residuals = residuals + F.pad(fuse_spatial.T, (0, 0, 0, 1))
            branches.append(self.lscb.update_rows(x, folded))

        def rows(start: int, stop: int) -> Tensor:
            fused = apply_affine(x[:, start:stop], residuals)
            for branch in branches:
                fused += branch(start, stop)
            return gelu(fused).add_(x[:, start:stop])

        # The branches' wider features have to fit the cache too.
        return by_rows(rows, x, channels=2 * width)

    def _folded(self, x: Tensor) -> Folded:
        """In the features' type. A network that is only run, and not trained, folds just once."""
        is_frozen = not (self.training or torch.is_grad_enabled())
        if is_frozen and (kept := self._kept.get((x.dtype, x.device))):
            return kept
        fuse, width = self.fuse.weight, x.shape[-1]
        layers = self.sstb.fold(fuse[:, :width])
        if self.lscb is not None:
            layers.update(self.lscb.fold(fuse[:, width:]))
        folded = {
            name: (weight.to(x.dtype), None if bias is None else bias.to(x.dtype))
            for name, (weight, bias) in layers.items()
        }
        if is_frozen:
            self._kept[x.dtype, x.device] = folded
        return folded


def apply_affine(x: Tensor, affine: Tensor) -> Tensor:
    """`[x, 1] @ affine`, with one (C+1, C) map for each sample."""
    return pointwise_by_sample(x, affine[:, :-1].mT, affine[:, -1])
