"""A network's tuned path against its literal form."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from prismlab.cassi.estimate import estimate_cube, match_brightness
from prismlab.cassi.literal import count_multiply_adds, literal_form
from prismlab.cassi.methods import load_method
from prismlab.cassi.operator import Operator
from prismlab.cassi.reconstruct import reconstruct
from prismlab.cassi.snapshot import Snapshots
from prismlab.cube import STANDARD_WAVELENGTHS
from prismlab.errors import PrismlabError
from prismlab.perf.inputs import Shot
from prismlab.perf.timing import race
from prismlab.progress import Progress, silent
from prismlab.runtime import Runtime, choose_runtime

LITERAL = "literal form, float32"
MATRIX_SIDE = {"cpu": 1024, "gpu": 8192}


def time_reconstruction(
    method: str = "lsst-s",
    size: int = 256,
    repeats: int = 11,
    device: str = "auto",
    progress: Progress = silent,
) -> dict[str, Any]:
    """Median warm times on a sample, and each path's PSNR on it.

    The literal form and the network alone start and end on the device. `reconstruct` also checks
    its inputs and the mask's fit, finds the residual, and returns the cube to the host.
    """
    runtime = choose_runtime(device)
    loaded = load_method(method, runtime)
    if loaded.network is None or loaded.checkpoint is None:
        raise PrismlabError(f"{loaded.name} is not a network, so it has no literal form to time.")
    network, step = loaded.network, loaded.checkpoint.step
    bands = loaded.checkpoint.architecture.get("bands", len(STANDARD_WAVELENGTHS))
    shot, form = Shot.of(size, bands, step), literal_form(network)
    operator = Operator(torch.from_numpy(shot.mask), bands, step)
    snapshot = Snapshots.of(operator, torch.from_numpy(shot.frame)).to(runtime.device)

    @torch.inference_mode()
    def literal() -> Tensor:
        cube = estimate_cube(form, snapshot, torch.float32)[0]
        return _finished(match_brightness(cube.clamp_min(0), snapshot)[0])

    def whole_call(precision: str) -> Tensor:
        settings: dict[str, Any] = {"step": step, "device": device, "precision": precision}
        return torch.from_numpy(reconstruct(shot.frame, shot.mask, method, **settings).values)

    paths: dict[str, Callable[[], Tensor]] = {LITERAL: literal}
    for precision in dict.fromkeys(("float32", runtime.precision)):
        paths[f"reconstruct, {precision}"] = partial(whole_call, precision)
    paths[f"network alone, {runtime.precision}"] = lambda: _finished(loaded.run(snapshot))
    psnr = {name: shot.psnr(run().cpu().numpy()) for name, run in paths.items()}
    seconds = race(paths, repeats, progress)
    multiply_adds = count_multiply_adds(network.architecture, size, size)
    return {
        "method": loaded.name,
        "size": size,
        "hardware": runtime.hardware,
        "parameters": sum(parameter.numel() for parameter in network.parameters()),
        "multiply_adds": multiply_adds,
        "floor_seconds": multiply_adds / matrix_rate(runtime),
        "timings": [
            {"path": name, "seconds": time, "speedup": seconds[LITERAL] / time, "psnr": psnr[name]}
            for name, time in seconds.items()
        ],
    }


def matrix_rate(runtime: Runtime) -> float:
    """Multiply-adds a second in a large matrix product, which no network exceeds."""
    side = MATRIX_SIDE["cpu" if runtime.device.type == "cpu" else "gpu"]
    matrix = torch.randn(side, side, device=runtime.device, dtype=runtime.dtype)
    return side**3 / race({"product": lambda: _finished(matrix @ matrix)}, 7)["product"]


def _finished(result: Tensor) -> Tensor:
    if not result.is_cpu:
        torch.accelerator.synchronize(result.device)
    return result
