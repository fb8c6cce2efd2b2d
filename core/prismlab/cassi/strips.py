"""Working on a few rows at a time. Strips are exact: they only save cache or device memory."""

import math
from collections.abc import Callable
from contextvars import ContextVar

import numpy as np
import torch
from torch import Tensor

from prismlab.errors import PrismlabError

# Features of this many values, and a few more like them, fit a CPU's cache.
CPU_VALUES = 2_400_000
# A GPU takes the whole image, and these in turn if its memory runs out.
FALLBACK_VALUES = (2**23, 2**20)
FEWEST_ROWS = 8
CACHE_LINE = 64

Rows = Callable[[int, int], Tensor]

_gpu_values: ContextVar[int | None] = ContextVar("gpu_values", default=None)


def strip_height(x: Tensor, channels: int | None = None) -> int:
    """An even count of rows of (N, H, W, ...), for work on so many channels. Training takes all."""
    height, columns = x.shape[1:3]
    if torch.is_grad_enabled() or not (values := CPU_VALUES if x.is_cpu else _gpu_values.get()):
        return height
    strips = -(-height // max(FEWEST_ROWS, values // (columns * (channels or x.shape[-1]))))
    return -(-height // (2 * strips)) * 2


def strips_of(x: Tensor, channels: int | None = None) -> list[tuple[int, int]]:
    """The start and stop of each strip of (N, H, W, ...)."""
    height, rows = x.shape[1], strip_height(x, channels)
    return [(start, min(start + rows, height)) for start in range(0, height, rows)]


def by_rows(rows: Rows, x: Tensor, channels: int | None = None) -> Tensor:
    """`rows(start, stop)` for each strip of `x`, joined. The result may be half as high."""
    strips = strips_of(x, channels)
    if len(strips) == 1:
        return rows(*strips[0])
    height = x.shape[1]
    for start, stop in strips:
        strip = rows(start, stop)
        if start == 0:
            result = _empty_like(strip, height * strip.shape[1] // stop)
        _part(result, start, stop, height).copy_(strip)
    return result


def by_strips(
    work: Callable[..., Tensor], *images: Tensor, channels: int | None = None, halo: int = 0
) -> Tensor:
    """`work(*images)`, where a row of the result depends on the rows within `halo` of it.

    Rows are counted on the first image. The others, and the result, may be half as high.
    """
    height = images[0].shape[1]

    def rows(start: int, stop: int) -> Tensor:
        top, bottom = max(0, start - halo), min(height, stop + halo)
        strip = work(*(_part(image, top, bottom, height) for image in images))
        return _part(strip, start - top, stop - top, bottom - top)

    return by_rows(rows, images[0], channels)


def _part(image: Tensor, start: int, stop: int, of: int) -> Tensor:
    if stop - start == of:
        return image
    return image[:, start * image.shape[1] // of : stop * image.shape[1] // of]


def _empty_like(strip: Tensor, height: int) -> Tensor:
    """NumPy asks Linux for huge pages, which saves a large frame most of its page faults."""
    shape = (len(strip), height, *strip.shape[2:])
    if not strip.is_cpu:
        return strip.new_empty(shape)
    memory = np.empty(math.prod(shape) * strip.element_size() + CACHE_LINE, np.uint8)
    aligned = memory[-memory.ctypes.data % CACHE_LINE :][: len(memory) - CACHE_LINE]
    return torch.from_numpy(aligned).view(strip.dtype).view(shape)


def within_memory(whole: Callable[[], Tensor], in_strips: Callable[[], Tensor]) -> Tensor:
    """`whole()`, or if the device runs out of memory, `in_strips()` on ever smaller strips."""
    for values in (None, *FALLBACK_VALUES):
        token = _gpu_values.set(values)
        try:
            return in_strips() if values else whole()
        except torch.OutOfMemoryError:
            pass
        finally:
            _gpu_values.reset(token)
        # Only here has the error let go of the failed attempt's tensors.
        torch.cuda.empty_cache()
    raise PrismlabError("The GPU has too little free memory for this image. Use the CPU device.")
