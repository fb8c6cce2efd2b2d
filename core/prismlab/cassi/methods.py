"""Reconstruction methods by name or file, and which one `auto` takes."""

import os
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path

import torch
from torch import Tensor

from prismlab.cassi.catalogue import GAP_TV, method_names, named_checkpoints, shipped_checkpoints
from prismlab.cassi.coverage import Camera, other_geometry, uncovered
from prismlab.cassi.estimate import estimate_cube, match_brightness
from prismlab.cassi.gap_tv import gap_tv
from prismlab.cassi.graphs import WhenRepeated
from prismlab.cassi.lsst import LSST
from prismlab.cassi.networks import Network, restore_network
from prismlab.cassi.snapshot import Snapshots
from prismlab.cassi.strips import within_memory
from prismlab.checkpoint import Checkpoint
from prismlab.errors import PrismlabError
from prismlab.paths import PathLike
from prismlab.progress import Progress, silent
from prismlab.runtime import Runtime, warm_allocator

# Up to this size a GPU waits for its kernels to be launched, so a graph of them pays.
REPLAYED_PIXELS = 2**20


@dataclass(frozen=True, eq=False)
class Method:
    """A trained network, or GAP-TV when there is none."""

    name: str
    runtime: Runtime
    checkpoint: Checkpoint | None = None
    network: Network | None = None

    def unfamiliar(self, camera: Camera) -> str | None:
        """How the camera differs from those that the method was trained on, if it does."""
        return uncovered(self.name, self.checkpoint, camera) if self.checkpoint else None

    def run(self, snapshot: Snapshots, progress: Progress = silent) -> Tensor:
        """The non-negative cube of one measurement, on the device of the operator."""
        return self.explain(snapshot, progress)[0]

    @torch.inference_mode()
    def explain(self, snapshot: Snapshots, progress: Progress = silent) -> tuple[Tensor, Tensor]:
        """That cube, and the measurement that it would give."""
        operator, measurement = snapshot.operator, snapshot.measurements[0]
        if self.network is None:
            cube = gap_tv(operator, measurement, progress=progress, trusted=snapshot.trusted[0])
            return cube, operator(cube.clamp_min_(0))
        if isinstance(self.network, LSST):
            if self.checkpoint and (reason := other_geometry(self.name, self.checkpoint, operator)):
                raise PrismlabError(f"{reason} Use auto, lsst-u or gap-tv.")
        elif snapshot.wavelengths[0, 0] > snapshot.wavelengths[0, -1]:
            cube, projected = self.explain(snapshot.in_reverse_band_order(), progress)
            return cube.flip(-1), projected
        progress(0.0, self.name)
        plain = partial(self._estimate, snapshot, progress)
        replays = measurement.is_cuda and measurement.numel() <= REPLAYED_PIXELS and self.checkpoint
        cube = within_memory(partial(self._replayed, snapshot) if replays else plain, plain)
        progress(1.0, self.name)
        return match_brightness(cube, snapshot)

    def _estimate(self, snapshot: Snapshots, progress: Progress = silent) -> Tensor:
        assert self.network is not None
        cube = estimate_cube(self.network, snapshot, self.runtime.dtype, progress=progress)[0]
        return cube.clamp_min_(0)

    @cached_property
    def _replayed(self) -> WhenRepeated[Snapshots]:
        return WhenRepeated(self._estimate)


def choose_method(method: PathLike, camera: Camera, runtime: Runtime) -> tuple[Method, list[str]]:
    """The method, with notes on the choice.

    `auto` is the best shipped network whose training covered the rig, or else GAP-TV.
    """
    if method != "auto":
        chosen = load_method(method, runtime)
        return chosen, [note] if (note := chosen.unfamiliar(camera)) else []
    reasons: list[str] = []
    for name, checkpoint in _shipped_by_merit():
        if (reason := uncovered(name, checkpoint, camera)) is None:
            return load_method(name, runtime), [f"{r} So auto chose {name}." for r in reasons[:1]]
        reasons.append(reason)
    return load_method(GAP_TV, runtime), [f"{r} So auto chose {GAP_TV}." for r in reasons[:1]]


def load_method(method: PathLike, runtime: Runtime) -> Method:
    name = os.fspath(method)
    if name == GAP_TV:
        return Method(GAP_TV, Runtime(runtime.device, torch.float32))
    path = named_checkpoints().get(name, Path(name))
    if os.path.isfile(path):
        return _load_network(path.absolute(), path.stat().st_mtime_ns, runtime)
    raise PrismlabError(
        f"There is no method or checkpoint file {name!r}. Available: {', '.join(method_names())}."
    )


@lru_cache(maxsize=8)
def _load_network(path: Path, modified: int, runtime: Runtime) -> Method:
    checkpoint = Checkpoint.load(path)
    network = restore_network(checkpoint, path.name)
    warm_allocator()
    return Method(path.stem, runtime, checkpoint, network.to(runtime.device).eval())


@lru_cache(maxsize=1)
def _shipped_by_merit() -> list[tuple[str, Checkpoint]]:
    shipped = [(name, Checkpoint.load(path)) for name, path in shipped_checkpoints().items()]
    return sorted(shipped, key=lambda entry: -entry[1].scores["validation_psnr"])
