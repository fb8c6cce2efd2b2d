"""Layers on (N, H, W, C) features. Weights stay in float32 and follow the features' type."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

LAYER_NORM_EPS = 1e-5


def channels_first(x: Tensor) -> Tensor:
    return x.permute(0, 3, 1, 2)


def channels_last(x: Tensor) -> Tensor:
    return x.permute(0, 2, 3, 1)


def convolve(x: Tensor, kernel: Tensor, bias: Tensor | None = None, groups: int = 1) -> Tensor:
    """A zero-padded convolution that keeps the size; `kernel` is (out, in / groups, k, k)."""
    bias = None if bias is None else bias.to(x.dtype)
    padding = kernel.shape[-1] // 2
    return channels_last(
        F.conv2d(channels_first(x), kernel.to(x.dtype), bias, padding=padding, groups=groups)
    )


def pointwise(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """A 1x1 convolution. In float32 it reaches oneDNN, where `F.linear` gets a slower BLAS."""
    return convolve(x, weight[:, :, None, None], bias)


def pointwise_by_sample(x: Tensor, weights: Tensor, biases: Tensor | None = None) -> Tensor:
    """`pointwise` with weights (N, out, in) and biases (N, out), one of each for each sample."""
    if len(x) == 1:
        return pointwise(x, weights[0].contiguous(), None if biases is None else biases[0])
    # A GPU needs many short products, for the sums over pixels in their gradients.
    pixels = x.flatten(1, 2)[:, None] if x.is_cpu else x
    result = pixels @ weights.to(x.dtype).mT[:, None]
    result = result if biases is None else result + biases.to(x.dtype)[:, None, None]
    return result.view(*x.shape[:3], -1)


def is_cpu_inference(x: Tensor) -> bool:
    return x.is_cpu and not torch.is_grad_enabled()


def gelu(x: Tensor) -> Tensor:
    """GELU, which overwrites `x` unless it is needed for a gradient."""
    result: Tensor = F.gelu(x) if torch.is_grad_enabled() else torch.ops.aten.gelu_(x)
    return result


def gated(gate: Tensor, value: Tensor) -> Tensor:
    return gelu(gate) * value if torch.is_grad_enabled() else gelu(gate).mul_(value)


def normalise_centred(x: Tensor) -> Tensor:
    """LayerNorm of features whose channel mean is already 0, before its gain and bias."""
    if not is_cpu_inference(x):
        return F.rms_norm(x, x.shape[-1:], eps=LAYER_NORM_EPS)
    # A CPU has no fused kernel for it, and this takes the fewest passes.
    precise = x.to(torch.promote_types(x.dtype, torch.float32), copy=True)
    scale = torch.linalg.vector_norm(precise, dim=-1, keepdim=True).square_().div_(x.shape[-1])
    return precise.mul_(scale.add_(LAYER_NORM_EPS).rsqrt_()).to(x.dtype)


def max_pool(x: Tensor) -> Tensor:
    """Over 2x2 pixels."""
    if not is_cpu_inference(x):
        return channels_last(F.max_pool2d(channels_first(x), 2))
    # Five times quicker than the pooling layer, which also finds where each maximum is.
    rows = torch.maximum(x[:, ::2], x[:, 1::2])
    return torch.maximum(rows[:, :, ::2], rows[:, :, 1::2])


def bilinear_double(x: Tensor) -> Tensor:
    if not is_cpu_inference(x):
        return channels_last(F.interpolate(channels_first(x), scale_factor=2, mode="bilinear"))
    # The layer would give a lone image to one core.
    for axis in (2, 1):
        length = x.shape[axis]
        padded = torch.cat([x.narrow(axis, 0, 1), x, x.narrow(axis, -1, 1)], axis)
        pair = [x.lerp(padded.narrow(axis, first, length), 0.25) for first in (0, 2)]
        x = torch.stack(pair, axis + 1).flatten(axis, axis + 1)
    return x


def after_norm(norm: nn.LayerNorm, linear: nn.Linear) -> tuple[Tensor, Tensor]:
    """Weight and bias of `linear` with the gain and bias of `norm` folded in."""
    return linear.weight * norm.weight, linear(norm.bias)


class Conv1x1(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return pointwise(input, self.weight, self.bias)


class Conv3x3(nn.Linear):
    """A 3x3 convolution whose weight is stored as a matrix, in channels-last order."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(9 * inputs, outputs, bias=False)

    def kernel(self) -> Tensor:
        return channels_first(self.weight.view(self.out_features, 3, 3, -1))

    def forward(self, input: Tensor) -> Tensor:
        return convolve(input, self.kernel())


class Downsample(nn.Linear):
    """A 2x2 convolution at stride 2, stored like `Conv3x3`."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(4 * inputs, outputs, bias=False)

    def forward(self, input: Tensor) -> Tensor:
        kernel = channels_first(self.weight.view(self.out_features, 2, 2, -1))
        return channels_last(F.conv2d(channels_first(input), kernel.to(input.dtype), stride=2))


class Upsample(nn.Linear):
    """A 1x1 convolution whose outputs are spread over 2x2 pixels of a finer image."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, 4 * outputs)

    def added_to(self, fine: Tensor, coarse: Tensor) -> Tensor:
        count, height, width, _ = coarse.shape
        cells = pointwise(coarse, self.weight, self.bias).view(count, height, width, 2, -1)
        return (fine.reshape(count, height, 2, width, -1) + cells.transpose(2, 3)).reshape_as(fine)


class _WideDepthwise(torch.autograd.Function):
    """oneDNN has no fast weight gradient past 3x3, so both gradients are forward convolutions."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
        ctx.save_for_backward(x, kernel)
        return convolve(x, kernel, bias, groups=len(kernel))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x, kernel = ctx.saved_tensors
        width, padding = len(kernel), kernel.shape[-1] // 2
        by_sample = [
            F.conv2d(image[None], sample[:, None], padding=padding, groups=width)
            for image, sample in zip(channels_first(x), channels_first(grad), strict=True)
        ]
        return (
            convolve(grad, kernel.flip(2, 3), groups=width),
            torch.cat(by_sample).sum(0, dtype=kernel.dtype)[:, None],
            grad.sum((0, 1, 2), dtype=kernel.dtype),
        )


def wide_depthwise(x: Tensor, kernel: Tensor, bias: Tensor | None) -> Tensor:
    """Apply a depthwise convolution with a large kernel."""
    if x.is_cpu and torch.is_grad_enabled():
        result: Tensor = _WideDepthwise.apply(x, kernel, bias)  # type: ignore[no-untyped-call]
        return result
    return convolve(x, kernel, bias, groups=len(kernel))
