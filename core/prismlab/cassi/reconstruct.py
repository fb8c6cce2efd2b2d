"""From a snapshot and its mask to a cube, with what is known about its quality."""

import time
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from prismlab.cassi.coverage import Camera
from prismlab.cassi.direction import wrong_direction
from prismlab.cassi.frames import read_frame
from prismlab.cassi.lsst import LSST
from prismlab.cassi.methods import Method, choose_method
from prismlab.cassi.mismatch import mismatch
from prismlab.cassi.operator import Operator
from prismlab.cassi.profile import RigProfile
from prismlab.cassi.rig import fit_rig
from prismlab.cassi.snapshot import Snapshots
from prismlab.cassi.unfolded import LSSTU
from prismlab.cube import STANDARD_WAVELENGTHS, Array, Cube, check_wavelengths, require_finite, size
from prismlab.data.read import Source, read_array, read_cube, read_wavelengths, stored_wavelengths
from prismlab.errors import PrismlabError
from prismlab.metrics import Convention, Scores, score
from prismlab.paths import PathLike
from prismlab.progress import Progress, silent
from prismlab.runtime import choose_runtime

# Real captures stay below this, and snapshots given the wrong mask rise above it.
POOR_RESIDUAL = 0.17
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
    mask: Source | RigProfile,
    method: PathLike = "auto",
    *,
    bands: int | None = None,
    step: int | None = None,
    direction: str | None = None,
    wavelengths: Source | None = None,
    dark: Source | None = None,
    dead: Source | None = None,
    truth: Source | None = None,
    device: str = "auto",
    precision: str = "auto",
    progress: Progress = silent,
) -> Reconstruction:
    """Recover the spectral cube of a CASSI snapshot. Each input is an array or a path.

    `method` is `auto`, a method's name or a checkpoint file. The band count follows from the
    sizes of the measurement and the mask; `bands` only checks it. The step is 2 and the
    direction right, unless given. `dark` is subtracted from the measurement, and pixels where
    `dead` is not 0 are left out. A rig profile in place of the mask supplies all of these.
    `truth` is used for scores alone.
    """
    runtime = choose_runtime(device, precision)
    is_calibrated = isinstance(mask, RigProfile) and any(mask.offset)
    if isinstance(mask, RigProfile):
        if (step, direction, bands) != (
            step and mask.step,
            direction and mask.direction,
            bands and mask.bands,
        ):
            raise PrismlabError(f"The settings contradict the rig profile: {mask.describe()}.")
        bands, step, direction = mask.bands, mask.step, mask.direction
        wavelengths = mask.wavelengths if wavelengths is None else wavelengths
        dark, dead = mask.dark if dark is None else dark, mask.dead if dead is None else dead
        mask = mask.mask
    corrected = read_frame(measurement, dark, dead)
    frame, notes = corrected.values, corrected.notes
    dispersion = 2 if step is None else step, "right" if direction is None else direction
    rig = fit_rig(read_array(mask, "mask"), frame.shape, bands, *dispersion)
    operator, observed = rig.operator.to(runtime.device), torch.from_numpy(frame).to(runtime.device)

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
    chosen, choice_notes = choose_method(method, Camera(operator, listed), runtime)
    notes += choice_notes
    listed = _assumed_labels(chosen, operator, notes) if listed is None else listed
    snapshot = Snapshots.of(operator, observed, listed, torch.from_numpy(corrected.trusted))

    started = time.perf_counter()
    cube, projected = chosen.explain(snapshot, progress)
    values = cube.cpu().contiguous().numpy()
    seconds = time.perf_counter() - started

    problem = mismatch(operator, observed, is_calibrated)
    # Only a method that leaves pixels out can be tried on pixels that are hidden from it.
    if not problem and not isinstance(chosen.network, LSST):
        problem = wrong_direction(chosen, snapshot, cube)
    if problem:
        notes.insert(0, problem)
    residual_map = ((observed - projected) * snapshot.trusted[0]).cpu()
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


def _assumed_labels(method: Method, operator: Operator, notes: list[str]) -> Array | None:
    """Wavelengths for a camera that has none, if it is like the one that the method knows best."""
    usual = method.checkpoint.wavelengths if method.checkpoint else list(STANDARD_WAVELENGTHS)
    step = method.checkpoint.step if method.checkpoint else 2
    if usual and (len(usual), step) == (operator.bands, operator.step):
        notes.append(
            f"No wavelengths were given, so the usual ones for {operator.bands} bands are "
            f"assumed: {usual[0]:g} to {usual[-1]:g} nm."
        )
        return np.array(usual)
    if isinstance(method.network, LSSTU):
        notes.append(
            f"No wavelengths were given, so {method.name} took the bands to span about 450 to "
            "650 nm. The camera's own would suit it better."
        )
    return None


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
