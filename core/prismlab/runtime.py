"""The device and precision that networks run in."""

import ctypes
import platform
from dataclasses import dataclass

import torch

from prismlab.errors import PrismlabError

PRECISIONS = {"bfloat16": torch.bfloat16, "float32": torch.float32}


@dataclass(frozen=True)
class Runtime:
    device: torch.device
    dtype: torch.dtype

    @property
    def precision(self) -> str:
        return str(self.dtype).removeprefix("torch.")

    @property
    def hardware(self) -> str:
        if self.device.type == "cuda":
            return torch.cuda.get_device_name(self.device)
        if self.device.type == "mps":
            return "Apple GPU"
        name, threads = torch.cpu.get_capabilities().get("cpu_name"), torch.get_num_threads()
        return f"{name or 'CPU'}, {threads} thread{'s' if threads > 1 else ''}"


def choose_runtime(device: str = "auto", precision: str = "auto") -> Runtime:
    """CUDA, then MPS, then the CPU; bfloat16 only where the hardware computes in it."""
    available = ["cuda"] * torch.cuda.is_available() + ["mps"] * torch.mps.is_available() + ["cpu"]
    numbered = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if device not in ("auto", *available, *numbered):
        raise PrismlabError(
            f"The device {device!r} is not available. This machine has: {', '.join(available)}."
        )
    if precision not in ("auto", *PRECISIONS):
        raise PrismlabError(f"The precision is auto, bfloat16 or float32, not {precision!r}.")
    chosen = torch.device(available[0] if device == "auto" else device)
    if precision == "auto":
        precision = "bfloat16" if _computes_bfloat16(chosen) else "float32"
    return Runtime(chosen, PRECISIONS[precision])


def warm_allocator() -> None:
    """glibc keeps freed blocks up to the largest that it has seen, 32 MB at most. Show it one.

    Otherwise each strip's tensors go back to the system, and are faulted in again for the next.
    """
    torch.empty(31 << 20, dtype=torch.uint8)


def keep_freed_memory() -> None:
    """Let glibc reuse large blocks instead of faulting fresh pages in for every tensor.

    This changes the whole process, so only our own commands call it, never the library.
    """
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        for setting in (trim_threshold, mmap_threshold):
            ctypes.CDLL(None).mallopt(setting, 2**30)


def _computes_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    features = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))
