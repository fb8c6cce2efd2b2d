"""From a snapshot and its mask to a cube, with what is known about its quality."""

import time
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from prismlab.cassi.methods import Method, choose_method
from prismlab.cassi.operator import Operator
from prismlab.cassi.rig import fit_rig
from prismlab.cube import STANDARD_WAVELENGTHS, Array, Cube, check_wavelengths, require_finite, size
from prismlab.data.read import Source, read_array, read_cube, read_wavelengths, stored_wavelengths
from prismlab.errors import PrismlabError
from prismlab.metrics import Convention, Scores, score
from prismlab.paths import PathLike
from prismlab.progress import Progress, silent
from prismlab.runtime import choose_runtime

# Real captures stay below this, and snapshots given the wrong mask rise above it.
POOR_RESIDUAL = 0.17
# Fewer pixels than this at the maximum is chance, not a clipped sensor.
SATURATED_PIXELS = 8
# A truth this much brighter or darker than the measurement implies is in other units.
OTHER_UNITS = 1.1


@dataclass(frozen=True, eq=False, kw_only=True)
class Reconstruction(Cube):
    """A cube in the units of its measurement.

    `residual` is `|y - A x| / |y|`: a large one shows a fault, but a small one does not prove the
    spectra right. `truth`, if one was given, is in the cube's units, in which `peak` is white.
    """

    method: str
    seconds: float
    device: str
    hardware: str
    precision: str
    mask_kind: str
    measurement: Array = field(repr=False)
    residual_map: Array = field(repr=False)
    residual: float
    notes: tuple[str, ...]
    truth: Array | None = field(default=None, repr=False)
    peak: float = 1.0

    def scores(self, convention: Convention = "float") -> Scores | None:
        if self.truth is None:
            return None
        return score(self.values / self.peak, self.truth / self.peak, convention)

    def summary(self) -> dict[str, Any]:
        """The facts of the run, as `prismlab reconstruct --json` prints them."""
        facts = ("method", "seconds", "residual", "device", "precision", "mask_kind", "notes")
        summary = {name: getattr(self, name) for name in facts}
        summary["shape"] = self.values.shape
        summary["wavelengths_nm"] = None if self.wavelengths is None else self.wavelengths.tolist()
        if (scores := self.scores()) and (eight_bit := self.scores("8-bit")):
            summary |= asdict(scores) | {"peak": self.peak, "8-bit": asdict(eight_bit)}
        return summary


def reconstruct(
    measurement: Source,
    mask: Source,
    method: PathLike = "auto",
    *,
    bands: int | None = None,
    step: int = 2,
    direction: str = "right",
    wavelengths: Source | None = None,
    dark: Source | None = None,
    truth: Source | None = None,
    device: str = "auto",
    precision: str = "auto",
    progress: Progress = silent,
) -> Reconstruction:
    """Recover the spectral cube of a CASSI snapshot. Each input is an array or a path.

    `method` is `auto`, a method's name or a checkpoint file. The band count follows from the
    sizes of the measurement and the mask; `bands` only checks it. `dark` is subtracted from the
    measurement. `truth` is used for scores alone.
    """
    runtime = choose_runtime(device, precision)
    frame, notes = _corrected_frame(measurement, dark)
    rig = fit_rig(read_array(mask, "mask"), frame.shape, bands, step, direction)
    operator, observed = rig.operator.to(runtime.device), torch.from_numpy(frame).to(runtime.device)
    chosen, choice_notes = choose_method(method, operator, runtime)
    notes += choice_notes

    listed = (
        stored_wavelengths(measurement) if wavelengths is None else read_wavelengths(wavelengths)
    )
    if listed is not None:
        check_wavelengths(listed, operator.bands)
    comparison: dict[str, Any] = {}
    if truth is not None:
        reference = read_cube(truth, role="truth", image_shape=tuple(operator.mask.shape[:2]))
        comparison = _in_measured_units(reference, operator, observed, notes)
        listed = reference.wavelengths if listed is None else listed
    listed = _label_bands(listed, chosen, operator, notes)

    started = time.perf_counter()
    cube = chosen.run(operator, observed, progress)
    values = cube.cpu().contiguous().numpy()
    seconds = time.perf_counter() - started

    residual_map = (observed - operator(cube)).cpu()
    light = torch.from_numpy(frame).double().norm()
    residual = float(residual_map.double().norm() / light) if light else 0.0
    if not np.isfinite(residual):
        raise PrismlabError(f"{chosen.name} gave values that are not finite for this measurement.")
    if residual > POOR_RESIDUAL:
        notes.append(
            f"The cube leaves {residual:.0%} of the measurement unexplained, so do not trust it. "
            "Check the mask and its alignment, the step, the direction and the dark frame."
        )
    return Reconstruction(
        values,
        listed,
        method=chosen.name,
        seconds=seconds,
        device=str(runtime.device),
        hardware=runtime.hardware,
        precision=chosen.runtime.precision,
        mask_kind=rig.mask_kind,
        measurement=frame,
        residual_map=residual_map.numpy(),
        residual=residual,
        notes=tuple(notes),
        **comparison,
    )


