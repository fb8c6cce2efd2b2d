"""SS-MSA: grouped spectral self-attention, applied before and after the spectrum shuffle.

Attention runs across channels, so it sees the pixels only through their inner products. Both
attentions of a block are therefore exactly one affine map of the channels, which is found here
from the Gram matrix alone. `literal.py` has the pixel-by-pixel form.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from prismlab.cassi.layers import is_cpu_inference

GROUPS = 4
NORM_FLOOR = 1e-12
CPU_GROUPS = 8


def spectrum_shuffle(x: Tensor) -> Tensor:
    """Interleave the groups of the last axis, so that each new group spans the spectrum."""
    return torch.unflatten(x, -1, (GROUPS, -1)).mT.flatten(-2)


def spectrum_reverse(x: Tensor) -> Tensor:
    """Undo `spectrum_shuffle`."""
    return torch.unflatten(x, -1, (-1, GROUPS)).mT.flatten(-2)


def gram_matrix(x: Tensor) -> Tensor:
    """Inner products of the channels and a constant 1: (N, H, W, C) to (N, C+1, C+1).

    In float32 at least: the channels are nearly collinear, and bfloat16 would cancel to noise.
    """
    count, height, width, channels = x.shape
    precise = torch.promote_types(x.dtype, torch.float32)
    # A GPU needs many short sums over pixels; a CPU prefers a few long ones.
    groups = math.gcd(height * width, CPU_GROUPS) if x.is_cpu else height
    pixels = x.reshape(count * groups, -1, channels)
    if x.dtype != precise and is_cpu_inference(x):
        # A CPU's bfloat16 product and its rounding error together take half as long as float32.
        rounded = pixels.mT @ pixels
        products = rounded.to(precise) + torch.baddbmm(rounded, pixels.mT, pixels, beta=-1)
    else:
        pixels = pixels.to(precise)
        products = pixels.mT @ pixels
    sums = x.sum(1, dtype=precise).sum(1, keepdim=True)
    top = torch.cat([products.unflatten(0, (count, groups)).sum(1), sums.mT], 2)
    return torch.cat([top, F.pad(sums, (0, 1), value=height * width)], 1)


class GroupedSpectralAttention(nn.Module):
    """Attention across the channels of each group, with a residual. Groups share weights."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        group_width = width // GROUPS
        self.heads = heads
        self.qkv = nn.Linear(group_width, 3 * group_width, bias=False)
        self.temperature = nn.Parameter(torch.ones(heads, 1, 1))
        self.project = nn.Linear(group_width, group_width)

    def forward(self, affine: Tensor, gram: Tensor) -> Tensor:
        """Attend over the features `[x, 1] @ affine`, and return the result's affine map."""
        count, rows, _ = affine.shape
        qkv = self.qkv(affine.unflatten(-1, (GROUPS, -1)))
        weighted = (gram @ qkv.flatten(2)).view_as(qkv)
        by_head = (count, rows, GROUPS, 3, self.heads, -1)
        qkv, weighted = (t.view(by_head).permute(3, 0, 2, 4, 5, 1) for t in (qkv, weighted))
        _, key, value = qkv
        query_scale, key_scale, _ = (qkv * weighted).sum(-1).clamp_min(NORM_FLOOR).rsqrt()
        cosine = key @ weighted[0].mT * key_scale[..., None] * query_scale[..., None, :]
        mixed = (cosine * self.temperature).softmax(-1) @ value
        update = F.linear(mixed.flatten(2, 3).permute(0, 3, 1, 2), self.project.weight)
        update[:, -1] += self.project.bias
        return affine + update.flatten(2)


class SeparateSpectralAttention(nn.Module):
    """Local attention, spectrum shuffle, non-local attention, spectrum reverse (Eqs. 3-7)."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.local = GroupedSpectralAttention(width, heads)
        self.non_local = GroupedSpectralAttention(width, heads)

    def forward(self, gram: Tensor) -> Tensor:
        """The map (N, C+1, C) that takes `[x, 1]` to the attended features."""
        count, rows, _ = gram.shape
        identity = torch.eye(rows, rows - 1, dtype=gram.dtype, device=gram.device)
        local = self.local(identity.expand(count, -1, -1), gram)
        return spectrum_reverse(self.non_local(spectrum_shuffle(local), gram))
