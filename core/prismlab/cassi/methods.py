"""Reconstruction methods by name or file, and which one `auto` takes."""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import torch
from torch import Tensor

from prismlab.cassi.estimate import INPUT_SCALING, estimate_cube, match_brightness
from prismlab.cassi.gap_tv import gap_tv
from prismlab.cassi.lsst import ARCHITECTURES, LSST, Architecture
from prismlab.cassi.mask_traits import MaskTraits
from prismlab.cassi.operator import Operator
from prismlab.checkpoint import Checkpoint
from prismlab.errors import PrismlabError
from prismlab.paths import PathLike, bundle, workspace
from prismlab.progress import Progress, silent
from prismlab.runtime import Runtime, warm_allocator

GAP_TV = "gap-tv"
SUFFIX = ".safetensors"


@dataclass(frozen=True, eq=False)
class Method:
    """A trained network, or GAP-TV when there is no checkpoint."""

    name: str
    runtime: Runtime
    checkpoint: Checkpoint | None = None
    network: LSST | None = None

    def cannot_run(self, operator: Operator) -> str | None:
        """Why the method cannot serve this camera at all, if so."""
        if self.checkpoint is None:
            return None
        bands, step = self.checkpoint.architecture["bands"], self.checkpoint.step
        if (bands, step) == (operator.bands, operator.step):
            return None
        return (
            f"{self.name} was trained for {bands} bands at step {step}, "
            f"and this camera has {operator.bands} bands at step {operator.step}."
        )

    def unfamiliar(self, operator: Operator) -> str | None:
        """How the mask differs from those that the method was trained on, if it does."""
        if self.checkpoint is None:
            return None
        difference = MaskTraits.of(operator.mask).outside(self.checkpoint.training["mask_traits"])
        return difference and f"{self.name} was not trained on a mask like this: {difference}."

    @torch.inference_mode()
    def run(self, operator: Operator, measurement: Tensor, progress: Progress = silent) -> Tensor:
        """The non-negative cube of one measurement, on the device of the operator."""
        if self.network is None:
            return gap_tv(operator, measurement, progress=progress).clamp_min_(0)
        if reason := self.cannot_run(operator):
            raise PrismlabError(f"{reason} Use gap-tv, or train weights for this camera.")
        progress(0.0, self.name)
        cube = estimate_cube(self.network, operator, measurement[None], self.runtime.dtype)[0]
        progress(1.0, self.name)
        return match_brightness(cube.clamp_min_(0), operator, measurement)


def shipped_checkpoints() -> dict[str, Path]:
    return _checkpoints_in(bundle() / "checkpoints")


def named_checkpoints() -> dict[str, Path]:
    """The shipped weights, then the user's own. A shipped name cannot be taken over."""
    shipped = shipped_checkpoints()
    return shipped | _checkpoints_in(workspace() / "checkpoints") | shipped


def method_names() -> list[str]:
    return ["auto", *named_checkpoints(), GAP_TV]


def choose_method(
    method: PathLike, operator: Operator, runtime: Runtime
) -> tuple[Method, list[str]]:
    """The method, with notes on the choice.

    `auto` is the best shipped network whose training covered the rig, or else GAP-TV.
    """
    if method != "auto":
        chosen = load_method(method, runtime)
        return chosen, [note] if (note := chosen.unfamiliar(operator)) else []
    candidates = [load_method(name, runtime) for name in shipped_checkpoints()]
    reasons = []
    for candidate in sorted(candidates, key=_validation_psnr, reverse=True):
        if (reason := candidate.cannot_run(operator) or candidate.unfamiliar(operator)) is None:
            return candidate, []
        reasons.append(reason)
    return load_method(GAP_TV, runtime), [" ".join([*reasons, f"So auto chose {GAP_TV}."])]


def load_method(method: PathLike, runtime: Runtime) -> Method:
    name = os.fspath(method)
    if name == GAP_TV:
        return Method(GAP_TV, Runtime(runtime.device, torch.float32))
    path = named_checkpoints().get(name, Path(name))
    if os.path.isfile(path):
        return _load_network(path.absolute(), path.stat().st_mtime_ns, runtime)
    problem = f"There is no method or checkpoint file {name!r}."
    if name in ARCHITECTURES:
        problem = f"No weights ship for {name}; `prismlab train --model {name}` makes some."
    raise PrismlabError(f"{problem} Available: {', '.join(method_names())}.")


@lru_cache(maxsize=8)
def _load_network(path: Path, modified: int, runtime: Runtime) -> Method:
    checkpoint = Checkpoint.load(path)
    if checkpoint.input_scaling != INPUT_SCALING:
        raise PrismlabError(f"{path.name} needs the unknown scaling {checkpoint.input_scaling!r}.")
    try:
        network = LSST(Architecture(**checkpoint.architecture))
        network.load_state_dict(checkpoint.weights)
    except (KeyError, TypeError, RuntimeError) as error:
        raise PrismlabError(f"The weights in {path.name} do not fit its architecture.") from error
    warm_allocator()
    return Method(path.stem, runtime, checkpoint, network.to(runtime.device).eval())


def _checkpoints_in(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.glob(f"*{SUFFIX}"))}


def _validation_psnr(method: Method) -> float:
    return float(method.checkpoint.scores["validation_psnr"]) if method.checkpoint else 0.0