def _corrected_frame(measurement: Source, dark: Source | None) -> tuple[Array, list[str]]:
    frame = np.array(read_array(measurement, "measurement"), np.float32, order="C")
    require_finite(frame, "The measurement")
    notes = []
    top = frame.max()
    at_top = int((frame == top).sum())
    # A noise-free flat patch also repeats the maximum, but a clipped sensor piles up far more.
    if at_top >= SATURATED_PIXELS and top > 0:
        just_below = frame.max(where=frame < top, initial=0)
        if just_below > 0.98 * top and at_top > 4 * (frame == just_below).sum():
            notes.append(
                f"{at_top} pixels look saturated at {top:g}. The spectra of the scene along their "
                "line of dispersion will be too dark."
            )
    if dark is not None:
        offset = read_array(dark, "dark frame")
        require_finite(offset, "The dark frame")
        if offset.shape != frame.shape:
            raise PrismlabError(
                f"The dark frame is {size(offset.shape)}, but the measurement {size(frame.shape)}."
            )
        frame -= offset
    if not frame.any():
        notes.append("The measurement is zero everywhere.")
    return frame, notes


def _label_bands(
    listed: Array | None, method: Method, operator: Operator, notes: list[str]
) -> Array | None:
    trained = method.checkpoint.wavelengths if method.checkpoint else None
    if listed is not None:
        if trained and not np.allclose(listed, trained, atol=20):
            notes.append(
                f"{method.name} learnt spectra at {trained[0]:g} to {trained[-1]:g} nm; "
                "its quality at these wavelengths is unmeasured."
            )
        return listed
    if method.checkpoint is None and (operator.bands, operator.step) == (28, 2):
        trained = list(STANDARD_WAVELENGTHS)
    if trained:
        notes.append(
            f"No wavelengths were given, so the usual ones for {operator.bands} bands are "
            f"assumed: {trained[0]:g} to {trained[-1]:g} nm."
        )
    return np.array(trained) if trained else None


def _in_measured_units(
    truth: Cube, operator: Operator, observed: Tensor, notes: list[str]
) -> dict[str, Any]:
    shape = (*operator.mask.shape[:2], operator.bands)
    if truth.values.shape != shape:
        raise PrismlabError(
            f"The truth is {size(truth.values.shape)}, but the measured cube {size(shape)}."
        )
    require_finite(truth.values, "The truth")
    values = truth.values.astype(np.float32)
    expected = float(operator(torch.from_numpy(values).to(observed.device)).cpu().double().sum())
    gain = float(observed.cpu().double().sum()) / expected if expected else 1.0
    if gain <= 0 or 1 / OTHER_UNITS < gain < OTHER_UNITS:
        return {"truth": values, "peak": truth.full_scale}
    notes.append(f"The truth was multiplied by {gain:.4g} to match the measurement's total light.")
    return {"truth": values * gain, "peak": truth.full_scale * gain}
